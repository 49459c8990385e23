"""The commands that work through a file of rows."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from assistant.frontends.cli.console import progress_bars
from assistant.frontends.cli.options import (
    DeadlineOption,
    IndexOption,
    LanguageOption,
    ModelOption,
    OutOption,
    SourcesOption,
    StrictnessOption,
    make_assistant,
    open_desk,
)

if TYPE_CHECKING:
    from assistant.records import Answer
    from assistant.rows.reading import Numbered, R
    from assistant.rows.writing import Result

RowsArgument = Annotated[Path, typer.Argument(metavar="IN", help="JSON Lines or CSV.")]


def batch(
    source: RowsArgument,
    out: OutOption,
    index: IndexOption = None,
    model: ModelOption = None,
    deadline: DeadlineOption = None,
    strictness: StrictnessOption = None,
    sources: SourcesOption = None,
    language: LanguageOption = None,
) -> None:
    """Answer each row of {id, question, history?, sources?, language?}. An interrupted run resumes."""
    from assistant.rows.reading import QuestionRow, read_rows
    from assistant.text.language import language_named

    rows = read_rows(source, QuestionRow)
    desk = open_desk(index=index, model=model, batch_deadline=deadline, strictness=strictness)
    allowed = desk.assistant.settings.batch_deadline
    sources, language = desk.assistant.sources_named(sources), language_named(language)

    def answer(row: QuestionRow) -> "Answer":
        limit = desk.assistant.sources_named(row.sources) or sources
        return desk.ask(
            "batch",
            row.question,
            row.turns,
            deadline=allowed,
            sources=limit,
            language=row.language or language,
        )

    setup = f"{desk.assistant.setup()} {sources} {language}"
    results = _process(source, rows, out, answer, setup, desk.at_once)
    _summarize(out, [result["status"] for result in results])


def verify(source: RowsArgument, out: OutOption) -> None:
    """Check each row of {id, question, evidence, answer}: does the evidence support the answer?"""
    from assistant.evaluation.cases import Claim
    from assistant.rows.reading import read_rows

    rows = read_rows(source, Claim)
    verifier = make_assistant(model="none").verifier
    results = _process(
        source,
        rows,
        out,
        lambda row: verifier.review(row.question, row.evidence, row.answer),
        f"verify {verifier.prepare()}",
    )
    _summarize(out, ["supported" if result["supported"] else "unsupported" for result in results])


def grade(source: RowsArgument, out: OutOption) -> None:
    """Grade each row of {id, question, accepted, answer}: correct, incomplete or wrong."""
    from assistant.evaluation.cases import Attempt
    from assistant.evaluation.grader import Grader
    from assistant.rows.reading import read_rows

    rows = read_rows(source, Attempt)
    verifier = make_assistant(model="none").verifier
    grader = Grader(verifier)
    results = _process(
        source,
        rows,
        out,
        lambda row: grader.grade(row.question, row.accepted, row.answer),
        f"grade {verifier.prepare()}",
    )
    _summarize(out, [result["verdict"] for result in results])


def _process(
    source: Path,
    rows: "Sequence[Numbered[R]]",
    out: Path,
    work: "Callable[[R], Any]",
    setup: str,
    at_once: int = 1,
) -> "list[Result]":
    from assistant.rows.writing import process_rows

    with progress_bars() as progress:
        return process_rows(
            source, rows, out, lambda row: work(row).to_dict(), setup, progress, at_once
        )


def _summarize(out: Path, outcomes: list[str]) -> None:
    counts = ", ".join(f"{count} {outcome}" for outcome, count in Counter(outcomes).most_common())
    print(f"Wrote {len(outcomes)} rows to {out}: {counts}.", file=sys.stderr)
