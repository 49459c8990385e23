"""Where the corpus, the index, the prompts and the caches live."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from assistant.errors import InputError

APP_NAME = "support-assistant"
SETTINGS_FILE = "assistant.toml"
CHECKOUTS = ".sources"


def cache_dir() -> Path:
    """Holds what can be made again, such as the encoders in ONNX form."""
    return Path(os.environ.get("ASSISTANT_CACHE_DIR") or platformdirs.user_cache_dir(APP_NAME))


def bundled(name: str) -> Path:
    """A folder that the product ships: inside the wheel, or beside the package in a clone."""
    package = Path(__file__).resolve().parent
    in_wheel = package / "bundled" / name
    return in_wheel if in_wheel.exists() else package.parent / name


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls, folder: Path | None = None) -> "Workspace":
        """The given folder, else the current workspace, else the user's data directory."""
        named = folder or os.environ.get("ASSISTANT_WORKSPACE")
        if named:
            if not Path(named).is_dir():
                raise InputError(
                    f"The workspace {named} is not a folder. Create it or name another."
                )
            return cls(Path(named).resolve())
        here = Path.cwd()
        if (here / "corpus").is_dir():
            return cls(here)
        for candidate in (here, *here.parents):
            if (candidate / SETTINGS_FILE).is_file():
                return cls(candidate)
        return cls(Path(platformdirs.user_data_dir(APP_NAME)))

    @property
    def settings_file(self) -> Path:
        return self.root / SETTINGS_FILE

    def own_or_bundled(self, relative: str) -> Path:
        """The workspace's copy of a file or folder if it has one, else the shipped one."""
        own = self.root / relative
        return own if own.exists() else bundled(relative)
