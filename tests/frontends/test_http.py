import json
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from assistant.frontends.web.team_routes import _tabs
from tests.commands import run
from tests.scripted import Scripted
from tests.serving import eventually, serving

FIX = "The batch is empty. Run `loader --reset`."
ASKED = "Why does the loader report an empty tensor?"
PAGE = {"faq.md": f"# FAQ\n\n## {ASKED}\n\n{FIX}\n"}


@pytest.fixture
def model():
    return Scripted(reply=FIX)


@pytest.fixture
def served(make, model, tmp_path):
    with serving(make(PAGE, model), tmp_path / "uploads") as server:
        yield server


def test_ask_stream_search_and_feedback_match_their_description(served):
    answer = served.ask(ASKED)
    described = served.visitor.get("/openapi.json").json()
    assert answer.keys() == described["components"]["schemas"]["Answered"]["properties"].keys()
    assert (answer["mode"], answer["citations"][0]["file"]) == ("written", "faq.md")
    stream = served.visitor.post("/api/ask/stream", json={"question": ASKED}).text
    assert re.findall(r"event: (\w+)", stream) == ["preview", "sentence", "sentence", "answer"]
    assert (
        served.visitor.post("/api/search", json={"question": ASKED}).json()[0]["file"] == "faq.md"
    )
    rating = {"answer_id": answer["answer_id"], "helpful": False, "comment": "outdated"}
    assert served.visitor.post("/api/feedback", json=rating).status_code == 200
    assert "outdated" in served.maintainer.get("/team/gaps").text


def test_every_error_is_json_with_its_status(served):
    for path, body, status, cause in [
        ("/api/ask", {"question": " "}, 400, "empty"),
        ("/api/ask", {}, 422, "question"),
        ("/api/ask", "{broken", 422, "JSON"),
        ("/api/ask", {"question": "错" * 400_000}, 413, "1 MB"),
        ("/api/ask/stream", {"question": "x" * 1_100_000}, 413, "1 MB"),
        ("/api/search", {"question": "x" * 1_100_000}, 413, "1 MB"),
        ("/api/ask", {"question": "x" * 9_000_000}, 413, "1 MB"),
        ("/api/feedback", {"answer_id": "none", "helpful": True}, 400, "No kept answer"),
    ]:
        content = body if isinstance(body, str) else json.dumps(body)
        response = served.visitor.post(
            path, content=content, headers={"Content-Type": "application/json"}
        )
        assert (response.status_code, cause in response.json()["error"]) == (status, True), path


def test_every_team_route_needs_a_maintainer(served):
    routes = _tabs(served.desk).routes
    assert len(routes) > 8
    for route in routes:
        path, (method,) = "/team" + route.path.replace("{action}", "accept"), route.methods
        for headers in (
            {},
            {"Authorization": "Bearer wrong"},
            {"Cookie": "assistant_maintainer=x"},
        ):
            assert served.visitor.request(method, path, headers=headers).status_code == 403, path
    assert served.visitor.get("/team/login?token=wrong").status_code == 403
    assert served.visitor.get(f"/team/login?token={served.token}").status_code == 303
    assert served.visitor.get("/team/corpus").status_code == 200


def test_no_file_is_served_and_no_other_site_is_heard(served, tmp_path):
    for target in (
        tmp_path / "corpus/faq.md",
        "../corpus/faq.md",
        tmp_path / "index/index.sqlite",
        f"{served.url}/health",
    ):
        assert served.visitor.get(f"/gradio_api/file={target}").status_code in (403, 404)
    assert served.visitor.get("/", headers={"Host": "rebound.example"}).status_code == 403
    assert (
        served.maintainer.post("/team/reindex", headers={"Sec-Fetch-Site": "same-site"}).status_code
        == 403
    )


def test_with_a_login_all_but_health_needs_it(make, tmp_path):
    with serving(make(PAGE, login="team:open-sesame"), tmp_path) as served:
        assert served.visitor.get("/health").status_code == 200
        assert (
            served.visitor.get("/").status_code
            == served.visitor.post("/api/ask").status_code
            == 401
        )
        assert served.visitor.get("/", auth=("team", "open-sesame")).status_code == 200
        assert served.visitor.get("/team/gaps", auth=("team", "open-sesame")).status_code == 403


def test_another_address_is_refused_without_credentials():
    result = run("serve", "--host", "0.0.0.0")
    assert result.returncode == 1 and "ASSISTANT_LOGIN" in result.stderr


