import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant import Status, Trust
from tests.pages import read, trusted

ASKED = "Why does the Lumen loader hang on start?"
TRUE = "Its pool is too small. Set pool_size=8."
FALSE = "The Lumen loader hangs on start because of a lock. Pass --no-lock to the loader."
OTHER = "If the Lumen loader hangs on start, call loader.unfreeze() first."


def thread(*posts):
    return "\n\n".join([f"{ASKED}\nIt stops at once.", *posts]) + "\n"


@pytest.mark.parametrize(
    ("accepted", "other"),
    [
        ("回答 2 · 已采纳", "回答 1 · 未采纳"),
        ("### 回答2 · @老周 · 09-11\n\n**🏆 最佳回答**", "### 回答1 · @kiko · 09-10"),
        ("3楼 山海 2023年8月11日 [最佳答案]", "2楼 夜航 2023年8月10日 采纳率：98%"),
        ("## Accepted answer", "## Other answers"),
        (
            "**mara-k** commented on Jun 12 ✅ Marked as answer",
            "**jun** commented on Jun 11 · 👍 90",
        ),
        ("Reply 2 (accepted)", "Reply 1 (not accepted) 120 votes"),
        ("ada (maintainer) wrote:", "bob wrote:"),
        ("From: ada\nSubject: [SOLVED] Re: loader", "From: bob\nSubject: Re: loader"),
    ],
)
def test_a_header_mark_decides_wherever_the_reply_stands(accepted, other):
    assert trusted(thread(other, FALSE, accepted, TRUE)) == [TRUE]
    assert trusted(thread(accepted, TRUE, other, FALSE)) == [TRUE]


@pytest.mark.parametrize("mark", ["本回答被提问者采纳", "*Marked as answer by Jun Ito*"])
def test_a_mark_under_a_reply_belongs_to_it(mark):
    assert trusted(thread("ada wrote:", TRUE, mark, "bob wrote:", FALSE)) == [TRUE]


def test_a_reply_with_a_trailer_may_span_paragraphs():
    fix = "Its pool is too small, so put this in the settings:\n\npool_size = 8\n\nThen start it again."
    assert trusted(thread(FALSE, OTHER, f"{fix} 此回答整理自钉群“Lumen用户群”")) == [fix]


def test_where_the_start_is_unclear_the_invented_neighbour_stays_out():
    fix = "Also set pool_size=8."
    assert trusted(thread(OTHER, FALSE, f"{fix} 此回答整理自钉群“Lumen用户群”")) == [fix]


@pytest.mark.parametrize(
    ("follow_up", "trusts"),
    [
        ("bob's flag is unknown here. ada was right, thanks!", "ra"),
        ("The first one did nothing, but the second reply fixed it.", "ra"),
        ("bob 的办法不行。按 ada 说的改完就好了。", "ra"),
        ("Raising pool_size worked.", "ua"),
        ("Thanks, I will try what ada says and hope it works.", "uu"),
        ("ada's fix didn't work. Still stuck.", "ur"),
    ],
)
def test_the_asker_comes_back(follow_up, trusts):
    page = thread("bob wrote:", FALSE, "ada wrote:", TRUE, "kim (OP) wrote:", follow_up)
    assert "".join(passage.trust.value[0] for passage in read(page)) == trusts


@pytest.mark.parametrize(
    "follow_up",
    [
        "已解决，是我自己路径写错了。",
        "Thanks, but downgrading the driver is what fixed it.",
        "Unfortunately it worked only once, and now it hangs again.",
        "It worked before the upgrade.",
    ],
)
def test_praise_for_something_else_accepts_no_reply(follow_up):
    assert FALSE not in trusted(thread("bob wrote:", FALSE, "kim (OP) wrote:", follow_up))
    assert trusted(thread("bob wrote:", TRUE, "kim (OP) wrote:", "That worked, thanks!")) == [TRUE]


