import gzip
import time
from contextlib import closing

import pytest

from assistant import InputError, Source, Status
from assistant.sources.choosing import source_at
from tests.bots.test_process import process
from tests.commands import run
from tests.serving import eventually
from tests.sources.services import CUT, Discourse, GitHub, Service

HANGS, FIX = "Why does the loader hang on start?", "Set `pool_size=8` and restart it."
EXPORT, LIMIT = "The export stops with ZX-4411", "Set `limit_a=1` in the config."


@pytest.fixture
def github():
    with closing(GitHub()) as service:
        service.open(1, HANGS, FIX)
        yield service


@pytest.fixture
def forum(monkeypatch):
    monkeypatch.setattr("assistant.sources.live.discourse._PAUSE", 0)
    with closing(Discourse()) as service:
        yield service


@pytest.fixture
def stranger():
    with closing(Service("127.0.0.2")) as service:
        yield service
        assert service.requests == []


def issues_of(github, **fields):
    return source_at(f"{github.url}/acme/loader/issues", **fields)


def test_issues_are_paged_and_then_only_what_changed_is_fetched(assistant, github):
    for number in range(2, 103):
        github.open(number, "A change", "Looks good.", pull_request={})
    github.open(103, EXPORT, *["Could you post the log?"] * 101, LIMIT)
    assistant.add(issues_of(github))
    answer = assistant.ask(EXPORT)
    assert "limit_a=1" in answer.text and answer.citations[0].url.endswith("/issues/103")
    github.sent()
    assert assistant.sync().read == 0 and set(github.sent()) <= {f"{github.issues_path}/comments"}
    github.comments[1][0] |= {"body": FIX.replace("8", "16"), "updated_at": github.now()}
    del github.issues[103]
    report = assistant.sync()
    assert (report.read, report.removed, report.unreachable) == (1, 1, {})
    assert (
        "pool_size=16" in assistant.ask(HANGS).text and "limit_a" not in assistant.ask(EXPORT).text
    )


def test_discussions_need_the_token_which_is_stored_nowhere(assistant, github, monkeypatch, caplog):
    for number in (2, 3):
        github.discuss(number, f"Idea {number}", [], "Use `ideas add`.")
    github.discuss(4, EXPORT, ["Pass `--turbo`."] * 4, LIMIT)
    monkeypatch.setenv("GITHUB_TOKEN", github.token)  # That is for github.com, not for this host.
    assistant.add(source_at(f"{github.url}/acme/loader", service="github"))
    assert "need a token" in caplog.text and github.token not in str(github.requests)
    monkeypatch.setenv("GITHUB_API_URL", f"{github.url}/api/v3")
    assistant.sync()
    assert "limit_a=1" in (text := assistant.ask(EXPORT).text) and "turbo" not in text
    del github.discussions[4]
    assert assistant.sync().removed == 1
    stored = b"".join(
        p.read_bytes() for p in assistant.settings.workspace.rglob("*") if p.is_file()
    )
    assert github.token.encode() not in stored + caplog.text.encode()


def test_a_token_follows_no_link_or_redirect_to_another_host(
    assistant, github, stranger, monkeypatch
):
    monkeypatch.setenv("OWN_TOKEN", github.token)
    assistant.add(issues_of(github, token_variable="OWN_TOKEN"))
    assert github.token in str(github.requests)
    for fault in [
        (200, {"Link": f'<{stranger.url}/next>; rel="next"'}, []),
        (302, {"Location": stranger.url}, ""),
    ]:
        github.faults[github.issues_path].append(fault)
        assert "leads on to" in assistant.sync().unreachable["loader-issues"]
    assert "pool_size=8" in assistant.ask(HANGS).text


@pytest.mark.parametrize(
    "faults",
    [
        [(500, {}, "")] * 3,
        [CUT] * 3,
        [(404, {}, {})],
        [(200, {}, "<html>Sign in")],
        [(200, {}, {"a": 1})],
    ],
)
def test_a_fetch_that_fails_or_is_cut_short_keeps_the_last_good_copy(assistant, github, faults):
    assistant.add(issues_of(github))
    github.open(1, HANGS, FIX.replace("8", "16"))
    github.faults[f"{github.issues_path}/1/comments"] += faults
    assert list(assistant.sync().unreachable) == ["loader-issues"]
    assert "pool_size=8" in assistant.ask(HANGS).text
    assert not assistant.sync().unreachable and "pool_size=16" in assistant.ask(HANGS).text


