import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.text.language import language_of
from assistant.text.secrets import mask_secrets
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


SECRET = "Zx9" + "qW7eR5tY" * 4


@pytest.mark.parametrize(
    "text",
    [
        f"https://bucket.example.com/a.tar?Expires=1&Signature={SECRET}",
        f"Authorization: Bearer {SECRET}",
        f"postgres://app:{SECRET}@db/main",
        f'access_key_secret = "{SECRET}"',
        f"xoxb-{SECRET}",
        f"-----BEGIN PRIVATE KEY-----\n{SECRET}\n{SECRET}\n-----END PRIVATE KEY-----",
        f"write to {SECRET}@example.org",
    ],
)
def test_secrets_are_masked_and_lines_kept(text):
    masked = mask_secrets(text)
    assert SECRET not in masked and masked.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        'sha256 = "' + "9f" * 32 + '"',
        "git clone git@github.com:owner/repo.git",
        "export TOKEN=$MY_TOKEN password=<your-password>",
        "https://example.com/ask/5?spm=5176.8068049",
        "eos_token = tokenizer.eos_token",
        "tried to allocate 17179869184 bytes",
    ],
)
def test_checksums_placeholders_and_sizes_are_left_alone(text):
    assert mask_secrets(text) == text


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
