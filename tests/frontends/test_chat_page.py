"""Nothing that a visitor types is lost."""

import json
import os
import re
import runpy
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.frontends.browsing import BAZEL, TENSOR, ask, send
from tests.serving import eventually, serving

PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
BOX = "#question textarea"


def log_file(name, text="ZX-4411"):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def test_two_tabs_keep_each_others_questions_and_clear_deletes_for_both(visit, served):
    first = visit()
    ask(first, BAZEL)
    second = first.context.new_page()
    second.goto(served.url)
    expect(second.locator(".reply")).to_have_count(1)
    ask(second, "ZX-4411")
    expect(first.locator(".reply:not(.working)")).to_have_count(2)
    ask(first, TENSOR)
    second.reload()
    expect(second.locator(".asked")).to_have_text([BAZEL, "ZX-4411", TENSOR])
    first.click("#clear")
    expect(second.locator(".welcome")).to_be_visible()
    first.reload()
    expect(first.locator(".welcome")).to_be_visible()
    assert "bazel" not in first.evaluate("JSON.stringify({...localStorage, ...sessionStorage})")


def test_conversations_are_listed_opened_and_deleted(visit):
    page = visit()
    ask(page, BAZEL)
    page.get_by_role("button", name="New conversation").click()
    expect(page.locator(".welcome")).to_be_visible()
    ask(page, TENSOR)
    page.click(".history summary")
    expect(page.locator(".history .open")).to_have_text([TENSOR, BAZEL])
    page.locator(".history .delete").first.click()
    page.locator(".history .open").click()
    expect(page.locator(".asked")).to_have_text([BAZEL])


def test_the_first_releases_conversation_moves_over(visit):
    page = visit()
    stored = (Path(__file__).parents[1] / "released/daf804e-browser.txt").read_text().strip()
    page.evaluate("stored => localStorage.setItem('support-assistant', stored)", stored)
    for _ in range(2):
        page.reload()
        expect(page.locator(".asked")).to_have_text(["ZX-4411"])
        expect(page.locator(".reply")).to_contain_text("foo=1")


def test_a_question_asked_while_the_server_is_down_is_there_when_it_returns(make, visit, tmp_path):
    assistant = make({})
    with serving(assistant, tmp_path / "uploads") as server:
        page = visit(server.url)
    send(page, BAZEL)
    expect(page.locator("#trouble")).to_contain_text("cannot be reached")
    with serving(assistant, tmp_path / "uploads", int(server.url.rpartition(":")[2])):
        expect(page.locator(BOX)).to_have_value(BAZEL)
        page.reload()
        expect(page.locator(BOX)).to_have_value(BAZEL)
        page.press(BOX, "Enter")
        expect(page.locator(".reply.answered")).to_have_count(1)
        page.reload()
        expect(page.locator(".reply.answered")).to_have_count(1)
        expect(page.locator(BOX)).to_have_value("")


def test_attachments_show_their_names_and_too_many_leave_the_text_in_the_box(visit):
    page = visit()
    page.set_input_files("#question input[type=file]", [log_file(f"run{n}.log") for n in range(5)])
    expect(page.locator("#question [data-name='run4.log']")).to_be_visible()
    send(page, "What is this?")
    expect(page.locator("#trouble")).to_contain_text("at most 4")
    expect(page.locator(BOX)).to_have_value("What is this?")
    page.locator("#question .thumbnail-wrapper").first.hover()
    page.locator("#question .delete-button").first.click()
    expect(page.locator("#question .thumbnail-item")).to_have_count(4)
    expect(ask(page, "ZX-4411")).to_contain_text("foo=1")
    expect(page.locator(".asked")).to_contain_text("run1.log")


def test_a_second_click_on_not_helpful_keeps_the_comment(visit, served):
    page = visit()
    button = ask(page, TENSOR).get_by_role("button", name="Not helpful")
    button.click()
    page.fill(".comment", "It is about Python")
    page.keyboard.press("Enter")
    expect(page.locator(".comment")).to_be_hidden()
    page.reload()
    button.click()
    expect(page.locator(".comment")).to_be_visible()
    expect(page.locator(".comment")).to_have_value("It is about Python")
    assert [gap.comment for gap in served.desk.assistant.ledger.unmet(9)] == ["It is about Python"]


def test_every_command_is_copied_without_its_prompt(visit, served):
    answer = (
        "Run `spool stop --all`, and then:\n\n```bash\n$ spool wipe \\\n  --hard\n$ echo $HOME\n```"
    )
    served.maintainer.post("/team/gaps/answer", data={"question": "ZX-77 fails", "answer": answer})
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    copied = []
    for button in ask(page, "ZX-77 fails").get_by_role("button", name="Copy").all():
        button.click()
        copied.append(page.evaluate("navigator.clipboard.readText()"))
    assert copied == ["spool stop --all", "spool wipe \\\n  --hard\necho $HOME"]


def test_on_a_phone_the_box_stays_on_the_screen_and_citations_open_and_close(visit):
    page = visit(**PHONE)
    mark = ask(page, BAZEL).locator(".cite").first
    for lines in (3, 30):
        page.fill(BOX, "\n".join(["error: a line of a log"] * lines))
        expect(page.locator("#composer")).to_be_in_viewport(ratio=1)
        expect(page.locator(".masthead")).to_be_in_viewport(ratio=1)
    assert min(mark.bounding_box()[side] for side in ("width", "height")) >= 24
    mark.tap()
    expect(page.locator(".passage")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".passage")).to_be_hidden()
    expect(mark).to_be_focused()
    mark.tap()
    page.fill(BOX, TENSOR)
    page.press(BOX, "Enter")
    expect(page.locator(".reply:not(.working)")).to_have_count(2)
    expect(page.locator(".passage")).to_be_hidden()


@pytest.fixture
def behind_nginx(served, tmp_path):
    nginx = runpy.run_path(str(Path(__file__).parents[2] / "scripts/browser.py"))["find_nginx"]()
    if not nginx:
        (pytest.fail if "REQUIRE_BROWSER" in os.environ else pytest.skip)("nginx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    guide = (Path(__file__).parents[2] / "docs/serving.md").read_text(encoding="utf-8")
    location = re.search(r"```nginx\n(.*?)```", guide, re.S)[1].replace(
        "http://127.0.0.1:7860", served.url
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {json.dumps(str(tmp_path / kind))};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} "
        f"http {{ access_log off; {folders} server {{ listen 127.0.0.1:{port}; {location} }} }}"
    )
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually((tmp_path / "nginx.pid").exists)
            yield f"http://127.0.0.1:{port}/support/"
        finally:
            process.terminate()


def test_it_works_under_a_path_behind_nginx(visit, served, behind_nginx):
    page = visit(behind_nginx)
    page.set_input_files("#question input[type=file]", log_file("run.log"))
    expect(page.locator("#question [data-name='run.log']")).to_be_visible()
    ask(page, "").get_by_role("button", name="Not helpful").click()
    expect(page.locator(".comment")).to_be_visible()
    page.goto(f"{behind_nginx}team/login?token={served.token}")
    assert page.url == behind_nginx
    page.get_by_role("tab", name="Gaps").click()
    expect(page.locator(".gap")).to_contain_text("foo=1")
    page.get_by_role("tab", name="Overview").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export (CSV)").click()
    assert "ZX-4411" in download.value.path().read_text(encoding="utf-8")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
