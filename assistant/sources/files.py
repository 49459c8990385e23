"""One thing to read: a file, or the daily files of a Slack channel."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from assistant.models.acts import ActReader
from assistant.reading.boilerplate import take_front_matter
from assistant.reading.decoding import decode
from assistant.reading.entries import Unreadable
from assistant.reading.includes import MAY_INCLUDE, with_includes
from assistant.reading.limits import check_size
from assistant.reading.origin import Origin
from assistant.records import Passage
from assistant.settings import Source
from assistant.sources.sites import PAGES, Published, Site

if TYPE_CHECKING:
    from assistant.passages import Decided, Judged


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
    site: Site | None = None
    published: Published | None = None
    address: str = ""
    """Of a page that was fetched from its site."""

    def digest(self) -> str:
        """Of the content. Like `read`, it raises `OSError` for a file that is out of reach."""
        digest = hashlib.sha256()
        for data in self._contents():
            digest.update(data)
            if self.path.suffix.lower() in PAGES and MAY_INCLUDE.search(data):
                digest.update(self._included(data).encode(errors="replace"))
        return digest.hexdigest()

    def read(
        self, acts: ActReader, decided: "Decided" = lambda passage: None
    ) -> tuple["Judged", str | None]:
        """Its passages, and what was left out of them."""
        # An update that finds nothing changed need not import the readers.
        from assistant.passages import judged
        from assistant.reading.exports.slack import read_export
        from assistant.reading.files import explaining_damage, read_file

        origin = Origin(
            self.name,
            self.source.maintainers,
            self.source.url or self.source.forum,
            kind=self.source.kind,
            in_docs_site=bool(self.site or self.published or self.address),
            fetch=self._neighbour,
            slugs=self.published.slugs if self.published else None,
            trust=self.source.trust,
            acts=acts,
        )
        members = {name: partial(self._bytes, path) for name, path in self.members.items()}
        data = b"" if members else self._bytes(self.path)
        with explaining_damage():
            readings = [read_export(members, origin)] if members else read_file(origin, data)
            found = judged(readings, origin, decided)
        if self.published and not members:
            is_page = self.path.suffix.lower() in PAGES
            fields = take_front_matter(decode(data).split("\n")) if is_page else {}
            found = replace(
                found, passages=[self.published.linked(p, fields) for p in found.passages]
            )
        if self.address:
            linked = [replace(p, url=self.address + _fragment(p)) for p in found.passages]
            found = replace(found, passages=linked)
        return found, origin.summary()

    def _included(self, data: bytes) -> str:
        """A page changes with the files that it includes."""
        with suppress(Unreadable):
            return repr(with_includes(decode(data), self._neighbour, lambda warning: None))
        return ""

    def _neighbour(self, name: str) -> str | None:
        """Generators look beside the page, or from the top of the site or of its project."""
        tops = [self.site.root, self.site.root.parent] if self.site else []
        beside = [] if name.startswith("/") else [self.path.parent]
        for folder in (*beside, *tops, self.source.path):
            with suppress(Unreadable, OSError, ValueError, RuntimeError):
                path = (folder / name.lstrip("/")).resolve(strict=True)
                inside = path.relative_to(self.source.path)
                if not any(part.startswith(".") for part in inside.parts):
                    return decode(self._bytes(path))
        return None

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


def _fragment(passage: Passage) -> str:
    if passage.page:
        return f"#page={passage.page}"
    return f"#{quote(passage.anchor)}" if passage.anchor else ""
