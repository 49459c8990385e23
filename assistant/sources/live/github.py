"""A repository's issues, by the REST API, which needs no token; and its discussions, by GraphQL."""

import logging
import os
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from assistant.errors import InputError
from assistant.sources.live.client import Client, Failed, LeadsAway, token_in
from assistant.sources.live.mirror import Item, Mirror

log = logging.getLogger(__name__)

PARTS = ("issues", "discussions")
_PAGE = "pageInfo { hasNextPage endCursor }"
_POST = "id body url createdAt author { login __typename } authorAssociation"
_COMMENT = f"{_POST} isAnswer isMinimized minimizedReason"
_LIST = f"""query List($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{ discussions(first: 100, after: $after,
    orderBy: {{field: CREATED_AT, direction: ASC}}) {{ {_PAGE}
    nodes {{ number updatedAt answer {{ id lastEditedAt }} comments {{ totalCount }} }} }} }} }}"""
_ONE = f"""query One($owner: String!, $name: String!, $number: Int!, $after: String) {{
  repository(owner: $owner, name: $name) {{ discussion(number: $number) {{ number title {_POST}
    comments(first: 50, after: $after) {{ {_PAGE}
      nodes {{ {_COMMENT} replies(first: 100) {{ {_PAGE} nodes {{ {_COMMENT} }} }} }} }} }} }} }}"""
_REPLIES = f"""query Replies($id: ID!, $after: String) {{ node(id: $id) {{ ... on DiscussionComment {{
  replies(first: 100, after: $after) {{ {_PAGE} nodes {{ {_COMMENT} }} }} }} }} }}"""
_KEPT = ("number", "title", "body", "html_url", "created_at", "author_association")


def fetch(mirror: Mirror) -> None:
    source = mirror.source
    owner, name = urlsplit(source.github).path.strip("/").split("/")
    api, is_usual = _api_of(source.github)
    variables = (
        [source.token_variable]
        if source.token_variable
        else ["GITHUB_TOKEN", "GH_TOKEN"] * is_usual
    )
    token = token_in(*variables, is_needed=bool(source.token_variable))
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    client = Client(api, headers | ({"Authorization": f"Bearer {token}"} if token else {}))
    parts = source.paths or PARTS
    for part in parts:
        (source.path / part).mkdir(parents=True, exist_ok=True)
    if "issues" in parts:
        repository = f"{api}/repos/{owner}/{name}"
        try:
            _Issues(client, f"{repository}/issues", mirror).update()
        except Failed:
            found = client.get(repository)
            if "discussions" not in parts or found.status != 200 or found.json()["has_issues"]:
                raise
    cure = "Set GITHUB_TOKEN" if is_usual else "Name its variable with --token-variable"
    if "discussions" in parts and token:
        _Discussions(client, f"{api.removesuffix('/v3')}/graphql", mirror, owner, name).update()
    elif "issues" not in parts or mirror.unlisted({}, "discussions/"):
        raise InputError(f"GitHub gives discussions only to a token. {cure}.")
    elif "discussions" in parts:
        log.warning("Warning: %s's discussions need a token, and are left out. %s.", name, cure)


def _api_of(repository: str) -> tuple[str, bool]:
    """Its API's address, and whether the usual variables hold a token for that host."""
    address, own = urlsplit(repository), os.environ.get("GITHUB_API_URL", "").rstrip("/")
    if address.netloc == "github.com":
        return "https://api.github.com", own in ("", "https://api.github.com")
    if urlsplit(own).netloc in (address.netloc, f"api.{address.netloc}"):
        return own, True
    if address.netloc.endswith(".ghe.com"):
        return f"https://api.{address.netloc}", False
    return f"{address.scheme}://{address.netloc}/api/v3", False


def _number(name: str) -> int:
    return int(PurePosixPath(name).stem)


