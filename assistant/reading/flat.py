"""Makes lists and code blocks of the flat paragraphs that Word, PowerPoint and PDF have."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from assistant.reading.document import Block, Code, Item, Paragraph

Levelled = tuple[int, Block]
"""A block, and how deep in a list it stands. An item of an outermost list is at 0."""


def assembled(flat: Iterable[Levelled]) -> list[Block]:
    """Lines of code in a row are one block, with the empty paragraphs between them."""
    joined: list[Levelled] = []
    for may_be_code, group in groupby(
        flat, lambda own: isinstance(own[1], Code) or _is_empty(own[1])
    ):
        run = list(group)
        code = [own for own in run if isinstance(own[1], Code) and own[1].text.strip()]
        if may_be_code and code:
            text = "\n".join(block.text if isinstance(block, Code) else "" for _, block in run)
            lines = (code[0][1].lines[0], code[-1][1].lines[1])
            joined.append((code[0][0], Code(text.strip("\n").rstrip(), lines=lines)))
        elif not may_be_code:
            joined += run
    return _nested(joined, 0)


def _is_empty(block: Block) -> bool:
    return isinstance(block, Paragraph) and not block.text


def _nested(flat: Sequence[Levelled], level: int) -> list[Block]:
    groups: list[tuple[Block, list[Levelled]]] = []
    for own in flat:
        if own[0] > level and groups and isinstance(groups[-1][0], Item):
            groups[-1][1].append(own)
        else:
            groups.append((own[1], []))
    return [
        replace(
            block,
            blocks=(*block.blocks, *_nested(inner, min(depth for depth, _ in inner))),
            lines=(block.lines[0], inner[-1][1].lines[1]),
        )
        if inner and isinstance(block, Item)
        else block
        for block, inner in groups
    ]


def as_prose(blocks: Sequence[Block]) -> list[Block]:
    """A file that is all in a typewriter font is text that was printed, and not one listing."""
    if not all(isinstance(block, Code) for block in blocks):
        return list(blocks)
    return [Paragraph(b.text, lines=b.lines) for b in blocks if isinstance(b, Code)]
