"""Finds the frame's lines that say nothing known, by how they repeat and where they stand."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from assistant.reading.threads.frames import Frame, Line
from assistant.reading.threads.furniture import LIKELY, chance_of_furniture, tokens_of
from assistant.text.code import is_code
from assistant.text.markup import plain

_LIST_ITEM = re.compile(r"[-*] |\d+[.、)]")


@dataclass
class Sorting:
    lines: list[Line]
    short: Mapping[int, Frame]
    """By number, what each line would say if it were part of the frame."""
    repeats: Counter[str]

    def overruled(self) -> list[Line]:
        self._take_in_times()
        self._take_in_templates()
        self._take_in_columns()
        self._take_in_neighbours()
        self._give_back_messages()
        return self.lines

    def _take_in(self, places: list[int], recurs: bool = False) -> None:
        for n in places:
            self.lines[n] = replace(
                self.lines[n], frame=replace(self.short[self.lines[n].number], recurs=recurs)
            )

    def _may_take(self, line: Line) -> bool:
        return line.number in self.short and not (line.is_inline or line.text.startswith(">"))

    def _groups(
        self, key: Callable[[Line, Frame], Hashable]
    ) -> Iterator[tuple[list[int], int, bool]]:
        """Lines with one key; how many are in the frame already; whether text stands between them."""
        groups: dict[Hashable, list[int]] = defaultdict(list)
        for n, line in enumerate(self.lines):
            if self._may_take(line) and len(plain(line.text)) <= 90:
                groups[key(line, self.short[line.number])].append(n)
        for name, places in groups.items():
            if name and len(places) > 1:
                yield (
                    places,
                    sum(bool(self.lines[n].frame) for n in places),
                    all(b > a + 1 for a, b in pairwise(places[1:])),
                )

    def _take_in_times(self) -> None:
        """Lines that spell a time in one way, at one end."""

        def spelling(line: Line, frame: Frame) -> Hashable:
            return frame.when and (
                re.sub(r"\w+", "0", frame.when),
                plain(line.text).find(frame.when) < 5,
            )

        for places, framed, is_interleaved in list(self._groups(spelling)):
            has_clock = ":" in self.short[self.lines[places[0]].number].when
            if framed >= len(places) / 2 or (
                has_clock and len(places) > 2 and (framed or is_interleaved)
            ):
                self._take_in(places)

    def _take_in_templates(self) -> None:
        """Lines that open alike: once in every post, or as the one marked byline does."""
        posts = max(
            Counter(line.says.shape for line in self.lines if line.is_stamp).values(), default=0
        )

        def opening(line: Line, frame: Frame) -> Hashable:
            return not (
                line.is_prose or _LIST_ITEM.match(plain(line.text)) or _LIST_ITEM.match(line.text)
            ) and tuple(tokens_of(plain(line.text))[:2])

        for places, framed, is_interleaved in list(self._groups(opening)):
            if len(places) >= max(3, posts) and is_interleaved and (posts > 1 or framed):
                self._take_in(places)

        def first_word(line: Line, frame: Frame) -> Hashable:
            return (
                posts < 2
                and (line.is_short or frame.mark or line.is_stamp)
                and tokens_of(plain(line.text))[0]
            )

        for places, *_ in list(self._groups(first_word)):
            if any(
                frame.is_marked and frame.names
                for frame in (self.short[self.lines[n].number] for n in places)
            ):
                self._take_in(places, recurs=True)

    def _take_in_columns(self) -> None:
        """What stands at the same distance above every unsigned time is part of its header."""
        lines = self.lines
        shapes = Counter(
            line.says.shape for line in lines if line.says.when and not line.says.is_signed
        )
        shape, count = next(iter(shapes.most_common(1)), ("", 0))
        places = [n for n, line in enumerate(lines) if line.says.shape == shape]
        for distance in range(1, 4) if count > 1 else ():
            loose = [
                n - distance for n in places if n >= distance and not lines[n - distance].frame
            ]
            fitting = [
                n
                for n in loose
                if self._may_take(lines[n])
                and lines[n].is_short
                and not (lines[n].opens_post or lines[n + 1].is_spaced)
            ]
            if set(loose) - {0, *fitting}:
                return
            self._take_in(fitting)

    def _take_in_neighbours(self) -> None:
        lines = self.lines
        levels = {line.heading_level for line in lines if line.is_stamp or line.says.mark} - {0}
        # With no byline to go by but a mark, any line that could be a name may start a post.
        is_blind = (
            any(line.says.is_marked for line in lines) and sum(line.is_stamp for line in lines) < 2
        )
        for n in reversed(range(1, len(lines))):
            line, above = lines[n], lines[n - 1]
            if not self._may_take(line):
                continue
            frame, is_last = self.short[line.number], n + 1 == len(lines)
            ends_text = is_last or lines[n + 1].frame
            if (
                is_blind
                and frame.names
                and (line.frame or (line.is_short and not (is_code(line.text) or above.leads_in)))
            ):
                is_only_text = (
                    not line.frame and above.frame and ends_text and not above.says.is_stock
                )
                self._take_in([n] * (not is_only_text), recurs=True)
            elif not line.frame:
                is_footer_mark = frame.mark and not frame.names and ends_text
                self._take_in(
                    [n]
                    * bool(line.heading_level in levels or is_footer_mark or self._is_in_header(n))
                )

    def _is_in_header(self, n: int) -> bool:
        """A name or a rank looks like any short line, and is told by where it stands."""
        line, above, below = self.lines[n], self.lines[n - 1], self.lines[n + 1 : n + 12]
        is_only_text = above.says.when and above.says.names and below and below[0].says.when
        if not line.is_short or line.heading_level or is_only_text:
            return False
        header = list(takewhile(lambda later: later.frame, below))
        if any(later.is_stamp for later in header):
            is_named = any(later.says.is_name or later.says.is_byline for later in header)
            if self.short[line.number].is_name and not (is_named or below[0].is_spaced):
                return True
        elif 0 < len(header) < len(below) and not any(later.is_rule for later in header):
            if above.frame or (above.is_short and n > 1 and self.lines[n - 2].frame):
                return True  # No post ends before its header does.
        stands_apart = (line.is_spaced or above.frame or header) and not above.leads_in
        return bool(stands_apart) and chance_of_furniture(plain(line.text)) > LIKELY

    def _give_back_messages(self) -> None:
        """Between two bylines of one shape stands a message, however much it looks like a button."""
        lines = self.lines
        for first, second in pairwise([n for n, line in enumerate(lines) if line.says.when]):
            between, has_name = lines[first + 1 : second], lines[first].says.is_signed
            if lines[first].says.shape != lines[second].says.shape or not all(
                line.frame for line in between
            ):
                continue
            for n, line in enumerate(
                between[:2] if len(between) > (not has_name) else (), first + 1
            ):
                if not line.says.means and (
                    line.says.shape == "X" or self.repeats[line.says.shape] == 1
                ):
                    lines[n] = replace(line, frame=None)
                    break
