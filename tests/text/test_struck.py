import pytest

from assistant.text.slack import message_text
from assistant.text.struck import without_struck


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("~Run `rm -rf data`.~ Raise the limit.", "Raise the limit."),
        ("Copy ~/a to ~/b, it takes ~5 to ~9 s.", None),
        ("Compare HEAD~1 with HEAD~2, then `a ~b~ c`.", None),
    ],
)
def test_slacks_single_tildes(written, kept):
    assert message_text({"text": written}) == (kept or written)


def test_tildes_that_soften_chinese_chat_are_no_strike():
    chat = "好的~~把 pool_size 改成 8 就行啦~~"
    assert without_struck(chat, is_markdown=False) == chat


def test_lines_stay_where_they_were():
    assert without_struck("a ~~b\nc~~ d\ne").split("\n") == ["a ", "d", "e"]
