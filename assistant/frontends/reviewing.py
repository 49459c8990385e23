"""What the Gaps and Review tabs show, worked out from the index as it is now."""

import time
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from assistant.api import Assistant
from assistant.errors import InputError
from assistant.evaluation.suspects import Vocabulary
from assistant.frontends.maintenance import Maintenance
from assistant.records import Answer, Passage, Status, Trust
from assistant.retrieval.coverage import Gap
from assistant.store.rulings import Rulings
from assistant.store.searchable import decision_key
from assistant.team.in_force import InForce
from assistant.team.ledger import Asked, Decided

_NEAREST = 3
_IN_VIEW_SECONDS = 86400


@dataclass(frozen=True)
class Outlook:
    """What a question would get now."""

    status: Status
    reason: Gap | None
    nearest: list[Passage]
    cited_key: str

    def answers(self, gap: list[Asked]) -> bool:
        """With something other than what its askers were given."""
        given = {asked.cited_key for asked in gap if asked.status == Status.ANSWERED}
        return self.status is Status.ANSWERED and self.cited_key not in given


class Reviewing:
    def __init__(self, assistant: Assistant, maintenance: Maintenance) -> None:
        self._assistant, self._maintenance = assistant, maintenance
        self._in_force = InForce(assistant.ledger.database)
        self._outlook = lru_cache(maxsize=500)(self._look)
        self._alike = lru_cache(maxsize=1)(self._find_alike)
        self._vocabulary = lru_cache(maxsize=1)(lambda _: Vocabulary(assistant.passages()))

    def outlook(self, question: str) -> Outlook:
        return self._outlook(question, self._assistant.setup())

    def _look(self, question: str, setup: str) -> Outlook:
        try:
            found = self._assistant.retrieve(question)
        except InputError:
            return Outlook(Status.NEEDS_DETAIL, None, [], "")
        decision = found.decision
        nearest = [hit.passage for hit in found.hits if hit.passage.trust.is_evidence][:_NEAREST]
        key = decision_key(decision.chosen[0].passage) if decision.chosen else ""
        return Outlook(decision.status, decision.gap, nearest, key)

    def would_get(self, question: str) -> Answer:
        *_, answer = self._assistant.respond(self._assistant.retrieve(question), write=False)
        assert isinstance(answer, Answer)
        return answer

    def threads(self, most: int) -> tuple[int, list[tuple[int, list[Passage]]]]:
        """How many are unsettled; and the first, with those just settled still in their places."""
        ledger, since = self._assistant.ledger, time.time() - _IN_VIEW_SECONDS
        asked, firsts = (
            ledger.times_asked(),
            [r[0] for _, r in self._maintenance.unsettled_threads()],
        )
        count = len(firsts)
        with self._assistant.store.snapshot() as snapshot:
            firsts = firsts[:most] + [
                reply
                for item in ledger.decided()
                if item.decided > since and item.passage and _is_of_reply(item)
                for reply in snapshot.same_text_as(item.passage)
                if decision_key(reply) == item.key
            ]
            threads = {(reply.file, reply.entry): reply for reply in firsts}
            ordered = sorted(threads.values(), key=lambda r: (-asked[r.title], r.file, r.entry))
            return count, [(asked[reply.title], snapshot.entry_of(reply)) for reply in ordered]

    def unknown_names(self, replies: list[Passage]) -> dict[str, list[str]]:
        """By key, the flags and APIs of a reply that no trusted page has."""
        if not replies or not self._maintenance.is_small():
            return {}
        vocabulary = self._vocabulary(self._generation())
        return {decision_key(reply): vocabulary.unknown_in(reply)[:5] for reply in replies}

    def decisions(self) -> list[tuple[str, list[Decided]]]:
        """Each action once, with what it was: `accepted_reply`, `rejected_reply` or `retired`."""
        actions = defaultdict(list)
        for item in self._assistant.ledger.decided():
            actions[item.action].append(item)
        return [
            (f"{items[0].trust}_reply" if _is_of_reply(items[0]) else "retired", items[::-1])
            for items in actions.values()
        ]

    def held_back(self) -> list[tuple[Passage, Passage]]:
        """Each passage that may or may not be a retired one, and that one."""
        state = self._in_force.state()
        if not any(ruling.trust is Trust.REJECTED for ruling in state.rulings):
            return []
        rulings = Rulings(state.rulings)
        matches = (
            (passage, rulings.retirement(passage))
            for passage in self._alike(self._generation(), *state.stamps.values())
        )
        return [
            (passage, match.ruling.passage)
            for passage, match in matches
            if match and not match.is_sure and match.ruling.passage
        ]

    def _find_alike(self, *pages: str) -> list[Passage]:
        """Only a change of pages adds to these: a new retirement spares what stands beside it."""
        with self._assistant.store.snapshot() as snapshot:
            return [p for p in snapshot.each_passage() if p.trust is Trust.REJECTED]

    def _generation(self) -> str:
        with self._assistant.store.snapshot() as snapshot:
            return str(snapshot.meta["generation"])


def _is_of_reply(item: Decided) -> bool:
    was_open = item.passage is not None and not item.passage.trust.is_evidence
    return item.trust == Trust.ACCEPTED or (
        was_open and bool(item.passage and item.passage.question)
    )
