import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.text.language import language_of
from assistant.text.sentences import line_sentences, sentences
from assistant.text.tokens import keywords


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("ODPS-0130071", {"odps-0130071", "0130071"}),
        ("报错train_function怎么办", {"train_function", "train", "function"}),
        ("编译出来的文件如何查看", {"编译", "文件", "查看"}),
        ("ＭｉｒｒｏｒｅｄＳｔｒａｔｅｇｙ 訓練", {"mirror", "strategi", "训练"}),
    ],
)
def test_keywords_hold_words_and_identifiers_whole_and_in_parts(text, terms):
    assert terms <= set(keywords(text))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("一跑就提示 layer Shape not exists", "zh"),
        ('What does "初始化失败" mean?', "en"),
        ("OOM", "en"),
    ],
)
def test_the_language_is_the_writers_own(text, language):
    assert language_of(text) == language


def test_sentences_keep_versions_code_and_marks_together():
    text = "Use v3.1.0, e.g. `a. B`. [1] Then run:\n```\nx. y\n\nz\n```\n好了。[2]再试。"
    assert sentences(text) == [
        "Use v3.1.0, e.g. `a. B`. [1]",
        "Then run:",
        "```\nx. y\n\nz\n```",
        "好了。[2]",
        "再试。",
    ]


@given(st.text("aB1 .?。`[]", max_size=60))
def test_splitting_a_line_loses_nothing(line):
    assert "".join(line_sentences(line)) == line
