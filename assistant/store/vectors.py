"""The FAISS file. It is derived from the database, and mended or rebuilt when it lags behind."""

import json
import logging
import sqlite3
import uuid
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from assistant.models.encoders import Vectors
from assistant.store.schema import embedded_parts, read_meta

log = logging.getLogger(__name__)

_ADDED_AT_ONCE = 4096
_SAMPLED = 2000
_WITH_VECTORS = (
    "SELECT id FROM passages INDEXED BY passages_with_vectors WHERE title_vector NOT NULL"
)
_VECTORS_OF = """SELECT id, vector FROM (
    SELECT id, title_vector AS key FROM passages WHERE id IN (SELECT value FROM json_each(:ids))
    UNION SELECT passage_id, vector FROM {parts} WHERE passage_id IN (SELECT value FROM json_each(:ids))
) JOIN vectors USING (key) ORDER BY id, key"""


class VectorIndex:
    """Every vector is compared, in 8 bits a number. A passage's id labels all of its vectors.

    A graph or clusters would be faster still, but would miss neighbours, and take minutes to build.
    """

    def __init__(self, index: Any = None) -> None:
        self._index = index

    @classmethod
    def open(cls, folder: Path, database: sqlite3.Connection) -> "VectorIndex":
        """For the state of the database that its transaction sees."""
        meta = read_meta(database)
        opened, generation = cls._latest(folder, [meta["generation"], *meta["ancestors"]])
        if generation != meta["generation"]:
            opened._catch_up(database)
        if generation is None:
            with suppress(OSError):  # A read-only index still answers.
                opened._save(folder, meta["generation"])
        return opened

    @classmethod
    def of(cls, database: sqlite3.Connection) -> "VectorIndex":
        """With no file."""
        made = cls()
        made._catch_up(database)
        return made

    @classmethod
    def _latest(cls, folder: Path, generations: list[str]) -> tuple["VectorIndex", str | None]:
        for generation in generations:
            if (data := _whole_file(folder, generation)) is not None:
                return cls(faiss.deserialize_index(data)), generation
        return cls(), None

    @classmethod
    def bring_up_to_date(cls, folder: Path, database: sqlite3.Connection) -> None:
        """Only the writer calls this, as it deletes the other generations' files."""
        meta = read_meta(database)
        generation = meta["generation"]
        try:
            if not has_whole_file(folder, generation):
                opened, _ = cls._latest(folder, meta["ancestors"])
                opened._catch_up(database)
                opened._save(folder, generation)
        except OSError as error:
            log.warning(
                "The vector file was not saved: %s. Starts are slower until it is.", error.strerror
            )
            return
        for path in folder.glob("vectors-*"):
            if not path.name.startswith(f"vectors-{generation}-"):
                path.unlink(missing_ok=True)

    def _catch_up(self, database: sqlite3.Connection) -> None:
        """An id is never used for another passage, so the ids alone tell what has changed."""
        wanted = np.fromiter((row[0] for row in database.execute(_WITH_VECTORS)), dtype=np.int64)
        held = faiss.vector_to_array(self._index.id_map) if self._index else wanted[:0]
        if (gone := np.setdiff1d(held, wanted)).size:
            self._index.remove_ids(gone)
        new = np.setdiff1d(wanted, held).tolist()
        for start in range(0, len(new), _ADDED_AT_ONCE):
            chosen = {"ids": json.dumps(new[start : start + _ADDED_AT_ONCE])}
            query = _VECTORS_OF.format(parts=embedded_parts(database))
            ids, blobs = zip(*database.execute(query, chosen), strict=True)
            vectors = np.frombuffer(b"".join(blobs), dtype=np.float32).reshape(len(ids), -1)
            self._index = self._index or _empty_index(vectors.shape[1])
            self._index.add_with_ids(_rounded(vectors), np.array(ids, dtype=np.int64))

    def _save(self, folder: Path, generation: str) -> None:
        if self._index is None:
            return
        # FAISS gets bytes, never a path: on Windows it cannot open a Chinese one.
        data = faiss.serialize_index(self._index)
        draft = folder / f"vectors-{uuid.uuid4().hex}.draft"
        try:
            draft.write_bytes(data.data)
            draft.replace(folder / _file_name(generation, data))
        finally:
            draft.unlink(missing_ok=True)

    def nearest(self, vector: Vectors, count: int, selector: Any = None) -> list[int]:
        if self._index is None:
            return []
        _, ids = self._index.search(
            _rounded(vector.reshape(1, -1)), count, params=faiss.SearchParameters(sel=selector)
        )
        return list(dict.fromkeys(int(found) for found in ids[0] if found >= 0))


def sample_vectors(database: sqlite3.Connection) -> Vectors:
    """Of parts from all over the index, found without reading the others."""
    first, last = database.execute(
        "SELECT (SELECT min(id) FROM parts), (SELECT max(id) FROM parts)"
    ).fetchone()
    rows = database.execute(
        f"""SELECT vectors.vector FROM {embedded_parts(database)} parts JOIN vectors ON key = parts.vector
        WHERE id IN (SELECT (SELECT min(id) FROM parts WHERE id >= value) FROM json_each(?))""",
        (json.dumps(np.linspace(first, last, _SAMPLED, dtype=int).tolist()),),
    ).fetchall()
    return np.frombuffer(b"".join(row[0] for row in rows), dtype=np.float32).reshape(len(rows), -1)


def selector_of(ids: Sequence[int]) -> Any:
    return faiss.IDSelectorBatch(np.array(ids, dtype=np.int64))


def has_whole_file(folder: Path, generation: str) -> bool:
    return _whole_file(folder, generation) is not None


def _empty_index(dimensions: int) -> Any:
    whole_numbers = faiss.ScalarQuantizer.QT_8bit_direct_signed
    return faiss.IndexIDMap(
        faiss.IndexScalarQuantizer(dimensions, whole_numbers, faiss.METRIC_INNER_PRODUCT)
    )


def _rounded(vectors: Vectors) -> Vectors:
    """A fixed scale needs no training: hardly a number of a unit vector is over six times its usual size."""
    scale = 127 * vectors.shape[1] ** 0.5 / 6
    return np.asarray(np.clip(np.rint(vectors * scale), -127, 127), dtype=np.float32)


def _whole_file(folder: Path, generation: str) -> Any:
    for path in folder.glob(f"vectors-{generation}-*.faiss"):
        with suppress(OSError):
            data = np.frombuffer(path.read_bytes(), dtype=np.uint8)
            if path.name == _file_name(generation, data):
                return data
    return None


def _file_name(generation: str, data: Any) -> str:
    return f"vectors-{generation}-{zlib.crc32(data):08x}.faiss"
