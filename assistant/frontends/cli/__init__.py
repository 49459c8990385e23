"""The `assistant` command. Each command imports what it needs, so that --help is instant."""

import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from assistant.errors import AssistantError
from assistant.frontends.cli import (
    asking,
    doctor,
    evaluating,
    indexing,
    inspecting,
    running,
    serving,
    sources,
    team,
)

app = typer.Typer(
    help='Answers from your team\'s threads and notes: the accepted fix with its source, or "not found".',
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_PANELS: dict[str, list[Callable[..., None]]] = {
    "Answering": [
        asking.ask,
        asking.chat,
        asking.search,
        serving.serve,
        serving.bot,
        serving.mcp,
        running.batch,
    ],
    "Sources and the index": [
        sources.init,
        sources.add,
        sources.sync,
        sources.remove,
        indexing.index,
        indexing.status,
        inspecting.inspect,
        doctor.doctor,
        indexing.download,
    ],
    "The team's data": [team.report, team.backup, team.restore],
    "Evaluation": [
        evaluating.evaluate,
        evaluating.compare,
        evaluating.audit,
        running.verify,
        running.grade,
    ],
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(
            "eval" if command is evaluating.evaluate else None,
            rich_help_panel=panel,
            # A pasted question may well start with a dash.
            context_settings={"ignore_unknown_options": command is asking.ask},
        )(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("support-assistant"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    from assistant.frontends.cli.console import show_notices

    show_notices()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        app(prog_name="assistant")
    except AssistantError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
