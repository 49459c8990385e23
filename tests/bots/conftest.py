import os
import sqlite3
from contextlib import ExitStack, closing

import pytest

from assistant.frontends.bots.running import checked_platform, running
from assistant.frontends.desk import Desk
from tests.bots.feishu import FakeFeishu
from tests.bots.stand_ins import FakeDingTalk, FakeSlack
from tests.serving import eventually

HANGS = "Why does the loader hang on start?"
FIX = "Its pool is too small. Set `pool_size=8`."
UNKNOWN = "kafka consumer fails with RebalanceInProgressException"
PAGES = {
    "loader/hang.md": f"# {HANGS}\n\nSource: https://forum.example.com/t/42\n\n"
    f"### Reply 1\n\nPass --no-hang.\n\n### Reply 2 · Accepted · 2026-03-01\n\n{FIX}\n",
    "lumen/zx.txt": "Question: The export stops with ZX-4411\n"
    "Reference answer: Set limit_a=1. This needs version 3.1 of forge.\n",
}


def _standing_in(kind, monkeypatch):
    chat = kind()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in chat.variables.items():
        monkeypatch.setenv(name, value)
    yield chat
    chat.close()


@pytest.fixture
def slack(monkeypatch):
    yield from _standing_in(FakeSlack, monkeypatch)


@pytest.fixture
def dingtalk(monkeypatch):
    yield from _standing_in(FakeDingTalk, monkeypatch)


@pytest.fixture
def feishu(monkeypatch):
    yield from _standing_in(FakeFeishu, monkeypatch)


@pytest.fixture(params=["slack", "dingtalk", "feishu"])
def chat(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def start(make):
    """Runs the real bot in this process. Ask for it after the stand-in, so that it stops first."""
    with ExitStack() as stack:

        def run(chat, files=PAGES, model=None, **options):
            assistant = make(files, model, **{chat.name: options})
            platform = checked_platform(chat.name, assistant.settings)
            desk = Desk(assistant)
            desk.warm_up()  # While the model loads, a question would get the quote.
            stack.enter_context(running(desk, [platform]))
            chat.wait_for_socket()
            return assistant

        yield run


def settle(workspace):
    """Waits until every acknowledged message has been dealt with."""

    def is_idle():
        with closing(sqlite3.connect(workspace / "data/bots.sqlite", timeout=30)) as database:
            return not database.execute("SELECT 1 FROM messages WHERE job NOT NULL").fetchone()

    eventually(is_idle)
