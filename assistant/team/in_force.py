"""What the team's store says must be served, read again whenever it has changed."""

import json
import logging
from dataclasses import replace
from functools import partial

from assistant.errors import StoreError
from assistant.records import Trust
from assistant.store.overlay import Pointer, TeamState
from assistant.store.rulings import Ruling
from assistant.store.searchable import from_record
from assistant.team.pages import State
from assistant.team.schema import SPARE, TeamDatabase

log = logging.getLogger(__name__)


class InForce:
    def __init__(self, database: TeamDatabase) -> None:
        self._database, self._latest, self._has_warned = database, TeamState(), False

    def state(self) -> TeamState:
        """While the store cannot be read, its spare copy stands in."""
        try:
            return self._read(self._database)
        except StoreError as error:
            if not self._has_warned:
                log.warning("Warning: %s", error)
            self._has_warned = True
            spare = TeamDatabase(self._database.path.parent, SPARE)
            return self._read(spare) if spare.path.exists() else self._latest

    def _read(self, source: TeamDatabase) -> TeamState:
        if not source.exists:
            return TeamState()
        with source.transaction(write=False) as database:
            revision = database.execute("SELECT token FROM revision").fetchone()[0] or "first"
            if revision != self._latest.revision:
                rulings = [
                    Ruling(
                        key,
                        Trust(trust),
                        file,
                        action or key,
                        record and from_record(record, None, None),
                        frozenset(json.loads(spared)),
                    )
                    for key, trust, file, action, record, spared in database.execute(
                        "SELECT key, trust, file, action, record, spared FROM decisions"
                    )
                ]
                pointers = [
                    Pointer(name, question, from_record(record, None, None))
                    for name, question, record in database.execute(
                        "SELECT id, question, record FROM pointers WHERE NOT withdrawn"
                    )
                ]
                stamps = dict(database.execute("SELECT 'team/' || name, stamp FROM pages"))
                self._latest = TeamState(revision, rulings, pointers, stamps)
            return replace(self._latest, content=partial(_content, source))


def _content(source: TeamDatabase, origin: str) -> bytes | None:
    with source.transaction(write=False) as database:
        query = "SELECT content FROM pages WHERE name = ? AND state = ?"
        row = database.execute(query, (origin.removeprefix("team/"), State.SERVED)).fetchone()
    return bytes(row[0]) if row else None
