"""Gives each heading the id that its site's generator gives it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from assistant.reading.document import Block, Heading, Item, Panel


class Slugs(StrEnum):
    GITHUB = "github"
    """Also those of Docusaurus, Hugo and mdBook."""
    MKDOCS = "mkdocs"
    """Python-Markdown's, which drop all but ASCII."""
    SPHINX = "sphinx"


def with_anchors(blocks: Sequence[Block], slugs: Slugs) -> tuple[Block, ...]:
    taken: dict[str, int] = {}

    def anchored(block: Block) -> Block:
        if isinstance(block, Item | Panel):
            return replace(block, blocks=tuple(map(anchored, block.blocks)))
        if not isinstance(block, Heading) or block.anchor:
            return block
        slug = slug_of(block.title, slugs)
        repeats = taken[slug] = taken.get(slug, -1 if slug else 0) + 1
        if repeats and slugs is Slugs.SPHINX:
            return block  # It numbers these with every other unnamed target; a guess would mislead.
        joint = "_" if slugs is Slugs.MKDOCS else "-"
        return replace(block, anchor=f"{slug}{joint}{repeats}" if repeats else slug)

    return tuple(map(anchored, blocks))


def slug_of(title: str, slugs: Slugs) -> str:
    if slugs is Slugs.GITHUB:
        return re.sub(r"[^\w -]", "", title.strip().lower()).replace(" ", "-")
    letters = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    if slugs is Slugs.MKDOCS:
        return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", letters).strip())
    return re.sub(r"[^a-z0-9]+", "-", letters).lstrip("-0123456789").rstrip("-")
