"""Builds a page's tree from its tokens."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from markdown_it.tree import SyntaxTreeNode

from assistant.reading import directives
from assistant.reading.document import (
    Block,
    Code,
    Heading,
    Item,
    Panel,
    PanelKind,
    Paragraph,
    Row,
    Table,
)
from assistant.reading.html.fragments import html_blocks
from assistant.reading.markdown.inline import inline
from assistant.reading.markdown.syntax import parser
from assistant.text.markup import RULE, plain, unescape

_MDX_STATEMENT = re.compile(
    r"import [\w\s{},*]{1,300} from ['\"]|export (?:const|default|function) \w+\W+[=({]"
)
_TEMPLATE_TAG = re.compile(r"\{%[^{}]{1,300}%\}|\[\[?(?i:toc)\]\]?|\([\w.-]{1,80}\)=")
_ANCHOR = re.compile(r" ?\{:? ?#([\w-]{1,80})[^{}]{0,80}\}$| ?\{:[^{}]{0,80}\}$")
_NAMED_ANCHOR = re.compile(r"<a (?:name|id)=[\"']?([\w.-]{1,80})")
_LABEL = re.compile(r"""\b(?:label|title|summary|value)=\{?(?:"([^"]*)"|'([^']*)')""")
_DIRECTIVE = re.compile(r"\{?([A-Za-z][\w-]*)\}?\s*(?:\[(.*)\]|(.*))")
_OPTIONS = re.compile(r"\A(?:[ \t]*:[\w-]+:.*\n)+")
_SUMMARY = re.compile(r"\s*<summary\b[^<>]{0,200}>(.{0,2000}?)</summary>", re.S | re.I)
_ALERT = re.compile(r"\[!(\w{1,20})\][-+]? ?(.*)")
_DEEPEST = 30
_TITLE_CHARS = 80


def read_markdown(lines: Sequence[str], *, is_mdx: bool = False) -> list[Block]:
    is_mdx = is_mdx or any(_MDX_STATEMENT.match(line) for line in lines[:60])
    return _Text(lines, 0, is_mdx).blocks(indented_code=not is_mdx)


