"""`serve`, `bot` and `mcp`."""

import os
import re
import sys
from contextlib import ExitStack, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from assistant.errors import InputError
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
    FEISHU = "feishu"


SyncOption = Annotated[
    str,
    typer.Option(metavar="TIME", help="Run `sync` at the start and then this often: 30m, 1h, 1d."),
]
HostOption = Annotated[str, typer.Option(help="Any but a loopback address needs `login`.")]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")]
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def serve(
    host: HostOption = "127.0.0.1",
    port: PortOption = 7860,
    bot: Annotated[
        list[Chat] | None, typer.Option(help="Run this bot too; may be repeated.")
    ] = None,
    index: IndexOption = None,
    model: ModelOption = None,
    deadline: DeadlineOption = None,
    strictness: StrictnessOption = None,
    sync_every: SyncOption = "",
    public: Annotated[
        bool,
        typer.Option("--public", help="Serve only the widget, from the sources in `[public]`."),
    ] = False,
    public_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Serve the widget too, on this port.")
    ] = None,
) -> None:
    """Serve the chat page, the team's tabs and the JSON API; or the widget for a docs site."""
    from assistant.frontends.bots.running import checked_platform, running, stop_signal
    from assistant.frontends.web.access import Access
    from assistant.frontends.web.listening import listen
    from assistant.frontends.web.public import check_public, run_public
    from assistant.frontends.web.server import run_server

    assistant = make_assistant(index=index, model=model, deadline=deadline, strictness=strictness)
    access, seconds = None if public else Access(assistant.settings, host), _seconds(sync_every)
    public_port = port if public and public_port is None else public_port
    platforms = [checked_platform(name, assistant.settings) for name in dict.fromkeys(bot or ())]
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port)) if access else None
        outside = None if public_port is None else stack.enter_context(listen(host, public_port))
        desk = _desk(assistant, named=index is not None)
        if outside:
            check_public(assistant)
        stop = stop_signal()
        stack.enter_context(running(desk, platforms, seconds))
        if outside:
            stack.enter_context(run_public(desk, outside))
        if access and listener:
            run_server(desk, access, listener, stop)
        while not (listener or stop.wait(1)):
            pass
    _leave()


def bot(
    platform: Annotated[Chat, typer.Argument(help="Its credentials come from variables.")],
    index: IndexOption = None,
    model: ModelOption = None,
    deadline: DeadlineOption = None,
    strictness: StrictnessOption = None,
    sync_every: SyncOption = "",
) -> None:
    """Answer in DingTalk, Feishu or Slack. None needs a public address."""
    from assistant.frontends.bots.running import checked_platform, running, stop_signal

    assistant = make_assistant(index=index, model=model, deadline=deadline, strictness=strictness)
    seconds = _seconds(sync_every)
    checked = checked_platform(platform, assistant.settings)
    desk = _desk(assistant, named=index is not None)
    stop = stop_signal()
    with running(desk, [checked], seconds):
        while not stop.wait(1):  # Windows delivers no signal during an endless wait.
            pass
    _leave()


def mcp(
    http: Annotated[bool, typer.Option("--http", help="Serve HTTP at /mcp, not stdio.")] = False,
    host: HostOption = "127.0.0.1",
    port: PortOption = 7861,
    index: IndexOption = None,
    model: ModelOption = "none",
    strictness: StrictnessOption = None,
    workspace: Annotated[
        Path | None, typer.Option(metavar="DIR", help="An editor starts it in another folder.")
    ] = None,
) -> None:
    """Let coding agents ask, search and read cited passages, by the Model Context Protocol."""
    from assistant.frontends.extras import require_extra

    require_extra("mcp", "mcp")
    from assistant.frontends.bots.running import stop_signal
    from assistant.frontends.mcp import http_app, make_server
    from assistant.frontends.web.access import Access
    from assistant.frontends.web.listening import address_of, listen
    from assistant.frontends.web.listening import make_server as http_server

    assistant = make_assistant(workspace=workspace, index=index, model=model, strictness=strictness)
    access = Access(assistant.settings, host) if http else None
    with listen(host, port) if access else nullcontext() as listener:
        desk = _desk(assistant, named=index is not None)
        desk.warm_up_aside()
        if access and listener:
            print(f"MCP: {address_of(listener)}/mcp", flush=True)
            stop_signal()  # uvicorn raises the signal again once it has stopped.
            http_server(http_app(desk, access)).run([listener])
        else:
            make_server(desk).run("stdio")
    _leave()


def _seconds(interval: str) -> float:
    found = re.fullmatch(r"(\d{1,4}(?:\.\d+)?) ?([smhd])", interval.strip().lower())
    if interval and not (found and float(found[1])):
        raise InputError("--sync-every takes a time with its unit, such as 30m, 1h or 1d.")
    return float(found[1]) * _UNITS[found[2]] if found else 0


def _leave() -> NoReturn:
    """All is saved by now. Python's own exit aborts if a thread is still loading a model."""
    sys.stdout.flush()
    os._exit(0)


def _desk(assistant: "Assistant", named: bool) -> "Desk":
    from assistant.frontends.desk import Desk

    with_index(assistant, named).contents()  # Another embedder's index is refused now.
    return Desk(assistant)
