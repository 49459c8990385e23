"""What a reader is told beside a file's bytes."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from assistant.models.acts import ActReader, default_reader
from assistant.reading.anchors import Slugs
from assistant.text.secrets import mask_secrets
from assistant.text.tokens import name_key

log = logging.getLogger(__name__)

_WARNINGS_SHOWN, _WARNINGS_KEPT = 100, 5


@dataclass(frozen=True)
class Origin:
    file: str
    maintainers: tuple[str, ...] = ()
    site: str = ""
    """The forum's or chat's address, which its exports leave out."""
    warnings: list[tuple[str, str]] = field(default_factory=list)
    """Each with the file or member that it is about."""
    kind: str = ""
    """ "docs" or "forum", if its source says so."""
    in_docs_site: bool = False
    """A docs generator's files stand beside it."""
    fetch: Callable[[str], str | None] = lambda path: None
    """The text of another file of its source, for a page that includes one."""
    slugs: Slugs | None = None
    """How its site makes ids of headings, if it is published."""
    trust: str = "marks"
    acts: ActReader = field(default_factory=default_reader)

    @property
    def suffix(self) -> str:
        """Content decides how a file is read. This only tells dialects of Markdown apart."""
        return PurePosixPath(self.file).suffix.lower()

    def is_maintainer(self, author: str) -> bool:
        """Either name of "Name (Nickname)" counts."""
        if not self.maintainers:
            return False
        names = {name_key(name) for name in [author, *re.split(r"[(（)）]", author)]} - {""}
        return not names.isdisjoint(map(name_key, self.maintainers))

    def warn(self, message: str) -> None:
        """Tells of a part that was left out while the rest is read."""
        self.warnings.append((self.file, mask_secrets(message)))
        if len(self.warnings) <= _WARNINGS_SHOWN:
            log.warning("%s: %s.", *self.warnings[-1])

    def summary(self) -> str | None:
        shown = [
            text if file == self.file else f"{file}: {text}"
            for file, text in self.warnings[:_WARNINGS_KEPT]
        ]
        more = len(self.warnings) - len(shown)
        return ". ".join(shown + [f"And {more} more"] * bool(more)) or None