class _Issues:
    def __init__(self, client: Client, url: str, mirror: Mirror) -> None:
        self._client, self._url, self._mirror = client, url, mirror
        self._listed: dict[str, dict[str, Any]] = {}

    def update(self) -> None:
        mirror = self._mirror
        # What an earlier run had no requests left for comes before the list, which may use them up.
        listed = mirror.state.notes.get("pages", {}).values()
        left = {
            n: v
            for page in listed
            for n, v in page["versions"].items()
            if n not in mirror.state.items
        }
        mirror.update(dict(reversed(left.items())), lambda name: self._fetch(name, left[name]))
        self._note_edits()
        versions = dict(self._versions())
        mirror.update(
            dict(reversed(versions.items())), lambda name: self._fetch(name, versions[name])
        )
        for name in mirror.unlisted(versions, "issues/"):
            # A deletion shifts the pages, so one that is missing from them may still be there.
            if self._is_gone(name):
                mirror.drop(name)

    def _versions(self) -> Iterator[tuple[str, str]]:
        """Only the whole list shows a deletion. A page that is as it was comes as an empty 304."""
        notes, pages = self._mirror.state.notes, {}
        url: str | None = f"{self._url}?state=all&sort=created&direction=asc&per_page=100"
        while url and url not in pages:
            page = notes.get("pages", {}).get(url)
            # A full last page is the same even when another has come after it.
            is_known = page and page["etag"] and (page["next"] or not page["is_full"])
            found = self._client.get(url, {"If-None-Match": page["etag"]} if is_known else {})
            self._url = found.url.partition("?")[0]  # A renamed repository is redirected to.
            if found.status != 304:
                items = found.json()
                issues = {
                    f"issues/{i['number']:d}.json": i for i in items if "pull_request" not in i
                }
                self._listed |= issues
                page = {
                    "etag": found.headers.get("etag"),
                    "next": found.next_page,
                    "is_full": len(items) >= 100,
                }
                page["versions"] = {
                    n: f"{i['updated_at']} {i['comments']}" for n, i in issues.items()
                }
            pages[url], url = page, page["next"]
            yield from page["versions"].items()
        notes["pages"] = pages

    def _note_edits(self) -> None:
        """An edit of a comment need not show in its issue."""
        state = self._mirror.state
        since = state.notes.get("since")
        query = f"since={since}&per_page=100" if since else "per_page=1"
        for comment in self._all(
            f"{self._url}/comments?sort=updated&direction=desc&{query}", bool(since)
        ):
            state.notes["since"] = max(state.notes.get("since", ""), comment["updated_at"])
            item = state.items.get(f"issues/{comment['issue_url'].rpartition('/')[2]}.json")
            if item and since and comment["updated_at"] > since:
                item.version = ""

    def _all(self, url: str | None, has_more: bool = True) -> Iterator[dict[str, Any]]:
        while url:
            found = self._client.get(url)
            yield from found.json()
            url = found.next_page if has_more else None

    def _is_gone(self, name: str) -> bool:
        """Deleted, or moved to another repository."""
        try:
            found = self._client.get(url := f"{self._url}/{_number(name)}")
        except (LeadsAway, ValueError):
            return True
        return found.is_gone or found.checked().url != url

    def _fetch(self, name: str, version: str) -> None:
        issue = self._listed.get(name)
        if (
            issue is None
            and not (found := self._client.get(f"{self._url}/{_number(name)}")).is_gone
        ):
            issue = found.json()
        url = f"{self._url}/{_number(name)}/comments?per_page=100"
        comments = list(map(_slim, self._all(url))) if issue and issue["comments"] else []
        content = _slim(issue) | {"comments": {"nodes": comments}} if issue and comments else None
        self._mirror.put(name, Item(version=version), content)


def _slim(post: dict[str, Any]) -> dict[str, Any]:
    user = post.get("user") or {}
    author = {"login": user.get("login"), "is_bot": user.get("type") == "Bot"}
    return {key: post[key] for key in _KEPT if key in post} | {"author": author}


class _Discussions:
    def __init__(self, client: Client, url: str, mirror: Mirror, owner: str, name: str) -> None:
        self._client, self._url, self._mirror = client, url, mirror
        self._repository = {"owner": owner, "name": name}

    def update(self) -> None:
        pages = self._pages(_LIST, self._repository, "repository", "discussions")
        listed = {
            f"discussions/{d['number']:d}.json": d
            for page in pages
            for d in page["discussions"]["nodes"]
        }
        versions = {
            name: repr([d["updatedAt"], d["answer"], d["comments"]]) for name, d in listed.items()
        }
        self._mirror.update(versions, lambda name: self._fetch(name, versions[name]))
        for name in self._mirror.unlisted(versions, "discussions/"):
            self._mirror.drop(name)

    def _fetch(self, name: str, version: str) -> None:
        wanted = self._repository | {"number": _number(name)}
        pages = list(self._pages(_ONE, wanted, "repository", "discussion", "comments"))
        comments = [comment for page in pages for comment in page["comments"]["nodes"]]
        for comment in comments:
            replies = comment["replies"]
            if replies["pageInfo"]["hasNextPage"]:
                rest = {"id": comment["id"], "after": replies["pageInfo"]["endCursor"]}
                for page in self._pages(_REPLIES, rest, "node", "replies"):
                    replies["nodes"] += page["replies"]["nodes"]
            del replies["pageInfo"]
        content = pages[0] | {"comments": {"nodes": comments}} if comments else None
        self._mirror.put(name, Item(version=version), content)

    def _pages(self, query: str, variables: dict[str, Any], *path: str) -> Iterator[dict[str, Any]]:
        """For each page of the list at the end of `path`, the object that holds it."""
        while True:
            result = self._client.get(
                self._url, body={"query": query, "variables": variables}
            ).json()
            if errors := result.get("errors"):
                raise Failed(
                    f"GitHub answered {errors[0].get('type', 'an error')} for its discussions. Check the token's access."
                )
            holder = result["data"]
            for key in path[:-1]:
                holder = holder[key]
            yield holder
            if not (page := holder[path[-1]]["pageInfo"])["hasNextPage"]:
                return
            variables = variables | {"after": page["endCursor"]}
