"""The case sets that a workspace offers, and the reports that its runs have left."""

import time
from contextlib import suppress
from pathlib import Path

from assistant.api import Assistant
from assistant.errors import InputError
from assistant.evaluation.report import Report
from assistant.evaluation.report_files import save_report
from assistant.evaluation.suite import FROM_CORPUS, RATED, CaseSet, Suite, case_files
from assistant.files import write_whole
from assistant.records import Progress

_MADE_CASES = 200


def case_sets(assistant: Assistant) -> list[str]:
    try:
        return [*(path.name for path in case_files((), assistant.settings)), RATED, FROM_CORPUS]
    except InputError:
        return [RATED, FROM_CORPUS]


def evaluate(assistant: Assistant, name: str, progress: Progress) -> Report:
    settings = assistant.settings
    if name in (FROM_CORPUS, RATED):
        made = CaseSet.rated if name == RATED else CaseSet.from_corpus
        cases = made(assistant).narrowed((), _MADE_CASES)
    elif name in case_sets(assistant):
        cases = CaseSet.read(settings.locate("eval/cases") / name)
    else:
        raise InputError("There is no such case file. Reload the tab.")
    stem = settings.workspace / "reports" / cases.name
    report = Suite(assistant).run(cases, stem.with_name(f"{stem.name}.partial"), progress)
    save_report(report, stem)
    keep_past(report, settings.workspace)
    return report


def keep_past(report: Report, workspace: Path) -> None:
    """The next run of the same cases overwrites the report itself."""
    path = workspace / "reports" / "past" / f"{time.time_ns() // 10**6}-{report.name}.json"
    try:
        write_whole(path, report.model_dump_json().encode())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check the folder.") from None


def past_reports(workspace: Path) -> dict[str, Path]:
    """By name, the latest first. An earlier release left only the last of each."""
    past = sorted((workspace / "reports" / "past").glob("*.json"), reverse=True)
    kept = {path.stem.partition("-")[2] for path in past}
    others = (path for path in (workspace / "reports").glob("*.json") if path.stem not in kept)
    return {path.stem: path for path in (*past, *others)}


def latest_reports(workspace: Path, count: int) -> dict[str, Report]:
    reports = {}
    for name, path in list(past_reports(workspace).items())[:count]:
        with suppress(InputError):
            reports[name] = Report.load(path)
    return reports
