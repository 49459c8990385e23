import csv
import json
from pathlib import Path

import pytest

from assistant import InputError
from assistant.evaluation.figures import share
from assistant.evaluation.inventions import unsourced_in
from assistant.evaluation.suite import CaseSet, Suite
from assistant.evaluation.thresholds import limits_for
from tests.commands import run, write_rows
from tests.pages import DIGEST, UNSEPARATED_THREAD

BAZEL = "bazel-real: cannot execute binary file: Exec format error"
RIGHT = {
    "id": "a",
    "question": BAZEL,
    "expect": [{"file": "tensorflow-cpp-build.md", "contains": "compile.sh"}],
}


@pytest.fixture
def quoted(starter_index):
    return "--index", starter_index, "--model", "none", "--out", "reports"


def report_of(assistant, cases, progress=lambda *done: None, **options):
    found = (
        cases
        if isinstance(cases, CaseSet)
        else CaseSet.read(write_rows(Path("cases.jsonl"), cases))
    )
    return Suite(assistant, **options).run(found, Path("journal"), progress)


def test_the_starter_cases_meet_their_thresholds(quoted):
    result = run("eval", *quoted)
    assert result.returncode == 0, result.stdout + result.stderr
    assert (
        len(json.loads(Path("reports/starter.json").read_text(encoding="utf-8"))["outcomes"]) >= 60
    )


def test_each_way_of_failing_is_counted_where_it_belongs(starter):
    cases = [
        RIGHT | {"must": ["3.1.0"]},
        RIGHT | {"id": "part of a version", "must": ["3.1"]},
        RIGHT | {"id": "forbidden", "never": ["wget"]},
        RIGHT | {"id": "other passage", "expect": [{"file": "tensorflow-contrib.md"}]},
        RIGHT | {"id": "other fix", "accepted": "Set BAZEL_ARCH=arm64."},
        RIGHT | {"id": "declined", "question": "今天天气怎么样"},
        {"id": "answered", "question": BAZEL, "expect": []},
        {"id": "refused", "question": "今天天气怎么样", "expect": []},
    ]
    report = report_of(starter(), cases)
    assert [outcome.id for outcome in report.outcomes if not outcome.faults] == ["a", "refused"]
    counts = {name: (round(f.value * f.n), f.n) for name, f in report.figures["all"].items()}
    assert counts["invented"] == (1, 8) and counts["correct"] == (1, 6)
    assert counts["right_refusals"] == (1, 2) and counts["wrong_refusals"] == (1, 6)
    assert counts["citation_precision"] == (4, 5) and counts["miscited"] == (1, 6)
    assert report.figures.keys() == {"all", "en", "zh"}
    assert report.curve["right_refusals"] == sorted(report.curve["right_refusals"])


def test_a_failing_run_exits_with_1_keeps_text_as_text_and_compares(quoted):
    assert run("eval", write_rows(Path("old.jsonl"), [RIGHT]), *quoted).returncode == 0
    failing = [
        RIGHT | {"accepted": "=1+1 <script>alert(1)</script> --magic"},
        {"question": "no reference"},
    ]
    result = run(
        "eval", write_rows(Path("new.jsonl"), failing), *quoted, "--compare", "reports/old.json"
    )
    assert result.returncode == 1 and "right is 0.000" in result.stderr
    assert "line 2, skipped: it needs `accepted`" in result.stderr and "Broken: a" in result.stdout
    page = Path("reports/new.html").read_text(encoding="utf-8")
    assert (
        "<script" not in page
        and "&lt;script&gt;" in page
        and "<svg" in page
        and "compile.sh" in page
    )
    with Path("reports/new.csv").open(encoding="utf-8-sig") as rows:
        assert next(csv.DictReader(rows))["accepted"].startswith("'=")
    assert "Fixed: a" in run("compare", "reports/new.json", "reports/old.json").stdout


