"""Puts cosines on one scale, so that weights and thresholds hold for any embedder and corpus."""

from dataclasses import dataclass, field
from typing import SupportsFloat

import numpy as np

from assistant.models.encoders import Embedder, Vectors

_UNRELATED = (
    "Restart the service after you edit the file.",
    "Why is my invoice higher this month?",
    "The driver does not support this graphics card.",
    "Add a column to the table.",
    "训练时损失一直不下降。",
    "怎么修改登录密码？",
    "上传的图片不能超过十兆。",
    "编译需要先安装依赖。",
)
_TELLING_SAMPLE = 200
_DAMPING = 2


@dataclass(frozen=True)
class Scale:
    floor: float = 0
    """The cosine of unrelated texts: near 0.05 for one model, and 0.6 for another."""
    centre: Vectors = field(default_factory=lambda: np.zeros(1, np.float32), compare=False)

    @classmethod
    def of(cls, embedder: Embedder) -> "Scale":
        vectors = embedder.embed(_UNRELATED)
        cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        return cls(min(float(cosines.mean()), 0.95), vectors.mean(axis=0))

    def likeness(self, cosine: SupportsFloat) -> float:
        """0 for unrelated texts, and 1 for the same."""
        return (float(cosine) - self.floor) / (1 - self.floor)


@dataclass(frozen=True)
class Contrast:
    """Plays down what all of a corpus's texts have in common, such as their product and style."""

    centre: Vectors
    whitening: Vectors

    @classmethod
    def of(cls, sample: Vectors, scale: Scale) -> "Contrast":
        """A few vectors tell little of a corpus, and so change little."""
        count, size = sample.shape
        trust = count / (count + _TELLING_SAMPLE)
        spread = sample - sample.mean(axis=0)
        variances, axes = np.linalg.eigh(trust * spread.T @ spread / count)
        least = _DAMPING * (1 - scale.floor) / size
        centre = trust * sample.mean(axis=0) + (1 - trust) * scale.centre
        return cls(centre, axes / np.sqrt(np.maximum(variances, 0) + least))

    def applied(self, vectors: Vectors) -> Vectors:
        turned = (vectors - self.centre) @ self.whitening
        return np.asarray(turned / np.maximum(np.linalg.norm(turned, axis=1, keepdims=True), 1e-9))
