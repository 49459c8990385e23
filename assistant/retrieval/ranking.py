"""Ranks passages: candidates from keywords and vectors, one weighted score, then the reranker."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from pathlib import PurePosixPath

import numpy as np

from assistant.models.encoders import Embedder, Reranker, Vectors, prompts_of
from assistant.models.likeness import Scale
from assistant.records import Hit, Passage
from assistant.retrieval.glossary import Glossary
from assistant.retrieval.keywords import Concept, Message, Overlap, concepts_of, word_pairs
from assistant.retrieval.products import Products
from assistant.retrieval.query import Context, Query
from assistant.retrieval.question import Question
from assistant.retrieval.weights import weighted
from assistant.store.searchable import fingerprint
from assistant.store.snapshot import Part, Snapshot, Stored
from assistant.text.cues import specific_words
from assistant.text.markup import one_line
from assistant.text.tokens import keywords, share_in

RETRIEVED = 10
JUDGED = 3
_BY_KEYWORDS = 50
_BY_VECTOR = 80
_BY_SENTENCE = 30
_QUESTION_TOKENS = 192
_OUT_OF_REACH = 2.5  # The reranker moves a score by less than this, so it skips such passages.
_JUDGED_CHARS = 250
_KNOWN_ERROR = 0.35


@dataclass
class Candidate:
    stored: Stored
    products: frozenset[str]
    """What its folder, or else its title and question, say it is about."""
    words: Overlap
    signals: dict[str, float]
    likeness: Sequence[float] = ()
    """Of each of its parts to the question."""
    concepts: Sequence[Concept] = ()
    """The question's."""
    copies: list[Passage] = field(default_factory=list)
    relevance: float | None = None

    @property
    def passage(self) -> Passage:
        return self.stored.passage

    @property
    def score(self) -> float:
        return weighted(self.signals, "ranking")

    @property
    def best_part(self) -> Part:
        merits = [a + b for a, b in zip(self.likeness, self.words.by_part, strict=False)]
        return self.stored.parts[merits.index(max(merits))] if merits else self.words.best_part

    def as_hit(self) -> Hit:
        return Hit(
            self.passage, self.score, dict(self.signals), self.words.matched, tuple(self.copies)
        )


