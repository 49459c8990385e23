"""`index`, `status` and `download`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.frontends.cli.console import print_json, progress_bars
from assistant.frontends.cli.options import IndexOption, JsonOption, ModelOption, make_assistant

if TYPE_CHECKING:
    from assistant.store.contents import Contents
    from assistant.store.indexer import IndexReport

_UNCLEAR_SHOWN = 10


def index(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="Files and folders; without any, those of last time or the workspace's.",
        ),
    ] = None,
    index: IndexOption = None,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Start afresh, embedding everything again.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Make the index mirror these files and folders."""
    assistant = make_assistant(index=index, model="none")
    with progress_bars() as progress:
        report = assistant.index(paths or (), rebuild=rebuild, progress=progress)
    print_report(report, as_json)


def print_report(report: "IndexReport", as_json: bool) -> None:
    if as_json:
        print_json(asdict(report))
        return
    print(
        f"Files: {report.read} new or changed, {report.unchanged} unchanged, {report.removed} removed. "
        f"Embedded {report.embedded} new texts in {report.seconds:.1f} s."
    )
    _print_contents(report.contents)


def status(index: IndexOption = None, as_json: JsonOption = False) -> None:
    """Show the workspace, the models and what the index holds."""
    from assistant.models.choice import describe
    from assistant.store.schema import format_in, is_built

    assistant = make_assistant(index=index)
    settings = assistant.settings
    contents = assistant.contents() if is_built(settings.index_dir) else None
    facts = {
        "workspace": str(settings.workspace),
        "index": str(settings.index_dir),
        "format": format_in(settings.index_dir),
        "model": describe(settings.model),
        "embedder": settings.embedder,
        "reranker": settings.reranker,
        "checker": settings.checker,
    }
    if as_json:
        print_json(facts | (asdict(contents) if contents else {}))
        return
    for name, value in facts.items():
        print(f"{name.capitalize():<10} {value}")
    if contents is None:
        print("There is no index yet. Build it with `assistant index`.")
        return
    for name, place in zip(contents.source_names, contents.sources, strict=True):
        print(f"{'Source':<10} {name}: {place}")
    print(f"{'Updated':<10} {contents.updated}")
    _print_contents(contents)
    _print_files("Read in part", contents.partly_read)


def _print_contents(contents: "Contents") -> None:
    counts = ", ".join(
        f"{count} {trust.value}" for trust, count in contents.passages.items() if count
    )
    print(
        f"The index holds {sum(contents.passages.values())} passages from {contents.files} files"
        + (f": {counts}." if counts else ".")
    )
    if contents.files and contents.pages:
        documents, threads, unclear = contents.pages.values()
        print(f"Read as documents: {documents}; as threads: {threads}; as unclear: {unclear}.")
        for name in contents.unclear[:_UNCLEAR_SHOWN]:
            print(f"  {name}: it does not show who wrote what, so none of it is evidence")
        if unclear > _UNCLEAR_SHOWN:
            print(
                f"  and {unclear - _UNCLEAR_SHOWN} more, which `status --json` and the Review tab list"
            )
        print(
            "`assistant inspect FILE` shows why. To overrule it: `assistant add PATH --kind docs` (or `forum`)."
        )
    _print_files("Set aside", contents.set_aside)


def _print_files(heading: str, reasons: dict[str, str]) -> None:
    if reasons:
        print(f"{heading} ({len(reasons)}):")
    for name, reason in reasons.items():
        print(f"  {name}: {reason}")


def download(model: ModelOption = None) -> None:
    """Fetch every model now, for offline use or after a failed download."""
    from assistant.models.choice import find_gguf
    from assistant.models.downloads import forget_failures
    from assistant.models.encoders import OnnxEncoder

    forget_failures()
    assistant = make_assistant(model=model, device="")
    for encoder in (assistant.embedder, assistant.acts, assistant.reranker, assistant.checker):
        if isinstance(encoder, OnnxEncoder):
            print(encoder.prepare())
    if assistant.settings.model != "none" and not assistant.settings.model_is_remote:
        print(find_gguf(assistant.settings.model, assistant.settings.models_dir))
