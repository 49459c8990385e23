"""A question's way through retrieval: understand, rank, decide."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from assistant.errors import InputError
from assistant.models.encoders import Embedder, Reranker
from assistant.records import Hit, Passage, Status, Turn
from assistant.retrieval.conversation import in_context
from assistant.retrieval.gate import Assessment, Decision, assess, decide
from assistant.retrieval.glossary import Glossary
from assistant.retrieval.products import Products
from assistant.retrieval.question import Question, clean_question, parse_question
from assistant.retrieval.ranking import Search
from assistant.store.snapshot import Store, Visible

_TURNS_REMEMBERED = 5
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
    """What follows, if the chosen passage only leads in to its subsections."""
    assessments: tuple[Assessment, ...]
    """What the gate saw; another strictness can be tried on it."""
    seconds: float = 0


class Retriever:
    def __init__(
        self,
        store: Store,
        embedder: Embedder,
        reranker: Reranker | None,
        glossary: Glossary,
        strictness: float,
    ) -> None:
        self._store, self._embedder, self._reranker = store, embedder, reranker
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
            yield Search(snapshot, self._embedder, self._reranker, self._glossary, known[1])

    def retrieve(
        self,
        text: str,
        history: Sequence[Turn] = (),
        visible: Visible | None = None,
        sources: Sequence[str] | None = None,
    ) -> Retrieval:
        started = time.perf_counter()
        with self.searching(visible, sources) as search:
            retrieval = self._retrieve(text, history, search)
            if retrieval.question.follow_up and retrieval.decision.status is Status.NOT_FOUND:
                # A short new question looks like a follow-up, until the old topic has nothing on it.
                alone = self._retrieve(text, (), search)
                retrieval = alone if alone.decision.chosen else retrieval
        return replace(retrieval, seconds=time.perf_counter() - started)

    def _retrieve(self, text: str, history: Sequence[Turn], search: Search) -> Retrieval:
        question = understand(text, history, search)
        ranked = search.rank(question, search.candidates(question))
        assessments = assess(question, ranked, search)
        decision = decide(question, assessments, self._strictness)
        places = [
            passage for best in decision.chosen[:1] for passage in (best.passage, *best.copies)
        ]
        entries = [search.snapshot.entry_of(passage) for passage in places]
        leads_in = bool(places) and places[0].body.rstrip().endswith((":", "："))
        subsections = search.snapshot.subsections_of(places[0]) if leads_in else []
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
