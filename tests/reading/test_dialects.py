"""Manuals in the dialects of docs generators, through the tree and the cutter."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant import Trust
from assistant.reading.files import read_passages
from assistant.reading.origin import Origin

ENTRIES = {
    "The licence server cannot be reached (QX-1101), what now?": "Open port 7443.",
    "Upload too large (QX-2207), what now?": "Set max_body_mb to 64.",
    "Checkpoint is locked (QX-3310), what now?": "Delete ckpt.lock.",
}


def read(text, name="page.md", **origin):
    return read_passages(Origin(name, **origin), text.encode())


def shown(text, name="page.md", **origin):
    return "\n\n".join(passage.text for passage in read(text, name, **origin))


@pytest.mark.parametrize(
    ("name", "opening", "entry", "closing"),
    [
        ("a.md", "# Help\n\n", '??? question "{}"\n\n    {}\n\n', ""),
        ("a.md", "# Help\n\n", '???+ faq "{}"\n    {}\n\n', ""),
        ("a.md", "# Help\n\n", "<details>\n<summary>{}</summary>\n\n{}\n\n</details>\n", ""),
        ("a.md", "# Help\n\n", "<details><summary><b>{}</b></summary>{}</details>\n\n", ""),
        ("a.md", "# Help\n\n", ":::details {}\n{}\n:::\n\n", ""),
        ("a.md", "# Help\n\n", "**{}**\n\n{}\n\n", ""),
        ("a.md", "# Help\n\n| Error | Fix |\n|---|---|\n", "| {} | {} |\n", ""),
        (
            "a.md",
            "# Help\n\n<table><tr><th>Error</th><th>Fix</th></tr>\n",
            "<tr><td>{}</td><td>{}</td></tr>\n",
            "</table>\n",
        ),
        (
            "a.mdx",
            "# Help\n\n<AccordionGroup>\n",
            '  <Accordion title="{}">\n    {}\n  </Accordion>\n',
            "</AccordionGroup>\n",
        ),
        (
            "a.rst",
            "Help\n====\n\n.. list-table::\n   :header-rows: 1\n\n   * - Error\n     - Fix\n",
            "   * - {}\n     - {}\n",
            "",
        ),
        (
            "a.rst",
            "Help\n====\n\n.. csv-table::\n   :header: Error, Fix\n\n",
            '   "{}", "{}"\n',
            "",
        ),
        ("a.rst", "Help\n====\n\n", ".. dropdown:: {}\n\n   {}\n\n", ""),
    ],
)
def test_each_entry_is_a_passage_of_its_own(name, opening, entry, closing):
    page = opening + "".join(entry.format(*pair) for pair in ENTRIES.items()) + closing
    passages = read(page, name)
    assert [p.title for p in passages] == list(ENTRIES)
    for passage, fix in zip(passages, ENTRIES.values(), strict=True):
        assert [other for other in ENTRIES.values() if other in passage.body] == [fix]
        assert passage.trust is Trust.ACCEPTED and "<" not in passage.text


@pytest.mark.parametrize(
    "page",
    [
        "# FAQ\n\n## Why does it stop?\n\nDelete ckpt.lock.\n\nReference: #41\n\n## Is it slow?\n\nNo.\n\nReference: #7\n",
        "# 常见问题\n\n## 为什么停了？\n\n删除 ckpt.lock。\n\n参考：#388\n\n## 很慢吗？\n\n不慢。\n\n参考：#412\n",
        "# Why does my run fail?\n\nAuthor: Docs team\nDate: 2024-03-01\n\nDelete ckpt.lock.\n",
        "# Upkeep\n\n## How do I unlock a run?\n\nDelete ckpt.lock.\n",
        "# How do I unlock a run?\n\nDelete ckpt.lock and start it again.\n",
        "# Why can't I start a run?\n\nWhen you start a run twice, it is locked.\n\nDelete ckpt.lock.\n",
        "---\ntitle: Why does my run fail?\n---\n\nI see a lock error.\n\nDelete ckpt.lock.\n",
        "Why does the run fail?\n\nQUESTION\nWhy does my run fail?\n\nCAUSE\nA lock.\n\nANSWER\nDelete ckpt.lock.\n",
        "# A flaw lets a run fail\n\nBase Score: 4.3\n\nDelete ckpt.lock.\n\nBase Score: 5\n\nUpgrade.\n",
        "# Offboarding\n\n1. Delete ckpt.lock.\n2. Remove the account from the docker users group\n3. Restart.\n",
    ],
)
def test_a_manual_is_never_a_thread(page):
    passages = read(page)
    assert all(p.trust.is_evidence and not p.question for p in passages)
    assert any("ckpt.lock" in p.text for p in passages)


def test_a_sources_kind_overrules_the_page():
    thread = "Why does it hang?\n\nReply 1\n\nPass --no-lock.\n\nReply 2\n\nWait.\n"
    manual = "# How do I unlock a run?\n\nDelete ckpt.lock.\n"
    assert not any(p.trust.is_evidence for p in [*read(thread), *read(manual, kind="forum")])
    assert all(p.trust.is_evidence for p in read(thread, kind="docs"))


@pytest.mark.parametrize(
    ("name", "page"),
    [
        (
            "a.md",
            '# T\n\n=== "Linux"\n\n    ```sh\n    rm -r x\n    ```\n\n=== "Windows"\n\n    ```sh\n    rd x\n    ```\n',
        ),
        (
            "a.mdx",
            "import Tabs from '@theme/Tabs';\n\n# T\n\n<Tabs>\n"
            '<TabItem value="l" label="Linux">\n\n```sh\nrm -r x\n```\n\n'
            '</TabItem>\n<TabItem value="w" label="Windows">\n\n```sh\nrd x\n```\n\n</TabItem>\n</Tabs>\n',
        ),
        (
            "a.rst",
            "T\n====\n\n.. tabs::\n\n   .. tab:: Linux\n\n      .. code-block:: sh\n\n         rm -r x\n\n"
            "   .. tab:: Windows\n\n      .. code-block:: sh\n\n         rd x\n",
        ),
    ],
)
def test_a_tab_keeps_its_label(name, page):
    (passage,) = read(page, name)
    tabs = ["- **Linux:**\n\n  ```sh\n  rm -r x\n  ```", "- **Windows:**\n\n  ```sh\n  rd x\n  ```"]
    assert all(tab in passage.text for tab in tabs) and "import" not in passage.text


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("a.md", "!!! warning\n\n    Uploads stop."),
        ("a.md", ":::warning\nUploads stop.\n:::"),
        ("a.md", "> [!WARNING]\n> Uploads stop."),
        ("a.md", "```{warning}\nUploads stop.\n```"),
        ("a.mdx", "<Warning>Uploads stop.</Warning>"),
        ("a.rst", ".. warning:: Uploads stop."),
    ],
)
def test_an_admonition_is_a_labelled_note(name, note):
    assert shown(f"Restart\n=======\n\nRestart it.\n\n{note}\n", name).endswith(
        "> **Warning:** Uploads stop."
    )


def test_styling_and_scripts_go_and_placeholders_stay():
    page = (
        '# 上传\n\n把 `<font style="color:red;">max_body_mb=64</font>` 写入<span style="x">配置</span>。\n\n'
        "<script>track()</script>\n\n<style>p {}</style>\n\nRun bill --table <table> --project <code>.\n"
    )
    assert shown(page).endswith(
        "把 `max_body_mb=64` 写入配置。\n\nRun bill --table <table> --project <code>."
    )


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.md", '```toml\n--8<-- "gateway.toml"\n```'),
        ("a.md", '--8<-- "gateway.toml:1:1"'),
        ("a.md", '{% include "gateway.toml" %}'),
        ("a.md", "```{literalinclude} gateway.toml\n```"),
        ("a.rst", ".. literalinclude:: gateway.toml\n   :language: toml"),
        ("a.rst", ".. include:: gateway.toml"),
    ],
)
def test_an_include_is_replaced_by_its_text(name, line):
    page = f"Upload\n======\n\nPut this in:\n\n{line}\n"
    text = shown(page, name, fetch={"gateway.toml": "max_body_mb = 64\n"}.get)
    assert "max_body_mb = 64" in text and "gateway.toml" not in text
    assert "is missing" in shown(page, name)


def test_a_yuque_page_may_open_with_an_anchor():
    (passage,) = read(
        '<a name="Ab1"></a>\n# 如何导出？\n:::warning\n先停止训练。\n:::\n执行导出<br />然后重启。'
    )
    assert passage.body.strip() == "> **Warning:** 先停止训练。\n\n执行导出\n然后重启。"


def test_sphinx_roles_link_only_where_the_place_is_known_and_a_setting_keeps_its_default():
    page = (
        ".. _here:\n\nTitle\n=====\n\n:doc:`other`, :ref:`this <here>`, :ref:`that <far>`, :func:`~a.b`.\n\n"
        ".. confval:: batch_size\n   :default: 32\n\n   Rows per batch.\n"
    )
    text = shown(page, "a.rst")
    assert "[other](other), [this](#here), that, `a.b`." in text and "32" in text


def test_an_include_of_itself_ends():
    page = '# Loop\n\nAgain:\n\n--8<-- "a.md"\n'
    assert shown(page, fetch=lambda path: page).count("Again") == 2


def test_every_part_of_a_long_table_has_its_header_and_every_row_is_in_one():
    rows = [f"| opt_{n} | {n * 7} | Controls part {n} of the worker. |" for n in range(200)]
    passages = read("# Options\n\n| Name | Default | Meaning |\n|---|---|---|\n" + "\n".join(rows))
    assert len(passages) > 2 and all("| Name | Default | Meaning |" in p.text for p in passages)
    assert [row for p in passages for row in p.text.split("\n") if "opt_" in row] == rows


def test_errors_listed_one_under_another_share_the_answer_below():
    page = (
        "# FAQ\n\n### vkCreateInstance failed -9\n\n### vkEnumeratePhysicalDevices failed -3\n\n"
        "Install the driver.\n\n### Is it fast?\n\nYes.\n"
    )
    first, _ = read(page)
    assert "vkCreateInstance" in first.title and "vkEnumerate" in first.title
    assert first.body.strip() == "Install the driver."


PIECES = [
    *("# A", "## B?", "Title\n-----", "- item", "  - inner", "1. step", "> quote", "> [!NOTE]"),
    *('=== "Tab"', '??? question "Q?"', "!!! note", "    indented", ":::tip", ":::", "", ""),
    *("<details>", "<summary>S?</summary>", "</details>", "<Tabs>", "</Tabs>", "<table><tr><td>x"),
    *("| a | b |", "|---|---|", ".. note::", ".. list-table::", "   * - cell", "::", "x " * 900),
]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["a.md", "a.mdx", "a.rst"]))
def test_any_mix_of_dialects_is_read_within_the_limits_and_to_its_end(pieces, name):
    last = "Set max_body_mb to 64 before the upload starts."
    page = "\n".join([*pieces, "", "Uploads", "=======", "", last])
    passages = read(page, name, kind="docs")
    assert any(last in passage.text for passage in passages)
    for passage in passages:
        assert 1 <= passage.lines[0] <= passage.lines[1] <= page.count("\n") + 1
        assert 0 < len(passage.text) <= 3000


@given(
    st.lists(
        st.lists(st.text("ab-=$<>|*_#[]\\ ", min_size=1, max_size=60), min_size=1, max_size=40),
        min_size=1,
        max_size=6,
    )
)
def test_code_comes_through_the_cutter_line_for_line(blocks):
    blocks = [[f"run {line}x" for line in lines] for lines in blocks]
    page = "# Steps\n\n" + "".join("Then:\n\n```sh\n" + "\n".join(b) + "\n```\n\n" for b in blocks)
    found = [line for line in shown(page, kind="docs").split("\n") if line.startswith("run ")]
    assert found == [line for lines in blocks for line in lines]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (
            "Set it to <del>16</del>64, ~~or run `rm -rf`~~ and restart.",
            "Set it to 64, and restart.",
        ),
        ('Use <span style="text-decoration: line-through">a</span> b.', "Use b."),
        ("Run `a ~~b~~ c` between `<s>` and `</s>`.", None),
        ("```\nerror here ~~x~~\n```", None),
        ("The tokens <s> and </s> frame a text, of ~5 to ~~ 9 words.", None),
    ],
)
def test_struck_text_is_left_out_and_code_is_not_taken_for_it(written, kept):
    assert shown(f"# Manual\n\n{written}\n") == f"# Manual\n\n{kept or written}"
