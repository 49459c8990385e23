"""Questions as people write them: with a form, a setting and a log around what is asked."""

import pytest

from assistant import Assistant, Settings, Status
from assistant.models.encoders import Prompts
from assistant.text.forms import parted
from assistant.text.language import normalize

NETWORK = {
    "network.md": "# Network\n\n## How can I expose Quillon on my network?\n\n"
    "Quillon listens on 127.0.0.1. Set `QUILLON_HOST=0.0.0.0` and restart it.\n\n"
    "## Where are the logs?\n\nThey are in `~/.quillon/logs`.\n\n"
    "## How do I install the exporter?\n\nRun `pip install quillon-exporter`.\n"
}
ASKED = "How can I expose Quillon on my network"
LOG = "\n".join(
    f"2025-01-02 10:00:{n:02} INFO torch worker {n} is waiting for the lock" for n in range(30)
)


@pytest.mark.parametrize(
    "message",
    [
        f"### What is the issue?\n\n{ASKED} so GrafoBoard can reach it?\n\nQuillon version: 0.5.7\n\n### OS\n\nUbuntu 24.04",
        f"{ASKED}?\nQuillon version: 0.5.7",
        "How can I expose Quillon on my Synology DiskStation to the network?",
        f"{ASKED} so that LangChain can reach it?",
        f"{ASKED}? I have an RTX 4090 with CUDA 12.4 and OPT_LEVEL=2.",
        f"[Question]: {ASKED}?\n\n### Checks\n\n- [x] I have searched for existing issues.\n\n### Logs\n\n_No response_",
        f"{ASKED}?\n\n```\ncurl: (7) Failed to connect to 10.0.0.5 port 8080: Connection refused\n```",
        f"{ASKED}?\n\n{LOG}\nRuntimeError: vllm engine client cannot connect",
        "怎么把 Quillon 暴露到网络上，让 GrafoBoard 能访问？\n版本：0.5.7\n显卡：A100",
    ],
)
def test_the_setting_does_not_veto_the_page(make, message):
    answer = make(NETWORK).ask(message)
    assert answer.status is Status.ANSWERED and "QUILLON_HOST" in answer.text


def test_a_message_is_parted():
    found = parted(
        "[Bug]: Export hangs\n### Checks\n- [x] I read the docs\n### What happened?\n"
        "It stops at the last step.\n```\nValueError: bad shape\n```\nOS: Ubuntu 22.04\nRTX 4090"
    )
    assert found.asked == ["Export hangs", "It stops at the last step."]
    assert found.setting == ["OS: Ubuntu 22.04", "RTX 4090"]
    assert found.pasted == ["ValueError: bad shape"]


def test_the_setting_steers(make):
    page = "# Install\n\n## Install the agent on {0}\n\nRun `{1} install agent` on {0}.\n"
    assistant = make(
        {"a.md": page.format("Windows", "winget"), "b.md": page.format("macOS", "brew")}
    )
    for system, file in (("Windows 11", "a.md"), ("macOS 14", "b.md")):
        first = assistant.search(f"How do I install the agent?\n\n### OS\n\n{system}")[0]
        assert first.passage.file == file


def test_a_changelog_ranks_under_a_manual(make):
    text = "## Spool limit\n\nSet `spool_mb` to limit the size of the spool{}.\n"
    files = {
        "CHANGELOG.md": "# Changelog\n\n" + text.format(""),
        "use.md": "# Use\n\n" + text.format(" too"),
    }
    assert make(files).search("How do I limit the size of the spool?")[0].passage.file == "use.md"


def test_the_end_of_a_long_passage_is_found_by_its_meaning(make):
    filler = " ".join(f"Tab {n} of the console lists the jobs of team {n}." for n in range(40))
    files = NETWORK | {
        "b.md": f"# Console\n\n{filler}\n\nForgotten passwords are reset by an administrator.\n"
    }
    assert make(files).search("Ich habe mein Kennwort vergessen")[0].passage.file == "b.md"


@pytest.mark.parametrize(
    ("written", "folded"),
    [
        ("記憶體不足", "内存不足"),
        ("伺服器的網路", "服务器的网络"),
        ("⻚⾯常⻅问题", "页面常见问题"),
        ("文件和程序", "文件和程序"),
    ],
)
def test_terms_and_radicals_are_folded(written, folded):
    assert normalize(written) == folded


@pytest.mark.parametrize(
    ("heading", "asked"),
    [
        ("訓練時記憶體不足怎麼辦？", "训练时内存不足怎么办"),
        ("训练时内存不足怎么办？", "訓練時記憶體不足怎麼辦"),
        ("⻚⾯打不开怎么办？", "页面打不开怎么办"),
    ],
)
def test_a_page_is_found_however_its_characters_are_written(make, heading, asked):
    page = f"# 常见问题\n\n## {heading}\n\n把 batch_rows 调成 256。\n\n## 如何导出模型？\n\n执行 export。\n"
    assert "batch_rows" in make({"a.md": page}).ask(asked).text


def test_a_long_log_is_answered_like_its_end(starter):
    stale = "\n".join(
        f"KeyError: 'probe_{chr(97 + n % 26) * (n % 9 + 1)}'\n{LOG}" for n in range(110)
    )
    end = "\n".join([LOG] * 60) + "\nfatal error: cudnn_backend.h: No such file or directory"
    whole, last = (starter().ask(text) for text in (f"{stale}\n{end}", end[-100_000:]))
    assert len(stale + end) > 310_000 and len(end) > 100_000
    assert whole.status is Status.ANSWERED and whole.text == last.text


@pytest.mark.parametrize(
    "message",
    [
        f"{ASKED}?\n\nI am unable to find it, and nothing that I tried fails clearly.\n\nThanks",
        f"{ASKED}?\n\nThis is about CVE-2024-12345.\n\nOS: Ubuntu",
        f"{ASKED}?\n\n{LOG}\n2025-01-02 10:01:00 WARN cache not found, building it",
    ],
)
def test_no_line_is_called_the_error_unless_it_is_one(make, message):
    assert "I took this line" not in make(NETWORK).ask(message).text


def test_an_embedders_prompts_go_before_questions_and_passages(tmp_path, embedder, reranker):
    class Prompted:
        name, prompts = "prompted", Prompts.among({"query": "query: ", "document": "passage: "})

        def embed(self, texts, max_tokens=128):
            seen.extend(texts)
            return embedder.embed(texts, max_tokens)

    seen = []
    (tmp_path / "a.md").write_text(NETWORK["network.md"])
    assistant = Assistant(
        Settings.load(tmp_path, model="none"), embedder=Prompted(), reranker=reranker
    )
    assistant.index([tmp_path / "a.md"])
    assert seen and all(text.startswith("passage: ") for text in seen)
    assistant.ask("Where are its logs?")
    assert seen[-1] == "query: Where are its logs?"
