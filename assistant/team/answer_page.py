"""A maintainer's answer as a page of corpus/team: a thread whose one reply is accepted."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from assistant.errors import InputError
from assistant.reading.decoding import decode
from assistant.reading.entries import Unreadable
from assistant.text.language import printable
from assistant.text.markup import one_line
from assistant.text.secrets import mask_credentials, mask_secrets

MAX_ANSWER_CHARS = 100_000
_WORDINGS_KEPT = 5
_PAGE = re.compile(
    r"# (.+)\n\n((?:```\n(?:(?!```).*\n)*```\n\n)*)### Reply 1 · Accepted · [\d-]{10}\n((?s:.*))"
)


@dataclass(frozen=True)
class AnswerPage:
    question: str
    answer: str
    wordings: tuple[str, ...] = ()
    """Other ways to ask it."""

    @classmethod
    def checked(cls, question: str, answer: str, wordings: Sequence[str] = ()) -> "AnswerPage":
        """Refuses what would not be served whole."""
        from assistant.passages import read_passages  # A question needs none of the readers.
        from assistant.reading.origin import Origin

        if len(question) + len(answer) > MAX_ANSWER_CHARS:
            raise InputError(
                "An answer may have 100,000 characters. Upload a longer one as a file."
            )
        question, *others = (mask_secrets(printable(t)).strip() for t in (question, *wordings))
        answer = printable(answer).strip()
        if mask_credentials(answer) != answer:
            raise InputError(
                "The answer holds what looks like a password or a key, which would be masked. "
                "Write a placeholder such as <your-password> instead."
            )
        if not (question and answer):
            raise InputError("Write both the question and its answer.")
        page = cls(question, answer, tuple(o for o in dict.fromkeys(others) if o and o != question))
        try:
            trusted = [p for p in read_passages(Origin(""), page.content) if p.trust.is_evidence]
        except Unreadable:
            trusted = []
        if not _holds("\n".join(passage.text for passage in trusted), answer):
            raise InputError(
                "A line of this would be read as a forum's own mark, such as “### Reply 2”. "
                "Reword it, or put it in a code block."
            )
        return page

    @classmethod
    def read(cls, content: bytes) -> "AnswerPage | None":
        try:
            found = _PAGE.fullmatch(printable(decode(content)))
        except Unreadable:
            return None
        if not (found and found[3].strip()):
            return None
        wordings = re.findall(r"```\n(.*?)\n```\n\n", found[2], re.S)
        is_long = bool(wordings) and one_line(wordings[0], 200) == found[1]
        return cls(wordings.pop(0) if is_long else found[1], found[3].strip(), tuple(wordings))

    @property
    def content(self) -> bytes:
        title = one_line(self.question, 200)
        asked = [text for text in (self.question, *self.wordings) if text != title][:_WORDINGS_KEPT]
        # Fenced, so that nothing an asker typed can pass for a reply or a mark.
        fenced = ["```\n" + re.sub(r"`{3,}|~{3,}", "", text) + "\n```" for text in asked]
        header = f"### Reply 1 · Accepted · {time.strftime('%Y-%m-%d')}"
        return ("\n\n".join([f"# {title}", *fenced, header, self.answer]) + "\n").encode()


def _holds(served: str, answer: str) -> bool:
    """Where it is cut, a fence or a table's header is repeated, so there may be more."""
    rest = iter(served.split())
    return "".join(served.split()) == "".join(answer.split()) or all(
        word in rest for word in answer.split()
    )
