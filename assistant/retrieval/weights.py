"""The fitted weights of the ranking and the gate. eval/fit_weights.py writes weights.json."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@cache
def weights(stage: str) -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))[stage])


def weighted(signals: Mapping[str, float], stage: str) -> float:
    return sum(weight * signals.get(name, 0) for name, weight in weights(stage).items())