def test_the_askers_thanks_by_mail_accept_the_reply_that_they_quote():
    mails = [
        ("kim", "", "It hangs."),
        ("ada", "Re: ", TRUE),
        ("bob", "Re: ", FALSE),
        ("kim", "[SOLVED] Re: ", f"> {TRUE}\n\nThat worked, thanks."),
    ]
    assert trusted(
        "\n\n".join(f"From: {who}\nSubject: {tag}{ASKED}\n\n{text}" for who, tag, text in mails)
    ) == [TRUE]


@pytest.mark.parametrize(
    "header",
    ["### user3 · 2024-03-03 · edited", "### 路人 · 求采纳", "### A passer-by, from Beijing"],
)
def test_a_header_of_unknown_words_still_ends_the_accepted_reply(header):
    assert trusted(thread("### user2 · 2024-03-02 · Accepted", TRUE, header, FALSE)) == [TRUE]


def html(body):
    return f"<!doctype html><html><body><h1>{ASKED}</h1><div class='question'>It hangs.</div>{body}</body></html>"


def linked_data(**answers):
    data = {"@type": "QAPage", "mainEntity": {"@type": "Question", "name": ASKED, **answers}}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    "body",
    [
        f"<div class='answer not-accepted'>{FALSE}</div><div class='answer accepted-answer'>{TRUE}</div>",
        f"<div itemprop='suggestedAnswer'>{FALSE}</div><div itemprop='acceptedAnswer'>{TRUE}</div>",
        f"<div class='answer'><i class='accepted d-none'></i><div class='body'><b class='best'>{FALSE}</b></div></div>"
        f"<div class='answer'><span>已采纳</span><div class='body'>{TRUE}</div></div>",
        linked_data(
            acceptedAnswer={"text": TRUE}, suggestedAnswer=[{"text": FALSE, "upvoteCount": 99}]
        ),
    ],
)
def test_saved_html_is_read_by_its_classes_or_its_data(body):
    assert {(p.text, p.trust) for p in read(html(body))} == {
        (TRUE, Trust.ACCEPTED),
        (FALSE, Trust.UNCONFIRMED),
    }


@pytest.mark.parametrize(
    "page",
    [
        thread(FALSE, OTHER),
        thread("### Reply 1", FALSE, "### Reply 2", OTHER),
        html(f"<div class='answer'>{FALSE}</div><div class='answer'>{OTHER}</div>"),
    ],
)
def test_a_thread_that_nobody_settled_is_unconfirmed_and_its_replies_are_not_repeated(make, page):
    answer = make({"page.txt": page}).ask("Lumen loader hangs on start")
    assert answer.status is Status.UNCONFIRMED
    assert "--no-lock" not in answer.text and "unfreeze" not in answer.text


def test_a_source_may_count_its_unconfirmed_replies(make):
    assistant = make({"t.txt": thread(FALSE)}, sources=[{"path": "corpus", "trust_replies": True}])
    assert "--no-lock" in assistant.ask("Lumen loader hangs on start").text


def test_a_generic_checklist_is_marked_as_such_in_the_answer(starter):
    assistant = starter()
    assert [p.file for p in assistant.passages() if p.general] == ["deeprec-gpu-build.md"]
    assert assistant.ask("DeepRec 编译 gpu_hash_table.cu.cc 报错").text.startswith(
        "**一般性建议。**"
    )


@given(
    st.permutations([TRUE, FALSE, OTHER]),
    st.lists(st.integers(0, 999), min_size=3, max_size=3),
    st.booleans(),
)
def test_order_and_votes_never_move_the_trust(replies, votes, has_mark):
    posts = [
        f"Answer {n} · {count} votes{' · Accepted' * (has_mark and text == TRUE)}\n\n{text}"
        for n, (text, count) in enumerate(zip(replies, votes, strict=True), 1)
    ]
    assert trusted(thread(*posts)) == [TRUE] * has_mark
