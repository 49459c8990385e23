import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from assistant import Assistant, ModelError, Settings
from assistant.models.acts import ActReader
from assistant.models.choice import SMALLEST_MODEL
from assistant.models.downloads import prepare_gguf
from assistant.models.encoders import OnnxChecker, OnnxEmbedder, OnnxReranker
from assistant.settings import FORMER_EMBEDDER
from assistant.workspace import bundled, cache_dir
from tests import loopback

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=100,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def default(name):
    return Settings.model_fields[name].default


def one_worker_at_a_time():
    cache_dir().mkdir(parents=True, exist_ok=True)
    return FileLock(cache_dir() / "tests.lock")


def downloaded(encoder):
    with one_worker_at_a_time():
        encoder.prepare()
    return encoder


# Models are fetched first: after that, tests may reach only this machine.
@pytest.fixture(scope="session", autouse=True)
def embedder():
    return downloaded(OnnxEmbedder(default("embedder")))


@pytest.fixture(scope="session")
def former_embedder():
    return downloaded(OnnxEmbedder(FORMER_EMBEDDER))


@pytest.fixture(scope="session", autouse=True)
def acts():
    return downloaded(ActReader())


@pytest.fixture(scope="session", autouse=True)
def reranker():
    return downloaded(OnnxReranker(default("reranker")))


@pytest.fixture(scope="session", autouse=True)
def checker_or_error():
    try:
        return downloaded(OnnxChecker(default("checker")))
    except ModelError as error:
        return error


@pytest.fixture(scope="session")
def checker(checker_or_error):
    if isinstance(checker_or_error, ModelError):
        pytest.skip(f"the optional inference model cannot be had: {checker_or_error}")
    return checker_or_error


@pytest.fixture(scope="session")
def small_model():
    with one_worker_at_a_time():
        return prepare_gguf("HuggingFaceTB/SmolLM2-135M-Instruct", None)


@pytest.fixture(scope="session")
def bilingual_model():
    with one_worker_at_a_time():
        return prepare_gguf(SMALLEST_MODEL, None)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """An empty working folder and data directory, none of the user's settings, loopback only."""
    models = cache_dir()
    own = ("ASSISTANT_", "SLACK_", "DINGTALK_", "FEISHU_", "GITHUB_", "GH_")
    for name in [name for name in os.environ if name.startswith(own)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ASSISTANT_CACHE_DIR", str(models))
    monkeypatch.setenv("ASSISTANT_CHECKER", "none")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user-data"))
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")
    with loopback.only() as refused:
        yield
    assert not refused


@pytest.fixture
def make(tmp_path, embedder, reranker):
    """Builds an assistant over the given files, with the real encoders."""

    def build(files, chat_model=None, **options):
        corpus = tmp_path / "corpus"
        corpus.mkdir(exist_ok=True)
        for name, content in files.items():
            (corpus / name).parent.mkdir(parents=True, exist_ok=True)
            (corpus / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        assistant = Assistant(
            Settings.load(tmp_path, **{"model": "none"} | options),
            chat_model=chat_model,
            embedder=embedder,
            reranker=reranker,
        )
        assistant.index()
        return assistant

    return build


@pytest.fixture(scope="session")
def starter_index(tmp_path_factory, embedder):
    folder = tmp_path_factory.mktemp("starter")
    options = Settings.load(folder, model="none")
    Assistant(options, embedder=embedder).index([bundled("corpus/starter")])
    return options.index_dir


@pytest.fixture
def starter(starter_index, embedder, reranker):
    """Builds an assistant over the starter corpus."""

    def build(chat_model=None, **options):
        chosen = Settings.load(index=starter_index, **{"model": "none"} | options)
        return Assistant(chosen, chat_model=chat_model, embedder=embedder, reranker=reranker)

    return build


@pytest.fixture(scope="session")
def data():
    """The folder of real pages and cases, which is not part of the project."""
    beside = Path(__file__).resolve().parents[2] / "shared" / "data"
    if "SUPPORT_DATA" not in os.environ and not (beside / "cases").is_dir():
        pytest.skip("set SUPPORT_DATA to run the tests on real pages")
    return Path(os.environ.get("SUPPORT_DATA", beside))
