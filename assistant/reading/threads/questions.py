"""Gives each post to the question that it is about, in a forum's topic and in a group chat alike.

A wrong pairing would serve a true fix for another problem, so an unsure one is marked as a guess.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from assistant.models.acts import Act, ActReader
from assistant.reading.entries import Excerpt, Post, Thread
from assistant.reading.origin import Origin
from assistant.reading.threads.bodies import own_words
from assistant.reading.threads.speech import (
    chance_of_fix,
    is_only_talk,
    offers_a_fix,
    question_in,
    said_in,
)
from assistant.text.cues import asks, specific_words
from assistant.text.logs import is_log_line
from assistant.text.markup import one_line, plain

NO_REPLIES = "a chat in which no question has a reply"
_SAME_BREATH, _PROMPTLY, _OPEN_FOR = 5 * 60, 30 * 60, 3 * 86400
_OPEN_AT_MOST = 12
_NEW_IN_TOPIC, _NEW_IN_CHAT = 0.85, 0.5
_EDIT = re.compile(
    r"^\W{0,3}(?:edit|update|更新|补充|后续) ?\d?\W{0,2}[:：]\W{0,3}(.+)", re.I | re.M
)
_TO_ALL = re.compile(r"@(?:所有人|全体成员|all\b|here\b|channel\b|everyone\b)", re.I)


@dataclass(eq=False)
class _Exchange:
    question: Post
    words: set[str]
    posts: list[Post] = field(default_factory=list)
    is_answered: bool = False
    is_closed: bool = False

    @property
    def latest(self) -> Post:
        """A guess does not keep a question fresh."""
        return next(
            (post for post in reversed(self.posts[-20:]) if not post.is_guess), self.question
        )

    def is_askers(self, post: Post) -> bool:
        return bool(post.author) and post.author == self.question.author


def threads_of_topic(title: str, posts: Sequence[Post], origin: Origin) -> list[Thread]:
    """`posts` opens with the question. Those after the first thread are questions asked later."""
    opening, *rest = own_words([_with_role(post, origin) for post in posts])
    rest += [
        Post(replace(opening.body, text=edit), is_asker=True)
        for edit in _EDIT.findall(opening.text)
    ]
    opening = replace(
        opening,
        author=opening.author or next((p.author for p in rest if p.is_asker and p.author), "?"),
    )
    exchanges = [_Exchange(opening, specific_words(f"{title} {opening.text[:4000]}"))]
    for post in (replace(p, author=opening.author) if p.is_asker else p for p in rest if p.text):
        recent = list(dict.fromkeys([exchanges[0], *exchanges[-_OPEN_AT_MOST:]]))
        own = [exchange for exchange in recent if exchange.is_askers(post)]
        target = exchanges[0] if post.mark else _addressed(post, recent) or _answered_last(own)
        if target is None:
            target, post = _place_in_topic(post, recent)
        may_ask = post.author and not (post.is_staff or post.mark) and (target.posts or not own)
        asked = question_in(post.text, origin.acts, _NEW_IN_TOPIC) if may_ask else ""
        if not _is_another(asked, exchanges[0], 2 if own else 3) or (
            not own and _is_a_reply(post, recent, origin.acts)
        ):
            target.posts.append(post)
            continue
        target.posts.append(post if own else replace(post, is_guess=True))
        exchanges.append(
            _Exchange(
                replace(post, body=replace(post.body, text=asked)), specific_words(asked[:4000])
            )
        )
    later = [_thread(exchange, page=title) for exchange in exchanges[1:] if exchange.posts]
    return [_thread(exchanges[0], title), *later]


def threads_of_chat(posts: Sequence[Post], origin: Origin) -> list[Thread]:
    exchanges: list[_Exchange] = []
    for post in _turns(posts, origin):
        recent = [e for e in exchanges[-_OPEN_AT_MOST:] if _since(post, e.latest) < _OPEN_FOR]
        own = [exchange for exchange in recent if exchange.is_askers(post)]
        target = _addressed(post, own) or _addressed(post, recent)
        asked = "" if target or post.is_staff else _raised_in_chat(post, recent, own, origin.acts)
        target = target or (_answered_last(own) if asked != post.text else None)
        is_free = not (target or asked or post.addressees)
        for exchange, is_guess in _place_in_chat(post, recent) if is_free else [(target, False)]:
            if exchange:
                _add_to_chat(exchange, replace(post, is_guess=is_guess), origin.acts)
        if asked:
            opening = replace(post, body=replace(post.body, text=asked))
            exchanges.append(_Exchange(opening, specific_words(asked[:4000])))
    return [_thread(exchange) for exchange in exchanges if exchange.posts]


def _raised_in_chat(
    post: Post, recent: list[_Exchange], own: list[_Exchange], acts: ActReader
) -> str:
    """Many questions are plain statements, so where none is open, little is needed to raise one."""
    if own and not own[-1].is_closed:
        asked = question_in(post.text, acts, _NEW_IN_TOPIC)
        return asked if _is_another(asked, own[-1], 2) else ""
    is_quiet = all(e.is_closed or _since(post, e.latest) >= _PROMPTLY for e in recent) and not own
    if (
        is_quiet
        and len(specific_words(post.text[:4000])) > 1
        and not is_only_talk(post.text, acts, 0.9)
    ):
        return post.text if not recent or chance_of_fix(post.text, acts) < _NEW_IN_CHAT else ""
    asked = question_in(post.text, acts, _NEW_IN_CHAT)
    if asks(post.text[:300]) and all(_is_another(post.text, exchange, 3) for exchange in recent):
        asked = asked or post.text
    if not asked or (not is_quiet and _is_a_reply(post, recent, acts)):
        return ""
    return asked if own else post.text


def _is_a_reply(post: Post, recent: Sequence[_Exchange], acts: ActReader) -> bool:
    """A cause and then its cure may each read as a complaint, and only together as a fix.

    So do some reports of trouble, which is why the post must also speak of an open question.
    """
    words = specific_words(post.text[:4000])
    return chance_of_fix(post.text, acts) > 0.5 or (
        any(len(words & exchange.words) > 1 for exchange in recent if not exchange.is_closed)
        and acts.chance(" ".join(said_in(post.text)), Act.FIX) > 0.5
    )


def _with_role(post: Post, origin: Origin) -> Post:
    return replace(post, is_staff=True) if origin.is_maintainer(post.author) else post


def _since(post: Post, earlier: Post) -> float:
    if post.seconds is None or earlier.seconds is None:
        return 0
    gap = post.seconds - earlier.seconds
    return gap if gap >= -60 else gap % 86400  # A clock without a date has passed midnight.


def _is_another(asked: str, exchange: _Exchange, fewest_words: int) -> bool:
    words = specific_words(asked[:300])
    return len(words - exchange.words) >= max(fewest_words, 2 * len(words & exchange.words))


def _addressed(post: Post, recent: Sequence[_Exchange]) -> _Exchange | None:
    """Where the post stands that it quotes or replies to; else the question of whom it mentions."""
    for exchange in reversed(recent) if post.parent else ():
        is_there = any(
            _is_part(p.body, post.parent) for p in (exchange.question, *exchange.posts[-50:])
        )
        if is_there and (exchange.posts or not exchange.is_askers(post)):
            return exchange
    theirs = [
        e
        for e in reversed(recent)
        if not e.is_askers(post) and any(map(e.question.is_called, post.addressees))
    ]
    words = specific_words(post.text[:4000])
    return max(theirs, key=lambda exchange: len(words & exchange.words), default=None)


def _is_part(body: Excerpt, whole: Excerpt | None) -> bool:
    """A later question is only the end of the post that raised it."""
    return whole is not None and replace(body, text=whole.text) == whole and body.text in whole.text


def _answered_last(own: Sequence[_Exchange]) -> _Exchange | None:
    """An asker speaks of the latest of their questions that has had a reply."""
    answered = [e for e in own if any(not e.is_askers(post) for post in e.posts[-20:])]
    return next(reversed(answered or own), None)


def _by_words(post: Post, exchanges: Sequence[_Exchange]) -> tuple[_Exchange, int]:
    """The one that shares most words with the post, and its lead over the next."""
    words = specific_words(post.text[:4000])
    ranked = sorted(exchanges, key=lambda exchange: len(words & exchange.words))
    counts = [0, *(len(words & exchange.words) for exchange in ranked)]
    return ranked[-1], counts[-1] - counts[-2]


def _place_in_topic(post: Post, recent: Sequence[_Exchange]) -> tuple[_Exchange, Post]:
    if len(recent) == 1:
        return recent[0], post
    nearest, lead = _by_words(post, recent)
    if lead >= 2:
        return nearest, post
    if recent[0].is_askers(recent[-1].question):  # The asker has moved on, and so have the others.
        return recent[-1], replace(post, is_guess=bool(lead) and nearest is not recent[-1])
    return recent[0], replace(post, is_guess=not (lead and nearest is recent[0]))


def _place_in_chat(post: Post, recent: Sequence[_Exchange]) -> list[tuple[_Exchange | None, bool]]:
    """The question that it answers; or, as guesses, each that it may answer."""
    candidates = [e for e in recent if not e.is_closed and not e.is_askers(post)]
    if not candidates:
        return []
    prompt = [e for e in candidates if _since(post, e.latest) < _PROMPTLY]
    waiting = [e for e in prompt if not e.is_answered]
    nearest, lead = _by_words(post, candidates)
    if lead >= (1 if nearest in waiting else 2):
        return [(nearest, False)]
    likely = waiting or [e for e in prompt if any(p.author == post.author for p in e.posts[-20:])]
    # Once it is answered, more is taken for it only at once, and if no stranger has spoken since.
    last = likely[0].posts[-1] if likely and likely[0].posts else post
    if len(likely) == 1 and (waiting or (_since(post, last) < _SAME_BREATH and not last.is_guess)):
        return [(likely[0], False)]
    return [(exchange, True) for exchange in (likely or prompt or candidates[-1:])[-3:]]


def _add_to_chat(exchange: _Exchange, post: Post, acts: ActReader) -> None:
    if not exchange.is_askers(post):
        if post.mark or not is_only_talk(post.text, acts, 0.8):
            exchange.posts.append(post)
            exchange.is_answered |= (
                post.is_staff and not post.is_guess and offers_a_fix(post.text, acts)
            )
        return
    exchange.posts.append(post)
    said = said_in(post.text)
    exchange.is_closed = any(
        acts.chance(unit, Act.WORKED, Act.OWN_FIX, Act.GAVE_UP) > 0.7 for unit in said
    )
    exchange.is_answered &= not any(acts.chance(unit, Act.FAILED) > 0.5 for unit in said)
    exchange.words |= specific_words(post.text[:4000])


def _turns(posts: Sequence[Post], origin: Origin) -> list[Post]:
    """Announcements go, and what one person says in a row is joined."""
    turns: list[Post] = []
    for post in own_words([_with_role(p, origin) for p in posts if not _TO_ALL.search(p.text)]):
        last = turns[-1] if turns else None
        if not post.text:
            continue
        if not (
            last
            and last.author
            and (last.author, last.body.member) == (post.author, post.body.member)
            and _since(post, last) < _SAME_BREATH
            and post.addressees in ((), last.addressees)
            and not post.parent
        ):
            turns.append(post)
        elif post.is_staff and origin.acts.chance(post.text, Act.CORRECTION) > 0.5:
            turns[-1] = replace(last, body=post.body)
        else:
            body = replace(
                last.body, text=f"{last.text}\n{post.text}", last_line=post.body.last_line
            )
            turns[-1] = replace(last, body=body, mark=last.mark or post.mark)
    return turns


def _thread(exchange: _Exchange, title: str = "", page: str = "") -> Thread:
    lines = exchange.question.text.split("\n")
    first = next(
        (line for line in lines if specific_words(plain(line)) and not is_log_line(line)), lines[0]
    )
    posts = (replace(post, is_asker=exchange.is_askers(post)) for post in exchange.posts)
    return Thread(title or one_line(plain(first), 200), exchange.question, tuple(posts), page)
