"""Stops and records any use of an address that is not loopback, whoever catches the error.

`python -m tests.loopback ARGUMENTS` runs the command under the same guard.
"""

import ipaddress
import sys
from contextlib import contextmanager, suppress

_watchers = []


def _audit(event, arguments):
    if not _watchers:
        return
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event == "socket.getaddrinfo":
        host = arguments[0].decode() if isinstance(arguments[0], bytes) else arguments[0]
    else:
        return
    with suppress(ValueError):
        if host in (None, "localhost") or ipaddress.ip_address(host).is_loopback:
            return
    _watchers[-1].append(host)
    print(f"NOT LOOPBACK: {host}", file=sys.stderr)
    raise OSError(f"{host} is not loopback")


sys.addaudithook(_audit)


@contextmanager
def only():
    _watchers.append([])
    try:
        yield _watchers[-1]
    finally:
        _watchers.pop()


if __name__ == "__main__":
    from assistant.frontends.cli import main

    with only():
        main()
