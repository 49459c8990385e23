"""Starts and stops bots, alone or beside the web server."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from filelock import FileLock, Timeout

from assistant.errors import InputError, StoreError
from assistant.frontends.bots.core import Bot
from assistant.frontends.bots.platform import Later, Platform
from assistant.frontends.desk import Desk
from assistant.frontends.extras import require_extra
from assistant.frontends.housekeeping import keeping_house
from assistant.settings import Settings


def checked_platform(name: str, settings: Settings, call: bool = True) -> Platform:
    platform: Platform
    if name == "slack":
        from assistant.frontends.bots.slack.adapter import Slack

        platform = Slack(settings.slack)
    elif name == "feishu":
        require_extra("feishu", "lark_oapi")
        from assistant.frontends.bots.feishu.adapter import Feishu

        platform = Feishu(settings.feishu)
    else:
        from assistant.frontends.bots.dingtalk.adapter import DingTalk

        platform = DingTalk(settings.dingtalk)
    try:
        if call:
            platform.check()
    except Later as error:
        raise InputError(f"{error} Check the network and HTTPS_PROXY, and try again.") from None
    return platform


@contextmanager
def running(desk: Desk, platforms: Sequence[Platform], sync_seconds: float = 0) -> Iterator[None]:
    """Models start to load only when nothing can refuse the start: an exit then would abort."""
    folder = desk.assistant.settings.workspace / "data"
    bots = [Bot(desk, platform) for platform in platforms]
    with ExitStack() as stack:
        for platform in platforms:
            try:
                stack.enter_context(FileLock(folder / f"{platform.name}.lock", timeout=0))
            except Timeout:
                raise InputError(
                    f"The {platform.name} bot is already running in this workspace. Stop it first."
                ) from None
            except OSError as error:
                raise StoreError(
                    f"Cannot write in {folder}: {error.strerror}. Check its permissions."
                ) from None
        desk.warm_up_aside()
        stack.enter_context(keeping_house(desk.assistant, sync_seconds))
        for bot in bots:
            bot.start()
            stack.callback(bot.stop)
        yield


def stop_signal() -> threading.Event:
    """Set by SIGTERM or Ctrl-C, which then no longer end the process by themselves."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    return stop
