"""Sums outcomes up into figures with 95% confidence intervals."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence

from pydantic import BaseModel

from assistant.evaluation.outcomes import Outcome

_Z = 1.96
LABELS = {
    "right": "Right, of all cases",
    "first": "Right passage first",
    "stock_first": "… by the stock recipe",
    "in_five": "Right passage in five",
    "stock_in_five": "… by the stock recipe",
    "mrr": "Mean reciprocal rank",
    "stock_mrr": "… by the stock recipe",
    "correct": "Correct answers",
    "invented": "Invented fixes",
    "citation_precision": "Citation precision",
    "citation_recall": "Citation recall",
    "miscited": "Answered, no right citation",
    "right_refusals": "Right refusals",
    "wrong_refusals": "Wrong refusals",
    "written": "Written by the model",
    "seconds": "Seconds, median",
    "seconds_p95": "Seconds, 95th percentile",
    "grader_accuracy": "Grader: accuracy",
    "grader_passes_good": "Grader: good answers passed",
    "grader_passes_bad": "Grader: bad answers passed",
    "verifier_accuracy": "Verifier: accuracy",
    "verifier_passes_good": "Verifier: good answers passed",
    "verifier_passes_bad": "Verifier: bad answers passed",
    "sentences_withheld": "Supported sentences withheld",
}
ALL = "all"


class Figure(BaseModel):
    value: float
    low: float
    high: float
    n: int


def groups_of(outcomes: Sequence[Outcome]) -> dict[str, list[Outcome]]:
    """All the cases, then each kind and each language where there are several."""
    groups = {ALL: list(outcomes)}
    for field in ("kind", "lang"):
        members = defaultdict(list)
        for outcome in outcomes:
            name = getattr(outcome, field)
            members[f"{field} {name}" if name in groups else name].append(outcome)
        groups |= members if len(members) > 1 else {}
    return groups


def figures_of(outcomes: Sequence[Outcome]) -> dict[str, Figure]:
    figures = {}
    for name in LABELS:
        values = [value for o in outcomes for value in o.scores.get(name.removesuffix("_p95"), ())]
        if values and name.startswith("seconds"):
            figures[name] = _quantile(values, 0.95 if name.endswith("_p95") else 0.5)
        elif values:
            figures[name] = share(values)
    return figures


def curve_of(outcomes: Sequence[Outcome]) -> dict[str, list[float]]:
    rows = defaultdict(list)
    for outcome in outcomes:
        for name, values in outcome.by_strictness.items():
            rows[name].append(values)
    return {
        name: [statistics.fmean(level) for level in zip(*cases, strict=True)]
        for name, cases in sorted(rows.items())
    }


def share(values: Sequence[float]) -> Figure:
    """Wilson's interval, which stays honest near 0 and 1. For a mean rank it errs wide."""
    n, mean = len(values), statistics.fmean(values)
    centre = (mean + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * math.sqrt(mean * (1 - mean) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return Figure(value=mean, low=max(centre - half, 0), high=min(centre + half, 1), n=n)


def mean_change(changes: Sequence[float]) -> Figure:
    n, mean = len(changes), statistics.fmean(changes)
    half = _Z * statistics.stdev(changes) / math.sqrt(n) if n > 1 else 1
    return Figure(value=mean, low=mean - half, high=mean + half, n=n)


def _quantile(values: Sequence[float], part: float) -> Figure:
    ordered, n = sorted(values), len(values)
    half = _Z * math.sqrt(n * part * (1 - part))
    low, value, high = (
        ordered[min(max(math.ceil(rank) - 1, 0), n - 1)]
        for rank in (n * part - half, n * part, n * part + half)
    )
    return Figure(value=value, low=low, high=high, n=n)
