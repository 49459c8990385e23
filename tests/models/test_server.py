"""A model on a server: llama.cpp's own, and a scripted one for the faults."""

import json
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from assistant import InputError, Mode, Settings
from assistant.frontends.checkup import check_up
from assistant.models.runner import Remote
from tests.commands import read_rows, run, write_rows
from tests.formats import FIX, INVENTED, QUESTION
from tests.pages import faq
from tests.serving import eventually, serving

MS_ERROR = "TypeError: ms_error() got an unexpected keyword argument 'labels'"
FIXES = {
    MS_ERROR: "labels, logits",
    "TensorFlow C++: session Run cannot find the output tensor": "main.cpp",
}


@contextmanager
def llama_server(model, port):
    """The `llama-server` program where it is installed, else llama-cpp-python's server."""
    command = [sys.executable, "-m", "llama_cpp.server", "--n_ctx", "2048"]
    if shutil.which("llama-server"):
        command = ["llama-server", "--ctx-size", "4096", "--parallel", "2"]
    command += ["--model", model, "--host", "127.0.0.1", "--port", str(port)]

    def is_up():
        with suppress(httpx.HTTPError):
            return httpx.get(f"http://127.0.0.1:{port}/v1/models", trust_env=False).is_success

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(is_up)
            yield
        finally:
            server.kill()


def test_a_real_server_writes_when_it_is_up_and_is_done_without_when_it_is_down(
    starter, small_model, caplog
):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    assistant = starter(model=f"http://127.0.0.1:{port}", deadline=0, model_timeout=120)
    assistant.runner.remote = Remote(requests=8, pause=0)
    assert {assistant.ask(MS_ERROR).mode for _ in range(2)} == {Mode.QUOTED}
    assert caplog.text.count("cannot be reached") == 1
    with llama_server(small_model, port):
        answers = {fix: assistant.ask(question) for question, fix in FIXES.items()}
    assert all(fix in answer.text and "[1]" in answer.text for fix, answer in answers.items())
    # Which of them so small a model gets through differs from one build of llama.cpp to the next.
    assert Mode.WRITTEN in {answer.mode for answer in answers.values()}
    assert assistant.ask(MS_ERROR).mode is Mode.QUOTED
    assert caplog.text.count("cannot be reached") == 2


class Completions(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((self.headers["Authorization"], request))
        server.before()
        self.send_response(server.status)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        choices = [{"delta": {"role": "assistant", "content": server.reply}}, *server.ending]
        with suppress(OSError):
            for choice in choices:
                self.wfile.write(
                    f"data: {json.dumps({'choices': [choice | {'index': 0}]})}\n\n".encode()
                )

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Completions)
    server.requests, server.status, server.reply, server.before = [], 200, FIX, lambda: None
    server.ending = [{"delta": {}, "finish_reason": "stop"}]
    server.url = f"http://127.0.0.1:{server.server_port}/v1#qwen3:4b"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


@pytest.fixture
def asking(make, server):
    return lambda **options: make({"a.md": faq(QUESTION, FIX)}, model=server.url, **options)


def test_the_verifier_holds_and_only_what_is_meant_to_leaves(asking, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another-hosts-key")
    server.reply = f"{FIX} {INVENTED}"
    answer = asking().ask(f"{QUESTION} password=hunter22")
    assert (
        answer.mode is Mode.WRITTEN
        and "turbo" not in answer.text
        and "turbo" in answer.withheld[0].text
    )
    asking(model_key="our-own-key").ask(QUESTION)
    (without, request), (with_key, _) = server.requests
    assert (without, with_key) == ("Bearer none", "Bearer our-own-key")
    assert (request["model"], request["max_tokens"]) == ("qwen3:4b", 320) and "hunter22" not in str(
        request
    )


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        ({"status": 401}, "ASSISTANT_MODEL_KEY"),
        ({"status": 503}, "answered 503"),
        ({"ending": []}, "broke off"),
        ({"before": lambda: threading.Event().wait(3)}, "in time"),
    ],
)
def test_after_a_fault_answers_are_quoted_and_the_server_is_left_alone(
    asking, server, caplog, fault, told
):
    vars(server).update(fault)
    assistant = asking(model_timeout=1)
    assistant.runner.remote = Remote(requests=8, pause=600)
    for _ in range(2):
        answer = assistant.ask(QUESTION)
        assert answer.mode is Mode.QUOTED and "pool_size=8" in answer.text
    assert told in caplog.text and len(server.requests) == 1


def test_serve_and_batch_have_several_requests_out_at_once(asking, server, tmp_path):
    server.before = lambda together=threading.Barrier(4): together.wait(30)  # noqa: B008
    assistant = asking()
    with serving(assistant, tmp_path) as served, ThreadPoolExecutor(4) as pool:
        assert {answer["mode"] for answer in pool.map(served.ask, [QUESTION] * 4)} == {"written"}
    rows = write_rows(tmp_path / "in.jsonl", [{"id": n, "question": QUESTION} for n in range(8)])
    run(
        "batch",
        rows,
        "--out",
        tmp_path / "out.jsonl",
        "--model",
        server.url,
        ASSISTANT_WORKSPACE=tmp_path,
    )
    assert [(row["id"], row["mode"]) for row in read_rows(tmp_path / "out.jsonl")] == [
        (n, "written") for n in range(8)
    ]


def test_doctor_names_a_refused_key(server):
    server.status = 401
    finding = next(
        f for f in check_up(False, model=server.url, reranker="none") if f.subject == "chat model"
    )
    assert finding.state == "fault" and "ASSISTANT_MODEL_KEY" in finding.detail


def test_a_login_in_the_address_is_refused_without_being_repeated():
    with pytest.raises(InputError, match="ASSISTANT_MODEL_KEY") as refusal:
        Settings.load(model="http://team:hunter22@127.0.0.1:8000/v1")
    assert "hunter22" not in str(refusal.value)


def test_thinking_is_turned_off_and_a_server_that_refuses_the_switch_still_writes(asking, server):
    def refuse_unknown_values():
        server.status = 400 if "reasoning_effort" in server.requests[-1][1] else 200

    server.before = refuse_unknown_values
    assert asking().ask(QUESTION).mode is Mode.WRITTEN
    (_, first), (_, second) = server.requests
    assert first["reasoning_effort"] == "none"
    assert second["chat_template_kwargs"] == {"enable_thinking": False}


@pytest.mark.parametrize(
    ("reply", "state"), [("Set `pool_size=8`.", "ok"), ("<think>Let me see", "warning")]
)
def test_doctor_wants_a_written_answer(server, reply, state):
    server.reply = reply
    findings = check_up(False, model=server.url, reranker="none")
    assert next(found.state for found in findings if found.subject == "chat model") == state