def test_cases_may_be_a_spreadsheet(starter):
    Path("cases.csv").write_text(
        f"question,accepted\n{BAZEL},改用 zip 源码包自己编译。\n", encoding="gb18030"
    )
    (outcome,) = report_of(starter(), CaseSet.read(Path("cases.csv"))).outcomes
    assert outcome.scores["correct"] == [1]


def test_an_interrupted_run_answers_only_what_is_left(starter):
    cases, seen = [RIGHT | {"id": n} for n in range(3)], []

    def interrupt(*progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        report_of(starter(), cases, interrupt)
    report = report_of(starter(), cases, lambda stage, done, total: seen.append(done))
    assert seen == [2, 3] and len(report.outcomes) == 3


def test_cases_for_another_corpus_are_refused(starter):
    with pytest.raises(InputError, match=r"none of the files.*--from-corpus"):
        report_of(starter(), [RIGHT | {"expect": ["elsewhere.md"]}])


def test_cases_from_the_corpus_are_asked_again_with_their_thread_hidden(make):
    assistant = make({"digest.txt": DIGEST, "thread.txt": UNSEPARATED_THREAD})
    cases = CaseSet.from_corpus(assistant)
    assert cases.rows[-1].row.never == ("--emit_graph_svg", "lumen.show_graph", "out.bin")
    report = report_of(assistant, cases)
    statuses = {outcome.id: outcome.status for outcome in report.outcomes}
    assert (statuses["digest.txt:15"], statuses["digest.txt:15 hidden"]) == (
        "answered",
        "not_found",
    )
    assert statuses["thread.txt:13 hidden"] == "answered"  # The digest has the same answer.
    assert "easy kind" in report.caveat and report.figures["all"]["right"].value == 1


def test_labelled_answers_score_the_verifier_without_an_index():
    rows = [
        {"evidence": "Set X_Y=1.", "answer": answer, "label": "supported"}
        for answer in ("Set X_Y=1.", "Set X_Y=1. Set X_Y=2.")
    ]
    result = run("eval", write_rows(Path("labelled.jsonl"), rows), "--json")
    figures = json.loads(result.stdout)["figures"]["all"]
    assert figures["verifier_accuracy"]["value"] == 0.5
    assert figures["sentences_withheld"]["value"] == pytest.approx(1 / 3)


def test_the_stock_recipe_runs_beside_the_product(starter):
    figures = report_of(starter(), [RIGHT], baseline=True).figures["all"]
    assert figures["first"].value == 1 and figures["stock_mrr"].value > 0


def test_audit_lists_invented_names_and_contradictions(make):
    page = (
        "Why does the loader hang?\n\nReply 1\n\nPass --no-lock.\n\nReply 2\n\nSet pool_size=1.\n\n"
        "Reply 3\n\nSame here.\n\nReply 4 · Accepted\n\nSet pool_size=8.\n"
    )
    folder = make({"t.txt": page}).settings.index_dir
    first, second = json.loads(run("audit", "--json", "--index", folder).stdout)
    assert first["reasons"] == ["no trusted page has `--no-lock`"]
    assert "contradicts" in second["reasons"][0]
    assert "2 of 3 untrusted replies" in run("audit", "--index", folder).stdout


def test_a_misspelt_threshold_is_an_error_not_a_check_that_never_fails(tmp_path):
    (tmp_path / "t.toml").write_text("[default]\nat_least = { rihgt = 0.9 }")
    with pytest.raises(InputError, match="no figure `rihgt`"):
        limits_for("any", tmp_path / "t.toml")


def test_the_interval_is_wilsons():
    figure = share([1] * 18 + [0] * 2)
    assert (round(figure.low, 3), round(figure.high, 3)) == (0.699, 0.972)


def test_the_independent_check_finds_what_no_source_has():
    assert unsourced_in("Run pip install x with --fast and a_b.", ["a_b"]) == [
        "pip install",
        "--fast",
    ]
