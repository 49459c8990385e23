"""What one line around a post says: who, when, which floor, in what role, with what mark.

A mark or a role that is not listed here counts for nothing, so an unknown one fails closed.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from assistant.reading.entries import Mark
from assistant.reading.threads.furniture import is_stock
from assistant.reading.times import WHEN
from assistant.text.labels import role_of_label
from assistant.text.language import normalize
from assistant.text.markup import plain
from assistant.text.secrets import mask_contacts

SENTENCE = re.compile(r"[，。？！；?!;=`]|\w[,.] \w+ \w+ \w|[a-z]\.$")
LOG_LEVEL = re.compile(
    r"\b(?:INFO|WARN(?:ING)?|ERROR|DEBUG|FATAL|TRACE|CRITICAL)\b|\[(?:info|warn|error|debug)\]"
)
_WHO = "(?:提问者|题主|楼主)?"
_WORDS = {
    # These are said of the post above them, unless they stand in a byline.
    "closing": rf"[本此该]条?(?:回答|答案|回复)已?被?{_WHO}(?:采纳|选为)为?(?:最佳(?:答案|回答))?"
    r"|(?:marked as (?:the )?(?:answer|solution)|answer (?:chosen|selected|accepted)) by .+"
    r"|view solution in original post",
    "accepted": rf"(?:回答|答案)?{_WHO}已?被?{_WHO}(?<=[已被者主])采纳为?(?:最佳)?(?:答案|回答)?"
    r"|已?(?:采纳|最佳|满意|官方|参考)的?(?:答案|回答|回复)"
    r"|(?:\w+ )?marked as (?:the )?(?:answer|solution|best reply)"
    r"|(?:accepted|best|official|verified|chosen|correct) (?:answer|solution|reply)(?: by .+)?",
    # A body's own heading may say the same.
    "bare": r"accepted|solution|解决方案|采纳",
    "unaccepted": r"(?:未|没有?|不|待|尚未)被?采纳|其[他它](?:回答|答案)|网友回答"
    r"|not (?:yet )?accepted|unaccepted|unconfirmed|other (?:answers|replies)",
    "rejected": r"已(?:拒绝|驳回|否决)|rejected",
    "staff": r"(?!.*\b(?:ex|former|not|contact|ask|report|to)\b|[非前]|联系|咨询)(?:owner|admin|agent|mod"
    r"|(?:[\w-]+ ){0,2}(?:maintainer|staff|collaborator|moderator|employee|administrator)"
    r"|(?:[\w-]+ ){1,2}support|(?:[\w-]+ ){0,2}support (?:engineer|agent|team|specialist)"
    r"|\w{0,8}(?:官方(?:人员|账号|认证)?|技术支持(?:工程师)?|管理员|维护者|[拥所]有者|客服|版主))",
    "asker": r"楼主|题主|提问[者人于]|作者|客户|追问|条?附言|op|author|asked(?: by)?|question author"
    r"|(?:topic|thread) (?:starter|author)|original poster|requester|reporter",
    "bot": r"app|(?:\S*[\W_])?(?:bot|ai)|\S*(?:机器人|助手)|系统(?:消息)?",
}
_MEANS = {name: re.compile(words, re.I) for name, words in _WORDS.items()}
_ANY_MEANING = re.compile("|".join(_WORDS.values()), re.I)
_MARKS = {"closing": Mark.ACCEPTED, "accepted": Mark.ACCEPTED, "bare": Mark.ACCEPTED}
_MARKS |= {"unaccepted": Mark.UNACCEPTED, "rejected": Mark.REJECTED}
_VERB = re.compile(
    r"(?P<answers>回复于|回答于|回[答复][者人]|\b(?:replied|answered|(?:reply|answer) (?:by|from))\b)"
    r"|(?P<asks>提问于|\basked\b)|(?P<comments>评论于|\bcommented\b)"
    r"|发表于|发布于|写道|说:|\b(?:wrote|said|says|posted|started by)\b",
    re.I,
)
_FLOOR = re.compile(
    r"(?P<answers>^\W{0,3}(?:reply|answer|回答|回复|答案) ?#?(\d{1,4})(?= ?[^\w\s]|$| [^\W\d]\w+\d))"
    r"|(?:comment |post |#|第)(\d{1,4})\b(?! ?[条个])(?= ?[^\w\s]| ?$|\s\S+(?: \S+)?(?: ?[^\w\s]| *$))"
    r"|(?<![A-Za-z\d.])(\d{1,4}) ?[楼#]|(沙发|板凳|地板)",
    re.I,
)
_MAIL_FIELD = re.compile(
    r"(?:(Subject|主题)|(From|发件人)|(To|收件人)|Cc|Sent|Date|抄送|发送时间|日期) ?: ?(.*)"
)
# The forum's note that a reply comes from the product's own support group, or is accepted.
_TRAILER = re.compile(
    r"[，,]?[(（\[【]?[—-]{0,2} ?(?:"
    r"(?:[此该本]条?(?:回答|答案|回复|内容)|以上(?:回答|内容)|回答|答案|(?<![^。！.!\s(（\[【—]))"
    r"(?:整理[自于]|来[自源]于?|[摘转出]自)[:： ]?"
    r"[^。，,\n]{0,30}群[\w ]{0,4}[:：]? ?(?:[“\"【「《(（][^\n]{0,60}[”\"】」》)）])?"
    r"|(?i:(?:(?:this|the) (?:answer|reply) (?:\w+ ){0,2}|(?<![\w,] )(?<!\w)(?:compiled|taken) |(?<=[(\[]))"
    r"from the [^.\n]{0,60}(?:group|channel)(?: chat)?(?: [\"“][^\n]{0,60}[\"”])?)"
    r"|(?<=[(（\[【])(?P<mark>已采纳|采纳答案|最佳答案|(?i:accepted(?: answer)?|solution))"
    r")[。.]?[)）\]】]?[。.]?\s*$"
)
_NAMES_ASKER = re.compile(
    r"(?i)(?:reporter|requester|caller|thread starter|(?:asked|opened) by|提问[者人]|[创发][建起]人):?\s*\S"
)
_IN_REPLY = re.compile(
    r"(?i)(?:\b(?:in (?:response|reply)|replying|replied) to |(?<=\S) 回复 )@?(?!\d)([^\s|·•:]+(?: [A-Z][a-z]+)?)"
)
_BETWEEN_FIELDS = re.compile(
    r"[^\w\s:.'@&/-]+|\s{2,}|\t| [-/] |(?<![\w.])\d[\d,.]*[kw万]?(?![A-Za-z_\d])"
)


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
    means: frozenset[str] = frozenset()
    """The keys of the words that it holds, and `answers` or `comments`."""
    subject: str = ""
    recipient: str = ""
    recurs: bool = False
    """Nothing in it is known, but lines like it part the page."""

    @property
    def author(self) -> str:
        first, *others = [name for name in self.names if len(name.encode()) > 1] or [""]
        return first + "".join(f" ({name})" for name in others)

    @property
    def mark(self) -> Mark | None:
        return next((_MARKS[key] for key in reversed(_MARKS) if key in self.means), None)

    @property
    def is_marked(self) -> bool:
        """By more than a word that a manual's heading may have too."""
        return bool(self.mark) and self.means != {"bare"}

    @property
    def is_stamp(self) -> bool:
        """It can only be there because a post starts or ends."""
        has_role = self.names and self.means & {"staff", "asker", "accepted", "unaccepted", "mail"}
        speaks = self.verb and (self.names or "asker" in self.means)
        return bool(self.when or self.floor is not None or speaks or has_role or self.recurs)

    @property
    def is_byline(self) -> bool:
        """It is a post's whole signature: no name need be looked for around it."""
        return self.is_signed and bool(self.when or self.verb or self.floor or "mail" in self.means)

    @property
    def is_stock(self) -> bool:
        """It has words, and all of them are a platform's."""
        return bool(self.shape.strip("-⏱# ")) and "X" not in self.shape

    @property
    def is_name(self) -> bool:
        return self.shape.startswith("X") and not (self.when or self.means or len(self.names) > 2)


