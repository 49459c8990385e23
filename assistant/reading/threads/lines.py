"""Sorts a page's lines into what people wrote and the frame around it.

Each line is first judged alone; then what repeats in the page overrules that.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from assistant.reading.threads.attributions import with_quotes
from assistant.reading.threads.frames import (
    LOG_LEVEL,
    SENTENCE,
    Frame,
    Line,
    frame_of,
    may_be_stamp,
)
from assistant.reading.threads.furniture import LIKELY, POSSIBLE, SURE, chance_of_furniture
from assistant.reading.threads.recurrence import Sorting
from assistant.reading.threads.speakers import label_in, with_speakers
from assistant.reading.times import WHEN
from assistant.text.labels import STEP, role_of_label
from assistant.text.markup import RULE, fenced_lines, plain

_LONGEST_FRAME = 160
_SURE_OF_A_NAME = 0.97  # A one-word message looks just like one.
# A table's row, a field of JSON, a tag or a numbered heading is something that was written.
_STRUCTURED = re.compile(
    r"\s*(?:\|.*\||[\"“'][\w-]+[\"”']:|<[A-Za-z]+ \w+=|[一二三四五六七八九十]、)"
)
_BANNER = re.compile(r"[-=_—]{4,}[^-=_—]{1,40}[-=_—]{4,}")


def may_have_voices(page: Sequence[str]) -> bool:
    """A quick look that spares most manuals the sorting."""
    prose = [
        line
        for line, is_code in zip(page, fenced_lines(page), strict=True)
        if line.strip() and not is_code
    ]
    if any(may_be_stamp(line[: 2 * _LONGEST_FRAME]) for line in prose):
        return True
    return sum(bool(label_in(line)) for line in prose[:200]) > max(1, len(prose[:200]) / 4)


def sorted_lines(page: Sequence[str]) -> list[Line]:
    """Without the blank ones."""
    code, numbers = fenced_lines(page), [n for n, text in enumerate(page) if text.strip()]
    # Where a blank follows every line, blanks tell nothing.
    is_airy = sum(b > a + 1 for a, b in pairwise(numbers)) > 0.9 * (len(numbers) - 1)
    lines = [
        Line(n, page[n], is_code=code[n], is_spaced=n > 0 and not (is_airy or page[n - 1].strip()))
        for n in numbers
    ]
    short = {line.number: frame_of(line.text) for line in lines if _may_frame(line)}
    repeats = Counter(frame.shape for frame in short.values())
    for n, line in enumerate(lines):
        frame = short.get(line.number)
        if not line.is_code and (RULE.match(line.text) or _BANNER.fullmatch(line.text.strip())):
            underlines = n == 1 and lines[0].number == line.number - 1
            if not lines[n - 1].text.endswith("」"):  # WeChat rules off a quote.
                lines[n] = replace(line, frame=Frame("" if underlines else "---"))
        elif frame and _is_frame(line, frame, repeats[frame.shape] > 1):
            lines[n] = replace(line, frame=frame)
        elif n and lines[n - 1].frame:
            lines[n] = replace(line, opens_post=True)
    lines = with_speakers(lines)
    is_transcript = sum(line.is_inline for line in lines) >= len(lines) / 2
    return with_quotes(lines if is_transcript else Sorting(lines, short, repeats).overruled())


def _may_frame(line: Line) -> bool:
    text = line.text
    is_short = len(text) < 3 * _LONGEST_FRAME and 0 < len(plain(text)) < _LONGEST_FRAME
    return is_short and not (
        line.is_code or STEP.match(text) or _STRUCTURED.match(text) or LOG_LEVEL.search(text)
    )


def _is_frame(line: Line, frame: Frame, repeats: bool) -> bool:
    text, is_quoted = plain(line.text), line.text.startswith(">")
    is_sentence = SENTENCE.search(WHEN.sub("", text))
    is_known = frame.means - {"bare", "answers", "comments"} and not (frame.names or is_sentence)
    if is_known or "mail" in frame.means:
        return not is_quoted or bool(frame.mark)
    if is_quoted or role_of_label(text) or (line.leads_in and not frame.is_stamp):
        return False
    chance = chance_of_furniture(text)
    has_fields = frame.when or frame.floor or frame.verb or frame.mark or re.search("[|·(（]", text)
    if frame.is_stamp and not is_sentence and (has_fields or not line.heading_level):
        is_bare = len(frame.names) < 4 and all(len(name.split()) < 4 for name in frame.names)
        is_form = repeats or (frame.verb and line.leads_in)
        return chance > LIKELY or (is_bare and bool(is_form or chance > POSSIBLE))
    if line.heading_level:
        return not frame.names and chance > SURE
    if frame.is_name:
        return chance > _SURE_OF_A_NAME
    return chance > (POSSIBLE if repeats and "X" not in frame.shape else SURE)
