"""Takes a question apart: the asker's own words, the pasted error, and the products named."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from assistant.errors import TooLargeError
from assistant.retrieval.products import Products
from assistant.text.code import ENGLISH_GLUE, is_code
from assistant.text.cues import asks, specific_words
from assistant.text.language import han_count, language_of, normalize, printable
from assistant.text.logs import ErrorLine, errors_in, is_log_line, log_lines, without_volatile
from assistant.text.secrets import mask_secrets

MAX_QUESTION_BYTES = 1024 * 1024
TOO_LONG = "The question is over 1 MB. Send the last few hundred lines of the log."
_WHAT_IS = re.compile(r"^what(?: is|'s) [\w -]{1,30}\??$|^什么是|是(?:什么|啥)[?？]?$", re.I)
_PROSE_CHARS = 600
_ERRORS_TRIED = 6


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

    @property
    def error(self) -> ErrorLine | None:
        return self.errors[0] if self.errors else None

    @property
    def quotes_an_error(self) -> bool:
        """The error is a program's message, not the asker's own "it cannot start"."""
        is_set_apart = self.has_log or self.language == "zh" or ":" in self.prose
        return self.error is not None and (self.error.strength > 1 or is_set_apart)

    @property
    def products(self) -> frozenset[str]:
        return frozenset(self.names.values())

    @property
    def topic(self) -> str:
        """What the question is about, in a line."""
        is_apart = self.error and self.error.text not in self.prose
        return without_volatile(
            f"{self.prose} {self.error.text}" if self.error and is_apart else self.prose
        )

    @property
    def subject(self) -> str:
        """The topic without product names, which steer the search in their own way."""
        text = self.topic
        for name in sorted(self.names, key=len, reverse=True):
            text = re.sub(rf"(?<![A-Za-z_./]){re.escape(name)}(?![A-Za-z_]|\.[A-Za-z_])", " ", text)
        asks_what_it_is = self.names and _WHAT_IS.search(self.prose) and not specific_words(text)
        return self.topic if asks_what_it_is else " ".join(text.split())

    @property
    def is_vague(self) -> bool:
        return not specific_words(self.subject)


def clean_question(text: str) -> str:
    if len(text) > MAX_QUESTION_BYTES or len(text.encode(errors="replace")) > MAX_QUESTION_BYTES:
        raise TooLargeError(TOO_LONG)
    return mask_secrets(printable(text)).strip()


def parse_question(text: str, products: Products, is_word: Callable[[str], bool]) -> Question:
    """`text` comes from `clean_question`; `is_word` knows the corpus's words."""
    folded = normalize(text)
    lines = [line for line in log_lines(folded) if not line.lstrip().startswith("```")]
    errors = errors_in(folded)[:_ERRORS_TRIED]
    is_long = len(lines) > 1 or len(folded) > _PROSE_CHARS
    has_log = is_long and (bool(errors) or sum(map(is_log_line, lines)) > 1)
    if has_log:
        own = [line for number, line in enumerate(lines) if _is_own_words(line, number, len(lines))]
        pasted = [
            error
            for error in errors
            if error.strength > 1 or not any(error.text in line for line in own)
        ]
        prose, errors = " ".join(own[:6])[:_PROSE_CHARS], pasted or errors
        if not errors and not prose:
            prose = " ".join(lines[-3:])[-_PROSE_CHARS:]
    else:
        prose = " ".join(lines)[:_PROSE_CHARS]
    told = f"{prose} {errors[0].signature if errors else ''}"
    return Question(
        text=text,
        language=language_of(prose or text[:2000]),
        prose=prose,
        errors=tuple(errors),
        has_log=has_log,
        names=products.find(without_volatile(told), is_word),
        hints=frozenset(products.find(f"{folded[:3000]} {folded[3000:][-3000:]}").values()),
    )


def _is_own_words(line: str, number: int, count: int) -> bool:
    if is_log_line(line) or is_code(line) or len(line) > _PROSE_CHARS:
        return False
    is_short_message = count <= 6 and len(ENGLISH_GLUE.findall(line)) > 1
    return (
        number == 0
        or han_count(line) > 3
        or is_short_message
        or (number == count - 1 and asks(line))
    )
