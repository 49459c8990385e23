"""Which GGUF file a `model` setting means."""

import logging
import re
from pathlib import Path

import psutil

from assistant.errors import InputError, ModelError
from assistant.models.downloads import (
    NotOffered,
    cached_gguf,
    fetch_gguf,
    local_folder,
    preferred_gguf,
    prepare_gguf,
    prepared_gguf,
)
from assistant.models.machine import memory_limit, usable_cores

log = logging.getLogger(__name__)

DEFAULT_MODEL = ("unsloth/Qwen3-4B-Instruct-2507-GGUF", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf")
LIGHTER_MODEL = ("unsloth/Qwen3.5-2B-GGUF", "Qwen3.5-2B-Q4_K_M.gguf")
SMALLEST_MODEL = "ibm-granite/granite-4.0-350m"
_HUB_NAME = re.compile(r"(\w[\w.-]*/[\w.-]+)(?<!\.gguf)(?:[:/](.+\.gguf))?", re.I)
_MEMORY_FOR_DEFAULT, _MEMORY_FOR_LIGHTER = 7.5e9, 3.5e9


def _memory() -> float:
    return min(psutil.virtual_memory().total, memory_limit())


def is_small_machine() -> bool:
    return usable_cores() < 6 or _memory() < _MEMORY_FOR_DEFAULT


def describe(model: str) -> str:
    return "/".join(filter(None, _choices(model)[0])) if model == "auto" else model


def check_name(model: str) -> None:
    """Refuses a mistyped path before any work is done."""
    if model not in ("auto", "none") and not Path(model).expanduser().exists():
        if not _HUB_NAME.fullmatch(model):
            raise InputError(
                f"The model {model} does not exist. Pass --model a GGUF file, "
                "a hub name such as owner/repository, a server's address, or none."
            )


def find_gguf(model: str, models_dir: Path | None) -> Path:
    try:
        return _on_disk(model, models_dir) or _fetched(model, models_dir)
    except ModelError as error:
        # A hub that is down would not give the smallest either.
        at_hand = prepared_gguf(SMALLEST_MODEL) or local_folder(SMALLEST_MODEL, models_dir)
        if model != "auto" or not (at_hand or isinstance(error, NotOffered)):
            raise
    path = prepare_gguf(SMALLEST_MODEL, models_dir)
    log.info("%s cannot be had, so the smaller %s writes.", _choices(model)[0][0], SMALLEST_MODEL)
    return path


def _fetched(model: str, models_dir: Path | None) -> Path:
    if describe(model) == SMALLEST_MODEL or local_folder(model, models_dir):
        return prepare_gguf(describe(model), models_dir)
    return fetch_gguf(*_choices(model)[0])


def local_gguf(model: str, models_dir: Path | None) -> Path | None:
    """A file or folder on disk, a copy under `models_dir`, or an earlier download."""
    return _on_disk(model, models_dir) or (
        prepared_gguf(SMALLEST_MODEL) if model == "auto" else None
    )


def is_stand_in(path: Path, model: str) -> bool:
    return path == prepared_gguf(SMALLEST_MODEL) and describe(model) != SMALLEST_MODEL


def _on_disk(model: str, models_dir: Path | None) -> Path | None:
    local = Path(model).expanduser()
    if model != "auto" and local.exists():
        return _gguf_in(local) if local.is_dir() else local
    check_name(model)
    for repository, filename in _choices(model):
        copies = models_dir.rglob(Path(filename).name) if models_dir and filename else iter(())
        present = next(copies, None) or (None if filename else prepared_gguf(repository))
        if present := present or cached_gguf(repository, filename):
            return present
    return None


def _choices(model: str) -> list[tuple[str, str | None]]:
    if hub_name := _HUB_NAME.fullmatch(model):
        return [(hub_name[1], hub_name[2])]
    if _memory() < _MEMORY_FOR_LIGHTER:
        return [(SMALLEST_MODEL, None)]
    if _memory() < _MEMORY_FOR_DEFAULT:
        return [LIGHTER_MODEL]
    return [LIGHTER_MODEL, DEFAULT_MODEL] if is_small_machine() else [DEFAULT_MODEL, LIGHTER_MODEL]


def _gguf_in(folder: Path) -> Path | None:
    name = preferred_gguf([path.name for path in folder.iterdir()])
    if name is None and (folder / "config.json").is_file():
        return prepared_gguf(str(folder))
    if name is None:
        raise InputError(f"{folder} holds no GGUF file. Pass --model a GGUF file or none.")
    return folder / name
