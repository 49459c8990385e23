"""The embedder run by sentence-transformers itself, for a large corpus on a machine with a GPU."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from assistant.errors import ModelError
from assistant.models.downloads import fetch_encoder
from assistant.models.encoders import Prompts, Vectors


class DeviceEmbedder:
    """Its vectors and the ONNX embedder's can share an index."""

    def __init__(self, name: str, device: str, models_dir: Path | None = None) -> None:
        self.name, self._device, self._models_dir = name, device, models_dir
        self._lock = threading.Lock()
        self._model: Any = None
        self._most_tokens = 0

    @property
    def prompts(self) -> Prompts:
        with self._lock:
            return Prompts.among(self._loaded().prompts)

    def _loaded(self) -> Any:
        if self._model is None:
            self._model = self._load()
            self._most_tokens = self._model.max_seq_length
            self._model.default_prompt_name = None  # The caller puts the right one before a text.
        return self._model

    def embed(self, texts: Sequence[str], max_tokens: int = 128) -> Vectors:
        with self._lock:
            self._loaded()
            self._model.max_seq_length = min(max_tokens, self._most_tokens)
            vectors = self._model.encode(
                list(texts), batch_size=128, normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(vectors, dtype=np.float32)

    def _load(self) -> Any:
        folder = fetch_encoder(self.name, self._models_dir, "embedder")
        from sentence_transformers import SentenceTransformer

        try:
            model = SentenceTransformer(str(folder), device=self._device, local_files_only=True)
            return model.float() if self._device == "cpu" else model  # Most are slow in 16 bits.
        except Exception as error:  # torch raises several kinds for a device that it lacks.
            cause = str(error).partition("\n")[0][:200].rstrip(".")
            raise ModelError(
                f"Cannot load {self.name} on the device {self._device}: {cause}. "
                "Install a build of torch for that device, or unset `device`."
            ) from None
