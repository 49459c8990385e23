"""Reads what a message does, in Chinese or English. eval/fit_acts.py fits it.

An adapted encoder knows paraphrases, and a model of word sequences checks its confident slips.
"""

import hashlib
import logging
import re
from collections.abc import Mapping
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from assistant.errors import ModelError
from assistant.models.encoders import OnnxEncoder, Vectors
from assistant.settings import DEFAULT_EMBEDDER
from assistant.text.language import normalize
from assistant.text.tokens import content_words, stem

log = logging.getLogger(__name__)

BASE = DEFAULT_EMBEDDER
WEIGHTS = Path(__file__).with_name("acts.npz")
WORD_WEIGHTS = Path(__file__).with_name("act_words.npz")
WORD_STEP = 0.1
MAX_TOKENS = 64
_MENTION = re.compile(r"(?<![A-Za-z\d])@[\w.-]{1,40}")


class Act(StrEnum):
    """eval/examples/README.md defines each."""

    QUESTION = "question"
    FOLLOW_UP = "follow_up"
    CORRECTION = "correction"
    DETAIL = "detail"
    WORKED = "worked"
    FAILED = "failed"
    UNUSED = "unused"
    THANKS = "thanks"
    OWN_FIX = "own_fix"
    GAVE_UP = "gave_up"
    GREETING = "greeting"
    WANTS_PERSON = "wants_person"
    FIX = "fix"
    REQUEST = "request"
    PROMISE = "promise"
    REMARK = "remark"


_PLAIN = 0.7


def prepared(text: str) -> str:
    """A closing full stop says nothing, and the examples' writers differ in their use of it."""
    words = _MENTION.sub("@user", normalize(text[:500])).replace("`", "").split()
    return " ".join(words).rstrip(".。")


def word_sequences(text: str) -> set[str]:
    spelt = re.sub(r"\d+", "0", text.lower().replace("’", "'"))
    words = ["^", *map(stem, re.findall(r"[a-z']+|\S", spelt)), "$"]
    return {
        " ".join(words[n : n + size]) for size in (1, 2, 3) for n in range(len(words) - size + 1)
    }


@cache
def _word_model() -> tuple[dict[str, int], Vectors, Vectors]:
    with np.load(WORD_WEIGHTS) as saved:
        names = saved["names"].tobytes().decode().split("\n")
        return {name: n for n, name in enumerate(names)}, saved["weights"], saved["bias"]


@cache
def _fillers() -> frozenset[str]:
    with np.load(WORD_WEIGHTS) as saved:
        return frozenset(saved["fillers"].tobytes().decode().split("\n"))


def _word_logits(text: str) -> Vectors:
    (rows, weights, bias), found = _word_model(), word_sequences(text)
    known = weights[[rows[name] for name in found if name in rows]]
    return np.asarray(known.sum(axis=0, dtype=np.float32) * WORD_STEP / len(found) ** 0.5 + bias)


class ActReader(OnnxEncoder):
    """Gives chances, so that each caller can say how sure it needs to be."""

    kind = "acts"
    setting = "models_dir"

    def __init__(self, models_dir: Path | None = None, threads: int | None = None):
        super().__init__(BASE, models_dir, threads)
        self.has_failed = False
        self.odds = lru_cache(maxsize=20_000)(self._odds)

    @cached_property
    def folder(self) -> Path:
        base = super().folder
        return base.with_name(f"{base.name}-{hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:8]}")

    def chance(self, text: str, *acts: Act) -> float:
        """That the text does one of these."""
        return sum(self.odds(text)[act] for act in acts)

    def is_plainly(self, text: str, act: Act) -> bool:
        """By the word model alone, which spares most first questions the loading of the encoder."""
        return bool(_shares(_word_logits(prepared(text)))[list(Act).index(act)] >= _PLAIN)

    def is_filler(self, word: str) -> bool:
        """It tells what a message does, and nothing of its subject."""
        return content_words(word) <= _fillers()

    def _odds(self, text: str) -> Mapping[Act, float]:
        logits: Vectors = np.zeros(len(Act), np.float32)
        try:
            if not self.has_failed and (words := prepared(text)):
                logits = (self._run([words], MAX_TOKENS)[0] + _word_logits(words)) / 2
        except ModelError as error:
            self.has_failed = True
            log.warning("Warning: only a page's own marks confirm a reply for now. %s", error)
        return dict(zip(Act, _shares(logits).tolist(), strict=True))


def _shares(logits: Vectors) -> Vectors:
    odds = np.exp(logits - logits.max())
    return np.asarray(odds / odds.sum())


@cache
def default_reader() -> ActReader:
    return ActReader()
