"""One generated document, written as Markdown, reST, HTML and Word, says the same in each."""

import html
import textwrap

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from tests.formats import saved
from tests.pages import read

WORD = st.text("abcdefgh集群", min_size=2, max_size=6)
ARGUMENT = st.text("abxy019-_=/.*<>&|\"'$#\\~[]{};:中", min_size=1, max_size=9)
LINE = st.builds(
    lambda indent, program, gap, arguments: " " * indent + gap.join([program, *arguments]),
    st.sampled_from([0, 0, 2, 4]),
    st.sampled_from(["make", "cd", "# note", "rm"]),
    st.sampled_from([" ", "  "]),
    st.lists(ARGUMENT, max_size=3),
)
CODE = st.builds(
    lambda first, gap, rest: gap.join([first.lstrip(), *rest]),
    LINE,
    st.sampled_from(["\n", "\n\n"]),
    st.lists(LINE, max_size=3),
)
ROWS = st.lists(st.tuples(WORD, WORD | st.just(""), WORD | st.just("")), min_size=1, max_size=3)
PART = st.one_of(
    st.tuples(st.just("code"), CODE),
    st.tuples(st.just("steps"), st.lists(st.tuples(WORD, CODE), min_size=2, max_size=3)),
    st.tuples(st.just("table"), ROWS),
    st.tuples(st.just("tabs"), st.tuples(CODE, CODE)),
    st.tuples(st.just("link"), WORD),
    st.tuples(st.just("struck"), st.integers(1, 99)),
)
HEADER, SYSTEMS = ("Feature", "Linux", "Windows"), ("Linux", "Windows")
URL = "https://downloads.example.com/a_b.run?x=1&y=2"


def indented(text, by=3):
    return textwrap.indent(text, " " * by)


def as_markdown(kind, value):
    def fence(code):
        return f"```\n{code}\n```"

    match kind:
        case "code":
            return fence(value)
        case "steps":
            return "\n".join(
                f"{n}. {w}\n\n{indented(fence(c))}" for n, (w, c) in enumerate(value, 1)
            )
        case "table":
            return "\n".join(f"| {' | '.join(row)} |" for row in [HEADER, ["---"] * 3, *value])
        case "tabs":
            tabs = zip(SYSTEMS, value, strict=True)
            return "\n\n".join(f'=== "{name}"\n\n{indented(fence(code), 4)}' for name, code in tabs)
        case "link":
            return f"- Get [{value}]({URL}) first."
    return f"Set it to ~~STALE~~{value} now."


def as_rst(kind, value):
    def block(code):
        return f".. code-block:: sh\n\n{indented(code)}"

    match kind:
        case "code":
            return block(value)
        case "steps":
            return "\n\n".join(
                f"{n}. {w}\n\n{indented(block(c))}" for n, (w, c) in enumerate(value, 1)
            )
        case "table":
            rows = ("* - " + "\n  - ".join(row) for row in [HEADER, *value])
            return ".. list-table::\n   :header-rows: 1\n\n" + indented("\n".join(rows))
        case "tabs":
            tabs = zip(SYSTEMS, value, strict=True)
            inner = "\n\n".join(
                f".. tab:: {name}\n\n{indented(block(code))}" for name, code in tabs
            )
            return f".. tabs::\n\n{indented(inner)}"
        case "link":
            return f"- Get `{value} <{URL}>`__ first."
    return f".. role:: strike\n\nSet it to :strike:`STALE`\\ {value} now."


def as_html(kind, value):
    def pre(code):
        lines = (
            f'<span class="token-line">{html.escape(line)}<br></span>' for line in code.split("\n")
        )
        return f"<pre><code>{''.join(lines)}</code></pre>"

    match kind:
        case "code":
            return pre(value)
        case "steps":
            return f"<ol>{''.join(f'<li>{word}{pre(code)}</li>' for word, code in value)}</ol>"
        case "table":
            rows = ("".join(f"<td>{cell}</td>" for cell in row) for row in value)
            return f"<table><tr><th>{'<th>'.join(HEADER)}<tr>{'<tr>'.join(rows)}</table>"
        case "tabs":
            strip = "".join(f'<li role="tab">{name}</li>' for name in SYSTEMS)
            panels = "".join(f'<div role="tabpanel" hidden>{pre(code)}</div>' for code in value)
            return f'<div><ul role="tablist">{strip}</ul>{panels}</div>'
        case "link":
            return f'<ul><li>Get <a href="{html.escape(URL)}">{value}</a> first.</li></ul>'
    return f"<p>Set it to <s>STALE</s>{value} now.</p>"


def add_to_word(document, kind, value):
    def listing(code):
        for line in code.split("\n"):
            document.add_paragraph().add_run(line).font.name = "Consolas"

    if kind == "code":
        listing(value)
    elif kind in ("steps", "tabs"):
        for words, code in value if kind == "steps" else zip(SYSTEMS, value, strict=True):
            document.add_paragraph(words, "List Number" if kind == "steps" else None)
            listing(code)
    elif kind == "table":
        for row, texts in zip(
            document.add_table(len(value) + 1, 3).rows, [HEADER, *value], strict=True
        ):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
    elif kind == "link":
        paragraph, link = document.add_paragraph("Get ", "List Bullet"), OxmlElement("w:hyperlink")
        link.set(qn("r:id"), document.part.relate_to(URL, RELATIONSHIP_TYPE.HYPERLINK, True))
        link.append(paragraph.add_run(value).element)
        paragraph._p.append(link)
    else:
        paragraph = document.add_paragraph("Set it to ")
        paragraph.add_run("STALE").font.strike = True
        paragraph.add_run(f"{value} now.")


def written(parts, suffix):
    if suffix == "docx":
        document = docx.Document()
        document.add_heading("Manual", 0)
        for n, part in enumerate(parts):
            document.add_heading(f"Part {n}", 1)
            add_to_word(document, *part)
        return saved(document)
    title, heading, write = {
        "md": ("# Manual", "## Part {}", as_markdown),
        "rst": (".. _manual:\n\nManual\n======", "Part {}\n------", as_rst),
        "html": ("<!doctype html><h1>Manual</h1>", "<h2>Part {}</h2>", as_html),
    }[suffix]
    return "\n\n".join(
        [title, *(f"{heading.format(n)}\n\n{write(*p)}" for n, p in enumerate(parts))]
    )


@pytest.mark.parametrize("suffix", ["md", "rst", "html", "docx"])
@settings(max_examples=40)
@given(st.lists(PART, min_size=1, max_size=4))
def test_commands_cells_and_links_come_back_as_they_were_written(suffix, parts):
    passages = read(written(parts, suffix), f"manual.{suffix}", kind="docs")
    assert len(passages) == len(parts)
    for (kind, value), passage in zip(parts, passages, strict=True):
        nodes = list(SyntaxTreeNode(MarkdownIt().enable("table").parse(passage.text)).walk())
        listings = [node.content.removesuffix("\n") for node in nodes if node.type == "fence"]
        if kind == "code":
            assert listings == [value]
        elif kind == "steps":
            assert listings == [code for _, code in value]
        elif kind == "tabs":
            before, _, after = passage.text.partition("Windows")
            assert listings == list(value) and before.count("```") == after.count("```") == 2
        elif kind == "table":
            rows = [
                [cell.children[0].content for cell in node.children]
                for node in nodes
                if node.type == "tr"
            ]
            assert rows == [list(row) for row in [HEADER, *value]]
        elif kind == "link":
            assert [node.attrs["href"] for node in nodes if node.type == "link"] == [URL]
        else:
            assert passage.text.endswith(f"Set it to {value} now.")
