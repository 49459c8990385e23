"""From a file in each format's real layout to a cited answer."""

import json

import pytest

from assistant import Assistant, Settings, Source, Status
from tests import formats as f
from tests.formats import FIX, FIX_ZH, INVENTED, QUESTION, QUESTION_ZH, as_json, comment

ISSUE_URL = "https://github.com/acme/loader/issues/7"
ROWS = [["Question", "Answer", "Date"], [QUESTION, FIX, "2024-03-05"]]
SECTION = "The loader hangs on start with ZX-4411"
# The name says nothing of the format. Each has its trust, and what else its citation must hold.
FILES = {
    "markdown": (f"# Manual\n\n## {SECTION}\n\n{FIX}\n", "documented", {"lines": (3, 5)}),
    "text": (f"{SECTION}\n{FIX}\n", "documented", {}),
    "rst": (
        f"Manual\n======\n\n.. note:: New.\n\n{SECTION}\n{'-' * 40}\n\n{FIX}\n",
        "documented",
        {},
    ),
    "html": (
        f"<!DOCTYPE html>\n<h1>Manual</h1>\n<h2>{SECTION}</h2>\n<p>{FIX}</p>",
        "documented",
        {"lines": (3, 4)},
    ),
    "pdf": (f.pdf(f.MANUAL), "documented", {"page": 2, "place": "file, p. 2", "title": SECTION}),
    "docx": (f.word(), "documented", {"title": SECTION}),
    "docx table": (f.word_table(ROWS), "accepted", {"date": "2024-03-05"}),
    "notebook": (f.notebook(), "documented", {"title": SECTION}),
    "csv": (f'问题,答案\n"{QUESTION}","{FIX}"\n', "accepted", {"lines": (2, 2), "quote": FIX}),
    "tsv": (
        f"id\tquestion\tanswer\tlink\n1\t{QUESTION}\t{FIX}\t{ISSUE_URL}\n",
        "accepted",
        {"url": ISSUE_URL},
    ),
    "xlsx": (
        f.workbook(Read_me=[["Ask the platform team"]], FAQ=[["Loader FAQ"], [], *ROWS]),
        "accepted",
        {"place": "file [FAQ]:4"},
    ),
    "json": (
        as_json({"items": [{"问题": QUESTION, "解决方案": FIX}]}),
        "accepted",
        {"lines": (3, 6)},
    ),
    "json lines": (
        "\n".join(
            json.dumps({"q": QUESTION, "a": a, "accepted": a == FIX}) for a in (INVENTED, FIX)
        ),
        "accepted",
        {"lines": (2, 2)},
    ),
    "github issues": (
        as_json([f.issue(comment("cy", INVENTED, "CONTRIBUTOR"), comment("bo", FIX, "MEMBER"))]),
        "accepted",
        {"url": f"{ISSUE_URL}#issuecomment-{len(FIX)}", "date": "2024-03-05"},
    ),
    "github discussions": (
        f.discussions(
            comment(None, INVENTED), comment("bo", FIX), isAnswered=True, answer={"body": FIX}
        ),
        "accepted",
        {},
    ),
    "discourse": (
        f.topic(f.COOKED_INVENTION, f.COOKED_FIX, accepted_answers=[{"post_number": 3}]),
        "accepted",
        {"url": "https://forum.example.com/t/loader-hangs/42/3", "date": "2024-03-05"},
    ),
    "slack": (
        f.zipped(f.slack_export()),
        "accepted",
        {"file": "file/help/2024-03-07.json", "date": "2024-03-07"},
    ),
    "dingtalk": (f.CHAT, "accepted", {"quote": FIX_ZH, "lines": (8, 8), "date": "2024-03-05"}),
    "zip": (
        f.zipped({"wiki/说明 1.md": f"# {SECTION}\n\n{FIX}"}),
        "documented",
        {"file": "file/wiki/说明 1.md"},
    ),
}


@pytest.fixture
def answer_from(tmp_path, embedder, reranker):
    def ask(files, question=QUESTION):
        for name, content in files.items():
            path = tmp_path / "pages" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        source = Source(path="pages", maintainers=["王工"], url="https://forum.example.com")
        settings = Settings.load(tmp_path, model="none", sources=[source])
        assistant = Assistant(settings, embedder=embedder, reranker=reranker)
        assert not assistant.index().contents.set_aside
        return assistant.ask(question)

    return ask


@pytest.mark.parametrize("kind", FILES)
def test_each_format_gives_a_cited_answer_with_the_right_trust(kind, answer_from):
    content, trust, facts = FILES[kind]
    answer = answer_from({"file": content}, QUESTION_ZH if kind == "dingtalk" else QUESTION)
    assert answer.status is Status.ANSWERED
    assert "pool_size" in answer.text and "turbo" not in answer.text
    citation = answer.citations[0]
    assert citation.trust == trust
    assert {name: getattr(citation, name) for name in facts} == facts


def test_an_unpacked_slack_export_cites_the_day_of_the_reply_and_keeps_direct_messages_out(
    tmp_path, answer_from
):
    files = f.slack_export(folder="export/")
    direct = files.pop("export/D1/2024-03-05.json")
    citation = answer_from(files).citations[0]
    first, last = citation.lines
    assert "pool_size=8" in "".join(files[citation.file].split("\n")[first - 1 : last])
    assert "/archives/C1/p1709805600000100" in citation.url
    with pytest.raises(AssertionError, match="private conversation"):
        answer_from({"export/D1/2024-03-05.json": direct})


def test_a_thread_that_nobody_settled_is_linked_and_not_repeated(answer_from):
    answer = answer_from(
        {"issues.json": as_json([f.issue(comment("cy", INVENTED, "CONTRIBUTOR"))])}
    )
    assert answer.status is Status.UNCONFIRMED and "turbo" not in answer.text
    assert answer.citations[0].url.startswith(ISSUE_URL)
