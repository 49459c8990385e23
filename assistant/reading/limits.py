"""What a file may cost. Each limit is far above real use; docs/formats.md states them."""

from assistant.reading.entries import Unreadable

MAX_FILE_BYTES = 200_000_000
MAX_ATTACHMENT_BYTES = 20_000_000
MAX_PAGE_CHARS = 20_000_000
MAX_EXPANDED_BYTES = 1_000_000_000
MAX_MEMBERS = 200_000
MAX_ARCHIVE_DEPTH = 3
MAX_NESTING = 200
MAX_HTML_NESTING = 1000
MAX_PDF_PAGES = 5000
MAX_INCLUDES = 500


def check_size(size: int, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise Unreadable(f"larger than {limit // 10**6} MB; split it")