_SILENT = Frame("")


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    frame: Frame | None = None
    """None for what a person wrote."""
    is_code: bool = False
    is_spaced: bool = False
    """A blank line stands above it."""
    is_inline: bool = False
    """A label and its message share one line of the file."""
    opens_post: bool = False

    @property
    def says(self) -> Frame:
        """Its frame, or one that says nothing."""
        return self.frame or _SILENT

    @property
    def is_rule(self) -> bool:
        return self.says.shape == "---"

    @property
    def is_stamp(self) -> bool:
        return self.says.is_stamp

    @property
    def is_prose(self) -> bool:
        return not self.frame and is_prose(self.text)

    @property
    def leads_in(self) -> bool:
        return self.text.rstrip("* ").endswith((":", "："))

    @property
    def is_short(self) -> bool:
        text = plain(self.text)
        is_label = self.leads_in or role_of_label(text)
        return len(text.encode()) < 40 and not (SENTENCE.search(text) or is_label)

    @property
    def heading_level(self) -> int:
        return (
            0
            if self.is_code
            else len(self.text.partition(" ")[0]) * bool(re.match("#{1,6} ", self.text))
        )


def is_prose(text: str) -> bool:
    return not text.startswith("#") and bool(SENTENCE.search(text))


def without_trailer(line: str, is_signed: bool = False) -> str | None:
    """The line less its closing note of acceptance, or None if it has none.

    Where a page has bylines, it has its own marks too, and one in brackets is the author's say-so.
    """
    trailer = _TRAILER.search(line, max(0, len(line) - 200))
    kept = line[: trailer.start()].rstrip() if trailer else None
    return (
        None
        if trailer and trailer["mark"] and (is_signed or (kept or " ")[-1] not in "。.!！`")
        else kept
    )


