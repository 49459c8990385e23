"""Requests to one host: paced, limited in size and time, and never led elsewhere."""

import json
import logging
import os
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests

from assistant.errors import InputError
from assistant.pacing import retry_after

log = logging.getLogger(__name__)

AGENT = "support-assistant"
MAX_RESPONSE_BYTES = 50_000_000
LONGEST_WAIT, LONGEST_FETCH = 300, 1800
_TIMEOUT, _TRIES, _REDIRECTS = 30, 3, 5


class Stopped(InputError):
    """Nothing more can be fetched from the host now."""

    def __init__(self, cause: str, until: float = 0) -> None:
        super().__init__(cause)
        self.until = until


class Failed(InputError):
    """One address failed; the others may not."""


class LeadsAway(Failed):
    def __init__(self, cause: str, is_for_now: bool) -> None:
        super().__init__(cause)
        self.is_for_now = is_for_now


@dataclass(frozen=True)
class Fetched:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    next_page: str | None
    is_detour: bool = False
    """A temporary redirect led here."""

    @property
    def is_gone(self) -> bool:
        return self.status in (404, 410)

    def checked(self) -> "Fetched":
        if self.status != 200:
            cure = (
                "Check the address, and the token if it is private"
                if self.status < 500
                else "Try again later"
            )
            raise Failed(f"{self.url.partition('?')[0]} answered {self.status}. {cure}.")
        return self

    def json(self) -> Any:
        try:
            return json.loads(self.checked().body)
        except ValueError:
            raise Failed(
                f"{self.url.partition('?')[0]} did not answer in JSON. Check the address."
            ) from None


def site_of(url: str) -> tuple[str, str]:
    address = urlsplit(url)
    return address.scheme, address.netloc.lower()


def token_in(*variables: str, is_needed: bool = False) -> str:
    for variable in variables:
        if token := os.environ.get(variable, "").strip():
            if not re.fullmatch(r"[!-~]+", token):
                raise InputError(f"{variable} holds a space or a stray character. Set it again.")
            return token
    if is_needed:
        raise InputError(f"{variables[0]} is not set. Set it to the source's token.")
    return ""


class Client:
    def __init__(
        self, site: str, headers: Mapping[str, str] | None = None, pause: float = 0
    ) -> None:
        self._site, self._host = site_of(site), urlsplit(site).netloc
        self._session = requests.Session()
        self._session.headers.update({"User-Agent": AGENT, **(headers or {})})
        self._session.auth = lambda request: request  # Or a .netrc would replace the token.
        self.pause = pause
        """Seconds between two requests."""
        self.may_fetch: Callable[[str], bool] = lambda url: True
        self._not_before, self._ends = 0.0, time.time() + LONGEST_FETCH

    def get(self, url: str, headers: Mapping[str, str] | None = None, body: Any = None) -> Fetched:
        """With a `body` it is a POST."""
        is_detour = False
        for _ in range(_REDIRECTS):
            if site_of(url) != self._site or not self.may_fetch(url):
                elsewhere = "://".join(site_of(url))[:200]
                cause = f"{self._host} leads on to {elsewhere}, or to what robots.txt forbids."
                raise LeadsAway(f"{cause} If it has moved, add its new address.", is_detour)
            found = self._tried(url, headers or {}, body)
            if found.status not in (301, 302, 303, 307, 308):
                return replace(found, is_detour=is_detour)
            is_detour = is_detour or found.status not in (301, 308)
            url = urljoin(url, found.headers.get("location", ""))
        raise Failed(f"{self._host} redirects in a circle.")

    def _tried(self, url: str, headers: Mapping[str, str], body: Any) -> Fetched:
        for tries in range(1, _TRIES + 1):
            self._wait()
            try:
                found = self._once(url, headers, body)
            except requests.RequestException as error:
                if tries == _TRIES:
                    is_down = isinstance(error, requests.ConnectionError | requests.Timeout)
                    cause = f"{self._host} cannot be reached, or broke off ({type(error).__name__})"
                    raise (Stopped if is_down else Failed)(
                        f"{cause}. Check the address and the network."
                    ) from None
                self._not_before = time.time() + tries / 2
                continue
            is_limited = self._heed_limits(found)
            if not is_limited and (found.status < 500 or tries == _TRIES):
                return found
            self._not_before = max(self._not_before, time.time() + tries / 2)
        raise self._limited()

    def _heed_limits(self, found: Fetched) -> bool:
        """Whether the request was turned away for now."""
        headers, is_spent = found.headers, found.headers.get("x-ratelimit-remaining") == "0"
        is_told = "retry-after" in headers and found.status in (403, 429, 503)
        if is_spent and headers.get("x-ratelimit-reset", "").isdigit():
            self._not_before = int(headers["x-ratelimit-reset"]) + 1
        if is_told or (found.status == 429 and not is_spent):
            self._not_before = max(self._not_before, time.time() + retry_after(headers))
        # GraphQL tells of a spent allowance with a 200.
        is_refused = found.status == 403 or b'"RATE_LIMITED"' in found.body[:500]
        return is_told or found.status == 429 or (is_spent and is_refused)

    def _wait(self) -> None:
        left = self._not_before - time.time()
        if left > LONGEST_WAIT:
            raise self._limited()
        if time.time() + left > self._ends and self._not_before:
            raise Stopped(
                f"It has been fetched for {LONGEST_FETCH // 60} minutes. The next sync goes on."
            )
        if left > 10:
            log.info("Waiting %.0f s, as %s asks.", left, self._host)
        time.sleep(max(left, 0))
        self._not_before = time.time() + self.pause

    def _limited(self) -> Stopped:
        until = time.strftime("%H:%M", time.localtime(self._not_before))
        return Stopped(
            f"{self._host} allows no more requests until {until}. Sync again then, or with a token, "
            "which a large source needs.",
            self._not_before,
        )

    def _once(self, url: str, headers: Mapping[str, str], body: Any) -> Fetched:
        data, ends = bytearray(), time.time() + 4 * _TIMEOUT
        options: dict[str, Any] = {"timeout": _TIMEOUT, "stream": True, "allow_redirects": False}
        method = "GET" if body is None else "POST"
        with self._session.request(method, url, headers=headers, json=body, **options) as response:
            for chunk in response.iter_content(1 << 16):
                data += chunk
                if len(data) > MAX_RESPONSE_BYTES or time.time() > ends:
                    raise Failed(f"{url.partition('?')[0]} is too large, or arrives too slowly.")
            following = response.links.get("next", {}).get("url")
            return Fetched(url, response.status_code, response.headers, bytes(data), following)
