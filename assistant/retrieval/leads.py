"""The passages to point to when none is sure to answer."""

from collections.abc import Sequence
from itertools import islice

from assistant.retrieval.coverage import Coverage
from assistant.retrieval.gate import Assessment
from assistant.retrieval.question import Question
from assistant.retrieval.ranking import Candidate, Search

MAX_LEADS = 3
_NEAR = 0.03
"""Under this confidence in the best passage, nothing is near."""
_ALIKE, _FAIR = 0.3, 0.2
"""With less than fair confidence, shared words are not enough: it has to read alike too."""
_BEHIND = 5
_ABOUT_ANOTHER = frozenset(["other_product", "other_subject", "other_code", "foreign_name"])
_WHOLLY = 0.9


def leads_among(
    question: Question, ranked: Sequence[Candidate], judged: Sequence[Assessment], search: Search
) -> list[Candidate]:
    """Trusted and near. One that is clearly about another error or product would mislead."""
    confidence = max((assessment.confidence for assessment in judged), default=0)
    if confidence < _NEAR:
        return []

    def may_help(candidate: Candidate) -> bool:
        passage = candidate.passage
        if not passage.trust.is_evidence or passage.problem_lost:
            return False
        likeness = max(candidate.signals["gist"], candidate.signals["asked"])
        if likeness < _ALIKE and confidence < _FAIR:
            return False
        doubts = Coverage(question, candidate, search).doubts()
        return not any(doubts[name].size >= _WHOLLY for name in _ABOUT_ANOTHER & doubts.keys())

    near = (candidate for candidate in ranked if ranked[0].score - candidate.score <= _BEHIND)
    return list(islice(filter(may_help, near), MAX_LEADS))
