"""A document of another format, rewritten as Markdown that remembers where each line came from."""

from dataclasses import dataclass, field, replace

from assistant.reading.boilerplate import clean_page
from assistant.reading.entries import Entry, Excerpt
from assistant.reading.limits import MAX_PAGE_CHARS, check_size
from assistant.reading.origin import Origin
from assistant.reading.pages import read_entries
from assistant.reading.passages import passages_of
from assistant.records import Passage
from assistant.text.language import printable
from assistant.text.secrets import mask_secrets


@dataclass
class Converted:
    lines: list[str] = field(default_factory=list)
    origins: list[int] = field(default_factory=list)
    """For each line, the file's line, page or paragraph."""
    url: str | None = None
    date: str | None = None

    def add(self, text: str, first: int, last: int | None = None) -> None:
        """Its lines count on from `first` as far as `last`."""
        rows = printable(text).split("\n")
        self.lines += rows
        self.origins += [min(first + n, last or first) for n in range(len(rows))]

    def add_paragraph(self, text: str, first: int, last: int | None = None) -> None:
        self.add(text + "\n", first, last)

    def excerpt_from(self, start: int) -> Excerpt:
        lines = mask_secrets("\n".join(self.lines[start:])).split("\n")
        own = Excerpt.of(lines, 0, len(lines))
        return Excerpt(own.text, own.first_line + start, own.last_line + start)

    def as_page(self, origin: Origin) -> list[Passage]:
        text = "\n".join(self.lines)
        check_size(len(text), MAX_PAGE_CHARS)
        page = clean_page(mask_secrets(text))
        page = replace(page, url=page.url or self.url, date=page.date or self.date)
        return self.passages(origin, read_entries(page, origin))

    def passages(self, origin: Origin, entries: list[Entry]) -> list[Passage]:
        return [
            replace(found, lines=(self._origin(found.lines[0]), self._origin(found.lines[1])))
            for found in passages_of(origin.file, entries)
        ]

    def _origin(self, line: int) -> int:
        return self.origins[min(line, len(self.origins)) - 1]
