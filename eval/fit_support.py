"""Fits the verifier's judge of paraphrases: `python eval/fit_support.py [CASES …] [--write]`.

It always takes eval/examples/statements.jsonl, and besides it any files of labelled claims or
attempts. Only sentences that the exact checks leave to the judge are fitted on. Each file's
figures are printed with that file left out of the fit, too.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from sklearn.linear_model import LogisticRegression

from assistant import Assistant, Settings
from assistant.answering.checks.prose import Statement
from assistant.answering.checks.support import WEIGHTS_FILE
from assistant.answering.checks.wording import Evidence
from assistant.answering.verifier import Verifier, claims_of, exact_fault, without_list_mark
from assistant.text.sentences import is_block

STATEMENTS = Path(__file__).with_name("examples") / "statements.jsonl"
STATEMENTS_WEIGH = 0.25
"""A model wrote them. People labelled what real models wrote."""
LEAST_SET = 150
"""A file with fewer rows of a label weighs less."""


@dataclass(frozen=True)
class Row:
    file: str
    is_supported: bool
    is_refused: bool
    """By the exact checks."""
    judged: list[dict[str, float]]


def labelled(path: Path) -> Iterator[tuple[str, str, str, bool]]:
    for row in map(json.loads, path.read_bytes().splitlines()):
        asked, source = row["question"], row.get("evidence") or row["accepted"]
        if "label" in row:
            yield asked, source, row["answer"], row["label"] in ("supported", "correct")
        for label in ("supported", "unsupported"):
            yield from ((asked, source, text, label == "supported") for text in row.get(label, ()))


def rows_of(path: Path, verifier: Verifier) -> Iterator[Row]:
    for asked, source, answer, is_supported in labelled(path):
        evidence = Evidence.from_text(source, asked)
        claims = [c if is_block(c) else without_list_mark(c) for c in claims_of(answer, evidence)]
        prose = [Statement(c, evidence, verifier.meaning) for c in claims if not is_block(c)]
        prose = [statement for statement in prose if not statement.is_copied]
        is_refused = any(exact_fault(claim, evidence, answer) for claim in claims) or any(
            statement.plain_fault() for statement in prose
        )
        judged = [] if is_refused else [statement.signals() for statement in prose]
        yield Row(path.stem, is_supported, is_refused, judged)


def fit(rows: list[Row]) -> dict[str, float]:
    # Of an unsupported answer with several sentences, nobody has said which is at fault.
    usable = [row for row in rows if row.judged and (row.is_supported or len(row.judged) == 1)]
    if len({row.is_supported for row in usable}) < 2:
        raise SystemExit("The files leave the judge sentences of one label only. Name more files.")
    names = [name for name in usable[0].judged[0] if name != "bias"]
    sizes = {(r.file, r.is_supported): 0 for r in rows}
    for row in rows:
        sizes[row.file, row.is_supported] += 1
    signals, labels, weights = zip(
        *(
            (
                [own[name] for name in names],
                row.is_supported,
                (STATEMENTS_WEIGH if row.file == STATEMENTS.stem else 1)
                * 300
                / max(sizes[row.file, row.is_supported], LEAST_SET)
                / len(row.judged),
            )
            for row in usable
            for own in row.judged
        ),
        strict=True,
    )
    model: Any = LogisticRegression(C=1, max_iter=1000).fit(signals, labels, weights)
    fitted = {"bias": model.intercept_[0], **dict(zip(names, model.coef_[0], strict=True))}
    return {name: round(float(weight), 2) for name, weight in fitted.items()}


def figures(rows: list[Row], weights: dict[str, float]) -> str:
    def passes(row: Row) -> bool:
        scores = (sum(weight * own[name] for name, weight in weights.items()) for own in row.judged)
        return not row.is_refused and all(score >= 0 for score in scores)

    good, bad = (
        np.mean([passes(r) for r in rows if r.is_supported is label]) for label in (True, False)
    )
    return f"balanced accuracy {(good + 1 - bad) / 2:.3f}; passed: supported {good:.2f}, unsupported {bad:.2f}"


def main(
    cases: Annotated[list[Path] | None, typer.Argument()] = None,
    write: Annotated[bool, typer.Option(help="Save the weights in the package.")] = False,
) -> None:
    verifier, paths = Assistant(Settings.load(model="none")).verifier, [STATEMENTS, *(cases or ())]
    rows = [row for path in paths for row in rows_of(path, verifier)]
    weights = fit(rows)
    for path in paths:
        own, others = (
            [r for r in rows if (r.file == path.stem) is is_own] for is_own in (True, False)
        )
        print(
            f"{path.stem}: {figures(own, weights)}\n  left out: {figures(own, fit(others or rows))}"
        )
    if write:
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
