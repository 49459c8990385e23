"""The team's figures, the same for the page, the API and `assistant report`."""

from typing import Any

from assistant.api import Assistant
from assistant.team.demand import FIGURES, Demand, Row
from assistant.team.gaps import alike_groups

MAX_DAYS = 3660
_WORDINGS_GROUPED, _TOPICS = 300, 10


def overview(assistant: Assistant, days: int) -> dict[str, Any]:
    demand = Demand(assistant.ledger.database, days)
    by_day = demand.counts_by("day")
    return {
        "days": days,
        "totals": {name: sum(counts[name] for counts in by_day.values()) for name in FIGURES},
        "by_day": by_day,
        "by_front_end": demand.counts_by("front_end"),
        "by_product": demand.counts_by("product"),
        "topics": _topics(assistant, demand.topics(_WORDINGS_GROUPED)),
        "pages": demand.most_cited(),
    }


def overview_rows(report: dict[str, Any]) -> list[Row]:
    """Its counts as one table, for a spreadsheet."""
    return [
        {"by": column, "label": label} | counts
        for column in ("day", "front_end", "product")
        for label, counts in report[f"by_{column}"].items()
    ]


def _topics(assistant: Assistant, wordings: list[Row]) -> list[Row]:
    if not wordings:
        return []
    meaning = assistant.verifier.meaning
    groups = alike_groups(wordings, lambda row: row["topic"], meaning.vector, meaning.scale)
    topics = [
        {"topic": group[0]["topic"]}
        | {name: sum(row[name] for row in group) for name in ("times", "answered")}
        for group in groups
    ]
    return sorted(topics, key=lambda topic: -topic["times"])[:_TOPICS]
