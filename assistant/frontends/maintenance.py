"""What a maintainer does, whichever front end they use. Each action is one transaction."""

import threading
import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from assistant.api import Assistant
from assistant.errors import IndexBusyError, InputError, StoreError
from assistant.evaluation import runs
from assistant.evaluation.report import Report
from assistant.evaluation.suspects import Suspect, suspects_in, threads_of
from assistant.records import Passage, Progress, Status, Trust
from assistant.retrieval.ranking import is_copy
from assistant.store.indexer import IndexReport
from assistant.store.rulings import Rulings, look_alikes
from assistant.store.schema import is_outdated
from assistant.store.searchable import decision_key
from assistant.store.snapshot import Snapshot
from assistant.team.answer_page import AnswerPage
from assistant.team.contributions import acting, read_upload
from assistant.team.folder import TeamFolder
from assistant.team.gaps import group_gaps
from assistant.team.in_force import InForce
from assistant.team.ledger import Asked
from assistant.team.pages import Page, State
from assistant.text.language import printable
from assistant.text.markup import one_line
from assistant.text.secrets import mask_secrets

_QUESTIONS_GROUPED = 500
_REPLIES_AUDITED, _PASSAGES_AUDITED = 500, 10_000
_indexing = threading.Lock()  # The page and the bots of one process take turns to write.


@dataclass(frozen=True)
class _Decision:
    """Worked out beforehand, so that its transaction is short."""

    passages: list[Passage]
    trust: Trust
    spared: frozenset[str] = frozenset()
    origins: Mapping[str, str] = field(default_factory=dict)
    """By file, of a retirement."""


