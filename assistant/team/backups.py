"""One ZIP of all that cannot be made again: the team's store, its files and its settings."""

import json
import sqlite3
import tempfile
import time
import uuid
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath

from assistant.errors import InputError, StoreError
from assistant.files import write_whole
from assistant.settings import Settings
from assistant.team.folder import TeamFolder
from assistant.team.pages import Pages
from assistant.team.schema import DATABASE, SPARE, TeamDatabase, checked
from assistant.workspace import SETTINGS_FILE

FORMAT_VERSION = 1
_MANIFEST, _STORE = "backup.json", f"data/{DATABASE}"
_KEPT = (
    SETTINGS_FILE,
    "glossary.toml",
    "corpus/team",
    "eval/cases",
    "eval/thresholds.toml",
    "prompts",
)


def back_up(settings: Settings, out: Path) -> int:
    """Returns the number of files. A server may be running."""
    root, store = settings.workspace, TeamDatabase(settings.workspace / "data")
    if out.exists() and not _is_backup(out):
        raise InputError(f"{out} exists, and is no backup. Name another file.")
    files = [
        path
        for name in _KEPT
        for path in (root / name, *sorted((root / name).rglob("*")))
        if path.is_file() and "/." not in f"/{path.relative_to(root).as_posix()}" and path != out
    ]
    with store.transaction():  # It is made or migrated, if need be.
        checked(store.path)
    draft = out.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600)  # It holds people's questions, and maybe the login.
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(_MANIFEST, json.dumps({"version": FORMAT_VERSION}))
            with store.transaction(write=False) as database:
                database.execute("SELECT * FROM revision")  # Takes the lock that keeps it whole.
                image = database.serialize()
            archive.writestr(_STORE, image)
            for path in files:
                archive.write(path, path.relative_to(root).as_posix())
        draft.replace(out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Name another place.") from None
    finally:
        draft.unlink(missing_ok=True)
    return len(files) + 1


def _is_backup(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return {_MANIFEST, _STORE} <= set(archive.namelist())


def restore(settings: Settings, backup: Path) -> Path | None:
    """Replaces the store, and brings back missing files. Returns where the former store is kept."""
    root, store = settings.workspace, TeamDatabase(settings.workspace / "data")
    cure = "Name a file that `assistant backup` wrote."
    if not _is_backup(backup):
        raise InputError(f"{backup} is missing, or no backup. {cure}")
    try:
        with zipfile.ZipFile(backup) as archive, tempfile.TemporaryDirectory() as scratch:
            if json.loads(archive.read(_MANIFEST))["version"] > FORMAT_VERSION:
                raise InputError(f"{backup} is from a later release. Upgrade support-assistant.")
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(damaged)
            checked(saved := Path(archive.extract(_STORE, scratch)))
            spare = store.path.with_name(SPARE)
            if is_repair := not _is_whole(store.path) and _is_whole(spare):
                _bring_up_to_date(saved, spare)
            former = _replace(store.path, saved)
            for name in filter(_is_kept, archive.namelist()):
                if not (root / name).exists():
                    write_whole(root / name, archive.read(name))
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, StoreError):
        raise InputError(f"{backup} is damaged, so nothing was changed. {cure}") from None
    except (OSError, sqlite3.Error) as error:
        raise StoreError(
            f"Cannot restore into {root}: {error}. Free some space, and try again."
        ) from None
    with store.action():  # A running server sees the change.
        TeamFolder(Pages(store, settings)).heal(takes_edits=is_repair)
    return former


def _bring_up_to_date(saved: Path, spare: Path) -> None:
    """The lost store's spare copy has later decisions and answers than its backup."""
    with (
        TeamDatabase(saved.parent).transaction() as database,
        closing(sqlite3.connect(spare)) as later,
    ):
        stamps = dict(database.execute("SELECT name, stamp FROM pages"))
        database.execute("DELETE FROM decisions")
        for table in ("decisions", "pointers", "pages"):
            for row in later.execute(f"SELECT * FROM {table}"):
                if table != "pages" or stamps.get(row[0]) != row[2]:
                    marks = ", ".join("?" * len(row))
                    database.execute(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", row)


def _is_kept(name: str) -> bool:
    path = PurePosixPath(name)
    is_plain = ".." not in path.parts and "\\" not in name and not name.endswith("/")
    return is_plain and any(map(path.is_relative_to, _KEPT))


def _replace(live: Path, saved: Path) -> Path | None:
    former = live.with_name(
        f"team-before-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}.sqlite"
    )
    if not _is_whole(live):
        if live.is_file() and live.stat().st_size:
            write_whole(former, live.read_bytes())
        live.with_name(f"{live.name}-journal").unlink(missing_ok=True)
        write_whole(live, saved.read_bytes())
        return former if former.exists() else None
    # A copy is one transaction. Swapping the file would pull it from under a server.
    for source, target in ((live, former), (saved, live)):
        with (
            closing(sqlite3.connect(source)) as one,
            closing(sqlite3.connect(target, timeout=30)) as other,
        ):
            one.backup(other)
    return former


def _is_whole(path: Path) -> bool:
    with suppress(StoreError):
        return path.is_file() and checked(path) >= 0
    return False
