"""Decides which sources an update covers, and keeps the index in step with their list."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.errors import InputError, StoreError
from assistant.models.acts import ActReader
from assistant.models.encoders import Embedder
from assistant.reading.entries import Unreadable
from assistant.records import Progress
from assistant.settings import Settings, Source
from assistant.sources import catalog
from assistant.sources.choosing import tried
from assistant.sources.listing import list_files
from assistant.store import remembering
from assistant.store.indexer import (
    IndexReport,
    Update,
    indexed_sources,
    remembered_sources,
    update_index,
)
from assistant.store.rulings import Rulings, look_alikes
from assistant.store.schema import is_built
from assistant.store.searchable import decision_key
from assistant.store.snapshot import Store
from assistant.team.folder import TeamFolder
from assistant.team.in_force import InForce
from assistant.team.ledger import Ledger
from assistant.team.pages import Pages
from assistant.workspace import SETTINGS_FILE, bundled

if TYPE_CHECKING:
    from assistant.passages import Judged

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    settings: Settings
    embedder: Embedder
    ledger: Ledger
    acts: ActReader
    store: Store | None = None

    def index(
        self, paths: Sequence[Path | str], rebuild: bool, progress: Progress | None
    ) -> IndexReport:
        if not paths:
            self._check_paths_are_known(rebuild)
            return self._update(self._current(), progress, rebuild=rebuild)
        listed = {source.path: source for source in self.settings.workspace_sources()}
        resolved = dict.fromkeys(Path(path).expanduser().resolve() for path in paths)
        for path in resolved:
            # One that was indexed before may only be unmounted; any other is a slip of the hand.
            if not path.exists() and str(path) not in indexed_sources(self.settings.index_dir):
                raise InputError(
                    f"{path} does not exist, so the index was left as it is. Check its name."
                )
        named = [listed.get(path) or Source(path=path) for path in resolved]
        if (
            self.settings.listed_sources()
            and listed.keys() - resolved.keys()
            and not self.settings.index
        ):
            log.warning(
                "The index will hold only these paths. `assistant sync` brings the listed sources back beside them."
            )
        return self._update(named, progress, rebuild=rebuild, with_team=False)

    def sync(self, progress: Progress | None) -> IndexReport:
        return self._update(list(self._indexed_and_listed().values()), progress, fetch=True)

    def add(self, sources: Sequence[Source], progress: Progress | None) -> IndexReport:
        """Of several, one that fails is told of and left out."""
        present, added = self._indexed_and_listed(), []
        for source in sources:
            if source.remote:
                log.info("Fetching %s.", source.remote)
            try:
                added.append(tried(source, self.settings, [*present.values()], progress))
                present[added[-1].path] = added[-1]
            except InputError as error:
                if not added and source is sources[-1]:
                    raise
                log.warning("Warning: %s was not added. %s", source.name, error)
        catalog.record(self.settings, added, self._current())
        log.info("Listed in %s.", self.settings.workspace / SETTINGS_FILE)
        return self._update(self.settings.workspace_sources(), progress)

    def remove(self, name: str, progress: Progress | None) -> IndexReport:
        catalog.drop(self.settings, name, self._current())
        return self._update(self.settings.workspace_sources(), progress)

    def inspect(self, named: Path | str) -> Iterator[tuple[str, "Judged | str"]]:
        """Each file there as an update would read it, or why it would be set aside."""
        path = Path(named).expanduser().resolve()
        if not path.exists():
            raise InputError(f"{named} does not exist. Name a file or a folder.")
        around = [s for s in self._indexed_and_listed().values() if path.is_relative_to(s.path)]
        source = max(around, key=lambda s: len(s.path.parts), default=Source(path=path))
        inside = () if path == source.path else (path.relative_to(source.path).as_posix(),)
        rulings = Rulings(InForce(self.ledger.database).state().rulings)
        for file in list_files(
            [source.model_copy(update={"paths": inside or source.paths, "exclude": ()})]
        ).files:
            try:
                yield file.name, file.read(self.acts, rulings.trust_of)[0]
            except (Unreadable, OSError) as reason:
                yield file.name, getattr(reason, "strerror", None) or str(reason)

    def _check_paths_are_known(self, rebuild: bool) -> None:
        """An index of an earlier release was the only record of its paths."""
        folder = self.settings.index_dir
        if not rebuild or remembering.is_kept(folder):
            return
        try:
            is_built(folder)
        except StoreError:
            own = (s.path != bundled("corpus") for s in self.settings.workspace_sources())
            if self.settings.index or not any(own):
                raise InputError(
                    f"The index in {folder} cannot be read, so the paths that it held are not known. "
                    "Name them: `assistant index --rebuild PATH...`."
                ) from None
            log.warning(
                "Warning: any paths that it held beside the workspace's must be added again."
            )

    def _current(self) -> Sequence[Source]:
        """The paths that this index was last given, with today's settings; else the workspace's."""
        listed = self.settings.workspace_sources()
        by_path = {source.path: source for source in listed}
        remembered = remembered_sources(self.settings.index_dir)
        return [by_path.get(source.path, source) for source in remembered] or listed

    def _indexed_and_listed(self) -> dict[Path, Source]:
        return {s.path: s for s in (*self._current(), *(self.settings.listed_sources() or ()))}

    def _update(
        self,
        sources: Sequence[Source],
        progress: Progress | None,
        *,
        rebuild: bool = False,
        fetch: bool = False,
        with_team: bool = True,
    ) -> IndexReport:
        settings, team = self.settings, self.settings.team_corpus.resolve()
        stamps = TeamFolder(Pages(self.ledger.database, settings)).heal()
        is_own_choice = {s.path for s in sources} != {s.path for s in settings.workspace_sources()}
        if (
            with_team
            and team.is_dir()
            and not any(team.is_relative_to(s.path) and not s.paths for s in sources)
        ):
            sources = [*sources, Source(path=team)]
        # A report's questions and answers must not come back as evidence.
        skipped = [settings.workspace / "reports"]
        update = Update(
            sources,
            is_own_choice,
            rebuild,
            fetch,
            {},
            team,
            skipped,
            self.ledger,
            self.acts,
            # The workspace's own index serves the team's pages, from the overlay if not by itself.
            stamps if with_team or settings.index else {},
        )
        report = update_index(
            settings.index_dir, update, self.embedder, progress or (lambda *_: None)
        )
        if not (self.store and self.ledger.database.exists):
            return report
        self._learn_texts(self.store)
        self.ledger.database.keep_spare()
        with self.store.snapshot() as snapshot:
            return replace(report, contents=snapshot.contents())

    def _learn_texts(self, store: Store) -> None:
        """Format 1 knew a passage only by a key, which any edit changes."""
        unknown = {(d.file, d.key) for d in self.ledger.decided() if d.passage is None}
        with store.snapshot() as snapshot:
            found = [
                passage
                for file in {file for file, _ in unknown}
                for passage in snapshot.in_files_named(file)
                if (file, decision_key(passage)) in unknown
            ]
            retired = [passage for passage in found if not passage.trust.is_evidence]
            spared = look_alikes(retired, snapshot.each_passage()) if retired else ()
        for passage in found:
            self.ledger.learn(passage, spared)