@dataclass(frozen=True)
class _Text:
    """A page, or the inside of one of its containers."""

    lines: Sequence[str]
    offset: int
    is_mdx: bool
    depth: int = 0
    references: dict[str, Any] = field(default_factory=dict)

    def blocks(self, *, indented_code: bool) -> list[Block]:
        known = {"is_mdx": self.is_mdx, "references": self.references}
        tokens = parser(indented_code=indented_code).parse("\n".join(self.lines), known)
        return self._children(SyntaxTreeNode(tokens))

    def _inside(self, text: str, start: int) -> list[Block]:
        """`text` begins at this text's line `start`."""
        lines = textwrap.dedent(text).split("\n")
        if self.depth >= _DEEPEST:
            return [Paragraph(text, lines=(self.offset + start + 1, self.offset + start + 1))]
        inner = replace(self, lines=lines, offset=self.offset + start, depth=self.depth + 1)
        return inner.blocks(indented_code=False)

    def _children(self, node: SyntaxTreeNode) -> list[Block]:
        return [block for child in node.children for block in self._read(child)]

    def _range(self, node: SyntaxTreeNode) -> tuple[int, int]:
        start, end = node.map or (0, 1)
        end = min(max(end, start + 1), len(self.lines))
        while end > start + 1 and not self.lines[end - 1].strip():
            end -= 1
        return start, end

    def _span(self, node: SyntaxTreeNode) -> tuple[int, int]:
        start, end = self._range(node)
        return self.offset + start + 1, self.offset + end

    def _source(self, node: SyntaxTreeNode, opens_with: str) -> str | None:
        """None if another block's marker stands before it on its line."""
        own = self.lines[slice(*self._range(node))]
        if not own[0].lstrip().startswith(opens_with):
            return None
        indent = len(own[0]) - len(own[0].lstrip())
        return "\n".join(line[:indent].lstrip() + line[indent:] for line in own).rstrip()

    def _inline(self, node: SyntaxTreeNode) -> str:
        return inline(node.children[0].content, self.references)

    def _read(self, node: SyntaxTreeNode) -> Sequence[Block]:
        match node.type:
            case "heading":
                return self._heading(node)
            case "paragraph" | "dt":
                return self._paragraph(node)
            case "fence" | "colon_fence":
                return self._fence(node)
            case "code_block":
                source = self._source(node, "") and "\n".join(self.lines[slice(*self._range(node))])
                is_top = node.parent is not None and node.parent.is_root
                return [
                    Code(node.content, lines=self._span(node), source=source if is_top else None)
                ]
            case "list_item":
                return self._item(node)
            case "blockquote":
                return self._quote(node)
            case "table":
                return [self._table(node)]
            case "container":
                return self._container(node)
            case "element":
                after = self._inside(node.meta["after"], self._range(node)[1] - 1)
                return [*self._element(node), *after]
        return self._children(node)

    def _heading(self, node: SyntaxTreeNode) -> list[Block]:
        (first, last), written = self._span(node), node.children[0].content
        anchor = _ANCHOR.search(written) or _NAMED_ANCHOR.search(written)
        text = inline(_ANCHOR.sub("", written), self.references, " ")
        title = " ".join(plain(text).split())
        is_long = last - first > 1 or len(title) > _TITLE_CHARS
        if node.markup in "-=" and (is_long or title.endswith(("。", "."))):
            return [Paragraph(self._inline(node), lines=(first, last - 1))]  # With a rule under it.
        source = self._source(node, "#" if "#" in node.markup else written[:1])
        own_id = (anchor and anchor[1]) or ""
        source = source if text == written else None
        return [Heading(int(node.tag[1]), title, own_id, lines=(first, last), source=source)]

    def _paragraph(self, node: SyntaxTreeNode) -> list[Block]:
        text, written = self._inline(node), node.children[0].content
        if not text or _MDX_STATEMENT.match(text) or RULE.match(text):
            return []
        if all(_TEMPLATE_TAG.fullmatch(line.strip()) for line in text.split("\n")):
            return []
        return [Paragraph(text, lines=self._span(node), source=text if text == written else None)]

    def _fence(self, node: SyntaxTreeNode) -> Sequence[Block]:
        info, lines = node.info.strip(), self._span(node)
        directive = _DIRECTIVE.fullmatch(info)
        is_myst = bool(directive) and info[0] == "{"
        if node.type == "fence" and not (is_myst or info in ("eval_rst", "mdx-code-block")):
            code = node.content.rstrip()
            source = self._source(node, node.markup)
            is_closed = source and "\n" in source and source.endswith(node.markup)
            source = source if is_closed else f"{node.markup}{node.info}\n{code}\n{node.markup}"
            language = info.partition(" ")[0]
            return [Code(code, language, lines=lines, source=source)] if code else []
        name, title = (directive[1], directive[2] or directive[3] or "") if directive else ("", "")
        content = _OPTIONS.sub(lambda options: "\n" * options[0].count("\n"), node.content)
        if name in ("eval-rst", "eval_rst"):
            from assistant.reading.rst import read_rst

            return read_rst(node.content.split("\n"), lines[0])
        if name in directives.UNSEEN:
            return []
        if name in directives.CODE:
            return [Code(content, title, lines=lines)]
        inner = self._inside(content, self._range(node)[0] + 1)
        return directives.container(name, plain(title), inner, lines)

    def _item(self, node: SyntaxTreeNode) -> list[Block]:
        marker, blocks = f"{node.info}{node.markup}", tuple(self._children(node))
        outer = node.parent.parent if node.parent else None
        shares_line = outer and not outer.is_root and self._range(outer)[0] == self._range(node)[0]
        is_plain = _are_plain(blocks, node) and not shares_line
        source = self._source(node, marker) if is_plain else None
        return [Item(marker, blocks, lines=self._span(node), source=source)] if blocks else []

    def _quote(self, node: SyntaxTreeNode) -> list[Block]:
        start, end = self._range(node)
        lines = [re.sub(r"^[\s\d.*+-]{0,40}> ?", "", line) for line in self.lines[start:end]]
        if alert := _ALERT.fullmatch(lines[0].strip()):
            inner = self._inside("\n".join(lines[1:]), start + 1)
            name = alert[1] if directives.is_note(alert[1]) else "note"
            return directives.container(name, alert[2], inner, self._span(node))
        inner = self._inside("\n".join(lines), start)
        is_plain = all(b.source is not None and not isinstance(b, Code) for b in inner)
        source = self._source(node, ">") if is_plain else None
        quote = Panel(PanelKind.QUOTE, "", tuple(inner), lines=self._span(node), source=source)
        return [quote] if inner else []

    def _table(self, node: SyntaxTreeNode) -> Table:
        def rows() -> Iterator[Row]:
            for position, row in enumerate(n for n in node.walk() if n.type == "tr"):
                cells = tuple(self._inline(cell) for cell in row.children)
                start = self._range(row)[0]
                own = [line.strip() for line in self.lines[start : start + 1 + (not position)]]
                is_plain = cells == tuple(cell.children[0].content for cell in row.children)
                source = "\n".join(own) if is_plain else None
                yield Row(cells, lines=self._span(row), source=source)

        header, *body = rows()
        is_plain = all(row.source for row in (header, *body))
        source = self._source(node, "") if is_plain else None
        return Table(header, tuple(body), lines=self._span(node), source=source)

    def _container(self, node: SyntaxTreeNode) -> list[Block]:
        name, _, title = node.info.partition('"')
        name, _, unquoted = name.strip().partition(" ")
        title = plain(title.rpartition('"')[0] or unquoted)
        if node.markup == "===":
            name = "tab"
        elif not directives.is_note(name) and name not in ("question", "faq"):
            name, title = "toggle" if node.markup == "???" else "note", title or name.capitalize()
        inner = self._inside(node.content, self._range(node)[0] + 1)
        return directives.container(name, title, inner, self._span(node))

    def _element(self, node: SyntaxTreeNode) -> Sequence[Block]:
        name, content, lines = node.tag, node.content, self._span(node)
        if name in directives.UNSEEN:
            return []
        if name in ("table", "ul", "ol", "dl"):
            return html_blocks(f"<{name}{node.info}>{content}</{name}>", *lines)
        if name == "pre":
            code = re.sub(r"</?(?:code|span|b|strong|var|em)\b[^<>]{0,200}>", "", content)
            return [Code(unescape(code.replace("\\", "&#92;")), lines=lines)]
        if re.fullmatch(r"h[1-6]", name):
            title = " ".join(plain(content).split())
            return [Heading(int(name[1]), title, lines=lines)] if title else []
        labels = {label[0][:5]: label[1] or label[2] for label in _LABEL.finditer(node.info)}
        title = labels.get("label") or next(iter(labels.values()), "") if name[0].isupper() else ""
        if summary := _SUMMARY.match(content):
            title = " ".join(plain(inline(summary[1], self.references)).split())
            content = "\n" * summary[0].count("\n") + content[summary.end() :]
        first, _, rest = content.partition("\n")
        start = self._range(node)[0] + node.meta["opening_lines"]
        inner = self._inside(f"{first.strip()}\n{textwrap.dedent(rest)}", start)
        if name == "CodeGroup":
            return [tab for block in inner for tab in _as_tab(block)]
        return directives.container(name, title or "", inner, lines)


def _are_plain(blocks: Sequence[Block], node: SyntaxTreeNode) -> bool:
    """Whether the node's own lines say just what its blocks do."""
    lost = any(child.type in ("element", "container", "colon_fence") for child in node.walk())
    return not lost and all(block.source is not None for block in blocks)


def _as_tab(block: Block) -> list[Block]:
    """In a group of code blocks, the words after the language name the tab."""
    if not isinstance(block, Code):
        return [block]
    label = (block.source or "").partition("\n")[0].partition(" ")[2] or block.language
    return directives.container("tab", label, [replace(block, source=None)], block.lines)
