"""Ranks passages: candidates from keywords and vectors, one weighted score, then the reranker."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from assistant.models.encoders import Embedder, Reranker, Vectors
from assistant.records import Hit, Passage, Trust
from assistant.retrieval.glossary import Glossary
from assistant.retrieval.keywords import Concept, Message, Overlap, concepts_of, overlap, word_pairs
from assistant.retrieval.products import Products
from assistant.retrieval.question import Question
from assistant.retrieval.weights import weighted
from assistant.store.searchable import fingerprint
from assistant.store.snapshot import Snapshot, Stored
from assistant.text.cues import specific_words
from assistant.text.language import language_of
from assistant.text.markup import one_line
from assistant.text.tokens import keywords, share_in

RETRIEVED = 10
_BY_KEYWORDS = 60
_BY_VECTOR = 60
_QUESTION_TOKENS = 64
_RERANKED = 5
_OUT_OF_REACH = 2.5  # The reranker moves a score by less than this, so it skips such passages.
_FULL_PHRASE = 3.6  # About five rare words in a row.


@dataclass
class Candidate:
    stored: Stored
    products: frozenset[str]
    """What its folder, or else its title and question, say it is about."""
    words: Overlap
    signals: dict[str, float]
    copies: list[Passage] = field(default_factory=list)
    relevance: float | None = None

    @property
    def passage(self) -> Passage:
        return self.stored.passage

    @property
    def score(self) -> float:
        return weighted(self.signals, "ranking")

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

    def with_matching_error(self, question: Question) -> Question:
        """Of a log's error lines, takes the one that the corpus knows, unless a graver stands."""
        if len(question.errors) < 2:
            return question
        merits = []
        for position, error in enumerate(question.errors):
            message = Message(error.signature, self.snapshot)
            holders = self.snapshot.load(
                self.snapshot.by_keywords(set(keywords(error.signature)), 8)
            )
            known = max((message.share_in(word_pairs(stored)) for stored in holders), default=0)
            merits.append(known + 0.35 * error.strength - 0.03 * position)
        taken = question.errors[merits.index(max(merits))]
        return replace(question, errors=(taken, *(e for e in question.errors if e is not taken)))

    def candidates(self, question: Question) -> list[Candidate]:
        """Every passage worth a score, best first, before reranking."""
        if not self.snapshot.part_count or not question.topic:
            return []
        nearest, wanted = self.snapshot.vector_search(), question.products | question.hints

        def by_meaning() -> tuple[Vectors, list[int]]:
            # With the product's name in it, any question would be nearest to "What is <product>?".
            vector = self.embedder.embed([question.subject or question.topic], _QUESTION_TOKENS)[0]
            return vector, nearest(vector, _BY_VECTOR)

        with ThreadPoolExecutor(1) as aside:  # Neither search holds Python's lock for long.
            meant = aside.submit(by_meaning)
            concepts = concepts_of(question.subject, self.snapshot, self.glossary)
            ids = self._by_keywords(concepts, wanted)
        vector, near = meant.result()
        message = Message(question.topic, self.snapshot)
        found = []
        for stored in self.snapshot.load([*ids, *near]):
            words, products = overlap(concepts, stored), self.products_of(stored)
            signals = {
                "words": words.share,
                "phrase": min(message.weight_in(word_pairs(stored)) / _FULL_PHRASE, 1),
                # Cubed: a title tells much when it is nearly the question, and little otherwise.
                "title": max(float(stored.title_vector @ vector), 0) ** 3,
                "gist": float(stored.gist_vector @ vector),
                "product": float(bool(products & wanted)),
                "accepted": float(stored.passage.trust is Trust.ACCEPTED),
            }
            found.append(Candidate(stored, products, words, signals))
        return sorted(found, key=lambda candidate: -candidate.score)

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
        """The best ten, each answer once.

        Within a language the reranker orders no better than the words do, so it runs only
        when a contender for first place is in another language than the question.
        """
        best = self._distinct(candidates)
        contenders = [c for c in best[:_RERANKED] if best[0].score - c.score < _OUT_OF_REACH]
        languages = {language_of(c.passage.title + c.words.best_part.text) for c in contenders}
        if (
            len(contenders) > 1
            and languages != {question.language}
            and not (question.is_vague or question.quotes_an_error)
        ):
            scores = [self.relevance(question, candidate) for candidate in contenders]
            for position, candidate in enumerate(best):
                candidate.signals["reranker"] = (
                    scores[position] if position < len(scores) else min(scores)
                )
        return sorted(best, key=lambda candidate: -candidate.score)

    def relevance(self, question: Question, candidate: Candidate) -> float:
        """The reranker's score, from about -1 to 1; 0 if there is no reranker."""
        if candidate.relevance is None and self.reranker:
            asked = one_line(question.topic, 300)
            candidate.relevance = self.reranker.score(asked, [_for_reranker(candidate)])[0] / 10
        return candidate.relevance or 0

    def _distinct(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        kept: list[Candidate] = []
        for candidate in candidates:
            passage = candidate.passage
            if any(
                _is_copy(passage, other.passage) or _is_sibling(passage, other.passage)
                for other in kept
            ):
                continue
            twins = self.snapshot.same_text_as(passage)
            candidate.copies = [
                twin for twin in twins if twin != passage and _is_copy(twin, passage)
            ]
            kept.append(candidate)
            if len(kept) == RETRIEVED:
                break
        return kept


def _for_reranker(candidate: Candidate) -> str:
    passage = candidate.passage
    return " ".join(
        [*passage.trail[:1], passage.title[:150], *candidate.words.best_part.text.split()]
    )


def _is_sibling(first: Passage, second: Passage) -> bool:
    """A thread that nobody settled is listed once, not once for each reply."""
    same_thread = (first.file, first.entry) == (second.file, second.entry)
    return same_thread and not first.trust.is_evidence


def _is_copy(first: Passage, second: Passage) -> bool:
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
