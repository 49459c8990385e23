"""The real server on a loopback port, in a thread of the test's process."""

import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from assistant.frontends.desk import Desk
from assistant.frontends.web.access import Access
from assistant.frontends.web.server import listen, make_app, make_server


@dataclass
class Served:
    url: str
    token: str
    desk: Desk
    visitor: httpx.Client
    maintainer: httpx.Client

    def ask(self, question):
        return self.visitor.post("/api/ask", json={"question": question}).json()


def eventually(condition, seconds=60):
    ends = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < ends, "it never came true"
        time.sleep(0.05)


@contextmanager
def serving(assistant, uploads, port=0):
    desk, access = Desk(assistant), Access(assistant.settings, "127.0.0.1")
    desk.warm_up()
    server = make_server(make_app(desk, access, uploads))
    with listen("127.0.0.1", port) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: server.started)
        options = {"base_url": url, "timeout": 120, "trust_env": False}
        bearer = {"Authorization": f"Bearer {access.token}"}
        with (
            httpx.Client(**options) as visitor,
            httpx.Client(**options, headers=bearer) as maintainer,
        ):
            try:
                yield Served(url, access.token, desk, visitor, maintainer)
            finally:
                server.should_exit = True
                thread.join(20)
