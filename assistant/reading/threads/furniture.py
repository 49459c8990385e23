"""Tells a line that a platform prints around posts from one that a person typed.

A linear model over words and shapes; eval/fit_furniture.py fits it.
"""

import json
import math
import re
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import rjieba

from assistant.reading.times import WHEN
from assistant.text.language import HAN, normalize
from assistant.text.secrets import mask_contacts

WEIGHTS = Path(__file__).with_name("furniture.json")
SURE, LIKELY, POSSIBLE = 0.85, 0.5, 0.2
_TOKEN = re.compile(rf"[A-Za-z][A-Za-z\d_]*|\d[\d,.]*[kw万]?|[{HAN}]+|\S")


@cache
def _fitted() -> Any:
    fitted = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return fitted | {"vocabulary": frozenset(fitted["vocabulary"])}


def tokens_of(line: str) -> list[str]:
    """Every time is ⏱, and every number 0."""
    found: list[str] = []
    for token in _TOKEN.findall(WHEN.sub(" ⏱ ", normalize(line))):
        found += ["0"] if token[0].isdigit() else [token] if token.isascii() else rjieba.cut(token)
    return found


def features_of(line: str) -> set[str]:
    tokens = tokens_of(line)
    words = ["^", *map(str.lower, tokens), "$"]
    forms = ["^", *map(_form, tokens), "$"]
    letters = {letter for word in words if not word.isascii() for letter in word}
    pairs = {" ".join(pair) for row in (words, forms) for pair in pairwise(row)}
    return {*words, *forms, *letters, *pairs, f"length {min(len(tokens), 24) // 2}"}


def _form(token: str) -> str:
    if not token[0].isalpha():
        return token
    if not token.isascii():
        return "<han>"
    return "<id>" if not token.isalpha() else "<Word>" if token[0].isupper() else "<word>"


@lru_cache(maxsize=10_000)
def chance_of_furniture(line: str) -> float:
    features, weights = features_of(mask_contacts(line)), _fitted()["weights"]
    score = sum(weights.get(name, 0) for name in features) / math.sqrt(len(features))
    return 1 / (1 + math.exp(-score - _fitted()["bias"]))


def is_stock(word: str) -> bool:
    """Platforms print it, so it is nobody's name."""
    vocabulary = _fitted()["vocabulary"]
    tokens = [token.lower() for token in tokens_of(word) if token[0].isalpha()]
    is_handle = tokens and word.isascii() and (word[-1].isdigit() or "_" in word)
    return all(token in vocabulary or token == "masked" for token in tokens) and not is_handle
