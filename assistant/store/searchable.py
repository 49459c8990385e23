"""What a passage is found by: its title and its parts, as keywords and vectors, and a fingerprint."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from assistant.records import Basis, Passage, Trust
from assistant.sources.links import link_at
from assistant.text.language import normalize
from assistant.text.markup import one_line
from assistant.text.parts import parts_in
from assistant.text.tokens import keywords, name_key

_FIELDS = tuple(Passage.__dataclass_fields__)
_QUESTION_CHARS = 6000
TITLE_TOKENS = 96
PART_TOKENS = 256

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


def to_record(passage: Passage, repeats_question: bool) -> str:
    """A thread's question is stored with its first passage alone."""
    fields = {name: getattr(passage, name) for name in _FIELDS}
    return json.dumps(fields | ({"question": None} if repeats_question else {}), ensure_ascii=False)


def from_record(
    record: str, link: str | None, date: str | None, question: Callable[[], str] = str
) -> Passage:
    """`link` and `date` are the file's, from its repository."""
    fields = json.loads(record)
    fields["date"] = fields["date"] or date
    fields["question"] = question() if fields["question"] is None else fields["question"]
    if link:
        fields["url"] = (
            link.partition("?")[0]
            if fields["member"]
            else link_at(link, fields["lines"], fields["page"])
        )
    # Earlier formats did not keep the basis.
    likely = {"accepted": "mark" if fields["question"] else "faq", "documented": "document"}
    basis = fields.get("basis", likely.get(fields["trust"]))
    fields["links"] = tuple(map(tuple, fields.get("links", ())))
    fields.update(lines=tuple(fields["lines"]), trail=tuple(fields["trail"]))
    return Passage(**fields | {"trust": Trust(fields["trust"]), "basis": basis and Basis(basis)})


def parts_of_each(passages: Sequence[Passage]) -> list[list[str]]:
    """Short stretches of plain text, so that one line of a long list can be found.

    Replies beside a trusted one have none: no search leads to them. Of a thread's other replies,
    the first is found by the question too.
    """
    settled = {passage.entry for passage in passages if passage.trust.is_evidence}
    found: list[list[str]] = []
    asked = set()
    for passage in passages:
        is_open = passage.trust is Trust.UNCONFIRMED and passage.entry not in settled
        if not (passage.trust.is_evidence or is_open):
            found.append([])
            continue
        question = "" if passage.entry in asked else passage.question.replace(passage.title, "")
        if len(question) > _QUESTION_CHARS:
            question = question[: _QUESTION_CHARS // 2] + "\n" + question[-_QUESTION_CHARS // 2 :]
        found.append(parts_in(f"{question}\n\n{passage.body}") or [""])
        asked.add(passage.entry)
    return found


def vector_texts(passage: Passage, parts: Sequence[str]) -> tuple[VectorText, ...]:
    """The title alone, which a reworded question resembles; then each part under its headings."""
    above = [one_line(name, 60) for name in (*passage.trail[:1], *passage.trail[1:][-1:])]
    headings = " - ".join([*above, one_line(passage.title, 160)])
    texts = [VectorText(normalize(f"{headings}\n{part}"), PART_TOKENS) for part in parts]
    return (VectorText(normalize(passage.title), TITLE_TOKENS), *texts) if parts else ()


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


def decided_by(decided: Mapping[str, Trust]) -> Callable[[Passage], Trust | None]:
    return lambda passage: decided.get(decision_key(passage)) if decided else None


def fingerprint(passage: Passage) -> str:
    """The same for two copies of an answer, whatever their spacing and punctuation."""
    return _digest(re.sub(r"[\s，。；：,;*`]+", "", passage.body))
