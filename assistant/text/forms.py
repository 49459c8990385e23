"""Parts a message into what is asked, its setting, and what was pasted from a program."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress

from assistant.text.code import is_code
from assistant.text.cues import asks
from assistant.text.language import han_count
from assistant.text.logs import error_in, is_log_line, log_lines
from assistant.text.markup import FENCE, IMAGE, LINK, RULE
from assistant.text.tokens import STOP_WORDS

_UNSEEN = re.compile(r"<!--.{0,2000}?-->|<img\b[^<>]{0,500}>|</?(?:details|summary)>", re.S)
_FIELD_HEADING = re.compile(r"#{1,6} +(.*)|\*\*([^*]{2,100})\*\*[:：]?|_[^_]{2,30}_")
_CHECKBOX = re.compile(r"[-*] \[[ xX]\] ")
_TITLE_TAG = re.compile(
    r"^(?:[\[【][A-Za-z\u3400-\u9fff /]{1,20}[\]】]:? *){1,3}(?=\S)|^[A-Z]{3,10}[-:] ?(?=[^\s\d])"
)
_FIELD = re.compile(r"[-*•]? ?[^:,.?!。]{1,40}:\s*(.{0,80})")
_FIRST_PERSON = re.compile(r"\b(?:I [a-z]|I'[mv]|[Mm]y |[Ww]e )")
_LONGEST_LINE = 1500
_LINES_READ = 200
_LONG_LOG = 12


@dataclass
class Parted:
    asked: list[str] = field(default_factory=list)
    """The asker's own sentences, a line each."""
    setting: list[str] = field(default_factory=list)
    """Versions, hardware and the like: lines that name things, and say nothing about them."""
    pasted: list[str] = field(default_factory=list)


def parted(text: str) -> Parted:
    """`text` is normalized. A form's own headings and boxes belong to none of the three."""
    lines = log_lines(LINK.sub(r"\1", IMAGE.sub("", _UNSEEN.sub("", text))))
    # People write above and below a log, not in the middle of it.
    lines = lines[: _LINES_READ // 2] + lines[_LINES_READ // 2 :][-_LINES_READ // 2 :]
    found, pasted = Parted(), _pasted_lines(lines)
    headings: list[str] = []
    for number, line in enumerate(lines):
        bare = line.strip()
        if FENCE.match(bare) or RULE.match(bare) or _CHECKBOX.match(bare):
            continue
        if heading := _FIELD_HEADING.fullmatch(bare):
            is_title = number == 0 and bare.startswith("# ")
            (found.asked if is_title else headings).append(heading[1] or heading[2] or "")
        elif number == 0 and _is_cut_off(bare, compress(lines[1:], pasted[1:])):
            found.pasted.append(bare)
        elif number == 0 and (title := _title(bare, is_alone=len(lines) == 1)):
            found.asked.append(title)
        elif pasted[number]:
            found.pasted.append(bare)
        else:
            (found.asked if _is_sentence(bare) else found.setting).append(bare)
    found.asked = list(dict.fromkeys(found.asked))
    # Under a form's heading, what is asked may be a few words and no sentence.
    if not found.asked and found.setting and not _FIELD.fullmatch(found.setting[0]):
        found.asked.append(found.setting.pop(0))
    if not (found.asked or found.pasted):
        found.asked, found.setting = found.setting or headings, []
    return found


def _title(line: str, is_alone: bool) -> str:
    """A message's first line is its subject, even without a verb, unless a program wrote it."""
    error = error_in(line)
    bare = line if error and error.strength > 1 and line.isascii() else _TITLE_TAG.sub("", line)
    is_output = not is_alone and (is_log_line(bare) or is_code(bare)) and not _is_personal(bare)
    return "" if is_output or len(bare) > _LONGEST_LINE else bare


def _is_cut_off(first: str, log: Iterable[str]) -> bool:
    """A log that was copied from the middle of a line opens with the end of one like its others."""
    end = re.sub(r"\d", "", first)
    return bool(end) and sum(re.sub(r"\d", "", line).rstrip().endswith(end) for line in log) > 1


def _pasted_lines(lines: list[str]) -> list[bool]:
    """Programs write whole sentences too: inside a long log, only a personal one is the asker's."""
    pasted = [_is_pasted(line) for line in lines]
    inside = [number for number, is_pasted in enumerate(pasted) if is_pasted]
    if len(inside) >= _LONG_LOG:
        for number in range(inside[0], inside[-1]):
            pasted[number] |= not _is_personal(lines[number])
    return pasted


def _is_pasted(line: str) -> bool:
    if len(line) > _LONGEST_LINE or is_code(line) or (is_log_line(line) and han_count(line) < 8):
        return not (_is_sentence(line, 4) and len(line) <= _LONGEST_LINE and _is_personal(line))
    error = error_in(line)
    if error is None or len(error.text) < 0.6 * len(line) or _is_personal(line):
        return False
    return error.strength != 1 or not _is_sentence(line, 3)


def _is_personal(line: str) -> bool:
    return han_count(line) > 3 or asks(line) or _FIRST_PERSON.search(line) is not None


def _is_sentence(line: str, grammar_words: int = 2) -> bool:
    if named := _FIELD.fullmatch(line):
        line = named[1]
    grammar = sum(word.strip(",.?!") in STOP_WORDS for word in line.lower().split())
    return han_count(line) > 2 * grammar_words or grammar >= grammar_words or asks(line)
