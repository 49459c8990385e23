"""Whether several people speak in a page, and which part of it is one writer's article."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from assistant.models.acts import Act, ActReader
from assistant.reading.entries import Excerpt, Post
from assistant.reading.threads.bylines import Signature, Signed
from assistant.reading.threads.frames import Line, frame_of, is_prose
from assistant.reading.threads.furniture import LIKELY, chance_of_furniture
from assistant.reading.threads.speech import said_in
from assistant.reading.times import is_relative
from assistant.text.cues import asks
from assistant.text.labels import Role, role_of_label
from assistant.text.markup import plain
from assistant.text.sentences import clauses

_HANDLE = re.compile(r"[a-z_]{2,}\d+|[^\x00-\x7f]{1,3}[A-Z\d]")
_AN_ASKERS = (Act.WORKED, Act.FAILED, Act.THANKS, Act.FOLLOW_UP, Act.QUESTION)


def has_voices(found: Sequence[Signed], acts: ActReader) -> bool:
    """A reply that is marked or numbered as one, or several people who sign or converse."""
    if any(
        each.post.mark and each.says & {"accepted", "closing", "unaccepted"} for each in found[1:]
    ):
        return True
    signed = [each for each in found if each.signature is Signature.BYLINE and not each.is_comment]
    if (
        any("answers" in each.says for each in signed)
        or len({each.post.author for each in signed} - {""}) > 1
    ):
        return True
    floors = [each.post.floor for each in found if each.post.floor]
    is_numbered = len(floors) > 1 and floors[0] <= 2 and all(a < b for a, b in pairwise(floors))
    labels = {
        each.post.author
        for each in found
        if each.signature is Signature.LABEL and not each.is_comment
    }
    if sum(bool(_HANDLE.fullmatch(label)) for label in labels) > 2:
        return True
    return (is_numbered or len(labels) > 1) and converses([each.post for each in found[1:]], acts)


def shows_its_speakers(found: Sequence[Signed], acts: ActReader) -> bool:
    """A manual's short lines can pass for names, but carry no times, floors or marks, and ask nothing."""
    signed = [each.post for each in found if each.signature]
    is_stamped = (
        post.seconds is not None or post.date or post.floor or post.mark for post in signed
    )
    return any(is_stamped) or converses(signed, acts)


def converses(posts: Sequence[Post], acts: ActReader) -> bool:
    """Someone speaks as an asker does, which no list of settings or of versions would."""
    units = (
        unit
        for post in posts[:30]
        for unit in said_in(post.text)[:2]
        if is_prose(unit) or len(unit) < 20
    )
    return any(
        acts.chance(part, *_AN_ASKERS) > 0.9
        for unit in units
        for part in {unit, *clauses(unit)[-1:]}
    )


def hints_at_voices(lines: Sequence[Line]) -> bool:
    """Clocks or buttons recur, though they could not be matched with posts."""
    parting = [below.frame for above, below in pairwise(lines) if below.frame and not above.frame]
    buttons = Counter(frame.shape for frame in parting if frame.is_stock and not frame.when)
    if is_live(lines):
        return True
    return max([sum(":" in frame.when for frame in parting), *buttons.values()]) > 2


def is_live(lines: Sequence[Line]) -> bool:
    """No document says "3 days ago" twice, each on a line of its own."""
    return sum(is_relative(line.says.when) for line in lines) > 1


def is_section(line: str) -> bool:
    """A heading of the writer's, not of the platform's."""
    if not line.startswith("#"):
        return False
    frame = frame_of(line)
    is_platforms = frame.is_stock and chance_of_furniture(plain(line)) > LIKELY
    return not (is_platforms or frame.mark or frame.is_byline or frame.floor)


def article_in(found: Sequence[Signed], lines: Sequence[str], acts: ActReader) -> Excerpt | None:
    """One of the first texts, if its writer tells a fix. A label or two does not break it."""
    texts: list[Excerpt] = []
    for each in found[:200]:
        body = each.post.body
        between = lines[texts[-1].last_line : body.first_line - 1] if texts else ()
        if texts and not each.signature and sum(bool(plain(line)) for line in between) <= 2:
            body = Excerpt.of(lines, texts.pop().first_line - 1, body.last_line)
        texts.append(body)
    return next((text for text in texts[:3] if _is_article(text.text.split("\n"), acts)), None)


def _is_article(lines: Sequence[str], acts: ActReader) -> bool:
    """It tells how a problem was solved, or reports none; and asks for nothing."""
    prose = list(filter(is_prose, lines))[:30]
    roles = [role for line in lines if (role := role_of_label(line.split("、")[-1]))]
    sections = len(roles) + sum(line.startswith("##") for line in lines)
    if len(prose) + sections < 3 - bool(sections) or any(map(asks, prose[-3:])):
        return False

    def count(*kinds: Act) -> int:
        return sum(acts.chance(unit, *kinds) > 0.55 for line in prose for unit in said_in(line)[:3])

    is_settled = (
        Role.FIX in roles or count(Act.OWN_FIX, Act.WORKED) or not count(Act.QUESTION, Act.FAILED)
    )
    return bool(is_settled) and count(Act.FIX, Act.OWN_FIX) > (not sections)
