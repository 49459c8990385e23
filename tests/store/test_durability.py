import random
import resource
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from assistant import Status, StoreError
from assistant.frontends.checkup import check_up
from tests.pages import faq
from tests.store.updater import opened

FILES = 30


def write_corpus(workspace, version):
    (workspace / "corpus").mkdir(exist_ok=True)
    for file in range(FILES):
        entries = (
            faq(f"启动时报 ZX-{file:02}{n:02}", f"设置 pool_size={version}。") for n in range(8)
        )
        (workspace / f"corpus/{file}.txt").write_text("\n".join(entries), encoding="utf-8")


def version_served(assistant):
    """Asserts that the whole index is of one version, and that it answers from it."""
    (text,) = {passage.text for passage in assistant.passages()}
    answer = assistant.ask("启动时报 ZX-1704")
    assert (
        answer.status is Status.ANSWERED
        and text in answer.text
        and "ZX-1704" in answer.citations[0].title
    )
    assert sum(assistant.contents().passages.values()) == FILES * 8
    return int(text.strip("设置 pol_size=。"))


def updating(workspace, *flags):
    process = subprocess.Popen(
        # -B: under a limit on file size, Python would keep bytecode that is cut short.
        [sys.executable, "-B", "-m", "tests.store.updater", workspace, *flags],
        cwd=Path(__file__).parents[2],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    assert process.stdout.readline() == b"ready\n"
    return process


def go(process):
    process.stdin.write(b"\n")
    process.stdin.flush()


def test_thirty_kills_at_random_moments_each_leave_a_right_answer(tmp_path):
    write_corpus(tmp_path, 0)
    with updating(tmp_path) as whole:
        started = time.monotonic()
        whole.communicate(b"\n")
    moments, span = random.Random(7), time.monotonic() - started
    version, kills = 0, 0
    for wanted in range(1, 200):
        write_corpus(tmp_path, wanted)
        with updating(tmp_path, *["--rebuild"] * (wanted % 3 == 0)) as process:
            go(process)
            time.sleep(moments.uniform(0, span))
            process.kill()
        served = version_served(opened(tmp_path))
        assert served in (version, wanted)
        version, kills = served, kills + (process.returncode != 0)
        if kills == 30:
            break
    assistant = opened(tmp_path)
    assistant.index()
    assert (kills, version_served(assistant)) == (30, wanted)


@pytest.mark.parametrize("rebuild", [False, True])
def test_an_interrupted_run_goes_on_from_its_work(tmp_path, rebuild):
    write_corpus(tmp_path, 0)
    assistant, work = opened(tmp_path), []

    def interrupt(stage, done, total):
        if stage == "Embedding":
            work.extend([done, total])
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        assistant.index(rebuild=rebuild, progress=interrupt)
    assert assistant.index(rebuild=rebuild).embedded == work[1] - work[0] > 0


@pytest.mark.parametrize("room", [0, 40_000, 300_000])
def test_a_full_disk_leaves_the_last_index_answering(tmp_path, room):
    write_corpus(tmp_path, 0)
    opened(tmp_path).index()
    write_corpus(tmp_path, 1)
    with updating(tmp_path) as process:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, room))
        _, told = process.communicate(b"\n")
    assert b"free space" in told and b"Traceback" not in told
    assistant = opened(tmp_path)
    assert version_served(assistant) == 0
    assistant.index()
    assert version_served(assistant) == 1


def test_a_reader_never_sees_half_an_update(tmp_path):
    write_corpus(tmp_path, 0)
    reader, writer = opened(tmp_path), opened(tmp_path)
    writer.index()

    def update():
        for version in range(1, 5):
            write_corpus(tmp_path, version)
            writer.index(rebuild=version % 2 == 0)

    updater = threading.Thread(target=update)
    updater.start()
    while updater.is_alive():
        hits = reader.search("启动时报 ZX-1704 pool_size")
        assert len(hits) == 10 and len({hit.passage.text for hit in hits}) == 1
    assert version_served(reader) == 4


def test_an_updated_index_equals_a_fresh_one(tmp_path):
    def state(assistant):
        with closing(sqlite3.connect(tmp_path / "index/index.sqlite")) as database:
            counts = database.execute("SELECT * FROM frequencies").fetchall()
            database.execute(
                "CREATE VIRTUAL TABLE temp.terms USING fts5vocab (main, keywords, row)"
            )
            assert (
                counts
                == database.execute(
                    "SELECT term, doc FROM terms WHERE term NOT LIKE '/%'"
                ).fetchall()
            )
        with assistant.store.snapshot() as snapshot:
            everything = snapshot.vector_search()(assistant.embedder.embed(["启动"])[0], 10_000)
            return counts, len(everything), [stored.passage for stored in snapshot.load(everything)]

    write_corpus(tmp_path, 0)
    assistant = opened(tmp_path)
    assistant.index()
    (tmp_path / "corpus/3.txt").unlink()
    (tmp_path / "corpus/9.txt").write_text(
        faq("导出时报 QK-77", "调小 export_batch。"), encoding="utf-8"
    )
    assistant.index()
    updated = state(assistant)
    assistant.index(rebuild=True)
    assert updated == state(assistant)


def test_a_damaged_index_is_named_by_doctor_and_mended_by_its_cure(make, tmp_path):
    assistant = make({"a.txt": faq("启动时报 ZX-4411", "设置 foo=1。")})

    def index_finding():
        return next(
            f for f in check_up(True, workspace=tmp_path, model="none") if f.subject == "index"
        )

    assert index_finding().state == "ok"
    next((tmp_path / "index").glob("*.faiss")).write_bytes(b"")
    assert "vector file" in index_finding().detail
    assistant.index()
    assert index_finding().state == "ok"
    (tmp_path / "index/index.sqlite").write_bytes(b"not a database" * 500)
    assert index_finding().state == "fault" and "--rebuild" in index_finding().detail
    with pytest.raises(StoreError, match="damaged"):
        assistant.ask("ZX-4411")
    assistant.index(rebuild=True)
    assert "foo=1" in assistant.ask("ZX-4411").text
