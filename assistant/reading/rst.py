"""reStructuredText, through docutils. Sphinx's own directives and roles are read by their names."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from assistant.reading import directives
from assistant.reading.document import (
    Block,
    Code,
    Heading,
    Item,
    Paragraph,
)
from assistant.reading.grids import Cell, Cells, cell_text, spread, table_of
from assistant.reading.html.fragments import html_blocks
from assistant.reading.markdown.inline import cross_reference
from assistant.text.markup import plain

_DIRECTIVE = re.compile(r"\.\. +([\w:-]{1,40})::[ \t]*(.*)")
_OPTION = re.compile(r"\s+:[\w-]+:")
_ROLE = re.compile(r":([\w:-]{1,30}):`(.+)`", re.S)
_UNSEEN = (nodes.comment, nodes.substitution_definition, nodes.pending, nodes.image, nodes.target)
_STRUCK = frozenset(["del", "s", "strike", "strikethrough"])  # Roles that a project defines.
_LINES_SEARCHED = 300


def read_rst(lines: Sequence[str], offset: int = 0) -> list[Block]:
    """`offset` is the number of the file's lines before these."""
    document = utils.new_document("page", _settings())
    Parser().parse("\n".join(lines), document)
    return _Reader(lines, offset, document).blocks(document)


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    # Docutils opens no file and prints nothing. What it cannot read comes back as a message.
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5
    settings.syntax_highlight, settings.line_length_limit = "none", 10**9
    return settings


@dataclass
class _Reader:
    lines: Sequence[str]
    offset: int
    document: Any
    cursor: int = 0
    """Docutils' line numbers are often missing or off, so each text is looked up from here on."""

    def _find(self, text: str) -> tuple[int, int]:
        own = text.strip("\n").split("\n")
        window = range(self.cursor, min(self.cursor + _LINES_SEARCHED, len(self.lines)))
        found = next((n for n in window if own[0].strip() in self.lines[n]), None)
        start = self.cursor if found is None else found
        end = min(start + len(own), len(self.lines))
        self.cursor = start if found is None else end - 1
        return self.offset + start + 1, self.offset + end

    def blocks(self, node: Any, level: int = 0) -> list[Block]:
        return [block for child in node.children for block in self._read(child, level)]

    def _read(self, node: Any, level: int) -> Sequence[Block]:
        if isinstance(node, (*_UNSEEN, nodes.Text)):
            return []
        if isinstance(node, nodes.section):
            return self.blocks(node, level + 1)
        if isinstance(node, nodes.system_message):
            literal = next(node.findall(nodes.literal_block), None)
            return self._unparsed(literal.astext(), node[0].astext()) if literal else []
        if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
            first, last = self._find(node.rawsource)
            return [Heading(level, plain(self._inline(node)), lines=(first, last + 1))]
        if isinstance(node, nodes.FixedTextElement):
            language = next((name for name in node["classes"] if name != "code"), "")
            return [Code(node.astext(), language, lines=self._find(node.astext()))]
        if isinstance(node, nodes.TextElement):
            text = self._inline(node).strip()
            return [Paragraph(text, lines=self._find(node.rawsource or text))] if text else []
        if isinstance(node, nodes.table):
            return self._table(node)
        if isinstance(node, nodes.Element) and nodes.Admonition in type(node).mro():
            title = node.pop(0).astext() if isinstance(node[0], nodes.title) else ""
            inner = self.blocks(node)
            return directives.container(node.tagname, title, inner, _span(inner)) if inner else []
        inner = self.blocks(node, level)
        if inner and isinstance(node, nodes.list_item) and "enumtype" in node.parent:
            number = node.parent.get("start", 1) + node.parent.index(node)
            return [Item(f"{number}.", tuple(inner), lines=_span(inner))]
        is_item = isinstance(node, nodes.list_item | nodes.definition_list_item | nodes.field)
        if inner and (is_item or isinstance(node, nodes.option_list_item)):
            return [Item("-", tuple(inner), lines=_span(inner))]
        return inner

    def _unparsed(self, text: str, complaint: str) -> Sequence[Block]:
        first, *rest = text.split("\n")
        directive = _DIRECTIVE.fullmatch(first)
        if not directive:
            # After a title's fault the title is read all the same; a broken table is not.
            return [Code(text, lines=self._find(text))] if "table" in complaint else []
        name, argument, lines = directive[1], directive[2].strip(), self._find(text)
        options = next((n for n, line in enumerate(rest) if not _OPTION.match(line)), len(rest))
        # A setting's type and default are shown; any other directive's options are layout.
        options = 0 if name == "confval" else options
        content = textwrap.dedent("\n".join(rest[options:]))
        if name in directives.UNSEEN or (name == "raw" and argument != "html"):
            return []
        if name == "raw":
            return html_blocks(content, *lines)
        if name in directives.CODE:
            return [Code(content, argument, lines=lines)]
        if name == "code-tab":
            language, _, label = argument.partition(" ")
            code = Code(content, language, lines=lines)
            return directives.container(name, label or language, [code], lines)
        inner = read_rst(content.split("\n"), lines[0] + options)
        return directives.container(name, "" if name == "only" else argument, inner, lines)

    def _table(self, node: Any) -> list[Block]:
        group = next(node.findall(nodes.tgroup), None)
        parts = [part for part in group or () if isinstance(part, nodes.thead | nodes.tbody)]
        rows = list(spread(self._cells(row) for part in parts for row in part.children))
        headers = len(parts[0].children) if len(parts) > 1 else 1
        return [table_of(rows, headers)] if rows else []

    def _cells(self, row: Any) -> Cells:
        held = [self.blocks(entry) for entry in row.children]
        cells = [
            Cell(cell_text(blocks), entry.get("morecols", 0) + 1, entry.get("morerows", 0) + 1)
            for entry, blocks in zip(row.children, held, strict=True)
        ]
        filled = [block for blocks in held for block in blocks]
        return cells, _span(filled) if filled else self._find("")

    def _inline(self, node: Any) -> str:
        if isinstance(node, nodes.Text):
            return str(node.astext())
        if isinstance(node, nodes.literal | nodes.title_reference | nodes.math):
            return f"`{node.astext()}`"
        if not _STRUCK.isdisjoint(node["classes"]):
            return ""
        if isinstance(node, nodes.problematic):
            role = _ROLE.fullmatch(node.astext())
            if role and role[1] in _STRUCK:
                return ""
            labels = self.document.nameids
            return cross_reference(role[1], role[2], labels) if role else str(node.astext())
        if isinstance(node, nodes.substitution_reference):
            meant = self.document.substitution_defs.get(node["refname"])
            return str(meant.astext() if meant else node.rawsource)
        text = "".join(map(self._inline, node.children))
        if isinstance(node, nodes.reference):
            target = self.document.ids.get(self.document.nameids.get(node.get("refname")), node)
            address = target.get("refuri") or f"#{nodes.make_id(node.get('refname', ''))}"
            return text if address.endswith(text) or address == "#" else f"[{text}]({address})"
        return f"**{text}**" if isinstance(node, nodes.strong) else text


def _span(blocks: Sequence[Block]) -> tuple[int, int]:
    return min(block.lines[0] for block in blocks), max(block.lines[1] for block in blocks)
