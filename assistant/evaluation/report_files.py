"""Writes a report as JSON, as CSV, and as one HTML page that needs no other file."""

from collections.abc import Callable
from pathlib import Path

import jinja2

from assistant.errors import InputError
from assistant.evaluation.figures import ALL, LABELS
from assistant.evaluation.outcomes import STRICTNESS_LEVELS, Outcome
from assistant.evaluation.report import Report
from assistant.rows.writing import write_csv

SUFFIXES = (".json", ".csv", ".html")


def as_html(report: Report, language: str = "en", told: Callable[[str], str] = str) -> str:
    """`told` puts one of the report's own texts into that language."""
    source = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(
        source
    )
    return template.render(
        report=report,
        language=language,
        t=told,
        overall=report.figures[ALL],
        labels={name: told(label) for name, label in LABELS.items()},
        mean_labels={name: told(label.replace("median", "mean")) for name, label in LABELS.items()},
        levels=STRICTNESS_LEVELS,
        failures=[outcome for outcome in report.outcomes if outcome.faults],
    )


def save_report(report: Report, stem: Path) -> list[Path]:
    as_json, as_csv, page = paths = [stem.with_name(stem.name + suffix) for suffix in SUFFIXES]
    try:
        as_json.write_text(report.model_dump_json(indent=1), encoding="utf-8")
        write_csv(as_csv, map(_csv_row, report.outcomes))
        page.write_text(as_html(report), encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename or stem}: {error.strerror}. Name another place with --out."
        ) from None
    return paths


def _csv_row(outcome: Outcome) -> dict[str, object]:
    scores = {name: round(sum(v) / len(v), 3) for name, v in outcome.scores.items() if v}
    texts = outcome.model_dump(exclude={"scores", "by_strictness"})
    return texts | {"faults": "; ".join(outcome.faults)} | scores
