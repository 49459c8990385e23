"""Spots invented fixes by plain text search, so that the verifier is not its own judge."""

import re
from collections.abc import Iterable

_TECHNICAL = re.compile(
    r"(?<![\w-])--?[A-Za-z][\w-]+|\b[A-Za-z]\w*(?:[_.][A-Za-z]\w+)+|\b\w{3,}(?=\()|\b\d+(?:\.\d+)+"
    r"|\b(?:pip3?|conda|apt-get|bazel|docker|git) (?:install|uninstall|build|clean|run|pull|clone)\b|\bsudo \w+",
    re.A,
)


def forbidden_in(text: str, never: Iterable[str]) -> list[str]:
    return [string for string in never if string.lower() in text.lower()]


def unsourced_in(text: str, sources: Iterable[str]) -> list[str]:
    """Flags, names, versions and commands of `text` that none of `sources` holds."""
    known = "\n".join(sources).replace("\\", "").lower()
    return [
        token for token in dict.fromkeys(_TECHNICAL.findall(text)) if token.lower() not in known
    ]
