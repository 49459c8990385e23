"""Takes a question apart: the asker's own words, the pasted error, and the products named."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from assistant.errors import TooLargeError
from assistant.retrieval.products import Products
from assistant.text.cues import asks, specific_words
from assistant.text.forms import parted
from assistant.text.language import has_han, language_of, normalize, printable
from assistant.text.logs import ErrorLine, errors_in, without_volatile
from assistant.text.secrets import mask_secrets
from assistant.text.sentences import line_sentences

MAX_QUESTION_BYTES = 1024 * 1024
TOO_LONG = "The question is over 1 MB. Send the last few hundred lines of the log."
_WHAT_IS = re.compile(r"^what(?: is|'s) [\w -]{1,30}\??$|^什么是|是(?:什么|啥)[?？]?$", re.I)
_QUESTION_WORD = re.compile(r"\b(?:how|where|what|why|which)\b|怎么|怎样|如何|哪|什么", re.I)
_NEXT_QUESTION = re.compile(
    r"[,;]? (?:and|also|and also),? (?=(?:how|where|what|why|which|can|does|is) )|[,;](?:另外|还有|以及|顺便问[一下]*),?"
    r"|[,;](?=[^,;]{0,20}(?:怎么|怎样|如何|在哪))",
    re.I,
)
_CLAUSE_END = re.compile(r",| so | because ")
_SHORT_MESSAGE = 3
_PROSE_CHARS = 900
_TITLE_CHARS = 200
_LONG_LINE = 600
_LOG_CHARS = 100_000
_ERRORS_TRIED = 6
_SENTENCES_SEARCHED = 3


@dataclass(frozen=True)
class Question:
    text: str
    """All that was sent, secrets masked."""
    language: str
    prose: str
    """The asker's own words, without a pasted log."""
    errors: tuple[ErrorLine, ...]
    """The lines that may be the error; the first is the one taken."""
    has_log: bool
    names: dict[str, str]
    """The products that it names, by their spelling in it."""
    hints: frozenset[str] = frozenset()
    """Products that only a log's paths or an earlier turn point to."""
    follow_up: str = ""
    """The latest message, when the rest came from earlier turns."""
    opening: str = ""
    """The first line of the asker's own words, which is often their title."""
    sentences: tuple[str, ...] = ()
    setting: str = ""
    """Versions, hardware and other tools that the message only lists."""
    error_is_aside: bool = False
    """No page has the error, so it is searched for as part of the setting."""
    new_words: tuple[str, ...] = ()
    """What a follow-up or a correction adds, and a passage must therefore speak of."""
    earlier: str = ""
    """The user's last few messages."""
    reply: str = ""
    """The start of the reply to the last of them."""

    @property
    def error(self) -> ErrorLine | None:
        return self.errors[0] if self.errors else None

    @property
    def quotes_an_error(self) -> bool:
        """The error is a program's message, not the asker's own "it cannot start"."""
        if self.error is None or self.error.strength > 1:
            return self.error is not None
        line = next((s for s in self.sentences if self.error.text[:40] in s), None)
        return line is None or has_han(line) or ":" in line

    @property
    def products(self) -> frozenset[str]:
        return frozenset(self.names.values())

    @cached_property
    def topic(self) -> str:
        """What the question is about, in a line."""
        is_apart = self.error and self.error.text not in self.prose and not self.error_is_aside
        return without_volatile(
            f"{self.prose} {self.error.text}" if self.error and is_apart else self.prose
        )

    @cached_property
    def subject(self) -> str:
        """The topic without product names, which steer the search in their own way."""
        text = self.unnamed(self.topic)
        asks_what_it_is = self.names and _WHAT_IS.search(self.prose) and not specific_words(text)
        return self.topic if asks_what_it_is else text

    @cached_property
    def asking(self) -> list[str]:
        """The first sentences that ask something."""
        found = dict.fromkeys(map(self.unnamed, filter(asks, self.sentences)))
        return [text for text in found if specific_words(text)][:_SENTENCES_SEARCHED]

    @cached_property
    def essence(self) -> str:
        """The title and the sentences that ask."""
        sentences = [
            self.opening,
            *(s for s in self.sentences if asks(s) and s not in self.opening),
        ]
        return " ".join(dict.fromkeys(sentences)).strip() or self.topic

    @property
    def circumstances(self) -> str:
        return (
            f"{self.error.text} {self.setting}"
            if self.error and self.error_is_aside
            else self.setting
        )

    @cached_property
    def whole(self) -> str:
        """The topic with the product's name and the setting."""
        return f"{self.topic} {without_volatile(self.circumstances)}".strip()

    def unnamed(self, text: str) -> str:
        text = without_volatile(text)
        for name in sorted(self.names, key=len, reverse=True):
            text = re.sub(rf"(?<![A-Za-z_./]){re.escape(name)}(?![A-Za-z_]|\.[A-Za-z_])", " ", text)
        return " ".join(text.split())

    @property
    def is_vague(self) -> bool:
        return not specific_words(self.subject)


