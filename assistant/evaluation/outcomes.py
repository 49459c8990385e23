"""How one case went. Every figure of a report is a mean or a quantile of these scores."""

from pydantic import BaseModel

STRICTNESS_LEVELS = tuple(step / 10 for step in range(1, 10))


class Outcome(BaseModel):
    id: str | int | float
    kind: str
    lang: str
    question: str
    status: str
    answer: str
    accepted: str
    evidence: str
    faults: list[str]
    """Why the case failed; empty if it did not."""
    scores: dict[str, list[float]]
    """By figure, the values that this case adds to it. Most add one or none."""
    by_strictness: dict[str, list[float]] = {}
    """By figure, this case's value at each of `STRICTNESS_LEVELS`."""
