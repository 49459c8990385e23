"""Citation marks in a model's sentence, told apart from code such as `shape[0]`."""

import re

from assistant.text.markup import outside_code
from assistant.text.sentences import is_block
from assistant.text.tokens import STOP_WORDS

_MARK = re.compile(
    r"(?P<owner>[A-Za-z0-9_)]{0,40}) ?[\[【](?P<numbers>\d{1,3}(?:[,，、] ?\d{1,3}){0,9})[\]】](?!\()"
)
_SOURCES = r"(?:the )?(?:(?:given|provided) )?(?:passages?|sources?)(?: (?:given|provided))?(?: ?\d(?:(?:, ?| and |-)\d)*)?"
# Marks in words. The answer numbers its sources anew, so they would lead nowhere.
_IN_WORDS = re.compile(
    rf"(?:according to|based on|as (?:mentioned|stated|described) in) (?:the information (?:provided )?in )?{_SOURCES}, ?"
    rf"|,? (?:according to|as (?:mentioned|stated|described) in) {_SOURCES}(?=[.,])"
    rf"| ?\((?:passages?|sources?) ?\d[^()]{{0,20}}\)"
    rf"|^{_SOURCES} (?:states?|says?|explains?|mentions?|suggests?) that |根据(?:提供的|以上|上述)?资料\d?[，,]",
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
    starts_later = own[:1] != unmarked[:1] and own.partition(" ")[0].isalpha()
    return own[:1].upper() + own[1:] if starts_later and own.split()[
        0
    ] in STOP_WORDS else own, numbers


def with_marks(sentence: str, numbers: list[int]) -> str:
    marks = "".join(f"[{number}]" for number in numbers)
    if is_block(sentence):
        return f"{sentence}\n\n{marks}"
    return f"{sentence}{marks}" if sentence.endswith(("。", "！", "？")) else f"{sentence} {marks}"
