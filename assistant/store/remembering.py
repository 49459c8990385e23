"""A copy of the paths that the index was given, for the rebuild of one that is damaged."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from assistant.files import write_whole

FORMAT_VERSION = 1
_FILE = "paths.json"


def keep(folder: Path, paths: list[dict[str, Any]]) -> None:
    with suppress(OSError):
        write_whole(
            folder / _FILE, json.dumps({"version": FORMAT_VERSION, "paths": paths}).encode()
        )


def kept(folder: Path) -> list[dict[str, Any]]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return list(json.loads((folder / _FILE).read_bytes())["paths"])
    return []


def is_kept(folder: Path) -> bool:
    return (folder / _FILE).is_file()
