"""Makes corpus/team and eval/cases/team.jsonl follow the team's store, whatever happened to them."""

import json
import logging
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from assistant.errors import StoreError
from assistant.files import write_whole
from assistant.store.overlay import FOUND
from assistant.team.answer_page import AnswerPage
from assistant.team.pages import UPLOADS, Page, Pages, State, digest_of
from assistant.text.language import printable

log = logging.getLogger(__name__)

_CONTAINS_CHARS = 60


class TeamFolder:
    def __init__(self, pages: Pages) -> None:
        self._pages, self._root = pages, pages.settings.team_corpus
        self._cases = pages.settings.workspace / "eval" / "cases" / "team.jsonl"

    def heal(self, takes_edits: bool = True) -> dict[str, str]:
        """Returns the stamp of each page whose file is right now, by its origin."""
        if not (self._pages.database.exists or self._root.is_dir()):
            return {}
        # Under the store's lock, so that no action falls between a row and its file.
        with self._pages.database.transaction():
            self._take_over(takes_edits)
            pages = self._pages.all()
            self._write_cases(pages)
            return {f"team/{page.name}": page.stamp for page in pages if self._write(page)}

    def follow(self, since: float) -> None:
        """After an action. It stands though this fails: the next update writes its files."""
        with suppress(StoreError), self._pages.database.transaction():
            pages = self._pages.all()
            for page in pages:
                if page.changed >= since:
                    self._write(page)
            self._write_cases(pages)

    def _take_over(self, takes_edits: bool) -> None:
        """Files of an earlier release, and those that someone put there or edited."""
        for path in self._files():
            name = path.relative_to(self._root).as_posix()
            with suppress(OSError):
                content, page = path.read_bytes(), self._pages.named(name)
                is_upload = path.parent == self._root / UPLOADS
                written = None if is_upload else AnswerPage.read(content)
                if not (content and (is_upload or written)):
                    continue
                if page is None:
                    self._pages.put(name, content, written, stamp=FOUND)
                elif self._is_news(page, content) and takes_edits:
                    self._pages.put(name, content, written)

    def _files(self) -> Iterator[Path]:
        for path in sorted({*self._root.rglob("*.md"), *self._root.glob(f"{UPLOADS}/*")}):
            name = path.relative_to(self._root).as_posix()
            is_plain = path.is_file() and not path.is_symlink() and printable(name) == name
            if is_plain and "/." not in f"/{name}":
                yield path

    def _is_news(self, page: Page, content: bytes) -> bool:
        stored = self._pages.content(page.name)
        if digest_of(content) in page.digests:
            # The spare copy has no uploads' bytes.
            return not stored and page.state is State.SERVED
        is_cut_short = stored.startswith(content) and not content.endswith(b"\n")
        return not is_cut_short

    def _write(self, page: Page) -> bool:
        path = self._root / page.name
        wanted = (self._pages.content(page.name) or None) if page.state is State.SERVED else None
        try:
            present = path.read_bytes() if path.exists() else None
            if present and present != wanted:
                _keep_copy(path, present)
            if wanted is None:
                path.unlink(missing_ok=True)
            elif present != wanted:
                write_whole(path, wanted)
        except OSError as error:
            _tell(path, error)
            return False
        if wanted and page.digests[1:]:  # From now on, a former version in the file is an edit.
            self._pages.forget_versions(page)
        return True

    def _write_cases(self, pages: Collection[Page]) -> None:
        """Cases and fields that someone added by hand stay."""
        own: dict[str, dict[str, Any] | None] = {}
        for page in sorted(pages, key=lambda page: (page.state is State.SERVED, page.name)):
            if written := page.written:
                file = PurePosixPath(page.name)
                case = {"question": written.question, "accepted": written.answer}
                expected = case | {"expect": [{"file": file.name}]}
                own[file.stem] = expected if page.state is State.SERVED else None
        for pointer in self._pages.pointers():
            passage = pointer.passage
            place = {"file": passage.cited_file, "contains": passage.body.strip()[:_CONTAINS_CHARS]}
            pointed = {"question": pointer.question, "expect": [place]}
            own[pointer.id] = None if pointer.is_withdrawn else pointed
        try:
            present = self._cases.read_bytes() if self._cases.exists() else b""
            lines = [line for line in present.splitlines() if line.strip()]
            rows = [row for line in lines if (row := _row(line))]
            earlier = {str(row.get("id")): row for row in rows}
            cases = [row for row in rows if str(row.get("id")) not in own] + [
                earlier.get(name, {}) | {"id": name, "kind": "team"} | fields
                for name, fields in own.items()
                if fields
            ]
            wanted = "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in cases)
            if len(rows) < len(lines):
                _keep_copy(self._cases, present)
            if not cases:
                self._cases.unlink(missing_ok=True)  # `eval` would refuse an empty file.
            elif (data := wanted.encode(errors="replace")) != present:
                write_whole(self._cases, data)
        except OSError as error:
            _tell(self._cases, error)


def _row(line: bytes) -> dict[str, Any] | None:
    with suppress(ValueError):
        return row if isinstance(row := json.loads(line), dict) else None
    return None


def _keep_copy(path: Path, content: bytes) -> None:
    """In a hidden folder, which is not indexed."""
    write_whole(path.parent / ".replaced" / f"{time.time_ns()}-{path.name}", content)


def _tell(path: Path, error: OSError) -> None:
    log.warning(
        "Warning: %s cannot be written: %s. The change is in force, and `assistant sync` will write it.",
        path,
        error.strerror,
    )
