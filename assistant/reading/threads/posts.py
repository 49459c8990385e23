"""Parts a page into posts at the frames between them, and reads each post's byline and marks."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from assistant.reading.entries import Excerpt, Mark, Post
from assistant.reading.threads.frames import Frame
from assistant.reading.threads.lines import Line
from assistant.reading.times import date_in, seconds_at

_FOOTER_LINES = 4

Signed = tuple[Post, frozenset[str]]
"""A post with what its byline says."""


def split_posts(lines: Sequence[Line]) -> list[Signed]:
    """Every run of text, each with what its byline says. One with no byline has no author."""
    lines, comments = _without_comments(lines)
    gaps: list[list[Line]] = [[]]
    texts: list[list[Line]] = []
    for is_frame, run in groupby(lines, key=lambda line: line.frame is not None):
        if is_frame:
            gaps[-1] += run
        else:
            texts.append(list(run))
            gaps.append([])
    is_above = _bylines_stand_above(gaps, texts)
    footers = {_frame(line).shape for line in gaps[-1] if not line.is_stamp} - {"X", "---", ""}
    own: list[list[Line]] = [[] for _ in range(len(gaps) + 1)]  # Of the text before each gap.
    for n, gap in enumerate(gaps if is_above is not None else ()):
        byline = _byline(gap if is_above else gap[::-1])
        own[n + bool(is_above)] += byline
        for line in (line for line in gap if _frame(line).mark and line not in byline):
            side = _side_of_mark(line, gap, byline, footers, bool(is_above), n == len(texts))
            own[n + bool(side)] += [line] * (side is not None)
    common = _common_names(own)
    posts = [signed(_excerpt(text), frame, common) for text, frame in zip(texts, own[1:], strict=False)]
    return sorted([*_with_bare_floors(posts, own[1:]), *comments], key=lambda pair: pair[0].body.first_line)


def _without_comments(lines: Sequence[Line]) -> tuple[list[Line], list[Signed]]:
    """Among posts with bylines of their own, "name: message" is a comment on one."""
    if sum(line.is_stamp and not line.is_inline for line in lines) < 2 or sum(line.is_inline for line in lines) > len(lines) * 0.7:
        return list(lines), []
    kept: list[Line] = []
    found: list[list[Line]] = []
    for above, line in pairwise([Line(0, ""), *lines]):
        if line.frame and line.is_inline:
            found.append([line])
            kept.append(replace(line, text="", frame=Frame(""), is_inline=False))
        elif found and found[-1][-1] is above and not (line.frame or (line.is_spaced and not line.is_inline)):
            found[-1].append(line)
        else:
            kept.append(line)
    comments = (signed(_excerpt(text), [head]) for head, *text in found if text)
    return kept, [(post, says | {"nested"}) for post, says in comments]


def _with_bare_floors(posts: list[Signed], bylines: list[list[Line]]) -> list[Signed]:
    """A number beside the name is the floor if it counts up from post to post; else it is a score."""
    numbers = [{int(word) for line in lines for word in line.text.split()[-1:] if word.isdecimal() and len(word) < 5} for lines in bylines]
    for start in range(min(len(posts), 4)):
        counted = [n for n in range(start, len(posts)) if "stamp" in posts[n][1]]
        if len(counted) > 1 and all(floor in numbers[n] for floor, n in enumerate(counted, 1)):
            for floor, n in enumerate(counted, 1):
                posts[n] = replace(posts[n][0], floor=posts[n][0].floor or floor), posts[n][1]
            break
    return posts


def _frame(line: Line) -> Frame:
    assert line.frame is not None
    return line.frame


def _bylines_stand_above(gaps: list[list[Line]], texts: list[list[Line]]) -> bool | None:
    """Decided once for the page, by the first kind of sign that is clear. None if none is."""
    stamps = [(n, at, _frame(line)) for n, gap in enumerate(gaps) for at, line in enumerate(gap) if line.is_stamp]
    uses = Counter(kind for _, kind in {(n, frame.verb or frame.shape) for n, _, frame in stamps})
    # A byline recurs; the date of an edit or of a related topic need not.
    places = {n: at for n, at, frame in stamps if uses[frame.verb or frame.shape] > 1} or {n: at for n, at, _ in stamps}
    form, rules, glue = 0, 0, 0
    for n, at in places.items():
        before, stamp, after = gaps[n][:at], gaps[n][at], gaps[n][at + 1 :]
        form += bool(stamp.heading_level or stamp.is_inline or stamp.text.endswith((":", "：")) or "mail" in _frame(stamp).says)
        rules += any(line.is_rule for line in before) - any(line.is_rule for line in after)
        if 0 < n < len(texts):
            glue += any(line.is_spaced for line in [*before, stamp]) - any(line.is_spaced for line in [*after, texts[n][0]])
    for votes in (form, rules):
        if not places or abs(votes) >= len(places) / 2:
            return votes >= 0
    # Else the ends tell: a question stands before the first byline, or a post after the last.
    prose = [n for n, text in enumerate(texts) if any(line.is_prose and line is not texts[0][0] for line in text)]
    if not prose or prose[0] >= min(places) or glue >= len(places) / 2:
        return True
    if max(places) == len(texts):
        return False if glue <= 0 else None
    follows_question = any("asker" in frame.says and n == prose[0] + 1 for n, _, frame in stamps)
    if glue <= -len(places) / 2 or (follows_question and glue <= 0):
        return False if glue < 0 or max(places) not in prose else None
    return True


def _byline(gap: list[Line]) -> list[Line]:
    """The lines that belong to the text after the gap: from the name or the stamp on."""
    rules = [n for n, line in enumerate(gap[:-1]) if line.is_rule and any(later.is_stamp for later in gap[n + 1 :])]
    gap = gap[rules[-1] + 1 :] if rules else gap
    stamps = [n for n, line in enumerate(gap) if line.is_stamp and not line.is_rule]
    labels = [n for n, line in enumerate(gap) if _frame(line).says - {"closing", "bare"} or _frame(line).names]
    if not (stamps or labels):
        return []
    top = (stamps or labels)[-1]
    for n in reversed(range(top + 1)):
        frame = _frame(gap[n])
        if frame.is_byline or frame.is_name:
            top = n
            break
    # Further up, only what is no mark: a floor, a rank, or the true name over a rank.
    while top and not gap[top].is_spaced and _adds_to_byline(gap[top - 1], gap[top:]):
        top -= 1
    return gap[top:]


def _adds_to_byline(line: Line, byline: Sequence[Line]) -> bool:
    frame = _frame(line)
    if "mail" in frame.says:
        return all(frame.shape != _frame(other).shape for other in byline)
    signers = {_frame(other).names[0] for other in byline if _frame(other).is_byline}
    return not frame.mark and not frame.is_byline and not (signers and set(frame.names) - signers)


def _side_of_mark(mark: Line, gap: list[Line], byline: list[Line], footers: set[str], is_above: bool, is_last: bool) -> bool | None:
    """True if it is for the text after the gap, False if for the one before, None if unsure."""
    at, frame = gap.index(mark), _frame(mark)
    before, after = gap[:at], gap[at + 1 :]
    if frame.is_signed and "closing" not in frame.says and "accepted" not in frame.says:
        return None
    if any(line.is_rule for line in before) or mark.heading_level:
        between = [line for line in after if line not in byline]
        return True if not any(line.is_rule or line.is_stamp for line in between) and (byline or mark.heading_level) else None
    if is_above and any(_frame(line).is_byline for line in before):
        return None
    if is_last or any(line.is_rule for line in after):
        return False if at < _FOOTER_LINES else None
    if "closing" in frame.says or any(_frame(line).shape in footers for line in after if line not in byline):
        return False
    hangs, sits = not any(line.is_spaced for line in [*before, mark]), bool(after) and not after[0].is_spaced
    if sits and after[0] in byline and is_above:
        return None if hangs or not mark.is_spaced else True
    return False if bool(after) and (hangs or sits) and any(line.is_spaced for line in after) else None


def _common_names(bylines: list[list[Line]]) -> set[str]:
    """A word in nearly every byline is the platform's."""
    named = [names for byline in bylines if (names := {name for line in byline for name in _frame(line).names})]
    uses = Counter(name for names in named for name in names)
    return {name for name, count in uses.items() if count > 2 and count >= len(named) - 1 and count > 0.75 * len(named)}


