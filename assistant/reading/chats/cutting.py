"""Cuts a stream of messages into questions and their replies.

A wrong pairing would serve a true fix for another problem. So where it is unclear which question
a message answers, even a maintainer's stays unconfirmed until the asker says that it worked.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from assistant.reading.chats.messages import SAME_BREATH, Message, turns_of
from assistant.reading.entries import Thread
from assistant.reading.origin import Origin
from assistant.reading.threads.follow_ups import is_feedback
from assistant.reading.threads.marks import Header
from assistant.reading.threads.posts import Post
from assistant.reading.threads.small_talk import is_an_offer, names_a_fix, offers_nothing
from assistant.reading.threads.trust import thread_of
from assistant.text.cues import asks, reports_trouble, specific_words
from assistant.text.logs import is_log_line
from assistant.text.markup import one_line, plain
from assistant.text.tokens import name_key

_WANTS_TO_KNOW = re.compile(
    r"怎[么样]|如何|咋|哪[里个儿]|能不能|有没有|是不是|可不可以|支不支持|有人|[啥咋什么]{1,2}(?:情况|原因|回事)|(?i:^(?:how|where|which|what|anyone)\b)"
)
_ADVISES = re.compile(
    r"试试|试[一]?下|建议|改成|改为|换成|加上|设置?[为成]|就行|就好|即可|应该|好像|只能|估计|可以|需要|是因为|(?i:\b(?:try|you|should|set|add|use|because)\b)"
)
NO_REPLIES = "a chat in which no question has a reply"
_PROMPTLY = 30 * 60
_OPEN_FOR = 3 * 86400
_OPEN_AT_MOST = 12


@dataclass
class _Exchange:
    messages: list[Message]
    words: set[str] = field(default_factory=set)
    is_answered: bool = False
    is_closed: bool = False

    @property
    def asker(self) -> str:
        return self.messages[0].author

    @property
    def latest(self) -> Message:
        """A guess does not keep a question fresh."""
        return next(message for message in reversed(self.messages) if not message.is_guess)

    def has(self, author: str) -> bool:
        return any(message.author == author for message in self.messages[-20:])


def threads_in(messages: Iterable[Message], origin: Origin) -> list[Thread]:
    exchanges: list[_Exchange] = []
    turns = turns_of(messages, origin)
    for position, message in enumerate(turns):
        recent = [
            exchange
            for exchange in exchanges[-_OPEN_AT_MOST:]
            if message.since(exchange.messages[-1]) < _OPEN_FOR
        ]
        own = next((e for e in reversed(recent) if e.asker == message.author), None)
        addressed = _addressed(message, recent)
        if addressed:
            _add(addressed, message)
        elif own and _goes_on(message, own):
            _add(own, message)
        elif _is_question(message) or _raises_a_topic(
            message, recent, turns[position + 1 : position + 6]
        ):
            exchanges.append(_Exchange([message], specific_words(message.text)))
        elif placed := _place(message, recent):
            _add(*placed)
    return [thread_from(e.messages, origin) for e in exchanges if len(e.messages) > 1]


def thread_from(messages: Sequence[Message], origin: Origin) -> Thread:
    """`messages` opens with the question; what its author adds before any reply is part of it."""
    first, *rest = messages
    asked = [first.text]
    while rest and rest[0].author == first.author and not is_feedback(rest[0].text):
        asked.append(rest.pop(0).text)
    lines = "\n".join(asked).split("\n")
    title = next(
        (line for line in lines if specific_words(plain(line)) and not is_log_line(line)), lines[0]
    )
    details = "\n".join(line for line in lines if line != title or len(title) > 200)
    opening = replace(first, excerpt=replace(first.excerpt, text=details))
    said = [m for m in rest if m.author == first.author or m.is_accepted or is_an_offer(m.text)]
    return thread_of(one_line(plain(title), 200), [_post(m) for m in (opening, *said)], origin)


def _post(message: Message) -> Post:
    header = Header(
        author=message.author,
        date=message.date,
        accepted=message.is_accepted,
        maintainer=message.is_maintainer,
        marked=message.is_guess,
    )
    return Post(header, message.excerpt, message.url)


def _is_called(author: str, name: str) -> bool:
    """A mention ends at a space, so "@Li" has to do for "Li Wei"."""
    return name_key(name) in map(name_key, [author, *re.split(r"[(（)）\s-]", author)])


def _addressed(message: Message, recent: list[_Exchange]) -> _Exchange | None:
    """Of the addressee's questions, the one that shares most words with it, else the latest."""
    theirs = [
        exchange
        for exchange in reversed(recent)
        if exchange.asker != message.author
        and any(_is_called(exchange.asker, name) for name in message.addressees)
    ]
    words = specific_words(message.text)
    return max(theirs, key=lambda exchange: len(words & exchange.words), default=None)


