"""The copy of a live source. Each item is replaced whole, and dropped only once it is known to be gone."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from assistant.errors import InputError
from assistant.files import write_whole
from assistant.records import Progress
from assistant.settings import Source
from assistant.sources.live.client import Failed

FORMAT_VERSION = 1
_STATE = ".mirror.json"
_SAVED_EVERY, _FAILURES_IN_A_ROW = 50, 10


class Item(BaseModel):
    version: str = ""
    """What the listing said of it when it was fetched."""
    url: str = ""
    """Of a site's page."""
    validators: dict[str, str] = {}
    has_file: bool = True


class State(BaseModel):
    format: int = FORMAT_VERSION
    address: str
    items: dict[str, Item] = {}
    """By path in the mirror."""
    notes: dict[str, Any] = {}
    not_before: float = 0

    @classmethod
    def of(cls, source: Source) -> "State | None":
        """None unless something has been fetched from this very address."""
        with suppress(OSError, ValueError):
            state = cls.model_validate_json((source.path / _STATE).read_bytes())
            if (state.format, state.address) == (FORMAT_VERSION, source.remote):
                return state
        return None


class Mirror:
    def __init__(self, source: Source, progress: Progress) -> None:
        self.source, self._progress = source, progress
        self.state = State.of(source) or State(address=source.remote)
        self.failures: list[str] = []

    def version_of(self, name: str) -> str | None:
        item = self.state.items.get(name)
        is_there = item and (not item.has_file or (self.source.path / name).is_file())
        return item.version if item and is_there else None

    def update(self, versions: Mapping[str, str], fetch: Callable[[str], None]) -> None:
        """Fetches each item whose version is new. One that fails keeps its last good copy."""
        due = [name for name, version in versions.items() if self.version_of(name) != version]
        in_a_row = 0
        for done, name in enumerate(due, 1):
            try:
                fetch(name)
                in_a_row = 0
            except Failed as error:
                self.failures.append(str(error))
                if (in_a_row := in_a_row + 1) == _FAILURES_IN_A_ROW:
                    raise
            self._progress("Fetching", done, len(due))
            if done % _SAVED_EVERY == 0:
                self.save()

    def put(self, name: str, item: Item, content: Any) -> None:
        """`content` is bytes, or JSON; or None for an item that has nothing to read."""
        if content is None:
            (self.source.path / name).unlink(missing_ok=True)
        elif isinstance(content, bytes):
            write_whole(self.source.path / name, content)
        else:
            text = json.dumps(content, ensure_ascii=False, indent=1)
            write_whole(self.source.path / name, text.encode(errors="replace"))
        self.state.items[name] = item.model_copy(update={"has_file": content is not None})

    def unlisted(self, listed: Mapping[str, str], under: str = "") -> list[str]:
        """Files that a run left without a record, as it was killed, are among them."""
        held = {*self.state.items, *self._files()}
        return sorted(name for name in held if name.startswith(under) and name not in listed)

    def _files(self) -> Iterator[str]:
        for path in self.source.path.rglob("[!.]*"):
            if path.is_file():
                yield path.relative_to(self.source.path).as_posix()

    def drop(self, name: str) -> None:
        (self.source.path / name).unlink(missing_ok=True)
        self.state.items.pop(name, None)

    def save(self) -> None:
        write_whole(self.source.path / _STATE, self.state.model_dump_json().encode())
        (self.source.path.parent / ".gitignore").write_text("*\n", encoding="utf-8")

    def check_not_emptied(self, listed: Mapping[str, str]) -> None:
        if self.state.items and not listed:
            raise InputError("It lists nothing any more. If that is right, remove the source.")
