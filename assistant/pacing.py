"""How long a server has asked its caller to wait."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

_UNTOLD_PAUSE = 30
_NAMES = ("retry-after", "x-ogw-ratelimit-reset")  # The second is Feishu's.


def retry_after(headers: Mapping[str, Any]) -> float:
    told = str(next((value for name, value in headers.items() if name.lower() in _NAMES), ""))
    if told.strip().isdigit():
        return max(float(told), 1)
    with suppress(ValueError):
        return max(parsedate_to_datetime(told).timestamp() - time.time(), 1)
    return _UNTOLD_PAUSE
