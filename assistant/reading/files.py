"""Tells a file's format from its content, and hands it to that format's reader."""

from collections.abc import Iterator
from contextlib import contextmanager

from assistant.errors import AssistantError
from assistant.reading import archives
from assistant.reading.converted import Converted
from assistant.reading.decoding import decode
from assistant.reading.entries import Reading, Unreadable
from assistant.reading.exports.json_files import read_json
from assistant.reading.html.page import read_html
from assistant.reading.html.parsing import archived_page, is_html
from assistant.reading.includes import with_includes
from assistant.reading.limits import MAX_PAGE_CHARS, check_size
from assistant.reading.manuals import is_rst
from assistant.reading.origin import Origin
from assistant.reading.pages import read_entries
from assistant.reading.tables.threads import read_delimited
from assistant.records import Passage
from assistant.text.struck import without_struck

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an encrypted or old Office file; save it as .docx, .xlsx or .pptx without a password",
    b"{\\rtf": "rich text; save it as .docx",
    b"\x1f\x8b": "a gzip archive; unpack it",
    b"7z\xbc\xaf": "a 7z archive; unpack it",
    b"Rar!\x1a": "a RAR archive; unpack it",
    b"version https://git-lfs": "a Git LFS pointer; add a checkout that has the file itself",
}


def read_file(origin: Origin, data: bytes, budget: archives.Budget | None = None) -> list[Reading]:
    """Secrets are masked. Raises `Unreadable` if it cannot be read."""
    with explaining_damage():
        return _read(origin, data, budget or archives.Budget())


def read_passages(
    origin: Origin, data: bytes, budget: archives.Budget | None = None
) -> list[Passage]:
    """The released way in. `assistant.passages` does the work."""
    from assistant.passages import judged

    return judged(read_file(origin, data, budget), origin).passages


@contextmanager
def explaining_damage() -> Iterator[None]:
    try:
        yield
    except (Unreadable, AssistantError):
        raise
    except Exception as error:  # The formats' libraries raise all kinds at a broken file.
        raise Unreadable(f"damaged ({type(error).__name__}); save or export it again") from None


def _read(origin: Origin, data: bytes, budget: archives.Budget) -> list[Reading]:
    check_size(len(data))
    if data.startswith(b"%PDF-") or (b"%PDF-" in data[:1024] and b"%%EOF" in data[-1024:]):
        from assistant.reading.pdf import read_pdf

        return [read_pdf(data, origin)]
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return archives.read_zip(data, origin, budget, read_file)
    if reason := next((why for mark, why in _OTHER_FORMATS.items() if data.startswith(mark)), None):
        raise Unreadable(reason)
    if page := archived_page(data):
        return [read_html(decode(page), origin)]
    text = decode(data)
    if is_html(text):
        return [read_html(text, origin)]
    return [read_json(text, origin) or read_delimited(text, origin) or _read_page(text, origin)]


def _read_page(text: str, origin: Origin) -> Reading:
    check_size(len(text), MAX_PAGE_CHARS)
    lines, numbers = zip(*with_includes(text, origin.fetch, origin.warn), strict=True)
    text = "\n".join(lines)
    if not is_rst(list(lines)):
        text = without_struck(text, is_markdown=origin.suffix in (".md", ".mdx", ".markdown"))
    page = Converted(text.split("\n"), list(numbers)).page()
    return Reading(read_entries(page, origin), numbers)
