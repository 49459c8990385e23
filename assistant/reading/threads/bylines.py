"""A post's byline: which lines of a frame it takes in, and what they say of the post."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from assistant.reading.entries import Excerpt, Mark, Post
from assistant.reading.threads.frames import Frame, Line, without_trailer
from assistant.reading.threads.furniture import LIKELY, chance_of_furniture
from assistant.reading.times import date_in, is_relative, seconds_at
from assistant.text.markup import plain

_STRICTEST_FIRST = (Mark.REJECTED, Mark.UNACCEPTED, Mark.ACCEPTED)


class Signature(IntEnum):
    """How sure it is that a post starts here."""

    NONE = 0
    LABEL = 1
    """ "Name:" alone, as a list of settings has too."""
    STAMP = 2
    """A time or a floor, in a line such as a manual may have."""
    BYLINE = 3


@dataclass(frozen=True)
class Signed:
    post: Post
    signature: Signature = Signature.NONE
    says: frozenset[str] = frozenset()
    is_comment: bool = False


def byline_in(gap: Sequence[Line]) -> list[Line]:
    """The lines that belong to the text after the gap: from the name or the stamp on."""
    stamps = [n for n, line in enumerate(gap) if line.is_stamp]
    labels = [
        n for n, line in enumerate(gap) if line.says.means - {"closing", "bare"} or line.says.names
    ]
    if not (stamps or labels):
        return []
    anchor = (stamps or labels)[-1]
    start = max((n + 1 for n in range(anchor) if gap[n].is_rule and stamps), default=0)
    named = (n for n in range(anchor, start - 1, -1) if _signs(gap[n].says))
    top = next(named, anchor)
    while top > start and not gap[top].is_spaced and _adds_to(gap[top:], gap[top - 1]):
        top -= 1
    return list(gap[top:])


def _signs(frame: Frame) -> bool:
    return frame.is_byline or frame.is_name or (frame.is_signed and "staff" in frame.means)


def _adds_to(byline: Sequence[Line], line: Line) -> bool:
    """A floor, or the true name over a rank. A mark or a role may close the post above."""
    frame = line.says
    if "mail" in frame.means:
        return all(frame.shape != other.says.shape for other in byline)
    signers = {other.says.names[0] for other in byline if other.says.is_byline}
    is_anothers = frame.is_byline or (signers and set(frame.names) - signers)
    return not (frame.mark or "staff" in frame.means or is_anothers)


def authors_of(bylines: Sequence[Sequence[Line]], footers: Collection[str] = ()) -> list[str]:
    """The name in the byline itself; else the one that stands nearest, or over a column of ranks."""
    alone = [
        [line.says for line in own if line.says.is_name and line.text not in footers]
        for own in bylines
    ]
    is_ranked = sum(len(names) > 1 for names in alone) > 0.7 * sum(map(bool, alone))
    # A word that signs every post is the platform's.
    signers = [{line.says.author for line in own if line.says.is_byline} for own in bylines]
    signers = [names for names in signers if names]
    constant = set.intersection(*signers) if len(signers) > 2 else set()
    authors = []
    for own, names in zip(bylines, alone, strict=True):
        whole = [
            line.says
            for line in reversed(own)
            if line.says.is_byline and line.says.author not in constant
        ]
        stamps = [line.says for line in own if line.is_stamp and line.says.names]
        found = [*whole, *names[-1 - is_ranked :], *stamps]
        authors.append(found[0].author if found else "")
    return authors


def with_asker(found: Sequence[Signed], head: Iterable[Frame]) -> list[Signed]:
    """A ticket names its reporter in a field of its own."""
    asker = next(
        (frame.author for frame in head if "names asker" in frame.means and frame.author), ""
    )
    return [
        replace(each, post=replace(each.post, is_asker=True))
        if asker and each.post.author.partition(" (")[0] == asker.partition(" (")[0]
        else each
        for each in found
    ]


def signed(body: Excerpt, lines: Sequence[Line], author: str) -> Signed:
    frames = [line.says for line in lines]
    says = frozenset(word for frame in frames for word in frame.means)
    # Over its text, a bare "Solution" may be the author's own heading.
    marks = {
        line.says.mark for line in lines if line.says.is_marked or line.number >= body.last_line
    }
    *rest, closing = body.text.split("\n")
    if lines and (kept := without_trailer(closing, is_signed=True)) is not None:
        body = replace(body, text="\n".join([*rest, kept]).rstrip())
        says, marks = says | {"closing"}, marks | {Mark.ACCEPTED}
    when = next((frame.when for frame in reversed(frames) if frame.when), "")
    post = Post(
        body,
        author,
        is_asker="asker" in says,
        # A forum's member is anybody; one who "commented" is on GitHub, and in the organization.
        is_staff="staff" in says or {"member", "comments"} <= says,
        mark=next((mark for mark in _STRICTEST_FIRST if mark in marks), None),
        floor=next((frame.floor for frame in frames if frame.floor is not None), None),
        date=date_in(when),
        seconds=seconds_at(when),
        addressees=tuple(frame.recipient for frame in frames if frame.recipient),
    )
    is_name = (
        len(author.split()) <= 4 and len(author.encode()) <= 48 and not re.search(r"\d\.\d", author)
    )
    signature = max(map(_signature, lines), default=Signature.NONE)
    return Signed(post, signature if is_name else min(signature, Signature.STAMP), says)


def _signature(line: Line) -> Signature:
    frame = line.says
    if line.is_inline:
        return Signature.BYLINE if frame.when else Signature.LABEL
    if not frame.is_stamp:
        return Signature.NONE
    is_platforms = (
        frame.verb
        or is_relative(frame.when)
        or frame.means & {"mail", "answers"}
        or chance_of_furniture(plain(line.text)) > LIKELY
    )
    return Signature.BYLINE if is_platforms else Signature.STAMP
