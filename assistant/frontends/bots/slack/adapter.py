"""Slack's socket and Web API behind the core's `Platform`."""

import logging
import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from typing import Any

from requests.utils import should_bypass_proxies
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError

from assistant.errors import InputError
from assistant.frontends.bots import calls
from assistant.frontends.bots.platform import (
    Attachment,
    Incoming,
    Later,
    Part,
    Refused,
    Reply,
    Said,
)
from assistant.frontends.bots.slack.blocks import parts_of
from assistant.frontends.bots.slack.events import from_action, from_event, is_by_bot, said_in
from assistant.settings import BotSettings, SlackSettings

log = logging.getLogger(__name__)

_WHERE = {
    "SLACK_BOT_TOKEN": "the app's Bot User OAuth Token (xoxb-…), under OAuth & Permissions",
    "SLACK_APP_TOKEN": "an App-Level Token (xapp-…) with connections:write, under Basic Information",
}
_PASSING = ("internal_error", "fatal_error", "service_unavailable", "request_timeout")
_AS_WRITTEN = {"link_names": False, "parse": "none"}


class Slack:
    name, can_edit = "slack", True

    def __init__(self, settings: SlackSettings) -> None:
        self.settings: BotSettings = settings
        self._settings = settings
        self._token, self._app_token = (calls.credential(*item) for item in _WHERE.items())
        self._url = (os.environ.get("SLACK_API_URL") or "https://slack.com/api").rstrip("/") + "/"
        self._logger = calls.sdk_logger("Slack", [self._token, self._app_token])
        # No retries of the SDK's own: it would post again after a lost response.
        silent = logging.Logger("slack", logging.CRITICAL)  # `_call` explains its errors.
        self._client = WebClient(self._token, self._url, logger=silent, retry_handlers=[])
        self._client.timeout = settings.timeout  # type: ignore[assignment]
        if should_bypass_proxies(self._url, None):  # The SDK ignores NO_PROXY.
            self._client.proxy = None
        self._pauses, self._stopping = calls.Pauses(), threading.Event()
        self._user = ""
        self._handler: SocketModeHandler | None = None

    def _call(self, method: str, **arguments: Any) -> dict[str, Any]:
        with self._pauses.heeded(
            f"{method} {arguments.get('channel') if method == 'chat_postMessage' else ''}"
        ):
            try:
                return dict(getattr(self._client, method)(**arguments).data)
            except SlackApiError as error:
                raise _explained(method.replace("_", "."), error.response) from None
            except (OSError, HTTPException, SlackClientError, ValueError) as error:
                raise Later(f"Slack cannot be reached ({type(error).__name__}).") from None

    def check(self) -> None:
        variable = "SLACK_BOT_TOKEN"
        try:
            identity = self._call("auth_test")
            if not identity.get("bot_id"):
                raise Refused("It is not a bot's token.")
            self._user, variable = identity["user_id"], "SLACK_APP_TOKEN"
            self._call("apps_connections_open", app_token=self._app_token)
        except Refused as error:
            raise InputError(
                f"{variable} is wrong. {error} Set it to {_WHERE[variable]}."
            ) from None

    def start(self, receive: Callable[[Incoming], None]) -> None:
        for variable in ("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET"):  # They would turn OAuth on.
            os.environ.pop(variable, None)
        identity = AuthorizeResult(enterprise_id=None, team_id=None, bot_token=self._token)
        app = App(
            client=self._client,
            authorize=lambda: identity,
            logger=self._logger,
            process_before_response=True,  # Stored first, so that no acknowledged message is lost.
            request_verification_enabled=False,
            ignoring_self_events_enabled=False,
        )

        # Every event has a listener, as Bolt does not acknowledge the others.
        @app.event(re.compile(""))
        def on_event(event: dict[str, Any]) -> None:
            if message := from_event(event, self._user, self._settings):
                receive(message)

        @app.action(re.compile(""))
        def on_action(ack: Callable[[], None], body: dict[str, Any]) -> None:
            if message := from_action(body):
                receive(message)
            ack()

        # The SDK replaces a socket that has missed four pings.
        self._handler = SocketModeHandler(
            app, self._app_token, self._logger, ping_interval=self.settings.timeout / 3
        )
        self._handler.client.proxy = self._client.proxy
        self._handler.client.on_message_listeners.append(_tell_when_connected)
        threading.Thread(target=self._connect, args=(self._handler,), daemon=True).start()

    def _connect(self, handler: SocketModeHandler) -> None:
        """After the first connection, the SDK keeps it up."""
        while not self._stopping.is_set():
            try:
                handler.client.connect()
                return
            except (OSError, HTTPException, SlackClientError) as error:
                log.warning("Slack cannot be reached (%s). Trying again.", type(error).__name__)
                self._stopping.wait(self.settings.timeout / 3)

    def stop(self) -> None:
        self._stopping.set()
        if self._handler:  # Closing waits for the SDK's threads, which may be sleeping off a 429.
            closing = threading.Thread(target=self._handler.client.close, daemon=True)
            closing.start()
            closing.join(2)

    def download(self, attachment: Attachment) -> bytes:
        url = attachment.handle
        if "://" not in url:  # In a channel shared with another company, an event has only the id.
            url = self._call("files_info", file=url)["file"].get("url_private", "")
        if not calls.is_own_host(url, "slack.com", self._url):
            raise Refused("The file is not on Slack.")
        bearer = {"Authorization": f"Bearer {self._token}"}
        data, kind = calls.fetch("Slack", url, self.settings.timeout, bearer)
        if kind.startswith("text/html"):
            raise Refused("Slack sent its login page. Give the app the files:read scope.")
        return data

    def _post(self, channel: str, ts: str) -> dict[str, Any]:
        """One message, or nothing if the app may not read it."""
        try:
            found = self._call("conversations_replies", channel=channel, ts=ts, limit=2)["messages"]
        except Refused as error:
            log.warning("%s", error)
            return {}
        return next((post for post in found if post["ts"] == ts), {})

    def complete(self, message: Incoming) -> None:
        """`app_mention` may come before `message`, and without its files."""
        if message.route.get("event") == "app_mention" and not message.attachments:
            with suppress(Later):
                message.attachments = said_in(
                    self._post(message.room, message.route["ts"])
                ).attachments

    def opening(self, message: Incoming) -> Said | None:
        if message.route["thread"] in ("", message.route["ts"]):
            return None
        with suppress(Later):  # The question may well stand alone.
            post = self._post(message.room, message.route["thread"])
            if post and post.get("user") != self._user:
                return said_in(post)
        return None

    def accepted(self, message: Incoming) -> Said | None:
        post = self._post(message.room, message.about)
        if post.get("thread_ts") in (None, post.get("ts")) or is_by_bot(post):
            return None
        message.conversation = message.route["thread"] = post["thread_ts"]
        return said_in(post, is_accepted=True)

    def parts(self, message: Incoming, reply: Reply) -> list[Part]:
        return parts_of(message, reply)

    def send(self, message: Incoming, part: Part, in_doubt: bool) -> str:
        place = {"channel": message.room, "thread_ts": message.route["thread"] or None}
        if "user" in part or (message.kind == "withdraw" and not place["thread_ts"]):
            self._call(
                "chat_postEphemeral", **place, **part | {"user": message.person}, **_AS_WRITTEN
            )
            return ""
        if in_doubt and (sent := self._already_sent(message, part)):
            self.edit(message, sent, part)  # It may have been the quote.
            return sent
        previews = {"unfurl_links": False, "unfurl_media": False}
        return str(self._call("chat_postMessage", **place, **part, **previews, **_AS_WRITTEN)["ts"])

    def _already_sent(self, message: Incoming, part: Part) -> str | None:
        since = {"channel": message.room, "oldest": message.route["ts"]}
        with suppress(Refused):
            if thread := message.route["thread"]:
                found = self._call("conversations_replies", ts=thread, **since)
            else:
                found = self._call("conversations_history", **since)
            for post in found["messages"]:
                if part["blocks"][0]["block_id"] in [
                    b.get("block_id") for b in post.get("blocks", ())
                ]:
                    return str(post["ts"])
        return None

    def edit(self, message: Incoming, sent: str, part: Part | None) -> None:
        if part is None:
            self._call("chat_delete", channel=message.room, ts=sent)
        else:
            self._call("chat_update", channel=message.room, ts=sent, **part, **_AS_WRITTEN)


def _tell_when_connected(frame: str) -> None:
    if re.search(r'"type": ?"hello"', frame[:40]):
        log.info("Connected to Slack.")


def _explained(method: str, response: Any) -> Later | Refused:
    # The SDK passes a bare mapping when the body is not JSON.
    status = getattr(response, "status_code", None) or response.get("status", 500)
    headers = getattr(response, "headers", None) or response.get("headers") or {}
    code = str(response.get("error"))
    code = code if re.fullmatch(r"[a-z_]{1,60}", code) else str(status)
    if status == 429 or code in ("ratelimited", "rate_limited"):
        return Later("Slack is limiting calls.", calls.retry_after(headers))
    if status >= 500 or code in _PASSING:
        return Later(f"Slack answered {code} to {method}.")
    cure = f" Give the app the {response.get('needed')} scope." if code == "missing_scope" else ""
    return Refused(f"Slack answered {code} to {method}.{cure}")
