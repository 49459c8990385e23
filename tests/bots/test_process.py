"""The real command in a process of its own: credentials, signals and restarts."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from aiohttp import web

from tests.bots.conftest import HANGS, PAGES, settle
from tests.bots.stand_ins import HANG
from tests.commands import run
from tests.serving import eventually


@contextmanager
def process(workspace, *arguments):
    variables = {
        "ASSISTANT_WORKSPACE": str(workspace),
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
    with subprocess.Popen(
        [sys.executable, "-m", "tests.loopback", *arguments, "--model", "none"],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as started:
        try:
            yield started
        finally:
            started.kill()


def assert_stops_cleanly(started, *chats):
    started.send_signal(signal.SIGTERM)
    errors = started.communicate(timeout=60)[1]
    assert started.returncode == 0, errors
    for unwanted in [
        "Traceback",
        "NOT LOOPBACK",
        "ticket-",
        *(s for c in chats for s in c.secrets),
    ]:
        assert unwanted not in errors


def test_a_kill_loses_no_question_and_doubles_no_reply(chat, make, tmp_path):
    make(PAGES)
    with process(tmp_path, "bot", chat.name):
        chat.wait_for_socket()
        answered = chat.ask(HANGS)
        settle(tmp_path)
        second = run("bot", chat.name, "--model", "none", ASSISTANT_WORKSPACE=tmp_path)
        assert second.returncode == 1 and "already running" in second.stderr
        chat.faults[chat.sends].append(HANG)
        half_done = chat.ask("ZX-4411")
        eventually(lambda: len(chat.named(chat.sends)) == 2)
        chat.ask(f"{HANGS} Again.")  # Acknowledged, and waiting behind the other.
    with process(tmp_path, "bot", chat.name) as restarted:
        chat.wait_for_socket(2)
        chat.again(answered)
        chat.again(half_done)
        settle(tmp_path)
        assert ["pool_size" in reply for reply in chat.shown()] == [True, False, True]
        assert_stops_cleanly(restarted, chat)


def test_serve_runs_both_bots_beside_the_page(slack, dingtalk, make, tmp_path):
    make(PAGES)
    with process(tmp_path, "serve", "--port", "0", "--bot", "slack", "--bot", "dingtalk") as server:
        url = server.stdout.readline().split()[-1]
        for chat in (slack, dingtalk):
            chat.wait_for_socket()
            chat.ask(HANGS)
            assert "pool_size=8" in chat.replies(1)[0]
        assert (
            "pool_size=8" in httpx.post(f"{url}api/ask", json={"question": HANGS}, timeout=60).text
        )
        assert_stops_cleanly(server, slack, dingtalk)


@pytest.mark.parametrize(
    ("chat", "variable", "value"),
    [
        ("slack", "SLACK_APP_TOKEN", ""),
        ("slack", "SLACK_APP_TOKEN", "xapp-wrong-one"),
        ("slack", "SLACK_BOT_TOKEN", "xoxb-wrong-one"),
        ("dingtalk", "DINGTALK_CLIENT_ID", ""),
        ("dingtalk", "DINGTALK_CLIENT_SECRET", "a-wrong-one"),
        ("feishu", "FEISHU_APP_ID", ""),
        ("feishu", "FEISHU_APP_SECRET", "a-wrong-one"),
    ],
    indirect=["chat"],
)
def test_bad_credentials_give_one_line_before_any_model_loads(chat, variable, value):
    # With no such embedder, any use of a model would end in another error.
    result = run("bot", chat.name, ASSISTANT_EMBEDDER="/nowhere", **{variable: value})
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and variable in line and "wrong-one" not in line


def test_a_platform_that_is_down_is_not_blamed_on_the_credentials(chat):
    for name in ("auth.test", "open", "internal"):
        chat.faults[name].append(web.Response(status=503))
    (line,) = run("bot", chat.name).stderr.splitlines()
    assert "503" in line and "is wrong" not in line
