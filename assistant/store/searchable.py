"""What a passage is found by: its keywords in parts, two vectors, and a fingerprint."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from assistant.reading.entries import Excerpt
from assistant.reading.passages import split_excerpt
from assistant.records import Passage, Trust
from assistant.sources.links import link_at
from assistant.text.logs import errors_in
from assistant.text.markup import URL, one_line, plain
from assistant.text.tokens import keywords, name_key

_FIELDS = tuple(Passage.__dataclass_fields__)
PART_CHARS = 500
_QUESTION_CHARS = 6000
# Indexing time is all but proportional to these two.
TITLE_TOKENS = 64
GIST_TOKENS = 56

Decisions = Mapping[str, Mapping[str, Trust]]
"""The trust that maintainers gave, by a file's bare name and then by `decision_key`."""


@dataclass(frozen=True)
class VectorText:
    text: str
    max_tokens: int

    @property
    def key(self) -> str:
        return _digest(f"{self.max_tokens} {self.text}")


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def to_record(passage: Passage) -> str:
    return json.dumps({name: getattr(passage, name) for name in _FIELDS}, ensure_ascii=False)


def from_record(record: str, link: str | None, date: str | None) -> Passage:
    """`link` and `date` are the file's, from its repository."""
    fields = json.loads(record)
    fields["date"] = fields["date"] or date
    if link:
        fields["url"] = (
            link.partition("?")[0]
            if fields["member"]
            else link_at(link, fields["lines"], fields["page"])
        )
    fields.update(
        lines=tuple(fields["lines"]), trail=tuple(fields["trail"]), trust=Trust(fields["trust"])
    )
    return Passage(**fields)


def findable(passages: list[Passage]) -> list[bool]:
    """Replies beside a trusted one are stored, but no search leads to them."""
    settled = {passage.entry for passage in passages if passage.trust.is_evidence}
    return [
        p.trust.is_evidence or (p.trust is Trust.UNCONFIRMED and p.entry not in settled)
        for p in passages
    ]


def vector_texts(passage: Passage) -> tuple[VectorText, VectorText]:
    """The title alone, which a reworded question resembles; and the gist, with its context."""
    names = [*passage.trail[:1], *passage.trail[1:][-1:], passage.title]
    details = passage.question.replace(passage.title, "").strip()
    if details:
        errors = errors_in(details)
        names.append(
            one_line(errors[0].signature if errors and len(details) > 200 else plain(details), 120)
        )
    body = plain(passage.body)[:400] if passage.trust.is_evidence else ""
    gist = " ".join(f"{' - '.join(names)}: {body}".split())
    return VectorText(passage.title, TITLE_TOKENS), VectorText(gist, GIST_TOKENS)


def parts_of(passage: Passage) -> list[str]:
    """Short stretches of plain text, so that one line of a long list can be found."""
    question = passage.question.replace(passage.title, "")
    if len(question) > _QUESTION_CHARS:
        question = question[: _QUESTION_CHARS // 2] + "\n" + question[-_QUESTION_CHARS // 2 :]
    text = URL.sub(" ", plain(f"{question}\n\n{passage.body}"))
    return [part.text for part in split_excerpt(Excerpt(text, 1, 1), PART_CHARS)] or [""]


def context_terms(passage: Passage) -> list[str]:
    return keywords(" ".join([*passage.trail, PurePosixPath(passage.cited_file).stem]))


def folder_term(name: str) -> str:
    """No word of a text holds a slash, so these terms never meet a question's."""
    return "/" + name_key(name)


def scope_terms(origin: str) -> list[str]:
    """One for the source and one for each path down to the file."""
    parts = origin.split("/")
    return ["//" + _digest("/".join(parts[:depth]))[:12] for depth in range(1, len(parts) + 1)]


def decision_key(passage: Passage) -> str:
    """Survives edits elsewhere in the file. The team's data holds it, so it must never change."""
    return _digest("".join(f"{passage.title}{passage.body}".split()))


def fingerprint(passage: Passage) -> str:
    """The same for two copies of an answer, whatever their spacing and punctuation."""
    return _digest(re.sub(r"[\s，。；：,;*`]+", "", passage.body))
