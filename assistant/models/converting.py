"""Writes a chat model that comes as safetensors as an 8-bit GGUF file, for llama.cpp.

It runs in a process of its own, as it needs torch: `python -m assistant.models.converting FOLDER FILE`.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
from safetensors import safe_open

from assistant.models.downloads import architecture_of

_SPLITTERS = {"llama": "smollm", "granite": "dbrx"}
"""What llama.cpp calls each family's way of splitting text before it is tokenised."""


def write_gguf(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    family = architecture_of(config) or ""
    writer = gguf.GGUFWriter(target, family, use_temp_file=True)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if family == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])
    _add_vocabulary(writer, source, family)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, values in _tensors(source, config):
        kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        known = names.get_name(name, try_suffixes=[".weight"]) or name
        writer.add_tensor(known, gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer: gguf.GGUFWriter, source: Path, family: str) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text(encoding="utf-8"))
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | added
    tokens = sorted(ids, key=ids.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_SPLITTERS[family])
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)


def _tensors(source: Path, config: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with safe_open(source / "model.safetensors", "pt") as saved:
        for name in saved.keys():  # noqa: SIM118
            values = saved.get_tensor(name).float().numpy()
            if count := heads.get(name.split(".")[-2]):
                # llama.cpp rotates neighbouring pairs, where transformers rotates the two halves.
                halves = values.reshape(count, 2, -1, values.shape[1])
                values = halves.swapaxes(1, 2).reshape(values.shape)
            if "shared_mlp.input_linear" in name:  # Granite keeps two matrices as one.
                for part, half in zip(
                    ("gate", "up"), values.reshape(2, -1, values.shape[1]), strict=True
                ):
                    yield name.replace("shared_mlp.input_linear", f"mlp.{part}_proj"), half
            else:
                yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), values


if __name__ == "__main__":
    write_gguf(Path(sys.argv[1]), Path(sys.argv[2]))
