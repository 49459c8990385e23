"""What a question asks about that a passage does not cover. Any one of these rules it out."""

import re
from dataclasses import dataclass
from functools import cached_property

from assistant.retrieval.glossary import phrase_of
from assistant.retrieval.keywords import message_tokens
from assistant.retrieval.question import Question
from assistant.retrieval.ranking import Candidate, Search
from assistant.retrieval.signatures import ABOUT_OWN_DATA, ErrorMatch, match_error
from assistant.text.cues import specific_words
from assistant.text.language import normalize
from assistant.text.literals import VERSION, Kind, atoms, kind_of
from assistant.text.tokens import terms_of, words

_ERROR_CODE = re.compile(
    r"\b[A-Z]{2,8}-\d{3,}\b|(?<![\w.-])0\d{5,}\b"
    r"|(?i:(?:error|errno|code|failed|错误码)[ :(=]{0,3})(-?\d{1,7})(?![\w.])",
    re.A,
)
_ASKS_ABOUT_VERSION = re.compile(
    r"版本|支持|兼容|适配|对应|搭配|\b(?:version|support|compatib|tag|requir)", re.I
)
_SAME_ERROR = 0.4
_WHOLE_MESSAGE = 0.9


@dataclass(frozen=True)
class Gap:
    kind: str
    """A key of the messages' table of reasons."""
    subject: str = ""


