"""The embedder and the cross-encoders: sentence-transformers models, run through ONNX."""

import hashlib
import json
import logging
import os
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from assistant.errors import ModelError
from assistant.models.downloads import fetch_encoder, local_folder
from assistant.workspace import cache_dir

log = logging.getLogger(__name__)

Vectors = NDArray[np.float32]
EXPORT_VERSION = 3
_BATCH_TOKENS = 450  # More at once no longer fits the processor's cache.


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str], max_tokens: int = 128) -> Vectors:
        """One unit-length row a text; only its first `max_tokens` tokens are read."""


class Reranker(Protocol):
    def score(self, question: str, passages: Sequence[str]) -> list[float]:
        """How well each passage answers the question, as a logit."""


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class OnnxEncoder:
    """Exports its model on first use, and loads it only when something is to be encoded."""

    kind = "cross-encoder"
    setting = "reranker"

    def __init__(self, name: str, models_dir: Path | None = None, threads: int | None = None):
        self.name = name
        self._models_dir = models_dir
        self._threads = threads or usable_cores()
        self._lock = threading.Lock()
        self._session: Any = None
        self._tokenizer: Any = None
        self._facts: dict[str, Any] = {}

    @property
    def folder(self) -> Path:
        """Where the export is, once it is made."""
        identity = self.name
        if local := local_folder(self.name, self._models_dir):
            files = sorted(path for path in local.iterdir() if path.is_file())
            identity = repr([(str(path.resolve()), path.stat().st_mtime_ns) for path in files])
        key = hashlib.sha256(f"{EXPORT_VERSION} {identity}".encode()).hexdigest()[:12]
        return cache_dir() / "onnx" / f"{Path(self.name).name}-{key}"

    def prepare(self) -> Path:
        """Download and export the model unless that is done; return the export's folder."""
        target = self.folder
        if not target.is_dir():
            self._export(fetch_encoder(self.name, self._models_dir, self.setting), target)
        return target

    def _export(self, source: Path, target: Path) -> None:
        log.info("Preparing %s for the CPU, once (about half a minute).", self.name)
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            draft = Path(scratch, "model")
            draft.mkdir()
            run = subprocess.run(
                [sys.executable, "-P", "-m", "assistant.models.export", self.kind, source, draft],
                capture_output=True,
                text=True,
                errors="replace",
                env=os.environ | {"HF_HUB_OFFLINE": "1"},
            )
            if run.returncode != 0:
                cause = (run.stderr.strip().splitlines() or ["it was killed"])[-1]
                raise ModelError(
                    f"Cannot load {self.name}: {cause}. Set `{self.setting}` to a "
                    "sentence-transformers model with safetensors weights."
                )
            if not target.is_dir():  # Another process may have finished first.
                draft.rename(target)

    def load(self) -> None:
        with self._lock:
            if self._session is not None:
                return
            import onnxruntime

            from assistant.models.tokenizing import Tokens

            folder = self.prepare()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = self._threads
            # Idle threads that spin would take the cores from the chat model.
            options.add_session_config_entry("session.force_spinning_stop", "1")
            onnxruntime.disable_telemetry_events()  # Windows ignores ORT_DISABLE_TELEMETRY.
            try:
                self._facts = json.loads((folder / "facts.json").read_text(encoding="utf-8"))
                self._tokenizer = Tokens(folder)
                self._session = onnxruntime.InferenceSession(
                    folder / "model.onnx", options, providers=["CPUExecutionProvider"]
                )
            except Exception:  # Both libraries raise plain exceptions.
                raise ModelError(
                    f"The prepared copy of {self.name} is damaged. Delete {folder} and try again."
                ) from None

    def _run(self, texts: Sequence[str] | Sequence[tuple[str, str]], max_tokens: int) -> Vectors:
        """Only texts of the very same length share a batch, so nothing is padded."""
        self.load()
        encoded = self._tokenizer.encode(texts, min(max_tokens, self._facts["max_tokens"]))
        by_length: dict[int, list[int]] = defaultdict(list)
        for position, (ids, _) in enumerate(encoded):
            by_length[len(ids)].append(position)
        rows: dict[int, Vectors] = {}
        for length, positions in by_length.items():
            size = max(_BATCH_TOKENS // length, 1)
            for batch in (positions[n : n + size] for n in range(0, len(positions), size)):
                ids, types = np.array([encoded[n] for n in batch], dtype=np.int64).swapaxes(0, 1)
                columns = {
                    "input_ids": ids,
                    "token_type_ids": types,
                    "attention_mask": np.ones_like(ids),
                }
                feed = {wanted.name: columns[wanted.name] for wanted in self._session.get_inputs()}
                rows.update(zip(batch, self._session.run(None, feed)[0], strict=True))
        return np.array([rows[n] for n in range(len(texts))], dtype=np.float32)


class OnnxEmbedder(OnnxEncoder):
    kind = "embedder"
    setting = "embedder"

    def embed(self, texts: Sequence[str], max_tokens: int = 128) -> Vectors:
        vectors = self._run(texts, max_tokens)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


class OnnxReranker(OnnxEncoder):
    PAIR_TOKENS = 144

    def score(self, question: str, passages: Sequence[str]) -> list[float]:
        return [
            float(row[-1])
            for row in self._run([(question, text) for text in passages], self.PAIR_TOKENS)
        ]


@dataclass(frozen=True)
class Inference:
    entails: float
    contradicts: float


class OnnxChecker(OnnxEncoder):
    """A natural-language-inference model: does one text follow from another?"""

    setting = "checker"
    PAIR_TOKENS = 384

    def infer(self, premise: str, hypothesis: str) -> Inference:
        logits = self._run([(premise, hypothesis)], self.PAIR_TOKENS)[0]
        odds = np.exp(logits - logits.max())
        shares = {
            label.lower(): float(odd / odds.sum())
            for label, odd in zip(self._facts["labels"], odds, strict=True)
        }
        if "entailment" not in shares:
            raise ModelError(
                f"{self.name} has no `entailment` label. Set `checker` to an NLI model."
            )
        return Inference(shares["entailment"], shares.get("contradiction", 0.0))
