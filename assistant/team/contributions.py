"""Adds an answer or a file to a workspace, for programs that have no assistant open."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from assistant.errors import InputError
from assistant.models.acts import ActReader
from assistant.passages import read_passages
from assistant.reading.entries import Unreadable
from assistant.reading.origin import Origin
from assistant.records import Passage
from assistant.settings import Settings
from assistant.team.answer_page import AnswerPage
from assistant.team.folder import TeamFolder
from assistant.team.pages import UPLOADS, Pages
from assistant.team.schema import TeamDatabase


@contextmanager
def acting(pages: Pages) -> Iterator[Pages]:
    """One transaction, after which the files follow."""
    with pages.database.action():
        started = time.time()
        yield pages
    TeamFolder(pages).follow(started)


def _pages(settings: Settings) -> Pages:
    return Pages(TeamDatabase(settings.workspace / "data"), settings)


def save_answer(
    settings: Settings, question: str, answer: str, wordings: Sequence[str] = (), folder: str = ""
) -> Path:
    """Saves a thread whose reply is accepted, and an eval case. It replaces one to the same question."""
    written = AnswerPage.checked(question, answer, wordings)
    with acting(_pages(settings)) as pages:
        pages.settle(name := pages.add_answer(written, folder).name)
    return settings.team_corpus / name


def withdraw_answer(settings: Settings, path: Path) -> None:
    """Takes back a saved answer and its case. The answer is kept under .replaced/."""
    name, pages = (
        path.resolve().relative_to(settings.team_corpus.resolve()).as_posix(),
        _pages(settings),
    )
    TeamFolder(pages).heal()
    with acting(pages):
        if pages.named(name):
            pages.withdraw(name)


def save_upload(settings: Settings, name: str, data: bytes) -> Path:
    """Replaces an upload of the same name. Refuses a file that would only be set aside."""
    name, _ = read_upload(name, data, ActReader(settings.models_dir))
    with acting(_pages(settings)) as pages:
        pages.put(name, data)
    return settings.team_corpus / name


def read_upload(name: str, data: bytes, acts: ActReader) -> tuple[str, list[Passage]]:
    """Its name under corpus/team, and its passages."""
    name = re.sub(r"[^\w. ()-]", "_", PureWindowsPath(name).name)[-80:].strip(". ") or "upload"
    try:
        return f"{UPLOADS}/{name}", read_passages(Origin(f"team/{UPLOADS}/{name}", acts=acts), data)
    except Unreadable as reason:
        raise InputError(f"{name} was not added: {reason}.") from None
