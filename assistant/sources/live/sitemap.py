"""A docs site's pages, as its sitemap lists them and its robots.txt allows."""

import gzip
import hashlib
import io
import logging
import re
import time
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from lxml import etree
from protego import Protego

from assistant.errors import InputError
from assistant.sources.live.client import (
    AGENT,
    MAX_RESPONSE_BYTES,
    Client,
    Failed,
    LeadsAway,
    site_of,
)
from assistant.sources.live.mirror import Item, Mirror

log = logging.getLogger(__name__)

MAX_PAGES, MAX_SITEMAPS = 10_000, 100
_PAUSE = 0.1
_READ = re.compile(r"text/(?:html|plain|markdown)|application/(?:xhtml|pdf)")
_FRONT_PAGE = re.compile(r"/?|.*/(?:latest|stable|v?\d[\w.]*)/")
_OWN_SUFFIXES = (".html", ".htm", ".md", ".txt", ".pdf")
_NO_INDEX = re.compile(rb"<meta(?=[^>]{0,200}name=[\"']?robots)[^>]{0,200}noindex", re.I)
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


def fetch(mirror: Mirror) -> None:
    address = mirror.source.sitemap
    client = Client(address, pause=_PAUSE)
    robots = _robots(client, address)
    client.may_fetch = lambda url: bool(robots.can_fetch(url, AGENT))
    client.pause = max(robots.crawl_delay(AGENT) or 0, _PAUSE)
    is_sitemap = urlsplit(address).path.endswith((".xml", ".xml.gz"))
    top = urljoin(address if is_sitemap else f"{address}/", ".")
    sitemaps = [address] if is_sitemap else _sitemaps_of(client, robots, top)
    listed = dict(_entries(client, sitemaps))
    pages = {
        name: url
        for url in listed
        if _is_within(url, top) and client.may_fetch(url)
        if _is_wanted(name := _file_name(url, top), mirror.source.paths)
    }
    if not pages:
        raise InputError(
            f"Of the {len(listed)} pages in its sitemap, none lies under {top} and is allowed by "
            "robots.txt. Check the address."
        )
    if len(pages) > MAX_PAGES:
        raise InputError(f"It has over {MAX_PAGES:,} pages. Name the sub-paths that you need.")
    # A page with no date, or with only today's, has to be asked whether it has changed.
    now, today = str(time.time()), time.strftime("%Y-%m-%d", time.gmtime(time.time() - 86400))
    versions = {
        name: now
        if not listed[url] or (len(listed[url]) <= 10 and listed[url] >= today)
        else listed[url]
        for name, url in sorted(pages.items(), key=lambda page: mirror.version_of(page[0]) or "")
    }
    mirror.update(
        versions, lambda name: _fetch_page(client, mirror, name, pages[name], versions[name], top)
    )
    for name in mirror.unlisted(versions):
        mirror.drop(name)
    if not (mirror.failures or any(item.has_file for item in mirror.state.items.values())):
        mirror.state.items.clear()
        raise InputError("None of its pages can be read there. Check whether the site has moved.")
    if all(_FRONT_PAGE.fullmatch(urlsplit(url).path) for url in pages.values()):
        log.warning(
            "Warning: the sitemap of %s lists only front pages, as that of Read the Docs does. "
            "Add the docs' git repository instead, with --url for the links.",
            top,
        )


def _robots(client: Client, address: str) -> Protego:
    """As RFC 9309 has it, a missing file allows all, and one that fails allows nothing."""
    found = client.get(urljoin(address, "/robots.txt"))
    body = b"" if 400 <= found.status < 500 else found.checked().body
    return Protego.parse(body.decode("utf-8-sig", "replace"))


def _sitemaps_of(client: Client, robots: Protego, top: str) -> list[str]:
    named = [url for url in robots.sitemaps if site_of(url) == site_of(top)]
    own = urljoin(top, "sitemap.xml")
    if inside := [url for url in named if url.startswith(top)]:
        return inside
    found = client.get(own)
    if found.status >= 500:
        found.checked()
    is_sitemap = found.status == 200 and re.search(
        rb"<(?:\w+:)?(?:urlset|sitemapindex)", found.body[:2000]
    )
    return [own] if is_sitemap else named or [urljoin(top, "/sitemap.xml")]


