"""A text as the grader sees it. It shares none of the verifier's checks, and so none of its blind spots."""

import re
from functools import cached_property

from assistant.retrieval.glossary import shipped_glossary
from assistant.text.language import printable
from assistant.text.literals import Kind, bindings, literals, prepared
from assistant.text.markup import plain
from assistant.text.secrets import mask_credentials
from assistant.text.sentences import sentences
from assistant.text.tokens import keywords, name_key

_TECHNICAL = (Kind.FLAG, Kind.IDENTIFIER, Kind.PATH, Kind.VERSION)
_OF_CODE = re.compile(r"^-|[_@$]|\w\.\w|^[~.]?/|::")
_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve".split(),
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth".split(),
    list("零一二三四五六七八九十"),
)


class Text:
    def __init__(self, written: str) -> None:
        self.text = prepared(mask_credentials(printable(written)))

    @cached_property
    def sentences(self) -> list[str]:
        return [
            own
            for own in map(plain, sentences(self.text))
            if any(map(str.isalpha, own)) or own.isdigit()
        ]

    @cached_property
    def squeezed(self) -> str:
        return name_key(" ".join(self.sentences))

    @cached_property
    def meanings(self) -> set[str]:
        terms = set(keywords(self.text))
        return terms | shipped_glossary().translations(terms)

    @cached_property
    def names(self) -> list[str]:
        """Flags, identifiers, paths and versions. "3-D" and "and/or" are words."""
        found = (item.text for item in literals(self.text) if item.kind in _TECHNICAL)
        kept = (name for name in found if _OF_CODE.search(name) or f"{name}(" in self.text)
        return list(dict.fromkeys(kept))

    @cached_property
    def numbers(self) -> set[str]:
        digits = re.findall(r"(?<![A-Za-z_\d.])\d[\d,]*(?:\.\d+)*", self.text)
        said = set(re.findall(r"[a-z]+|[^\x00-\x7f]", self.text.lower()))
        spelt = (str(n) for names in _NUMBER_WORDS for n, word in enumerate(names) if word in said)
        return {number.replace(",", "") for number in digits} | set(spelt)

    @cached_property
    def values(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for binding in bindings(self.text):
            found.setdefault(bare(binding.name).lower(), set()).add(binding.value.lstrip("<>="))
        return found

    def has(self, name: str) -> bool:
        """`create_extractor` names `net.create_extractor`, and `USE_X` names `-DUSE_X`."""
        return (
            re.search(
                rf"(?:(?<=-D)|(?<![\w.])|(?<=[A-Za-z_]\.)){re.escape(bare(name))}(?!\w|\.\d)",
                self.text,
                re.A,
            )
            is not None
        )


def bare(name: str) -> str:
    return re.sub(r"^(?:-D|-+|[@$])|(?<=.)/$", "", name)
