"""The usual recipe, kept as the baseline: fixed-size chunks, one embedder, flat FAISS.

`assistant eval --baseline` runs it beside the product.
"""

import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import faiss
import numpy as np
from langchain_text_splitters import RecursiveCharacterTextSplitter
from sentence_transformers import SentenceTransformer

from assistant.models.downloads import fetch_encoder
from assistant.settings import Source
from assistant.sources.listing import list_files
from assistant.store.indexer import indexed_sources

if TYPE_CHECKING:
    from assistant import Assistant


class Stock:
    def __init__(self, files: dict[str, Path], embedder: Path, cache: Path) -> None:
        splitter = RecursiveCharacterTextSplitter(chunk_size=1000, chunk_overlap=200)
        self.chunks = [
            (name, chunk)
            for name, path in files.items()
            for chunk in splitter.split_text(path.read_text(encoding="utf-8", errors="replace"))
        ]
        self._model = SentenceTransformer(str(embedder), device="cpu")
        key = hashlib.sha256(repr((embedder.name, self.chunks)).encode()).hexdigest()[:16]
        saved = cache / f"stock-{key}.npy"
        if not saved.exists():
            print(f"Embedding {len(self.chunks)} chunks for the baseline, once.", file=sys.stderr)
            np.save(saved, self._model.encode([chunk for _, chunk in self.chunks]))
        vectors = np.load(saved)
        self._index = faiss.IndexFlatL2(vectors.shape[1])
        self._index.add(vectors)

    @classmethod
    def beside(cls, assistant: "Assistant") -> "Stock":
        """Over the assistant's own files, with its embedder."""
        settings = assistant.settings
        sources = [Source(path=Path(path)) for path in indexed_sources(settings.index_dir)]
        files = {
            file.name: file.path
            for file in list_files(sources, [settings.index_dir]).files
            if not file.members
        }
        embedder = fetch_encoder(settings.embedder, settings.models_dir, "embedder")
        return cls(files, embedder, settings.index_dir)

    def search(self, question: str, count: int) -> Sequence[tuple[str, str]]:
        """The file and text of the nearest chunks."""
        _, found = self._index.search(self._model.encode([question]), count)
        return [self.chunks[position] for position in found[0] if position >= 0]
