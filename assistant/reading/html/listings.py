"""Code as it is copied from the page: with its line breaks, and without its line numbers."""

import re
from itertools import islice

from lxml import etree

from assistant.reading.document import Code
from assistant.reading.html.parsing import Element, is_named, style_of, words_of

_LISTING = re.compile(r"^(?:syntaxhighlighter|cm-content|code-mirror-code|view-lines)$")
_LINE = re.compile(r"^(?:[a-z]+[-_]+)*line(?:$|_)")
_GUTTER = re.compile(r"line-?n[ou]|gutter|numbering|blob-num|(?:^|-)lnt?(?:$|-)")
_CODE_CELL = re.compile(r"(?:^|-)code(?:$|-)")
_LANGUAGE = re.compile(r"(?:\b(?:language|lang|highlight(?:-source)?)-|\bbrush: ?)([\w+#-]{1,30})")
_NO_LANGUAGE = ("default", "none", "text", "plaintext")
_ENDS_A_LINE = "\0"
_LINE_ENDS = re.compile("\n\0+|\0+(?:\n\0*)?")


def is_listing(element: Element) -> bool:
    if element.tag == "pre" or is_named(element, _LISTING):
        return True
    if element.tag == "code":  # Styled as a block by the site.
        is_kept = "white-space:pre" in style_of(element) or "class" in element.attrib
        has_lines = next(element.iter("br", "div", "pre"), None) is not None
        holder = element.getparent()
        is_alone = len(holder) == 1 and not f"{holder.text or ''}{element.tail or ''}".strip()
        return has_lines or (is_kept and is_alone and "\n" in element.text_content().strip())
    return element.tag == "table" and _has_gutter(element)


def _has_gutter(table: Element) -> bool:
    rows = [row.findall("td") for row in islice(table.iter("tr"), 3)]
    return bool(rows) and all(
        len(cells) == 2
        and _are_numbers(cells[0])
        and (
            is_named(cells[1], _CODE_CELL)
            or (len(rows) == 1 and cells[1].find(".//pre") is not None)
        )
        for cells in rows
    )


def _are_numbers(element: Element) -> bool:
    return not words_of(element).strip("0123456789 .")


def code_of(listing: Element) -> list[Code]:
    pieces = []
    walk = etree.iterwalk(listing, events=("start", "end"))
    for event, element in walk:
        is_line = element.tag in ("div", "p", "li", "tr", "pre") or is_named(element, _LINE)
        pieces.append(_ENDS_A_LINE * is_line)
        if event == "end":
            pieces.append((element.tail or "") * (element is not listing and not _is_grid(element)))
        elif element is not listing and _is_gutter(element):
            walk.skip_subtree()
        elif element.tag not in ("table", "tbody", "tr", "ol"):
            pieces.append("\n" if element.tag == "br" else element.text or "")
    text = _LINE_ENDS.sub("\n", "".join(pieces)).replace("\xa0", " ").replace("\u200b", "")
    first = listing.sourceline or 1
    lines = (first, first + listing.text_content().rstrip().count("\n"))
    text = re.sub(r"\A(?:[ \t]*\n)+", "", text).rstrip()
    return [Code(text, _language(listing), lines=lines)] if text else []


def is_trimming(element: Element) -> bool:
    """A language's name or a strip of line numbers, set beside the code."""
    above, below = element.getprevious(), element.getnext()
    if below is not None and below.tag == "pre" and element.get("class") == "lang":
        return True
    return above is not None and above.tag == "pre" and _is_gutter(element)


def _is_grid(element: Element) -> bool:
    return element.tag in ("td", "tr", "tbody", "li")


def _is_gutter(element: Element) -> bool:
    is_first_cell = element.tag == "td" and element.getprevious() is None
    is_marked = (
        is_named(element, _GUTTER)
        or (is_first_cell and element.getnext() is not None)
        or "user-select:none" in style_of(element)
        or element.get("aria-hidden") == "true"
    )
    return is_marked and _are_numbers(element)


def _language(listing: Element) -> str:
    for element in (listing, *listing.findall("span/code"), *islice(listing.iterancestors(), 3)):
        named = element.get("data-language") or element.get("data-lang")
        hints = f"{element.get('class')} {element.get('data-syntaxhighlighter-params')}"
        if found := _LANGUAGE.search(f"lang-{named}" if named else hints):
            return "" if found[1] in _NO_LANGUAGE else found[1]
    return ""
