"""Makes a source of what someone names on the command line, and tries it before it is listed."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from assistant.errors import InputError
from assistant.records import Progress
from assistant.settings import Settings, Source, first_problem
from assistant.sources import remote
from assistant.sources.catalog import delete_checkout
from assistant.sources.listing import named

log = logging.getLogger(__name__)

_ADDRESS = re.compile(r"(?:https?|ssh|git|file)://.|[\w.-]+@[\w.-]+:.")
_TRACKER = re.compile(r"(https?://[^/]+/[^/]+/[^/]+)/(issues|discussions)/?(?:\?.*)?")
_SITEMAP = re.compile(r"https?://.+\.xml(?:\.gz)?")
_WEB_VIEW = re.compile(r"(https?://[^/]+/[^/]+/.+?)/(?:-/)?(?:tree|blob)/([^/]+)(?:/([^?#]*))?")


def source_at(location: str, paths: Sequence[str] = (), service: str = "", **fields: Any) -> Source:
    """`location` is a path, a git address, or a web address. Some of those tell their `service`."""
    local = Path(location).expanduser().resolve()
    if tracker := _TRACKER.fullmatch(location):
        place, paths = {"github": tracker[1]}, paths or ([] if service else [tracker[2]])
    elif service == "github":
        address = location if "://" in location else f"https://github.com/{location}"
        place = {"github": address.rstrip("/").removesuffix(".git")}
    elif service or (_SITEMAP.fullmatch(location) and not _WEB_VIEW.match(location)):
        place = {
            service or "sitemap": re.sub(r"/latest/?$", "", location)
            if service == "discourse"
            else location
        }
    elif view := _WEB_VIEW.match(location):
        place = {"git": view[1], "ref": view[2]}
        paths = [*paths, *filter(None, [view[3]])]
    elif _ADDRESS.match(location):
        place = {"git": location}
    elif not local.exists():
        raise InputError(f"{location} does not exist. Name a file, a folder or a git address.")
    else:
        is_bare = (local / "HEAD").is_file() and (local / "objects").is_dir()
        place = {"git" if is_bare or fields.get("ref") else "path": str(local)}
    try:
        return Source.model_validate(
            place | {"paths": paths} | {k: v for k, v in fields.items() if v}
        )
    except ValidationError as error:
        raise InputError("The source's `{}` is wrong: {}.".format(*first_problem(error))) from None


def tried(
    source: Source, settings: Settings, present: Sequence[Source], progress: Progress | None = None
) -> Source:
    """The source, fetched, under a name that no other has. Adding one again changes its settings."""
    source = settings.placed(source)
    others = {
        other.name
        for other in named(present)
        if (other.path, other.remote) != (source.path, source.remote)
    }
    if not source.name and source.path.name in others:
        name = f"{source.path.parent.name}-{source.path.name}".lstrip(".")
        source = source.model_copy(update={"name": name})
    if source.name in others:
        raise InputError(f"Another source is named {source.name}. Choose a name with --name.")
    is_new = not source.path.exists()
    # A repository's issues and its discussions are one source, though added one after the other.
    if source.github and any(o.path == source.path and o.paths != source.paths for o in present):
        source = source.model_copy(update={"paths": ()})
    try:
        if source.remote:
            _fetch(source, progress or (lambda *_: None))
        if missing := [inner for inner in source.paths if not (source.path / inner).exists()]:
            raise InputError(
                f"{source.remote or source.path} has no documents under {missing[0]}. Check the sub-path."
            )
    except InputError:
        if is_new:
            delete_checkout(settings, source)
        raise
    return source


def _fetch(source: Source, progress: Progress) -> None:
    """A large service may take several runs, so it is listed as soon as some of it is there."""
    try:
        remote.fetch(source, progress)
    except InputError as error:
        if source.service and remote.is_fetched(source):
            return log.warning("Warning: %s is not all there yet. %s", source.name, error)
        if source.git.startswith("http"):
            raise InputError(
                f"{error} For a forum or a docs site, pass --discourse or --sitemap."
            ) from None
        raise
    return None
