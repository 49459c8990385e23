"""`serve` and `bot`."""

import os
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from assistant.frontends.cli.options import (
    DeadlineOption,
    IndexOption,
    ModelOption,
    StrictnessOption,
    make_assistant,
    with_index,
)

if TYPE_CHECKING:
    from assistant.api import Assistant
    from assistant.frontends.desk import Desk


class Chat(StrEnum):
    DINGTALK = "dingtalk"
    SLACK = "slack"


def serve(
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs `login`.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 7860,
    bot: Annotated[
        list[Chat] | None, typer.Option(help="Run this bot too; may be repeated.")
    ] = None,
    index: IndexOption = None,
    model: ModelOption = None,
    deadline: DeadlineOption = None,
    strictness: StrictnessOption = None,
) -> None:
    """Serve the chat page, the team's tabs and the JSON API."""
    from assistant.frontends.bots.running import checked_platform, running, stop_signal
    from assistant.frontends.web.access import Access
    from assistant.frontends.web.server import listen, run_server

    assistant = make_assistant(index=index, model=model, deadline=deadline, strictness=strictness)
    access = Access(assistant.settings, host)
    platforms = [checked_platform(name, assistant.settings) for name in dict.fromkeys(bot or ())]
    with listen(host, port) as listener:
        desk = _desk(assistant, named=index is not None)
        stop = stop_signal()
        with running(desk, platforms):
            run_server(desk, access, listener, stop)
    _leave()


def bot(
    platform: Annotated[Chat, typer.Argument(help="Its credentials come from variables.")],
    index: IndexOption = None,
    model: ModelOption = None,
    deadline: DeadlineOption = None,
    strictness: StrictnessOption = None,
) -> None:
    """Answer in DingTalk or Slack. Neither needs a public address."""
    from assistant.frontends.bots.running import checked_platform, running, stop_signal

    assistant = make_assistant(index=index, model=model, deadline=deadline, strictness=strictness)
    checked = checked_platform(platform, assistant.settings)
    desk = _desk(assistant, named=index is not None)
    stop = stop_signal()
    with running(desk, [checked]):
        while not stop.wait(1):  # Windows delivers no signal during an endless wait.
            pass
    _leave()


def _leave() -> NoReturn:
    """All is saved by now. Python's own exit aborts if a thread is still loading a model."""
    sys.stdout.flush()
    os._exit(0)


def _desk(assistant: "Assistant", named: bool) -> "Desk":
    from assistant.frontends.desk import Desk

    with_index(assistant, named).contents()  # Another embedder's index is refused now.
    return Desk(assistant)
