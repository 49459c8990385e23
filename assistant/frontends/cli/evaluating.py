"""`eval`, `compare` and `audit`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from assistant.errors import InputError
from assistant.frontends.cli.console import console, print_json, progress_bars
from assistant.frontends.cli.options import (
    DeadlineOption,
    IndexOption,
    JsonOption,
    ModelOption,
    StrictnessOption,
    make_assistant,
    with_index,
)


def evaluate(
    cases: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[CASES]...", help="Case files; without any, those in eval/cases."),
    ] = None,
    from_corpus: Annotated[
        bool,
        typer.Option(
            "--from-corpus",
            help="Make the cases from the indexed threads. They flatter: prefer --rated.",
        ),
    ] = False,
    kind: Annotated[list[str] | None, typer.Option(help="Only cases of this kind.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only a sample of so many.")] = None,
    baseline: Annotated[
        bool, typer.Option("--baseline", help="Rank with the stock recipe too.")
    ] = False,
    against: Annotated[
        Path | None, typer.Option("--compare", metavar="REPORT", help="An earlier run's JSON.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the reports go; reports/ by default.")
    ] = None,
    as_json: JsonOption = False,
    index: IndexOption = None,
    model: ModelOption = None,
    deadline: DeadlineOption = None,
    strictness: StrictnessOption = None,
    rated: Annotated[
        bool, typer.Option("--rated", help="Make the cases from the questions that people rated.")
    ] = False,
) -> None:
    """Answer cases, grade the answers and report. Fails below eval/thresholds.toml."""
    from assistant.evaluation.report import Report
    from assistant.evaluation.report_files import save_report
    from assistant.evaluation.runs import keep_past
    from assistant.evaluation.suite import CaseSet, Suite, case_files
    from assistant.frontends.cli.tables import show_report

    assistant = make_assistant(
        index=index, model=model, batch_deadline=deadline, strictness=strictness
    )
    earlier = Report.load(against) if against else None
    files = (
        case_files(cases or (), assistant.settings) if cases or not (from_corpus or rated) else []
    )
    sets = [CaseSet.read(path) for path in files]
    if from_corpus or rated or any(found.needs_index for found in sets):
        with_index(assistant, named=index is not None)
    sets += [CaseSet.from_corpus(assistant)] if from_corpus else []
    sets += [CaseSet.rated(assistant)] if rated else []
    suite, failed = Suite(assistant, baseline=baseline), False
    for found in sets:
        stem = _stem(out or assistant.settings.workspace / "reports", found.name, files, len(sets))
        with progress_bars() as progress:
            journal = stem.with_name(f"{stem.name}.partial")
            report = suite.run(found.narrowed(kind or (), limit), journal, progress, earlier)
        saved = save_report(report, stem)
        if out is None:
            keep_past(report, assistant.settings.workspace)
        if as_json:
            print(report.model_dump_json())
        else:
            show_report(report, console())
        print(f"Wrote {', '.join(map(str, saved))}.", file=sys.stderr)
        for line in report.below_thresholds:
            print(f"Below the thresholds in {found.name}: {line}.", file=sys.stderr)
            failed = True
    raise typer.Exit(int(failed))


def _stem(out: Path, name: str, inputs: list[Path], reports: int) -> Path:
    """`--out run.html` names the reports themselves; anything else is their folder."""
    from assistant.evaluation.report_files import SUFFIXES

    stem = out / name
    if out.suffix.lower() in SUFFIXES:
        stem = out.with_name(f"{out.stem}-{name}" if reports > 1 else out.stem)
    written = {stem.with_name(stem.name + suffix).resolve() for suffix in SUFFIXES}
    if clash := next((path for path in inputs if path.resolve() in written), None):
        raise InputError(f"The report would overwrite {clash}. Name another folder with --out.")
    return stem


def compare(
    before: Annotated[Path, typer.Argument(help="The JSON report of the earlier run.")],
    after: Annotated[Path, typer.Argument(help="That of the later one.")],
    as_json: JsonOption = False,
) -> None:
    """Compare two runs of `eval`, case by case."""
    from assistant.evaluation import report
    from assistant.frontends.cli.tables import show_comparison

    comparison = report.compare(*(report.Report.load(path).outcomes for path in (before, after)))
    if not comparison.cases:
        raise InputError("The two runs have no case in common. Compare runs of the same cases.")
    if as_json:
        print(comparison.model_dump_json())
    else:
        show_comparison(comparison, console())


def audit(index: IndexOption = None, as_json: JsonOption = False) -> None:
    """List replies whose flags or APIs no trusted page has, or that contradict the accepted one."""
    from assistant.evaluation.suspects import suspects_in

    assistant = with_index(make_assistant(index=index, model="none"), named=index is not None)
    passages = assistant.passages()
    suspects = list(suspects_in(passages, assistant.verifier))
    if as_json:
        print_json([suspect.to_dict() for suspect in suspects])
        return
    title = None
    for suspect in suspects:
        reply = suspect.reply
        if reply.title != title:
            print(f"\n{reply.title}" if title else reply.title)
            title = reply.title
        print(f"  {reply.place} ({reply.trust.value})")
        print(*(f"    {reason}" for reason in suspect.reasons), sep="\n")
    untrusted = sum(not passage.trust.is_evidence for passage in passages)
    print(f"\n{len(suspects)} of {untrusted} untrusted replies are suspect. None is ever served.")
