"""Sorts a page's lines into what people wrote and the frame around it, by what repeats."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from assistant.reading.threads.frames import Frame, frame_of, may_be_stamp
from assistant.reading.threads.furniture import chance_of_furniture
from assistant.reading.times import WHEN
from assistant.text.labels import STEP, role_of_label
from assistant.text.logs import is_log_line
from assistant.text.markup import RULE, fenced_lines, plain
from assistant.text.tokens import name_key

_LONGEST_FRAME = 160
_SURE, _LIKELY, _POSSIBLE = 0.85, 0.5, 0.2
_SPEAKER = re.compile(r"(?P<head>[^:：\t]{1,80}?)(?:[:：]\**|(?<=\w)>|\t(?!.*\t)|(?<=⏱)[\])]? (?=[^:：]*$))\s*(?=\S)")
_SIGNATURE = re.compile(r"\s[–—]\s?(?=[^–—]{5,80}$)")
_BANNER = re.compile(r"[-=_—]{4,}[^-=_—]{1,40}[-=_—]{4,}")
_SENTENCE = re.compile(r"[，。？！；?!;=`]|\w[,.] \w+ \w+ \w|[a-z]\.$")


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    frame: Frame | None = None
    """None for what a person wrote."""
    is_spaced: bool = False
    """A blank line stands above it."""
    is_inline: bool = False
    """It shares a line of the file with its post."""

    @property
    def is_rule(self) -> bool:
        return self.frame is not None and self.frame.shape == "---"

    @property
    def is_stamp(self) -> bool:
        return self.frame is not None and self.frame.is_stamp

    @property
    def is_prose(self) -> bool:
        return self.frame is None and bool(_SENTENCE.search(self.text)) and not self.heading_level

    @property
    def is_short(self) -> bool:
        text = plain(self.text)
        is_label = text.endswith((":", "：")) or role_of_label(text)
        return len(text.encode()) < 40 and not (_SENTENCE.search(text) or is_label)

    @property
    def heading_level(self) -> int:
        return len(found[1]) if (found := re.match(r"(#{1,6}) ", self.text)) else 0


def may_have_voices(page: Sequence[str]) -> bool:
    """A quick look that spares most manuals the sorting."""
    short = [line for line, is_code in zip(page, fenced_lines(page), strict=True) if line.strip() and not is_code]
    labels = sum(bool(_SPEAKER.match(line[:40])) for line in short)
    return labels > max(1, len(short) / 4) or any(may_be_stamp(line[:_LONGEST_FRAME]) for line in short)


def sorted_lines(page: Sequence[str]) -> list[Line]:
    """Without the blank ones."""
    code = fenced_lines(page)
    lines = [Line(n, text, is_spaced=n > 0 and not page[n - 1].strip()) for n, text in enumerate(page) if text.strip()]
    if sum(line.is_spaced for line in lines) > 0.9 * (len(lines) - 1):  # Then the blanks tell nothing.
        lines = [replace(line, is_spaced=False) for line in lines]
    frames = {line.number: frame_of(line.text) for line in lines if not code[line.number] and _may_frame(line.text)}
    repeats = Counter(frame.shape for frame in frames.values())
    for position, line in enumerate(lines):
        frame = frames.get(line.number)
        if not code[line.number] and (RULE.match(line.text) or _BANNER.fullmatch(line.text.strip())):
            underlines = position == 1 and lines[0].number == line.number - 1
            if not lines[position - 1].text.endswith("」"):  # WeChat rules off a quote.
                lines[position] = replace(line, frame=Frame("" if underlines else "---"))
        elif frame and _is_frame(line, frame, repeats[frame.shape] > 1):
            lines[position] = replace(line, frame=frame)
    lines = _with_speakers(lines, code)
    _take_in_columns(lines, frames)
    _take_in_neighbours(lines, frames)
    _give_back_to_bodies(lines, repeats)
    _find_quotes(lines)
    return lines


def _may_frame(text: str) -> bool:
    return len(text) < 3 * _LONGEST_FRAME and 0 < len(plain(text)) < _LONGEST_FRAME and not STEP.match(text)


def _is_frame(line: Line, frame: Frame, repeats: bool) -> bool:
    text = plain(line.text)
    if "mail" in frame.says or (frame.says and not frame.names and "bare" not in frame.says and len(frame.shape) < 50 and not _SENTENCE.search(text)):
        return True
    if line.text.startswith(">") and not frame.mark:
        return False
    if (role_of_label(text) and not frame.mark) or (text.endswith((":", "：")) and not frame.is_stamp):
        return False
    chance = chance_of_furniture(text)
    if frame.is_stamp and not _SENTENCE.search(WHEN.sub("", text)):
        is_bare = len(frame.names) < 3 and all(len(name.split()) < 4 for name in frame.names)
        return chance > _LIKELY or (is_bare and (repeats or chance > _POSSIBLE) and not is_log_line(WHEN.sub("", text)))
    return chance > (_POSSIBLE if repeats and "X" not in frame.shape else _SURE) and not (frame.is_name and chance < 0.97)


def _speaker(line: Line) -> tuple[str, str] | None:
    """The label and the message, where both share the line."""
    text = line.text.removeprefix("> ")
    found = _SPEAKER.match(WHEN.sub(lambda when: "⏱" * len(when[0]), text[:200]))
    head = text[: found.end("head")] if found else ""
    frame = frame_of(head)
    is_label = frame.names and len(" ".join(frame.names).split()) < 4 and len(frame.names[0]) < 26
    if not (found and is_label) or _SENTENCE.search(head) or role_of_label(head) or is_log_line(WHEN.sub("", head)):
        return None
    return None if head.startswith(("#", "- ", " ", "|", "回复", "引用", "「", "Reply")) or text[found.end() :].startswith("//") else (head, text[found.end() :])


def _with_speakers(lines: list[Line], code: list[bool]) -> list[Line]:
    """Parts "name: message". Between bylines, only a known author or a dated label speaks."""
    labels = {n: found for n, line in enumerate(lines) if not code[line.number] and (found := _speaker(line))}
    labels = {n: found for n, found in labels.items() if not (lines[n].frame and "mail" in frame_of(lines[n].text).says)}
    stamps = [line for n, line in enumerate(lines) if line.is_stamp and n not in labels]
    authors = {name for line in lines if line.frame and len(stamps) > 1 for name in line.frame.names}
    heads = [frame_of(head) for head, _ in labels.values()]
    usual = max(Counter(head.shape for head in heads).values(), default=0)
    is_transcript = len({head.names[0] for head in heads}) > 1 and usual > max(len(stamps), 0.25 * len(lines))

    def parted(position: int, line: Line) -> Iterator[Line]:
        signature = None if line.frame or code[line.number] else _SIGNATURE.search(line.text)
        signed = frame_of(line.text[signature.end() :]) if signature else None
        head, message = labels.get(position, ("", ""))
        frame = frame_of(head)
        if signature and signed and signed.when and signed.is_signed and stamps:
            head, frame, message = line.text[signature.end() :], signed, line.text[: signature.start()]
        elif not head or not (is_transcript or (not line.frame and (frame.names[0] in authors or "asker" in frame.says))):
            yield line
            return
        yield replace(line, text=head, frame=frame, is_inline=True)
        yield Line(line.number, message, is_inline=True)

    return [piece for position, line in enumerate(lines) for piece in parted(position, line)]


def _take_in_columns(lines: list[Line], frames: dict[int, Frame]) -> None:
    """What stands at the same distance above every unsigned time is part of its header."""
    shapes = Counter(line.frame.shape for line in lines if line.frame and line.frame.when and not line.frame.is_signed)
    shape, count = next(iter(shapes.most_common(1)), ("", 0))
    places = [n for n, line in enumerate(lines) if line.frame and line.frame.shape == shape]
    for distance in range(1, 4) if count > 1 else ():
        column = [n - distance for n in places if n >= distance]
        loose = [n for n in column if not lines[n].frame]
        if not all(lines[n].number in frames and lines[n].is_short and not lines[n + 1].is_spaced and not (n and lines[n - 1].is_stamp) for n in loose):
            return
        for n in loose:
            lines[n] = replace(lines[n], frame=frames[lines[n].number])


def _take_in_neighbours(lines: list[Line], frames: dict[int, Frame]) -> None:
    """A name or a rank looks like any short line, and is told by where it stands."""
    levels = {line.heading_level for line in lines if line.is_stamp or (line.frame and line.frame.mark)} - {0}
    for position in reversed(range(1, len(lines))):
        line, frame = lines[position], frames.get(lines[position].number)
        if line.frame or line.is_inline or not frame or line.text.startswith(">"):
            continue
        text, above, below = plain(line.text), lines[position - 1], lines[position + 1 : position + 9]
        header = [next_line.frame for next_line in _frames_from(below)]
        stamp = next((found for found in header if found.is_stamp), None)
        is_named = any(found.is_name or found.is_byline for found in header)
        names_a_stamp = stamp and frame.is_name and not is_named and not below[0].is_spaced
        # No post ends before its header does.
        is_in_header = above.frame and header and not stamp and len(header) < len(below) and not any(f.shape == "---" for f in header)
        stands_apart = line.is_spaced or above.frame or header
        is_likely = chance_of_furniture(text) > _LIKELY and stands_apart and not above.text.endswith((":", "："))
        if line.heading_level in levels or (frame.mark and not frame.names and (header or not below)) or (line.is_short and (names_a_stamp or is_in_header or is_likely)):
            lines[position] = replace(line, frame=frame)


def _frames_from(lines: Sequence[Line]) -> Iterator[Line]:
    for line in lines:
        if not line.frame:
            return
        yield line


def _give_back_to_bodies(lines: list[Line], repeats: Counter[str]) -> None:
    """Between two bylines of one shape stands a message, however much it looks like a button."""
    stamps = [n for n, line in enumerate(lines) if line.frame and line.frame.when]
    for first, second in pairwise(stamps):
        above, below, between = lines[first].frame, lines[second].frame, lines[first + 1 : second]
        if above and below and above.shape == below.shape and all(line.frame for line in between):
            odd = [line for line in between[:2] if line.frame and not line.frame.says and not line.is_rule]
            odd = [line for line in odd if line.frame and (line.frame.shape == "X" or repeats[line.frame.shape] < 2)]
            if odd and (above.is_signed or len(between) > 1):
                lines[first + 1 + between.index(odd[0])] = replace(odd[0], frame=None)


def _find_quotes(lines: list[Line]) -> None:
    """ "Ada wrote:" over words that the page has had already is a quote, not another post."""
    said, is_quoting = "", False
    for position, (line, following) in enumerate(pairwise([*lines, Line(0, "")])):
        if line.frame is None:
            words = name_key(line.text)
            is_quoting = is_quoting and words in said
            lines[position] = replace(line, text=f"> {line.text.lstrip('> ')}") if is_quoting else line
            said = said[-20_000:] + words
            continue
        is_repeat = len(words := name_key(following.text)) > 5 and words in said and not following.frame
        is_inside = position > 0 and not lines[position - 1].is_rule and not line.heading_level
        is_quoting = bool(line.frame.verb) and is_inside and (is_repeat or (following.text.startswith(">") and bool(line.frame.when) and line.text.rstrip().endswith((":", "："))))
        if is_quoting:
            lines[position] = Line(line.number, "", is_spaced=line.is_spaced)
