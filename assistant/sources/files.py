"""One thing to read: a file, or the daily files of a Slack channel."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from assistant.reading.entries import Unreadable
from assistant.reading.exports.slack import read_export
from assistant.reading.limits import check_size
from assistant.reading.origin import Origin
from assistant.records import Passage
from assistant.settings import Source


@dataclass(frozen=True)
class SourceFile:
    name: str
    """As citations have it."""
    path: Path
    source: Source
    origin: str
    """The source's name and the path within it, whatever else is indexed."""
    link: str | None = None
    """Its address at the indexed commit, with `{first}` and `{last}` for lines."""
    date: str | None = None
    members: Mapping[str, Path] = field(default_factory=dict)

    def digest(self) -> str:
        """Of the content. Like `read`, it raises `OSError` for a file that is out of reach."""
        digest = hashlib.sha256()
        for data in self._contents():
            digest.update(data)
        return digest.hexdigest()

    def read(self) -> tuple[list[Passage], str | None]:
        """Its passages, and what was left out of them."""
        # An update that finds nothing changed need not import the readers.
        from assistant.reading.files import explaining_damage, read_passages

        origin = Origin(self.name, self.source.maintainers, self.source.url)
        if not self.members:
            return read_passages(origin, self._bytes(self.path)), origin.summary()
        members = {name: partial(self._bytes, path) for name, path in self.members.items()}
        with explaining_damage():
            return read_export(members, origin), origin.summary()

    def _contents(self) -> Iterator[bytes]:
        yield "\n".join(self.members).encode()
        yield from map(self._bytes, self.members.values() or [self.path])

    def _bytes(self, path: Path) -> bytes:
        if path.is_symlink():
            try:
                inside = path.resolve(strict=True).relative_to(self.source.path)
            except (ValueError, OSError, RuntimeError):
                raise Unreadable(
                    "a link that leads out of the source; add its target as a source"
                ) from None
            if any(part.startswith(".") for part in inside.parts):
                raise Unreadable("a link to a hidden file")
        size = path.stat().st_size
        if not path.is_file():
            raise Unreadable("not a regular file")
        check_size(size)
        return path.read_bytes()
