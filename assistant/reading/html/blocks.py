"""Builds the tree of what a reader sees in an element."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import urljoin

from lxml import etree

from assistant.reading.document import Block, Heading, Item, Panel, PanelKind, Paragraph
from assistant.reading.html.listings import code_of, is_listing
from assistant.reading.html.parsing import HEADINGS, Element, has_byline, style_of, words_of
from assistant.reading.html.tables import holds_data, table_blocks
from assistant.reading.runs import Run, spelt
from assistant.reading.times import WHEN

_BLOCKS = frozenset(
    """address article aside blockquote caption center cite dd div dl dt fieldset figcaption figure
    form h1 h2 h3 h4 h5 h6 header hr legend li main ol p panel section table tr ul""".split()
)
_SPACES = re.compile(r"[ \t\n\r\f]+")
_DEEPEST = 30
_LONGEST_HEADING = 500


def blocks_of(element: Element, base: str = "") -> list[Block]:
    """Relative links are resolved against `base`."""
    return _Flow(base, 0).read(element)


@dataclass
class _Flow:
    base: str
    depth: int
    blocks: list[Block] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    numbers: dict[Element, int] = field(default_factory=dict)
    """By list, its latest item's."""
    first: int = 1
    last: int = 1
    line: int = 1

    def read(self, root: Element) -> list[Block]:
        styles = [(Run(""), False)]  # Each with whether line breaks count.
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if element.tag in _BLOCKS:
                self._end_paragraph()
            if event == "end":
                styles.pop()
                self._add(element.tail if element is not root else "", *styles[-1])
                continue
            self.line = max(self.line, element.sourceline or 0)
            styles.append(self._styled(element, *styles[-1]))
            made = None if element is root else self._structure(element)
            if made is None:
                self._open(element, *styles[-1])
            else:
                self._end_paragraph()
                self.blocks += made
                self.line = max([self.line, *(block.lines[1] for block in made)])
                walk.skip_subtree()
        self._end_paragraph()
        return self.blocks

    def _styled(self, element: Element, outer: Run, keeps_lines: bool) -> tuple[Run, bool]:
        if element.tag in ("code", "kbd", "tt", "samp"):
            outer = replace(outer, is_code=True)
        elif element.tag in ("b", "strong") and "font-weight:normal" not in style_of(element):
            outer = replace(outer, is_bold=True)
        elif element.tag == "a":
            outer = replace(outer, link=self._address(element.get("href", "").strip()))
        return outer, keeps_lines or "white-space:pre" in style_of(element)

    def _address(self, link: str) -> str:
        try:
            return urljoin(self.base, link) if link and link[0] != "#" else link
        except ValueError:
            return ""

    def _open(self, element: Element, style: Run, keeps_lines: bool) -> None:
        text = element.text or ""
        if element.tag == "br":
            self.runs.append(replace(style, text="\n"))
        elif element.tag == "sup" and words_of(element):
            # Neither 10⁶ nor a footnote's number may join the digits before it.
            self._add(" " if style.link or element.find("a") is not None else "^", style, False)
        elif element.tag in ("td", "th") or (
            element.tag in ("span", "time") and not style.is_code and WHEN.match(text[:60])
        ):
            self._add(" ", Run(""), False)
        self._add(text, style, keeps_lines)

    def _add(self, written: str | None, style: Run, keeps_lines: bool) -> None:
        if not written:
            return
        text = written if keeps_lines else _SPACES.sub(" ", written)
        if not (self.runs or text.strip()) or (self.runs and self.runs[-1].text[-1] in " \n"):
            is_indent = keeps_lines or (self.runs and self.runs[-1].text[-1] == "\n")
            text = (
                text if keeps_lines and self.runs else text.lstrip(" \n" + "\xa0" * (not is_indent))
            )
        if text:
            if not self.runs:
                self.first = self.line + written[: -len(written.lstrip())].count("\n")
            self.runs.append(replace(style, text=text))
            self.last = self.line + written.rstrip().count("\n") if text.strip() else self.last
        self.line += written.count("\n")

    def _end_paragraph(self) -> None:
        text, self.runs = spelt(self.runs).replace("\u200b", "") if self.runs else "", []
        if text.strip():
            self.blocks.append(Paragraph(text, lines=(self.first, max(self.first, self.last))))

    def _inner(self, element: Element) -> list[Block]:
        return _Flow(self.base, self.depth + 1).read(element)

    def _structure(self, element: Element) -> list[Block] | None:
        """None for an element that only holds or styles text."""
        if is_listing(element):
            return [*code_of(element)]
        if element.tag in HEADINGS:
            return _heading(element)
        if self.depth >= _DEEPEST:
            return None
        if element.tag == "table" and holds_data(element):
            return table_blocks(element, self._inner)
        if element.tag == "li" and not has_byline(element):
            return self._item(self._marker(element), element, self._inner(element))
        if element.tag == "dl" and not has_byline(element):
            return self._definitions(element)
        if element.tag in ("panel", "blockquote") or (
            element.tag == "aside" and not has_byline(element)
        ):
            return self._panel(element)
        return None

    def _marker(self, item: Element) -> str:
        holder = item.getparent()
        if holder.tag != "ol":
            return "-"
        given = item.get("value") or ("" if holder in self.numbers else holder.get("start")) or ""
        number = int(given[:6]) if given.isdecimal() else self.numbers.get(holder, 0) + 1
        self.numbers[holder] = number
        is_lettered = holder.get("type") in ("a", "A") and 0 < number < 27
        return (
            f"- {chr(ord(holder.get('type', '')) + number - 1)}." if is_lettered else f"{number}."
        )

    def _item(self, marker: str, element: Element, inner: list[Block]) -> list[Block]:
        return [Item(marker, tuple(inner), lines=_lines(element, inner))] if inner else []

    def _definitions(self, terms: Element) -> list[Block]:
        entries: list[tuple[Element, list[Block]]] = []
        parts = [p for own in terms for p in (own if own.find("dt") is not None else [own])]
        for above, part in zip([None, *parts], parts, strict=False):
            if above is None or (part.tag == "dt" and above.tag != "dt"):
                entries.append((part, []))
            is_code = is_listing(part)
            entries[-1][1].extend(code_of(part) if is_code else self._inner(part))
        return [item for term, inner in entries for item in self._item("-", term, inner)]

    def _panel(self, element: Element) -> list[Block]:
        kinds = {kind.value: kind for kind in PanelKind}
        usual = PanelKind.QUOTE if element.tag == "blockquote" else PanelKind.NOTE
        kind, inner = kinds.get(element.get("kind", ""), usual), self._inner(element)
        label = element.get("label", "")
        if not inner and not (label and kind is PanelKind.NOTE):
            return []
        return [Panel(kind, label, tuple(inner), lines=_lines(element, inner))]


def _lines(element: Element, inner: list[Block]) -> tuple[int, int]:
    first = element.sourceline or 1
    return first, max([first, *(block.lines[1] for block in inner)])


def _heading(element: Element) -> list[Block] | None:
    for line_break in element.iter("br"):
        line_break.tail = f" {line_break.tail or ''}"
    title, line = words_of(element), element.sourceline or 1
    if len(title) > _LONGEST_HEADING or element.find(".//pre") is not None:
        return None  # It was never closed.
    holder = element.getparent()
    opens = holder.tag == "section" or "section" in holder.get("class", "").split()
    ids = [element.get("id"), holder.get("id") if opens else "", *element.xpath("a/@name | a/@id")]
    anchor = next(filter(None, ids), "")
    return [Heading(int(element.tag[1]), title, anchor, lines=(line, line))] if title else []
