"""Lists the files of the sources, names each as citations will, and notes what is out of reach."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pathspec import GitIgnoreSpec

from assistant.errors import InputError
from assistant.reading.exports import slack
from assistant.settings import Source
from assistant.sources.files import SourceFile
from assistant.sources.git import Checkout
from assistant.sources.links import link_to, names_a_site
from assistant.sources.sites import Published, Site
from assistant.text.language import printable

log = logging.getLogger(__name__)

_NOT_CONTENT = frozenset(["node_modules", "__pycache__", "__MACOSX"])
_HIDDEN = (".", "~$")  # The second starts Office's lock files.
_LITTER = frozenset(["thumbs.db", "desktop.ini", "lost+found", "$recycle.bin", "@eadir"])


@dataclass
class Listing:
    files: list[SourceFile] = field(default_factory=list)
    unreachable: dict[str, str] = field(default_factory=dict)
    """By the origin of a source or a folder, why it cannot be listed."""
    identities: dict[str, str] = field(default_factory=dict)
    """By source, its folder's device and inode."""


def named(sources: Sequence[Source]) -> list[Source]:
    """One without a name gets its path's, with as many parents as it takes to tell it apart."""
    given = [source.name for source in sources if source.name]
    if twice := [name for name, uses in Counter(given).items() if uses > 1]:
        raise InputError(f"Two sources are named {twice[0]}. Give one another `name`.")
    depths = dict.fromkeys((source.path for source in sources if not source.name), 1)
    while True:
        labels = {path: _spelt("/".join(path.parts[-depth:])) for path, depth in depths.items()}
        uses = Counter([*given, *labels.values()])
        clashing = [path for path, label in labels.items() if uses[label] > 1]
        if not clashing:
            return [s if s.name else s.model_copy(update={"name": labels[s.path]}) for s in sources]
        for path in clashing:
            depths[path] += 1


def list_files(
    sources: Sequence[Source],
    skipped: Collection[Path] = (),
    team: Path | None = None,
    identities: Mapping[str, str] | None = None,
) -> Listing:
    """`skipped` are the product's own folders, and `identities` those of the last listing."""
    listing = Listing(identities=dict(identities or {}))
    several = sum(source.path != team for source in sources) > 1
    found: dict[Path, SourceFile] = {}
    # Where sources overlap, a file belongs to the innermost.
    for source in sorted(named(sources), key=lambda source: -len(source.path.parts)):
        prefix = f"{source.name}/" if several or (source.path == team and len(sources) > 1) else ""
        try:
            excluded = GitIgnoreSpec.from_lines(source.exclude)
            for file in _Walk(source, prefix, skipped, team, listing).files():
                inside = file.path.relative_to(source.path).as_posix() + "/" * bool(file.members)
                if not (source.exclude and excluded.match_file(inside)):
                    found.setdefault(file.path, file)
        except OSError as error:
            listing.unreachable[source.name] = _cause(source.path, error)
    listing.files = sorted(
        {file.name: file for file in found.values()}.values(), key=lambda f: f.name
    )
    return listing


def _is_litter(name: str) -> bool:
    return name.startswith(_HIDDEN) or name.lower() in _LITTER or name in _NOT_CONTENT