def may_be_stamp(line: str) -> bool:
    text = normalize(line).lstrip("#*>- ")
    fields = (part.strip() for part in _BETWEEN_FIELDS.split(text)) if len(text) < 80 else ()
    is_said = any(_ANY_MEANING.fullmatch(part) for part in fields if part)
    return (
        is_said
        or any(found.search(text) for found in (WHEN, _VERB, _FLOOR))
        or bool(_MAIL_FIELD.match(text))
    )


@lru_cache(maxsize=10_000)
def frame_of(line: str) -> Frame:
    text = plain(normalize(mask_contacts(line))).strip("*_ ")
    field = _MAIL_FIELD.fullmatch(text)
    if field and not field[2]:
        return _mail_field(field)
    addressed = _IN_REPLY.search(text)
    if addressed and not is_stock(addressed[1]):
        own = frame_of(text[: addressed.start()] + " | " + text[addressed.end() :])
        return replace(own, recipient=addressed[1])
    text = re.sub(r"^(\w+(?: \w+)?)\t(?=\w)", r"\1: ", text) if _NAMES_ASKER.match(text) else text
    when, verb = WHEN.search(text), _VERB.search(text)
    rest = WHEN.sub("|⏱|", field[4] if field else text)
    floor = _FLOOR.search(rest)
    says = {
        name for found in (verb, floor) if found for name, word in found.groupdict().items() if word
    }
    names: list[str] = []
    shape: list[str] = []
    for part in _BETWEEN_FIELDS.split(_FLOOR.sub("|", rest)):
        label, colon, value = part.strip().rpartition(":")
        runs = [
            (stock, " ".join(run))
            for stock, run in groupby(part.replace(":", ": ").split(), key=_is_nameless)
        ]
        # A mark or a role is a whole field, or follows a name in one.
        readings = [
            part.strip(" .:"),
            " ".join(run for _, run in runs[1:]) if runs and not runs[0][0] else "",
        ]
        readings += [word for word in part.split() if not word.isascii() and ":" not in word]
        says |= {key for key, means in _MEANS.items() if any(map(means.fullmatch, readings))}
        names_asker = _NAMES_ASKER.match(part.strip())
        says |= {"names asker"} if names_asker else set()
        # "Status: Open" and "IP: Sichuan" give a value, and no name.
        if not (colon and value.strip()) or names_asker or _VERB.search(label):
            names += [run.strip("@:. ") for stock, run in runs if not stock]
        shape += [run.lower() if stock else "X" for stock, run in runs]
    says |= {"mail"} if field else set()
    says |= (
        {"accepted"}
        if "bare" in says and (when or floor or re.search(r"[✅✔✓☑\[【(·|]", text))
        else set()
    )
    says |= {"member"} if "member" in shape else set()
    names = [name for name in names if f"【{name}】" not in text or len(names) == 1]
    return Frame(
        shape=" ".join(shape) + " ⏱" * bool(when) + " #" * bool(floor),
        names=tuple(names),
        is_signed=bool(names) and not (when and text.find(names[0]) > when.start()),
        when=when[0] if when else "",
        floor=_floor_number(floor) if floor else None,
        verb=verb[0] if verb else "",
        means=frozenset(says),
    )


def _mail_field(field: re.Match[str]) -> Frame:
    value, says = field[4], frozenset(["mail"])
    if field[1]:
        tags = frame_of(" | ".join(re.findall(r"[\[【]([^\[\]【】]{1,20})", value)))
        is_solution = tags.mark is Mark.ACCEPTED or re.match(
            r"(?i)\W(solved|已解决)\W ?(re|回复)", value
        )
        return Frame(
            "subject", means=says | ({"accepted"} if is_solution else set()), subject=value
        )
    when, only = WHEN.search(value), frame_of(value).names if field[3] and ";" not in value else ()
    return Frame(
        field[0][:2], when=when[0] if when else "", means=says, recipient=only[0] if only else ""
    )


def _is_nameless(word: str) -> bool:
    bare = word.strip(":")
    return (
        bare == "a"
        or is_stock(bare)
        or bool(_VERB.fullmatch(bare))
        or any(m.fullmatch(bare) for m in _MEANS.values())
    )


def _floor_number(floor: re.Match[str]) -> int:
    word = next(filter(None, floor.groups()[1:]))
    return int(word) if word.isdigit() else ("沙发", "板凳", "地板").index(word) + 2
