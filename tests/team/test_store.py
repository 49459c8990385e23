"""The team's data through losses, full disks, backups and upgrades."""

import json
import resource
import shutil
import signal
import sqlite3
from contextlib import closing, contextmanager
from unittest.mock import patch

import pytest

from assistant import Assistant, InputError, Settings, Status, StoreError, Trust
from assistant.frontends.checkup import check_up
from assistant.frontends.desk import Desk
from assistant.frontends.housekeeping import tidy
from assistant.frontends.maintenance import Maintenance
from assistant.frontends.overview import overview
from assistant.rows.reading import Numbered, QuestionRow
from assistant.rows.writing import process_rows
from assistant.team.answer_page import AnswerPage
from assistant.team.backups import back_up, restore
from tests.commands import run
from tests.frontends.test_team import THREADS, key_of
from tests.store.test_upgrade import RELEASED

TLS, CODE = "How do I renew the TLS certificate?", "启动时报 ZX-4411"


@pytest.fixture
def assistant(make):
    assistant = make(THREADS)
    Maintenance(assistant).decide(key_of(assistant, "foo=1"), Trust.REJECTED)
    Desk(assistant).ask("page", TLS)
    return assistant


@contextmanager
def files_of_at_most(size):
    before, handler = (
        resource.getrlimit(resource.RLIMIT_FSIZE),
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        with patch("sys.dont_write_bytecode", True):  # It would be cut short, and kept.
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


def test_on_a_full_disk_a_save_changes_nothing(assistant, tmp_path):
    team = Maintenance(assistant)
    ((gap,),) = team.gaps()
    with files_of_at_most(2000), pytest.raises(StoreError, match="Nothing was changed"):
        team.close_gap([gap.id], TLS, "Run `certs renew`.")
    assert len(team.gaps()) == 1 and assistant.ask(TLS).status is Status.NOT_FOUND
    assert not (tmp_path / "eval").exists()


def test_a_save_whose_files_cannot_be_written_stands_and_heals(assistant, tmp_path):
    (tmp_path / "corpus/team").write_text("")  # No folder can be made here.
    path = Maintenance(assistant).close_gap([], TLS, "Run `certs renew`.")
    assistant.sync()
    assert "certs renew" in assistant.ask(TLS).text
    (tmp_path / "corpus/team").unlink()
    assistant.sync()
    assert path.is_file() and len(assistant.ask(TLS).citations) == 1


def test_a_disk_that_fills_in_the_last_row_of_a_batch_is_an_error_and_it_resumes(tmp_path):
    rows, out, worked = (
        [Numbered(n, QuestionRow(id=n, question="Why?")) for n in (1, 2)],
        tmp_path / "o",
        [],
    )

    def process():
        def work(row):
            worked.append(row.id)
            return {"text": "x" * 600}

        return process_rows(tmp_path / "in", rows, out, work, "", lambda *_: None)

    with files_of_at_most(1000), pytest.raises(InputError, match="goes on where it stopped"):
        process()
    process()
    assert [json.loads(line)["id"] for line in out.read_text().splitlines()] == [1, 2]
    assert worked == [1, 2, 2]


def test_only_the_serving_process_expires_questions_and_their_counts_stay(
    assistant, make, tmp_path
):
    forgetful = make({}, keep_days=0)
    list(check_up(True, workspace=tmp_path, model="none", keep_days=0))
    assert len(forgetful.ledger.unmet(9)) == 1
    tidy(forgetful)
    assert assistant.ledger.unmet(9) == [] and overview(assistant, 7)["totals"]["asked"] == 1


@pytest.mark.parametrize("content", [b"", b"not a database" * 500])
def test_a_lost_store_is_a_fault_that_brings_nothing_back_and_a_backup_cures_it(
    assistant, make, tmp_path, content
):
    back_up(assistant.settings, tmp_path / "team.zip")
    Maintenance(assistant).decide(key_of(assistant, "pool_size"), Trust.ACCEPTED)
    (tmp_path / "data/team.sqlite").write_bytes(content)
    found = next(
        f for f in check_up(True, workspace=tmp_path, model="none") if f.subject == "team data"
    )
    assert found.state == "fault" and "assistant restore" in found.detail
    with pytest.raises(StoreError, match="assistant restore"):
        assistant.sync()
    started_now = Assistant(assistant.settings, embedder=assistant.embedder)
    assert "foo=1" not in Desk(started_now).ask("page", CODE).text
    restore(assistant.settings, tmp_path / "team.zip")
    assert [gap.text for gap in make({}).ledger.unmet(9)] == [TLS]
    assert "foo=1" not in assistant.ask(CODE).text and len(assistant.ledger.decided()) == 2


def test_with_the_store_moved_away_its_decisions_come_from_the_spare_copy(
    assistant, make, tmp_path
):
    Maintenance(assistant).upload("tls.md", f"# FAQ\n\n## {TLS}\n\nRun `certs renew`.\n".encode())
    (tmp_path / "data/team.sqlite").unlink()
    again = make({})
    assert "foo=1" not in again.ask(CODE).text and "certs renew" in again.ask(TLS).text


def test_the_commands_move_a_team_to_a_new_workspace_and_undo_a_bad_edit(assistant, tmp_path):
    team = Maintenance(assistant)
    name = team.close_gap([], TLS, "Run `certs renew`.").name
    saved = run("backup", ASSISTANT_WORKSPACE=tmp_path).stdout.strip()
    team.edit(name, AnswerPage.checked(TLS, "Run `certs drop`."))
    assistant.sync()
    (tmp_path / "new").mkdir()
    for workspace in (tmp_path, tmp_path / "new"):
        assert "Restored" in run("restore", saved, ASSISTANT_WORKSPACE=workspace).stdout
        assert "certs renew" in (workspace / "corpus/team" / name).read_text()
    assert "certs renew" in assistant.ask(TLS).text
    refused = run("restore", tmp_path / "corpus/old.txt", ASSISTANT_WORKSPACE=tmp_path)
    assert refused.returncode == 1 and "no backup" in refused.stderr
    report = json.loads(run("report", "--json", ASSISTANT_WORKSPACE=tmp_path / "new").stdout)
    assert report["totals"]["declined"] + report["totals"]["led"] == 1


def test_format_1_opens_whole_and_its_answers_and_decisions_gain_the_new_abilities(
    tmp_path, embedder, reranker, former_embedder
):
    workspace = shutil.copytree(RELEASED, tmp_path / "support")

    def rows(query):
        with closing(sqlite3.connect(workspace / "data/team.sqlite")) as database:
            return database.execute(query).fetchall()

    before = {table: rows(f"SELECT * FROM {table}") for table in ("questions", "decisions")}
    assert rows("PRAGMA user_version") == [(1,)]
    assistant = Assistant(
        Settings.load(workspace, model="none"), embedder=embedder, reranker=reranker
    )
    team = Maintenance(assistant)
    team.heal()
    for table, former in before.items():
        assert [row[: len(former[0])] for row in rows(f"SELECT * FROM {table}")] == former
    (page,) = assistant.pages.all()
    assert page.written == AnswerPage(TLS, "Run `certs renew`.")
    team.edit(page.name, AnswerPage.checked(TLS, "Run `certs rotate`."))
    assert "certs rotate" in assistant.ask(TLS).text  # On the index of format 2.
    assistant.sync()
    guide = workspace / "corpus/guide.rst"
    guide.with_name("manual.rst").write_text(guide.read_text().replace("and then", "and"))
    guide.unlink()
    assistant.sync()
    assert "wipe" not in assistant.ask("How do I clear the spool?").text
    assert (workspace / "eval/cases/team.jsonl").read_text().count("\n") == 1
