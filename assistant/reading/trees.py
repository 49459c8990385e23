"""Takes a document that its format's reader has built, and finds its notes or its voices."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from assistant.reading.boilerplate import is_footer
from assistant.reading.converted import Converted
from assistant.reading.document import (
    Block,
    Document,
    Item,
    Paragraph,
    markdown_of,
    post_text,
    rewritten,
)
from assistant.reading.entries import Reading
from assistant.reading.faq_entries import is_faq_title
from assistant.reading.origin import Origin
from assistant.reading.outline import notes_of
from assistant.reading.pages import has_outline, placed, read_voices, with_address
from assistant.reading.plain_notes import read_plain_notes
from assistant.text.language import printable
from assistant.text.secrets import MASK, credentials_in, mask_credentials


def read_tree(
    document: Document, origin: Origin, url: str | None = None, date: str | None = None
) -> Reading:
    converted = Converted(url=url, date=date)
    if is_faq_title(PurePosixPath(origin.file).stem.upper()):  # An office file's only title, often.
        origin = replace(origin, in_docs_site=True)
    document = Document(masked(document.blocks), mask_credentials(printable(document.title)))
    add_blocks(converted, document.blocks)
    page = with_address(converted.page())
    if entries := read_voices(page, document, origin):
        return Reading([placed(entry, page) for entry in entries], converted.origins)
    blocks = (b for b in document.blocks if not (isinstance(b, Paragraph) and is_footer(b.text)))
    if has_outline(document) and (notes := notes_of(replace(document, blocks=tuple(blocks)))):
        return Reading([placed(note, page) for note in notes])
    notes = read_plain_notes(page.lines, document.title)
    return Reading([placed(note, page) for note in notes], converted.origins)


def add_blocks(converted: Converted, blocks: Sequence[Block]) -> None:
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        text = post_text([block])
        goes_on = isinstance(block, Item) and isinstance(following, Item)
        converted.add(text + "\n" * (not goes_on), *block.lines)


def masked(blocks: Sequence[Block]) -> tuple[Block, ...]:
    """A secret's label may stand in the cell or the paragraph before it."""
    secrets = credentials_in(printable(markdown_of(blocks)))

    def mask(text: str) -> str:
        text = printable(text)
        if not secrets:
            return text
        first = next(iter(text.split(maxsplit=1)), "").strip("`*\"',.;，。")
        return mask_credentials(text.replace(first, MASK, 1) if first in secrets else text)

    return tuple(rewritten(blocks, mask))
