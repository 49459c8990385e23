"""The options that commands share, and the assistant that they describe."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from assistant.api import Assistant
    from assistant.frontends.desk import Desk

log = logging.getLogger(__name__)

IndexOption = Annotated[
    Path | None, typer.Option("--index", metavar="DIR", help="The index's folder.")
]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model", help="A GGUF path, a hub name, a server's URL, or none for quoted answers."
    ),
]
DeadlineOption = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="The model's time for one answer; 0 for no limit."),
]
StrictnessOption = Annotated[
    float | None,
    typer.Option(help="From 0 to 1: how sure it must be to answer. The default is 0.5."),
]
SourcesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--source",
        "--sources",
        metavar="NAME",
        help="Search only this source or folder; may be repeated.",
    ),
]
LanguageOption = Annotated[
    str | None,
    typer.Option(metavar="zh|en", help="The reply's language; by default, the question's."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
OutOption = Annotated[
    Path, typer.Option("--out", metavar="OUT", help="JSON Lines, or CSV if named *.csv.")
]


def make_assistant(**settings: Any) -> "Assistant":
    from assistant.api import Assistant
    from assistant.settings import Settings

    return Assistant(Settings.load(**settings))


def open_assistant(**settings: Any) -> "Assistant":
    """An assistant that can answer."""
    return with_index(make_assistant(**settings), named=settings.get("index") is not None)


def open_desk(**settings: Any) -> "Desk":
    from assistant.frontends.desk import Desk

    return Desk(open_assistant(**settings))


def with_index(assistant: "Assistant", named: bool) -> "Assistant":
    """The workspace's own index is built on first use; one that was `named` has to exist."""
    from assistant.errors import StoreError
    from assistant.frontends.cli.console import progress_bars
    from assistant.store.schema import is_built

    folder = assistant.settings.index_dir
    if not is_built(folder):
        if named:
            raise StoreError(
                f"There is no index in {folder}. Build it: assistant index PATH --index {folder}"
            )
        log.info("Building the index in %s, once.", folder)
        with progress_bars() as progress:
            assistant.index(progress=progress)
    return assistant
