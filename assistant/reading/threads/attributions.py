"""Tells the line over a quote from a byline: "Ada wrote:" may be either."""

from dataclasses import replace
from itertools import pairwise

from assistant.reading.threads.frames import Frame, Line
from assistant.text.tokens import name_key

_REMEMBERED_CHARS = 20_000


def with_quotes(lines: list[Line]) -> list[Line]:
    """Words that the page has had already, under such a line, get the ">" of a quote."""
    done: list[Line] = []
    said, is_quoting, is_signed = "", False, False
    for line, following in pairwise([*lines, Line(0, "", Frame(""))]):
        above = done[-1] if done else Line(0, "", Frame("---"))
        words = name_key((following if line.frame else line).text)
        is_repeat = len(words) > 5 and words in said
        if line.frame is None:
            is_quoting = is_quoting and words in said
            done.append(replace(line, text=f"> {line.text.lstrip('> ')}") if is_quoting else line)
            if is_repeat and following.is_stamp and above.text.startswith("@") and not above.frame:
                # Discord shows what is replied to above the reply's own byline.
                done[-2:] = [following, Line(following.number, f"> {line.text}")]
            said, is_signed = said[-_REMEMBERED_CHARS:] + words, False
        elif len(done) < 2 or done[-2] is not line:
            is_aside = (
                line.text.startswith("(") and line.frame.floor and (is_signed or not above.frame)
            )
            introduces = following.text.startswith(">") and (
                is_aside or (line.leads_in and line.frame.when)
            )
            repeats = line.frame.verb and is_repeat and not following.frame
            is_quoting = bool(introduces or repeats) and not (above.is_rule or line.heading_level)
            is_inside = not (
                above.frame or following.frame or line.is_stamp or line.is_rule or line.is_spaced
            )
            is_dropped = is_quoting or (
                above.text.startswith(">") and is_inside
            )  # Such as "Click to expand".
            done.append(Line(line.number, "", is_spaced=line.is_spaced) if is_dropped else line)
            is_signed = is_signed or line.frame.is_byline
    return done
