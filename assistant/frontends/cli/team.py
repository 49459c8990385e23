"""`report`, `backup` and `restore`."""

import sys
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from assistant.frontends.cli.console import console, print_json
from assistant.frontends.cli.options import JsonOption, make_assistant

_QUESTIONS_SHOWN = 50


def report(
    days: Annotated[int, typer.Option(min=1, max=3660, help="So many, up to today.")] = 30,
    questions: Annotated[
        bool, typer.Option("--questions", help="List the questions with their answers instead.")
    ] = False,
    find: Annotated[str, typer.Option(help="List only the questions that have these words.")] = "",
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show what people asked and got: by day, front end and product, with topics and pages."""
    from assistant.frontends.overview import overview, overview_rows
    from assistant.rows.writing import csv_bytes
    from assistant.team.demand import Demand

    assistant, is_list = make_assistant(model="none"), questions or bool(find)
    found: Any = (
        Demand(assistant.ledger.database, days).questions(find)
        if is_list
        else overview(assistant, days)
    )
    if as_json:
        print_json(found)
    elif as_csv:
        sys.stdout.buffer.write(csv_bytes(found if is_list else overview_rows(found)))
    elif is_list:
        columns = ("time", "front_end", "status", "question", "answer")
        shown = [{name: row[name] for name in columns} for row in found[:_QUESTIONS_SHOWN]]
        _table(f"The latest {len(shown)} of {len(found)}; --csv has them all, in full", shown)
    else:
        _table(f"The last {days} days", [found["totals"]])
        for column in ("day", "front_end", "product"):
            counts = found[f"by_{column}"].items()
            _table("", [{column: label or "-"} | own for label, own in counts if any(own.values())])
        _table("Top topics", found["topics"])
        _table("Most cited pages", found["pages"])


def _table(title: str, rows: list[dict[str, Any]]) -> None:
    from rich.table import Table

    from assistant.text.markup import one_line

    if not rows:
        return
    table = Table(
        *(name.replace("_", " ") for name in rows[0]), title=title, title_justify="left", box=None
    )
    for row in rows:
        table.add_row(*(one_line(str(value), 120) for value in row.values()))
    console().print(table, "")


def backup(
    out: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="By default, one under backups/.")
    ] = None,
) -> None:
    """Save the team's decisions, answers, questions and settings in one ZIP file."""
    from assistant.settings import Settings
    from assistant.team.backups import back_up

    settings, name = Settings.load(), f"team-{time.strftime('%Y%m%d-%H%M%S')}.zip"
    out = out or settings.workspace / "backups" / name
    out = (out / name if out.is_dir() else out).absolute()
    print(f"Saved {back_up(settings, out)} files.", file=sys.stderr)
    print(out)


def restore(
    file: Annotated[Path, typer.Argument(help="What `assistant backup` wrote.")],
) -> None:
    """Put the team's data back as a backup has it. A server may be running."""
    from assistant.settings import Settings
    from assistant.team import backups

    former = backups.restore(Settings.load(), file)
    print("Restored. It holds from the next question on.")
    if former:
        print(f"The data that it replaced is kept in {former}.")
