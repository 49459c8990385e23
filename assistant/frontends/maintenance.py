"""What a maintainer sees and does, whichever front end they use."""

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from assistant.api import Assistant
from assistant.errors import InputError
from assistant.evaluation.report import Report
from assistant.evaluation.report_files import save_report
from assistant.evaluation.suite import FROM_CORPUS, CaseSet, Suite, case_files
from assistant.evaluation.suspects import Suspect, suspects_in, threads_of
from assistant.records import Passage, Progress, Trust
from assistant.store.indexer import IndexReport
from assistant.store.searchable import decision_key
from assistant.team.contributions import save_answer
from assistant.team.gaps import group_gaps
from assistant.team.ledger import Asked

_QUESTIONS_GROUPED = 500
_CASES_FROM_CORPUS = 200
_REPLIES_AUDITED, _PASSAGES_AUDITED = 500, 10_000
_indexing = threading.Lock()  # The page and the bots of one process take turns to write.


class Maintenance:
    def __init__(self, assistant: Assistant) -> None:
        self._assistant, self._ledger = assistant, assistant.ledger
        self._suspects = lru_cache(maxsize=1)(self._find_suspects)

    def reindex(self, progress: Progress | None = None) -> IndexReport:
        with _indexing:
            return self._assistant.index(progress=progress)

    def suspects(self) -> list[Suspect] | None:
        """None if the index is too large to be audited while someone waits."""
        counts = self._assistant.contents().passages
        untrusted = sum(count for trust, count in counts.items() if not trust.is_evidence)
        if not untrusted:
            return []
        if untrusted > _REPLIES_AUDITED or sum(counts.values()) > _PASSAGES_AUDITED:
            return None
        return self._suspects(self._assistant.setup())

    def _find_suspects(self, setup: str) -> list[Suspect]:
        return list(suspects_in(self._assistant.passages(), self._assistant.verifier))

    def gaps(self) -> list[list[Asked]]:
        meaning = self._assistant.verifier.meaning
        return group_gaps(self._ledger.unmet(_QUESTIONS_GROUPED), meaning.vector, meaning.scale)

    def close_gap(
        self, ids: Sequence[str], question: str, answer: str, retire: Sequence[str] = ()
    ) -> Path:
        """`retire` has the keys of the passages that the new answer replaces."""
        wordings = [
            asked.topic for asked in self._ledger.unmet(_QUESTIONS_GROUPED) if asked.id in ids
        ]
        path = save_answer(self._assistant.settings, question, answer, wordings)
        self._ledger.close(ids)
        for passage in self._with_keys(retire) if retire else ():
            self._decide(passage, Trust.REJECTED)
        self.reindex()
        return path

    def unsettled_threads(self) -> list[tuple[int, list[Passage]]]:
        """Each with how often it was asked for, most asked first."""
        asked = self._ledger.times_asked()
        with self._assistant.store.snapshot() as snapshot:
            unsettled = threads_of(snapshot.open_replies()).values()
        threads = [(asked[replies[0].title], replies) for replies in unsettled]
        return sorted(threads, key=lambda thread: -thread[0])

    def decide(self, key: str, trust: Trust | None) -> None:
        """Gives a passage and its copies this trust; None takes the decision back."""
        if trust is None:
            self._ledger.undo(key)
        else:
            passage = next(self._with_keys([key]), None)
            if passage is None:
                raise InputError("That passage is no longer in the index. Reload the tab.")
            self._decide(passage, trust)
            if trust is Trust.ACCEPTED:
                unmet = self._ledger.unmet(_QUESTIONS_GROUPED)
                self._ledger.close(asked.id for asked in unmet if asked.cited == passage.title)
        self.reindex()

    def _with_keys(self, keys: Sequence[str]) -> Iterator[Passage]:
        with self._assistant.store.snapshot() as snapshot:
            yield from (p for p in snapshot.each_passage() if decision_key(p) in keys)

    def _decide(self, passage: Passage, trust: Trust) -> None:
        same = (
            (hit.passage, *hit.copies)
            for hit in self._assistant.search(passage.title or passage.text)
        )
        for copy in next((group for group in same if passage in group), (passage,)):
            self._ledger.decide(copy, trust)

    def case_sets(self) -> list[str]:
        try:
            return [*(path.name for path in case_files((), self._assistant.settings)), FROM_CORPUS]
        except InputError:
            return [FROM_CORPUS]

    def evaluate(self, name: str, progress: Progress) -> Report:
        settings = self._assistant.settings
        if name == FROM_CORPUS:
            cases = CaseSet.from_corpus(self._assistant).narrowed((), _CASES_FROM_CORPUS)
        elif name in self.case_sets():
            cases = CaseSet.read(settings.locate("eval/cases") / name)
        else:
            raise InputError("There is no such case file. Reload the tab.")
        stem = settings.workspace / "reports" / cases.name
        report = Suite(self._assistant).run(cases, stem.with_name(f"{stem.name}.partial"), progress)
        save_report(report, stem)
        return report
