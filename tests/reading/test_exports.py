"""The trust that each platform's own marks give."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.reading.entries import Unreadable
from assistant.reading.exports.located import parse
from tests import formats as f
from tests.formats import FIX, INVENTED, as_json, comment
from tests.pages import read


def trust_in(content, **origin):
    return [passage.trust.value for passage in read(content, **origin)]


@pytest.mark.parametrize(
    ("comments", "trust"),
    [
        ([comment("bo", FIX, "OWNER")], ["accepted"]),
        (
            [comment("bo", FIX, "CONTRIBUTOR", reactionGroups=[{"content": "THUMBS_UP"}])],
            ["unconfirmed"],
        ),
        ([comment("bo", FIX), comment("asker", "That fixed it, thanks!")], ["accepted"]),
        ([comment("bo", FIX, "MEMBER"), comment("asker", "It still hangs.")], ["rejected"]),
        (
            [comment("bo", FIX, "MEMBER", isMinimized=True, minimizedReason="outdated")],
            ["rejected"],
        ),
        ([comment("bo", "Thanks for the report, I'll take a look.", "MEMBER")], ["unconfirmed"]),
        ([comment("bo", "Please attach the full log.", "MEMBER")], ["unconfirmed"]),
        (
            [comment("bo", "Closing due to inactivity. Feel free to reopen.", "MEMBER")],
            ["unconfirmed"],
        ),
        ([comment("bo", "Run `loader doctor` and paste the output.", "MEMBER")], ["unconfirmed"]),
        ([comment("bo", "Thanks! The driver is too old for it.", "MEMBER")], ["accepted"]),
        (
            [
                comment("cy", "How do I hide the progress bar in notebooks?"),
                comment("bo", "@cy Use `quiet=True`.", "OWNER"),
            ],
            ["unconfirmed", "accepted"],  # For the later question: see tests/trust.
        ),
        ([comment("bo", "Fixed in 2.3.1, closing.", "MEMBER")], ["accepted"]),
        (
            [comment("github-actions", "Marked as stale.", "MEMBER"), comment("cy", INVENTED)],
            ["unconfirmed"],
        ),
        (
            [
                comment("cy", "Same problem here."),
                comment("bo", "Reinstall the trainer from the nightly wheel.", "MEMBER"),
                comment("asker", "No luck, it still hangs."),
                comment("bo", FIX, "MEMBER"),
            ],
            ["unconfirmed", "rejected", "accepted"],
        ),
    ],
)
def test_an_issues_comments(comments, trust):
    assert trust_in(as_json([f.issue(*comments)])) == trust


def test_listed_maintainers_count_in_exports_and_in_pages():
    export = as_json(f.issue(comment("Bo-Chen", FIX)))
    page = f"{f.QUESTION}\n\nBo-Chen replied on 2024-03-05\n{FIX}\n"
    for content in (export, page):
        assert trust_in(content) == ["unconfirmed"]
        assert trust_in(content, maintainers=("bo-chen",)) == ["accepted"]


def test_a_discussions_answer_may_be_a_nested_reply_and_pages_may_follow_each_other():
    nested = comment("cy", INVENTED, replies={"nodes": [comment("bo", FIX, isAnswer=True)]})
    assert trust_in(f.discussions(nested) * 2) == ["unconfirmed", "accepted"] * 2


def test_an_export_without_comments_names_the_field_to_add():
    with pytest.raises(Unreadable, match="add `comments`"):
        read(as_json([{"number": 7, "title": f.QUESTION, "body": "It waits."}]))


@pytest.mark.parametrize(
    ("reply", "marks", "trust"),
    [
        ({}, {}, "unconfirmed"),
        ({"accepted_answer": True}, {}, "accepted"),
        ({}, {"accepted_answer": {"post_number": 3}}, "accepted"),
        ({"staff": True}, {}, "accepted"),
    ],
)
def test_a_discourse_post(reply, marks, trust):
    assert trust_in(f.topic(f.COOKED_INVENTION, f.COOKED_FIX | reply, **marks)) == [
        "unconfirmed",
        trust,
    ]


@pytest.mark.parametrize(("number", "cause"), [("21", "a later page"), ('"one"', "not a number")])
def test_a_topic_without_its_first_post_is_refused_with_the_cause(number, cause):
    topic = re.sub(r'("post_number": ?)1\b', rf"\g<1>{number}", f.topic(f.COOKED_FIX))
    with pytest.raises(Unreadable, match=cause):
        trust_in(topic)


def test_a_topic_whose_numbers_have_gained_a_point_is_read():
    topic = re.sub(r'("post_number": \d)', r"\1.0", f.topic(f.COOKED_FIX | {"staff": True}))
    assert trust_in(topic) == ["accepted"]


def test_a_staff_whisper_is_never_read():
    assert trust_in(
        f.topic(f.COOKED_INVENTION, f.COOKED_FIX | {"staff": True, "post_type": 4})
    ) == ["unconfirmed"]


@pytest.mark.parametrize(
    ("ticked_by", "maintainers", "trust"),
    [
        ("U1", (), "accepted"),
        ("U9", (), "unconfirmed"),
        ("U9", ("U9",), "accepted"),
        ("U9", ("Bo Chen",), "accepted"),
    ],
)
def test_a_slack_tick_counts_from_the_asker_or_a_maintainer(ticked_by, maintainers, trust):
    export = f.zipped(f.slack_export(ticked_by, "Acme export/"))
    assert trust_in(export, maintainers=maintainers) == ["unconfirmed", trust]


VALUES = st.recursive(
    st.none() | st.integers() | st.text('ab"\\{}[]\n问', max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text('k"{', max_size=2), inner, max_size=3)
    ),
)


@given(st.lists(st.dictionaries(st.just("key"), VALUES), min_size=1, max_size=4))
def test_each_object_is_found_at_its_lines(objects):
    text = as_json(objects)
    (found,) = parse(text)
    assert found == objects
    for item in found:
        assert (
            json.loads("".join(text.split("\n")[item.first_line - 1 : item.last_line]).rstrip(","))
            == item
        )
