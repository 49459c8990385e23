"""Feishu's socket and its message API behind the core's `Platform`."""

import json
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from assistant.errors import InputError
from assistant.frontends.bots import calls
from assistant.frontends.bots.feishu.events import from_event, said_in
from assistant.frontends.bots.feishu.posts import parts_of
from assistant.frontends.bots.platform import (
    Attachment,
    Incoming,
    Later,
    Part,
    Refused,
    Reply,
    Said,
)
from assistant.settings import BotSettings

if TYPE_CHECKING:
    from assistant.frontends.bots.feishu.socket import Socket

log = logging.getLogger(__name__)

_WHERE = "under Credentials & Basic Info (凭证与基础信息) in the app's console"
_TOO_FAST = (99991400, 230020, 11232)
_BUSY = (1, 2200, 230049, 1000040343)
_STALE_TOKEN = (99991661, 99991663)
_NO_PERMISSION = (99991672, 230027)


class Feishu:
    name, can_edit = "feishu", True

    def __init__(self, settings: BotSettings) -> None:
        self.settings = settings
        self._id = calls.credential("FEISHU_APP_ID", f"the App ID {_WHERE}")
        self._secret = calls.credential("FEISHU_APP_SECRET", f"the App Secret {_WHERE}")
        self._url = (os.environ.get("FEISHU_API_URL") or "https://open.feishu.cn").rstrip("/")
        self._pauses, self._token, self._bot = calls.Pauses(), ("", 0.0), ""
        self._socket: Socket | None = None

    def _request(self, method: str, path: str, body: Any = None, **headers: str) -> dict[str, Any]:
        """Not through the SDK, which raises on a reply that is not JSON and hides its status."""
        data = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        headers |= {"Content-Type": "application/json; charset=utf-8"}
        with calls.request(
            "Feishu", method, self._url + path, self.settings.timeout, data=data, headers=headers
        ) as response:
            result = response.json() if response.content.lstrip()[:1] == b"{" else {}
        code = result.get("code")
        if code in _TOO_FAST:
            told = "x-ogw-ratelimit-reset" in response.headers
            raise Later(
                "Feishu is limiting calls.", calls.retry_after(response.headers) if told else 2
            )
        if code in _STALE_TOKEN:
            self._token = "", 0.0
        if code in (*_BUSY, *_STALE_TOKEN) or (code is None and response.ok):
            raise Later(f"Feishu answered {code}.")
        if code != 0:
            cure = " Give the app the permissions that docs/feishu.md lists." * (
                code in _NO_PERMISSION
            )
            raise Refused(
                f"Feishu answered {code if isinstance(code, int) else response.status_code}.{cure}"
            )
        return result

    def _bearer(self) -> str:
        if self._token[1] < time.monotonic():
            keys = {"app_id": self._id, "app_secret": self._secret}
            given = self._request("POST", "/open-apis/auth/v3/tenant_access_token/internal", keys)
            self._token = given["tenant_access_token"], time.monotonic() + given["expire"] - 300
        return f"Bearer {self._token[0]}"

    def _call(
        self, method: str, message_id: str, then: str = "", body: Any = None
    ) -> dict[str, Any]:
        with self._pauses.heeded(method):
            path = f"/open-apis/im/v1/messages/{quote(message_id, safe='')}{then}"
            return dict(
                self._request(method, path, body, Authorization=self._bearer()).get("data") or {}
            )

    def _address(self) -> str:
        keys = {"AppID": self._id, "AppSecret": self._secret}
        return str(self._request("POST", "/callback/ws/endpoint", keys)["data"]["URL"])

    def check(self) -> None:
        try:
            bearer = self._bearer()
        except Refused as error:
            raise InputError(
                f"FEISHU_APP_ID or FEISHU_APP_SECRET is wrong. {error} Both are {_WHERE}."
            ) from None
        try:
            self._bot = self._request("GET", "/open-apis/bot/v3/info", Authorization=bearer)["bot"][
                "open_id"
            ]
        except (Refused, KeyError):
            raise InputError(
                "The Feishu app has no bot. Add the bot capability, and publish a version."
            ) from None

    def start(self, receive: Callable[[Incoming], None]) -> None:
        from assistant.frontends.bots.feishu.socket import (
            Socket,  # The SDK takes seconds to import.
        )

        groups: set[str] = set()

        def on_event(event: Any) -> None:
            if message := from_event(event, self._bot):
                receive(message)
                if not (message.is_direct or message.room in groups):
                    groups.add(message.room)
                    log.info("A question came from the group %s", message.room)

        logger = calls.sdk_logger("Feishu", [self._secret])
        self._socket = Socket(self._address, on_event, self.settings.timeout, logger)

    def stop(self) -> None:
        if self._socket:
            self._socket.stop()

    def download(self, attachment: Attachment) -> bytes:
        message_id, kind, key = (quote(part, safe="") for part in attachment.handle.split(" ", 2))
        url = f"{self._url}/open-apis/im/v1/messages/{message_id}/resources/{key}?type={kind}"
        return calls.fetch("Feishu", url, self.settings.timeout, {"Authorization": self._bearer()})[
            0
        ]

    def complete(self, message: Incoming) -> None:
        """An event names the message that it replies to, and no more."""
        is_reply = message.route["parent"] != message.route["topic"]
        if message.kind in ("asked", "accept") and is_reply and not message.quoted:
            message.quoted = self._parent(message)

    def _parent(self, message: Incoming) -> Said | None:
        if not message.route["parent"]:
            return None
        try:
            parent = self._call("GET", message.route["parent"])["items"][0]
            if parent["sender"]["sender_type"] != "user":
                return None
            return said_in(
                parent["message_id"], parent["body"]["content"], message.kind == "accept"
            )
        except (Refused, LookupError, ValueError) as error:
            log.warning(
                "A quoted message was not read. %s", error if isinstance(error, Refused) else ""
            )
            return Said(is_unreadable=True)

    def opening(self, message: Incoming) -> Said | None:
        return self._parent(message) if message.route["topic"] else None

    def accepted(self, message: Incoming) -> Said | None:
        return message.quoted

    def parts(self, message: Incoming, reply: Reply) -> list[Part]:
        return parts_of(message, reply)

    def send(self, message: Incoming, part: Part, in_doubt: bool) -> str:
        sent = str(self._call("POST", message.key, "/reply", part).get("message_id", ""))
        if in_doubt and sent:  # If an earlier try arrived, it may have been the quote.
            with suppress(Refused):
                self.edit(message, sent, part)
        return sent

    def edit(self, message: Incoming, sent: str, part: Part | None) -> None:
        if part is None:
            self._call("DELETE", sent)
        else:
            self._call("PUT", sent, body={key: part[key] for key in ("msg_type", "content")})
