"""What the embedder and the optional inference model can tell about two short texts."""

import logging
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache

from assistant.errors import ModelError
from assistant.models.encoders import Embedder, Inference, OnnxChecker, Vectors
from assistant.models.likeness import Scale

log = logging.getLogger(__name__)


class Meaning:
    def __init__(self, embedder: Embedder, checker: OnnxChecker | None) -> None:
        self._embedder, self._checker = embedder, checker
        self._loading = threading.Lock()
        # A source's sentences come up again for each sentence of the answer.
        self.vector = lru_cache(maxsize=2048)(self._embed)
        # The grader and the verifier put the same pair more than once.
        self.infer = lru_cache(maxsize=256)(self._infer)

    def _embed(self, text: str) -> Vectors:
        vector: Vectors = self._embedder.embed([text])[0]
        return vector

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self._embedder)

    @property
    def can_infer(self) -> bool:
        """Loads the model if need be. A failure is told once, and not tried again."""
        with self._loading:
            try:
                if self._checker:
                    self._checker.load()
            except ModelError as error:
                self._checker = None
                log.warning("%s Without it, more paraphrases are withheld.", error)
            return self._checker is not None

    def _infer(self, premise: str, hypothesis: str) -> Inference:
        """Without the model, nothing follows and nothing contradicts."""
        if not self.can_infer or self._checker is None:
            return Inference(0, 0)
        return self._checker.infer(premise, hypothesis)

    def likeness(self, text: str, others: Sequence[str]) -> list[float]:
        return [self.scale.likeness(self.vector(text) @ self.vector(other)) for other in others]

    def best_likeness(self, text: str, others: Sequence[str]) -> float:
        return max(self.likeness(text, others), default=0)
