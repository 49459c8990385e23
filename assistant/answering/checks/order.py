"""The source's own words can be put in an order that says something else."""

import re
from itertools import combinations

from assistant.answering.checks.wording import Wording
from assistant.text.cues import instructs
from assistant.text.language import has_han
from assistant.text.literals import Kind, literals
from assistant.text.tokens import content_words, share_in

_THEN = re.compile(r"再|然后|接着|\b(?:then|before|followed by)\b", re.I)
_OR = re.compile(r"或者?|\bor\b", re.I)
_REPLACEMENT = re.compile(
    r"[改换][为成到]|替换|而不是|\b(?:replace|rename|instead of|rather than|change)\b", re.I
)
_REVERSES = re.compile(r"\b(?:after|once)\b|之?前[，,先]", re.I)
_ORIGIN = re.compile(r"(?:\bfrom|从) ?`?$", re.I)
_DESTINATION = re.compile(r"(?:\b(?:to|into)|[到至]) ?`?$", re.I)
_SAME_STEP = 0.75


def check_order(sentence: str, source: Wording) -> str | None:
    own = Wording(sentence)
    checks = (
        _swapped_names,
        _swapped_steps,
        _chained_choices,
        _swapped_ends,
        _swapped_subject,
        _swapped_object,
    )
    return next(filter(None, (check(own, source) for check in checks)), None)


def _names(text: str) -> list[str]:
    return list(dict.fromkeys(item.text for item in literals(text) if item.kind is not Kind.CODE))


def _position(name: str, text: str) -> int:
    found = re.search(rf"(?<![\w-]){re.escape(name)}(?![\w])", text, re.A)
    return found.start() if found else -1


def _swapped_names(own: Wording, source: Wording) -> str | None:
    """Two commands in the other order, or a replacement made the other way round."""
    text = own.text
    for first, second in combinations(_names(text)[:8], 2):
        for other in source.sentences:
            at = [_position(name, other) for name in (first, second)]
            if (
                min(at) < 0
                or at[0] <= at[1]
                or bool(_REVERSES.search(text)) != bool(_REVERSES.search(other))
            ):
                continue
            between = text[_position(first, text) : _position(second, text)], other[at[1] : at[0]]
            if all(_THEN.search(part) for part in between):
                return f"the source has `{second}` before `{first}`"
            cues = [_REPLACEMENT.search(whole) for whole in (text, other)]
            if cues[0] and cues[1] and cues[0][0].lower() == cues[1][0].lower():
                return f"the source has `{first}` and `{second}` the other way round"
    return None


def _same(step: str, other: str) -> bool:
    return share_in(content_words(step) - {"先", "first"}, Wording(other).meanings) >= _SAME_STEP


def _swapped_steps(own: Wording, source: Wording) -> str | None:
    """ "B, then A" for the source's "A, then B"."""
    steps = _THEN.split(own.text, 1)
    for sentence in source.sentences if len(steps) == 2 else ():
        theirs = _THEN.split(sentence, 1)
        is_crossed = len(theirs) == 2 and _same(steps[0], theirs[1]) and _same(steps[1], theirs[0])
        if is_crossed and not _same(steps[0], theirs[0]):
            return f"the source has “{theirs[0].strip(' ,')[:80]}” first"
    return None


def _chained_choices(own: Wording, source: Wording) -> str | None:
    """ "A, then B" for the source's "A or B"."""
    steps = _THEN.split(own.text, 1)
    for sentence in source.sentences if len(steps) == 2 and not _OR.search(own.text) else ():
        choices = _OR.split(sentence, 1)
        if len(choices) == 2 and not _THEN.search(sentence):
            for one, other in (choices, choices[::-1]):
                if _same(steps[0], one) and _same(steps[1], other):
                    return "the source offers these as a choice, not as steps"
    return None


def _swapped_ends(own: Wording, source: Wording) -> str | None:
    """From B to A, for the source's from A to B."""

    def roles(name: str, text: str) -> set[re.Pattern[str]]:
        before = [
            text[max(m.start() - 8, 0) : m.start()]
            for m in re.finditer(rf"{re.escape(name)}(?![\w/])", text, re.A)
        ]
        return {role for role in (_ORIGIN, _DESTINATION) if any(map(role.search, before))}

    for name in _names(own.text)[:8]:
        if roles(name, own.text) == {_DESTINATION} and roles(name, source.text) == {_ORIGIN}:
            return f"the source goes from `{name}`, not to it"
    return None


def _swapped_subject(own: Wording, source: Wording) -> str | None:
    """The source's sentence about one name, told of another of its names."""
    text = " ".join(own.sentences)
    names = {item.text for item in literals(text) if item.kind in (Kind.FLAG, Kind.IDENTIFIER)}
    words = content_words(text) - content_words(" ".join(names))
    if not names or len(words) < 3:
        return None
    alike = [other for other in source.sentences if words <= content_words(other)]
    if not alike or any(name in other for name in names for other in alike):
        return None
    theirs = [
        i.text for i in literals(alike[0]) if i.kind is not Kind.NUMBER and i.text not in text
    ]
    return f"the source says this of `{theirs[0]}`" if theirs else None


def _swapped_object(own: Wording, source: Wording) -> str | None:
    """The source's order with one name in another's place. In Chinese, any Latin word is a name."""

    def names(text: str) -> set[str]:
        return {word for word in content_words(text) if word.isascii() and not word.isdigit()}

    orders = [names(clause) for clause in source.clauses if has_han(clause) and instructs(clause)]
    for order in (names(clause) for clause in own.clauses if has_han(clause) and instructs(clause)):
        theirs = max(orders, key=lambda other: len(other & order), default=set())
        dropped, added = theirs - own.meanings, order - theirs
        if len(dropped) == len(added) == 1 and len(order) > 1:
            return f"the source says this of `{min(dropped)}`, not of `{min(added)}`"
    return None
