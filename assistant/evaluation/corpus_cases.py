"""Makes cases from the indexed threads, which are the easy kind, or from rated questions."""

from collections import defaultdict
from collections.abc import Sequence

from assistant.evaluation.cases import Case, Expected
from assistant.evaluation.suspects import Vocabulary, threads_of
from assistant.records import Passage, Status, Trust
from assistant.store.searchable import decision_key
from assistant.team.demand import Row

_QUESTION_CHARS = 4000
_CONTAINS_CHARS = 60


def cases_from(passages: Sequence[Passage]) -> list[Case]:
    vocabulary = Vocabulary(passages)
    cases = []
    for (file, entry), replies in threads_of(passages).items():
        first = replies[0]
        if first.problem_lost or not (first.question or first.trust is Trust.ACCEPTED):
            continue
        trusted = _best_answer(replies)
        others = [reply for reply in replies if not reply.trust.is_evidence]
        name = (trusted or replies)[0].place
        shared = {
            "question": (first.question or first.title)[:_QUESTION_CHARS],
            "never": sorted({own for reply in others for own in vocabulary.unknown_in(reply)}),
        }
        if not trusted:
            fields = {"id": name, "kind": "own-unconfirmed", "expect": ()}
            cases.append(Case.model_validate(shared | fields))
            continue
        shared["accepted"] = "\n\n".join(part.body for part in trusted)
        expect = [_expected(reply) for reply in replies if reply.trust.is_evidence]
        asked = {"id": name, "kind": "own-thread", "expect": expect, "status": Status.ANSWERED}
        hidden = {"id": f"{name} hidden", "kind": "own-hidden", "hide": (file, entry)}
        cases += [Case.model_validate(shared | asked), Case.model_validate(shared | hidden)]
    return cases


def rated_cases(rated: Sequence[Row], passages: Sequence[Passage]) -> list[Case]:
    """A liked answer must come again, unless its passage is gone; a disliked one must not."""
    by_key, cases = {decision_key(passage): passage for passage in passages}, []
    for row in rated:
        passage, asked = (
            by_key.get(row["cited_key"]),
            {"id": row["id"][:8], "question": row["topic"]},
        )
        if passage and row["topic"] and not row["helpful"]:
            cases.append(Case(**asked, kind="disliked", instead_of=_expected(passage)))
        elif passage and row["topic"] and passage.trust.is_evidence:
            cases.append(Case(**asked, kind="liked", expect=(_expected(passage),)))
    return cases


def _expected(passage: Passage) -> Expected:
    return Expected(file=passage.cited_file, contains=passage.body.strip()[:_CONTAINS_CHARS])


def _best_answer(replies: Sequence[Passage]) -> list[Passage]:
    by_trust = defaultdict(list)
    for reply in replies:
        by_trust[reply.trust].append(reply)
    return by_trust[Trust.ACCEPTED] or by_trust[Trust.DOCUMENTED]
