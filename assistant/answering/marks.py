"""Citation marks in a model's sentence, told apart from code such as `shape[0]`."""

import re

from assistant.text.literals import literals
from assistant.text.markup import outside_code
from assistant.text.sentences import is_block

_MARK = re.compile(
    r"(?P<owner>[A-Za-z0-9_)]{0,40}) ?[\[【](?P<numbers>\d{1,3}(?:[,，、] ?\d{1,3}){0,9})[\]】](?!\()"
)
_SOURCES = r"(?:the )?(?:(?:given|provided) )?(?:passages?|sources?)(?: (?:given|provided))?(?: ?\d(?:(?:, ?| and |-)\d)*)?"
# Marks in words. The answer numbers its sources anew, so they would lead nowhere.
_IN_WORDS = re.compile(
    rf"(?:according to|based on|as (?:mentioned|stated|described) in) (?:the information (?:provided )?in )?{_SOURCES}, ?"
    rf"|,? (?:according to|as (?:mentioned|stated|described) in) {_SOURCES}(?=[.,])"
    rf"| ?\((?:passages?|sources?) ?\d[^()]{{0,20}}\)"
    rf"|^(?:{_SOURCES}|they) (?:also )?(?:state|say|explain|mention|suggest|indicate)s? that "
    r"|根据(?:提供的|以上|上述)?资料\d?[，,]",
    re.I,
)
_POINTS_AT_THEM = re.compile(r"\bthe sources\b|\b(?:steps|instructions) provided\b", re.I)
_DESCRIBES = re.compile(
    r"(?:in this article, )?(?:the (?:\w+ )?(?:sources?|passages?|article)|they)(?:, [^,]{1,40},)? (?:also )?"
    r"(?:provide|discus|describe|detail|cover|contain|offer|explain|are:|says?:)",
    re.I,
)


def take_marks(sentence: str, sources: str) -> tuple[str, list[int]]:
    """The sentence without its marks, and the numbers they held."""
    numbers: list[int] = []

    def remove(mark: re.Match[str]) -> str:
        owner = mark["owner"]
        touches = bool(owner) and mark[0][len(owner)] == "["
        is_last = not mark.string[mark.end() :].strip(" .。,，;；[]0123456789")
        if touches and (mark[0] in sources or f"{owner}[" in sources or not is_last):
            return mark[0]
        numbers.extend(int(number) for number in re.findall(r"\d+", mark["numbers"]))
        return owner

    if is_block(sentence):
        return sentence, []
    unmarked = outside_code(sentence, lambda prose: _MARK.sub(remove, prose)).strip()
    own = outside_code(unmarked, lambda prose: _IN_WORDS.sub("", prose)).strip()
    starts_later = not unmarked.startswith(own[:8]) and own.partition(" ")[0].isalpha()
    is_a_name = any(own.startswith(literal.text) for literal in literals(own[:200]))
    return own[:1].upper() + own[1:] if starts_later and not is_a_name else own, numbers


def is_about_the_sources(sentence: str) -> bool:
    """ "The sources provide guidance on this" is true, and tells the asker nothing."""
    return bool(_DESCRIBES.match(sentence) or _POINTS_AT_THEM.search(sentence))


def with_marks(sentence: str, numbers: list[int]) -> str:
    marks = "".join(f"[{number}]" for number in numbers)
    if is_block(sentence):
        return f"{sentence}\n\n{marks}"
    return f"{sentence}{marks}" if sentence.endswith(("。", "！", "？")) else f"{sentence} {marks}"
