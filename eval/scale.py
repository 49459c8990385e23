"""Measures the store as it grows: `python eval/scale.py [SIZES…]`.

The pages and their vectors are generated. Words follow Zipf's law within topics, and a text's vector
is the sum of its words'. Questions also run the real embedder, for its time and memory.
"""

import resource
import sqlite3
import statistics
import tempfile
import time
import zlib
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from assistant import Assistant, Settings
from assistant.models.encoders import Embedder, OnnxEmbedder, Vectors
from assistant.retrieval.retriever import understand
from assistant.store.schema import DATABASE

SECTIONS_A_PAGE = 10
WORDS, TOPICS, PRODUCTS, QUESTIONS = 60_000, 500, 20, 200
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


class GeneratedEmbedder:
    name = "generated"

    def __init__(self, also: Embedder | None = None) -> None:
        self._also = also
        self._table = np.random.default_rng(0).standard_normal((1 << 14, 384), dtype=np.float32)

    def embed(self, texts: Sequence[str], max_tokens: int = 128) -> Vectors:
        if self._also:
            self._also.embed(texts, max_tokens)
        rows = [
            [zlib.crc32(word.encode()) % len(self._table) for word in text.split()[:max_tokens]]
            for text in texts
        ]
        vectors = np.array([self._table[row].sum(axis=0) for row in rows])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def word(rank: int) -> str:
    rank += len(SYLLABLES)
    return "".join(
        SYLLABLES[rank // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(3)
    )


VOCABULARY = [word(rank) for rank in range(WORDS)]


def sections(page: int) -> list[tuple[list[str], list[str]]]:
    """The words of each heading and text. One in three is of the page's topic."""
    chance, size = np.random.default_rng(page), (SECTIONS_A_PAGE, 70)
    ranks = np.exp(chance.uniform(0, np.log(WORDS), size)).astype(int)
    own = (ranks + 997 * (page % TOPICS)) % WORDS
    rows = [
        [VOCABULARY[rank] for rank in row]
        for row in np.where(chance.random(size) < 1 / 3, own, ranks)
    ]
    return [(row[:7], row[7:]) for row in rows]


def write_page(corpus: Path, page: int) -> None:
    product = f"product{SYLLABLES[page % PRODUCTS]}"
    parts = (f"## {' '.join(title)}\n\n{' '.join(text)}.\n" for title, text in sections(page))
    (corpus / product).mkdir(parents=True, exist_ok=True)
    (corpus / product / f"{page}.md").write_text(
        f"# {product} guide\n\n" + "\n".join(parts), encoding="utf-8"
    )


def question(page: int) -> str:
    """Words of one section, with the product's name in every second question."""
    title, text = sections(page)[page % SECTIONS_A_PAGE]
    return " ".join([*[f"product{SYLLABLES[page % PRODUCTS]}"] * (page % 2), *title[:5], *text[:5]])


def opened(workspace: Path, also: Embedder | None = None) -> Assistant:
    return Assistant(
        Settings.load(workspace, model="none", reranker="none"), embedder=GeneratedEmbedder(also)
    )


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def build(workspace: Path, pages: int) -> str:
    for page in range(pages):
        write_page(workspace / "corpus", page)
    assistant = opened(workspace)
    report = assistant.index()
    write_page(workspace / "corpus", pages)
    passages, added = sum(report.contents.passages.values()), assistant.index()
    disk = sum(path.stat().st_size for path in (workspace / "index").iterdir())
    return (
        f"{passages:,} passages: built in {report.seconds:.0f} s ({1000 * report.seconds / passages:.2f} ms each, "
        f"{peak_gigabytes():.2f} GB of memory, {disk / 1e9:.2f} GB on disk); one more file in {added.seconds:.1f} s"
    )


def search(workspace: Path, pages: int) -> str:
    assistant = opened(workspace, OnnxEmbedder(Settings.load(workspace).embedder))
    assistant.search(question(0))
    asked = [int(page) for page in np.random.default_rng(1).integers(pages, size=QUESTIONS)]
    milliseconds, found = [], 0
    for page in asked:
        started = time.perf_counter()
        with assistant.retriever.searching() as searching:
            candidates = searching.candidates(understand(question(page), (), searching))
        milliseconds.append(1000 * (time.perf_counter() - started))
        found += candidates[0].passage.title.split() == sections(page)[page % SECTIONS_A_PAGE][0]
    cuts, memory = statistics.quantiles(milliseconds, n=20), peak_gigabytes()
    return (
        f"  search: median {cuts[9]:.0f} ms, 95th percentile {cuts[18]:.0f} ms, {memory:.2f} GB; "
        f"{agreement(assistant, asked):.3f} of exact search's top ten; right first {found / QUESTIONS:.2f}"
    )


def agreement(assistant: Assistant, asked: list[int]) -> float:
    """The share of the ten nearest passages by the unrounded vectors that the index's ten hold."""
    vectors = GeneratedEmbedder().embed([question(page) for page in asked])
    with closing(sqlite3.connect(assistant.settings.index_dir / DATABASE)) as database:
        rows = database.execute(
            """SELECT id, vector FROM (SELECT id, title_vector AS key FROM passages
            UNION ALL SELECT passage_id, vector FROM parts) JOIN vectors USING (key)"""
        )
        scores: dict[int, Vectors] = {}
        for passage_id, vector in rows:
            own = vectors @ np.frombuffer(vector, dtype=np.float32)
            scores[passage_id] = np.maximum(own, scores.get(passage_id, own))
    exact = np.array(list(scores))[np.argsort(-np.array(list(scores.values())), axis=0)[:10].T]
    with assistant.store.snapshot() as snapshot:
        held = [
            len(set(best) & set(snapshot.vector_search()(vector, 40)[:10]))
            for vector, best in zip(vectors, exact, strict=True)
        ]
    return statistics.mean(held) / 10


def main(sizes: Annotated[list[int] | None, typer.Argument()] = None) -> None:
    for size in sizes or (4_000, 40_000, 200_000):
        with tempfile.TemporaryDirectory() as workspace:
            for stage in (build, search):
                with ProcessPoolExecutor(1) as process:  # So that each has its own peak of memory.
                    print(
                        process.submit(stage, Path(workspace), size // SECTIONS_A_PAGE).result(),
                        flush=True,
                    )


if __name__ == "__main__":
    typer.run(main)
