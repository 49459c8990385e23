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
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from assistant.errors import ModelError
from assistant.models.downloads import fetch_encoder, local_folder
from assistant.models.machine import usable_cores
from assistant.workspace import cache_dir

log = logging.getLogger(__name__)

Vectors = NDArray[np.float32]
EXPORT_VERSION = 4
_BATCH_TOKENS = 450  # More at once no longer fits the processor's cache.
_BULK_TEXTS = 32


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str], max_tokens: int = 128) -> Vectors:
        """One unit-length row a text; only its first `max_tokens` tokens are read."""


@dataclass(frozen=True)
class Prompts:
    """What a model was trained to find before a question, and before a passage."""

    query: str = ""
    passage: str = ""

    @classmethod
    def among(cls, named: Mapping[str, str]) -> "Prompts":
        """By the names that sentence-transformers gives them."""
        passage = (named.get(name) for name in ("document", "passage", "corpus"))
        return cls(named.get("query") or "", next(filter(None, passage), ""))


def prompts_of(embedder: Embedder) -> Prompts:
    """An embedder may have `prompts`."""
    return getattr(embedder, "prompts", Prompts())


class Reranker(Protocol):
    def score(self, question: str, passages: Sequence[str]) -> list[float]:
        """How well each passage answers the question, as a logit."""


class OnnxEncoder:
    """Exports its model on first use, and loads it only when something is to be encoded."""

    kind = "cross-encoder"
    setting = "reranker"

    def __init__(self, name: str, models_dir: Path | None = None, threads: int | None = None):
        self.name = name
        self._models_dir = models_dir
        self._threads = threads or usable_cores()
        self._lock = threading.Lock()
        self._sessions: dict[int, Any] = {}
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
        self._session(self._threads)

    def _session(self, threads: int) -> Any:
        with self._lock:
            if threads not in self._sessions:
                self._sessions[threads] = self._opened(threads)
            return self._sessions[threads]

    def _opened(self, threads: int) -> Any:
        import onnxruntime

        from assistant.models.tokenizing import Tokens

        folder = self.prepare()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Idle threads that spin would take the cores from the chat model.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        onnxruntime.disable_telemetry_events()  # Windows ignores ORT_DISABLE_TELEMETRY.
        try:
            self._facts = json.loads((folder / "facts.json").read_text(encoding="utf-8"))
            self._tokenizer = self._tokenizer or Tokens(folder)
            return onnxruntime.InferenceSession(
                folder / "model.onnx", options, providers=["CPUExecutionProvider"]
            )
        except Exception:  # Both libraries raise plain exceptions.
            raise ModelError(
                f"The prepared copy of {self.name} is damaged. Delete {folder} and try again."
            ) from None

    def _run(self, texts: Sequence[str] | Sequence[tuple[str, str]], max_tokens: int) -> Vectors:
        """A few texts share all the cores. Many go faster with a batch on each core."""
        is_bulk = len(texts) >= _BULK_TEXTS
        session = self._session(1 if is_bulk else self._threads)
        encoded = self._tokenizer.encode(texts, min(max_tokens, self._facts["max_tokens"]))

        def run(batch: list[int]) -> Any:
            ids, types = np.array([encoded[n] for n in batch], dtype=np.int64).swapaxes(0, 1)
            columns = {
                "input_ids": ids,
                "token_type_ids": types,
                "attention_mask": np.ones_like(ids),
            }
            feed = {wanted.name: columns[wanted.name] for wanted in session.get_inputs()}
            return zip(batch, session.run(None, feed)[0], strict=True)

        batches = _batches([len(ids) for ids, _ in encoded])
        with ThreadPoolExecutor(self._threads) as cores:
            rows = dict(chain.from_iterable((cores.map if is_bulk else map)(run, batches)))
        return np.array([rows[n] for n in range(len(texts))], dtype=np.float32)


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Only texts of the very same length share a batch, so nothing is padded."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for position, length in enumerate(lengths):
        by_length[length].append(position)
    for length, positions in by_length.items():
        size = max(_BATCH_TOKENS // length, 1)
        yield from (positions[n : n + size] for n in range(0, len(positions), size))


class OnnxEmbedder(OnnxEncoder):
    kind = "embedder"
    setting = "embedder"

    @property
    def prompts(self) -> Prompts:
        if not self._facts:
            self.load()
        return Prompts.among(self._facts["prompts"])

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
