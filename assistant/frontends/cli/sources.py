"""`init`, `add`, `sync` and `remove`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from assistant.errors import InputError
from assistant.frontends.cli.console import progress_bars
from assistant.frontends.cli.indexing import print_report
from assistant.frontends.cli.options import IndexOption, JsonOption, make_assistant


class SourceTrust(StrEnum):
    MARKS = "marks"
    REPLIES = "replies"
    NONE = "none"


class SourceKind(StrEnum):
    DOCS = "docs"
    FORUM = "forum"


def init(
    folder: Annotated[
        Path, typer.Argument(help="The workspace; by default, this folder.")
    ] = Path(),
) -> None:
    """Make an empty workspace, free of the starter corpus."""
    from assistant.sources.catalog import create_workspace
    from assistant.store.schema import is_built

    workspace = create_workspace(folder)
    if is_built(workspace / "index"):
        make_assistant(workspace=workspace, model="none").index()
    where = "" if workspace == Path.cwd() else "In it, "
    print(f"Made a workspace in {workspace}. {where}`assistant add PATH` brings in a source.")


def add(
    location: Annotated[
        str,
        typer.Argument(
            metavar="PATH_OR_URL", help="A file, a folder, a git address or a live source's."
        ),
    ] = "",
    inside: Annotated[
        list[str] | None, typer.Argument(metavar="[SUB_PATH]...", help="Only these parts of it.")
    ] = None,
    path: Annotated[
        list[str] | None, typer.Option(metavar="SUB_PATH", help="The same, as an option.")
    ] = None,
    product: Annotated[str, typer.Option(help="The product that its pages are about.")] = "",
    trust: Annotated[
        SourceTrust,
        typer.Option(
            help="marks: go by the pages' own. replies: unmarked replies count too. none: nothing is evidence."
        ),
    ] = SourceTrust.MARKS,
    maintainer: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Their fixes count as a maintainer's; may be repeated."),
    ] = None,
    name: Annotated[str, typer.Option(help="By default, the last part of its path.")] = "",
    ref: Annotated[str, typer.Option(help="A git branch, tag or commit.")] = "",
    url: Annotated[
        str, typer.Option(help="The docs site's, forum's or repository's web address, for links.")
    ] = "",
    public_docs: Annotated[
        bool,
        typer.Option(
            "--public-docs",
            help="Add the docs of EasyRec, TorchEasyRec, DeepRec, BladeDISC and Paddle's FAQ.",
        ),
    ] = False,
    index: IndexOption = None,
    as_json: JsonOption = False,
    kind: Annotated[
        SourceKind | None,
        typer.Option(
            help="docs: no page is a thread. forum: every page is. By default, each page shows it."
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GLOB", help="Leave out these paths, as in .gitignore; may be repeated."
        ),
    ] = None,
    github: Annotated[
        bool, typer.Option("--github", help="Fetch the repository's issues and discussions.")
    ] = False,
    discourse: Annotated[
        bool, typer.Option("--discourse", help="It is a Discourse forum, or a category of one.")
    ] = False,
    sitemap: Annotated[
        bool, typer.Option("--sitemap", help="It is a docs site: fetch what its sitemap lists.")
    ] = False,
    token_variable: Annotated[
        str, typer.Option(metavar="NAME", help="The variable that holds this source's token.")
    ] = "",
) -> None:
    """List a source in assistant.toml, and index it."""
    from assistant.sources import catalog
    from assistant.sources.choosing import source_at

    if not (location or public_docs):
        raise InputError("Name a file, a folder or a git address, or pass --public-docs.")
    chosen = {"github": github, "discourse": discourse, "sitemap": sitemap}
    service, *others = [name for name, is_chosen in chosen.items() if is_chosen] or [""]
    if others:
        raise InputError("Pass only one of --github, --discourse and --sitemap.")
    sources = catalog.public_docs() if public_docs else []
    if location:
        names = [
            part.strip() for item in maintainer or () for part in item.replace("，", ",").split(",")
        ]
        fields = {"product": product, "trust": trust.value, "name": name, "ref": ref, "url": url}
        fields["kind"], parts = kind or "", [*(inside or ()), *(path or ())]
        fields["token_variable"] = token_variable
        sources.append(
            source_at(location, parts, service, maintainers=names, exclude=exclude, **fields)
        )
    assistant = make_assistant(index=index, model="none")
    with progress_bars() as progress:
        report = assistant.add(*sources, progress=progress)
    print_report(report, as_json)


def sync(index: IndexOption = None, as_json: JsonOption = False) -> None:
    """Fetch the repositories and live sources, and bring the index up to date with every source."""
    with progress_bars() as progress:
        report = make_assistant(index=index, model="none").sync(progress=progress)
    print_report(report, as_json)


def remove(
    name: Annotated[str, typer.Argument(help="The source's name, path or address.")],
    index: IndexOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take a source off the list and out of the index. Its own files are not touched."""
    with progress_bars() as progress:
        report = make_assistant(index=index, model="none").remove(name, progress=progress)
    print_report(report, as_json)