def test_a_short_pause_is_waited_out_and_a_long_one_is_kept_to_by_later_syncs(assistant, github):
    github.faults[github.issues_path].append((429, {"Retry-After": 2}, {}))
    assistant.add(issues_of(github))
    refused, accepted = [at for path, *_, at in github.requests if path == github.issues_path]
    assert accepted >= refused + 2
    spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3000}
    github.faults[github.issues_path].append((403, spent, {}))
    assert "no more requests until" in assistant.sync().unreachable["loader-issues"]
    github.sent()
    assert assistant.sync().unreachable and github.requests == []
    assert "pool_size=8" in assistant.ask(HANGS).text


def test_a_tracker_with_no_maintainer_in_sight_says_why(assistant, github, caplog):
    github.open(1, HANGS, FIX, role="CONTRIBUTOR")
    assistant.add(issues_of(github))
    assert (
        "membership is private" in caplog.text and assistant.ask(HANGS).status is Status.UNCONFIRMED
    )
    caplog.clear()
    assistant.add(issues_of(github, maintainers=["ada"]))
    assert "private" not in caplog.text and "pool_size=8" in assistant.ask(HANGS).text


@pytest.mark.parametrize("place", ["", "/c/help/5"])
def test_a_forum_is_paged_and_follows_solutions_and_deletions(assistant, forum, place):
    forum.open(1, HANGS, ["Pass --no-lock."] * 45, FIX)
    forum.open(2, "Welcome", [])
    forum.open(3, EXPORT, [LIMIT])
    assistant.add(source_at(forum.url + place, service="discourse"))
    answer = assistant.ask(HANGS)
    assert "pool_size=8" in answer.text and answer.citations[0].url == f"{forum.url}/t/topic/1/47"
    assert assistant.ask(EXPORT).status is Status.UNCONFIRMED
    forum.open(3, EXPORT, [], LIMIT)
    forum.sent()
    assistant.sync()
    assert [path for path in forum.sent() if path.startswith("/t/")] == ["/t/3.json"]
    del forum.topics[1]
    assistant.sync()
    assert (
        "limit_a=1" in assistant.ask(EXPORT).text and "pool_size" not in assistant.ask(HANGS).text
    )


def page(question, fix, head=""):
    return f'<html><head>{head}</head><body><main><h1>FAQ</h1><h2 id="q">{question}</h2><p>{fix}</p></main></body></html>'


def sitemap(*entries, kind="urlset"):
    tag = "url" if kind == "urlset" else "sitemap"
    rows = (f"<{tag}><loc>{url}</loc><lastmod>{day}</lastmod></{tag}>" for url, day in entries)
    return f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(rows)}</{kind}>'


@pytest.fixture
def site(stranger):
    with closing(Service()) as service:
        hidden = page("What is the secret plan?", "It is Nightjar.")
        paths = ("docs/private/plan", "blog/plan", "docs/away", "docs/shy", "docs/%2e%2e/%2e%2e/up")
        service.others = [(f"{service.url}/{path}", "") for path in paths] + [
            (f"{stranger.url}/docs/a", "")
        ]
        service.files = {
            "/robots.txt": "User-agent: *\nDisallow: /docs/priv*\n",
            "/docs/sitemap.xml": sitemap(
                (f"{service.url}/docs/more.xml.gz", ""), kind="sitemapindex"
            ),
            "/docs/hang/": page(HANGS, FIX),
            "/docs/export": page(EXPORT, LIMIT),
            "/docs/away": (301, {"Location": f"{stranger.url}/docs/a"}, ""),
            "/docs/shy": page(
                "What is the secret plan?",
                "It is Nightjar.",
                '<meta name="robots" content="noindex">',
            ),
            "/docs/private/plan": hidden,
            "/blog/plan": hidden,
        }
        list_pages(service, ("hang/", "2026-01-01"), ("export", ""))
        yield service


def list_pages(site, *pages):
    entries = [(f"{site.url}/docs/{path}", day) for path, day in pages]
    site.files["/docs/more.xml.gz"] = gzip.compress(sitemap(*entries, *site.others).encode())


def test_a_crawl_stays_on_its_site_obeys_robots_and_links_to_the_pages(assistant, site):
    assistant.add(source_at(f"{site.url}/docs", service="sitemap"))
    assert assistant.ask(HANGS).citations[0].url == f"{site.url}/docs/hang/#q"
    assert "Nightjar" not in str(assistant.passages())
    assert not [path for path, *_ in site.requests if "plan" in path or path == "/up"]
    site.sent()
    assert assistant.sync().read == 0 and not {"/docs/hang/", "/docs/export"} & {*site.sent()}
    site.files["/docs/export"] = page(EXPORT, LIMIT.replace("1", "2"))
    list_pages(site, ("export", ""))
    assert assistant.sync().removed == 1 and "limit_a=2" in assistant.ask(EXPORT).text


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        ("/robots.txt", (503, {}, "")),
        ("/docs/more.xml.gz", (200, {}, "<urlset><url><loc>")),
        ("/docs/more.xml.gz", (200, {}, sitemap())),
        ("/docs/export", (500, {}, "")),
    ],
)
def test_a_site_that_fails_loses_no_page(assistant, site, path, fault):
    assistant.add(source_at(f"{site.url}/docs/sitemap.xml"))
    site.files[path] = fault
    report = assistant.sync()
    assert report.unreachable and report.contents.files == 2


