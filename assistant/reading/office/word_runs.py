"""What a Word paragraph shows: its runs, with the looks that they have or inherit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from docx.oxml.ns import nsmap, qn

from assistant.reading.office.numbering import value
from assistant.reading.runs import Run, is_monospaced

_SIGNS = {"F0FC": "✓", "F0FE": "☑", "F0FB": "✗", "F0FD": "☒", "F0A8": "☐", "F0E0": "→", "F0E8": "→"}
_LINK_FIELD = re.compile(r'\s*HYPERLINK +"([^"]+)"')
# Tracked insertions count. What was deleted or moved away does not.
_LEFT_OUT = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr")}
_OFF = ("", "0", "false", "off")
_STYLES_INHERITED = 10


@dataclass
class Looks:
    document: Any

    @cached_property
    def _styles(self) -> dict[str, Any]:
        styles = self.document.styles.element.findall("w:style", nsmap)
        return {style.get(qn("w:styleId")): style for style in styles}

    def styles_of(self, element: Any, path: str = "w:pPr/w:pStyle") -> list[Any]:
        """Its style and those that it is based on, but for the document's default."""
        chain: list[Any] = []
        style = self._styles.get(value(element, path))
        while (
            style is not None and not style.get(qn("w:default")) and len(chain) < _STYLES_INHERITED
        ):
            chain.append(style)
            style = self._styles.get(value(style, "w:basedOn"))
        return chain

    def runs(self, paragraph: Any) -> Iterator[Run]:
        """Without what is struck out or hidden."""
        inherited, field, link = self.styles_of(paragraph), "", ""
        for run, outer_link in self._walk(paragraph, ""):
            field += "".join(code.text or "" for code in run.findall("w:instrText", nsmap))
            if (mark := run.find("w:fldChar", nsmap)) is not None:
                is_shown = mark.get(qn("w:fldCharType")) == "separate"
                field, link = "", _link_in(field) if is_shown else ""
            own = self.styles_of(run, "w:rPr/w:rStyle")
            sources = [run, *own, *inherited]
            if any(
                setting(sources, f"w:rPr/w:{name}") not in _OFF
                for name in ("strike", "dstrike", "vanish")
            ):
                continue
            signs = (_SIGNS.get(sign.get(qn("w:char")), "") for sign in run.findall("w:sym", nsmap))
            text = run.text + "".join(signs)
            is_raised = text.strip() and setting(sources, "w:rPr/w:vertAlign") == "superscript"
            fonts = (each.find("w:rPr/w:rFonts[@w:ascii]", nsmap) for each in sources)
            font = next((each.get(qn("w:ascii")) for each in fonts if each is not None), "")
            yield Run(
                "^" * bool(is_raised) + text,
                is_code=is_monospaced(font) or is_monospaced(setting(own, "w:name")),
                is_bold=setting(sources, "w:rPr/w:b") not in _OFF,
                link=link or outer_link,
            )

    def _walk(self, parent: Any, link: str) -> Iterator[tuple[Any, str]]:
        for child in parent:
            if child.tag == qn("w:r"):
                yield child, link
            elif child.tag not in _LEFT_OUT and not str(child.tag).endswith("}Fallback"):
                target = self.document.part.rels.get(child.get(qn("r:id")))
                own = target.target_ref if target else _link_in(child.get(qn("w:instr"), ""))
                yield from self._walk(child, own or link)


def setting(sources: list[Any], path: str) -> str:
    """The first that sets it decides."""
    return next(filter(None, (value(source, path) for source in sources)), "")


def _link_in(field: str) -> str:
    found = _LINK_FIELD.match(field)
    return found[1] if found else ""
