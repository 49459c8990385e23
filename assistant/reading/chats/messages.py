"""A chat's messages, tidied into turns: who speaks to whom, and what they say in one go."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from assistant.reading.entries import Excerpt
from assistant.reading.origin import Origin
from assistant.reading.threads.follow_ups import is_feedback

SAME_BREATH = 5 * 60
_MENTION = re.compile(
    r"(?<![A-Za-z0-9_./-])@([^\s@，,：:()（）]{1,40})(?:[(（][^()（）\n]{1,40}[)）])?[ \u2005,，:：]?"
)
_SURNAME = re.compile(r"[A-Z][a-z]{1,20}\b")
_QUOTE = re.compile(
    r"(?:引用|回复|Reply to) ?@?([^\s:：]{1,30}) ?(?:的消息)?[:：]|[「>] ?([^\s:：]{1,30})[:：]"
)
_TO_ALL = re.compile(r"@(?:所有人|全体成员|all\b)|^[【\[]?(?:通知|公告)", re.I)
_ANNOUNCES = re.compile(
    r".{0,60}欢迎(?:大家)?(?:参加|报名)"
    r"|\W{0,3}(?:各位|大家|提醒|heads.up|fyi|psa|reminder|(?:hi|hey) (?:all|everyone|folks))",
    re.I,
)
_TAKES_BACK = re.compile(
    r"[说写发打]错了|更正|上面.{0,6}(?:不对|错了|忽略)|\b(?:correction|scratch that|i meant|ignore that)\b",
    re.I,
)
_ATTACHMENT = re.compile(r"\[(?:图片|表情|动画表情|文件|视频|语音|Photo|Image|Sticker)\]")


@dataclass(frozen=True)
class Message:
    author: str
    excerpt: Excerpt
    seconds: float | None = None
    date: str | None = None
    url: str | None = None
    addressees: tuple[str, ...] = ()
    is_maintainer: bool = False
    is_accepted: bool = False
    is_guess: bool = False
    """It may answer another question than the one that it was put under."""

    @property
    def text(self) -> str:
        return self.excerpt.text

    def since(self, earlier: "Message") -> float:
        if self.seconds is None or earlier.seconds is None:
            return 0
        gap = self.seconds - earlier.seconds
        return gap if gap >= -60 else gap % 86400  # A clock without a date has passed midnight.


def turns_of(messages: Iterable[Message], origin: Origin) -> list[Message]:
    """Mentions become addressees, announcements go, and what one person says in a row is joined."""
    turns: list[Message] = []
    speakers = set()
    for message in messages:
        speakers.add(message.author)
        is_maintainer = message.is_maintainer or origin.is_maintainer(message.author)
        if _TO_ALL.search(message.text) or (is_maintainer and _ANNOUNCES.match(message.text)):
            continue
        message = replace(_without_mentions(message, speakers), is_maintainer=is_maintainer)
        if not message.text:
            continue
        if not (turns and _is_one_breath(turns[-1], message)):
            turns.append(message)
        elif _TAKES_BACK.search(message.text[:40]) and is_maintainer:
            turns[-1] = replace(turns[-1], excerpt=message.excerpt)
        else:
            last = turns[-1]
            text, end = f"{last.text}\n{message.text}", message.excerpt.last_line
            turns[-1] = replace(last, excerpt=replace(last.excerpt, text=text, last_line=end))
    return turns


def _is_one_breath(last: Message, message: Message) -> bool:
    return (
        (last.author, last.excerpt.member) == (message.author, message.excerpt.member)
        and message.since(last) < SAME_BREATH
        and message.addressees in ((), last.addressees)
        # After "it works", the next message is another question, or takes that back.
        and (last.is_maintainer or not is_feedback(last.text, worked=True))
    )


def _without_mentions(message: Message, speakers: set[str]) -> Message:
    text, names = _ATTACHMENT.sub("", message.text).strip(), list(message.addressees)
    if quote := _QUOTE.match(text):
        names.append(quote[1] or quote[2])
        # The quoted words are the asker's, up to the end of their line.
        text = text.partition("\n")[2].lstrip("-— \n") or text[quote.end() :]
    while mention := _MENTION.match(text := text.strip()):
        names.append(mention[1])
        text = text[mention.end() :]
        if (surname := _SURNAME.match(text)) and f"{mention[1]} {surname[0]}" in speakers:
            text = text[surname.end() :]
    closing = [m for m in _MENTION.finditer(text[-100:]) if m.end() == len(text[-100:])]
    if closing:
        names.append(closing[0][1])
        text = text[: -len(closing[0][0])].rstrip()
    return replace(message, excerpt=replace(message.excerpt, text=text), addressees=tuple(names))
