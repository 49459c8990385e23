"""Chooses what an answer shows of its sources. It is data: the model and the rendering both start from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from assistant.answering.extracts import Extractor
from assistant.records import Passage, Status, Trust
from assistant.retrieval.question import Question
from assistant.retrieval.ranking import Candidate
from assistant.retrieval.retriever import Retrieval

MAX_CITATIONS = 3
_ROOM_ALONE, _ROOM_FIRST, _ROOM_BESIDE = 700, 450, 220
_ROOM_FOR_REPLY = 1500  # It was written for this very question.


@dataclass(frozen=True)
class Shown:
    text: str
    passages: tuple[Passage, ...]
    """Those that it is taken from."""
    core: str = ""
    """The part that most likely answers, with every step of its procedure."""


@dataclass(frozen=True)
class Fix:
    passage: Passage
    cited: tuple[Passage, ...]
    shown: tuple[Shown, ...]
    """Of its own entry, and then of what that points to."""
    goes_on: Passage | None = None


@dataclass(frozen=True)
class Quote:
    parts: tuple[Fix | Question, ...] = ()
    """One fix; or for each half of a question its fix, or that half if it has none."""
    beside: tuple[Shown, ...] = ()

    @property
    def fixes(self) -> list[Fix]:
        return [part for part in self.parts if isinstance(part, Fix)]

    @property
    def cited(self) -> list[Passage]:
        own = [passage for fix in self.fixes for passage in fix.cited]
        return [*own, *(other.passages[0] for other in self.beside)]


def quote_for(retrieval: Retrieval) -> Quote:
    if retrieval.decision.status is not Status.ANSWERED:
        return Quote()
    if retrieval.parts:
        return Quote(
            tuple(
                _fix(half, _ROOM_FIRST, 1)
                if half.decision.status is Status.ANSWERED
                else half.question
                for half in retrieval.parts
            )
        )
    _, *others = retrieval.decision.chosen
    fix = _fix(retrieval, _ROOM_FIRST if others else _ROOM_ALONE, MAX_CITATIONS)
    beside = [_beside(other, retrieval) for other in others if other.passage not in fix.cited]
    return Quote((fix,), tuple(beside[: MAX_CITATIONS - len(fix.cited)]))


def whole_fix(retrieval: Retrieval) -> list[Passage]:
    """The chosen passage with the parts around it, as the fix may run on; and what it points to."""
    best = retrieval.decision.chosen[0].passage
    parts = [passage for passage in retrieval.entry if passage.trust is best.trust]
    if best not in parts or not (best.trust is Trust.ACCEPTED or best.question):
        return [best, *retrieval.subsections][:MAX_CITATIONS]
    start = max(0, min(parts.index(best), len(parts) - MAX_CITATIONS))
    return [*parts[start : start + MAX_CITATIONS], *retrieval.subsections][:MAX_CITATIONS]


def _extractor(text: str, candidate: Candidate, retrieval: Retrieval) -> Extractor:
    move, question = retrieval.move, retrieval.question
    if move is None or move.message.text in (earlier.text for earlier in move.before.asked):
        return Extractor(text, candidate)
    focus = retrieval.focus if question.follow_up else candidate.concepts
    return Extractor(text, candidate, focus, retrieval.replies)


def _fix(retrieval: Retrieval, room: int, most: int) -> Fix:
    best = retrieval.decision.chosen[0]
    first, fix = best.passage, whole_fix(retrieval)[:most] if most > 1 else [best.passage]
    own = [passage for passage in fix if (passage.file, passage.entry) == (first.file, first.entry)]
    text = "\n\n".join(part.body for part in own)
    extract = _extractor(text, best, retrieval).extract(_ROOM_FOR_REPLY if first.question else room)
    shown = [Shown(extract.text, _shown_among(own, extract.spans) or (first,), extract.core)]
    for further in fix[len(own) :]:
        more = _extractor(further.text, best, retrieval).extract(_ROOM_FOR_REPLY)
        shown.append(Shown(more.text, (further,), more.core))
    used = (passage for part in shown for passage in part.passages)
    parts = [passage for passage in retrieval.entry if passage.trust is first.trust]
    reaches_the_end = extract.spans[-1][1] >= sum(len(part.body) for part in own) - 1
    return Fix(
        first,
        tuple(dict.fromkeys([*used, first, *best.copies]))[:most],
        tuple(shown),
        parts[parts.index(own[-1]) + 1] if own[-1] in parts[:-1] and reaches_the_end else None,
    )


def _shown_among(parts: Sequence[Passage], spans: Sequence[tuple[int, int]]) -> tuple[Passage, ...]:
    shown, start = [], 0
    for part in parts:
        end = start + len(part.body)
        shown += [part] * any(first < end and start < last for first, last in spans)
        start = end + 2
    return tuple(shown)


def _beside(other: Candidate, retrieval: Retrieval) -> Shown:
    extract = _extractor(other.passage.body, other, retrieval).extract(_ROOM_BESIDE)
    return Shown(extract.text, (other.passage,), extract.core)
