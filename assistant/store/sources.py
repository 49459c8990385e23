"""Lists the files under the indexed paths, and names each as citations will."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from assistant.errors import InputError
from assistant.reading.entries import Unreadable
from assistant.settings import Source
from assistant.text.language import printable

MAX_FILE_BYTES = 20_000_000
_NOT_CONTENT = frozenset(["node_modules", "__pycache__"])


@dataclass(frozen=True)
class SourceFile:
    name: str
    path: Path
    source: Source
    origin: str
    """The source's name and the path within it, whatever else is indexed."""

    def read(self) -> bytes:
        try:
            if not self.path.resolve().is_relative_to(self.source.path.resolve()):
                raise Unreadable("a link that leads out of the indexed folder")
            if not self.path.is_file():
                raise Unreadable("not a regular file")
            if self.path.stat().st_size > MAX_FILE_BYTES:
                raise Unreadable(f"larger than {MAX_FILE_BYTES // 10**6} MB; split it")
            return self.path.read_bytes()
        except (OSError, RuntimeError) as error:
            raise Unreadable(
                f"cannot be read ({getattr(error, 'strerror', 'a loop of links')})"
            ) from None


def list_files(
    sources: Sequence[Source], index_dir: Path, team: Path | None = None
) -> list[SourceFile]:
    """Files under `team` have that origin, whichever source holds the folder."""
    for source in sources:
        if not source.path.exists():
            raise InputError(
                f"{source.path} does not exist, so the index was left as it is. "
                "Restore it, or name the paths to index: `assistant index PATH…`."
            )
    found: dict[Path, SourceFile] = {}
    for source, label in zip(sources, _labels(sources), strict=True):
        source = source.model_copy(update={"name": source.name or label})
        if not source.path.is_dir():
            found.setdefault(source.path, SourceFile(label, source.path, source, source.name))
            continue
        prefix = f"{label}/" if len(sources) > 1 else ""
        for path in _walk(source.path, index_dir):
            inside = _spelt(path.relative_to(source.path).as_posix())
            origin = f"{source.name}/{inside}"
            if team and path.is_relative_to(team):
                origin = _spelt(path.relative_to(team.parent).as_posix())
            found.setdefault(path, SourceFile(prefix + inside, path, source, origin))
    return list(found.values())


def _spelt(name: str) -> str:
    """Archives from Chinese Windows leave GBK bytes in file names."""
    raw = os.fsencode(name)
    try:
        return printable(raw.decode("utf-8"))
    except UnicodeDecodeError:
        return printable(raw.decode("gb18030", "backslashreplace"))


def _labels(sources: Sequence[Source]) -> list[str]:
    """Each path's name, with as many parents as it takes to tell it from the others."""
    paths = [source.path for source in sources]
    depths = dict.fromkeys(paths, 1)
    while True:
        labels = {path: "/".join(path.parts[-depth:]) for path, depth in depths.items()}
        uses = Counter(labels.values())
        clashing = [path for path, label in labels.items() if uses[label] > 1]
        if not clashing:
            return [_spelt(labels[path]) for path in paths]
        for path in clashing:
            depths[path] += 1


def _walk(folder: Path, index_dir: Path) -> Iterator[Path]:
    index_dir = index_dir.resolve()
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        folders[:] = sorted(
            name
            for name in folders
            if name[0] != "." and name not in _NOT_CONTENT and (here / name).resolve() != index_dir
        )
        yield from (here / name for name in sorted(names) if name[0] != ".")
