from pathlib import Path

import pytest

from assistant.answering.verifier import Verifier
from assistant.evaluation.grader import Grader
from tests.commands import read_rows, run, write_rows

ASKED = "Why does the loader hang on start?"
ACCEPTED = "Its pool is too small. Set pool_size=8 in the settings. Then delete `loader.lock`."


@pytest.mark.parametrize(
    ("answer", "verdict", "reason"),
    [
        (ACCEPTED, "correct", "key facts"),
        ("Remove loader.lock once you have pool_size=8.", "correct", "key facts"),
        ("池太小了。设置 pool_size=8，再删除 loader.lock。", "correct", "key facts"),
        ("Set pool_size=8 in the settings.", "incomplete", "leaves out `loader.lock`"),
        ("I found no answer to this.", "incomplete", "leaves out `pool_size`"),
        ("", "incomplete", "says nothing"),
        (ACCEPTED.replace("8", "16"), "wrong", "`16`"),
        (ACCEPTED.replace("Then delete", "Do not delete"), "wrong", "turns around"),
        (f"{ACCEPTED} Add --no-lock too.", "wrong", "`--no-lock`"),
        (f"{ACCEPTED} Also disable the system firewall.", "wrong", "adds the step"),
    ],
)
def test_the_verdict_and_its_reason(embedder, answer, verdict, reason):
    grade = Grader(Verifier(embedder)).grade(ASKED, ACCEPTED, answer)
    assert grade.verdict == verdict and reason in grade.reasons[0]


def test_a_copy_without_its_negation_is_wrong(embedder):
    grade = Grader(Verifier(embedder)).grade(
        "", "Do not delete the cache folder.", "Delete the cache folder."
    )
    assert grade.verdict == "wrong"


def test_grade_and_verify_write_a_row_for_each_and_say_the_same_twice():
    answers = [f"{ACCEPTED} [1]", "Set pool_size=9."]
    rows = [
        {"id": n, "question": ASKED, "accepted": ACCEPTED, "evidence": ACCEPTED, "answer": answer}
        for n, answer in enumerate(answers)
    ]
    source = write_rows(Path("in.jsonl"), rows)
    for command, out in (("grade", "a"), ("grade", "b"), ("verify", "c")):
        assert run(command, source, "--out", out).returncode == 0
    assert Path("a").read_bytes() == Path("b").read_bytes()
    assert [row["verdict"] for row in read_rows(Path("a"))] == ["correct", "wrong"]
    assert [(r["id"], r["supported"], len(r["reasons"])) for r in read_rows(Path("c"))] == [
        (0, True, 0),
        (1, False, 1),
    ]
