"""Writes a sentence-transformers model as ONNX, so that answering never imports torch.

It runs once per model, in a process of its own: `python -m assistant.models.export`.
"""

import json
import sys
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from sentence_transformers import CrossEncoder, SentenceTransformer

from assistant.models.acts import WEIGHTS, Act
from assistant.models.adapting import ActModel
from assistant.models.quantizing import quantize_products
from assistant.models.tokenizing import save_tokenizer


class _Graph(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any, inputs: list[str], output: str) -> None:
        super().__init__()
        self.model, self.inputs, self.output = model, inputs, output

    def forward(self, *tensors: torch.Tensor) -> Any:
        features = dict(zip(self.inputs, tensors, strict=True))
        if self.output == "logits":
            return self.model(**features).logits
        return self.model(features)[self.output]


def export(kind: str, source: Path, target: Path) -> None:
    options: dict[str, Any] = {
        "device": "cpu",
        "local_files_only": True,
        "model_kwargs": {"attn_implementation": "eager", "dtype": torch.float32},
    }
    loaded: Any
    if kind == "embedder":
        loaded = SentenceTransformer(str(source), **options)
        model, output, labels = loaded, "sentence_embedding", []
    elif kind == "acts":
        loaded = SentenceTransformer(str(source), **options)
        model, output, labels = ActModel(source, len(Act)).merge(WEIGHTS), "acts", list(Act)
    else:
        loaded = CrossEncoder(str(source), **options)
        model, output = loaded.model, "logits"
        labels = [label for _, label in sorted(model.config.id2label.items())]
    tokenizer = loaded.tokenizer
    # Unequal lengths keep the padding mask in the traced graph.
    sample = tokenizer(
        ["a short text", "a somewhat longer text"], padding=True, return_tensors="pt"
    )
    inputs = list(sample)
    full = target / "full.onnx"
    torch.onnx.export(
        _Graph(model, inputs, output).eval(),
        tuple(sample.values()),
        str(full),
        input_names=inputs,
        output_names=["output"],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in inputs}
        | {"output": {0: "batch"}},
        opset_version=17,
        dynamo=False,
    )
    # The cross-encoders read a few pairs a question, and thresholds rest on their exact scores.
    if kind != "cross-encoder":
        onnx.save(quantize_products(onnx.load(full)), full)
    quantize_dynamic(
        full,
        target / "model.onnx",
        op_types_to_quantize=["Gather"],  # The vocabulary table, most of the file.
        use_external_data_format=True,  # Mapped from disk rather than parsed: a quick start.
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    full.unlink()
    tokenizer.backend_tokenizer.no_padding()
    save_tokenizer(tokenizer.backend_tokenizer.to_str(), target)
    facts = {
        "max_tokens": min(loaded.max_seq_length, 512),
        "labels": labels,
        "prompts": loaded.prompts if kind == "embedder" else {},
    }
    (target / "facts.json").write_text(json.dumps(facts), encoding="utf-8")


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
