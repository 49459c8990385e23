"""What the release at daf804e stored, from the files that it wrote."""

import shutil
from pathlib import Path

import pytest

from assistant import Assistant, Settings, Status, StoreError, Trust
from assistant.frontends.maintenance import Maintenance
from assistant.settings import DEFAULT_EMBEDDER, FORMER_EMBEDDER
from assistant.store.schema import is_outdated
from tests.commands import run

RELEASED = Path(__file__).parents[1] / "released" / "daf804e"
SERVED = {
    "Why does the loader hang on start?": "pool_size=8",
    "How do I renew the TLS certificate?": "certs renew",
    "How do I rotate the logs?": "log_keep",
    "上传时报 QX-2207 请求过大": "max_body_mb",
}
RETIRED = ("spool wipe", "7443", "date -s")


@pytest.fixture
def workspace(tmp_path, former_embedder):
    return Path(shutil.copytree(RELEASED, tmp_path / "support"))


@pytest.fixture
def assistant(workspace, embedder, reranker):
    settings = Settings.load(workspace, model="none", keep_days=36500)
    return Assistant(settings, embedder=embedder, reranker=reranker)


def check_decisions_hold(assistant):
    for question, fix in SERVED.items():
        answer = assistant.ask(question)
        assert answer.status is Status.ANSWERED and fix in answer.text, question
    trusted = "".join(p.text for p in assistant.passages() if p.trust.is_evidence)
    assert not [words for words in (*RETIRED, "--no-lock") if words in trusted]


def test_it_answers_as_it_is_and_one_sync_moves_it_over(assistant, workspace):
    before = (workspace / "index" / "index.sqlite").read_bytes()
    check_decisions_hold(assistant)
    assert (workspace / "index" / "index.sqlite").read_bytes() == before
    assert assistant.contents().embedder == FORMER_EMBEDDER
    assert assistant.sync().contents.embedder == DEFAULT_EMBEDDER
    assert not is_outdated(workspace / "index")
    check_decisions_hold(assistant)
    assert assistant.sync().read == 0
    assistant.index(rebuild=True)
    check_decisions_hold(assistant)


def test_a_retirement_that_moved_is_listed_and_can_be_undone(assistant):
    assistant.sync()
    retired = {d.title: d.key for d in assistant.ledger.decided() if d.trust == Trust.REJECTED}
    assert len(retired) == 3
    Maintenance(assistant).decide(retired["The licence server cannot be reached, what now?"], None)
    assert "7443" in assistant.ask("The licence server cannot be reached").text


def test_a_retirement_holds_though_the_old_index_was_deleted(assistant, workspace):
    shutil.rmtree(workspace / "index")
    assistant.sync()
    check_decisions_hold(assistant)


def test_a_source_that_is_out_of_reach_moves_over_with_its_passages(assistant, workspace):
    (workspace / "nas").rename(workspace / "unmounted")
    assert list(assistant.sync().unreachable) == ["nas"]
    check_decisions_hold(assistant)
    (workspace / "unmounted").rename(workspace / "nas")
    assert assistant.sync().read == 1


def test_an_interrupted_move_leaves_it_answering_and_goes_on(assistant, workspace):
    def interrupt(stage, done, total):
        if stage == "Embedding":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        assistant.sync(progress=interrupt)
    assert is_outdated(workspace / "index")
    check_decisions_hold(assistant)
    assert assistant.sync().embedded == 0
    check_decisions_hold(assistant)


def test_an_embedder_that_was_named_is_kept_and_another_is_refused(workspace, reranker):
    def opened(name):
        return Assistant(Settings.load(workspace, model="none", embedder=name), reranker=reranker)

    with pytest.raises(StoreError, match="--rebuild"):
        opened("someone/other").sync()
    assert opened(FORMER_EMBEDDER).sync().contents.embedder == FORMER_EMBEDDER
    check_decisions_hold(opened(FORMER_EMBEDDER))


def test_the_commands_tell_of_the_former_format(workspace):
    assert '"format": 2' in run("status", "--json", ASSISTANT_WORKSPACE=workspace).stdout
    assert "new format" in run("sync", ASSISTANT_WORKSPACE=workspace).stderr
    assert '"format": 4' in run("status", "--json", ASSISTANT_WORKSPACE=workspace).stdout
