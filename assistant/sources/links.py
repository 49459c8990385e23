"""The address of a repository's file at a commit, in the form that its host uses."""

import re
from pathlib import Path
from urllib.parse import quote, urlsplit

from assistant.settings import Source

_REMOTE = re.compile(r"(?:(?:ssh|git)://(?:[^@/]+@)?([^/:]+)(?::\d+)?/|[\w.-]+@([\w.-]+):/?)(.+)")
# `plain=1` shows Markdown as its source, which has the lines.
_FORMS = {
    "gitlab": "{site}/-/blob/{commit}/{path}?plain=1#L{{first}}-{{last}}",
    "bitbucket": "{site}/src/{commit}/{path}#lines-{{first}}:{{last}}",
    "gitea": "{site}/src/commit/{commit}/{path}?display=source#L{{first}}-L{{last}}",
    "codeberg": "{site}/src/commit/{commit}/{path}?display=source#L{{first}}-L{{last}}",
    "": "{site}/blob/{commit}/{path}?plain=1#L{{first}}-L{{last}}",
}
_ON_DISK = "{site}/{path}?commit={commit}#L{{first}}-L{{last}}"
_FORGE = re.compile(r"(?:^|\.)(?:git|github|gitlab|gitea|gitee|bitbucket|codeberg)[.-](?!io$)")


def names_a_site(source: Source) -> bool:
    """A repository's `url` is either its own web address or that of its published docs."""
    if not (source.url and source.git):
        return bool(source.url) and source.kind != "forum"
    address = urlsplit(source.url.rstrip("/").removesuffix(".git"))
    name = re.split(r"[/\\:]", source.git.rstrip("/").removesuffix(".git"))[-1]
    is_named_alike = address.path.count("/") > 1 and address.path.endswith(f"/{name}")
    return not (is_named_alike or _FORGE.search(address.hostname or ""))


def link_to(source: Source, commit: str, path: str) -> str:
    site = (source.git if names_a_site(source) else source.url or source.git).rstrip("/")
    if remote := _REMOTE.fullmatch(site):
        site = f"https://{remote[1] or remote[2]}/{remote[3]}"
    if site.startswith(("https://", "http://")):
        site = site.removesuffix(".git")
        form = next(form for host, form in _FORMS.items() if host in site.split("/")[2])
    else:
        site, form = site if "://" in site else Path(site).absolute().as_uri(), _ON_DISK
    return form.format(site=site, commit=commit, path=quote(path))


def link_at(link: str, lines: tuple[int, int], page: int | None) -> str:
    if page:
        return f"{link.partition('#')[0].removesuffix('?plain=1')}#page={page}"
    return link.replace("{first}", str(lines[0])).replace("{last}", str(lines[1]))
