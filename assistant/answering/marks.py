"""Citation marks in a model's sentence, told apart from code such as `shape[0]`."""

import re

from assistant.text.markup import outside_code
from assistant.text.sentences import is_block

_MARK = re.compile(
    r"(?P<owner>[A-Za-z0-9_)]{0,40}) ?[\[【](?P<numbers>\d{1,3}(?:[,，、] ?\d{1,3}){0,9})[\]】](?!\()"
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
    return outside_code(sentence, lambda prose: _MARK.sub(remove, prose)).strip(), numbers


def with_marks(sentence: str, numbers: list[int]) -> str:
    marks = "".join(f"[{number}]" for number in numbers)
    if is_block(sentence):
        return f"{sentence}\n\n{marks}"
    return f"{sentence}{marks}" if sentence.endswith(("。", "！", "？")) else f"{sentence} {marks}"
