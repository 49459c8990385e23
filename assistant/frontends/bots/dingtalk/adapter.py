"""DingTalk's socket, reply webhooks and downloads behind the core's `Platform`."""

import json
import logging
import os
import re
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any
from urllib.parse import quote_plus

from assistant.errors import InputError
from assistant.frontends.bots import calls
from assistant.frontends.bots.dingtalk.events import from_callback
from assistant.frontends.bots.dingtalk.markdown import parts_of
from assistant.frontends.bots.dingtalk.stream import TOPIC, Stream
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
from assistant.text.markup import one_line

log = logging.getLogger(__name__)

_WHERE = "under Credentials and Basic Info (凭证与基础信息) in the app's console"
_SYSTEM_BUSY = -1
_TOO_FAST = 130101
# A robot that passes this rate in a group is reported to be blocked there for ten minutes.
_PER_MINUTE = 20


class DingTalk:
    name, can_edit = "dingtalk", False

    def __init__(self, settings: BotSettings) -> None:
        self.settings = settings
        self._id = calls.credential("DINGTALK_CLIENT_ID", f"the Client ID {_WHERE}")
        self._secret = calls.credential("DINGTALK_CLIENT_SECRET", f"the Client Secret {_WHERE}")
        self._url = (
            os.environ.get("DINGTALK_OPENAPI_ENDPOINT") or "https://api.dingtalk.com"
        ).rstrip("/")
        self._pauses, self._lock = calls.Pauses(), threading.Lock()
        self._sent: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_PER_MINUTE))
        self._token = "", 0.0
        self._stream: Stream | None = None

    def _post(
        self, url: str, body: dict[str, Any], headers: dict[str, str] | None = None
    ) -> dict[str, Any]:
        data = json.dumps(body, ensure_ascii=False).encode()  # Half the size of escaped Chinese.
        headers = {"Content-Type": "application/json; charset=utf-8", **(headers or {})}
        with calls.request(
            "DingTalk", "POST", url, self.settings.timeout, data=data, headers=headers
        ) as response:
            result = response.json() if response.content.lstrip()[:1] == b"{" else {}
        code = (
            result.get("errcode", 0)
            if response.status_code == 200
            else result.get("code", response.status_code)
        )
        if not result and response.status_code == 200:
            raise Later("DingTalk's response was not JSON.")
        if code == _TOO_FAST or re.search("too fast|QpsLimit", f"{code} {result.get('errmsg')}"):
            raise Later("DingTalk is limiting calls.", calls.retry_after(response.headers))
        if code == _SYSTEM_BUSY:
            raise Later("DingTalk is busy.")
        if code:
            raise Refused(f"DingTalk answered {re.sub(r'[^A-Za-z0-9.]', '', str(code))[:60]}.")
        return result

    def _address(self) -> str:
        body = {
            "clientId": self._id,
            "clientSecret": self._secret,
            "subscriptions": [{"type": "CALLBACK", "topic": TOPIC}],
            "ua": "support-assistant",
        }
        try:
            opened = self._post(f"{self._url}/v1.0/gateway/connections/open", body)
            return f"{opened['endpoint']}?ticket={quote_plus(opened['ticket'])}"
        except (Refused, KeyError) as error:
            cause = error if isinstance(error, Refused) else "DingTalk gave no ticket."
            raise InputError(
                f"DINGTALK_CLIENT_ID or DINGTALK_CLIENT_SECRET is wrong. {cause} Both are {_WHERE}."
            ) from None

    def check(self) -> None:
        self._address()

    def start(self, receive: Callable[[Incoming], None]) -> None:
        groups: set[str] = set()

        def on_callback(data: Any) -> None:
            if message := from_callback(data):
                receive(message)
                if message.room and not (message.is_direct or message.room in groups):
                    groups.add(message.room)  # No client shows the id that `limit` needs.
                    log.info(
                        "The group “%s” has the id %s",
                        one_line(message.route["title"], 60),
                        message.room,
                    )

        logger = calls.sdk_logger("DingTalk", [self._secret])
        self._stream = Stream(self._address, on_callback, self.settings.timeout, logger)

    def stop(self) -> None:
        if self._stream:
            self._stream.stop()

    def _access_token(self) -> str:
        if self._token[1] < time.monotonic():
            keys = {"appKey": self._id, "appSecret": self._secret}
            given = self._post(f"{self._url}/v1.0/oauth2/accessToken", keys)
            self._token = given["accessToken"], time.monotonic() + given["expireIn"] - 300
        return self._token[0]

    def download(self, attachment: Attachment) -> bytes:
        robot, _, code = attachment.handle.partition(" ")
        try:
            with self._pauses.heeded("download"):
                found = self._post(
                    f"{self._url}/v1.0/robot/messageFiles/download",
                    {"robotCode": robot or self._id, "downloadCode": code},
                    {"x-acs-dingtalk-access-token": self._access_token()},
                )
        except Refused as refusal:
            self._token = "", 0.0  # It may have been revoked.
            raise Refused(f"{refusal} Downloads need the permission qyapi_robot_sendmsg.") from None
        return calls.fetch("DingTalk", found.get("downloadUrl", ""), self.settings.timeout, {})[0]

    def opening(self, message: Incoming) -> Said | None:
        return None  # DingTalk has no threads.

    def accepted(self, message: Incoming) -> Said | None:
        return message.quoted

    def parts(self, message: Incoming, reply: Reply) -> list[Part]:
        return parts_of(message, reply)

    def send(self, message: Incoming, part: Part, in_doubt: bool) -> str:
        """Nothing tells whether a part in doubt arrived, so it is sent once more, and no more."""
        if not calls.is_own_host(message.route["webhook"], "dingtalk.com", self._url):
            raise Refused("its reply address is not DingTalk's.")
        with self._pauses.heeded(message.room):
            with self._lock:
                sent, now = self._sent[message.room], time.monotonic()
                if len(sent) == _PER_MINUTE and sent[0] > now - 60:
                    raise Later("The group has had its 20 messages a minute.", sent[0] + 60 - now)
                sent.append(now)
            try:
                self._post(message.route["webhook"], part)
            except calls.NoResponse:
                if not in_doubt:
                    raise
        return ""

    def edit(self, message: Incoming, sent: str, part: Part | None) -> None:
        raise Refused("DingTalk cannot edit a message.")
