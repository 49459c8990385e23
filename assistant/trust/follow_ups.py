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

# Of a named reply, an asker says one of these. Other acts are then the model's noise.
_NEWS = (Act.WORKED, Act.FAILED, Act.THANKS, Act.UNUSED, Act.GAVE_UP, Act.FOLLOW_UP)
_WORKED, _OWN_FIX, _FAILED, _DOUBTED = 0.7, 0.8, 0.8, 0.45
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
    text: str = ""
    replies: frozenset[Post] = frozenset()
    """Empty if its words name none."""


def outcomes_in(thread: Thread, acts: ActReader) -> dict[Post, Outcome]:
    """The asker's latest word on each reply stands."""
    outcomes: dict[Post, Outcome] = {}
    replies = [post for post in thread.posts if not post.is_asker]
    earlier: list[Post] = []
    for post in thread.posts:
        if not post.is_asker:
            earlier.append(post)
            continue
        # A postscript stands above the replies that it speaks of.
        pointers = Pointers((earlier or replies)[-_REPLIES_MEANT:], thread)
        standing = (
            p for p in earlier[-_REPLIES_MEANT:] if outcomes.get(p, Outcome.WORKED) in _GOOD
        )
        confirmed = [reply for reply, outcome in outcomes.items() if outcome in _GOOD]
        said = _Return(
            post, pointers, [p for p in standing if _is_offer(p, acts)], confirmed, acts
        ).said()
        if any(outcome in _GOOD for outcome in said.values()):  # An own fix was not the end of it.
            outcomes = {reply: outcome for reply, outcome in outcomes.items() if not reply.is_asker}
        outcomes |= said
    return {
        post: said
        for post, said in outcomes.items()
        if not post.is_asker or said is Outcome.OWN_FIX
    }


def _is_offer(post: Post, acts: ActReader) -> bool:
    """In doubt it is: one offer too many only withholds a confirmation."""
    return not is_only_talk(post.text, acts, 0.7) and (
        bool(post.author) or chance_of_fix(post.text, acts) > 0.15
    )


