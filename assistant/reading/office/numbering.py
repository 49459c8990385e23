"""The numbers that Word and PowerPoint show before a paragraph, and do not store."""

import re
from dataclasses import dataclass, field
from typing import Any

from docx.oxml.ns import nsmap

from assistant.reading.document import Block, Item, Paragraph

BULLET = "-"
_ROMAN = list(zip([100, 90, 50, 40, 10, 9, 5, 4, 1], "c xc l xl x ix v iv i".split(), strict=True))
_HAN = "〇一二三四五六七八九"


def in_format(number: int, form: str) -> str:
    form = form.lower()
    is_upper = "upper" in form or "uc" in form
    if not 0 < number < 100:
        return str(number)
    if "letter" in form or "alpha" in form:
        return chr(ord("A" if is_upper else "a") + (number - 1) % 26) * ((number + 25) // 26)
    if "roman" in form:
        text = ""
        for value, letters in _ROMAN:
            text, number = text + letters * (number // value), number % value
        return text.upper() if is_upper else text
    if re.search("chinese|japanese|taiwanese|ideograph|ea1", form):
        tens, ones = divmod(number, 10)
        return _HAN[tens] * (tens > 1) + "十" * (tens > 0) + _HAN[ones] * (ones > 0)
    return chr(ord("①") + number - 1) if "circle" in form and number <= 20 else str(number)


def labelled(label: str, text: str, level: int, line: int) -> Block:
    """Markdown knows "1." and "-". Any other label, such as "Step 2:" or "b)", opens the text."""
    lines = (line, line)
    if not (label and text):
        return Paragraph(text, lines=lines)
    if label == BULLET or re.fullmatch(r"\d+[.)、．]?", label):
        marker = label if label == BULLET else label.rstrip(".)、．") + "."
        return Item(marker, (Paragraph(text, lines=lines),), lines=lines)
    own = Paragraph(f"{label} {text}", lines=lines)
    return Item(BULLET, (own,), lines=lines) if level else own


def value(element: Any, path: str) -> str:
    found = None if element is None else element.find(path, nsmap)
    return "" if found is None else str(found.get(f"{{{nsmap['w']}}}val", "true"))


@dataclass
class Numbering:
    """Counts through a Word document. Lists that share a definition share its count."""

    part: Any
    counts: dict[str, dict[int, int]] = field(default_factory=dict)
    started: set[tuple[str, int]] = field(default_factory=set)

    def __post_init__(self) -> None:
        def by_id(name: str) -> dict[str, Any]:
            found = [] if self.part is None else self.part.findall(f"w:{name}", nsmap)
            return {each.get(f"{{{nsmap['w']}}}{name}Id"): each for each in found}

        self._lists, self._definitions = by_id("num"), by_id("abstractNum")

    def next_label(self, list_id: str, level: int) -> str:
        own = self._lists.get(list_id)
        form = value(self._level(own, level), "w:numFmt") or "decimal"
        if own is None or form == "bullet":
            return BULLET
        counts = self.counts.setdefault(value(own, "w:abstractNumId"), {})
        restart = value(own, f"w:lvlOverride[@w:ilvl='{level}']/w:startOverride")
        if restart and (list_id, level) not in self.started:
            counts[level] = int(restart)
        else:
            counts[level] = counts[level] + 1 if level in counts else self._start(own, level)
        self.started.add((list_id, level))
        for deeper in [other for other in counts if other > level]:
            del counts[deeper]

        def shown(place: re.Match[str]) -> str:
            other = int(place[1]) - 1
            number = counts.get(other, self._start(own, other))
            is_legal = value(self._level(own, level), "w:isLgl")
            return in_format(number, "" if is_legal else value(self._level(own, other), "w:numFmt"))

        return re.sub(r"%(\d)", shown, value(self._level(own, level), "w:lvlText")).strip()

    def _start(self, own: Any, level: int) -> int:
        return int(value(self._level(own, level), "w:start") or 1)

    def _level(self, own: Any, level: int) -> Any:
        path = f"w:lvl[@w:ilvl='{level}']"
        holders = ((own, f"*/{path}"), (self._definitions.get(value(own, "w:abstractNumId")), path))
        found = (holder.find(at, nsmap) for holder, at in holders if holder is not None)
        return next((each for each in found if each is not None), None)
