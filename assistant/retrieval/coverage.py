"""What a question names that a passage does not cover. Each doubt is weighed; none is a veto."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from assistant.retrieval.glossary import phrase_of
from assistant.retrieval.keywords import message_tokens, rarity
from assistant.retrieval.question import Question, without_purpose
from assistant.retrieval.ranking import Candidate, Search
from assistant.retrieval.signatures import ABOUT_OWN_DATA, ErrorMatch, match_error
from assistant.text.cues import specific_words
from assistant.text.language import language_of, normalize
from assistant.text.literals import VERSION, Kind, atoms, kind_of
from assistant.text.opposites import asks_the_reverse
from assistant.text.tokens import content_words, terms_of, words

ERROR_CODE = re.compile(
    r"\b[A-Z]{2,8}-?\d{3,}(?:-\d{3,})?[A-Z]?\b|(?<![\w.-])0\d{5,}\b"
    r"|(?i:(?:error|errno|code|failed|错误码)[ :(=]{0,3})(-?\d{1,7})(?![\w.])",
    re.A,
)
_CODE_NAME = re.compile(r"[A-Za-z]_\w|[a-z][A-Z][a-z]+[A-Z]|^[a-z]{2,}[A-Z][a-z]|^--\w")
_ASKS_ABOUT_VERSION = re.compile(
    r"版本|支持|兼容|适配|对应|搭配|\b(?:version|support|compatib|tag|requir)", re.I
)
_OWN_THINGS = re.compile(r"\b(?:on|in|with) (?:my|our)(?: [A-Z][\w-]*)+")
_SAME_ERROR = 0.4
_FEW_WORDS = 6
_RARE_WORDS = 4
_UNLIKE_WORDS, _SYNONYMS = 0.45, 0.6
_STEM_CHARS, _ENDINGS = 4, ("ing", "ion", "ment", "ate", "ed")


@dataclass(frozen=True)
class Gap:
    kind: str
    """A key of the messages' table of reasons."""
    subject: str = ""


@dataclass(frozen=True)
class Doubt:
    gap: Gap
    size: float = 1