def clean_question(text: str) -> str:
    if len(text) > MAX_QUESTION_BYTES or len(text.encode(errors="replace")) > MAX_QUESTION_BYTES:
        raise TooLargeError(TOO_LONG)
    return mask_secrets(printable(text)).strip()


def parse_question(text: str, products: Products, is_word: Callable[[str], bool]) -> Question:
    """`text` comes from `clean_question`; `is_word` knows the corpus's words."""
    folded = normalize(_ends_of(text))
    message, errors = parted(folded), errors_in(folded)[:_ERRORS_TRIED]
    if len(text) > _LOG_CHARS and not any(error.strength for error in errors):
        errors = errors_in(normalize(text))[:_ERRORS_TRIED]
    # "It fails to start" is the asker's account. A program's own message comes before it.
    own = "\n".join(message.asked)
    errors = [error for error in errors if error.strength > 1 or error.text not in own] or errors
    has_log = len(message.pasted) > (not errors) and (len(folded) > _LONG_LINE or "\n" in folded)
    asked = message.asked or ([] if errors else [" ".join(message.pasted[-3:])[-_PROSE_CHARS:]])
    prose = " ".join(asked)[:_PROSE_CHARS]
    sentences = tuple(s.strip() for line in asked[:20] for s in line_sentences(line[:_PROSE_CHARS]))
    told = f"{prose} {errors[0].signature if errors else ''}"
    return Question(
        text=text,
        language=language_of(prose or text[:2000]),
        prose=prose,
        errors=tuple(errors),
        has_log=has_log,
        names=products.find(without_volatile(told), is_word),
        hints=frozenset(products.find(f"{folded[:3000]} {folded[3000:][-3000:]}").values()),
        opening=next((line for line in (*asked[:1], *sentences) if len(line) < _TITLE_CHARS), ""),
        sentences=sentences,
        setting=" ".join(message.setting)[:_PROSE_CHARS],
    )


def halves_of(question: Question) -> list[Question]:
    """The two things that a short message asks, if they have little to do with each other."""
    if question.has_log or question.follow_up or len(question.sentences) > _SHORT_MESSAGE:
        return []
    clauses = [part for sentence in question.sentences for part in _NEXT_QUESTION.split(sentence)]
    halves = [clause for clause in clauses if asks(clause) or _QUESTION_WORD.search(clause)]
    named = [specific_words(question.unnamed(half)) for half in halves]
    if len(halves) != 2 or not all(words - other for words, other in (named, named[::-1])):
        return []
    return [
        replace(
            question,
            text=half,
            prose=half,
            opening=half,
            sentences=(half,),
            errors=tuple(errors_in(half)),
        )
        for half in halves
    ]


def without_purpose(text: str) -> str:
    """In "how do I expose it, so that X can reach it?", X is not what is asked about."""
    asking = _QUESTION_WORD.search(text)
    aside = _CLAUSE_END.search(text, asking.end()) if asking else None
    return text[: aside.start()] if aside else text


def _ends_of(text: str) -> str:
    """Of a long log, the asker's words above it and its end: old errors did not stop the run."""
    if len(text) <= _LOG_CHARS:
        return text
    above = parted(normalize(text[:_PROSE_CHARS].rpartition("\n")[0])).asked[:3]
    own = [line for line in above if asks(line) or not errors_in(line)]
    return "\n".join([*own, text[-_LOG_CHARS:].split("\n", 1)[-1]])
