"""Limits how often each anonymous visitor may ask."""

import ipaddress
import math
import time
from collections import OrderedDict, deque
from contextlib import suppress

_MINUTE = 60


class Visitors:
    """For one event loop, so it needs no lock."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._asked: OrderedDict[str, deque[float]] = OrderedDict()

    def wait_for(self, address: str) -> int:
        """0 if the visitor may go on, which then counts; else the seconds until they may."""
        now, visitor = time.monotonic(), _network_of(address)
        while self._asked and next(iter(self._asked.values()))[-1] <= now - _MINUTE:
            self._asked.popitem(last=False)
        times = self._asked.setdefault(visitor, deque(maxlen=self._per_minute))
        if len(times) == self._per_minute and times[0] > now - _MINUTE:
            return math.ceil(times[0] + _MINUTE - now)
        times.append(now)
        self._asked.move_to_end(visitor)
        return 0


def _network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    with suppress(ValueError):
        parsed = ipaddress.IPv6Address(address)
        return str(parsed.ipv4_mapped or ipaddress.IPv6Network((parsed, 64), strict=False))
    return address