class Maintenance:
    def __init__(self, assistant: Assistant) -> None:
        self._assistant, self._ledger, self._pages = assistant, assistant.ledger, assistant.pages
        self._suspects = lru_cache(maxsize=1)(self._find_suspects)

    def reindex(self, progress: Progress | None = None) -> IndexReport:
        with _indexing:
            return self._assistant.index(progress=progress)

    def sync(self) -> IndexReport:
        with _indexing:
            return self._assistant.sync()

    def fold_in(self, progress: Progress | None = None) -> None:
        """Indexes, unless another process is at it."""
        with suppress(IndexBusyError):
            self.reindex(progress)

    def heal(self) -> None:
        TeamFolder(self._pages).heal()

    def is_small(self) -> bool:
        """Whether the index can be audited while someone waits."""
        counts = self._assistant.contents().passages
        untrusted = sum(count for trust, count in counts.items() if not trust.is_evidence)
        return untrusted <= _REPLIES_AUDITED and sum(counts.values()) <= _PASSAGES_AUDITED

    def suspects(self) -> list[Suspect] | None:
        """None if the index is too large."""
        counts = self._assistant.contents().passages
        if not (counts[Trust.UNCONFIRMED] or counts[Trust.REJECTED]):
            return []
        return self._suspects(self._assistant.setup()) if self.is_small() else None

    def _find_suspects(self, setup: str) -> list[Suspect]:
        return list(suspects_in(self._assistant.passages(), self._assistant.verifier))

    def gaps(self) -> list[list[Asked]]:
        meaning = self._assistant.verifier.meaning
        return group_gaps(self._ledger.unmet(_QUESTIONS_GROUPED), meaning.vector, meaning.scale)

    def close_gap(
        self, ids: Sequence[str], question: str, answer: str, retire: Sequence[str] | None = None
    ) -> Path:
        """`retire` has the keys of the passages that it replaces: by default, those thumbed down."""
        page = self.answer(AnswerPage.checked(question, answer), ids, retire)
        return self._assistant.settings.team_corpus / page.name

    def answer(
        self,
        written: AnswerPage,
        ids: Sequence[str] = (),
        retire: Sequence[str] | None = None,
        folder: str = "",
    ) -> Page:
        replaced = self._retirements(ids, retire)
        with acting(self._pages) as pages:
            for retirement in replaced:
                self._apply(retirement)
            self._ledger.close(ids)
            return pages.add_answer(written, folder, ids)

    def edit(self, name: str, written: AnswerPage, stamp: str = "") -> Page:
        """`stamp` is that of the version that was edited."""
        with acting(self._pages) as pages:
            page = pages.required(name)
            if page.written is None or stamp not in ("", page.stamp):
                raise InputError(
                    "Someone changed this answer meanwhile. Reload the tab: your text is kept."
                )
            return pages.put(name, written.content, written, state=page.state)

    def withdraw(self, name: str) -> None:
        """Of an answer or an upload. Its questions are open again, unless another answer has them."""
        with acting(self._pages) as pages:
            gap = set(pages.withdraw(name).gap)
            served = (page.gap for page in pages.all() if page.state is State.SERVED)
            self._ledger.close(gap.difference(*served), closed=False)

    def restore(self, name: str) -> Page:
        with acting(self._pages) as pages:
            if pages.required(name).written is None:
                raise InputError("A removed upload cannot be brought back here. Upload it again.")
            page = pages.restore(name)
            self._ledger.close(page.gap)
            return page

    def settle(self, name: str) -> None:
        with acting(self._pages) as pages:
            pages.settle(name)

    def point(
        self, ids: Sequence[str], questions: Sequence[str], key: str, retire: Sequence[str] = ()
    ) -> None:
        """The passage with that key answers these questions from now on."""
        passage = self._passage(key)
        asked = [one_line(mask_secrets(printable(text)), 300) for text in questions if text.strip()]
        if not asked or not passage.trust.is_evidence:
            raise InputError("Write the question, and choose a page that is trusted.")
        replaced = self._retirements(ids, [other for other in retire if other != key])
        with acting(self._pages) as pages:
            for retirement in replaced:
                self._apply(retirement)
            for question in asked:
                pages.point(question, passage, ids)
            self._ledger.close(ids)

    def unpoint(self, pointer_id: str) -> None:
        with acting(self._pages) as pages:
            pages.unpoint(pointer_id)
            gap = (
                i for pointer in pages.pointers() if pointer.id == pointer_id for i in pointer.gap
            )
            self._ledger.close(gap, closed=False)

    def upload(self, name: str, data: bytes) -> tuple[Page, bool]:
        """The upload, and whether it replaced one of the same name."""
        name, passages = read_upload(name, data, self._assistant.acts)
        self._assistant.store.prepare(passages)
        is_there = (self._assistant.settings.team_corpus / name).exists()
        with acting(self._pages) as pages:
            former = pages.named(name)
            return pages.put(name, data), former.state is State.SERVED if former else is_there

    def unsettled_threads(self) -> list[tuple[int, list[Passage]]]:
        """Each with how often it was asked for, most asked first."""
        asked = self._ledger.times_asked()
        with self._assistant.store.snapshot() as snapshot:
            unsettled = threads_of(snapshot.open_replies()).values()
        threads = [(asked[replies[0].title], replies) for replies in unsettled]
        return sorted(threads, key=lambda thread: -thread[0])

    def decide(self, key: str, trust: Trust | None) -> None:
        """Gives a passage, the rest of its entry and its copies this trust; None takes that back."""
        if trust is None:
            self._ledger.undo(key)
            if is_outdated(self._assistant.settings.index_dir):  # It has its decisions built in.
                with suppress(StoreError):
                    self.reindex()
            return
        passage = self._passage(key)
        decision = self._decision(passage, trust)
        with acting(self._pages):
            self._apply(decision)
            if trust is Trust.ACCEPTED:
                unmet = self._ledger.unmet(_QUESTIONS_GROUPED)
                self._ledger.close(asked.id for asked in unmet if asked.cited == passage.title)

    def release(self, key: str) -> None:
        """Serves an entry that was held back for its likeness to a retired one."""
        passage, state = self._passage(key), InForce(self._ledger.database).state()
        with self._assistant.store.snapshot() as snapshot:
            parts = _whole(passage, snapshot)
        rulings = Rulings(state.rulings)
        with acting(self._pages):
            for part in parts:
                self._ledger.release(
                    part, {match.ruling.key for match in rulings.resemblances(part)}
                )

    def _passage(self, key: str) -> Passage:
        if found := next(self._with_keys([key]), None):
            return found
        raise InputError("That passage is no longer in the index. Reload the tab.")

    def _with_keys(self, keys: Collection[str]) -> Iterator[Passage]:
        with self._assistant.store.snapshot() as snapshot:
            yield from (p for p in snapshot.each_passage() if decision_key(p) in keys)

    def _retirements(self, ids: Sequence[str], keys: Sequence[str] | None) -> list[_Decision]:
        asked = [item for item in self._ledger.with_ids(ids) if item.status == Status.ANSWERED]
        wanted = {item.cited_key for item in asked} if keys is None else set(keys)
        if not wanted:
            return []
        found = {decision_key(passage): passage for passage in self._with_keys(wanted)}
        for item in asked:
            if item.cited_key in wanted - found.keys():  # Its page has been edited since.
                with self._assistant.store.snapshot() as snapshot:
                    own = (
                        p for p in snapshot.passages_of(item.cited_file, -1) if p.trust.is_evidence
                    )
                    found |= {decision_key(p): p for p in own if p.title == item.cited}
        return [self._decision(passage, Trust.REJECTED) for passage in found.values()]

    def _decision(self, passage: Passage, trust: Trust) -> _Decision:
        with self._assistant.store.snapshot() as snapshot:
            copies = [twin for twin in snapshot.same_text_as(passage) if is_copy(twin, passage)]
            parts = [
                p for copy in dict.fromkeys([passage, *copies]) for p in _whole(copy, snapshot)
            ]
            if trust.is_evidence:
                return _Decision(parts, trust)
            origins = {part.file: snapshot.origin_of(part.file)[0] for part in parts}
            # What is held back already may well be another version of the same text.
            others = (p for p in snapshot.each_passage() if p.trust is not Trust.REJECTED)
            return _Decision(parts, trust, look_alikes(parts, others), origins)

    def _apply(self, decision: _Decision) -> None:
        action = uuid.uuid4().hex
        own = {f"team/{page.name}": page.name for page in self._pages.all() if page.written}
        for passage in decision.passages:
            if name := own.get(decision.origins.get(passage.file, "")):
                self._pages.set_state(name, State.WITHDRAWN)  # Its eval case goes with it.
            else:
                self._ledger.decide(passage, decision.trust, action, decision.spared)

    def case_sets(self) -> list[str]:
        return runs.case_sets(self._assistant)

    def evaluate(self, name: str, progress: Progress) -> Report:
        return runs.evaluate(self._assistant, name, progress)


def _whole(passage: Passage, snapshot: Snapshot) -> list[Passage]:
    """All that is served as one fix with it; of an untrusted reply, all of that reply."""
    entry = snapshot.entry_of(passage)
    if passage.question and not passage.trust.is_evidence:
        reply: list[Passage] = []
        for part in entry:
            reply = [*reply, part] if reply and reply[-1].goes_on else [part]
            if passage in reply and not part.goes_on:
                return reply
        return [passage]
    parts = [part for part in entry if part.trust is passage.trust] or [passage]
    if parts[-1].body.rstrip().endswith((":", "：")):  # It only leads in to its subsections.
        later = (p for p in snapshot.passages_of(passage.file) if p.entry > passage.entry)
        parts += takewhile(lambda other: passage.title in other.trail, later)
    return parts