@dataclass
class _Return:
    post: Post
    pointers: Pointers
    offers: list[Post]
    """The earlier replies that could be tried, and have not failed."""
    confirmed: list[Post]
    acts: ActReader

    def said(self) -> dict[Post, Outcome]:
        said: dict[Post, Outcome] = {}
        sentences, addressed = said_in(self.post.text), self.pointers.addressed_by(self.post)
        has_other_end = self._any(sentences, 0.4, Act.OWN_FIX, Act.GAVE_UP)
        for statement in self._statements(sentences, bool(addressed)):
            meant = list(statement.replies or addressed)
            if self._share(statement.text, Act.WORKED, bool(meant)) >= _WORKED:
                if statement.replies or not has_other_end:
                    said |= dict.fromkeys(self._that_worked(statement, meant, said), Outcome.WORKED)
            elif self._chance(statement.text, Act.FAILED, Act.GAVE_UP) >= _DOUBTED:
                said |= self._that_failed(statement, meant, said)
        is_open = self._any(sentences[-2:], 0.7, Act.FAILED, Act.QUESTION, Act.FOLLOW_UP)
        if self._any(sentences[:3], _OWN_FIX, Act.OWN_FIX) and not (
            is_open or Outcome.WORKED in said.values()
        ):
            said |= (
                {self.post: Outcome.OWN_FIX}
                if len(specific_words(self.post.text[:4000])) > 2
                else {}
            )
        return said

    def _that_worked(
        self, statement: _Statement, meant: list[Post], said: dict[Post, Outcome]
    ) -> list[Post]:
        """One reply or none. Words that name none are of the only offer, if they name nothing else."""
        if not (
            meant
            or self.post.addressees
            or self.pointers.points(statement.text)
            or Outcome.WORKED in said.values()
        ):
            meant = [offer for offer in self.offers if offer not in said]
            known = " ".join([self.pointers.question, *(offer.text for offer in meant)])
            named = (
                item.text
                for item in literals(statement.text)
                if item.kind in _PARTICULARS or "_" in item.text
            )
            meant = meant if all(name in known for name in named) else []
        meant = [reply for reply in meant if not is_only_talk(reply.text, self.acts, 0.6)]
        return meant if len(meant) == 1 else []

    def _that_failed(
        self, statement: _Statement, meant: list[Post], said: dict[Post, Outcome]
    ) -> dict[Post, Outcome]:
        """Words that name no reply take back a success, or else cast doubt on every offer."""
        praised = [reply for reply, outcome in said.items() if outcome is Outcome.WORKED]
        is_named = bool(statement.replies)
        if not is_named and len(self.offers) > 1 and not self.pointers.named.isdisjoint(praised):
            return {}  # "Ada's fix worked; the rest did nothing."
        meant = meant or praised or self.confirmed or self.offers
        # In a long post, what failed is often only one of many things tried.
        is_plain = is_named or (len(meant) == 1 and len(self.post.text) < 200)
        is_sure = is_plain and self._share(statement.text, Act.FAILED, is_named) >= _FAILED
        return {
            reply: Outcome.FAILED if is_sure else Outcome.DOUBTED
            for reply in meant
            if said.get(reply) is not Outcome.FAILED
        }

    def _chance(self, text: str, *kinds: Act) -> float:
        return self.acts.chance(self.pointers.masked(text), *kinds)

    def _any(self, sentences: Sequence[str], least: float, *kinds: Act) -> bool:
        return any(self.acts.chance(sentence, *kinds) > least for sentence in sentences)

    def _share(self, text: str, act: Act, is_aimed: bool) -> float:
        """Its chance among what the asker may be saying; 0 if it is slight. A bare "thanks" is passed over."""
        told = [
            part
            for part in clauses(text)
            if len(part.encode()) > 12 or self._chance(part, Act.THANKS) < 0.8
        ]
        text = ", ".join(told) if 0 < len(told) < len(clauses(text)) else text
        chance = self._chance(text, act)
        rivals = _NEWS if is_aimed else (*_NEWS, Act.OWN_FIX, Act.QUESTION, Act.DETAIL)
        return chance / self._chance(text, *rivals) if chance >= (0.3 if is_aimed else 0.5) else 0

    def _statements(self, sentences: Sequence[str], is_addressed: bool) -> Iterator[_Statement]:
        """A reply may be named in one sentence and judged in the next."""
        unjudged: frozenset[Post] = frozenset()
        for sentence in sentences:
            is_named = is_addressed or any(map(self.pointers.by_name, clauses(sentence)))
            for statement in self._parted(sentence, is_named):
                if not (statement.replies or self.pointers.points(sentence)):
                    statement.replies = unjudged
                is_judged = self._chance(statement.text, Act.WORKED, Act.FAILED, Act.UNUSED) > 0.4
                unjudged = statement.replies if is_named and not is_judged else frozenset()
                yield statement

    def _parted(self, sentence: str, is_named: bool) -> list[_Statement]:
        """Where it turns to another reply. "Tried Ada's flag, no luck" is one statement."""
        found = [_Statement()]
        for clause in clauses(sentence):
            replies = self.pointers.by_name(clause) or (
                frozenset() if is_named else self.pointers.by_words(clause)
            )
            last = found[-1]
            if replies and self._chance(clause, Act.UNUSED) > 0.3:
                found += [_Statement(clause, replies), _Statement()]
            elif replies - last.replies and (
                last.replies
                or (
                    last.text and self._chance(last.text, Act.FAILED, Act.UNUSED, Act.OWN_FIX) > 0.5
                )
            ):
                found.append(_Statement(clause, replies))
            else:
                found[-1] = _Statement(
                    f"{last.text}, {clause}".lstrip(", "), last.replies or replies
                )
        return (
            [_Statement(sentence, found[0].replies)]
            if len(found) == 1
            else [s for s in found if s.text]
        )
