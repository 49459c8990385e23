"""Lines of Markdown that remember where in their file each came from."""

from dataclasses import dataclass, field, replace

from assistant.reading.boilerplate import Page, clean_page
from assistant.reading.limits import MAX_PAGE_CHARS, check_size
from assistant.text.language import printable
from assistant.text.secrets import mask_credentials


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

    def page(self) -> Page:
        text = "\n".join(self.lines)
        check_size(len(text), MAX_PAGE_CHARS)
        page = clean_page(mask_credentials(text))
        return replace(page, url=page.url or self.url, date=page.date or self.date)
