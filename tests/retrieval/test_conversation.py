"""Later turns, as people really type them."""

import pytest

from assistant import Intent, Status, Turn
from assistant.frontends.desk import Desk

BAZEL = "bazel-real: cannot execute binary file: Exec format error"
HANGS = "Why does the loader hang on start?"
PAGES = {
    "a.md": f"# FAQ\n\n## {HANGS}\n\nIts pool is too small for the shards. Set `pool_size=8`.\n",
    "b.md": "# Notes\n\n## The loader hangs on start\n\nA stale lock was left behind. Delete `loader.lock`.\n",
    "c.md": "# Manual\n\n## How do I clear the cache?\n\nStop the loader first.\n\n"
    "On Linux, run `rm -r ~/.cache/loader`.\n\nOn macOS, run `rm -r ~/Library/Caches/loader`.\n",
}


def talk(ask, *messages):
    history, answers = [], []
    for message in messages:
        answers.append(ask(message, history))
        history += [Turn("user", message), Turn("assistant", answers[-1].text)]
    return answers


@pytest.mark.parametrize(
    ("said", "act", "holds", "lacks"),
    [
        ("that did not work", "failed", "ops@example.org", "bazel-3.1.0-dist"),
        ("还是不行", "failed", "ops@example.org", "bazel-3.1.0-dist"),
        ("thanks, that fixed it", "thanks", "welcome", "bazel"),
        ("谢谢", "thanks", "不客气", "bazel"),
        ("also, cmake cannot find OpenCV", "question", "OpenCV", "bazel-3.1.0-dist"),
        ("另外，eigen 怎么安装？", "question", "eigen-3.3.90", "bazel-3.1.0-dist"),
        ("thanks, that worked! How do I install eigen?", "question", "eigen-3.3.90", "compile.sh"),
        ("sorry, I meant protobuf, not bazel", "question", "protobuf-3.9.2", "bazel-3.1.0-dist"),
        ("which version should I use?", "follow_up", "3.1.0", "protobuf"),
        ("and on a mac?", "follow_up", "`mac`", "compile.sh"),
        ("hi", "greeting", "paste an error", "bazel"),
        ("can I talk to a human?", "wants_person", "ops@example.org", "bazel"),
    ],
)
def test_after_a_fix(starter, said, act, holds, lacks):
    first, second = talk(starter(contact="ops@example.org").ask, BAZEL, said)
    assert second.to_dict()["act"] == act and holds in second.text and lacks not in second.text
    assert first.text not in second.text
    if second.act.is_small_talk:
        assert second.status is Status.NEEDS_DETAIL and not second.citations


def test_each_failure_gets_the_next_fix_and_then_an_honest_end_that_the_team_sees(make):
    assistant = make(PAGES, strictness=0.4)
    desk = Desk(assistant)
    answers = talk(lambda *turn: desk.ask("api", *turn), HANGS, "did not help", "same thing again")
    fixes = [
        fix
        for answer in answers
        for fix in ("pool_size=8", "loader.lock")
        if f"`{fix}`" in answer.text
    ]
    assert sorted(set(fixes)) == ["loader.lock", "pool_size=8"]
    assert answers[-1].status is Status.NOT_FOUND and not answers[-1].citations
    assert len({answer.text for answer in answers}) == 3
    assert {gap.topic for gap in assistant.ledger.unmet(9)} == {HANGS}


def test_a_failure_is_understood_without_the_assistants_turns(make):
    answer = make({"a.md": PAGES["a.md"]}).ask("still hangs", [Turn("user", HANGS)])
    assert answer.act is Intent.FAILED and "pool_size" not in answer.text


def test_thanks_count_as_helpful_and_keep_the_topic(make):
    assistant = make(PAGES)
    desk = Desk(assistant)
    first, _, last = talk(
        lambda *turn: desk.ask("api", *turn),
        "How do I clear the cache?",
        "thanks!",
        "and on a mac?",
    )
    assert "Library/Caches" in last.text and ".cache/loader" not in last.text
    with assistant.ledger._open() as database:
        rated = database.execute("SELECT id FROM questions WHERE helpful").fetchall()
    assert rated == [(first.answer_id,)]


@pytest.mark.parametrize("said", [HANGS, "hello", "How do I renew a TLS certificate?"])
def test_no_reply_is_given_twice_in_a_row(make, said):
    first, second, third = (answer.text for answer in talk(make(PAGES).ask, said, said, said))
    assert first != second != third


def test_a_pasted_log_does_not_change_the_language(starter):
    assistant = starter()
    assert talk(assistant.ask, "eigen 怎么安装？", BAZEL, "ok")[1].language == "zh"
    assert talk(assistant.ask, "eigen 怎么安装？", "How do I install protobuf?")[1].language == "en"
    assert assistant.retrieve(BAZEL, usual_language="zh").question.language == "zh"


@pytest.mark.parametrize(
    "asked",
    [
        "My plan renewed by itself and I am seeking a refund. It happened within the last 14 days.",
        "I accidentally erased something in the editor and I need to add it back on.",
        "扫描件识别不出来，结果是空的，换哪个后端都一样，大佬帮帮忙，谢谢",
    ],
)
def test_a_first_question_without_an_answer_is_not_taken_for_thanks(make, asked):
    answer = make(PAGES).ask(asked)
    assert (answer.act, answer.status) == (Intent.QUESTION, Status.NOT_FOUND)


def test_what_the_asker_tried_is_not_cut_off_as_a_courtesy(make):
    asked = "I tried updating the picture that shows when sharing my link, but it didnt change."
    assert "picture" in make(PAGES).retrieve(asked).question.prose


def test_a_new_error_is_searched_for_without_the_earlier_one(starter):
    assistant, error = starter(), "undefined reference to `cv::imread(cv::String const&, int)'"
    history = [Turn("user", BAZEL), Turn("assistant", assistant.ask(BAZEL).text)]
    alone, later = (assistant.search(error, turns) for turns in ([], history))
    assert [hit.score for hit in later] == pytest.approx([hit.score for hit in alone])
