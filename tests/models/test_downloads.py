import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from assistant.models import choice
from assistant.models.downloads import fetch_encoder
from assistant.workspace import cache_dir
from tests.commands import run

QUESTION = "TensorFlow C++: session Run cannot find the output tensor"


class Hub(BaseHTTPRequestHandler):
    """Serves `server.file` under any name, or fails if there is none."""

    def do_HEAD(self):
        self.server.requests.append(self.path)
        content = self.server.file if "/resolve/" in self.path else None
        self.send_response(200 if content else self.server.failure)
        if not content and self.server.failure == 404:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("Content-Length", str(len(content or b"")))
        if content:
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD() or b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.file, server.failure = [], None, 503
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


@pytest.fixture
def mirror(hub, tmp_path):
    """The variables of a machine that has the encoders, and only our hub to download from."""
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/onnx").symlink_to(cache_dir() / "onnx")
    return {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HUB_CACHE": tmp_path / "hub",
        "ASSISTANT_CACHE_DIR": tmp_path / "cache",
    }


def test_a_failing_hub_costs_one_request_and_one_line_and_answers_are_quoted(
    hub, mirror, starter_index
):
    for _ in range(2):
        result = run("ask", QUESTION, "--json", "--index", starter_index, **mirror)
        assert json.loads(result.stdout)["mode"] == "quoted"
        (notice,) = result.stderr.splitlines()
        assert "503" in notice and "HF_ENDPOINT" in notice and "local GGUF" in notice
    assert len(hub.requests) == 1


def test_a_model_downloads_from_the_mirror_once_and_then_works_offline(
    hub, mirror, starter_index, small_model
):
    hub.file = small_model.read_bytes()
    arguments = "ask", QUESTION, "--json", "--index", starter_index, "--deadline", 0, "--model"
    first = run(*arguments, "team/small/small.gguf", **mirror)
    assert "145 MB" in first.stderr and json.loads(first.stdout)["mode"] == "written"
    hub.requests.clear()
    for offline in (0, 1):  # With 1, the hub's library sends nothing whatever it is asked for.
        again = run(*arguments, "team/small", **mirror, HF_HUB_OFFLINE=offline)
        assert json.loads(again.stdout)["mode"] == "written" and hub.requests == []


def test_a_missing_embedder_is_an_error_that_names_the_mirror_and_the_folder(hub, mirror):
    result = run("index", **mirror, ASSISTANT_EMBEDDER="team/absent")
    assert result.returncode == 1 and len(hub.requests) == 1
    assert "HF_ENDPOINT" in result.stderr and "local model folder" in result.stderr


def test_a_local_folder_needs_no_request(hub, mirror, embedder, tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/embedder").symlink_to(fetch_encoder(embedder.name, None, "embedder"))
    (tmp_path / "a.txt").write_text("ZX-4411: set foo=1")
    local = {"ASSISTANT_MODELS_DIR": tmp_path / "models", "ASSISTANT_EMBEDDER": "team/embedder"}
    result = run(
        "index", tmp_path / "a.txt", **mirror | local | {"ASSISTANT_CACHE_DIR": tmp_path / "empty"}
    )
    assert "1 passages" in result.stdout and hub.requests == []


@pytest.mark.parametrize(("cores", "size"), [(2, "2B"), (16, "4B")])
def test_a_small_machine_gets_the_lighter_model(monkeypatch, cores, size):
    monkeypatch.setattr(choice, "usable_cores", lambda: cores)
    monkeypatch.setattr(
        choice.psutil, "virtual_memory", lambda: type("Memory", (), {"total": 32e9})
    )
    monkeypatch.setattr(choice, "cached_gguf", lambda *names: None)
    monkeypatch.setattr(choice, "fetch_gguf", lambda repository, filename: filename)
    assert f"-{size}-" in choice.find_gguf("auto", None)


def test_a_hub_without_the_default_model_gives_the_small_one_and_says_so(
    hub, mirror, starter_index, bilingual_model
):
    hub.failure = 403
    (mirror["ASSISTANT_CACHE_DIR"] / "gguf").symlink_to(bilingual_model.parent)
    result = run("ask", QUESTION, "--json", "--index", starter_index, "--deadline", 0, **mirror)
    (notice,) = result.stderr.splitlines()
    assert "granite-4.0-350m" in notice and "writing" in json.loads(result.stdout)["seconds"]


def test_every_shard_of_a_split_model_is_fetched(hub, mirror):
    hub.file = b"GGUF"
    run("download", "--model", "team/big/big-00001-of-00003.gguf", **mirror)
    fetched = sorted(path.name for path in mirror["HF_HUB_CACHE"].glob("*/snapshots/*/*"))
    assert fetched == [f"big-0000{n}-of-00003.gguf" for n in (1, 2, 3)]


def test_a_repository_with_another_layout_is_not_blamed_on_the_network(hub, mirror):
    hub.failure = 404
    result = run("index", **mirror, ASSISTANT_EMBEDDER="team/pickled")
    assert "has no model.safetensors" in result.stderr and "HF_ENDPOINT" not in result.stderr
