"""A server on loopback that speaks Feishu's protocol, with the SDK's own frames."""

import json
import time

from aiohttp import web

from tests.bots.stand_ins import StandIn
from tests.serving import eventually


def frame_class():
    from lark_oapi.ws.pb.pbbp2_pb2 import Frame  # It takes seconds, which other tests are spared.

    return Frame


class FakeFeishu(StandIn):
    name, sends = "feishu", "reply"
    secrets = ("app-secret-of-the-tests", "t-tenant-token-of-the-tests")

    def __init__(self, host="127.0.0.1"):
        self.posts, self.messages, self.pings = {}, {}, 0
        super().__init__(host)
        self.variables = {
            "FEISHU_APP_ID": "cli_abc",
            "FEISHU_APP_SECRET": self.secrets[0],
            "FEISHU_API_URL": self.url,
        }

    def respond(self, name, body, request, size):
        if name == "internal" and body == {"app_id": "cli_abc", "app_secret": self.secrets[0]}:
            return self.ok(tenant_access_token=self.secrets[1], expire=7200)
        if name == "endpoint" and body["AppSecret"] == self.secrets[0]:
            query = f"device_id=1&service_id=7&ticket={self._ticket()}"
            return self.ok(data={"URL": f"ws{self.url[4:]}/socket?{query}"})
        if request.headers.get("Authorization") != f"Bearer {self.secrets[1]}":
            return self.error(10014 if name == "internal" else 99991663)
        if size > 30_000:
            return self.error(230025)
        match request.method, name:
            case "GET", "info":
                return self.ok(bot={"open_id": "ou_bot"})
            case "POST", "reply":
                self.posts.setdefault(sent := f"om_{body['uuid']}", body)
                return self.ok(data={"message_id": sent})
            case "PUT", _ if name in self.posts:
                self.posts[name] = body
                return self.ok()
            case "DELETE", _ if self.posts.pop(name, None):
                return self.ok()
            case "GET", _ if name in self.messages:
                return self.ok(data={"items": [self.messages[name]]})
        return self.error()

    def file(self, name, request):
        assert request.headers["Authorization"] == f"Bearer {self.secrets[1]}"
        return super().file(name, request)

    def ok(self, **fields):
        return web.json_response({"code": 0, "msg": "ok"} | fields)

    def error(self, code=230002):
        return web.json_response({"code": code, "msg": "failed"}, status=400)

    def busy(self):
        return self.error(230020)

    def take(self, data):
        frame = frame_class().FromString(data)
        headers = {header.key: header.value for header in frame.headers}
        if headers["type"] == "ping":
            self.pings += frame.service == 7
        else:
            self.acknowledged[headers["message_id"]] = json.loads(frame.payload)

    def again(self, event, pieces=1):
        name = f"f{next(self._ids)}"
        header = {"event_id": name, "event_type": "im.message.receive_v1", "token": ""}
        payload = json.dumps({"schema": "2.0", "header": header, "event": event}).encode()
        step = len(payload) // pieces + 1
        for n in range(pieces):
            frame = frame_class()(SeqID=0, LogID=0, service=7, method=1)
            frame.payload = payload[n * step : (n + 1) * step]
            fields = {
                "type": "event",
                "message_id": name,
                "trace_id": name,
                "sum": pieces,
                "seq": n,
            }
            for key, value in fields.items():
                frame.headers.add(key=key, value=str(value))
            self._do(self.sockets[-1][0].send_bytes(frame.SerializeToString()))
        eventually(lambda: name in self.acknowledged)
        assert self.acknowledged[name]["code"] == 200

    def write(self, text, sender="user"):
        """A message that the bot does not hear of. Returns its id."""
        name, content = f"om_{next(self._ids)}", json.dumps({"text": text})
        self.messages[name] = {
            "message_id": name,
            "sender": {"sender_type": sender},
            "body": {"content": content},
        }
        return name

    def ask(self, text, person="U1", room="C1", sender="user", pieces=1, **extra):
        message = {
            "message_id": f"om_{next(self._ids)}",
            "create_time": str(int(time.time() * 1000)),
            "chat_id": room,
            "chat_type": "p2p" if room[0] == "D" else "group",
            "message_type": "text",
            "content": json.dumps({"text": f"@_user_1 {text}"}),
            "mentions": [{"key": "@_user_1", "id": {"open_id": "ou_bot"}, "name": "助手"}],
        }
        event = {
            "sender": {"sender_id": {"open_id": person}, "sender_type": sender},
            "message": message | extra,
        }
        self.again(event, pieces)
        return event

    def ask_with_file(self, name, data):
        self.files[name] = data
        post = {
            "title": "",
            "content": [
                [{"tag": "at", "user_id": "@_user_1"}],
                [{"tag": "img", "image_key": name}],
            ],
        }
        if name.endswith(".png"):
            return self.ask("", message_type="post", content=json.dumps(post))
        content = json.dumps({"file_key": name, "file_name": name})
        return self.ask("", room="D1", message_type="file", content=content, mentions=[])

    def ask_as_bot(self, text):
        self.ask(text, "U9", sender="bot")

    def say_goodbye(self):
        self._do(self.sockets[-1][0].close())

    def elements(self):
        posts = (
            json.loads(post["content"])["zh_cn"]["content"] for post in list(self.posts.values())
        )
        return [[element for row in rows for element in row] for rows in posts]

    def shown(self):
        forms = {
            "text": "{text}",
            "a": "[{text}]({href})",
            "at": "@{user_id}",
            "code_block": "\n```\n{text}\n```\n",
        }
        return ["".join(forms[e["tag"]].format(**e) for e in post) for post in self.elements()]
