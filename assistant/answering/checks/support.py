"""The fitted judge of a sentence that is no copy. eval/fit_support.py writes support.json."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("support.json")


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def is_supported(signals: Mapping[str, float], margin: float = 0) -> bool:
    """`margin` is in log odds."""
    return sum(weight * signals[name] for name, weight in _weights().items()) >= margin


def log_odds(chance: float) -> float:
    """From -1 to 1. The inference model tells much by how near it comes to either end."""
    return math.log((chance + 0.002) / (1.002 - chance)) / 6.2
