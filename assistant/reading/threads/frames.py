"""What one line around a post says: who, when, which floor, in what role, with what mark.

A mark or a role that is not listed here counts for nothing, so an unknown one fails closed.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from assistant.reading.entries import Mark
from assistant.reading.threads.furniture import is_stock
from assistant.reading.times import WHEN
from assistant.text.language import normalize
from assistant.text.markup import plain

_WORDS = {
    # These are said of the post above them, unless they stand in a byline.
    "closing": r"[本此该]条?(?:回答|答案|回复)已?被?(?:提问者|题主|楼主)?(?:采纳|选为)为?(?:最佳(?:答案|回答))?"
    r"|(?:marked as (?:the )?(?:answer|solution)|answer (?:chosen|selected|accepted)) by .+|view solution in original post",
    "accepted": r"(?:提问者|题主|楼主)?已?被?(?:提问者|题主|楼主)?(?<=[已被者主])采纳为?(?:最佳)?(?:答案|回答)?"
    r"|已?(?:采纳|最佳|满意|官方|参考)的?(?:答案|回答|回复)|(?:marked as (?:the )?(?:answer|solution))"
    r"|(?:accepted|best|official|verified|chosen|correct) (?:answer|solution|reply)(?: by .+)?",
    # A body's own heading may say the same.
    "bare": r"accepted|solution|解决方案|采纳",
    "unaccepted": r"(?:未|没有?|不|待|尚未)被?采纳|其[他它](?:回答|答案)|网友回答"
    r"|not (?:yet )?accepted|unaccepted|unconfirmed|other (?:answers|replies)",
    "rejected": r"已(?:拒绝|驳回|否决)|rejected",
    "staff": r"(?!.*(?:非|前任?|ex|former|not|contact|ask|report|to)\b|[非前])(?:(?:[\w-]+ ){0,2}"
    r"(?:maintainer|staff|collaborator|moderator|employee|administrator|support (?:engineer|agent|team|specialist))"
    r"|(?:[\w-]+ ){1,2}support|owner|admin|agent|mod|(?!联系|咨询)\w{0,8}(?:官方(?:人员|账号|认证)?|技术支持(?:工程师)?|管理员|维护者|客服|版主))",
    "asker": r"楼主|题主|提问者|提问人|作者|追问|提问于|条?附言|op|author|asked(?: by)?|question author"
    r"|(?:topic|thread) (?:starter|author)|original poster|requester|reporter",
    "bot": r"bot|app|机器人",
}
_MEANS = {name: re.compile(words, re.I) for name, words in _WORDS.items()}
_ANY_MEANING = re.compile("|".join(_WORDS.values()), re.I)
_MARKS = {"closing": Mark.ACCEPTED, "accepted": Mark.ACCEPTED, "bare": Mark.ACCEPTED}
_MARKS |= {"unaccepted": Mark.UNACCEPTED, "rejected": Mark.REJECTED}
_VERB = re.compile(
    r"(?P<answers>回复于|回答于|回[答复][者人]|\b(?:replied|answered|(?:reply|answer) (?:by|from))\b)"
    r"|(?P<comments>评论于|\bcommented\b)|发表于|发布于|写道|说:|\b(?:wrote|said|says|posted|started by)\b",
    re.I,
)
_FLOOR = re.compile(
    r"(?P<answers>(?:reply|answer|回答|回复|答案) ?#?(\d{1,4})(?= ?[^\w\s]|$| [^\W\d]\w+\d))"
    r"|(?:comment |post |#|第)(\d{1,4})\b(?! ?[条个])(?= ?[^\w\s]| ?$|\s\S+(?: \S+)?(?: ?[^\w\s]| *$))|(?<![\w.])(\d{1,4}) ?[楼#]|(沙发|板凳|地板)",
    re.I,
)
_MAIL_FIELD = re.compile(r"(?:(Subject|主题)|(From|发件人)|To|Cc|Sent|Date|收件人|抄送|发送时间|日期) ?: ?(.*)")
_BETWEEN_FIELDS = re.compile(r"[^\w\s:.'@&/-]+|\s{2,}|\t| [-/] |(?<![\w.])\d[\d,.]*[kw万]?(?![A-Za-z_\d])")


@dataclass(frozen=True)
class Frame:
    shape: str
    """The line with its names, times and numbers blanked: this is what repeats in a page."""
    names: tuple[str, ...] = ()
    is_signed: bool = False
    """A name leads it, so it is more than a word that is not known."""
    when: str = ""
    floor: int | None = None
    verb: str = ""
    says: frozenset[str] = frozenset()
    """The keys of the words that it holds, and `answers` or `comments`."""
    subject: str = ""

    @property
    def mark(self) -> Mark | None:
        return next((_MARKS[key] for key in reversed(_MARKS) if key in self.says), None)

    @property
    def is_stamp(self) -> bool:
        """It can only be there because a post starts or ends."""
        has_role = self.names and self.says & {"staff", "asker", "accepted", "unaccepted", "mail"}
        speaks = self.verb and (self.names or "asker" in self.says)
        return bool(self.when or self.floor is not None or speaks or has_role)

    @property
    def is_byline(self) -> bool:
        """It is a post's whole signature: no name need be looked for around it."""
        return self.is_signed and bool(self.when or self.verb or self.floor or "mail" in self.says)

    @property
    def is_name(self) -> bool:
        return self.shape.startswith("X") and not (self.when or self.says or len(self.names) > 2)


