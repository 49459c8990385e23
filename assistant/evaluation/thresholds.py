"""The limits in eval/thresholds.toml, below which `assistant eval` fails."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from assistant.errors import InputError
from assistant.evaluation.figures import LABELS, Figure
from assistant.settings import first_problem


class Limits(BaseModel):
    model_config = ConfigDict(extra="forbid")

    at_least: dict[str, float] = {}
    at_most: dict[str, float] = {}

    @field_validator("at_least", "at_most")
    @classmethod
    def _known_figures(cls, limits: dict[str, float]) -> dict[str, float]:
        if unknown := limits.keys() - LABELS.keys():
            raise ValueError(f"there is no figure `{min(unknown)}`; use {', '.join(LABELS)}")
        return limits

    def broken_by(self, figures: dict[str, Figure]) -> list[str]:
        return [
            f"{name} is {figures[name].value:.3f}, and must be {bound} {limit:g}"
            for bound, sign, limits in (
                ("at least", 1, self.at_least),
                ("at most", -1, self.at_most),
            )
            for name, limit in limits.items()
            if name in figures and sign * (figures[name].value - limit) < -1e-9
        ]


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1] = 1
    default: Limits = Limits()
    cases: dict[str, Limits] = {}


def limits_for(name: str, path: Path) -> Limits:
    """The default limits, overridden by those for the case file of this name."""
    try:
        content = _File(**tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        place, cause = first_problem(error)
        raise InputError(f"{path} is wrong at `{place}`: {cause}. Correct it.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}. Save it as TOML in UTF-8.") from None
    own = content.cases.get(name, Limits())
    return Limits(
        at_least=content.default.at_least | own.at_least,
        at_most=content.default.at_most | own.at_most,
    )
