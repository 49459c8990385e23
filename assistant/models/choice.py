"""Which GGUF file a `model` setting means."""

import re
from pathlib import Path

import psutil

from assistant.errors import InputError
from assistant.models.downloads import cached_gguf, fetch_gguf, preferred_gguf
from assistant.models.encoders import usable_cores

DEFAULT_MODEL = ("unsloth/Qwen3-4B-Instruct-2507-GGUF", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf")
LIGHTER_MODEL = ("unsloth/Qwen3.5-2B-GGUF", "Qwen3.5-2B-Q4_K_M.gguf")
_HUB_NAME = re.compile(r"(\w[\w.-]*/[\w.-]+)(?<!\.gguf)(?:[:/](.+\.gguf))?", re.I)


def is_small_machine() -> bool:
    return usable_cores() < 6 or psutil.virtual_memory().total < 7.5e9


def describe(model: str) -> str:
    if model != "auto":
        return model
    return "/".join(LIGHTER_MODEL if is_small_machine() else DEFAULT_MODEL)


def check_name(model: str) -> None:
    """Refuses a mistyped path before any work is done."""
    if model not in ("auto", "none") and not Path(model).expanduser().exists():
        if not _HUB_NAME.fullmatch(model):
            raise InputError(
                f"The model {model} does not exist. Pass --model a GGUF file, "
                "a hub name such as owner/repository, a server's address, or none."
            )


def find_gguf(model: str, models_dir: Path | None) -> Path:
    return local_gguf(model, models_dir) or fetch_gguf(*_choices(model)[0])


def local_gguf(model: str, models_dir: Path | None) -> Path | None:
    """A file or folder on disk, a copy under `models_dir`, or an earlier download."""
    local = Path(model).expanduser()
    if model != "auto" and local.exists():
        return _gguf_in(local) if local.is_dir() else local
    check_name(model)
    for repository, filename in _choices(model):
        copies = models_dir.rglob(Path(filename).name) if models_dir and filename else iter(())
        if present := next(copies, None) or cached_gguf(repository, filename):
            return present
    return None


def _choices(model: str) -> list[tuple[str, str | None]]:
    if hub_name := _HUB_NAME.fullmatch(model):
        return [(hub_name[1], hub_name[2])]
    return [LIGHTER_MODEL, DEFAULT_MODEL] if is_small_machine() else [DEFAULT_MODEL, LIGHTER_MODEL]


def _gguf_in(folder: Path) -> Path:
    name = preferred_gguf([path.name for path in folder.iterdir()])
    if name is None:
        raise InputError(f"{folder} holds no GGUF file. Pass --model a GGUF file or none.")
    return folder / name
