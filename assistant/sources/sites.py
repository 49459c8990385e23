"""The address at which a source's page is published, by the rules of its site's generator."""

import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urljoin, urlsplit

from assistant.reading.anchors import Slugs
from assistant.records import Passage
from assistant.text.markup import LINK

PAGES = (".md", ".mdx", ".markdown", ".rst", ".ipynb")
_SERVED_AS_THEY_ARE = (".html", ".htm", ".pdf")
_LEVELS_ABOVE_SOURCE = 2
_NUMBER_PREFIX = re.compile(r"(?:^|(?<=/))\d+\s*[-_.]+\s*(?=[^-_.\s\d])")


class Generator(StrEnum):
    MKDOCS = "mkdocs"
    SPHINX = "sphinx"
    DOCUSAURUS = "docusaurus"
    OTHER = "other"


_CONFIGURATIONS = {
    "mkdocs.yml": Generator.MKDOCS,
    "mkdocs.yaml": Generator.MKDOCS,
    "conf.py": Generator.SPHINX,
    "docusaurus.config.js": Generator.DOCUSAURUS,
    "docusaurus.config.ts": Generator.DOCUSAURUS,
    "docs.json": Generator.OTHER,
    "mint.json": Generator.OTHER,
    ".vitepress": Generator.OTHER,
}


@dataclass(frozen=True)
class Site:
    """A docs generator's project."""

    generator: Generator
    root: Path
    """The folder that becomes the site's top."""
    configuration: str = ""

    @classmethod
    def around(cls, folder: Path, source: Path) -> "Site | None":
        """A source is often only the project's `docs` folder, so this looks a little above it."""
        depth = len(folder.parts) - len(source.parts) + _LEVELS_ABOVE_SOURCE
        for above in [folder, *folder.parents][: depth + 1]:
            for name, generator in _CONFIGURATIONS.items():
                with suppress(OSError):
                    if (above / name).exists():
                        site = cls._configured(generator, above / name)
                        return site if folder.is_relative_to(site.root) else None
        return None

    @classmethod
    def _configured(cls, generator: Generator, file: Path) -> "Site":
        if generator is not Generator.MKDOCS or not file.is_file():
            has_docs = generator is Generator.DOCUSAURUS
            return cls(generator, file.parent / "docs" if has_docs else file.parent)
        text = file.read_text(encoding="utf-8", errors="replace")
        folder = re.search(r"^docs_dir: *['\"]?([^\s'\"#]+)", text, re.M)
        return cls(generator, file.parent / (folder[1] if folder else "docs"), text)


@dataclass(frozen=True)
class Published:
    """One page of a site."""

    url: str
    """The site's, perhaps with `{path}` in it."""
    path: str
    """The file's, from the site's top."""
    generator: Generator
    has_folders: bool
    """Its pages are `name/`, and not `name.html`."""
    slugs: Slugs

    @classmethod
    def of(cls, url: str, file: Path, top: Path, site: Site | None) -> "Published | None":
        """`top` is the folder that `url` stands for, unless the site's own top lies in it."""
        if file.suffix.lower() not in (*PAGES, *_SERVED_AS_THEY_ARE):
            return None
        guessed = {".rst": Generator.SPHINX, ".mdx": Generator.OTHER}.get(file.suffix.lower())
        generator = site.generator if site else guessed or Generator.MKDOCS
        configuration = site.configuration if site else "slugify"
        if site and site.root.is_relative_to(top):
            top = site.root
            if generator is Generator.DOCUSAURUS and "{path}" not in url and not _has_path(url):
                url = f"{url.rstrip('/')}/docs"
        slugs = Slugs.SPHINX if generator is Generator.SPHINX else Slugs.GITHUB
        if generator is Generator.MKDOCS and "slugify" not in configuration:
            slugs = Slugs.MKDOCS
        has_folders = not re.search(r"^use_directory_urls: *false", configuration, re.M | re.I)
        return cls(url, file.relative_to(top).as_posix(), generator, has_folders, slugs)

    def linked(self, passage: Passage, front_matter: Mapping[str, str]) -> Passage:
        """A thread, or a page that names its own address, keeps what it has."""
        if passage.question or passage.url:
            return passage
        page = self._address(self.path, front_matter)
        place = f"page={passage.page}" if passage.page else quote(passage.anchor)
        targets = dict.fromkeys(link[2] for link in LINK.finditer(passage.text))
        links = [(t, self._resolved(t, page)) for t in targets if t and not re.match(r"\w+:", t)]
        return replace(passage, url=f"{page}#{place}" if place else page, links=tuple(links))

    def _resolved(self, target: str, page: str) -> str:
        path, mark, fragment = target.partition("#")
        suffix = PurePosixPath(path).suffix.lower()
        is_sphinx_page = self.generator is Generator.SPHINX and path and not suffix
        if not (is_sphinx_page or (suffix and not path.startswith("/"))):
            return urljoin(page, target)  # It is written for the site already.
        path = unquote(path) + ".rst" * bool(is_sphinx_page)
        inside = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), path))
        return self._address(inside.lstrip("/"), {}) + mark + fragment

    def _address(self, path: str, front_matter: Mapping[str, str]) -> str:
        stem, suffix = posixpath.splitext(path)
        top = self.url.partition("{path}")[0].rstrip("/") + "/"
        if suffix.lower() not in PAGES:
            return urljoin(top, f"./{quote(path)}")
        if "{path}" in self.url:
            return self.url.replace("{path}", quote(stem))
        folder, name = posixpath.split(stem)
        is_index = name.lower() in ("index", "readme")
        if self.generator is Generator.SPHINX or not self.has_folders:
            route = f"{stem}.html"
        elif self.generator is Generator.MKDOCS:
            route = posixpath.join(folder if is_index else stem, "")
        else:
            own = front_matter.get("slug") or ("" if is_index else front_matter.get("id") or name)
            route = posixpath.join(folder, own).strip("/")
            if self.generator is Generator.DOCUSAURUS:
                route = _NUMBER_PREFIX.sub("", route)
        return urljoin(top, f"./{quote(route)}")


def _has_path(url: str) -> bool:
    return bool(urlsplit(url).path.strip("/"))
