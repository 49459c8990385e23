"""`serve`."""

from typing import Annotated

import typer

from assistant.frontends.cli.options import (
    DeadlineOption,
    IndexOption,
    ModelOption,
    StrictnessOption,
    make_assistant,
    with_index,
)


def serve(
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs `login`.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 7860,
    index: IndexOption = None,
    model: ModelOption = None,
    deadline: DeadlineOption = None,
    strictness: StrictnessOption = None,
) -> None:
    """Serve the chat page, the team's tabs and the JSON API."""
    from assistant.frontends.web.access import Access
    from assistant.frontends.web.server import listen, run_server

    assistant = make_assistant(index=index, model=model, deadline=deadline, strictness=strictness)
    access = Access(assistant.settings, host)
    with listen(host, port) as listener:
        run_server(with_index(assistant, named=index is not None), access, listener)