def may_be_stamp(line: str) -> bool:
    text = normalize(line)
    fields = (part.strip() for part in _BETWEEN_FIELDS.split(text)) if len(text) < 80 else ()
    is_said = any(_ANY_MEANING.fullmatch(part) for part in fields if part)
    return is_said or any(found.search(text) for found in (WHEN, _VERB, _FLOOR)) or bool(_MAIL_FIELD.match(text))


@lru_cache(maxsize=10_000)
def frame_of(line: str) -> Frame:
    text = plain(normalize(line)).strip("*_ ")
    field = _MAIL_FIELD.fullmatch(text)
    if field and field[1]:
        tags = " | ".join(re.findall(r"[\[【]([^\[\]【】]{1,20})", field[3]))
        is_solution = frame_of(tags).mark is Mark.ACCEPTED or re.match(r"(?i)\W(solved|已解决)\W ?(re|回复)", field[3])
        return Frame("subject", says=frozenset(["mail", *["accepted"] * bool(is_solution)]), subject=field[3])
    if field and not field[2]:
        return Frame(text[:2], when=when[0] if (when := WHEN.search(text)) else "", says=frozenset(["mail"]))
    when, verb = WHEN.search(text), _VERB.search(text)
    rest = WHEN.sub("|⏱|", text)
    floor = _FLOOR.search(rest)
    says = {name for found in (verb, floor) if found for name, word in found.groupdict().items() if word}
    names: list[str] = []
    shape: list[str] = []
    for part in _BETWEEN_FIELDS.split(_FLOOR.sub("|", rest)):
        words = part.replace(":", ": ").split()
        runs = [(stock, " ".join(run)) for stock, run in groupby(words, key=_is_nameless)]
        # A mark or a role is a whole field, or follows a name in one.
        readings = [part.strip(" ."), " ".join(run for _, run in runs[1:]) if runs and not runs[0][0] else ""]
        readings += [word for word in words if not word.isascii() and ":" not in word]
        says |= {key for key, means in _MEANS.items() if any(map(means.fullmatch, readings))}
        names += [run.strip("@:.") for stock, run in runs if not stock]
        shape += [run.lower() if stock else "X" for stock, run in runs]
    says |= {"mail"} if field else set()
    says |= {"accepted"} if "bare" in says and re.search(r"[✅✔✓☑\[【(]", text) else set()
    says |= {"member"} if "member" in shape else set()
    return Frame(
        shape=" ".join(shape) + " ⏱" * bool(when) + " #" * bool(floor),
        names=tuple(names),
        is_signed=bool(names) and not (when and text.find(names[0]) > when.start()),
        when=when[0] if when else "",
        floor=_floor_number(floor) if floor else None,
        verb=verb[0] if verb else "",
        says=frozenset(says),
    )


def _is_nameless(word: str) -> bool:
    bare = word.strip(":")
    return is_stock(bare) or bool(_VERB.fullmatch(bare)) or any(m.fullmatch(bare) for m in _MEANS.values())


def _floor_number(floor: re.Match[str]) -> int:
    word = next(filter(None, floor.groups()[1:]))
    return int(word) if word.isdigit() else ("沙发", "板凳", "地板").index(word) + 2
