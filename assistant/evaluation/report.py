"""A run's results as one record, which is saved as JSON and compared with another."""

import statistics
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from assistant.errors import InputError
from assistant.evaluation.figures import LABELS, Figure, mean_change
from assistant.evaluation.outcomes import Outcome

EASY_KIND = (
    "These cases are the easy kind: each question is the corpus's own, word for word. "
    "They flatter: on one corpus, recall was 1.00 here and 0.17 on real questions. "
    "Use rated questions to learn how it does."
)


class Change(BaseModel):
    before: float
    after: float
    difference: Figure

    @property
    def is_beyond_noise(self) -> bool:
        return self.difference.low > 0 or self.difference.high < 0


class Comparison(BaseModel):
    """Two runs, on the cases that both have."""

    cases: int
    changes: dict[str, Change]
    fixed: list[str]
    broken: list[str]


class Report(BaseModel):
    version: Literal[1] = 1
    name: str
    created: str
    setup: dict[str, str]
    caveat: str = ""
    figures: dict[str, dict[str, Figure]]
    """By group of cases, then by figure."""
    curve: dict[str, list[float]]
    """By figure, its value at each level of strictness."""
    below_thresholds: list[str]
    comparison: Comparison | None = None
    outcomes: list[Outcome]

    @classmethod
    def load(cls, path: Path) -> "Report":
        cure = "Name the JSON file that `assistant eval` wrote."
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. {cure}") from None
        except (ValidationError, UnicodeError):
            raise InputError(f"{path} is not a report of format 1. {cure}") from None


def compare(before: list[Outcome], after: list[Outcome]) -> Comparison:
    """Paired case by case, which shows smaller changes than two intervals side by side."""
    earlier = {(outcome.id, outcome.question): outcome for outcome in before}
    pairs = [(earlier[o.id, o.question], o) for o in after if (o.id, o.question) in earlier]
    changes = {}
    for name in LABELS:
        values = [
            (statistics.fmean(old.scores[name]), statistics.fmean(new.scores[name]))
            for old, new in pairs
            if old.scores.get(name) and new.scores.get(name)
        ]
        if values:
            changes[name] = Change(
                before=statistics.fmean(old for old, _ in values),
                after=statistics.fmean(new for _, new in values),
                difference=mean_change([new - old for old, new in values]),
            )
    return Comparison(
        cases=len(pairs),
        changes=changes,
        fixed=[str(new.id) for old, new in pairs if old.faults and not new.faults],
        broken=[str(new.id) for old, new in pairs if new.faults and not old.faults],
    )
