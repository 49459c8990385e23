"""Servers on loopback that follow the published APIs of GitHub and Discourse, and a docs site."""

import hashlib
import json
import re
import threading
import time
from collections import defaultdict, deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

CUT = "cut short"


class Service:
    def __init__(self, host="127.0.0.1"):
        self.requests, self.faults, self.files = [], defaultdict(deque), {}
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                service.handle(self)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((host, 0), Handler)
        self.url = f"http://{host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def handle(self, request):
        address = urlsplit(request.path)
        sent = request.rfile.read(int(request.headers.get("Content-Length") or 0))
        query = json.loads(sent) if sent else parse_qs(address.query)
        fault = self.faults[address.path].popleft() if self.faults[address.path] else None
        status, headers, body = (
            fault
            if isinstance(fault, tuple)
            else self.respond(address.path, query, request.headers)
        )
        data = (
            body
            if isinstance(body, bytes)
            else (body if isinstance(body, str) else json.dumps(body)).encode()
        )
        tag = f'"{hashlib.sha256(data).hexdigest()}"'
        if status == 200 and request.headers.get("If-None-Match") == tag:
            status, data = 304, b""
        self.requests.append((address.path, status, dict(request.headers), time.monotonic()))
        request.send_response(status)
        for name, value in ({"ETag": tag, "Content-Length": len(data)} | headers).items():
            request.send_header(name, str(value))
        request.end_headers()
        request.wfile.write(data[: len(data) // 2] if fault == CUT else data)

    def respond(self, path, query, headers):
        found = self.files.get(path, (404, {}, "missing"))
        return found if isinstance(found, tuple) else (200, {"Content-Type": "text/html"}, found)

    def sent(self):
        """The paths whose content was sent since the last call."""
        paths = [path for path, status, *_ in self.requests if status == 200]
        self.requests.clear()
        return paths


class GitHub(Service):
    token, issues_path = "ghp_tokenOfTheTests0123456789", "/api/v3/repos/acme/loader/issues"

    def __init__(self):
        super().__init__()
        self.issues, self.comments, self.discussions, self._clock = {}, defaultdict(list), {}, 0

    def now(self):
        self._clock += 1
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_790_000_000 + self._clock))

    def post(self, number, body, login, role):
        return {
            "body": body,
            "user": {"login": login, "type": "User"},
            "author_association": role,
            "created_at": (now := self.now()),
            "updated_at": now,
            "html_url": f"https://github.example/acme/loader/issues/{number}",
            "issue_url": f"{self.url}{self.issues_path}/{number}",
        }

    def open(self, number, title, *replies, role="MEMBER", **extra):
        self.comments[number] = [self.post(number, reply, "ada", role) for reply in replies]
        fields = {"number": number, "title": title, "comments": len(replies)} | extra
        self.issues[number] = self.post(number, title, "asker", "NONE") | fields

    def discuss(self, number, title, replies, answer):
        def comment(n, body):
            fields = {"id": f"{number}-{n}", "body": body, "isAnswer": body == answer}
            return fields | {"author": {"login": f"user{n}"}, "authorAssociation": "NONE"}

        nested = [comment(n, body) for n, body in enumerate([*replies, answer], 1)]
        self.discussions[number] = {
            "number": number,
            "title": title,
            "body": title,
            "author": {"login": "asker"},
            "updatedAt": self.now(),
            "answer": {"id": nested[-1]["id"]},
            "comments": [comment(0, "Same here.") | {"replies": nested}],
        }

    def respond(self, path, query, headers):
        if path in self.files:
            return super().respond(path, query, headers)
        if "/repos/acme/old/" in path:
            return (
                301,
                {"Location": f"{path.replace('/old/', '/loader/')}?{urlencode(query, doseq=True)}"},
                {},
            )
        if path == "/api/graphql":
            is_known = headers.get("Authorization") == f"Bearer {self.token}"
            return (200, {}, {"data": self.graph(**query)}) if is_known else (401, {}, {})
        match (
            path.removeprefix(self.issues_path).split("/")[1:]
            if path.startswith(self.issues_path)
            else None
        ):
            case []:
                return self.page(path, query, list(self.issues.values()))
            case ["comments"]:
                every = [c for own in self.comments.values() for c in own]
                recent = [c for c in every if c["updated_at"] >= query.get("since", [""])[0]]
                return self.page(path, query, sorted(recent, key=lambda c: c["updated_at"])[::-1])
            case [number, "comments"] if int(number) in self.issues:
                return self.page(path, query, self.comments[int(number)])
            case [number] if int(number) in self.issues:
                return 200, {}, self.issues[int(number)]
        return 404, {}, {"message": "Not Found"}

    def page(self, path, query, items):
        size, page = int(query.get("per_page", [30])[0]), int(query.get("page", [1])[0])
        following = f"{self.url}{path}?{urlencode(query | {'page': page + 1}, doseq=True)}"
        headers = {"Link": f'<{following}>; rel="next"'} if items[page * size :] else {}
        return 200, headers, items[(page - 1) * size : page * size]

    def graph(self, query, variables):
        def connection(items, after=None):
            start = int(after or 0)  # Two at a time, so that every list has pages.
            info = {"hasNextPage": bool(items[start + 2 :]), "endCursor": str(start + 2)}
            return {"nodes": items[start : start + 2], "pageInfo": info}

        after = variables.get("after")
        if "discussions(" in query:
            listed = [d | {"comments": {"totalCount": 1}} for d in self.discussions.values()]
            return {"repository": {"discussions": connection(listed, after)}}
        if "discussion(" in query:
            own = self.discussions[variables["number"]]
            comments = [c | {"replies": connection(c["replies"])} for c in own["comments"]]
            shown = {key: value for key, value in own.items() if re.search(rf"\b{key}\b", query)}
            return {"repository": {"discussion": shown | {"comments": connection(comments, after)}}}
        own = self.discussions[int(variables["id"].split("-")[0])]
        return {"node": {"replies": connection(own["comments"][0]["replies"], after)}}


class Discourse(Service):
    def __init__(self):
        super().__init__()
        self.topics = {}

    def open(self, number, title, replies, solution=None):
        texts = [title, *replies, *filter(None, [solution])]
        posts = [
            {
                "id": number * 1000 + n,
                "post_number": n,
                "username": f"user{n}",
                "cooked": f"<p>{text}</p>",
            }
            | {"accepted_answer": text == solution}
            for n, text in enumerate(texts, 1)
        ]
        facts = {
            "posts_count": len(posts),
            "has_accepted_answer": bool(solution),
            "bumped_at": "2026-01-01",
        }
        self.topics[number] = (
            {"id": number, "title": title, "slug": "topic", "category_id": 5} | facts,
            posts,
        )

    def respond(self, path, query, headers):
        if path in ("/latest.json", "/c/help/5.json"):
            start, listed = 2 * int(query["page"][0]), [topic for topic, _ in self.topics.values()]
            more = {"more_topics_url": "/latest?page=1"} if listed[start + 2 :] else {}
            return 200, {}, {"topic_list": {"topics": listed[start : start + 2]} | more}
        found = re.fullmatch(r"/t/(\d+)(/posts)?\.json", path)
        if not (found and int(found[1]) in self.topics):
            return 404, {}, {"errors": ["not found"]}
        topic, posts = self.topics[int(found[1])]
        if found[2]:
            return (
                200,
                {},
                {
                    "post_stream": {
                        "posts": [p for p in posts if str(p["id"]) in query["post_ids[]"]]
                    }
                },
            )
        return (
            200,
            {},
            topic | {"post_stream": {"posts": posts[:20], "stream": [p["id"] for p in posts]}},
        )
