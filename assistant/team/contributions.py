"""What maintainers add to the corpus: answers that they write, and files that they upload."""

import hashlib
import json
import re
import time
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from assistant.errors import InputError
from assistant.models.acts import ActReader
from assistant.passages import read_passages
from assistant.reading.entries import Unreadable
from assistant.reading.origin import Origin
from assistant.settings import Settings
from assistant.text.language import printable
from assistant.text.markup import one_line
from assistant.text.secrets import mask_credentials, mask_secrets

_WORDINGS_KEPT = 5


def save_answer(
    settings: Settings, question: str, answer: str, wordings: Sequence[str] = (), folder: str = ""
) -> Path:
    """Writes a thread whose reply is accepted, and an eval case for it."""
    question, answer = mask_secrets(printable(question)).strip(), printable(answer).strip()
    if mask_credentials(answer) != answer:
        raise InputError(
            "The answer holds what looks like a password or a key, which would be masked. "
            "Write a placeholder such as <your-password> instead."
        )
    if not (question and answer):
        raise InputError("Write both the question and its answer.")
    page = _thread(question, answer, wordings)
    try:
        trusted = [p.text for p in read_passages(Origin(""), page.encode()) if p.trust.is_evidence]
    except Unreadable:
        trusted = []
    if "".join("".join(trusted).split()) != "".join(answer.split()):
        raise InputError(
            "A line of this would be read as a forum's own mark, such as “### Reply 2”. "
            "Reword it, or put it in a code block."
        )
    name = f"{time.strftime('%Y-%m-%d')}-{hashlib.sha256(page.encode()).hexdigest()[:8]}.md"
    path = settings.team_corpus / folder / name
    if path.exists():
        return path
    _write(path, page.encode())
    case = {
        "id": path.stem,
        "kind": "team",
        "question": question,
        "accepted": answer,
        "expect": [{"file": path.name}],
    }
    cases = _cases(settings)
    try:
        cases.parent.mkdir(parents=True, exist_ok=True)
        with cases.open("a", encoding="utf-8") as sink:
            sink.write(json.dumps(case, ensure_ascii=False) + "\n")
    except OSError as error:
        raise InputError(f"Saved {path}, but cannot write {cases}: {error.strerror}.") from None
    return path


def withdraw_answer(settings: Settings, path: Path) -> None:
    """Takes back a saved answer and its case. The answer is kept under .replaced/."""
    cases = _cases(settings)
    try:
        if path.exists():
            _keep_copy(path)
            path.unlink()
        lines = cases.read_bytes().splitlines(keepends=True) if cases.exists() else []
    except OSError as error:
        raise InputError(f"Cannot remove {path}: {error.strerror}. Check the folder.") from None
    own = json.dumps({"id": path.stem})[:-1].encode()
    if others := b"".join(line for line in lines if not line.startswith(own)):
        _write(cases, others)
    else:
        cases.unlink(missing_ok=True)  # `eval` would refuse an empty file.


def _cases(settings: Settings) -> Path:
    return settings.workspace / "eval" / "cases" / "team.jsonl"


def _thread(question: str, answer: str, wordings: Sequence[str]) -> str:
    title = one_line(question, 200)
    asked = [text for text in dict.fromkeys([question, *wordings]) if text != title][
        :_WORDINGS_KEPT
    ]
    # Fenced, so that nothing an asker typed can pass for a reply or a mark.
    fenced = ["```\n" + re.sub(r"`{3,}|~{3,}", "", text) + "\n```" for text in asked]
    header = f"### Reply 1 · Accepted · {time.strftime('%Y-%m-%d')}"
    return "\n\n".join([f"# {title}", *fenced, header, answer]) + "\n"


def save_upload(settings: Settings, name: str, data: bytes) -> Path:
    """Replaces an upload of the same name. Refuses a file that would only be set aside."""
    name = re.sub(r"[^\w. ()-]", "_", PureWindowsPath(name).name).strip(". ")[-80:] or "upload"
    try:
        read_passages(Origin(name, acts=ActReader(settings.models_dir)), data)
    except Unreadable as reason:
        raise InputError(f"{name} was not added: {reason}.") from None
    return _write(settings.team_corpus / "uploads" / name, data)


def _keep_copy(path: Path) -> None:
    """In a hidden folder, which is not indexed."""
    earlier = path.parent / ".replaced" / f"{time.time_ns()}-{path.name}"
    earlier.parent.mkdir(exist_ok=True)
    earlier.write_bytes(path.read_bytes())


def _write(path: Path, data: bytes) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            _keep_copy(path)
        draft = path.with_name(f".{path.name}.draft")
        draft.write_bytes(data)
        return draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check the folder.") from None
