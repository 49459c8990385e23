"""The figures on real pages. They run only where SUPPORT_DATA names the folder that has them."""

from pathlib import Path

import pytest

from assistant import Assistant, Settings
from assistant.evaluation.suite import CaseSet, Suite


@pytest.mark.parametrize(
    ("cases", "folders", "least"),
    [("samples", ["samples"], 13), ("threads", ["samples", "threads"], 18)],
)
def test_real_pages_give_the_accepted_fix_and_no_invented_one(
    data, embedder, reranker, cases, folders, least
):
    assistant = Assistant(Settings.load(model="none"), embedder=embedder, reranker=reranker)
    assistant.index([data / folder for folder in folders])
    found = CaseSet.read(data / "cases" / f"{cases}.jsonl")
    report = Suite(assistant).run(found, Path("journal"), lambda *progress: None)
    assert sum(not outcome.faults for outcome in report.outcomes) >= least
    assert report.figures["all"]["invented"].value == 0
