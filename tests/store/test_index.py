import pickle
import sqlite3

import faiss
import pytest
from filelock import FileLock

from assistant import Assistant, InputError, Settings, Status, StoreError
from tests.pages import DIGEST, faq

ERROR = faq("启动时报 ZX-4411", "设置 foo=1。")


def reopened(assistant, **changes):
    return Assistant(
        assistant.settings.model_copy(update=changes),
        embedder=assistant.embedder,
        reranker=assistant.reranker,
    )


def test_a_chinese_path_works_and_faiss_never_gets_a_path(make, tmp_path, monkeypatch):
    for name in ("read_index", "write_index"):
        real = getattr(faiss, name)

        def no_paths(*arguments, real=real):
            assert not any(isinstance(argument, str) for argument in arguments)
            return real(*arguments)

        monkeypatch.setattr(faiss, name, no_paths)
    assistant = make({"a.txt": ERROR}, index=tmp_path / "知识库" / "索引 1")
    assert "foo=1" in reopened(assistant).ask("ZX-4411").text


def test_no_pickle_is_written_or_read(make, monkeypatch):
    assistant = make({"a.txt": ERROR})
    monkeypatch.setattr(pickle, "load", None)
    monkeypatch.setattr(pickle, "loads", None)
    assert reopened(assistant).ask("ZX-4411").status is Status.ANSWERED
    assert not list(assistant.settings.index_dir.glob("*.pkl"))


def test_a_deleted_file_stops_answering_and_an_empty_index_says_so(make, tmp_path):
    assistant = make({"a.txt": "ZX-4411: set foo=1"})
    assert "foo=1" in assistant.ask("ZX-4411").text
    (tmp_path / "corpus/a.txt").unlink()
    assert assistant.index().removed == 1
    for asked in (assistant, reopened(assistant)):
        answer = asked.ask("ZX-4411")
        assert answer.status is Status.NOT_FOUND and "holds no pages" in answer.text


def test_an_edit_replaces_the_old_text_and_only_it_is_embedded(make, tmp_path):
    assistant = make({"a.txt": ERROR, "b.txt": DIGEST})
    before = assistant.contents().passages
    (tmp_path / "corpus/a.txt").write_text(ERROR.replace("foo=1", "foo=2"), encoding="utf-8")
    first, second = assistant.index(), assistant.index()
    assert (first.read, first.embedded, second.read, second.embedded) == (1, 1, 0, 0)
    assert second.contents.passages == before
    found = " ".join(hit.passage.text for hit in assistant.search("ZX-4411 foo"))
    assert "foo=2" in found and "foo=1" not in found


def test_secrets_never_reach_the_index(make):
    folder = make({"b.txt": DIGEST}).settings.index_dir
    stored = b"".join(path.read_bytes() for path in folder.iterdir()).lower()
    assert b"bloomfilteroptions" in stored and b"c2lnbmvk" not in stored


def test_files_that_give_nothing_are_named_with_the_reason(make):
    files = {
        "a.txt": ERROR,
        "picture.txt": b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)),
        "blank.md": "",
    }
    contents = make(files).contents()
    assert contents.files == 1
    assert (
        contents.set_aside["blank.md"] == "empty"
        and "not text" in contents.set_aside["picture.txt"]
    )


def test_another_format_is_refused_with_a_cure_that_works(make):
    assistant = make({"a.txt": ERROR})
    database = sqlite3.connect(assistant.settings.index_dir / "index.sqlite")
    database.execute("PRAGMA user_version = 99")
    database.close()
    with pytest.raises(StoreError, match=r"format 99.*--rebuild"):
        assistant.ask("ZX-4411")
    assistant.index(rebuild=True)
    assert assistant.ask("ZX-4411").status is Status.ANSWERED


def test_another_embedder_is_refused_before_it_loads(make):
    settings = make({"a.txt": ERROR}).settings.model_copy(update={"embedder": "someone/other"})
    for use in (lambda a: a.ask("ZX-4411"), lambda a: a.index()):
        with pytest.raises(StoreError, match=r"granite.*someone/other.*--rebuild"):
            use(Assistant(settings))


def test_a_damaged_vector_file_is_rebuilt(make):
    assistant = make({"a.txt": ERROR})
    (path,) = assistant.settings.index_dir.glob("*.faiss")
    whole = path.read_bytes()
    path.write_bytes(whole[:100])
    assert reopened(assistant).ask("ZX-4411").status is Status.ANSWERED
    assert path.read_bytes() == whole


def test_a_second_writer_is_told_to_wait(make):
    assistant = make({"a.txt": ERROR})
    with (
        FileLock(assistant.settings.index_dir / "writer.lock"),
        pytest.raises(StoreError, match="Another process"),
    ):
        assistant.index()


def test_paths_are_remembered_named_apart_and_never_taken_for_deleted(tmp_path, embedder):
    for folder in ("x/faq", "y/faq", "notes"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a.txt").write_text(
            faq(f"报错 ZX-4411 在 {folder}", f"看 {folder}。"), encoding="utf-8"
        )
    assistant = Assistant(Settings.load(tmp_path, model="none", reranker="none"), embedder=embedder)
    assistant.index([tmp_path / "x/faq", tmp_path / "y/faq", tmp_path / "notes"])
    assert assistant.index().unchanged == 3
    (tmp_path / "notes").rename(tmp_path / "unmounted")
    assert list(assistant.index().unreachable) == ["notes"]
    with pytest.raises(InputError, match="left as it is"):
        assistant.index([tmp_path / "mistyped"])
    assert {hit.passage.file for hit in assistant.search("ZX-4411")} == {
        "x/faq/a.txt",
        "y/faq/a.txt",
        "notes/a.txt",
    }