def _excerpt(text: Sequence[Line]) -> Excerpt:
    body = text[0].text + "".join("\n" * (b.number - a.number) + b.text for a, b in pairwise(text))
    return Excerpt(body.strip("\n").rstrip(), text[0].number + 1, text[-1].number + 1)


def signed(body: Excerpt, lines: Sequence[Line], common: Collection[str] = (), is_framed: bool = False) -> Signed:
    """A post with what the lines around it say."""
    frames = [_frame(line) for line in lines]
    ordered = sorted(frames, key=lambda f: (not f.is_byline, not f.is_name))
    names = [name for frame in ordered for name in frame.names if name not in common and len(name.encode()) > 1]
    says = frozenset(word for frame in frames for word in frame.says)
    # Over its text, a bare "Solution" may be the author's own heading.
    marks = {f.mark for f, line in zip(frames, lines, strict=True) if f.says != {"bare"} or f.is_stamp or is_framed or line.number >= body.last_line}
    when = next((frame.when for frame in reversed(frames) if frame.when), "")
    post = Post(
        body,
        author=next(iter(names), ""),
        is_asker="asker" in says,
        is_staff="staff" in says or {"member", "comments"} <= says,
        mark=next((mark for mark in (Mark.REJECTED, Mark.UNACCEPTED, Mark.ACCEPTED) if mark in marks), None),
        floor=next((frame.floor for frame in frames if frame.floor is not None), None),
        date=date_in(when),
        seconds=seconds_at(when),
    )
    is_stamped = any(line.is_stamp or line.is_inline for line in lines)
    return post, says | ({"stamp"} if is_stamped else set())
