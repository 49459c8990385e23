"""Each folder of tests/inputs is a small corpus with one question, and the fault that it guards against."""

import json
from pathlib import Path

import pytest

from assistant import Assistant, Settings, Status, Turn

INPUTS = Path(__file__).with_name("inputs")


@pytest.mark.parametrize("name", sorted(folder.name for folder in INPUTS.iterdir()))
def test_input(name, embedder, reranker):
    case = json.loads((INPUTS / name / "case.json").read_bytes())
    assistant = Assistant(Settings.load(model="none"), embedder=embedder, reranker=reranker)
    assistant.index([INPUTS / name / "corpus"])
    answer = assistant.ask(case["question"], [Turn(**turn) for turn in case.get("history", ())])
    assert (answer.status is Status.ANSWERED) == (case["status"] == "answered")
    assert [text for text in case["must"] if text not in answer.text] == []
    assert [text for text in case["never"] if text in answer.text] == []
