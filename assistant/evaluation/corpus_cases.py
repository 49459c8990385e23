"""Makes cases from the indexed threads. They are the easy kind: the index has their words."""

from collections import defaultdict
from collections.abc import Sequence

from assistant.evaluation.cases import Case, Expected
from assistant.evaluation.suspects import Vocabulary, threads_of
from assistant.records import Passage, Status, Trust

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
        expect = [
            Expected(file=reply.cited_file, contains=reply.body.strip()[:_CONTAINS_CHARS])
            for reply in replies
            if reply.trust.is_evidence
        ]
        asked = {"id": name, "kind": "own-thread", "expect": expect, "status": Status.ANSWERED}
        hidden = {"id": f"{name} hidden", "kind": "own-hidden", "hide": (file, entry)}
        cases += [Case.model_validate(shared | asked), Case.model_validate(shared | hidden)]
    return cases


def _best_answer(replies: Sequence[Passage]) -> list[Passage]:
    by_trust = defaultdict(list)
    for reply in replies:
        by_trust[reply.trust].append(reply)
    return by_trust[Trust.ACCEPTED] or by_trust[Trust.DOCUMENTED]
