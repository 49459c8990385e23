"""Servers on loopback that speak Slack's, DingTalk's and Feishu's protocols, as their documents describe them."""

import asyncio
import itertools
import json
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass

from aiohttp import WSMsgType, web

from tests.serving import eventually

HANG = "hang"
LOSE_RESPONSE = "lose the response"


@dataclass
class Call:
    name: str
    body: dict
    headers: dict
    at: float


class StandIn:
    def __init__(self, host="127.0.0.1"):
        self.calls, self.acknowledged, self.sockets, self.files = [], {}, [], {}
        self.faults = defaultdict(deque)
        self._stalled, self._tickets, self._ids = set(), set(), itertools.count(1)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.url = self._do(self._start(host))

    def _do(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(30)

    async def _start(self, host):
        app = web.Application()
        app.add_routes([web.get("/socket", self._socket), web.route("*", "/{name:.*}", self._http)])
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, host, 0).start()
        return f"http://{host}:{self._runner.addresses[0][1]}"

    def close(self):
        self._do(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _ticket(self):
        self._tickets.add(ticket := f"one-use-ticket-{next(self._ids)}")
        return ticket

    async def _socket(self, request):
        self._tickets.remove(request.query["ticket"])
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        await self.greet(socket)
        self.sockets.append((socket, request.transport))
        async for frame in socket:
            if frame.type is WSMsgType.PING and id(socket) not in self._stalled:
                await socket.pong(frame.data)
            elif frame.type is WSMsgType.TEXT:
                self.acknowledged[self.id_of(frame.json())] = frame.json()
            elif frame.type is WSMsgType.BINARY:
                self.take(frame.data)
        return socket

    async def greet(self, socket):
        pass

    async def _http(self, request):
        name, size = request.match_info["name"].rpartition("/")[2], len(await request.read())
        is_json = request.content_type == "application/json" and size
        body = await request.json() if is_json else dict(request.query) | dict(await request.post())
        self.calls.append(Call(name, body, dict(request.headers), time.monotonic()))
        fault = self.faults[name].popleft() if self.faults[name] else None
        if fault == HANG:
            await asyncio.sleep(600)
        if isinstance(fault, web.Response):
            return fault
        if name in self.files:
            return self.file(name, request)
        response = self.respond(name, body, request, size)
        if fault == LOSE_RESPONSE:
            request.transport.abort()
        return response

    def file(self, name, request):
        return web.Response(body=self.files[name])

    def named(self, name):
        return [call for call in self.calls if call.name == name]

    def wait_for_socket(self, count=1):
        eventually(lambda: len(self.sockets) >= count)

    def send(self, frame):
        self._do(self.sockets[-1][0].send_json(frame))

    def deliver(self, frame):
        """Returns once the frame is acknowledged."""
        self.send(frame)
        eventually(lambda: self.id_of(frame) in self.acknowledged)

    def drop(self):
        self._loop.call_soon_threadsafe(self.sockets[-1][1].abort)

    def stall(self):
        self._stalled.add(id(self.sockets[-1][0]))

    def replies(self, count):
        """The texts that the chat shows, once there are so many."""
        eventually(lambda: len(self.shown()) >= count)
        return self.shown()


class FakeSlack(StandIn):
    name, sends = "slack", "chat.postMessage"
    secrets = ("xoxb-1111-bot-token-of-the-tests", "xapp-1-app-token-of-the-tests")

    def __init__(self, host="127.0.0.1"):
        self.messages, self.asides = {}, []
        super().__init__(host)
        self.variables = {
            "SLACK_BOT_TOKEN": self.secrets[0],
            "SLACK_APP_TOKEN": self.secrets[1],
            "SLACK_API_URL": f"{self.url}/api",
        }

    async def greet(self, socket):
        await socket.send_json({"type": "hello", "num_connections": 1})

    def id_of(self, frame):
        return frame["envelope_id"]

    def _ts(self):
        return f"1790000000.{next(self._ids):06}"

    def file(self, name, request):
        if request.headers.get("Authorization") != f"Bearer {self.secrets[0]}":
            return web.Response(text="<html>Sign in</html>", content_type="text/html")
        return super().file(name, request)

    def respond(self, name, body, request, size):
        token = self.secrets[name == "apps.connections.open"]
        if request.headers.get("Authorization") != f"Bearer {token}":
            return self.error("invalid_auth")
        sections = [b["text"]["text"] for b in body.get("blocks", ()) if b["type"] == "section"]
        size = len(body.get("text", "").encode() if name == "chat.update" else body.get("text", ""))
        if size > 4000 or any(not 0 < len(s) <= 3000 for s in sections):
            return self.error("invalid_blocks")
        return web.json_response({"ok": True} | self._result(name, body))

    def _result(self, name, body):
        match name:
            case "auth.test":
                return {"user_id": "UBOT", "bot_id": "BBOT", "team_id": "T1"}
            case "apps.connections.open":
                return {"url": f"ws{self.url[4:]}/socket?ticket={self._ticket()}"}
            case "chat.postMessage":
                ts = self._ts()
                self.messages[ts] = body | {"ts": ts, "user": "UBOT", "bot_id": "BBOT"}
                return {"ts": ts}
            case "chat.update":
                self.messages[body["ts"]] |= body
            case "chat.delete":
                del self.messages[body["ts"]]
            case "chat.postEphemeral":
                self.asides.append(body)
            case "conversations.replies" | "conversations.history":
                posts = [m for m in self.messages.values() if m["channel"] == body["channel"]]
                if "ts" in body:
                    posts = [m for m in posts if body["ts"] in (m["ts"], m.get("thread_ts"))]
                return {"messages": posts[: int(body.get("limit", 100))]}
            case "files.info":
                return {"file": {"url_private": f"{self.url}/files/{body['file']}"}}
        return {}

    def error(self, code="channel_not_found"):
        return web.json_response({"ok": False, "error": code})

    def busy(self):
        return self.error("internal_error")

    def envelope(self, payload, kind="events_api", **extra):
        self.deliver(
            {"type": kind, "envelope_id": f"e{next(self._ids)}", "payload": payload} | extra
        )

    def event(self, event, **extra):
        payload = {"type": "event_callback", "team_id": "T1", "event_id": f"Ev{next(self._ids)}"}
        self.envelope(payload | {"event": event}, **extra)

    def post(self, text, person="U1", room="C1", thread=None, **extra):
        """Someone writes, and the bot hears of it."""
        event = {"type": "message", "channel": room, "user": person, "text": text, "ts": self._ts()}
        event |= {"channel_type": "im" if room[0] == "D" else "channel"} | extra
        event |= {"thread_ts": thread} if thread else {}
        self.messages[event["ts"]] = event
        self.event(event)
        return event

    def ask(self, text, person="U1", room="C1", **extra):
        return self.post(f"<@UBOT> {text}", person, room, **{"type": "app_mention"} | extra)

    def ask_with_file(self, name, data):
        self.files[name] = data
        file = {"id": "F1", "name": name, "url_private": f"{self.url}/files/{name}"}
        return self.ask("", files=[file])

    def ask_as_bot(self, text):
        self.ask(text, "U9", bot_id="B9")

    def again(self, event):
        self.event(event, retry_attempt=1, retry_reason="timeout")

    def say_goodbye(self):
        self.send({"type": "disconnect", "reason": "refresh_requested"})

    def react(self, ts, person, kind="reaction_added", room="C1"):
        item = {"type": "message", "channel": room, "ts": ts}
        event = {"type": kind, "user": person, "reaction": "white_check_mark", "item": item}
        self.event(event | {"event_ts": self._ts()})

    def press(self, post, action_id):
        (button,) = [b for b in post["blocks"][-1]["elements"] if b["action_id"] == action_id]
        body = {
            "type": "block_actions",
            "user": {"id": "U1"},
            "team": {"id": "T1"},
            "message": post,
        }
        action = button | {"action_ts": self._ts(), "block_id": "b"}
        self.envelope(
            body | {"channel": {"id": post["channel"]}, "actions": [action]}, "interactive"
        )

    @property
    def posts(self):
        return [post for post in list(self.messages.values()) if post.get("bot_id") == "BBOT"]

    def shown(self):
        return [post["text"] for post in self.posts]


class FakeDingTalk(StandIn):
    name, sends = "dingtalk", "sendBySession"
    secrets = ("client-secret-of-the-tests", "access-token-of-the-tests", "session-of-the-tests")

    def __init__(self, host="127.0.0.1"):
        self.posts = []
        super().__init__(host)
        self.variables = {
            "DINGTALK_CLIENT_ID": "dingabc",
            "DINGTALK_CLIENT_SECRET": self.secrets[0],
            "DINGTALK_OPENAPI_ENDPOINT": self.url,
        }

    def id_of(self, frame):
        return frame["headers"]["messageId"]

    def respond(self, name, body, request, size):
        match name:
            case "open" if (body["clientId"], body["clientSecret"]) == ("dingabc", self.secrets[0]):
                assert body["subscriptions"][0]["topic"] == "/v1.0/im/bot/messages/get"
                opened = {"endpoint": f"ws{self.url[4:]}/socket", "ticket": self._ticket()}
                return web.json_response(opened)
            case "accessToken" if body["appSecret"] == self.secrets[0]:
                return web.json_response({"accessToken": self.secrets[1], "expireIn": 7200})
            case "download" if request.headers["x-acs-dingtalk-access-token"] == self.secrets[1]:
                return web.json_response(
                    {"downloadUrl": f"{self.url}/files/{body['downloadCode']}"}
                )
            case "sendBySession" if size > 20_000:
                return self.error(460101)
            case "sendBySession":
                self.posts.append(body | {"room": request.query["room"]})
                return web.json_response({"errcode": 0, "errmsg": "ok"})
        return web.json_response({"code": "authFailed", "message": "鉴权失败"}, status=401)

    def error(self, code=300001):
        return web.json_response({"errcode": code, "errmsg": "failed"})

    def busy(self):
        return self.error(-1)

    def frame(self, kind, topic, data):
        headers = {
            "topic": topic,
            "messageId": f"f{next(self._ids)}",
            "contentType": "application/json",
        }
        frame = {"specVersion": "1.0", "type": kind, "headers": headers, "data": json.dumps(data)}
        self.deliver(frame)
        return self.acknowledged[headers["messageId"]]

    def ask(self, text, person="U1", room="C1", quoting=None, **extra):
        quote = {"isReplyMsg": True, "repliedMsg": quoting} if quoting else {}
        data = {
            "msgId": f"m{next(self._ids)}",
            "msgtype": "text",
            "conversationId": room,
            "conversationType": "1" if room[0] == "D" else "2",
            "senderId": f"$:opaque-{person}",
            "senderStaffId": person,
            "chatbotUserId": "$:bot",
            "robotCode": "dingabc",
            "sessionWebhook": f"{self.url}/robot/sendBySession?session={self.secrets[2]}&room={room}",
            "sessionWebhookExpiredTime": int(time.time() + 5400) * 1000,
        }
        data |= {} if text is None else {"text": {"content": f" {text}"} | quote}
        data |= (
            {} if room[0] == "D" else {"isInAtList": True, "conversationTitle": "用户群"}
        ) | extra
        self.again(data)
        return data

    def ask_with_file(self, name, data):
        self.files[name] = data
        pieces = [{"text": "@助手 "}, {"type": "picture", "downloadCode": name}]
        return self.ask(None, msgtype="richText", content={"richText": pieces})

    def ask_as_bot(self, text):
        self.ask(text, senderId="$:bot")

    def again(self, data):
        assert self.frame("CALLBACK", "/v1.0/im/bot/messages/get", data)["code"] == 200

    def say_goodbye(self):
        self.frame("SYSTEM", "disconnect", {"reason": "connection is expired"})

    def shown(self):
        return [post["markdown"]["text"] for post in self.posts]
