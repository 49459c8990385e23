"""Finds a model's files: in a local folder, in the hub's cache, or by downloading them."""

import hashlib
import json
import logging
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from assistant.errors import ModelError
from assistant.workspace import cache_dir

log = logging.getLogger(__name__)

PROBE_SECONDS = 8
RETRY_AFTER_SECONDS = 3600
_ENCODER_FILES = ["*.json", "*.txt", "*.model", "model.safetensors", "*/model.safetensors"]
_CHAT_FILES = ["*.json", "*.jinja", "merges.txt", "model.safetensors"]
_SHARD = re.compile(r"-\d{5}-of-(\d{5})(?=\.gguf$)", re.I)
_SMOLLM_VOCABULARY = 49152


class NotOffered(ModelError):
    """The hub answers, but does not give this model."""


def local_folder(name: str, models_dir: Path | None) -> Path | None:
    """The folder that `name` is, or that stands for it under `models_dir`."""
    candidates = [Path(name).expanduser()]
    if models_dir:
        candidates += [models_dir / name, models_dir / name.rsplit("/", 1)[-1]]
    return next((folder for folder in candidates if (folder / "config.json").is_file()), None)


def fetch_encoder(name: str, models_dir: Path | None, setting: str) -> Path:
    """The folder of a sentence-transformers model. `setting` is named in the cure."""
    if folder := local_folder(name, models_dir):
        return folder
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    cure = f"set `{setting}` to a local model folder"
    with _explained(name, cure):
        weights = try_to_load_from_cache(name, "model.safetensors")
        if isinstance(weights, str) and Path(weights).with_name("tokenizer.json").exists():
            return Path(weights).parent
        _announce(name, "model.safetensors")
        return Path(
            snapshot_download(name, allow_patterns=_ENCODER_FILES, etag_timeout=PROBE_SECONDS)
        )


def cached_gguf(repository: str, filename: str | None) -> Path | None:
    from huggingface_hub import constants, try_to_load_from_cache

    folder = Path(constants.HF_HUB_CACHE, "models--" + repository.replace("/", "--"))
    names = ["/".join(p.relative_to(folder).parts[2:]) for p in folder.glob("snapshots/**/*.gguf")]
    known = filename or preferred_gguf(names)
    found = [try_to_load_from_cache(repository, name) for name in _shards(known)] if known else []
    return Path(str(found[0])) if found and all(isinstance(path, str) for path in found) else None


def _shards(filename: str) -> list[str]:
    """llama.cpp is given the first, and looks for the others beside it."""
    shard = _SHARD.search(filename)
    numbers = range(1, int(shard[1]) + 1) if shard else ()
    return [_SHARD.sub(rf"-{number:05}-of-\1", filename) for number in numbers] or [filename]


def fetch_gguf(repository: str, filename: str | None) -> Path:
    """A GGUF file from the hub; without a file name, the repository's 4-bit one."""
    from huggingface_hub import hf_hub_download, list_repo_files

    with _explained(repository, "pass --model a local GGUF file"):
        if filename is None:
            _probe(repository, "README.md")
            names = list_repo_files(repository)
            if (filename := preferred_gguf(names)) is None:
                if "model.safetensors" in names:
                    return prepare_gguf(repository, None)
                raise ModelError(_no_gguf(repository))
        paths = []
        for name in _shards(filename):
            _announce(repository, name)
            paths.append(hf_hub_download(repository, name, etag_timeout=PROBE_SECONDS))
        return Path(paths[0])


def _no_gguf(name: str) -> str:
    return f"{name} holds no GGUF file. Name a repository that does; its name often ends in -GGUF."


def architecture_of(config: dict[str, Any]) -> str | None:
    """llama.cpp's name for it, if `converting` can write it: SmolLM2, and Granite 4's dense models."""
    is_dense = set(config.get("layer_types", ())) == {"attention"}
    if config.get("model_type") == "granitemoehybrid" and is_dense:
        return None if config.get("num_local_experts") else "granite"
    is_smollm = config.get("vocab_size") == _SMOLLM_VOCABULARY
    return "llama" if config.get("model_type") == "llama" and is_smollm else None


