import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest

from assistant import Assistant, InputError, Settings, Source, Status
from assistant.team.contributions import save_answer
from tests.commands import run
from tests.formats import CHAT, FIX, FIX_ZH, QUESTION, QUESTION_ZH
from tests.pages import faq

UNSETTLED = f"# {QUESTION}\n\n### Reply 1\n\n{FIX}\n"


def folder_with(path, **files):
    path.mkdir(parents=True)
    for name, text in files.items():
        (path / f"{name}.MD").write_text(text, encoding="utf-8")
    return path


def test_from_init_to_an_answer_and_back_at_the_command_line(tmp_path):
    chats = folder_with(tmp_path / "群 记录", chat=CHAT)
    assert run("init").returncode == 0
    assert "already" in run("init").stderr
    with Path("assistant.toml").open("a") as settings:
        settings.write('# Ours\nmodel = "none"\n')
    added = run("add", chats, "--product", "Loader", "--maintainer", "王工", "--json")
    assert json.loads(added.stdout)["contents"]["files"] == 1
    written = Path("assistant.toml").read_text(encoding="utf-8")
    assert "# Ours" in written
    assert tomllib.loads(written)["sources"][1] == {
        "path": str(chats),
        "product": "Loader",
        "maintainers": ["王工"],
    }
    assert FIX_ZH in run("ask", QUESTION_ZH).stdout
    chats.rename(tmp_path / "moved")
    synced, checked = run("sync"), run("doctor")
    assert synced.returncode == 0 and "群 记录 was left as it is" in synced.stderr
    assert checked.returncode == 1 and "assistant remove 群 记录" in checked.stdout
    assert "are: corpus, 群 记录" in run("remove", "chats").stderr
    assert "0 passages" in run("remove", "群 记录").stdout


def test_a_running_assistant_follows_what_another_process_adds(assistant, tmp_path):
    assistant.index()
    assert assistant.ask(QUESTION).status is Status.NOT_FOUND
    other = Assistant(
        Settings.load(assistant.settings.workspace, model="none"), embedder=assistant.embedder
    )
    other.add(Source(path=folder_with(tmp_path / "wiki", a=faq(QUESTION, FIX))))
    assert assistant.ask(QUESTION).status is Status.ANSWERED
    assert assistant.index().removed == 0


def test_a_saved_answer_brings_no_starter_corpus_into_a_new_workspace(assistant):
    save_answer(assistant.settings, QUESTION, FIX)
    assert assistant.index().contents.files == 1


def test_what_was_indexed_before_the_first_add_stays(make, tmp_path):
    assistant = make({"a.md": faq(QUESTION, FIX)})
    assistant.add(
        Source(path=folder_with(tmp_path / "other" / "corpus", b=faq(QUESTION_ZH, FIX_ZH)))
    )
    assert {p.file for p in assistant.passages()} == {"corpus/a.md", "other-corpus/b.MD"}


def test_tables_of_sources_written_by_hand_are_edited_too(assistant, tmp_path):
    path = assistant.settings.workspace / "assistant.toml"
    path.write_text('strictness = 0.4\n\n[[sources]]\npath = "corpus"\n\n[slack]\nsure = 0.9\n')
    assistant.add(Source(path=folder_with(tmp_path / "wiki", a=faq(QUESTION, FIX))))
    for name in ("corpus", "wiki"):
        assistant.remove(name)
    assert tomllib.loads(path.read_text()) == {
        "strictness": 0.4,
        "sources": [],
        "slack": {"sure": 0.9},
    }


@pytest.mark.parametrize(
    ("page", "trust", "status"),
    [
        (UNSETTLED, "marks", "unconfirmed"),
        (UNSETTLED, "replies", "answered"),
        (faq(QUESTION, FIX), "none", "unconfirmed"),
    ],
)
def test_a_sources_trust(assistant, tmp_path, page, trust, status):
    wiki = folder_with(tmp_path / "wiki", a=page)
    assistant.add(Source(path=wiki))
    assistant.add(Source(path=wiki, trust=trust))
    assert assistant.ask(QUESTION).status == status


def test_a_sources_product_keeps_its_pages_from_another_products_question(assistant, tmp_path):
    pages = {
        "Quokka": faq(QUESTION, FIX),
        "Wombat": faq("How do I export?", "Run `wombat export`."),
    }
    for number, (product, page) in enumerate(pages.items()):
        assistant.add(Source(path=folder_with(tmp_path / f"wiki{number}", a=page), product=product))
    assert assistant.ask(f"Quokka: {QUESTION}").status is Status.ANSWERED
    assert assistant.ask(f"Wombat: {QUESTION}").status is Status.NOT_FOUND


@pytest.mark.parametrize("litter", [[], [".DS_Store", "Thumbs.db"]])
def test_a_mount_point_without_its_disk_is_not_read_as_deleted(assistant, tmp_path, litter):
    wiki = folder_with(tmp_path / "wiki", a=faq(QUESTION, FIX))
    assistant.add(Source(path=wiki))
    wiki.rename(tmp_path / "disk")
    wiki.mkdir()
    for name in litter:
        (wiki / name).write_bytes(b"\0")
    for _ in range(2):
        assert "not mounted" in assistant.sync().unreachable["wiki"]
    with pytest.raises(InputError, match="would lose"):
        assistant.index(rebuild=True)
    assert assistant.ask(QUESTION).status is Status.ANSWERED
    shutil.copy(tmp_path / "disk/a.MD", wiki)
    assert assistant.sync().unreachable == {}


def test_a_file_that_cannot_be_read_just_now_keeps_its_passages(make, monkeypatch):
    assistant = make({"a.md": faq(QUESTION, FIX)})
    read = Path.read_bytes

    def failing(path):
        if path.name == "a.md":
            raise OSError(5, "Input/output error")
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", failing)
    assert list(assistant.index().unreachable) == ["corpus/a.md"]
    assert assistant.ask(QUESTION).status is Status.ANSWERED


def test_links_never_lead_out_of_a_source(make, tmp_path):
    outside = folder_with(tmp_path / "private", a=faq("Payroll?", "Use payroll_reader."))
    assistant = make({"a.md": faq(QUESTION, FIX)})
    for name, target in {
        "file.md": outside / "a.MD",
        "folder": outside,
        "loop": "loop",
        "here": ".",
    }.items():
        (tmp_path / "corpus" / name).symlink_to(target)
    os.mkfifo(tmp_path / "corpus/pipe")
    contents = assistant.index().contents
    assert contents.files == 1 and set(contents.set_aside) == {"file.md", "folder", "loop", "pipe"}


def test_a_file_past_the_limit_is_refused_unread(make, tmp_path):
    assistant = make({"a.md": faq(QUESTION, FIX)})
    with (tmp_path / "corpus/huge.log").open("wb") as file:
        file.truncate(10**11)
    assert "larger than 200 MB" in assistant.index().contents.set_aside["huge.log"]
