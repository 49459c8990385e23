import pytest

from assistant.answering.verifier import Verifier

SYSTEMS = "On Linux, install `libfoo-dev`. On macOS, install `foo`."
TABS = "- **Linux:**\n\n  ```\n  rm -r cache\n  ```\n\n- **Windows:**\n\n  ```\n  rmdir /s cache\n  ```"
HEADINGS = "### Docker\n\nRead `/logs/a.log`.\n\n### Package\n\nRead `/var/b.log`."
VERSIONS = "| loader | forge |\n|---|---|\n| 2.4 | 3.1.0 |\n| 2.5 | 3.7.2 |"
TEST_ONLY = "If the cache is on a test machine, run `rm -rf /data/cache`."


@pytest.fixture(scope="module")
def verifier(embedder, checker):
    return Verifier(embedder, checker)


@pytest.mark.parametrize(
    ("asked", "source", "kept", "lost"),
    [
        (
            "",
            TEST_ONLY,
            "On a test machine, run `rm -rf /data/cache`.",
            "Run `rm -rf /data/cache`.",
        ),
        (
            "",
            "目录下已经有 checkpoint。如果从头训练，请清空此目录。",
            "如果从头训练，请清空 checkpoint 目录。",
            "请清空 checkpoint 目录。",
        ),
        (
            "",
            "Some layers are unknown. You could simply skip those layers if they do nothing.",
            "You could skip those layers if they do nothing.",
            "You should skip the unknown layers of the network.",
        ),
        ("", SYSTEMS, "On macOS, install `foo`.", "On macOS, install `libfoo-dev`."),
        ("What do I install on macOS?", SYSTEMS, "Install `foo`.", "Install `libfoo-dev`."),
        ("On Windows?", TABS, "```\nrmdir /s cache\n```", "```\nrm -r cache\n```"),
        ("Where are the logs in Docker?", HEADINGS, "Read `/logs/a.log`.", "Read `/var/b.log`."),
        ("", VERSIONS, "Loader 2.4 needs forge 3.1.0.", "Loader 2.4 needs forge 3.7.2."),
        (
            "",
            "Run `db reset`. Do this on a test database only.",
            "Run `db reset`. Do this on a test database only.",
            "Run `db reset`.",
        ),
        (
            "",
            "单机训练时把 `workers` 设为 4；多机训练时把 `workers` 设为 1。",
            "多机训练时把 `workers` 设为 1。",
            "多机训练时把 `workers` 设为 4。",
        ),
        (
            "磁盘满了怎么办？",
            "删除旧的检查点可以腾出空间，训练数据要保留。",
            "可以删除旧的检查点来腾出空间。",
            "可以删除训练数据来腾出空间。",
        ),
    ],
)
def test_a_statement_is_checked_with_what_it_stands_under(verifier, asked, source, kept, lost):
    assert verifier.review(asked, source, kept).reasons == []
    assert not verifier.review(asked, source, lost).supported


def test_a_copy_passes_beside_a_sentence_that_denies_something_like_it(embedder):
    source = "You can even create your own store gift cards. You cannot sell gift cards of others."
    assert Verifier(embedder).review("", source, source.partition(". ")[0] + ".").supported


def test_without_a_checker_only_a_copy_passes(embedder):
    source = "Its pool is too small. Set `pool_size=8`."
    assert not Verifier(embedder).review("", source, "Raising it to `pool_size=8` helps.").supported
