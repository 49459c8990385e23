"""Which text each line between two texts belongs to. Where the page does not show it, none."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import groupby, pairwise

from assistant.reading.threads.bylines import byline_in
from assistant.reading.threads.frames import Line

_FOOTER_LINES = 4


class Side(Enum):
    ABOVE = auto()
    BELOW = auto()


class Layout:
    """Gap `n` stands before text `n`, and one more gap closes the page."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.gaps: list[list[Line]] = [[]]
        self.texts: list[list[Line]] = []
        for is_frame, run in groupby(lines, key=lambda line: line.frame is not None):
            if is_frame:
                self.gaps[-1] += run
            else:
                self.texts.append(list(run))
                self.gaps.append([])
        self._stamped = [n for n, gap in enumerate(self.gaps) if any(line.is_stamp for line in gap)]
        prose = (
            n for n, text in enumerate(self.texts) if any(line.is_prose for line in text[n == 0 :])
        )
        self._question = next(prose, len(self.texts))  # The first text that is more than a title.

    def frames(self) -> list[list[Line]]:
        """For each text, its byline and its marks."""
        own: list[list[Line]] = [[] for _ in range(len(self.gaps) + 1)]  # Shifted by one.
        for n, gap in enumerate(self.gaps if self.side else ()):
            footer, header = self._parted(gap)
            own[n] += footer
            own[n + 1] += header
            for at, line in enumerate(gap):
                if line.says.mark and line not in footer + header:
                    side = self._side_of_mark(n, at, footer + header)
                    own[n + (side is Side.ABOVE)] += [line] if side else []
        return own[1:-1]

    @cached_property
    def side(self) -> Side | None:
        """Where bylines stand, decided once for the page. None if its signs disagree."""
        places = self._recurring_stamps()
        form = rules = glue = 0
        for n, at in places.items():
            before, stamp, after = self.gaps[n][:at], self.gaps[n][at], self.gaps[n][at + 1 :]
            form += bool(
                stamp.heading_level
                or stamp.is_inline
                or stamp.leads_in
                or "mail" in stamp.says.means
            )
            rules += _has_rule(before) - _has_rule(after)
            if 0 < n < len(self.texts):
                glue += _has_blank([*before, stamp]) - _has_blank([*after, self.texts[n][0]])
        if form >= len(places) / 2:
            return Side.ABOVE
        signs = {
            Side.ABOVE if votes > 0 else Side.BELOW
            for votes in (rules, glue)
            if abs(votes) >= len(places) / 2
        }
        if self._question >= min(places):  # Only a title stands above the first.
            return Side.BELOW if signs == {Side.BELOW} and rules else Side.ABOVE
        if any(
            "asks" in line.says.means for line in self.gaps[self._question + 1] if line.is_stamp
        ):
            return Side.BELOW
        if max(places) == len(self.texts):
            return None if Side.ABOVE in signs else Side.BELOW
        # What follows the last byline may be a post, or the page's own last words.
        if Side.BELOW not in signs:
            return Side.ABOVE
        return Side.BELOW if rules < 0 and len(signs) == 1 else None

    @cached_property
    def closing(self) -> list[Line]:
        """What follows the last post: its footer, which the others' are like."""
        signed = [n for n in self._stamped if n < len(self.texts)]
        return self.gaps[signed[-1] + 1 if signed and self.side is Side.ABOVE else -1]

    def _recurring_stamps(self) -> dict[int, int]:
        """By gap, its byline's place. The date of an edit or of a related topic is none."""
        stamps = [
            (n, at, line.says)
            for n in self._stamped
            for at, line in enumerate(self.gaps[n])
            if line.is_stamp
        ]
        last = [frame.shape for n, _, frame in stamps if n == len(self.texts)]
        if any(first == second for first, second in pairwise(last)):
            stamps = stamps[: -len(last)]
        uses = Counter(
            kind for _, kind in {(n, frame.verb or frame.shape) for n, _, frame in stamps}
        )
        recurring = {n: at for n, at, frame in stamps if uses[frame.verb or frame.shape] > 1}
        return recurring or {n: at for n, at, _ in stamps}

    def _parted(self, gap: list[Line]) -> tuple[list[Line], list[Line]]:
        """The byline of the text before the gap, and that of the text after it."""
        if self.side is Side.ABOVE:
            return [], byline_in(gap)
        if self._signs_below:
            return byline_in(gap[::-1]), []
        # The time closes a post, and a name opens the next.
        end = next((at + 1 for at, line in enumerate(gap) if line.is_stamp), 0)
        header = byline_in(gap[end:])
        return gap[:end], header if header and header[0].says.is_name else []

    @cached_property
    def _signs_below(self) -> bool:
        gap = self.gaps[self._stamped[-1]]
        named = (
            at
            for at, line in enumerate(gap)
            if line.says.names and (line.is_stamp or not line.is_spaced)
        )
        return any(line.is_stamp for at in named for line in gap[max(at - 1, 0) : at + 3])

    @cached_property
    def _blanks_part_posts(self) -> bool:
        def is_parted(n: int) -> bool:
            gap = self.gaps[n]
            is_above = self.side is Side.ABOVE
            return _has_blank(
                gap[: gap.index(byline_in(gap)[0]) + 1] if is_above else gap + self.texts[n][:1]
            )

        unmarked = [
            n
            for n in self._stamped
            if 0 < n < len(self.texts) and not any(line.says.mark for line in self.gaps[n])
        ]
        return all(map(is_parted, unmarked[1:] or unmarked))

    def _side_of_mark(self, n: int, at: int, byline: list[Line]) -> Side | None:
        """Whether a mark outside every byline stands above its post, or below it."""
        gap, is_above = self.gaps[n], self.side is Side.ABOVE
        before, mark, after = gap[:at], gap[at], gap[at + 1 :]
        says, loose = mark.says.means, [line for line in after if line not in byline]
        earlier = [other for other in self._stamped if other < n]
        follows_question = not earlier or (
            len(earlier) == 1 and sum(map(len, self.texts[: earlier[0]])) < 2
        )
        if is_above and follows_question and "accepted" in says and after == byline:
            return Side.ABOVE
        if mark.says.is_signed and not says & {"closing", "accepted"}:
            return None
        if _has_rule(before) or mark.heading_level:
            is_clear = (byline or mark.heading_level) and not any(
                line.is_rule or line.is_stamp for line in loose
            )
            return Side.ABOVE if is_clear else None
        if is_above and any(line.says.is_byline for line in before):
            return None  # It belongs to a post that has no text.
        if n == len(self.texts) or _has_rule(after):
            return Side.BELOW if at < _FOOTER_LINES else None
        footers = {line.says.shape for line in self.closing if not line.is_stamp} - {"X", "---", ""}
        opens_footer = (
            not before
            and "marked" in mark.says.shape
            and any(line.says.is_stock and not line.is_stamp for line in after[:1])
        )
        if "closing" in says or opens_footer or any(line.says.shape in footers for line in loose):
            return Side.BELOW
        if not (after and self._blanks_part_posts):
            return None
        hangs, sits = not _has_blank([*before, mark]), not after[0].is_spaced
        if is_above and sits and after[0] in byline:
            return Side.ABOVE if mark.is_spaced else None
        return Side.BELOW if (hangs or sits) and _has_blank(after) else None


def _has_rule(lines: Sequence[Line]) -> bool:
    return any(line.is_rule for line in lines)


def _has_blank(lines: Sequence[Line]) -> bool:
    return any(line.is_spaced for line in lines)