def _entries(client: Client, sitemaps: list[str]) -> Iterator[tuple[str, str]]:
    """Each page's address and date. If any sitemap fails, so does this: its pages are not gone."""
    for url in sitemaps:  # An index adds to the list.
        if len(sitemaps) > MAX_SITEMAPS:
            raise InputError(f"It has over {MAX_SITEMAPS} sitemaps. Add the one that you need.")
        root = _parsed(url, client.get(url).checked().body)
        for entry in root.iterfind("{*}*"):
            place = urldefrag(urljoin(url, (entry.findtext("{*}loc") or "").strip())).url
            if etree.QName(entry).localname == "url":
                yield place, (entry.findtext("{*}lastmod") or "").strip()
            elif place not in sitemaps and site_of(place) == site_of(url):
                sitemaps.append(place)


def _parsed(url: str, body: bytes) -> etree._Element:
    try:
        if body.startswith(b"\x1f\x8b"):
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_RESPONSE_BYTES)
        root = etree.fromstring(body.lstrip(), etree.XMLParser(resolve_entities=False))
        if etree.QName(root).localname in ("urlset", "sitemapindex"):
            return root
    except (etree.XMLSyntaxError, OSError, EOFError, zlib.error):
        pass
    raise InputError(f"{url} is no sitemap, or is cut short. Check the address.")


def _bare(url: str) -> str:
    return re.sub(r"(?:/index)?(?:\.html?)?/?$", "", urlsplit(url).path, count=1)


def _is_within(url: str, top: str) -> bool:
    return site_of(url) == site_of(top) and f"{urlsplit(url).path}/".startswith(urlsplit(top).path)


def _is_wanted(name: str, paths: tuple[str, ...]) -> bool:
    return not paths or any(PurePosixPath(name).is_relative_to(path) for path in paths)


def _file_name(url: str, top: str) -> str:
    address = urlsplit(url)
    path = unquote(address.path[len(urlsplit(top).path) :])
    parts = (path + "index.html" * (not path or path.endswith("/"))).split("/")
    safe = [
        re.sub(r"[^\w.+-]|^\.", "_", part).encode()[:100].decode(errors="ignore") or "_"
        for part in parts
    ]
    # Two addresses must not share a file, nor may a file have a folder's name.
    folders = [
        f"{part}_" if part.lower().endswith(_OWN_SUFFIXES) else part for part in safe[:-1][:12]
    ]
    is_changed = [*folders, safe[-1]] != parts or address.query
    mark = f"{hashlib.sha256(url.encode()).hexdigest()[:6]}-" if is_changed else ""
    return "/".join(
        [*folders, mark + safe[-1] + ".html" * (not safe[-1].lower().endswith(_OWN_SUFFIXES))]
    )


def _fetch_page(
    client: Client, mirror: Mirror, name: str, url: str, version: str, top: str
) -> None:
    former = mirror.state.items[name] if mirror.version_of(name) is not None else None
    try:
        found = client.get(url, former.validators if former else {})
    except LeadsAway as error:
        if error.is_for_now and former and former.has_file:
            raise
        return mirror.put(name, Item(version="" if error.is_for_now else version), None)
    # Such as to a page that says "back soon", or asks for a login.
    if found.is_detour and _bare(found.url) != _bare(url):
        if former and former.has_file:
            raise Failed(f"{url} is redirected for now. Sync again later.")
        return mirror.put(name, Item(), None)
    if former and found.status == 304:
        former.version = version
        return None
    if found.is_gone:
        return mirror.put(name, Item(version=version), None)
    headers = found.checked().headers
    is_shy = "noindex" in headers.get("x-robots-tag", "") or _NO_INDEX.search(found.body[:100_000])
    is_read = _READ.match(headers.get("content-type", "text/html")) and _is_within(found.url, top)
    validators = {asked: headers[told] for told, asked in _VALIDATORS.items() if told in headers}
    item = Item(version=version, url=found.url, validators=validators)
    return mirror.put(name, item, found.body if is_read and not is_shy else None)
