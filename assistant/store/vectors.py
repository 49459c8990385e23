"""The FAISS file. It is derived from the database, and rebuilt when it is stale or damaged."""

import sqlite3
import uuid
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from assistant.models.encoders import Vectors

_ALL_VECTORS = """
SELECT p.id, v.vector FROM passages p JOIN vectors v ON v.key = p.title_vector
UNION ALL SELECT p.id, v.vector FROM passages p JOIN vectors v ON v.key = p.gist_vector
"""


class VectorIndex:
    """Exact inner-product search. A passage's id labels both of its vectors."""

    def __init__(self, index: Any) -> None:
        self._index = index

    @classmethod
    def open(cls, folder: Path, database: sqlite3.Connection, generation: str) -> "VectorIndex":
        # FAISS gets bytes, never a path: on Windows it cannot open a Chinese one.
        for path in folder.glob(f"vectors-{generation}-*.faiss"):
            with suppress(OSError):
                data = path.read_bytes()
                if path.name == _file_name(generation, data):
                    return cls(faiss.deserialize_index(np.frombuffer(data, dtype=np.uint8)))
        built = cls.build(database)
        with suppress(OSError):  # A read-only index still answers.
            built.save(folder, generation)
        return built

    @classmethod
    def build(cls, database: sqlite3.Connection) -> "VectorIndex":
        index = None
        cursor = database.execute(_ALL_VECTORS)
        while rows := cursor.fetchmany(4096):
            vectors = np.vstack([np.frombuffer(vector, dtype=np.float32) for _, vector in rows])
            if index is None:
                index = faiss.index_factory(
                    vectors.shape[1], "IDMap,Flat", faiss.METRIC_INNER_PRODUCT
                )
            index.add_with_ids(vectors, np.array([row[0] for row in rows], dtype=np.int64))
        return cls(index)

    def save(self, folder: Path, generation: str) -> None:
        kept = None
        if self._index is not None:
            data = faiss.serialize_index(self._index).tobytes()
            draft = folder / f"vectors-{uuid.uuid4().hex}.draft"
            draft.write_bytes(data)
            kept = draft.replace(folder / _file_name(generation, data))
        for old in folder.glob("vectors-*"):
            if old != kept:
                old.unlink(missing_ok=True)

    def nearest(self, vector: Vectors, count: int, among: list[int] | None = None) -> list[int]:
        if self._index is None:
            return []
        chosen = None if among is None else faiss.IDSelectorBatch(np.array(among, dtype=np.int64))
        _, ids = self._index.search(
            vector.reshape(1, -1), count, params=faiss.SearchParameters(sel=chosen)
        )
        return list(dict.fromkeys(int(found) for found in ids[0] if found >= 0))


def _file_name(generation: str, data: bytes) -> str:
    return f"vectors-{generation}-{zlib.crc32(data):08x}.faiss"
