"""Edits the list of sources in assistant.toml. The file's comments and other settings stay."""

import logging
import os
import shutil
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from filelock import FileLock
from tomlkit.items import AoT

from assistant.errors import InputError
from assistant.settings import Settings, Source
from assistant.sources.listing import named
from assistant.workspace import CHECKOUTS, SETTINGS_FILE, bundled

log = logging.getLogger(__name__)

_NEW_FILE = """\
# The settings of support-assistant. `assistant add` and `assistant remove` edit the sources.
sources = []
"""


def public_docs() -> list[Source]:
    listed = tomllib.loads(Path(__file__).with_name("public-docs.toml").read_text(encoding="utf-8"))
    return [Source(**fields) for fields in listed["sources"]]


def create_workspace(folder: Path) -> Path:
    """Its `corpus` folder is a source, unless the starter corpus lies in it."""
    folder = folder.expanduser().resolve()
    if (folder / SETTINGS_FILE).exists():
        raise InputError(f"{folder} is a workspace already. Bring sources in with `assistant add`.")
    with _editing(folder) as listed:
        if not (folder / "corpus" / "starter").exists():
            (folder / "corpus").mkdir(exist_ok=True)
            _append(listed, Source(path=folder / "corpus"), folder)
    return folder


def record(settings: Settings, added: Sequence[Source], indexed: Sequence[Source]) -> None:
    """What was `indexed` so far without being listed is listed first, so that it stays."""
    with _editing(settings.workspace) as listed:
        for source in (*_unlisted(settings, indexed), *added):
            same = [
                n for n, other in enumerate(_placed(settings, listed)) if other.path == source.path
            ]
            if same:
                log.info("This replaces its earlier settings: %s", listed[same[0]].unwrap())
                del listed[same[0]]
            _append(listed, source, settings.workspace)
        named(_placed(settings, listed))


def drop(settings: Settings, name: str, indexed: Sequence[Source]) -> Source:
    """`name` is a source's name, path or address. Of its files, only a fetched copy is deleted."""
    with _editing(settings.workspace) as listed:
        for source in _unlisted(settings, indexed):
            _append(listed, source, settings.workspace)
        sources = named(_placed(settings, listed))
        path = Path(name).expanduser().resolve()
        found = [s for s in sources if s.name == name] or [
            s for s in sources if name.rstrip("/") == s.remote.rstrip("/") or path == s.path
        ]
        if not found:
            names = ", ".join(source.name for source in sources) or "none"
            raise InputError(f"There is no source {name}. The workspace's sources are: {names}.")
        del listed[sources.index(found[0])]
    delete_checkout(settings, found[0])
    return found[0]


def delete_checkout(settings: Settings, source: Source) -> None:
    if source.remote:
        shutil.rmtree(settings.workspace / CHECKOUTS / source.name, ignore_errors=True)


def _unlisted(settings: Settings, indexed: Sequence[Source]) -> list[Source]:
    """The starter corpus of an installed package makes way for the team's own."""
    known = {source.path for source in settings.listed_sources() or ()}
    if bundled("corpus") != settings.workspace / "corpus":
        known.add(bundled("corpus"))
    return [source for source in indexed if source.path not in known]


def _placed(settings: Settings, listed: Any) -> list[Source]:
    return [settings.placed(Source.model_validate(item)) for item in listed.unwrap()]


def _append(listed: Any, source: Source, workspace: Path) -> None:
    fields = source.model_dump(mode="json", exclude_defaults=True, exclude={"path"})
    if not source.remote:
        path = (
            source.path.relative_to(workspace)
            if source.path.is_relative_to(workspace)
            else source.path
        )
        fields = {"path": path.as_posix()} | fields
    # One line a source: after a [[sources]] table, a setting added at the end would fall into it.
    entry = tomlkit.table() if isinstance(listed, AoT) else tomlkit.inline_table()
    entry.update(fields)
    listed.append(entry)


@contextmanager
def _editing(workspace: Path) -> Iterator[Any]:
    path = workspace / SETTINGS_FILE
    if "ASSISTANT_SOURCES" in os.environ:
        raise InputError(
            f"ASSISTANT_SOURCES overrides the list in {SETTINGS_FILE}. Unset it first."
        )
    try:
        workspace.mkdir(parents=True, exist_ok=True)
        with FileLock(workspace / f".{SETTINGS_FILE}.lock"):
            document = tomlkit.parse(
                path.read_text(encoding="utf-8-sig") if path.exists() else _NEW_FILE
            )
            listed: Any = document.setdefault("sources", [])
            yield listed
            if not listed:
                document["sources"] = []  # No list at all would bring the starter corpus back.
            elif not isinstance(listed, AoT):
                listed.multiline(True)
            draft = path.with_name(f".{SETTINGS_FILE}.draft")
            with draft.open("w", encoding="utf-8") as sink:
                if path.exists():
                    shutil.copymode(path, draft)
                sink.write(tomlkit.dumps(document))
                sink.flush()
                os.fsync(sink.fileno())
            draft.replace(path.resolve())
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "a path is not in UTF-8")
        raise InputError(f"Cannot write {path}: {cause}. It was left as it is.") from None
