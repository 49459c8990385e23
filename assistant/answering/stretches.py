"""Parts a passage into the stretches that an answer may show or leave out, but never cut."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from assistant.text.code import any_code_lines
from assistant.text.labels import STEP, Role, role_of_label
from assistant.text.markup import FENCE
from assistant.text.parts import DEFINITION, size_of
from assistant.text.sentences import line_sentences

_STEP = re.compile(rf" {{0,3}}(?:\d\d?[.)、）](?!\d)|[(（]\d\d?[)）]|[①-⑳]|{STEP.pattern})")
_BULLET = re.compile(r" ?[-*+•] ")
_HEADING = re.compile(r"#{2,6} .+|\*\*[^*]{1,80}\*\*[:：]?|[A-Z]{4}[A-Z /&()]{0,40}")
_WARNING = re.compile(
    r"[\s>*_⚠️]{0,8}(?:(?i:warning|caution|danger|important|attention|note)|注意(?:事项)?|警告|重要|注)[*_]{0,2}[:：!！]"
)
_LONG_PARAGRAPH = 500
_SENTENCES_SIZE, _ANNOUNCED_SIZE = 200, 450


class Kind(Enum):
    PROSE = auto()
    CODE = auto()
    STEP = auto()
    BULLET = auto()
    ENTRY = auto()
    """A table's row, or the item of one setting: it is looked up, not read through."""
    HEADING = auto()
    WARNING = auto()


@dataclass(eq=False)
class Stretch:
    kind: Kind
    start: int
    end: int
    """Offsets in the text."""
    role: Role | None = None
    section: int = 0
    needs: list["Stretch"] = field(default_factory=list)
    """Its lead-in, or its table's header."""

    @property
    def is_instruction(self) -> bool:
        return self.kind in (Kind.CODE, Kind.STEP)


def stretches_of(text: str) -> list[Stretch]:
    found: list[Stretch] = []
    role, section = None, 0
    for block in _blocks(text):
        if block.kind is Kind.HEADING:
            role, section = role_of_label(text[block.start : block.end]), section + 1
        # What a colon announces is a list or steps, even where a scraper left no marks of that.
        is_announced = bool(found) and _announces(text[found[-1].start : found[-1].end])
        for piece in _sentence_runs(
            block, text, _ANNOUNCED_SIZE if is_announced else _SENTENCES_SIZE
        ):
            piece.role, piece.section = role, section
            _attach(piece, found, text)
    return found


def _attach(piece: Stretch, found: list[Stretch], text: str) -> None:
    last = found[-1] if found else None
    if last and last.kind is piece.kind is Kind.BULLET:
        last.end = piece.end
        return
    if last and last.kind is piece.kind is Kind.ENTRY:
        is_row = text[piece.start] == "|"
        has_header = any(other.kind is Kind.ENTRY for other in last.needs)
        piece.needs = [*last.needs, last] if is_row and not has_header else last.needs
    elif last and last.kind is not Kind.HEADING and piece.kind is not Kind.HEADING:
        announces = _announces(text[last.start : last.end])
        if announces or (
            last.kind is Kind.PROSE and (piece.is_instruction or piece.kind is Kind.BULLET)
        ):
            piece.needs = [last]
    found.append(piece)


def _announces(text: str) -> bool:
    return text.rstrip("* ").endswith((":", "："))


def _blocks(text: str) -> list[Stretch]:
    blocks: list[Stretch] = []
    lines, offset, after_blank = text.split("\n"), 0, True
    for line, is_code in zip(lines, any_code_lines(lines), strict=True):
        start, offset = offset, offset + len(line) + 1
        last: Stretch | None = blocks[-1] if blocks else None
        kind = _kind_of(line, is_code)
        if line.strip() and last and _continues(last.kind, kind, line, after_blank):
            last.end = offset - 1
        elif line.strip():
            blocks.append(Stretch(kind, start, offset - 1))
        after_blank = not line.strip() or (kind is Kind.PROSE and _announces(line))
    return blocks


def _kind_of(line: str, is_code: bool) -> Kind:
    if is_code and (FENCE.match(line) or not _STEP.match(line)):
        return Kind.CODE
    if _STEP.match(line):
        return Kind.STEP
    if _WARNING.match(line):
        return Kind.WARNING
    if _HEADING.fullmatch(line.strip()) or role_of_label(line):
        return Kind.HEADING
    if DEFINITION.match(line):
        return Kind.ENTRY
    return Kind.BULLET if _BULLET.match(line) else Kind.PROSE


def _continues(above: Kind, kind: Kind, line: str, after_blank: bool) -> bool:
    if above in (Kind.STEP, Kind.BULLET, Kind.ENTRY) and line.startswith(("  ", "\t")):
        return True
    if above is kind is Kind.CODE or (above is Kind.ENTRY and not line.strip("|:- ")):
        return True
    is_quoted = above is Kind.WARNING and line.startswith(">")
    return not after_blank and (
        is_quoted or (kind is Kind.PROSE and above not in (Kind.CODE, Kind.HEADING))
    )


def _sentence_runs(block: Stretch, text: str, first_size: int) -> Iterator[Stretch]:
    """A long paragraph may be shown in part."""
    own, start = text[block.start : block.end], block.start
    kind = block.kind
    if kind in (Kind.PROSE, Kind.WARNING) and own[0] != ">" and size_of(own) > _LONG_PARAGRAPH:
        end, size = start, first_size
        for line in own.split("\n"):
            for sentence in line_sentences(line):
                end += len(sentence)
                is_whole = sentence.rstrip().endswith((".", "。", "!", "！"))
                if is_whole and size_of(text[start:end]) > size and block.end - end > 80:
                    yield Stretch(kind, start, end)
                    kind, start, size = Kind.PROSE, end, _SENTENCES_SIZE
            end += 1
    yield Stretch(kind, start, block.end)
