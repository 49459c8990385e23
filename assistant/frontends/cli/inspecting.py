"""`inspect`: how a file is read, and why each part of it has its trust."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from assistant.frontends.cli.console import print_json
from assistant.frontends.cli.options import IndexOption, JsonOption, make_assistant

if TYPE_CHECKING:
    from assistant.passages import Judged


def inspect(
    file: Annotated[Path, typer.Argument(help="A file or a folder; it need not be indexed.")],
    index: IndexOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a file's posts or sections, each with its trust, its basis and the reason."""
    files = make_assistant(index=index, model="none").inspect(file)
    if as_json:
        print_json([_as_data(name, found) for name, found in files])
        return
    for name, found in files:
        if isinstance(found, str):
            print(f"{name} is set aside: {found}.")
        else:
            _print(name, found)
    if not files:
        print(f"There is nothing to read in {file}.")


def _print(name: str, found: "Judged") -> None:
    from assistant.text.markup import one_line

    print(f"{name} is read as: {found.kind}")
    pairs = zip(found.passages, found.reasons, strict=True)
    for (_, title), own in groupby(pairs, key=lambda pair: (pair[0].entry, pair[0].title)):
        print(f"\n{title}")
        for passage, reason in own:
            lines = "-".join(map(str, dict.fromkeys(passage.lines)))
            print(f"  {lines:<9} {passage.trust:<12} {passage.basis or '-':<9} {reason}")
            print(f"  {'':<9} {one_line(passage.body, 100)}")
    print()


def _as_data(name: str, found: "Judged | str") -> dict[str, Any]:
    if isinstance(found, str):
        return {"file": name, "set_aside": found}
    parts = [
        {
            "lines": p.lines,
            "title": p.title,
            "text": p.text,
            "trust": p.trust,
            "basis": p.basis,
            "reason": reason,
        }
        for p, reason in zip(found.passages, found.reasons, strict=True)
    ]
    return {"file": name, "kind": found.kind, "passages": parts}
