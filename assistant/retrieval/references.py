"""Follows a passage that only points to another: "see the section above", or a link."""

import posixpath
import re
from urllib.parse import unquote

from assistant.records import Passage
from assistant.store.snapshot import Snapshot
from assistant.text.markup import LINK, plain
from assistant.text.parts import size_of
from assistant.text.tokens import name_key

_ONLY_POINTS = 200
_HOPS = 3
_POINTS = r"(?:\b(?:see|refer|follow|same|as)\b[^.;]{0,50}?\b|[见同如考照阅][^。；]{0,6}?)"
_UP = re.compile(
    _POINTS + r"(?:above\b|previous\b|preceding\b|上(?:[文述面一节条]|\W|$)|前[文述一])", re.I
)
_DOWN = re.compile(
    _POINTS + r"(?:below\b|next (?:section|question|entry)|下(?:文|一[节条个]))", re.I
)
_SHORTEST_TITLE = 4


def referred_to(passage: Passage, snapshot: Snapshot) -> list[Passage]:
    """The passage at the end of its pointers, if there is one."""
    seen = [passage]
    while len(seen) <= _HOPS and (found := _next(seen[-1], snapshot)) and found not in seen:
        seen.append(found)
    return seen[1:][-1:]


def _next(passage: Passage, snapshot: Snapshot) -> Passage | None:
    """Only for one that says little else. A thread's "see above" means a reply, not a section."""
    text = plain(passage.body)
    if passage.question or size_of(text) > _ONLY_POINTS or "`" in LINK.sub("", passage.body):
        return None
    for link in LINK.finditer(passage.body):
        if "://" not in link[2] and (found := _linked(passage, link[1], link[2], snapshot)):
            return found
    up, down = _UP.search(text), _DOWN.search(text)
    if not (up or down or re.search(_POINTS, text, re.I)):
        return None
    others = [p for p in snapshot.passages_of(passage.file) if p.entry != passage.entry]
    others = [other for other in others if other.trust.is_evidence]
    named = [
        other
        for other in others
        if size_of(name_key(other.title)) >= _SHORTEST_TITLE and other.title not in passage.trail
        if re.search(rf"[\"“「《'*]{re.escape(other.title)}[\"”」》'*]", passage.body, re.I)
        or ((up or down) and name_key(other.title) in name_key(text))
    ]
    beside = passage.entry - 1 if up else passage.entry + 1 if down else None
    return next(iter(named or [other for other in others if other.entry == beside]), None)


def _linked(passage: Passage, words: str, target: str, snapshot: Snapshot) -> Passage | None:
    path, _, anchor = unquote(target).partition("#")
    file = posixpath.normpath(posixpath.join(posixpath.dirname(passage.file), path))
    found = [p for p in snapshot.passages_of(file if path else passage.file) if p.trust.is_evidence]
    names = {name_key(anchor), name_key(words)} - {""}
    if anchor:
        found = [p for p in found if names & {name_key(p.anchor), name_key(p.title)}]
    # A link to a whole page of several sections names none of them.
    is_one = bool(found) and (bool(anchor) or found[0].entry == found[-1].entry)
    return found[0] if is_one and found[0] != passage else None
