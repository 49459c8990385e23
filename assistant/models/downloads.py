"""Finds a model's files: in a local folder, in the hub's cache, or by downloading them."""

import hashlib
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from assistant.errors import ModelError
from assistant.workspace import cache_dir

log = logging.getLogger(__name__)

PROBE_SECONDS = 8
RETRY_AFTER_SECONDS = 3600
_ENCODER_FILES = ["*.json", "*.txt", "*.model", "model.safetensors", "*/model.safetensors"]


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
    known = filename or preferred_gguf([p.name for p in folder.glob("snapshots/*/*.gguf")])
    found = try_to_load_from_cache(repository, known) if known else None
    return Path(found) if isinstance(found, str) else None


def fetch_gguf(repository: str, filename: str | None) -> Path:
    """A GGUF file from the hub; without a file name, the repository's 4-bit one."""
    from huggingface_hub import hf_hub_download, list_repo_files

    with _explained(repository, "pass --model a local GGUF file"):
        if filename is None:
            _probe(repository, "README.md")
            filename = preferred_gguf(list_repo_files(repository))
        if filename is None:
            raise ModelError(f"{repository} holds no GGUF file. Name a repository that does.")
        _announce(repository, filename)
        return Path(hf_hub_download(repository, filename, etag_timeout=PROBE_SECONDS))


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
    from huggingface_hub.errors import OfflineModeIsEnabled

    marker = _marker(repository)
    if marker.exists() and time.time() - marker.stat().st_mtime < RETRY_AFTER_SECONDS:
        raise ConnectionError(marker.read_text(encoding="utf-8"))
    try:
        url = hf_hub_url(repository, filename)
        return get_hf_file_metadata(url, timeout=PROBE_SECONDS).size
    except OfflineModeIsEnabled:
        raise ConnectionError("HF_HUB_OFFLINE is set") from None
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
        raise ModelError(
            f"Cannot download {name}: {cause}. Set HF_ENDPOINT to a mirror or {cure}; "
            "`assistant download` tries again."
        ) from None
