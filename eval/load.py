"""Many callers at once against `assistant serve` on loopback, with a re-index in the middle.

    python eval/load.py [--corpus DIR] [--model GGUF]

Each question is about one generated page with its own code and fix, so that an answer meant for
another caller would show. The corpus stands beside those pages; by default it is the starter one.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import typer

from assistant.workspace import bundled

TOKEN = "token-of-the-benchmark"


def write_pages(folder: Path, numbers: range) -> None:
    for n in numbers:
        page = f"Question: The job stops with ZX-{5000 + n}\nReference answer: Set limit_{n}x=1.\n"
        (folder / f"zx-{n}.txt").write_text(page, encoding="utf-8")


def ask(client: httpx.Client, n: int) -> tuple[float, str]:
    started = time.perf_counter()
    try:
        response = client.post("/api/ask", json={"question": f"My job stops with ZX-{5000 + n}"})
        answer = response.raise_for_status().json()
    except httpx.HTTPError:
        return time.perf_counter() - started, "error"
    is_own = f"limit_{n}x" in answer["text"] and answer["text"].count("limit_") == answer[
        "text"
    ].count(f"limit_{n}x")
    return time.perf_counter() - started, answer["mode"] if is_own else "crossed or declined"


def measure(
    client: httpx.Client, server: psutil.Process, corpus: Path, callers: int, questions: int
) -> bool:
    before = peak = server.memory_info().rss
    started, reindexed = time.perf_counter(), False
    with ThreadPoolExecutor(callers) as pool:
        asked = [pool.submit(ask, client, n) for n in range(questions)]
        while (done := sum(future.done() for future in asked)) < questions:
            if done >= questions // 2 and not reindexed:
                write_pages(corpus, range(questions, questions + 50))
                reindexed = client.post("/team/reindex").raise_for_status().is_success
            peak = max(peak, server.memory_info().rss)
            time.sleep(0.05)
    elapsed = time.perf_counter() - started
    seconds, outcomes = zip(*(future.result() for future in asked), strict=True)
    while "data-poll" in client.get("/team/corpus").text:
        time.sleep(0.5)
    is_added = ask(client, questions)[1] in ("quoted", "written")
    print(
        f"{questions} questions from {callers} callers in {elapsed:.1f} s: {dict(Counter(outcomes))}"
    )
    cuts = statistics.quantiles(seconds, n=20)
    print(f"Seconds: median {cuts[9]:.2f}, 95th percentile {cuts[18]:.2f}, most {max(seconds):.2f}")
    print(f"Memory: {before / 1e9:.2f} GB before, {peak / 1e9:.2f} GB at most")
    print(f"The pages added in the middle {'answer' if is_added else 'DO NOT ANSWER'}.")
    return is_added and set(outcomes) <= {"quoted", "written"}


def main(
    corpus: Path | None = None, model: str = "none", callers: int = 20, questions: int = 400
) -> None:
    with tempfile.TemporaryDirectory() as workspace:
        folder = Path(shutil.copytree(corpus or bundled("corpus"), Path(workspace, "corpus")))
        write_pages(folder, range(questions))
        variables = {"ASSISTANT_WORKSPACE": workspace, "ASSISTANT_MAINTAINER_TOKEN": TOKEN}
        command = [sys.executable, "-m", "assistant", "serve", "--port", "0", "--model", model]
        with subprocess.Popen(
            command, env=os.environ | variables, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                url = (
                    (server.stdout.readline() if server.stdout else "").partition("http")[2].strip()
                )
                headers = {"Authorization": f"Bearer {TOKEN}"}
                with httpx.Client(
                    base_url=f"http{url}", headers=headers, timeout=120, trust_env=False
                ) as client:
                    while client.get("/health").is_error or (
                        model != "none" and ask(client, 0)[1] == "quoted"
                    ):
                        time.sleep(0.5)
                    passed = measure(client, psutil.Process(server.pid), folder, callers, questions)
            finally:
                server.terminate()
    raise typer.Exit(int(not passed))


if __name__ == "__main__":
    typer.run(main)
