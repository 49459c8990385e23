import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.frontends.bots.calls import is_own_host
from assistant.frontends.bots.dingtalk.markdown import DingMarkdown
from assistant.frontends.bots.slack.blocks import Mrkdwn
from assistant.text.slack import message_text

PIECES = [
    *"<!here>,<@U1>,&lt;,```,`,\n,\n\n,**,[a](,https://e.com/|>,),- ,> , x,|".split(","),
    "字" * 900,
]
markdown = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(markdown)
def test_no_markdown_makes_a_mention_or_an_oversized_message(text):
    for message in Mrkdwn().messages(text, "…"):
        assert len(message) <= 3000 and not re.search(r"<(?!https://)", message)
        assert len(message.encode()) <= 4000
    assert all(len(m.encode()) <= DingMarkdown.limit for m in DingMarkdown().messages(text, "…"))


@given(st.text("ab <>&;lt", min_size=1).filter(str.strip))
def test_slacks_escapes_are_undone_once(text):
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert message_text({"text": escaped}) == text.strip()


def test_slacks_links_and_rich_text_are_read():
    text = "<@U1> edit <http://setup.py|setup.py> in <#C1|ml>, see <https://e.com/a|this>"
    assert message_text({"text": text}) == "edit setup.py in #ml, see [this](https://e.com/a)"
    code = {"type": "rich_text_preformatted", "elements": [{"type": "text", "text": "make"}]}
    assert message_text({"blocks": [{"type": "rich_text", "elements": [code]}]}) == "```\nmake\n```"


def test_names_and_globs_keep_their_marks():
    text = "Edit __init__.py, then rm *.o and *.a for pool_size."
    assert Mrkdwn().messages(text, "")[0].replace("`", "") == text
    assert DingMarkdown().messages(text, "")[0].replace("\\", "") == text


def test_a_here_document_stays_whole_and_an_endless_command_is_not_cut():
    heredoc = "cat <<EOF\n" + "line of text\n" * 100 + "EOF"
    messages = Mrkdwn().messages("```\n" + "ls -l\n" * 400 + heredoc + "\n```", "…")
    assert len(messages) == 2 and heredoc.replace("<", "&lt;") in messages[1]
    assert Mrkdwn().messages("```\nrun " + "x " * 2000 + "\n```", "too long") == ["too long"]


@pytest.mark.parametrize(
    ("url", "is_own"),
    [
        ("https://files.slack.com/a", True),
        ("http://files.slack.com/a", False),
        ("https://slack.com.example.com/a", False),
        ("https://notslack.com/a", False),
        ("https://example.com\\@slack.com/a", False),
    ],
)
def test_only_the_platforms_hosts_are_its_own(url, is_own):
    assert is_own_host(url, "slack.com", "https://slack.com/api/") is is_own
