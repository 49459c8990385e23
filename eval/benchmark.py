"""Runs the product and the stock recipe in turn, and prints their times, memory and ratios.

    python eval/benchmark.py CORPUS CASES --model GGUF

Both get the same corpus, embedder, chat model and questions. Each run is a process of its own,
and models are downloaded and prepared before any clock starts. It needs Linux or macOS.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

import typer

from assistant.evaluation.cases import Case
from assistant.models.choice import find_gguf
from assistant.models.downloads import fetch_encoder
from assistant.rows.reading import read_rows
from assistant.settings import Settings

HERE = Path(__file__).parent
ASSISTANT = [sys.executable, "-m", "assistant"]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def run(*command: object, stdin: str = "") -> Run:
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as given,
        tempfile.TemporaryFile() as errors,
    ):
        given.write(stdin)
        given.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(
            [*map(str, command)], stdin=given, stdout=subprocess.PIPE, stderr=errors
        )
        output = process.stdout.read().decode() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"{command[1:]} failed:\n{errors.read().decode(errors='replace')[-2000:]}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(time.perf_counter() - started, usage.ru_maxrss * unit / 1e6, output)


def show(what: str, own: float, stock: float | None = None, unit: str = "s") -> None:
    digits = 2 if unit == "s" else 0
    line = f"{what:<52}{own:>9.{digits}f} {unit:<2}"
    if stock is not None:
        ratio = f"{stock / own:.1f} times faster" if unit == "s" else f"{own / stock:.2f} of stock"
        line += f"{stock:>9.{digits}f} {unit:<2}  {ratio}"
    print(line, flush=True)


def measure_indexing(corpus: Path, stock: Sequence[object]) -> None:
    own, usual = run(*ASSISTANT, "index"), run(*stock, "index", corpus)
    show("First indexing", own.seconds, usual.seconds)
    show("  peak memory", own.megabytes, usual.megabytes, "MB")
    show(
        "Indexing again, nothing changed",
        median(run(*ASSISTANT, "index").seconds for _ in range(3)),
    )

    def edits() -> Iterator[float]:
        pages = sorted(path for path in corpus.rglob("*") if path.suffix in (".md", ".txt"))
        for number, page in enumerate(random.Random(0).choices(pages, k=5)):
            with page.open("a", encoding="utf-8") as sink:
                sink.write(f"\n\n## What is new in release {number}?\n\nIt starts sooner.\n")
            yield run(*ASSISTANT, "index").seconds

    show("Indexing again, one file changed", median(edits()))


def measure_cold(questions: Sequence[str], stock: Sequence[object]) -> None:
    pairs = [
        (
            run(*ASSISTANT, "ask", "-", "--model", "none", stdin=question),
            run(*stock, "ask", question),
        )
        for question in questions
    ]
    show(
        "A cold question, without a chat model",
        *(median(r.seconds for r in side) for side in zip(*pairs, strict=True)),
    )
    own, usual = (max(r.megabytes for r in side) for side in zip(*pairs, strict=True))
    show("  peak memory", own, usual, "MB")
    show("assistant --help", median(run(*ASSISTANT, "--help").seconds for _ in range(5)))


def measure_warm(questions: Sequence[str], count: int, *files: object) -> None:
    """Stock is slow, so it gets only the model's first `count` turns and first `count` written answers."""

    def answers(side: str, asked: Sequence[str]) -> tuple[dict[str, dict[str, Any]], float]:
        done = run(
            sys.executable, HERE / "warm.py", side, 6 * count, *files, stdin=json.dumps(asked)
        )
        return dict(
            zip(asked, map(json.loads, done.output.splitlines()), strict=True)
        ), done.megabytes

    own, own_memory = answers("product", questions)
    turns = [question for question in own if own[question]["mode"]]
    if not turns:
        sys.exit("The product answered none of the cases. Name cases that this corpus answers.")
    written = [question for question in turns if own[question]["mode"] == "written"]
    usual, stock_memory = answers("stock", list(dict.fromkeys(turns[:count] + written[:count])))
    first = (median(answer["first"] for answer in side.values()) for side in (own, usual))
    show("The quote, or stock's first token", *first)
    for label, chosen in (
        ("A written answer", written[:count]),
        ("A turn of the model, however it ends", turns[:count]),
    ):
        if chosen:
            show(
                f"{label} (mean of {len(chosen)})",
                *(mean(side[q]["end"] for q in chosen) for side in (own, usual)),
            )
    show(
        f"  the product's {len(turns)} turns, {len(written)} of them written",
        mean(own[q]["end"] for q in turns),
    )
    show("  peak memory, with the chat model", own_memory, stock_memory, "MB")


def main(corpus: Path, cases: Path, model: str = "auto", cold: int = 5, warm: int = 5) -> None:
    """`cold` and `warm` say how many questions each part gets."""
    rows = [numbered.row for numbered in read_rows(cases, Case)]
    questions = [row.question for row in rows if row.expect or row.accepted]
    random.Random(0).shuffle(questions)
    settings = Settings.load()
    gguf = None if model == "none" else find_gguf(model, settings.models_dir).resolve()
    embedder = fetch_encoder(settings.embedder, settings.models_dir, "embedder")
    with tempfile.TemporaryDirectory() as workspace:
        os.environ.update(ASSISTANT_WORKSPACE=workspace, ASSISTANT_EMBEDDER=settings.embedder)
        copy = Path(
            shutil.copytree(corpus, Path(workspace, "corpus"), copy_function=shutil.copyfile)
        )
        run(*ASSISTANT, "download", "--model", "none")
        stock = [sys.executable, HERE / "stock.py", embedder, workspace]
        print(f"{'':<52}{'product':>11} {'stock':>11}")
        measure_indexing(copy, stock)
        measure_cold(questions[:cold], stock)
        if gguf:
            measure_warm(questions[:100], warm, gguf, embedder, workspace)


if __name__ == "__main__":
    typer.run(main)
