"""Finds the replies that are probably invented, for a maintainer to strike out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from assistant.answering.checks.wording import Evidence, Wording
from assistant.answering.verifier import Verifier, claims_of
from assistant.records import Passage
from assistant.text.literals import Kind, literals, prepared

_SHORTEST_NAME = 5
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Suspect:
    reply: Passage
    reasons: tuple[str, ...]

    def to_dict(self) -> dict[str, object]:
        reply = self.reply
        return {
            "file": reply.cited_file,
            "lines": list(reply.lines),
            "title": reply.title,
            "trust": reply.trust.value,
            "text": reply.text,
            "reasons": list(self.reasons),
        }


class Vocabulary:
    """The flags and names that trusted passages use."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self._trusted = [passage for passage in passages if passage.trust.is_evidence]

    @cached_property
    def _known(self) -> set[str]:
        return {form for p in self._trusted for form in Wording(f"{p.title}\n{p.text}").forms}

    def unknown_in(self, reply: Passage) -> list[str]:
        """The reply's flags and APIs that neither a trusted page nor its own question has."""
        asked = Wording(reply.question).forms
        names = (
            literal.text
            for literal in literals(prepared(reply.text))
            if literal.kind in (Kind.FLAG, Kind.IDENTIFIER)
            and len(literal.text) >= _SHORTEST_NAME
            and not literal.text[0].isdigit()
        )
        # `model.save` is known if `save` is: the object's name is the writer's own choice.
        return [
            name
            for name in dict.fromkeys(names)
            if not any(form in self._known or form in asked for form in (name, _member(name)))
        ]


def _member(name: str) -> str:
    member = name.rpartition(".")[2]
    return member if len(member) >= _SHORTEST_NAME else name


def threads_of(passages: Iterable[Passage]) -> dict[tuple[str, int], list[Passage]]:
    threads = defaultdict(list)
    for passage in passages:
        threads[passage.file, passage.entry].append(passage)
    return threads


def suspects_in(passages: Sequence[Passage], verifier: Verifier) -> Iterator[Suspect]:
    vocabulary = Vocabulary(passages)
    for replies in threads_of(passages).values():
        accepted = "\n".join(reply.body for reply in replies if reply.trust.is_evidence)
        for reply in (reply for reply in replies if not reply.trust.is_evidence):
            reasons = []
            if unknown := vocabulary.unknown_in(reply)[:_NAMES_SHOWN]:
                reasons.append("no trusted page has " + ", ".join(f"`{name}`" for name in unknown))
            evidence = Evidence.from_text(accepted, reply.title)
            claims = claims_of(reply.text, evidence) if accepted else []
            if conflict := next(
                filter(None, (verifier.conflict(c, evidence) for c in claims)), None
            ):
                reasons.append(f"it contradicts the accepted reply: {conflict}")
            if reasons:
                yield Suspect(reply, tuple(reasons))