def _goes_on(message: Message, own: _Exchange) -> bool:
    """The asker is back with details or a result, not with another question."""
    words = specific_words(message.text)
    is_new = (asks(message.text) or _WANTS_TO_KNOW.search(message.text)) and len(
        words - own.words
    ) > 2
    if is_new or own.is_closed:
        return not is_new and is_feedback(message.text, worked=False)
    is_soon = message.since(own.latest) < _PROMPTLY
    if own.is_answered and _is_question(message) and not words & own.words:
        return is_feedback(message.text)
    return is_soon or is_feedback(message.text) or bool(words & own.words)


def _is_question(message: Message) -> bool:
    text = message.text
    if message.is_maintainer or len(specific_words(text)) < 2:
        return False
    if re.match(r"你|(?i:(?:did|have|do|are|can|could) you\b)", text) and not text.startswith(
        ("你们", "你好")
    ):
        return False
    wants = asks(text) or _WANTS_TO_KNOW.search(text)
    return bool(wants or (reports_trouble(text) and not _ADVISES.search(text)))


def _raises_a_topic(message: Message, recent: list[_Exchange], following: list[Message]) -> bool:
    """Many questions are plain statements. Such a one is answered by name, or fits no open topic."""
    words = specific_words(message.text)
    if message.is_maintainer or message.addressees or len(words) < 2:
        return False
    live = [e for e in recent if not e.is_closed and message.since(e.latest) < _PROMPTLY]
    if live and (_ADVISES.search(message.text) or names_a_fix(message.text)):
        return False
    is_answered = any(
        m.is_maintainer and _is_called(message.author, name)
        for m in following
        for name in m.addressees
    )
    is_technical = len(words) > 3 or any(word.isascii() for word in words)
    return (
        is_answered
        or not live
        or (is_technical and not any(words & exchange.words for exchange in live))
    )


def _place(message: Message, recent: list[_Exchange]) -> tuple[_Exchange, Message] | None:
    """The question that an unaddressed reply is about, and the reply, marked if that is a guess."""
    candidates = [e for e in recent if not e.is_closed and e.asker != message.author]
    if not candidates or message.addressees:
        return None
    words = specific_words(message.text)
    shared = sorted(candidates, key=lambda e: len(words & e.words))
    counts = [0, *(len(words & exchange.words) for exchange in shared)]
    prompt = [e for e in candidates if message.since(e.latest) < _PROMPTLY]
    waiting = [e for e in prompt if not e.is_answered]
    if counts[-1] >= counts[-2] + (1 if shared[-1] in waiting else 2):
        return shared[-1], message
    likely = waiting or [e for e in prompt if e.has(message.author)]
    # Once it is answered, more is taken for it only at once, and if no stranger has spoken since.
    is_sure = len(likely) == 1 and (
        bool(waiting)
        or (
            message.since(likely[0].messages[-1]) < SAME_BREATH
            and not likely[0].messages[-1].is_guess
        )
    )
    guess = (likely or prompt or candidates)[-1]
    return guess, replace(message, is_guess=not is_sure)


def _add(exchange: _Exchange, message: Message) -> None:
    exchange.messages.append(message)
    if message.author != exchange.asker:
        gives_fix = (
            message.is_maintainer and not message.is_guess and not offers_nothing(message.text)
        )
        exchange.is_answered |= gives_fix
    elif is_feedback(message.text, worked=True):
        exchange.is_closed = True
    else:
        exchange.is_closed = False
        exchange.words |= specific_words(message.text)
        exchange.is_answered &= not is_feedback(message.text, worked=False)
