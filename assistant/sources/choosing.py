"""Makes a source of what someone names on the command line, and tries it before it is listed."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from assistant.errors import InputError
from assistant.settings import Settings, Source, first_problem
from assistant.sources import git
from assistant.sources.catalog import delete_checkout
from assistant.sources.listing import named

_ADDRESS = re.compile(r"(?:https?|ssh|git|file)://.|[\w.-]+@[\w.-]+:.")
_WEB_VIEW = re.compile(r"(https?://[^/]+/[^/]+/.+?)/(?:-/)?(?:tree|blob)/([^/]+)(?:/([^?#]*))?")


def source_at(location: str, paths: Sequence[str] = (), **fields: Any) -> Source:
    """`location` is a path, a git address, or the address of a repository's folder on the web."""
    local = Path(location).expanduser().resolve()
    if view := _WEB_VIEW.match(location):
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


def tried(source: Source, settings: Settings, present: Sequence[Source]) -> Source:
    """The source, fetched, under a name that no other has. Adding one again changes its settings."""
    source = settings.placed(source)
    others = {
        other.name
        for other in named(present)
        if (other.path, other.git) != (source.path, source.git)
    }
    if not source.name and source.path.name in others:
        name = f"{source.path.parent.name}-{source.path.name}".lstrip(".")
        source = source.model_copy(update={"name": name})
    if source.name in others:
        raise InputError(f"Another source is named {source.name}. Choose a name with --name.")
    is_new = not source.path.exists()
    try:
        if source.git:
            git.fetch(source)
        if missing := [inner for inner in source.paths if not (source.path / inner).exists()]:
            raise InputError(
                f"{source.git or source.path} has no documents under {missing[0]}. Check the sub-path."
            )
    except InputError:
        if is_new:
            delete_checkout(settings, source)
        raise
    return source
