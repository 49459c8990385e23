"""The act model as torch builds it: the default embedder, low-rank additions, and a last layer."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.utils import parametrize
from transformers import AutoModel

_RANK = 12


class _Addition(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, rows: int, columns: int) -> None:
        super().__init__()
        self.up = torch.nn.Parameter(torch.zeros(rows, _RANK))
        self.down = torch.nn.Parameter(torch.randn(_RANK, columns) / columns**0.5)

    def forward(self, weight: torch.Tensor) -> torch.Tensor:
        return weight + self.up @ self.down


class ActModel(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, source: Path, acts: int) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            source, attn_implementation="eager", dtype=torch.float32, add_pooling_layer=False
        ).requires_grad_(False)
        self._adapted = [m for m in self.encoder.modules() if isinstance(m, torch.nn.Linear)]
        for layer in self._adapted:
            parametrize.register_parametrization(layer, "weight", _Addition(*layer.weight.shape))
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, acts)

    def forward(self, features: dict[str, torch.Tensor]) -> dict[str, Any]:
        mask = features["attention_mask"].unsqueeze(-1)
        states = self.encoder(**features).last_hidden_state
        return {"acts": self.head((states * mask).sum(1) / mask.sum(1))}

    def fitted(self) -> dict[str, Any]:
        return {name: value for name, value in self.named_parameters() if value.requires_grad}

    def save(self, path: Path) -> None:
        arrays = {name: value.detach().half().numpy() for name, value in self.fitted().items()}
        np.savez_compressed(path, **arrays)

    def load(self, path: Path) -> None:
        with np.load(path) as saved, torch.no_grad():
            for name, value in self.fitted().items():
                value.copy_(torch.from_numpy(saved[name]))

    def merge(self, path: Path) -> "ActModel":
        """Adds the saved weights in for good, so that they cost nothing when it runs."""
        self.load(path)
        for layer in self._adapted:
            parametrize.remove_parametrizations(layer, "weight")
        return self
