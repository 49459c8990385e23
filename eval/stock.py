"""The usual recipe, kept as the baseline: fixed-size chunks, one embedder, flat FAISS, four in the prompt.

`assistant eval --baseline` ranks with it and benchmark.py times it. It uses none of the product's code.
"""

import hashlib
import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from langchain_text_splitters import RecursiveCharacterTextSplitter
from sentence_transformers import SentenceTransformer

IN_PROMPT = 4
PROMPT = "Answer the question from the context. If it has no answer, say so.\n\n{context}\n\nQuestion: {question}"


class Stock:
    def __init__(self, embedder: Path, folder: Path) -> None:
        # In the 16 bits that a model may come in, most CPUs are several times slower: no fair rival.
        self._model = SentenceTransformer(str(embedder), device="cpu").float()
        self._folder, self._name = folder, embedder.name

    def index(self, files: Mapping[str, Path]) -> "Stock":
        splitter = RecursiveCharacterTextSplitter(chunk_size=1000, chunk_overlap=200)
        chunks = [
            (name, chunk)
            for name, path in files.items()
            for chunk in splitter.split_text(path.read_text(encoding="utf-8", errors="replace"))
        ]
        saved = f"stock-{hashlib.sha256(repr((self._name, chunks)).encode()).hexdigest()[:16]}.npy"
        if not (self._folder / saved).exists():
            print(f"Embedding {len(chunks)} chunks for the baseline, once.", file=sys.stderr)
            np.save(self._folder / saved, self._model.encode([chunk for _, chunk in chunks]))
        (self._folder / "stock.json").write_text(json.dumps([saved, chunks]), encoding="utf-8")
        return self.load()

    def load(self) -> "Stock":
        saved, self._chunks = json.loads((self._folder / "stock.json").read_bytes())
        vectors = np.load(self._folder / saved)
        self._index = faiss.IndexFlatL2(vectors.shape[1])
        self._index.add(vectors)
        return self

    def search(self, question: str, count: int = IN_PROMPT) -> Sequence[tuple[str, str]]:
        """The file and text of the nearest chunks."""
        _, found = self._index.search(self._model.encode([question]), count)
        return [self._chunks[position] for position in found[0] if position >= 0]

    def answer(self, question: str, llama: Any, answer_tokens: int) -> Iterator[str]:
        context = "\n\n".join(chunk for _, chunk in self.search(question))
        messages = [{"role": "user", "content": PROMPT.format(context=context, question=question)}]
        for chunk in llama.create_chat_completion(
            messages, max_tokens=answer_tokens, temperature=0, stream=True
        ):
            yield chunk["choices"][0]["delta"].get("content") or ""


if __name__ == "__main__":  # stock.py EMBEDDER FOLDER index CORPUS, or … ask QUESTION
    embedder, folder, command, argument = sys.argv[1:]
    stock = Stock(Path(embedder), Path(folder))
    if command == "index":
        stock.index(
            {str(path): path for path in sorted(Path(argument).rglob("*")) if path.is_file()}
        )
    else:
        print(*(chunk for _, chunk in stock.load().search(argument)), sep="\n\n")