class Coverage:
    def __init__(self, question: Question, candidate: Candidate, search: Search) -> None:
        self._question, self._candidate, self._search = question, candidate, search

    @cached_property
    def _text(self) -> str:
        passage = self._candidate.passage
        entry = [
            p.text for p in self._search.snapshot.entry_of(passage) if p.trust is passage.trust
        ]
        own = [*passage.trail, passage.title, passage.question, *entry]
        return normalize("\n".join(own)).replace("\\", "").lower()

    def gap(self) -> Gap | None:
        if self._candidate.passage.problem_lost:
            return Gap("lost")
        checks = (
            self._product,
            self._code,
            self._version,
            self._error,
            self._identifier,
            self._follow_up,
        )
        return next(filter(None, (check() for check in checks)), None)

    def _has(self, literal: str) -> bool:
        return (
            re.search(rf"(?<![a-z0-9]){re.escape(literal.lower())}(?![a-z0-9])", self._text)
            is not None
        )

    def _is_mentioned(self, word: str) -> bool:
        return any(any(self._search.snapshot.files_with(term)) for term in phrase_of(word)[:1])

    def _product(self) -> Gap | None:
        asked, own = self._question.products, self._candidate.products
        if not asked or own & (asked | self._question.hints):
            return None
        spellings = [
            name for product in sorted(asked) for name in self._search.products.spellings(product)
        ]
        if any(map(self._has, spellings)):
            return None
        is_known = any(map(self._is_mentioned, spellings))
        return (
            Gap("other_product" if is_known else "unmentioned", spellings[0])
            if own or not is_known
            else None
        )

    def _code(self) -> Gap | None:
        if self.error_match.of_passage >= _WHOLE_MESSAGE and not _ERROR_CODE.search(
            self._text.upper()
        ):
            return None  # The same words, and the page just does not give their number.
        for found in _ERROR_CODE.finditer(self._question.topic):
            if not self._has(found[1] or found[0]) and found[1] not in ("0", "1", "-1"):
                return self._absent(found[0])
        return None

    def _version(self) -> Gap | None:
        """A version that is asked about must be covered; one that describes the set-up need not."""
        prose = self._question.follow_up or self._question.prose
        if not _ASKS_ABOUT_VERSION.search(prose) or (
            self._question.error and not self._question.follow_up
        ):
            return None
        covered = VERSION.findall(self._text)
        for version in VERSION.findall(prose):
            if not any(
                f"{own}.".startswith(f"{version}.")
                or (version.startswith(own.removesuffix("x")) and own.endswith("x"))
                for own in covered
            ):
                return Gap("uncovered", version)
        return None

    @cached_property
    def error_match(self) -> ErrorMatch:
        return match_error(self._question, self._candidate.stored, self._search.snapshot)

    def _error(self) -> Gap | None:
        error, match = self._question.error, self.error_match
        if error is None or error.strength < 2 or len(message_tokens(error.signature)) < 3:
            return None
        if match.other_subject:
            return self._absent(match.other_subject)
        return Gap("other_error", error.text) if match.share < _SAME_ERROR else None

    def _identifier(self) -> Gap | None:
        """The same message about another attribute, module or option is another problem."""
        error, match = self._question.error, self.error_match
        is_whole = match.is_template or match.of_passage >= _WHOLE_MESSAGE
        if error and (is_whole or ABOUT_OWN_DATA.search(error.text)):
            return None
        is_pasted = error is not None and error.strength > 1
        named = self._identifiers(
            error.signature if error and is_pasted else self._question.subject
        )
        absent = [
            name for name in named if not self._has(name) and not self._has(name.split(".")[-1])
        ]
        if len(absent) < len(named):
            absent = [] if is_pasted else [name for name in absent if not self._is_mentioned(name)]
        return self._absent(absent[0]) if absent else None

    def _identifiers(self, text: str) -> list[str]:
        found = []
        for atom, _ in atoms(text):
            kind = kind_of(atom)
            is_code_name = re.search(
                r"[A-Za-z]_\w|[a-z][A-Z][a-z]+[A-Z]|^[a-z]{2,}[A-Z][a-z]|^--\w", atom
            )
            if kind in (Kind.IDENTIFIER, Kind.NAME, Kind.FLAG) and is_code_name:
                if (
                    not atom.endswith(("Error", "Exception"))
                    and not atom.startswith("_Z")
                    and not self._search.products.named(atom)
                ):
                    found.append(atom.lstrip("-_"))
        return found

    @property
    def has_identifiers(self) -> bool:
        """Whether the question names identifiers or error codes, and the passage has them all."""
        subject = self._question.subject
        named = [*self._identifiers(subject), *(code[0] for code in _ERROR_CODE.finditer(subject))]
        return bool(named) and all(map(self._has, named))

    def _absent(self, name: str) -> Gap:
        return Gap(
            "uncovered" if self._is_mentioned(name) and " " not in name else "unmentioned", name
        )

    def _follow_up(self) -> Gap | None:
        """The earlier topic alone must not carry a follow-up that the page says nothing about."""
        asked = specific_words(self._question.follow_up)
        glossary, file = self._search.glossary, self._candidate.passage.file
        forms = [
            term
            for word in asked
            for phrase in [(word,), *glossary.synonyms((word,))]
            for term in phrase
        ]
        if asked and not any(self._search.snapshot.file_has(file, term) for term in forms):
            return Gap("uncovered", self._question.follow_up)
        return None

    @cached_property
    def foreign_names(self) -> list[str]:
        """Names and technical terms in the question that no page of the passage's product mentions."""
        question, own = self._question, self._candidate.products
        text = question.topic
        if question.error and question.error.strength and self.error_match.share >= _SAME_ERROR:
            text = text.replace(question.error.signature, " ")
        foreign = []
        for position, word in enumerate(words(text)):
            is_name = (
                question.language == "zh"
                or re.search(r".[A-Z_]", word)
                or (position and word[0].isupper())
            )
            terms = terms_of(word)
            is_term = (
                len(word) > 1 and not word.isascii() and self._search.glossary.synonyms(terms[:1])
            )
            if not (
                is_term or (word.isascii() and word[0].isalpha() and len(word) > 2 and is_name)
            ):
                continue
            product = question.names.get(word) or next(
                iter(self._search.products.find(word).values()), None
            )
            if (
                not terms
                or product in own
                or terms[0] in self._candidate.words.matched
                or self._has(word)
            ):
                continue
            forms = [
                terms[0],
                *(p[0] for p in self._search.glossary.synonyms(terms[:1]) if len(p) == 1),
            ]
            files = (file for form in forms for file in self._search.snapshot.files_with(form))
            if not any(self._search.owner_of(*file) in (*own, None) for file in files):
                foreign.append(word)
        return foreign
