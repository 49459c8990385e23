"""HTTP for the adapters: timeouts, rate limits, and errors that name no token or address."""

import logging
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import requests

from assistant.errors import InputError
from assistant.frontends.bots.platform import Later, Refused
from assistant.pacing import retry_after as retry_after
from assistant.reading.limits import MAX_ATTACHMENT_BYTES
from assistant.text.secrets import MASK, mask_secrets

log = logging.getLogger(__name__)


class NoResponse(Later):
    """The request went out, so it may have taken effect."""


def credential(variable: str, where: str) -> str:
    value = os.environ.get(variable, "").strip().strip("\"'")
    if not value:
        raise InputError(f"{variable} is not set. Set it to {where}.")
    if not re.fullmatch(r"[!-~]+", value):
        raise InputError(f"{variable} holds a space or a stray character. Set it to {where}.")
    return value


def is_own_host(url: str, domain: str, endpoint: str) -> bool:
    """The platform's domain over TLS, or the host that the operator set as its endpoint."""
    if not re.fullmatch(r"https?://[\w.-]+(?::\d+)?(?:/\S*)?", url, re.A):
        return False
    address, own = urlsplit(url), urlsplit(endpoint)
    in_domain = address.scheme == "https" and f".{address.hostname}".endswith(f".{domain}")
    return in_domain or (address.scheme, address.hostname) == (own.scheme, own.hostname)


class Pauses:
    """Once the platform has said to wait, no worker makes that call."""

    def __init__(self) -> None:
        self._until: dict[str, float] = {}

    @contextmanager
    def heeded(self, call: str) -> Iterator[None]:
        if (left := self._until.get(call, 0) - time.monotonic()) > 0:
            raise Later("The platform has asked for a pause.", left)
        try:
            yield
        except Later as later:
            if later.seconds:
                self._until[call] = time.monotonic() + later.seconds
            raise


@contextmanager
def request(
    platform: str, method: str, url: str, timeout: float, **options: Any
) -> Iterator[requests.Response]:
    """A response that is neither a rate limit nor a server's error. Only a GET is redirected."""
    try:
        with requests.request(
            method, url, timeout=timeout, stream=True, allow_redirects=method == "GET", **options
        ) as response:
            if response.status_code == 429:
                raise Later(f"{platform} is limiting calls.", retry_after(response.headers))
            if response.status_code >= 500:
                raise Later(f"{platform} answered {response.status_code}.")
            yield response
    except requests.ReadTimeout:
        raise NoResponse(f"{platform} cannot be reached: it did not respond in time.") from None
    except requests.RequestException as error:  # Its text has the address, and so the session.
        raise Later(f"{platform} cannot be reached ({type(error).__name__}).") from None


def fetch(platform: str, url: str, timeout: float, headers: Mapping[str, str]) -> tuple[bytes, str]:
    """A file and its type. requests drops the token if it is redirected to another host."""
    data, ends = bytearray(), time.monotonic() + 4 * timeout
    with request(platform, "GET", url, timeout, headers=headers) as response:
        if not response.ok:
            raise Refused(f"{platform} answered {response.status_code} to a download.")
        for chunk in response.iter_content(1 << 14):
            data += chunk
            if len(data) > MAX_ATTACHMENT_BYTES or time.monotonic() > ends:
                raise Refused("The file is too large, or arrives too slowly.")
        return bytes(data), response.headers.get("Content-Type", "")


def sdk_logger(platform: str, secrets: Sequence[str]) -> logging.Logger:
    """Passes on an SDK's errors as single lines, without the tokens and tickets in them."""

    class Masking(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            line = re.sub(r"(?<=\?)\S+", MASK, " ".join(record.getMessage().split()))
            for secret in secrets:
                line = line.replace(secret, MASK)
            log.warning("%s: %s", platform, mask_secrets(line)[:300])

    logger = logging.Logger(platform, logging.ERROR)
    logger.addHandler(Masking())
    return logger
