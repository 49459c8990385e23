"""A text taken apart once, so that many sentences can be held against it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from assistant.records import Passage
from assistant.retrieval.glossary import shipped_glossary
from assistant.text.injections import without_injections
from assistant.text.language import HAN, printable
from assistant.text.literals import (
    VERSION,
    Kind,
    atoms,
    bindings,
    kind_of,
    number_and_unit,
    prepared,
)
from assistant.text.markup import one_line, plain
from assistant.text.secrets import mask_credentials
from assistant.text.sentences import clauses, sentences
from assistant.text.tokens import keywords, name_key

_NUMBER_WORDS = {
    word: str(number)
    for words in (
        "零 一 二 三 四 五 六 七 八 九 十",
        "zero one two three four five six seven eight nine ten eleven twelve",
        "〇 单 两",
    )
    for number, word in enumerate(words.split())
}
_NOT_CODE = re.compile(rf"[{HAN}。、“”「」`]+")
BREAK = "¦"
_QUESTION_CHARS = 8000
_TOPIC_CHARS = 160


def code_form(line: str) -> str:
    """A line with the spacing that does not matter removed, and prose turned into breaks."""
    line = " ".join(_NOT_CODE.sub(f" {BREAK} ", line.replace("‘", "'")).split()).removeprefix("$ ")
    return re.sub(r"(?<=[(\[{,]) | (?=[)\]},])", "", line.replace(" = ", "="))


class Wording:
    def __init__(self, text: str) -> None:
        self.text = prepared(text)

    @cached_property
    def sentences(self) -> list[str]:
        return sentences(plain(self.text))

    @cached_property
    def clauses(self) -> list[str]:
        return [clause for sentence in self.sentences for clause in clauses(sentence)]

    @cached_property
    def terms(self) -> set[str]:
        return set(keywords(self.text))

    @cached_property
    def pairs(self) -> set[str]:
        """Terms that stand side by side."""
        return {" ".join(pair) for pair in pairwise(keywords(self.text))}

    @cached_property
    def meanings(self) -> set[str]:
        """The terms, with their synonyms in either language."""
        return self.terms | shipped_glossary().translations(self.terms)

    @cached_property
    def squeezed(self) -> str:
        """Only the letters and digits, to tell a copy however it is marked up."""
        return name_key("".join(self.sentences))

    @cached_property
    def code_lines(self) -> list[str]:
        joined = re.sub(r" *\\\n", " ", self.text)
        return [code_form(line) for line in joined.split("\n") if line.strip()]

    @cached_property
    def atoms(self) -> set[str]:
        return {atom for atom, _ in atoms(self.text)}

    @cached_property
    def forms(self) -> set[str]:
        """Each atom, and the shorter ways of naming it that change nothing."""
        return {form for atom in self.atoms for form in _forms(atom)}

    @cached_property
    def folded_forms(self) -> set[str]:
        pieces = {piece for atom in self.atoms for piece in re.split(r"[-_./]", atom)}
        return {form.lower() for form in self.forms | pieces}

    @cached_property
    def numbers(self) -> dict[str, set[str]]:
        """Each number, with the units written after it."""
        found: dict[str, set[str]] = defaultdict(set)
        for atom, start in atoms(self.text):
            pieces = [atom] if kind_of(atom) is Kind.NUMBER else re.split(r"[-~/x*]", atom)
            for piece in pieces:
                if kind_of(piece) is Kind.NUMBER:
                    number, unit = number_and_unit(piece)
                    after = re.match(r" ([A-Za-z]{1,7})\b", self.text[start + len(atom) :][:10])
                    found[number].add(unit or (after[1].lower() if after else ""))
        for word in re.findall(r"[a-z]+|[^\x00-\x7f]", self.text.lower()):
            if word in _NUMBER_WORDS:
                found[_NUMBER_WORDS[word]].add("")
        return dict(found)

    @cached_property
    def values(self) -> dict[str, set[str]]:
        """The values given to each name."""
        found: dict[str, set[str]] = defaultdict(set)
        for binding in bindings(self.text):
            for name in _forms(binding.name):
                found[name.lower()].add(binding.value)
        return dict(found)


@dataclass(frozen=True)
class Evidence:
    source: Wording
    question: Wording
    """What was asked, now or in the thread. Its words may be repeated but prove nothing."""
    topic: str
    """What the source replies to, in a line."""

    @classmethod
    def of(cls, passage: Passage, question: str, extract: str | None = None) -> "Evidence":
        questions = (text[-_QUESTION_CHARS:] for text in (passage.question, question))
        asked = "\n".join([*passage.trail, passage.title, *questions])
        return cls(
            Wording(without_injections(extract or passage.body)),
            Wording(asked),
            one_line(passage.title, _TOPIC_CHARS),
        )

    @classmethod
    def from_text(cls, source: str, question: str) -> "Evidence":
        source, question = (
            mask_credentials(printable(text)) for text in (source, question[-_QUESTION_CHARS:])
        )
        unnumbered = re.sub(r"(?m)^\[\d{1,2}\] ", "", source)
        return cls(
            Wording(without_injections(unnumbered)),
            Wording(question),
            one_line(question, _TOPIC_CHARS),
        )


def _forms(atom: str) -> set[str]:
    forms = {atom, atom.rstrip("/")}
    if atom.startswith("-D") or (atom.startswith("--") and "_" in atom):
        forms.add(atom[2:])
    elif atom[0] in "@$":
        forms.add(atom[1:])
    if kind_of(atom) is not Kind.NUMBER:
        forms.update(VERSION.findall(atom))
    if not VERSION.fullmatch(atom) and "://" not in atom:
        steps = list(re.finditer(r"[/\\]|::|->|\.(?=[A-Za-z_])", atom))[-6:]
        forms.update(atom[step.end() :] for step in steps)
        if steps and "/" not in atom:
            forms.update(re.split(r"::|->|\.(?=[A-Za-z_])", atom))
    return forms - {""}