def _cause(path: Path, error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return f"{path} does not exist"
    return f"{path} cannot be read: {error.strerror}"


@dataclass
class _Walk:
    source: Source
    prefix: str
    skipped: Collection[Path]
    team: Path | None
    listing: Listing
    checkout: Checkout | None = None
    addresses: dict[str, str] | None = None
    """By path, where each page of a live site is."""
    sites: dict[Path, Site | None] = field(default_factory=dict)

    def files(self) -> Iterator[SourceFile]:
        source, root = self.source, self.source.path
        if source.git:
            self.checkout = Checkout.of(source)
        elif source.service:
            from assistant.sources.live.mirror import State  # It brings an HTTP client with it.

            if state := State.of(source):
                self.addresses = {name: item.url for name, item in state.items.items()}
        if source.remote and self.checkout is None and self.addresses is None:
            self.listing.unreachable[source.name] = "it has not been fetched; run `assistant sync`"
            return
        status = root.stat()
        if not root.is_dir():
            is_own_name = source.name.endswith(_spelt(root.name))
            name = source.name if is_own_name else self.prefix + _spelt(root.name)
            yield self._on_site(SourceFile(name, root, source, source.name), root.parent)
            return
        # An emptied folder is still the same folder; a mount point that lost its disk is another.
        identity = f"{status.st_dev}:{status.st_ino}"
        was_another = self.listing.identities.get(source.name, identity) != identity
        if (
            was_another
            and not source.remote
            and all(_is_litter(path.name) for path in root.iterdir())
        ):
            self.listing.unreachable[source.name] = f"{root} is empty, as if it were not mounted"
            return
        self.listing.identities[source.name] = identity
        for start in [root / inner for inner in source.paths] or [root]:
            if start.resolve() != start or not start.exists():
                if source.git:  # What is gone from a repository was deleted or moved.
                    log.warning(
                        "Warning: %s is no longer in the repository. Correct `paths` in assistant.toml.",
                        self._origin(start),
                    )
                else:
                    self.listing.unreachable[self._origin(start)] = f"{start} is missing, or a link"
            elif start.is_dir():
                yield from self._under(start)
            else:
                yield self._file(start)

    def _under(self, start: Path) -> Iterator[SourceFile]:
        def unlisted(error: OSError) -> None:
            self.listing.unreachable[self._origin(Path(error.filename))] = _cause(
                error.filename, error
            )

        for parent, folders, names in os.walk(start, onerror=unlisted):
            here = Path(parent)
            folders[:] = [
                name
                for name in folders
                if not name.startswith(_HIDDEN)
                and name not in _NOT_CONTENT
                and here / name not in self.skipped
            ]
            # A linked folder is never entered. One that leads elsewhere is listed, to be named.
            links = [name for name in folders if os.path.islink(here / name)]  # noqa: PTH114
            names += [
                n
                for n in links
                if not Path(os.path.realpath(here / n)).is_relative_to(self.source.path)
            ]
            days = _slack_days(here, names)
            if days:
                yield self._channel(here, days)
            is_export = "channels.json" in names and "users.json" in names
            unread = {*days, *(slack.LISTS if is_export else ())}
            yield from (
                self._file(here / n) for n in names if not n.startswith(_HIDDEN) and n not in unread
            )

    def _inside(self, path: Path) -> str:
        return _spelt("/".join(path.parts[len(self.source.path.parts) :]))

    def _origin(self, path: Path) -> str:
        """The team's files have their own origin, whichever source holds their folder."""
        if self.team and path.parts[: len(self.team.parts)] == self.team.parts:
            return _spelt(path.relative_to(self.team.parent).as_posix())
        return f"{self.source.name}/{self._inside(path)}".rstrip("/")

    def _file(self, path: Path) -> SourceFile:
        inside, checkout = self._inside(path), self.checkout
        link = link_to(self.source, checkout.commit, inside) if checkout else None
        date = checkout.dates.get(inside) if checkout else None
        file = SourceFile(self.prefix + inside, path, self.source, self._origin(path), link, date)
        if self.addresses is not None:
            return replace(file, address=self.addresses.get(inside, ""))
        only = [self.source.path / inner for inner in self.source.paths]
        is_one_folder = len(only) == 1 and only[0] in path.parents
        return self._on_site(file, only[0] if is_one_folder else self.source.path)

    def _on_site(self, file: SourceFile, top: Path) -> SourceFile:
        folder, source = file.path.parent, self.source
        if self.team and folder.is_relative_to(self.team):
            # A maintainer's answer counts, whatever the source around it says of its own pages.
            is_upload = folder == self.team / "uploads"
            return file if is_upload else replace(file, source=Source(path=source.path))
        if folder not in self.sites:
            self.sites[folder] = Site.around(folder, source.path)
        site = self.sites[folder]
        published = Published.of(source.url, file.path, top, site) if names_a_site(source) else None
        if not (site or published):
            return file
        return replace(file, site=site, published=published, link=None if published else file.link)

    def _channel(self, folder: Path, days: list[str]) -> SourceFile:
        paths = [folder / name for name in days]
        if folder != self.source.path:
            paths += [
                folder.parent / name for name in slack.LISTS if (folder.parent / name).is_file()
            ]
        members = {self.prefix + self._inside(path): path for path in paths}
        name = (self.prefix + self._inside(folder)).rstrip("/") or self.source.name
        return SourceFile(name, folder, self.source, self._origin(folder), members=members)


def _slack_days(folder: Path, names: list[str]) -> list[str]:
    days = sorted(filter(slack.DAY_FILE.fullmatch, names))
    for path in (folder / name for name in days[:3]):
        if path.is_file() and not path.is_symlink():
            with suppress(OSError), path.open("rb") as file:
                if b'"ts"' in file.read(1 << 16).replace(b"\0", b""):
                    return days
    return []


def _spelt(name: str) -> str:
    """Archives from Chinese Windows leave GBK bytes in file names."""
    raw = os.fsencode(name)
    try:
        return printable(raw.decode("utf-8"))
    except UnicodeDecodeError:
        return printable(raw.decode("gb18030", "backslashreplace"))