def test_a_site_past_the_limit_or_a_wrong_address_is_refused_and_not_listed(
    assistant, site, monkeypatch
):
    monkeypatch.setattr("assistant.sources.live.sitemap.MAX_PAGES", 1)
    for source, cause in [
        (Source(sitemap=f"{site.url}/docs"), "over 1 pages"),
        (Source(discourse=site.url), "answered 404"),
        (Source(github=f"{site.url}/acme/loader"), "answered 404"),
    ]:
        with pytest.raises(InputError, match=cause):
            assistant.add(source)
    assert [source.name for source in assistant.settings.listed_sources()] == [""]


def test_a_server_keeps_its_sources_fresh_by_itself(assistant, github):
    workspace = assistant.settings.workspace
    assert (
        run("add", f"{github.url}/acme/loader/issues", ASSISTANT_WORKSPACE=workspace).returncode
        == 0
    )
    assert (
        "with its unit" in run("serve", "--sync-every", "60", ASSISTANT_WORKSPACE=workspace).stderr
    )
    with process(workspace, "serve", "--port", "0", "--sync-every", "1s") as server:
        server.stdout.readline()
        github.open(2, EXPORT, LIMIT)
        eventually(lambda: "limit_a=1" in assistant.ask(EXPORT).text)
    run("remove", "loader-issues", ASSISTANT_WORKSPACE=workspace)
    assert not (workspace / ".sources/loader-issues").exists()


def test_a_renamed_repository_keeps_its_issues(assistant, github):
    assistant.add(source_at(f"{github.url}/acme/old/issues"))
    github.comments[1][0] |= {"body": FIX.replace("8", "16"), "updated_at": github.now()}
    assistant.sync()
    assert "pool_size=16" in assistant.ask(HANGS).text


def test_a_token_ends_the_wait_and_issues_may_be_turned_off(assistant, github, monkeypatch):
    github.discuss(4, EXPORT, [], LIMIT)
    assistant.add(source_at(f"{github.url}/acme/loader", service="github"))
    spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3000}
    github.faults[github.issues_path].append((403, spent, {}))
    assert assistant.sync().unreachable
    monkeypatch.setenv("GITHUB_TOKEN", github.token)
    monkeypatch.setenv("GITHUB_API_URL", f"{github.url}/api/v3")
    github.files[f"{github.issues_path}/comments"] = 404, {}, {}
    github.files["/api/v3/repos/acme/loader"] = 200, {}, {"has_issues": False}
    assert not assistant.sync().unreachable and "limit_a=1" in assistant.ask(EXPORT).text


def test_a_firewalls_refusal_drops_no_topic(assistant, forum):
    forum.open(1, HANGS, [], FIX)
    assistant.add(Source(discourse=forum.url))
    forum.open(1, HANGS, ["Any news?"], FIX.replace("8", "16"))
    forum.faults["/t/1.json"].append((403, {}, "<html>Blocked"))
    assert assistant.sync().unreachable and "pool_size=8" in assistant.ask(HANGS).text
    assistant.sync()
    assert "pool_size=16" in assistant.ask(HANGS).text


@pytest.mark.parametrize("target", ["/docs/hang/", "/blog/plan", "/docs/private/plan"])
def test_a_temporary_redirect_replaces_no_page(assistant, site, target):
    assistant.add(Source(sitemap=f"{site.url}/docs"))
    site.files["/docs/export"] = 302, {"Location": target}, ""
    assert assistant.sync().unreachable and "limit_a=1" in assistant.ask(EXPORT).text


def test_a_sitemap_of_front_pages_is_found_at_the_root_and_warned_of(assistant, site, caplog):
    site.files |= {
        "/en/latest/sitemap.xml": "<html>Any address gives this page",
        "/sitemap.xml": sitemap((f"{site.url}/en/latest/", "")),
        "/en/latest/": page(HANGS, FIX),
    }
    assistant.add(Source(sitemap=f"{site.url}/en/latest"))
    assert "only front pages" in caplog.text
