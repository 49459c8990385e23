"""Short answers, and leads."""

import re

from hypothesis import given
from hypothesis import strategies as st

from assistant import Status
from assistant.answering.stretches import stretches_of
from tests.retrieval.test_real_questions import NETWORK

BACKGROUND = "\n\n".join(
    f"The {part} was added in an early release. Teams of every size rely on the {part} daily, "
    "and its design has hardly changed since then, though it has grown much faster."
    for part in ("scheduler", "dashboard", "billing page", "audit trail", "search box", "gallery")
)


def test_a_procedure_is_shown_with_every_step_and_its_warning_and_without_the_rest(make):
    steps = [f"{n}. Run `rotate --phase {n}` and wait for it to end." for n in range(1, 15)]
    procedure = "\n".join(["If the key has leaked, rotate the signing key like this:", "", *steps])
    page = (
        f"# Security\n\n{BACKGROUND}\n\n{procedure}\n\n!!! warning\n\n    Everyone is logged out.\n"
    )
    answer = make({"a.md": page}).ask("How do I rotate the signing key?")
    assert procedure in answer.text and "Everyone is logged out" in answer.text
    assert "billing page" not in answer.text and "billing page" in answer.citations[0].quote


def test_steps_without_numbers_are_all_shown(make):
    commands = ["fetch sources", "patch --all", "make spool", "make install"]
    steps = "".join(
        f"{line}\n\n```sh\n{c}\n```\n\n"
        for line, c in zip(BACKGROUND.split("\n\n"), commands, strict=False)
    )
    text = (
        make({"a.md": f"# FAQ\n\n## How do I build the spool?\n\n{steps}"})
        .ask("How do I build the spool?")
        .text
    )
    assert all(command in text for command in commands)


def test_a_warning_in_plain_prose_goes_with_its_command(make):
    remarks = ["This cannot be undone.", "It only works on a single node."]
    page = f"# Projects\n\n## Delete a project\n\n```\nkite delete NAME\n```\n\n{BACKGROUND}\n\n"
    text = make({"a.md": page + "\n\n".join(remarks)}).ask("How do I delete a project?").text
    assert all(words in text for words in ("kite delete NAME", *remarks))


def test_steps_under_headings_are_one_procedure(make):
    steps = ["backup", "install", "migrate"]
    page = "".join(
        f"## Step {n}: {step}\n\n```\nkite {step}\n```\n\n" for n, step in enumerate(steps, 1)
    )
    text = (
        make({"a.md": f"# Upgrade the server\n\n{page}"}).ask("How do I upgrade the server?").text
    )
    assert re.findall(r"kite (\w+)", text) == steps


def test_the_half_that_has_an_answer_gets_it(make):
    answer = make(NETWORK).ask("Where are the logs? How do I enable SAML?")
    assert "~/.quillon/logs" in answer.text and len(answer.citations) == 1
    assert "no answer to this part: `How do I enable SAML?`" in answer.text


def test_of_a_long_table_the_row_is_shown_under_its_header(make):
    names = [f"{a}_{b}" for a in ("read", "merge", "flush", "sync", "scan") for b in range(30)]
    rows = "".join(
        f"| opt_{name} | {500 + n} | Controls {name}. |\n" for n, name in enumerate(names)
    )
    page = f"# Options\n\n| Name | Default | Meaning |\n|---|---|---|\n{rows}"
    text = make({"a.md": page}).ask("What is the default of opt_sync_7?").text
    assert (
        "| Name | Default | Meaning |\n|---|---|---|\n" in text and "| opt_sync_7 | 597 |" in text
    )
    assert len(text) < 900


def test_of_a_support_note_the_fix_is_shown_and_not_the_problem(make):
    page = f"# Uploads stop with QX-2207\n\nPROBLEM\n{BACKGROUND}\n\nCAUSE\nA limit.\n\nSOLUTION\nRaise max_body_mb.\n"
    text = make({"a.md": page}).ask("Uploads stop with QX-2207").text
    assert "Raise max_body_mb" in text and "gallery" not in text


def test_a_passage_that_only_points_is_followed(make):
    page = (
        "# FAQ\n\n## How do I set up a proxy?\n\nExport `HTTPS_PROXY` first.\n\n"
        "## Why does the download time out?\n\nSee the section above.\n\n"
        "## Why is the manifest stale?\n\nSame as above.\n\n"
        "## Where is the cache?\n\nIn `~/.cache`.\n\n"
        "## Why is the certificate refused?\n\nSee [this](#how-do-i-set-up-a-proxy).\n\n"
        "## 镜像拉不下来怎么办？\n\n参考“How do I set up a proxy?”。\n"
    )
    assistant = make({"a.md": page})
    for asked in (
        "Why does the download time out?",
        "Why is the manifest stale?",
        "Why is the certificate refused?",
        "镜像拉不下来怎么办",
    ):
        answer = assistant.ask(asked)
        assert "HTTPS_PROXY" in answer.text and "~/.cache" not in answer.text
        assert "HTTPS_PROXY" in answer.citations[1].quote


def test_a_question_in_two_parts_cites_two_passages(make):
    assistant = make(NETWORK)
    for asked in (
        "Where are the logs? And how do I install the exporter?",
        "Where are the logs and how do I install the exporter?",
        "Quillon 的 logs 在哪里，另外 exporter 怎么安装？",
    ):
        answer = assistant.ask(asked)
        assert "~/.quillon/logs" in answer.text and "quillon-exporter" in answer.text, asked
        assert [citation.n for citation in answer.citations] == [1, 2] and "[2]" in answer.text


def test_when_unsure_it_gives_trusted_leads_and_says_what_to_do(make):
    thread = (
        "How can I expose it on a network?\n\nReply 1\n\nPass --open-all.\n\nReply 2\n\nReboot.\n"
    )
    assistant = make(NETWORK | {"t.txt": thread}, strictness=1, contact="#quillon-help")
    answer = assistant.ask("How can I expose Quillon on my network?")
    assert answer.status is Status.NOT_FOUND and not answer.citations
    assert {lead.file for lead in answer.leads} == {"network.md"}
    lead = answer.to_dict()["leads"][0]
    assert (
        list(lead) == ["file", "lines", "title", "url", "quote"] and "QUILLON_HOST" in lead["quote"]
    )
    for words in (
        "I am not sure",
        lead["title"],
        "network.md:3",
        "Send the exact error",
        "#quillon-help",
    ):
        assert words in answer.text
    assert "--open-all" not in answer.text


def test_every_refusal_names_the_contact_and_nothing_far_is_a_lead(starter):
    assistant = starter(contact="@值班")
    for asked in (
        "今天天气怎么样",
        "报错了",
        "AttributeError: 'module' object has no attribute 'GlobalStepEvict'",
    ):
        answer = assistant.ask(asked)
        assert "@值班" in answer.text and "tensorflow1150" not in answer.text
    assert not assistant.ask("今天天气怎么样").leads


LINES = [
    "1. step",
    "- item",
    "- `a`: b",
    "| a | b |",
    "|---|---|",
    "```",
    "  x",
    "",
    "Note: n",
    "CAUSE",
    "Do this:",
    "Some words. " * 60,
]


@given(st.lists(st.sampled_from(LINES), max_size=25))
def test_stretches_cover_a_text_in_order(lines):
    text = "\n".join(lines)
    shown = "".join(text[stretch.start : stretch.end] for stretch in stretches_of(text))
    assert "".join(shown.split()) == "".join(text.split())
