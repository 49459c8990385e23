"""The index with the team's overlay on it, read as one."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from heapq import merge
from itertools import chain
from pathlib import Path

from assistant.models.encoders import Vectors
from assistant.models.likeness import Contrast, Scale
from assistant.records import Passage, Trust
from assistant.store.contents import Contents
from assistant.store.overlay import Layer, Overlay, Overlays, opened
from assistant.store.scope import sources_among
from assistant.store.searchable import decision_key
from assistant.store.snapshot import Snapshot, Store, Stored, Visible

_IDS_PER_LAYER = 1 << 48
_FROM_A_LAYER = 12


class LayeredStore(Store):
    def __init__(self, folder: Path, embedder: str, overlays: Overlays) -> None:
        super().__init__(folder, embedder)
        self._overlays = overlays

    @contextmanager
    def snapshot(
        self, visible: Visible | None = None, sources: Sequence[str] | None = None
    ) -> Iterator[Snapshot]:
        with super().snapshot(visible, sources) as index, ExitStack() as stack:
            overlay = self._overlays.over(index.unlimited(), index.meta)

            def read(layer: Layer | None) -> Snapshot | None:
                if layer is None:
                    return None
                database = stack.enter_context(closing(opened(layer)))
                return Snapshot.of(layer.kept, database, visible, sources)

            yield (
                _Layered(index, overlay, read(overlay.pages), read(overlay.pointers))
                if overlay
                else index
            )

    def pointed_questions(self) -> set[str]:
        """Those whose page is still there, and trusted."""
        with super().snapshot() as index:
            overlay = self._overlays.over(index, index.meta)
        return {alias.title for alias in overlay.targets} if overlay else set()

    def prepare(self, passages: list[Passage]) -> None:
        with super().snapshot() as index:
            self._overlays.prepare(index, passages)


class _Layered(Snapshot):
    def __init__(
        self, index: Snapshot, overlay: Overlay, pages: Snapshot | None, pointers: Snapshot | None
    ) -> None:
        vars(self).update(vars(index))
        self._index, self._overlay, self._pages, self._pointers = index, overlay, pages, pointers
        self._layers = [layer for layer in (index, pages, pointers) if layer]
        self.generation = f"{index.generation}-{overlay.revision}"
        self.part_count = sum(layer.part_count for layer in self._layers)

    def _is_current(self, passage: Passage) -> bool:
        overlay = self._overlay
        is_replaced = (passage.file, passage.entry) in overlay.hidden_entries
        return not (is_replaced or passage.file in overlay.hidden_files)

    def _each(self, condition: str, *values: str | int) -> Iterator[Passage]:
        indexed = filter(self._is_current, self._index._each(condition, *values))
        laid = map(self._overlay.rulings.laid_over, indexed)
        if self._pages is None:
            return laid
        own = self._pages._each(condition, *values)
        return merge(laid, own, key=lambda passage: (passage.file, passage.entry))

    def sample(self, count: int) -> list[Passage]:
        return [passage for passage in super().sample(count) if passage.trust.is_evidence]

    def open_replies(self) -> list[Passage]:
        return [reply for reply in super().open_replies() if reply.trust is Trust.UNCONFIRMED]

    def frequency(self, term: str) -> int:
        return sum(layer.frequency(term) for layer in self._layers)

    def files_with(self, term: str) -> Iterator[tuple[str, str]]:
        return chain.from_iterable(layer.files_with(term) for layer in self._layers)

    def file_has(self, file: str, term: str) -> bool:
        return any(layer.file_has(file, term) for layer in self._layers)

    def sources_named(self, names: Sequence[str]) -> list[str]:
        origins = [origin for layer in self._layers for origin in layer.origins()]
        return sources_among([source["name"] for source in self.meta["sources"]], origins, names)

    def by_keywords(
        self, terms: Iterable[str], count: int, folders: Sequence[str] = ()
    ) -> list[int]:
        terms = list(terms)
        return _joined(
            layer.by_keywords(terms, _FROM_A_LAYER if n else count, folders)
            for n, layer in enumerate(self._layers)
        )

    def vector_search(self) -> Callable[[Vectors, int], list[int]]:
        searches = [layer.vector_search() for layer in self._layers]
        return lambda vector, count: _joined(
            nearest(vector, _FROM_A_LAYER if n else count) for n, nearest in enumerate(searches)
        )

    def contrast(self, scale: Scale) -> Contrast:
        return next(layer for layer in self._layers if layer.part_count).contrast(scale)

    def load(self, ids: Sequence[int]) -> list[Stored]:
        found = []
        for n, layer in enumerate(self._layers):
            for stored in layer.load([i % _IDS_PER_LAYER for i in ids if i // _IDS_PER_LAYER == n]):
                passage = stored.passage
                if layer is self._pointers:
                    found.append(replace(stored, stands_for=self._overlay.targets[passage]))
                elif n or (
                    self._is_current(passage) and not self._overlay.rulings.retirement(passage)
                ):
                    found.append(stored)
        return found

    def contents(self) -> Contents:
        """A retired passage that was edited since is counted as its page has it."""
        contents, overlay, index = self._index.contents(), self._overlay, self._index
        replaced = [
            *(p for name in overlay.hidden_files for p in index.passages_of(name, most=-1)),
            *(p for file, entry in overlay.hidden_entries for p in index.entry_at(file, entry)),
        ]
        retired = {
            passage
            for ruling in overlay.rulings.all
            if ruling.passage and ruling.trust is Trust.REJECTED
            for passage in filter(self._is_current, index.same_text_as(ruling.passage))
            if decision_key(passage) == ruling.key
        }
        added = list(self._pages.each_passage()) if self._pages else []
        counts = Counter(contents.passages)
        counts.subtract(passage.trust for passage in (*replaced, *retired))
        counts.update([*(passage.trust for passage in added), *[Trust.REJECTED] * len(retired)])
        files = len({p.file for p in added}) - len({p.file for p in replaced})
        return replace(contents, files=contents.files + files, passages=dict(counts))


def _joined(by_layer: Iterable[list[int]]) -> list[int]:
    return [n * _IDS_PER_LAYER + found for n, ids in enumerate(by_layer) for found in ids]