class Coverage:
    def __init__(self, question: Question, candidate: Candidate, search: Search) -> None:
        self._question, self._candidate, self._search = question, candidate, search

    def doubts(self) -> dict[str, Doubt]:
        """By the name of the gate's signal."""
        found = {
            "other_product" if self._is_about_the_product() else "other_tool": self._product(),
            "other_code": self._code(),
            "other_version": self._version(),
            "other_subject": self._subject() or self._reverse(),
            "other_error": self._error(),
            "identifier_missing": self._identifier(),
            "foreign_name": self._foreign_name(),
        }
        return {name: doubt for name, doubt in found.items() if doubt}

    def unknown_asked(self) -> float:
        """Of the weight of the sentences that ask, the words that no page at all has."""
        asked, concepts = specific_words(self._question.essence), self._candidate.concepts
        own = [concept for concept in concepts if concept.word in asked] or concepts
        return sum(c.weight for c in own if not c.forms) / (sum(c.weight for c in own) or 1)

    def title_missing(self) -> float:
        """A title that tells of things that the question lacks is about another problem."""
        candidate, title = self._candidate, self._candidate.passage.title
        if language_of(title + candidate.best_part.text) != self._question.language:
            return 0
        forms = {term for c in candidate.concepts for phrase, _ in c.forms for term in phrase}
        missing = specific_words(title) - forms - content_words(self._question.text[:3000])
        return min(sum(rarity(self._search.snapshot, term) for term in missing) / _RARE_WORDS, 1)

    @cached_property
    def _written(self) -> str:
        passage = self._candidate.passage
        entry = [
            p.text for p in self._search.snapshot.entry_of(passage) if p.trust is passage.trust
        ]
        own = [*passage.trail, passage.title, passage.question, *entry]
        return normalize("\n".join(own)).replace("\\", "")

    def _has(self, literal: str) -> bool:
        whole = rf"(?<![a-z0-9]){re.escape(literal)}(?![a-z0-9])"
        return re.search(whole, self._written, re.I) is not None

    def _is_mentioned(self, word: str) -> bool:
        return any(any(self._search.snapshot.files_with(term)) for term in phrase_of(word)[:1])

    def _absent(self, name: str) -> Gap:
        is_elsewhere = self._is_mentioned(name) and " " not in name
        return Gap("uncovered" if is_elsewhere else "unmentioned", name)

    @cached_property
    def _focus(self) -> float:
        """In a few words, each is what is asked about. In many, most are the setting."""
        return min(_FEW_WORDS / (len(specific_words(self._question.subject)) or 1), 1)

    def _is_about_the_product(self) -> bool:
        """It opens the message, or has pages of its own. Any other may just be the setting."""
        question, search = self._question, self._search
        with_pages = set(map(search.products.named, search.snapshot.products()))
        return any(
            question.prose.startswith(name) or (product in with_pages and name in question.essence)
            for name, product in question.names.items()
        )

    def _product(self) -> Doubt | None:
        question, own = self._question, self._candidate.products
        # A log names every library that it passes through.
        asked = {product for name, product in question.names.items() if name in question.prose}
        if not asked or own & (question.products | question.hints):
            return None
        spellings = [
            name for product in sorted(asked) for name in self._search.products.spellings(product)
        ]
        if any(map(self._has, spellings)):
            return None
        is_known = any(map(self._is_mentioned, spellings))
        gap = Gap("other_product" if is_known else "unmentioned", spellings[0])
        return Doubt(gap) if own or not is_known else None

    def _code(self) -> Doubt | None:
        """The passage is about codes of the same family, and about none of the asker's."""
        asked = [
            c for c in ERROR_CODE.finditer(self._question.topic) if c[1] not in ("0", "1", "-1")
        ]
        if any(self._has(code[1] or code[0]) for code in asked):
            return None
        families = {_family(code) for code in ERROR_CODE.finditer(self._written)}
        other = next((code[0] for code in asked if _family(code) in families), None)
        return Doubt(self._absent(other)) if other else None

    def _version(self) -> Doubt | None:
        """A version that is asked about, and not one that describes the set-up."""
        question = self._question
        covered = VERSION.findall(self._written)
        for sentence in question.asking or [question.opening]:
            versions = VERSION.findall(sentence) if _ASKS_ABOUT_VERSION.search(sentence) else []
            for version in versions:
                if not any(_covers(own, version) for own in covered):
                    return Doubt(Gap("uncovered", version), self._focus)
        return None

    @cached_property
    def error_match(self) -> ErrorMatch:
        return match_error(self._question, self._candidate.stored, self._search.snapshot)

    def _subject(self) -> Doubt | None:
        """The same message about another attribute, module or library is another problem."""
        name = self.error_match.other_subject
        return Doubt(self._absent(name)) if name else None

    def _reverse(self) -> Doubt | None:
        action = asks_the_reverse(
            self._question.essence, self._candidate.passage.title, self._written
        )
        return Doubt(Gap("uncovered", action), self._focus) if action else self._substitute()

    def _substitute(self) -> Doubt | None:
        """The title is the question but for one word, such as "delete" for "rename"."""
        asked, titled = (
            {term: word for word in words(text[:200]) for term in specific_words(word)}
            for text in (self._question.subject, self._candidate.passage.title)
        )
        ours, theirs = asked.keys() - titled.keys(), titled.keys() - asked.keys()
        if not (len(ours) == len(theirs) == 1 < len(asked)) or ours & {
            *self._candidate.words.matched
        }:
            return None
        if [term in ours for term in asked] != [term in theirs for term in titled]:
            return None  # Each has a word more, in another place.
        own, other = asked[ours.pop()].lower(), titled[theirs.pop()].lower()
        vectors = self._search.embedder.embed([own, other])
        # A prefix turns a word round, as in "import" and "export", and hardly moves its vector.
        is_turned = own[-_STEM_CHARS:] == other[-_STEM_CHARS:] and not own.endswith(_ENDINGS)
        likeness = 0 if is_turned else self._search.scale.likeness(vectors[0] @ vectors[1])
        size = min((_SYNONYMS - likeness) / (_SYNONYMS - _UNLIKE_WORDS), 1)
        return Doubt(Gap("uncovered", own), size) if size > 0 else None

    def _error(self) -> Doubt | None:
        error, share = self._question.error, self.error_match.share
        if (
            not (error and self._question.quotes_an_error)
            or len(message_tokens(error.signature)) < 3
        ):
            return None
        gap = Gap("other_error", error.text) if share < _SAME_ERROR else Gap("unsure")
        # If the asker's own words are the passage's title, the log is only their setting.
        return Doubt(gap, (1 - share) * (1 - self._candidate.signals["title"]))

    @cached_property
    def identifiers(self) -> dict[str, bool]:
        """The question's identifiers and error codes, and whether the passage has each."""
        subject = self._question.subject
        named = [*self._code_names(subject), *(code[0] for code in ERROR_CODE.finditer(subject))]
        return {name: self._has(name) or self._has(name.split(".")[-1]) for name in named[:20]}

    def _code_names(self, text: str) -> Iterator[str]:
        for atom, _ in atoms(text):
            if kind_of(atom) in (Kind.IDENTIFIER, Kind.NAME, Kind.FLAG) and _CODE_NAME.search(atom):
                if not (atom.endswith(("Error", "Exception")) or self._search.products.named(atom)):
                    yield atom.lstrip("-_")

    def _identifier(self) -> Doubt | None:
        error = self._question.error
        if error and (self.error_match.is_template or ABOUT_OWN_DATA.search(error.text)):
            return None
        absent = [name for name, is_held in self.identifiers.items() if not is_held]
        size = self._focus * len(absent) / (len(self.identifiers) or 1)
        return Doubt(self._absent(absent[0]), size) if absent else None

    def _foreign_name(self) -> Doubt | None:
        """A name that no page of the passage's product mentions."""
        question = self._question
        text = _OWN_THINGS.sub(" ", question.unnamed(without_purpose(question.essence)))
        if question.error and question.quotes_an_error:
            text = text.replace(question.error.signature, " ")
        names = (word for n, word in enumerate(words(text)[:60]) if self._is_name(word, n))
        name = next(filter(self._is_foreign, names), None)
        kind = "unmentioned_for_product" if question.products else "uncovered"
        # Beside an error that the passage has, any other name is the setting.
        size = self._focus * (1 - self.error_match.share)
        return Doubt(Gap(kind, name), size) if name else None

    def _is_name(self, word: str, position: int) -> bool:
        # With a digit, it is a model of hardware or the like: the setting.
        if not (word.isascii() and specific_words(word)) or re.search(r"\d", word):
            return False
        stands_out = re.search(r".[A-Z_]", word) or (position and word[0].isupper())
        return (
            word[0].isalpha()
            and len(word) > 2
            and bool(stands_out or self._question.language == "zh")
        )

    def _is_foreign(self, word: str) -> bool:
        terms, search = terms_of(word)[:1], self._search
        if not terms or terms[0] in self._candidate.words.matched or self._has(word):
            return False
        synonyms = search.glossary.synonyms(terms)
        forms = [*terms, *(other[0] for other in synonyms if len(other) == 1)]
        files = (file for form in forms for file in search.snapshot.files_with(form))
        return not any(
            search.owner_of(*file) in (*self._candidate.products, None) for file in files
        )


def _family(code: re.Match[str]) -> str:
    return "number" if code[1] else re.sub(r"[\d-].*", "", code[0])


def _covers(own: str, version: str) -> bool:
    is_in_series = own.endswith("x") and version.startswith(own.removesuffix("x"))
    return is_in_series or f"{own}.".startswith(f"{version}.")
