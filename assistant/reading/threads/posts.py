"""Parts a page into posts at the frames between them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from assistant.reading.entries import Excerpt
from assistant.reading.threads.bylines import Signed, authors_of, signed, with_asker
from assistant.reading.threads.frames import Frame, Line
from assistant.reading.threads.layout import Layout, Side


def split_posts(page: Sequence[Line]) -> list[Signed]:
    """Every run of text, each with what its byline says. One with no byline has no author."""
    lines, comments = _without_comments(page)
    layout = Layout(lines)
    frames = layout.frames()
    authors = authors_of(
        frames, {line.text for line in layout.closing if layout.side is Side.ABOVE}
    )
    found = [
        signed(_excerpt(text), own, author)
        for text, own, author in zip(layout.texts, frames, authors, strict=True)
    ]
    for n, floor in _bare_floors(found, frames).items():
        found[n] = replace(
            found[n], post=replace(found[n].post, floor=found[n].post.floor or floor)
        )
    found = sorted([*found, *comments], key=lambda each: each.post.body.first_line)
    return with_asker(found, (line.says for gap in layout.gaps[:4] for line in gap))


def _without_comments(lines: Sequence[Line]) -> tuple[list[Line], list[Signed]]:
    """Among posts with bylines of their own, "name: message" is a comment on one."""
    is_transcript = sum(line.is_inline for line in lines) > 0.7 * len(lines)
    if is_transcript or sum(line.is_stamp and not line.is_inline for line in lines) < 2:
        return list(lines), []
    kept: list[Line] = []
    found: list[list[Line]] = []
    for above, line in pairwise([Line(0, ""), *lines]):
        goes_on = not line.frame and (line.is_inline or not line.is_spaced)
        if line.frame and line.is_inline:
            found.append([line])
            kept.append(replace(line, text="", frame=Frame(""), is_inline=False))
        else:
            (found[-1] if found and found[-1][-1] is above and goes_on else kept).append(line)
    comments = (signed(_excerpt(text), [head], head.says.author) for head, *text in found if text)
    return kept, [replace(comment, is_comment=True) for comment in comments]


def _bare_floors(found: Sequence[Signed], frames: Sequence[Sequence[Line]]) -> dict[int, int]:
    """A number beside the name is the floor if it counts up from post to post; else it is a score."""
    for start in range(4):
        floors = {
            n: floor
            for floor, n in enumerate(
                (n for n in range(start, len(found)) if found[n].signature), 1
            )
        }
        if len(floors) > 1 and all(
            any(line.text.split()[-1:] == [str(floor)] for line in frames[n])
            for n, floor in floors.items()
        ):
            return floors
    return {}


def _excerpt(text: Sequence[Line]) -> Excerpt:
    body = text[0].text + "".join("\n" * (b.number - a.number) + b.text for a, b in pairwise(text))
    return Excerpt(body.strip("\n").rstrip(), text[0].number + 1, text[-1].number + 1)
