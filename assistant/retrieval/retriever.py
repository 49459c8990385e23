"""A question's way through retrieval: understand, rank, decide."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

from assistant.errors import InputError
from assistant.models.acts import ActReader, default_reader
from assistant.models.encoders import Embedder, Reranker
from assistant.models.likeness import Scale
from assistant.records import Hit, Intent, Passage, Status, Turn
from assistant.retrieval.conversation import Move, latest_move
from assistant.retrieval.coverage import Gap
from assistant.retrieval.earlier_replies import Replies, tried_among
from assistant.retrieval.gate import Assessment, Decision, assess, decide
from assistant.retrieval.glossary import Glossary
from assistant.retrieval.keywords import Concept, overlap
from assistant.retrieval.leads import leads_among
from assistant.retrieval.products import Products
from assistant.retrieval.question import Question, clean_question, halves_of, parse_question
from assistant.retrieval.ranking import Candidate, Search
from assistant.retrieval.references import referred_to
from assistant.store.snapshot import Store, Visible

_ASKS_WHICH = re.compile(r"\b(?:which|where)\b|哪", re.I)
"""The words of such a follow-up name the kind of answer, which the passage need not."""
_SURE_OF_HALF = 0.8
_SURE_OF_SECOND_READING = 0.6
_DOUBT_LEFT_AFTER_A_FAILURE = 0.8
_ALIKE = 0.15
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
    move: Move | None = None
    """What the message did in its conversation."""
    focus: tuple[Concept, ...] = ()
    """What a follow-up adds."""
    product: str = ""
    """What it is about: the answer's product, else the one named, else the nearest lead's."""

    @property
    def act(self) -> Intent:
        return self.move.act if self.move else Intent.QUESTION

    @property
    def replies(self) -> Replies:
        return Replies(self.move.before.replies if self.move else ())


class Retriever:
    def __init__(
        self,
        store: Store,
        embedder: Embedder,
        reranker: Reranker | None,
        glossary: Glossary,
        strictness: float,
        former_embedder: Embedder | None = None,
        acts: ActReader | None = None,
    ) -> None:
        self._acts = acts or default_reader()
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
        usual_language: str | None = None,
    ) -> Retrieval:
        started = time.perf_counter()
        with self.searching(visible, sources) as search:
            move = read_move(text, history, search, self._acts, usual_language)
            retrieval = self._for(move, search)
        return replace(retrieval, seconds=time.perf_counter() - started)

    def _for(self, move: Move, search: Search) -> Retrieval:
        """The first reading of the message that has an answer; else the likeliest."""
        unmet: list[Retrieval] = []
        for reading in move.readings:
            found = self._retrieve(search.with_matching_error(reading), search, move)
            if move.act is not Intent.FAILED:
                found = self._in_halves(found, search) or found
            if _fits(found, move, is_likeliest=not unmet):
                act = Intent.FOLLOW_UP if reading.follow_up else Intent.QUESTION
                return replace(
                    found, move=move if move.act is Intent.FAILED else replace(move, act=act)
                )
            unmet.append(found)
        otherwise = self._for(move.hunch, search) if move.hunch else None
        # A bare error may come twice for other reasons, as a picture and then as a log.
        if otherwise and (otherwise.decision.chosen or not move.message.has_log):
            return otherwise
        small_talk = Retrieval(move.message, (), Decision(Status.NEEDS_DETAIL), (), (), (), ())
        return replace(next(iter(unmet), small_talk), move=move)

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

    def _retrieve(self, question: Question, search: Search, move: Move | None = None) -> Retrieval:
        candidates = search.candidates(question)
        focus = search.concepts(" ".join(question.new_words))
        ranked = search.rank(question, candidates)
        strictness = self._strictness
        if move and move.act is Intent.FAILED:
            # With the best passage gone, whatever is left seems to lead.
            strictness = 1 - (1 - strictness) * _DOUBT_LEFT_AFTER_A_FAILURE
            tried = tried_among(ranked, Replies(move.before.replies), move.before.failures + 1)
            left = [c for c in candidates if (c.passage.file, c.passage.entry) not in tried]
            ranked = search.rank(question, left)
        assessments = assess(question, ranked, search)
        for candidate in ranked:
            if page := candidate.stored.stands_for:
                candidate.stored = replace(candidate.stored, passage=page)
        ranked = [
            c for n, c in enumerate(ranked) if all(c.passage != o.passage for o in ranked[:n])
        ]
        decision = decide(question, assessments, strictness)
        if move and move.act is Intent.FAILED and decision.status is Status.NEEDS_DETAIL:
            decision = Decision(Status.NOT_FOUND, gap=Gap("unsure"))
        # The earlier topic alone must not carry a follow-up that the passage says nothing about.
        if focus and decision.chosen and not _ASKS_WHICH.search(question.follow_up):
            apt = tuple(c for c in decision.chosen if _speaks_of(focus, c))
            gap = Gap("uncovered", " ".join(question.new_words))
            decision = replace(decision, chosen=apt) if apt else Decision(Status.NOT_FOUND, gap=gap)
        places = [
            passage for best in decision.chosen[:1] for passage in (best.passage, *best.copies)
        ]
        entries = [search.snapshot.entry_of(passage) for passage in places]
        leads_in = bool(places) and places[0].body.rstrip().endswith((":", "："))
        subsections = search.snapshot.subsections_of(places[0]) if leads_in else []
        if decision.status is Status.ANSWERED and not subsections:
            subsections = referred_to(places[0], search.snapshot)
        is_open = decision.status is Status.NOT_FOUND
        leads = tuple(leads_among(question, ranked, assessments, search) if is_open else ())
        about = [c.products for c in decision.chosen[:1]] + [question.products]
        product = min(next(filter(None, [*about, *(c.products for c in leads[:1])]), [""]))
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
            focus=tuple(focus),
            leads=leads,
            product=search.products.spellings(product)[0],
        )


def _fits(found: Retrieval, move: Move, is_likeliest: bool) -> bool:
    decision = found.decision
    if not decision.chosen or not (is_likeliest or decision.confidence >= _SURE_OF_SECOND_READING):
        return False
    only_repeats = not found.focus and Replies(move.before.replies).gave(decision.chosen[0].passage)
    return not (move.hunch and only_repeats)


def _speaks_of(new_words: Sequence[Concept], candidate: Candidate) -> bool:
    """Several words may be said otherwise. One or two name a thing, which it has or has not."""
    is_alike = len(new_words) > 2 and candidate.signals.get("latest", 0) >= _ALIKE
    return is_alike or overlap(list(new_words), candidate.stored).held > 0


def read_move(
    text: str, history: Sequence[Turn], search: Search, acts: ActReader, language: str | None = None
) -> Move:
    def parse(message: str) -> Question:
        return parse_question(clean_question(message), search.products, search.snapshot.knows)

    if not clean_question(text):
        raise InputError("The question is empty. Type a question or paste an error.")
    recent = [replace(turn, content=turn.content[-_EARLIER_TURN_CHARS:]) for turn in history[-50:]]
    return latest_move(text, recent, parse, acts, language)


def understand(text: str, history: Sequence[Turn], search: Search) -> Question:
    """The likeliest reading of the message."""
    move = read_move(text, history, search, default_reader())
    return search.with_matching_error(next(iter(move.readings), move.message))