@dataclass(frozen=True)
class Search:
    """One state of the index, with what is needed to search it."""

    snapshot: Snapshot
    embedder: Embedder
    reranker: Reranker | None
    glossary: Glossary
    products: Products
    scale: Scale = field(default_factory=Scale)

    def with_matching_error(self, question: Question) -> Question:
        """Of a log's error lines, takes the one that the corpus knows, unless a graver stands.

        If it knows none, and the asker says enough in their own words, the log is the setting.
        """
        if len(question.errors) < 2 and not (question.errors and question.has_log):
            return question
        shares, merits = [], []
        for position, error in enumerate(question.errors):
            message = Message(error.signature, self.snapshot)
            holders = self.snapshot.load(
                self.snapshot.by_keywords(set(keywords(error.signature)), 8)
            )
            known = max((message.share_in(word_pairs(stored)) for stored in holders), default=0)
            shares.append(known)
            merits.append(known + 0.35 * error.strength - 0.03 * position)
        best = merits.index(max(merits))
        taken = question.errors[best]
        errors = (taken, *(error for error in question.errors if error is not taken))
        says_enough = len(specific_words(question.unnamed(question.prose))) > 1
        is_aside = says_enough and shares[best] < _KNOWN_ERROR and taken.text not in question.prose
        return replace(question, errors=errors, error_is_aside=is_aside)

    def candidates(self, question: Question) -> list[Candidate]:
        """Every passage worth a score, best first, before reranking."""
        if not self.snapshot.part_count or not question.topic:
            return []
        nearest, wanted = self.snapshot.vector_search(), question.products | question.hints

        before = (
            [
                question.earlier,
                question.reply or question.earlier,
                question.follow_up or question.whole,
            ]
            if question.earlier
            else []
        )

        def by_meaning() -> tuple[Vectors, list[int]]:
            # With the product's name in it, any question would be nearest to "What is <product>?".
            subject = question.subject or question.topic
            texts = [subject, question.whole, *(question.asking or [subject]), *before]
            # An index of format 2 was embedded without prompts.
            prompt = prompts_of(self.embedder).query if self.snapshot.format > 2 else ""
            unique = list(dict.fromkeys(texts))
            vectors = self.embedder.embed([prompt + text for text in unique], _QUESTION_TOKENS)
            rows = vectors[[unique.index(text) for text in texts]]
            # What is near both the question and the conversation may be nearest to neither.
            sought = [*vectors, _between(rows[0], rows[-3], rows[-2])] if before else [*vectors]
            near = chain.from_iterable(
                map(nearest, sought, chain([_BY_VECTOR], repeat(_BY_SENTENCE)))
            )
            return rows, list(near)

        with ThreadPoolExecutor(1) as aside:  # Neither search holds Python's lock for long.
            meant = aside.submit(by_meaning)
            concepts = self.concepts(question.subject)
            setting = self.concepts(question.unnamed(question.circumstances))
            ids, contrast = self._by_keywords(concepts, wanted), self.snapshot.contrast(self.scale)
        vectors, near = meant.result()
        message = Message(question.topic, self.snapshot)
        asking = vectors[2 : len(vectors) - len(before)]
        context = self._context(question, vectors[-3:]) if before else None
        query = Query(
            vectors[0],
            asking,
            vectors[1],
            self.scale,
            contrast,
            concepts,
            setting,
            message,
            context,
        )
        found = []
        for stored in self.snapshot.load([*ids, *near]):
            (words, likeness, signals), products = query.compare(stored), self.products_of(stored)
            signals["product"] = float(bool(products & wanted))
            found.append(Candidate(stored, products, words, signals, likeness, concepts))
        return sorted(found, key=lambda candidate: -candidate.score)

    def concepts(self, text: str) -> list[Concept]:
        return concepts_of(text, self.snapshot, self.glossary)

    def _context(self, question: Question, vectors: Vectors) -> Context:
        told = self.concepts(question.unnamed(f"{question.earlier} {question.reply}"))
        need = 1 / max(len(specific_words(question.subject)), 1)
        return Context(vectors, told, self.concepts(" ".join(question.new_words)), need)

    def _by_keywords(self, concepts: list[Concept], products: frozenset[str]) -> list[int]:
        terms = sorted(
            {term for concept in concepts for phrase, _ in concept.forms for term in phrase}
        )
        ids = self.snapshot.by_keywords(terms, _BY_KEYWORDS)
        if folders := [name for product in products for name in self.products.spellings(product)]:
            ids += self.snapshot.by_keywords(terms, _BY_KEYWORDS, folders)
        return ids

    def products_of(self, stored: Stored) -> frozenset[str]:
        passage = stored.passage
        if owner := self.owner_of(passage.file, stored.product):
            return frozenset([owner])
        about = " ".join([*passage.trail[:1], passage.title, passage.question[:500]])
        return frozenset(self.products.find(about, lambda word: False).values())

    def owner_of(self, file: str, product: str) -> str | None:
        names = [product, *PurePosixPath(file).parts[:-1]]
        return next(filter(None, map(self.products.named, names)), None)

    def rank(self, question: Question, candidates: Sequence[Candidate]) -> list[Candidate]:
        """The best ten, each answer once. The reranker reads those that contend for first place."""
        best = self._distinct(candidates)
        contenders = [c for c in best[:JUDGED] if best[0].score - c.score < _OUT_OF_REACH]
        if len(contenders) > 1 and not question.is_vague:
            scores = [self.relevance(question, candidate) for candidate in contenders]
            # Only differences count, so that a score means the same whether or not it ran.
            for candidate, score in zip(best, chain(scores, repeat(min(scores))), strict=False):
                candidate.signals["reranker"] = score - min(scores)
        return sorted(best, key=lambda candidate: -candidate.score)

    def relevance(self, question: Question, candidate: Candidate) -> float:
        """The reranker's score, from about -1 to 1; 0 if there is no reranker."""
        if candidate.relevance is None and self.reranker:
            is_long = len(question.topic) > _JUDGED_CHARS
            asked = one_line(question.essence if is_long else question.topic, _JUDGED_CHARS)
            candidate.relevance = self.reranker.score(asked, [_for_reranker(candidate)])[0] / 10
        return candidate.relevance or 0

    def _distinct(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        kept: list[Candidate] = []
        for candidate in candidates:
            passage = candidate.passage
            if any(
                is_copy(passage, other.passage) or _is_sibling(passage, other.passage)
                for other in kept
            ):
                continue
            twins = self.snapshot.same_text_as(passage)
            candidate.copies = [
                twin for twin in twins if twin != passage and is_copy(twin, passage)
            ]
            kept.append(candidate)
            if len(kept) == RETRIEVED:
                break
        return kept


def _between(question: Vectors, *earlier: Vectors) -> Vectors:
    mixed = question + sum(earlier) / len(earlier) * 0.7
    return np.asarray(mixed / np.linalg.norm(mixed), dtype=np.float32)


def _for_reranker(candidate: Candidate) -> str:
    passage = candidate.passage
    return " ".join([*passage.trail[-1:], passage.title[:150], *candidate.best_part.text.split()])


def _is_sibling(first: Passage, second: Passage) -> bool:
    """A thread that nobody settled is listed once, not once for each reply."""
    same_thread = (first.file, first.entry) == (second.file, second.entry)
    return same_thread and not first.trust.is_evidence


def is_copy(first: Passage, second: Passage) -> bool:
    """The same answer to the same question. "Not supported" answers many different ones."""
    if first.trust.is_evidence != second.trust.is_evidence or fingerprint(first) != fingerprint(
        second
    ):
        return False
    shorter, longer = sorted(
        (specific_words(p.question or p.title) for p in (first, second)), key=len
    )
    same_codes = all(word in longer for word in shorter if word.isascii())
    return same_codes and (shorter == longer or share_in(shorter, longer) >= 0.7)
