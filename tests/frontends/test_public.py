import re
from contextlib import closing, contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from assistant import InputError
from assistant.frontends.desk import Desk
from assistant.frontends.web.listening import address_of, listen
from assistant.frontends.web.public import check_public, run_public
from assistant.frontends.web.visitors import Visitors
from assistant.team.contributions import save_answer
from tests.bots.conftest import FIX, HANGS, PAGES
from tests.bots.test_process import assert_stops_cleanly, process
from tests.commands import run
from tests.frontends.browsing import HOSTILE
from tests.scripted import Scripted
from tests.sources.services import Service

PRIVATE = "The export stops with ZX-4411"
OPEN = {"loader/open.md": "Why is the loader slow?\n\nReply 1\n\nPass --turbo.\n"}


@contextmanager
def public(make, files=PAGES | OPEN, model=None, **options):
    desk = Desk(make(files, model, public={"sources": ["loader"]} | options))
    desk.warm_up()
    with (
        listen("127.0.0.1", 0) as listener,
        run_public(desk, listener),
        httpx.Client(base_url=address_of(listener), trust_env=False, timeout=60) as client,
    ):
        client.assistant = desk.assistant
        yield client


def ask(client, question, path="/api/ask", headers=None, **fields):
    return client.post(path, json={"question": question} | fields, headers=headers)


@pytest.mark.parametrize("path", ["/api/ask", "/api/ask/stream"])
def test_only_trusted_text_of_the_public_sources_shows(make, path):
    with public(make, model=Scripted(reply=f"Pass --invented. {FIX}")) as client:
        assert "pool_size=8" in (answered := ask(client, HANGS, path).text)
        others = [
            ask(client, q, path, sources=["lumen"]).text
            for q in (PRIVATE, "Why is the loader slow?")
        ]
    for unwanted in ("limit_a", "lumen", "--no-hang", "--turbo", "--invented"):
        assert unwanted not in answered + "".join(others)


def test_it_has_no_other_route_and_tells_nothing_of_the_server(make, tmp_path):
    with public(make) as client:
        for path in (
            "/team/gaps",
            "/team/login",
            "/api/report",
            "/api/search",
            "/openapi.json",
            "/config",
        ):
            assert {client.get(path).status_code, client.post(path).status_code} == {404}
        assert ask(client, "x" * 20_001).status_code == 413
        (tmp_path / "index/index.sqlite").write_bytes(b"not a database" * 500)
        failed = ask(client, HANGS)
        assert failed.status_code == 503 and str(tmp_path) not in failed.text


@pytest.mark.parametrize(("proxies", "last"), [([], 429), (["127.0.0.1"], 200)])
def test_each_visitor_has_a_limit_and_only_a_listed_proxy_says_who_it_is(make, proxies, last):
    with public(make, per_minute=2, proxies=proxies) as client:
        visitors = ["192.0.2.1", "192.0.2.1", "192.0.2.9, 192.0.2.1", "192.0.2.2"]
        responses = [ask(client, HANGS, headers={"X-Forwarded-For": who}) for who in visitors]
    assert [response.status_code for response in responses] == [200, 200, 429, last]
    assert 0 < int(responses[2].headers["Retry-After"]) <= 60


def test_one_ipv6_network_is_one_visitor():
    visitors = Visitors(1)
    waits = [visitors.wait_for(who) for who in ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1")]
    assert [bool(wait) for wait in waits] == [False, True, False]


def test_a_listed_site_embeds_the_widget_and_another_cannot(make, browser):
    files = PAGES | {
        "loader/h.txt": f"Question: ZX-77 fails\nReference answer: Set foo=1. {HOSTILE}\n"
    }
    with (
        closing(Service("127.0.0.2")) as docs,
        closing(Service("127.0.0.3")) as other,
        public(make, files, origins=[docs.url], per_minute=4) as client,
        browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context,
    ):
        server = str(client.base_url)
        policy = {
            "Content-Type": "text/html",
            "Content-Security-Policy": f"default-src 'none'; script-src {server}; connect-src {server}",
        }
        docs.files["/"] = other.files["/"] = (
            200,
            policy,
            f'<h1>Docs</h1><script src="{server}/widget.js" async></script>',
        )
        page = context.new_page()

        def send(question):
            page.get_by_role("textbox").fill(question)
            page.keyboard.press("Enter")

        page.goto(docs.url)
        page.get_by_role("button", name="Ask a question").click()
        send(HANGS)
        page.locator(".cite").click()
        expect(page.locator("details[open]")).to_contain_text("pool is too small")
        page.get_by_role("button", name="Copy").click()
        assert page.evaluate("navigator.clipboard.readText()") == "pool_size=8"
        page.get_by_role("button", name="Not helpful").click()
        expect(page.locator("[aria-pressed=true]")).to_have_text("Not helpful")
        page.reload()
        for question, shown in [
            ("ZX-77 fails", "<script>"),
            (PRIVATE, "Not found"),
            ("thanks", "welcome|Understood"),
        ]:
            send(question)
            expect(page.locator(".reply").last).to_contain_text(re.compile(shown))
        send("One too many")
        expect(page.get_by_role("alert")).to_contain_text("many questions")
        expect(page.get_by_role("textbox")).to_have_value("One too many")
        assert page.evaluate("window.hacked") is None and page.locator(".reply").count() == 4
        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name="Ask a question")).to_be_focused()
        page.goto(other.url)
        page.get_by_role("button", name="Ask a question").click()
        send(HANGS)
        expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
        assert ask(client, HANGS, headers={"Origin": other.url}).status_code == 403
        assert {gap.front_end for gap in client.assistant.ledger.unmet(9)} == {"widget"}


def test_the_command_needs_a_list_of_sources_and_then_no_login(make, tmp_path):
    make(PAGES)
    refused = run(
        "serve", "--public", "--port", "0", "--model", "none", ASSISTANT_WORKSPACE=tmp_path
    )
    assert refused.returncode == 1 and "Nothing is public yet" in refused.stderr
    (tmp_path / "assistant.toml").write_text('[public]\nsources = ["loader", "team"]\n')
    with process(tmp_path, "serve", "--port", "0", "--public-port", "0") as server:
        _, outside, inside = (server.stdout.readline().split()[-1] for _ in range(3))
        answers = [
            httpx.post(f"{url}api/ask", json={"question": PRIVATE}, timeout=60).text
            for url in (outside, inside)
        ]
        assert ["limit_a" in answer for answer in answers] == [False, True]
        assert_stops_cleanly(server)


def test_neither_a_loose_name_nor_a_limited_rooms_answer_makes_anything_public(make, tmp_path):
    listed = [{"path": "corpus/loader"}, {"path": "corpus/lumen"}]
    loose = make(
        PAGES | {"lumen/docs/a.md": "Set `secret=1`."}, sources=listed, public={"sources": ["docs"]}
    )
    with pytest.raises(InputError, match="lumen/docs"):
        check_public(loose)
    with public(make, sources=["team"]) as client:
        for folder, code in (("", "ZX-1001"), ("slack-0123abcd", "ZX-2002")):
            save_answer(
                client.assistant.settings, f"{code} fails", f"Set `fix_{code}`.", folder=folder
            )
        assert [
            "fix_" + code in ask(client, f"{code} fails").text for code in ("ZX-1001", "ZX-2002")
        ] == [True, False]
