"""Splits Chinese and English prose into sentences. A code block is one unit."""

import re

from assistant.text.markup import FENCE, INLINE_CODE, fenced_lines

_MARKS = r"(?: ?[\[【]\d{1,2}(?:[,，] ?\d{1,2}){0,5}[\]】]){0,6}"
_END = re.compile(
    rf"[。！？]+[”’」）)]?{_MARKS}"
    rf"|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<![ .])[.!?][\"')*]{{0,2}}{_MARKS}(?=\s+[^\s\[【])"
)
_LIST_NUMBER = re.compile(r"\s*(?:\d{1,2}|[a-z])\.")
_CLAUSE_END = re.compile(r"[，；;：]|[,:]\s|,(?=[^\x00-\x7f])|(?<=[^\x00-\x7f]),")


def line_sentences(line: str) -> list[str]:
    """The sentences of one line. Joined, they give the line back."""
    shielded = INLINE_CODE.sub(lambda code: "x" * len(code[0]), line)
    pieces, start = [], 0
    for end in _END.finditer(shielded):
        if not _LIST_NUMBER.fullmatch(line, start, end.end()):
            pieces.append(line[start : end.end()])
            start = end.end()
    return [*pieces, line[start:]] if line[start:] else pieces


def split_sentences(text: str) -> list[str]:
    """Sentences and whole code blocks, each with the white space that came before it."""
    lines = text.split("\n")
    units: list[str] = []
    gap, block_open = "", False
    for line, is_code in zip(lines, fenced_lines(lines), strict=True):
        if is_code and block_open:
            units[-1] += "\n" + line
            fence = FENCE.match(line)
            block_open = not (fence and not fence[2].strip())
        elif is_code or line.strip():
            first, *rest = [line] if is_code else line_sentences(line.rstrip())
            units += [gap + first, *rest]
            block_open = is_code
        else:
            gap += "\n"
            continue
        gap = "\n"
    return units


def sentences(text: str) -> list[str]:
    return [unit.strip() for unit in split_sentences(text) if unit.strip()]


def clauses(sentence: str) -> list[str]:
    return [part.strip() for part in _CLAUSE_END.split(sentence) if part.strip()]


def is_block(unit: str) -> bool:
    return FENCE.match(unit.strip().partition("\n")[0]) is not None
