import csv
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from rich.console import Console

from assistant.frontends.cli.display import show_events
from tests.commands import read_rows, run, write_rows
from tests.pages import DIGEST
from tests.scripted import Scripted

ROOT = Path(__file__).parents[2]
BAZEL = "bazel-real: cannot execute binary file: Exec format error"


@pytest.fixture
def quoted(starter_index):
    return "--index", starter_index, "--model", "none"


def test_index_reports_what_it_read_and_set_aside_and_status_repeats_it(tmp_path):
    Path("pages").mkdir()
    Path("pages/digest.txt").write_text(DIGEST, encoding="utf-8")
    Path("pages/empty.md").touch()
    for result in (run("index", "pages", "--index", "ix"), run("status", "--index", "ix")):
        assert result.returncode == 0
        assert "3 passages from 1 files" in result.stdout and "empty.md: empty" in result.stdout


def test_ask_reads_standard_input_and_prints_the_answer_as_json(quoted):
    answer = json.loads(run("ask", "-", "--json", *quoted, stdin=BAZEL).stdout)
    assert (answer["status"], answer["mode"], answer["withheld"]) == ("answered", "quoted", [])
    assert set(answer["citations"][0]) == {
        "page",
        "sheet",
        "basis",
        "n",
        "file",
        "lines",
        "title",
        "url",
        "date",
        "trust",
        "quote",
    }
    assert set(answer["retrieved"][0]) == {"file", "lines", "title", "text", "trust", "score"}
    assert len(answer["retrieved"]) == 10 and answer["seconds"]["total"] > 0


def test_search_says_why(quoted):
    printed = run("search", BAZEL, *quoted[:2]).stdout
    assert (
        printed.startswith(" 1. bazel") and "words +" in printed and "gate says answered" in printed
    )


def test_chat_keeps_the_topic(quoted):
    printed = run("chat", *quoted, stdin=f"{BAZEL}\n那该装哪个版本？\n/quit\n").stdout
    assert printed.count("[1] tensorflow-cpp-build.md") == 2


@pytest.mark.parametrize(
    ("arguments", "stdin", "cure"),
    [
        (["ask", " "], None, "Type a question"),
        (["ask", "-"], "x" * 1_100_000, "last few hundred lines"),
        (["ask", "x", "--model", "missing.gguf"], None, "Pass --model"),
        (["ask", "x", "--index", "nowhere"], None, "assistant index PATH"),
        (["ask", "x", "--strictness", "7"], None, "`strictness`"),
        (["batch", "absent.jsonl", "--out", "o"], None, "absent.jsonl cannot be read"),
    ],
    ids=range(6),
)
def test_bad_input_gets_one_line_with_the_cure(quoted, arguments, stdin, cure):
    result = run(*arguments[:2], *quoted, *arguments[2:], stdin=stdin)
    assert (result.returncode, result.stdout) == (1, "")
    assert cure in result.stderr and result.stderr.count("\n") == 1


def test_batch_answers_each_row_with_its_own_sources_and_names_bad_lines(quoted):
    rows = [
        {"id": 7, "question": BAZEL, "extra": 1},
        {"id": "b"},
        {"id": "c", "question": "ms_error"},
    ]
    source = write_rows(Path("in.jsonl"), rows)
    source.write_text(source.read_text() + "{broken\n")
    result = run("batch", source, "--out", "out.jsonl", *quoted)
    first, second = read_rows(Path("out.jsonl"))
    assert (first["id"], second["id"], result.returncode) == (7, "c", 0)
    assert (
        "bazel" in first["citations"][0]["quote"] and "ms_error" in second["citations"][0]["quote"]
    )
    assert (
        "line 2, skipped: `question`" in result.stderr
        and "line 4, skipped: not valid JSON" in result.stderr
    )


def test_batch_takes_a_spreadsheet_and_writes_one_in_which_nothing_is_a_formula(quoted):
    Path("in.csv").write_bytes(f"本周问题\r\n\r\n编号;问题\r\n=1+1;{BAZEL}\r\n".encode("gb18030"))
    run("batch", "in.csv", "--out", "out.csv", *quoted)
    (row,) = csv.DictReader(io.StringIO(Path("out.csv").read_text(encoding="utf-8-sig")))
    assert (row["id"], row["status"]) == ("'=1+1", "answered")


def test_at_a_terminal_the_quote_shows_before_the_model_has_run(starter):
    screen = io.StringIO()
    seen = []

    def reply(prompt):
        seen.append(screen.getvalue())
        return prompt.partition("[1] ")[2]

    events = starter(Scripted(reply=reply)).stream("session Run cannot find the output tensor")
    show_events(events, Console(file=screen, force_terminal=True, width=200, markup=False))
    assert "differs from the name" in seen[0] and "Written by the model" in screen.getvalue()


def test_help_imports_nothing_heavy():
    check = "import sys, assistant.frontends.cli; print({'numpy', 'pydantic', 'faiss'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


def test_the_wheel_answers_from_an_empty_folder(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    installed = {"PYTHONPATH": tmp_path / "site", "ASSISTANT_MODEL": "none"}
    assert "bash ./compile.sh" in run("ask", BAZEL, **installed).stdout
    assert json.loads(run("status", "--json", **installed).stdout)["sources"] == [
        str(tmp_path / "site/assistant/bundled/corpus")
    ]
    assert not list(Path().iterdir())
