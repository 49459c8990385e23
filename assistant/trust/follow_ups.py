"""Reads the asker's returns to a thread: which reply worked, and which did not.

The act model says what a stretch of words reports; `pointers` says of which reply.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from assistant.models.acts import Act, ActReader
from assistant.reading.entries import Post, Thread
from assistant.reading.threads.speech import chance_of_fix, is_only_talk, said_in
from assistant.text.cues import specific_words
from assistant.text.literals import Kind, literals
from assistant.text.sentences import clauses
from assistant.trust.pointers import Pointers

_WORKED, _OWN_FIX, _FAILED, _DOUBTED = 0.7, 0.8, 0.85, 0.45
_OTHER_NEWS = (
    Act.FAILED,
    Act.THANKS,
    Act.UNUSED,
    Act.OWN_FIX,
    Act.GAVE_UP,
    Act.FOLLOW_UP,
    Act.QUESTION,
)
_REPLIES_MEANT = 50
_PARTICULARS = (Kind.CODE, Kind.COMMAND, Kind.FLAG)


class Outcome(Enum):
    WORKED = auto()
    FAILED = auto()
    DOUBTED = auto()
    OWN_FIX = auto()


_GOOD = (Outcome.WORKED, Outcome.OWN_FIX)


@dataclass
class _Statement:
    text: str
    replies: frozenset[Post]
    """Empty if its words name none."""


def outcomes_in(thread: Thread, acts: ActReader) -> dict[Post, Outcome]:
    """The asker's latest word on each reply stands."""
    outcomes: dict[Post, Outcome] = {}
    replies = [post for post in thread.posts if not post.is_asker]
    earlier: list[Post] = []
    open_offers: list[Post] = []
    for post in thread.posts:
        if not post.is_asker:
            earlier.append(post)
            open_offers.append(post)
            continue
        # A postscript stands above the replies that it speaks of.
        pointers = Pointers((earlier or replies)[-_REPLIES_MEANT:], thread)
        offers = [p for p in open_offers[-_REPLIES_MEANT:] if _is_offer(p, acts)]
        said = _said(post, pointers, offers, [p for p, o in outcomes.items() if o in _GOOD], acts)
        if any(
            outcome in _GOOD for outcome in said.values()
        ):  # An earlier fix was not the end of it.
            outcomes = {
                reply: outcome
                for reply, outcome in outcomes.items()
                if outcome is not Outcome.OWN_FIX
            }
        outcomes |= said
        if Outcome.FAILED in said.values() or Outcome.DOUBTED in said.values():
            open_offers = [offer for offer in open_offers if offer not in said]
    return {
        post: said
        for post, said in outcomes.items()
        if not post.is_asker or said is Outcome.OWN_FIX
    }


def _said(
    post: Post, pointers: Pointers, offers: list[Post], confirmed: list[Post], acts: ActReader
) -> dict[Post, Outcome]:
    said: dict[Post, Outcome] = {}
    sentences = said_in(post.text)
    addressed = pointers.addressed_by(post)
    has_other_end = any(acts.chance(unit, Act.OWN_FIX, Act.GAVE_UP) > 0.4 for unit in sentences)
    for statement in _statements(sentences, pointers, bool(addressed), acts):
        odds = acts.odds(pointers.masked(statement.text))
        meant = list(statement.replies or addressed)
        if _worked(pointers.masked(statement.text), acts) and not (
            has_other_end and not statement.replies
        ):
            standing = [offer for offer in offers if offer not in said]
            is_free = not (
                post.addressees
                or pointers.points(statement.text)
                or Outcome.WORKED in said.values()
            )
            meant = meant or (
                standing
                if is_free and _names_nothing_else(statement.text, standing, pointers)
                else []
            )
            meant = [reply for reply in meant if not is_only_talk(reply.text, acts, 0.7)]
            said |= dict.fromkeys(meant if len(meant) == 1 else (), Outcome.WORKED)
        elif odds[Act.FAILED] + odds[Act.GAVE_UP] >= _DOUBTED:
            is_aimed = bool(statement.replies)
            if (
                not is_aimed
                and any(s is Outcome.WORKED and p in pointers.named for p, s in said.items())
                and len(offers) > 1
            ):
                continue  # "Ada's fix worked; the rest did nothing."
            meant = (
                meant or [p for p, s in said.items() if s is Outcome.WORKED] or confirmed or offers
            )
            is_sure = odds[Act.FAILED] >= _FAILED and (is_aimed or len(meant) == 1)
            said |= dict.fromkeys(meant, Outcome.FAILED if is_sure else Outcome.DOUBTED)
    is_own = any(acts.chance(unit, Act.OWN_FIX) >= _OWN_FIX for unit in sentences[:3])
    is_open = any(
        acts.chance(unit, Act.FAILED, Act.QUESTION, Act.FOLLOW_UP) > 0.7 for unit in sentences[-2:]
    )
    if (
        is_own
        and not is_open
        and Outcome.WORKED not in said.values()
        and len(specific_words(post.text[:4000])) > 2
    ):
        said[post] = Outcome.OWN_FIX
    return said


def _worked(text: str, acts: ActReader) -> bool:
    """Held against what else an asker may be saying of a reply."""
    chance, other = acts.chance(text, Act.WORKED), acts.chance(text, *_OTHER_NEWS)
    return chance >= 0.4 and chance >= _WORKED * (chance + other)


def _is_offer(post: Post, acts: ActReader) -> bool:
    """In doubt it is: one offer too many only withholds a confirmation."""
    return not is_only_talk(post.text, acts, 0.7) and (
        bool(post.author) or chance_of_fix(post.text, acts) > 0.15
    )


def _names_nothing_else(text: str, offers: Sequence[Post], pointers: Pointers) -> bool:
    known = " ".join([pointers.question, *(offer.text for offer in offers)])
    return all(
        item.text in known
        for item in literals(text)
        if item.kind in _PARTICULARS or "_" in item.text
    )


def _statements(
    sentences: Sequence[str], pointers: Pointers, is_addressed: bool, acts: ActReader
) -> Iterator[_Statement]:
    """Parts the sentences where they turn to another reply.

    "Tried Ada's flag, no luck" names a reply in one clause and judges it in the next.
    """
    unjudged: frozenset[Post] = frozenset()
    for sentence in sentences:
        found = [_Statement("", frozenset())]
        is_named = is_addressed or any(map(pointers.by_name, clauses(sentence)))
        for clause in clauses(sentence):
            replies = pointers.by_name(clause) or (
                frozenset() if is_named else pointers.by_words(clause)
            )
            last = found[-1]
            is_unused = bool(replies) and acts.chance(pointers.masked(clause), Act.UNUSED) > 0.3
            has_verdict = (
                bool(last.text)
                and acts.chance(pointers.masked(last.text), Act.FAILED, Act.UNUSED, Act.OWN_FIX)
                > 0.5
            )
            if is_unused or (replies and replies != last.replies and (last.replies or has_verdict)):
                found += [_Statement(clause, replies), _Statement("", frozenset())][: 1 + is_unused]
            else:
                last.text, last.replies = (
                    f"{last.text}, {clause}".lstrip(", "),
                    last.replies or replies,
                )
        for statement in (s for s in found if s.text):
            statement = _Statement(
                sentence if len(found) == 1 else statement.text,
                statement.replies or (frozenset() if pointers.points(sentence) else unjudged),
            )
            is_judged = (
                acts.chance(pointers.masked(statement.text), Act.WORKED, Act.FAILED, Act.UNUSED)
                > 0.5
            )
            unjudged = frozenset() if is_judged or not is_named else statement.replies
            yield statement
