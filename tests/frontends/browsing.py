"""A real Chromium on the real server, for the browser tests."""

import os
import runpy
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from assistant.workspace import bundled
from tests.pages import faq
from tests.scripted import Scripted
from tests.serving import serving

BAZEL = "bazel 报 Exec format error"
TENSOR = "Session Run cannot find the output tensor"
HOSTILE = (
    '<script>window.hacked=1</script><img src="http://pictures.example/a.png" onerror="window.hacked=1"> '
    "![b](http://pictures.example/b.png) [c](javascript:window.hacked=1)"
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
WAIT = 60_000
expect.set_options(timeout=WAIT)


@pytest.fixture(scope="module")
def browser():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/browser.py"))
    if not (path := script["find_browser"]()):
        (pytest.fail if "REQUIRE_BROWSER" in os.environ else pytest.skip)(script["MISSING"])
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def model():
    return Scripted(reply="")


@pytest.fixture
def served(make, model, tmp_path):
    shutil.copytree(bundled("corpus"), tmp_path / "corpus", ignore=shutil.ignore_patterns("team"))
    files = {
        "hang.txt": f"Why does the loader hang on start?\n\nReply 1\n\nSet pool_size=8.\n\nReply 2\n\n{HOSTILE}",
        "hostile.txt": faq("ZX-4411 <b>bold</b>", f"Set foo=1. {HOSTILE}"),
    }
    with serving(make(files, model), tmp_path / "uploads") as server:
        yield server


@pytest.fixture
def visit(browser, served):
    """Opens the page as a new visitor. Any request that would leave the machine fails the test."""
    contexts, outside = [], []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    def open_page(url=None, **options):
        url = url or served.url
        contexts.append(context := browser.new_context(**options))
        context.route(lambda address: not address.startswith((url, "blob:", "data:")), refuse)
        page = context.new_page()
        page.set_default_timeout(WAIT)
        page.on("pageerror", lambda error: outside.append(error.stack))
        page.on(
            "console", lambda line: "Content Security" in line.text and outside.append(line.text)
        )
        page.goto(url)
        page.wait_for_selector(".example")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert outside == [], outside


def send(page, question):
    page.fill("#question textarea", question)
    page.click("#question .submit-button")


def ask(page, question):
    earlier = page.locator(".reply").count()
    send(page, question)
    expect(page.locator(".reply:not(.working)")).to_have_count(earlier + 1)
    return page.locator(".reply").last
