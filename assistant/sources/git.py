"""Keeps a checkout of a repository's documents. It is derived, and may be deleted at any time."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from assistant.errors import InputError
from assistant.settings import Source
from assistant.text.secrets import mask_secrets

FORMAT_VERSION = 1
_STATE = ".git/assistant.json"
_REF = "refs/indexed"
_TIMEOUT_SECONDS = 1800
# Most of a repository's bytes, and never an answer: these are not even downloaded.
_NOT_DOCUMENTS = """
    png jpg jpeg gif svg ico webp bmp mp4 mov ttf woff woff2 eot drawio tar gz tgz whl so a bin pb onnx pt npy
    py pyi c cc cpp cu cuh h hpp inc java scala go rs js jsx ts tsx css scss map proto td mlir sh bat cmake bzl
    yaml yml toml cfg ini lock po patch
    """.split()


@dataclass(frozen=True)
class Checkout:
    wanted: list[str]
    """The settings that it was made for."""
    commit: str
    dates: dict[str, str]
    """By path, the day of its last change."""
    format: int = FORMAT_VERSION

    @classmethod
    def of(cls, source: Source) -> "Checkout | None":
        """None unless a fetch for these very settings ran to its end."""
        try:
            state = cls(**json.loads((source.path / _STATE).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None
        return state if (state.format, state.wanted) == (FORMAT_VERSION, _wanted(source)) else None


def _wanted(source: Source) -> list[str]:
    return [source.git, source.ref, *source.paths]


def fetch(source: Source) -> None:
    """Brings the checkout to the remote's latest commit. Raises `InputError` with the cause."""
    if shutil.which("git") is None:
        raise InputError("git is not installed. Install it, or add a folder instead.")
    try:
        _prepare(source)
        refspec = f"+{source.ref or 'HEAD'}:{_REF}"
        _git(source, "fetch", "--quiet", "--no-tags", "--filter=blob:none", "origin", refspec)
        commit = _git(source, "rev-parse", f"{_REF}^{{commit}}").strip()
        if (earlier := Checkout.of(source)) is None or earlier.commit != commit:
            _check_out(source, commit)
    except OSError as error:
        raise InputError(
            f"Cannot write in {source.path}: {error.strerror}. Free some space."
        ) from None


def _prepare(source: Source) -> None:
    source.path.mkdir(parents=True, exist_ok=True)
    (source.path.parent / ".gitignore").write_text("*\n", encoding="utf-8")
    for lock in (source.path / ".git").rglob("*.lock"):  # Left by a run that was killed.
        lock.unlink()
    _git(source, "init", "--quiet")
    _git(source, "config", "remote.origin.url", source.git)
    _git(source, "config", "core.sparseCheckout", "true")


def _check_out(source: Source, commit: str) -> None:
    # While the state is missing the source counts as unreachable, so half a checkout is never read.
    state = source.path / _STATE
    state.unlink(missing_ok=True)
    inner = ["/" + re.sub(r"[*?\[\\ ]", r"\\\g<0>", path) for path in source.paths]
    patterns = [*(inner or ["/*"]), *(f"!*.{suffix}" for suffix in _NOT_DOCUMENTS)]
    patterns += [pattern for pattern in inner if Path(pattern).suffix]  # A file that was asked for.
    (state.parent / "info").mkdir(exist_ok=True)
    (state.parent / "info/sparse-checkout").write_text("\n".join(patterns) + "\n", encoding="utf-8")
    _git(source, "read-tree", "--reset", "-u", commit)
    _git(source, "clean", "--quiet", "-ffdx")
    checkout = Checkout(_wanted(source), commit, _dates(source, commit))
    state.write_text(json.dumps(asdict(checkout)), encoding="utf-8")


def _dates(source: Source, commit: str) -> dict[str, str]:
    history = _git(
        source,
        "log",
        "-z",
        "--no-renames",
        "--name-only",
        "--format=%x01%cs",
        commit,
        "--",
        *source.paths,
    )
    dates: dict[str, str] = {}
    for change in history.split("\x01")[1:]:
        day, *paths = change.split("\0")
        for path in paths:
            dates.setdefault(path.lstrip("\n"), day)
    return {path: day for path, day in dates.items() if path and (source.path / path).is_file()}


def _git(source: Source, *arguments: str) -> str:
    # The folders are named, so that git never falls back on a repository around the workspace.
    variables = {
        "GIT_DIR": str(source.path / ".git"),
        "GIT_WORK_TREE": str(source.path),
        "GIT_INDEX_FILE": str(source.path / ".git/index"),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_LFS_SKIP_SMUDGE": "1",
        "LC_ALL": "C",
    }
    options = (
        f"core.hooksPath={os.devnull}",
        "core.autocrlf=false",
        "core.sparseCheckoutCone=false",
        "gc.autoDetach=false",
        "log.showSignature=false",
        "protocol.ext.allow=never",
        "http.lowSpeedLimit=100",
        "http.lowSpeedTime=60",
    )
    try:
        run = subprocess.run(
            ["git", *(part for option in options for part in ("-c", option)), *arguments],
            cwd=source.path,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"{source.git} did not answer in time. Try again later.") from None
    if run.returncode:
        said = run.stderr.decode(errors="replace").strip()
        cause = re.search(r"^(?:fatal|error|ssh): (.*)", said, re.M)
        cure = "Check the address, the network and your access to it"
        if "remote ref" in said:
            cure = "Name a branch or tag that it has"
        raise InputError(
            f"git cannot fetch {source.git}: {mask_secrets(cause[1] if cause else said[-200:]).rstrip('.')}. "
            f"{cure if arguments[0] == 'fetch' else f'If it happens again, delete {source.path}'}."
        )
    return run.stdout.decode(errors="replace")