def _prepared_path(name: str) -> Path:
    key = hashlib.sha256(name.encode()).hexdigest()[:8]
    return cache_dir() / "gguf" / f"{Path(name).name}-{key}-Q8_0.gguf"


def prepared_gguf(name: str) -> Path | None:
    return _prepared_path(name) if _prepared_path(name).exists() else None


def prepare_gguf(name: str, models_dir: Path | None) -> Path:
    """Makes a GGUF file of a model that is published only as safetensors, once."""
    target = _prepared_path(name)
    if target.exists():
        return target
    source = _chat_model_folder(name, models_dir)
    log.info("Preparing %s for llama.cpp, once (about half a minute).", name)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        run = subprocess.run(
            [sys.executable, "-P", "-m", "assistant.models.converting", source, draft],
            capture_output=True,
            text=True,
            errors="replace",
            env=os.environ | {"TMPDIR": scratch},
        )
        if run.returncode != 0:
            cause = (run.stderr.strip().splitlines() or ["it was killed"])[-1]
            raise ModelError(f"Cannot prepare {name}: {cause}. Pass --model a GGUF file.")
        draft.replace(target)
    return target


def _chat_model_folder(name: str, models_dir: Path | None) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    folder = local_folder(name, models_dir)
    with _explained(name, "pass --model a local GGUF file"):
        if folder is None:
            _probe(name, "config.json")
        config = folder / "config.json" if folder else Path(hf_hub_download(name, "config.json"))
        if architecture_of(json.loads(config.read_bytes())) is None:
            raise ModelError(_no_gguf(name))
        if folder is None:
            _announce(name, "model.safetensors")
        return folder or Path(snapshot_download(name, allow_patterns=_CHAT_FILES))


def preferred_gguf(names: list[str]) -> str | None:
    models = sorted(n for n in names if n.lower().endswith(".gguf") and "mmproj" not in n.lower())
    return next((n for n in models if "q4_k_m" in n.lower()), models[0] if models else None)


def forget_failures() -> None:
    """Makes the next download try the hub again at once."""
    for marker in (cache_dir() / "unavailable").glob("*"):
        marker.unlink(missing_ok=True)


def _endpoint() -> str:
    return os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")


def _marker(repository: str) -> Path:
    key = hashlib.sha256(f"{_endpoint()} {repository}".encode()).hexdigest()[:16]
    return cache_dir() / "unavailable" / key


def _probe(repository: str, filename: str) -> int | None:
    """The file's size, by one quick request: the hub's client would retry for minutes."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError, OfflineModeIsEnabled

    marker = _marker(repository)
    if marker.exists() and time.time() - marker.stat().st_mtime < RETRY_AFTER_SECONDS:
        raise ConnectionError(marker.read_text(encoding="utf-8"))
    try:
        url = hf_hub_url(repository, filename)
        return get_hf_file_metadata(url, timeout=PROBE_SECONDS).size
    except OfflineModeIsEnabled:
        raise ConnectionError("HF_HUB_OFFLINE is set") from None
    except EntryNotFoundError:
        if filename == "README.md":
            return None
        kind = (
            "a GGUF file that it has"
            if filename.endswith(".gguf")
            else "a model that has that file"
        )
        raise ModelError(
            f"{repository} has no {filename}, though the hub answers. Name {kind}."
        ) from None
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the hub answered {status}" if status else "the hub cannot be reached"
        with suppress(OSError):
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.write_text(cause, encoding="utf-8")
        raise ConnectionError(cause) from None


def _announce(repository: str, filename: str) -> None:
    size = _probe(repository, filename)
    log.info("Downloading %s (%s), once.", repository, f"{size / 1e6:,.0f} MB" if size else "?")


@contextmanager
def _explained(name: str, cure: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # The hub's client raises its HTTP library's errors too.
        cause = str(error).splitlines()[0] if str(error) else type(error).__name__
        raise (NotOffered if re.search(r"answered 40[134]", cause) else ModelError)(
            f"Cannot download {name}: {cause}. Set HF_ENDPOINT to a mirror or {cure}; "
            "`assistant download` tries again."
        ) from None
