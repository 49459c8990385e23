"""A question's way through retrieval: understand, rank, decide."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

from assistant.errors import InputError
from assistant.models.encoders import Embedder, Reranker
from assistant.models.likeness import Scale
from assistant.records import Hit, Passage, Status, Turn
from assistant.retrieval.conversation import in_context
from assistant.retrieval.gate import Assessment, Decision, assess, decide
from assistant.retrieval.glossary import Glossary
from assistant.retrieval.leads import leads_among
from assistant.retrieval.products import Products
from assistant.retrieval.question import Question, clean_question, halves_of, parse_question
from assistant.retrieval.ranking import Candidate, Search
from assistant.retrieval.references import referred_to
from assistant.store.snapshot import Store, Visible

_TURNS_REMEMBERED = 5
_SURE_OF_HALF = 0.8
_EARLIER_TURN_CHARS = 100_000


@dataclass(frozen=True)
class Retrieval:
    question: Question
    hits: tuple[Hit, ...]
    decision: Decision
    entry: tuple[Passage, ...]
    """The whole thread or section of the passage chosen first."""
    left_out: tuple[Passage, ...]
    """The untrusted replies of that thread and of its copies."""
    subsections: tuple[Passage, ...]
    """What the chosen passage only leads in to, or points to."""
    assessments: tuple[Assessment, ...]
    """What the gate saw; another strictness can be tried on it."""
    seconds: float = 0
    leads: tuple[Candidate, ...] = ()
    parts: tuple["Retrieval", ...] = ()
    """One for each half of a question that is not answered in one place."""


class Retriever:
    def __init__(
        self,
        store: Store,
        embedder: Embedder,
        reranker: Reranker | None,
        glossary: Glossary,
        strictness: float,
        former_embedder: Embedder | None = None,
    ) -> None:
        self._store, self._reranker = store, reranker
        self._embedders = {e.name: e for e in (former_embedder, embedder) if e}
        self._scale = cache(lambda name: Scale.of(self._embedders[name]))
        self._glossary, self._strictness = glossary, strictness
        self._products: tuple[str, Products] | None = None

    @contextmanager
    def searching(
        self, visible: Visible | None = None, sources: Sequence[str] | None = None
    ) -> Iterator[Search]:
        with self._store.snapshot(visible, sources) as snapshot:
            known = self._products
            if known is None or known[0] != snapshot.generation:
                known = self._products = (
                    snapshot.generation,
                    Products(self._glossary.products, snapshot.products()),
                )
            embedder, scale = self._embedders[snapshot.embedder], self._scale(snapshot.embedder)
            yield Search(snapshot, embedder, self._reranker, self._glossary, known[1], scale)

    def retrieve(
        self,
        text: str,
        history: Sequence[Turn] = (),
        visible: Visible | None = None,
        sources: Sequence[str] | None = None,
    ) -> Retrieval:
        started = time.perf_counter()
        with self.searching(visible, sources) as search:
            retrieval = self._retrieve(understand(text, history, search), search)
            is_unmet = retrieval.decision.status is Status.NOT_FOUND or any(
                "follow_up_missing" in judged.signals for judged in retrieval.assessments[:1]
            )
            if retrieval.question.follow_up and is_unmet:
                # A short new question looks like a follow-up, until the old topic has nothing on it.
                alone = self._retrieve(understand(text, (), search), search)
                retrieval = alone if alone.decision.chosen else retrieval
            retrieval = self._in_halves(retrieval, search) or retrieval
        return replace(retrieval, seconds=time.perf_counter() - started)

    def _in_halves(self, whole: Retrieval, search: Search) -> Retrieval | None:
        halves = [self._retrieve(half, search) for half in halves_of(whole.question)]
        parts = [half for half in halves if half.decision.status is Status.ANSWERED]
        chosen = tuple(part.decision.chosen[0] for part in parts)
        confidence = min((part.decision.confidence for part in parts), default=0)
        # Without the other half, its own may have lost what it was about.
        names_a_gap = any(half.decision.gap and half.decision.gap.subject for half in halves)
        is_needed = whole.decision.status is Status.NOT_FOUND or names_a_gap
        stands_alone = is_needed and confidence >= _SURE_OF_HALF
        if (
            len({(best.passage.file, best.passage.entry) for best in chosen}) < 2
            and not stands_alone
        ):
            return None
        return replace(
            parts[0],
            question=whole.question,
            hits=whole.hits,
            decision=Decision(Status.ANSWERED, chosen, confidence=confidence),
            parts=tuple(halves),
        )

    def _retrieve(self, question: Question, search: Search) -> Retrieval:
        ranked = search.rank(question, search.candidates(question))
        assessments = assess(question, ranked, search)
        decision = decide(question, assessments, self._strictness)
        places = [
            passage for best in decision.chosen[:1] for passage in (best.passage, *best.copies)
        ]
        entries = [search.snapshot.entry_of(passage) for passage in places]
        leads_in = bool(places) and places[0].body.rstrip().endswith((":", "："))
        subsections = search.snapshot.subsections_of(places[0]) if leads_in else []
        if decision.status is Status.ANSWERED and not subsections:
            subsections = referred_to(places[0], search.snapshot)
        is_open = decision.status is Status.NOT_FOUND
        return Retrieval(
            question=question,
            hits=tuple(candidate.as_hit() for candidate in ranked),
            decision=decision,
            entry=tuple(entries[0] if entries else ()),
            left_out=tuple(
                reply for entry in entries for reply in entry if not reply.trust.is_evidence
            ),
            subsections=tuple(subsections),
            assessments=tuple(assessments),
            leads=tuple(leads_among(question, ranked, assessments, search) if is_open else ()),
        )


def understand(text: str, history: Sequence[Turn], search: Search) -> Question:
    earlier = [turn.content[-_EARLIER_TURN_CHARS:] for turn in history if turn.role == "user"]
    messages = [clean_question(message) for message in [*earlier[-_TURNS_REMEMBERED:], text]]
    if not messages[-1]:
        raise InputError("The question is empty. Type a question or paste an error.")
    question = in_context(
        [parse_question(message, search.products, search.snapshot.knows) for message in messages]
    )
    return search.with_matching_error(question)
