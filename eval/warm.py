"""One side of benchmark.py's warm questions: `warm.py SIDE COUNT GGUF EMBEDDER FOLDER < QUESTIONS`.

It prints, for each question, the seconds until something shows and until the answer ends.
"""

import json
import runpy
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from assistant.settings import Settings

# Four chunks of Chinese take most of this; llama-cpp-python's default of 512 would refuse them.
STOCK_CONTEXT_TOKENS = 8192


def product(questions: list[str], count: int, gguf: str) -> Iterator[dict[str, Any]]:
    """Past `count` turns of the model, only the quote is timed."""
    from assistant import Answer, Assistant, Preview
    from assistant.frontends.desk import Desk

    assistant = Assistant(Settings.load(model=gguf, deadline=0))
    Desk(assistant).warm_up()
    for question in questions:
        started = time.perf_counter()
        events = assistant.respond(assistant.retrieve(question), write=count > 0)
        opening = next(events)
        first = time.perf_counter() - started
        *_, answer = opening, *events
        assert isinstance(answer, Answer)
        # A fix that is too long for the model is quoted at once, and would flatter the mean.
        had_turn = isinstance(opening, Preview) and (
            answer.mode == "written" or bool(answer.withheld) or answer.seconds["writing"] > 0.2
        )
        count -= had_turn
        mode = answer.mode if had_turn else None
        yield {
            "first": first,
            "end": time.perf_counter() - started,
            "mode": mode,
        }


def stock(questions: list[str], gguf: str, embedder: str, folder: str) -> Iterator[dict[str, Any]]:
    from llama_cpp import Llama

    recipe = runpy.run_path(str(Path(__file__).with_name("stock.py")))["Stock"]
    usual = recipe(Path(embedder), Path(folder)).load()
    llama = Llama(gguf, n_ctx=STOCK_CONTEXT_TOKENS, verbose=False)
    usual.search("warm up")
    llama("Hello", max_tokens=1)
    for question in questions:
        started = time.perf_counter()
        pieces = usual.answer(question, llama, Settings.load().answer_tokens)
        times = [time.perf_counter() - started for _ in pieces]
        yield {"first": times[0], "end": times[-1]}


if __name__ == "__main__":
    side, count, *files = sys.argv[1:]
    asked = json.load(sys.stdin)
    for timing in (
        product(asked, int(count), files[0]) if side == "product" else stock(asked, *files)
    ):
        print(json.dumps(timing), flush=True)