def test_under_load_the_model_is_entered_once_and_the_rest_get_the_quote(served, model):
    release = threading.Event()
    model.reply = lambda prompt: release.wait(60) and FIX
    with ThreadPoolExecutor(6) as pool:
        asked = [pool.submit(served.ask, ASKED) for _ in range(6)]
        eventually(lambda: sum(future.done() for future in asked) == 4)
        release.set()
    assert sorted(future.result()["mode"] for future in asked) == ["quoted"] * 4 + ["written"] * 2
    assert model.overlaps == 0


def test_past_the_queue_a_caller_is_told_to_come_back(make, model, tmp_path):
    release = threading.Event()
    model.reply = lambda prompt: release.wait(60) and FIX
    with serving(make(PAGE, model, queue=1), tmp_path) as served, ThreadPoolExecutor(1) as pool:
        pool.submit(served.ask, ASKED)
        eventually(lambda: model.prompts)
        response = served.visitor.post("/api/ask", json={"question": ASKED})
        release.set()
    assert response.status_code == 503 and "Retry-After" in response.headers


def test_searches_share_the_queue_and_dropped_streams_give_their_places_back(
    make, tmp_path, monkeypatch
):
    assistant, release = make(PAGE, queue=4), threading.Event()
    with serving(assistant, tmp_path) as served, ThreadPoolExecutor(20) as pool:
        entered = []
        monkeypatch.setattr(
            assistant, "search", lambda *_, **__: entered.append(1) or (release.wait(60) and ())
        )

        def search():
            return served.visitor.post("/api/search", json={"question": ASKED}).status_code

        searching = [pool.submit(search) for _ in range(2)]
        eventually(lambda: len(entered) == 2)
        for _ in range(2):  # They wait behind the searches, and leave.
            with served.visitor.stream(
                "POST", "/api/ask/stream", json={"question": ASKED}
            ) as stream:
                assert stream.status_code == 200
        eventually(lambda: served.desk._admitted._value == 2)
        searching += [pool.submit(search) for _ in range(18)]
        eventually(lambda: sum(future.done() for future in searching) == 16)
        release.set()
        assert sorted(future.result() for future in searching) == [200] * 4 + [503] * 16


@pytest.mark.parametrize("path", ["/api/ask", "/api/ask/stream"])
def test_a_dropped_request_frees_the_model(served, model, path):
    model.reply, model.pause = [" "] * 100_000, 0.02  # It would run for half an hour.
    with httpx.Client(base_url=served.url, trust_env=False) as caller:
        try:
            with caller.stream("POST", path, json={"question": ASKED}, timeout=3):
                eventually(lambda: model.prompts)
        except httpx.ReadTimeout:
            eventually(lambda: model.prompts)
    model.reply = FIX
    assert served.ask(ASKED)["mode"] == "written" and model.overlaps == 0


def test_the_command_starts_behind_a_broken_proxy_and_stops_cleanly(starter_index):
    seen = []

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.path)
            self.send_error(502)

        do_HEAD = do_POST = do_CONNECT = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        variables = {
            name: value
            for name, value in os.environ.items()
            if not re.search("(?i)proxy|telemetry|gradio", name)
        }
        variables |= dict.fromkeys(
            ["HTTP_PROXY", "HTTPS_PROXY"], f"http://127.0.0.1:{proxy.server_port}"
        )
        command = [
            sys.executable,
            "-m",
            "assistant",
            "serve",
            "--port",
            "0",
            "--model",
            "none",
            "--index",
            starter_index,
        ]
        with subprocess.Popen(
            command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                page, link = (server.stdout.readline().split()[-1] for _ in range(2))
                with httpx.Client(trust_env=False, timeout=60, follow_redirects=True) as client:
                    eventually(lambda: client.get(f"{page}health").status_code == 200)
                    assert (
                        client.get(link).status_code
                        == client.get(f"{page}team/gaps").status_code
                        == 200
                    )
                    assert client.get(f"{page}config").json()["analytics_enabled"] is False
            finally:
                server.send_signal(signal.SIGINT)
            rest, notices = server.communicate(timeout=30)
        proxy.shutdown()
    assert page.startswith("http://127.0.0.1:") and (rest, notices, seen) == ("", "", [])


def test_a_request_names_its_sources_and_language(served):
    def ask(**fields):
        return served.visitor.post("/api/ask", json={"question": ASKED} | fields)

    assert ask(sources=["faq.md"], language="zh").json()["language"] == "zh"
    for fields in ({"sources": ["typo"]}, {"language": "fr"}):
        assert ask(**fields).status_code == 400
