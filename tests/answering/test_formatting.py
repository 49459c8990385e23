import pytest

from assistant.answering.formatting import as_text, readable


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            "改用源码包\n\n# step 1\ncd forge\n\nmake\n\n装好了",
            "改用源码包\n\n```\n# step 1\ncd forge\n\nmake\n```\n\n装好了",
        ),
        ("**A**：见[文档](./a.md)。<br/>", "见文档。"),
        ("See [2] and `x[2]`.", "See \\[2\\] and `x[2]`."),
        ("![x](https://example.com/a.png)", "[picture](https://example.com/a.png)"),
        ("Run:\n```\nmake <b>", "Run:\n```\nmake <b>\n```"),
        ("Make sure that the path is set.", "Make sure that the path is set."),
    ],
)
def test_a_quote_reads_as_markdown(source, shown):
    assert readable(source, "picture") == shown


def test_a_title_cannot_become_a_link_or_a_mark():
    assert as_text("[1] <img> [a](b) min_shape") == r"\[1\] \<img> \[a\](b) min_shape"
