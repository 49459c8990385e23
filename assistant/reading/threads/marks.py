"""The lines that forums put around a post, and the marks that say a reply was accepted."""

import re
from dataclasses import dataclass

from assistant.reading.boilerplate import date_in
from assistant.text.markup import plain

_NOT_ACCEPTED = re.compile(
    r"(?:未|没有?|不|待|尚未|[求望请])被?采纳|非最佳(?:答案|回答)|其[他它](?:回答|答案)|采纳为?(?:此|该)?答案[?？]"
    r"|(?i:\b(?:not (?:yet )?(?:accepted|a solution|the solution)(?: answer)?|unaccepted|unconfirmed"
    r"|other (?:answers|replies)|mark as (?:answer|solution)|accept as solution)\b)"
)
_REJECTED = re.compile(r"已(?:拒绝|驳回|否决)|(?i:\brejected\b)")
_ACCEPTED = re.compile(
    r"(?:[本此该]条?(?:回答|答案|回复))?(?:提问者|题主|楼主)?(?:已被?|被)(?:提问者|题主|楼主)?采纳(?:为?(?:最佳)?(?:答案|回答))?|(?:提问者|题主|楼主)采纳"
    r"|(?:采纳|最佳|满意|官方|参考)的?(?:答案|回答|回复)|[\[【(（](?:解决方案|采纳)[\]】)）]|[✅✔✓☑]\ufe0f?"
    r"|(?i:[\[(]solution[\])]|\b(?:accepted|best|official|verified|chosen) (?:answer|solution|reply)\b"
    r"|\b(?:(?:answer )?(?:chosen|selected|accepted)|marked as (?:the )?(?:answer|solution)) by [^·|\n]{1,40}"
    r"|\bmarked as (?:the )?(?:answer|solution)\b|\baccepted\b|(?<=[·|✅✔✓] )solution\b)"
)
_MAINTAINER = re.compile(
    r"官方(?:人员|账号|技术支持)?|管理员|维护者|(?i:\b(?:maintainer|staff|collaborator|owner)\b)"
)
_ASKER = re.compile(
    r"楼主|题主|提问者|提问于|\bOP\b|(?i:\basked(?: by)?\b|\(author\)|\b(?:topic|thread) starter\b)"
)
_FLOOR = re.compile(
    r"(?:(?i:reply|answer|comment|post)|回答|回复|答案) ?#?(\d{1,4})\b|#(\d{1,4})\b|\b(\d{1,4}) ?[楼#]"
    r"|沙发|板凳"
)
_VERB = re.compile(
    r"回复于|发表于|回答于|发布于|评论于|回答者|回复者|回答人|写道|(?<=\w )说(?=[:：])|(?i:\b(?:wrote|said|says"
    r"|commented|replied|opened(?: this \w+)?|started by|answered|posted"
    r"|(?:posted|reply|answer|answered|comment) (?:by|from))\b)"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_WHEN = re.compile(
    r"20\d\d[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?月\d\d?日|(?<![\w.-])[01]\d-[0-3]\d(?![\w.-])"
    r"|\b\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?"
    rf"|\b{_MONTH} \d\d?(?:,? 20\d\d)?|\b\d\d? {_MONTH}(?: 20\d\d)?|\d+ ?(?:分钟|小时|天|个月|年)前|昨天"
    r"|\b\d+ (?:minute|hour|day|week|month|year)s? ago"
)
_COUNTS = re.compile(
    r"\d+ ?(?:人赞同|个?赞同?|票|条评论|次浏览|(?i:(?:up)?votes?|likes?|points?|views?|comments?)\b)"
    r"|(?:点?赞同?|浏览|阅读|👍|▲|有用|有帮助|支持|反对|积分|(?i:(?:up)?votes?|likes?|kudos|helpful|score|views?|lv\.?|level))"
    r"[:： ]{0,2}[(（]?-?\d[\d.]{0,9}[kw万]?[)）]?"
)
# A user's record of accepted answers says nothing about this one.
_RECORD = re.compile(
    r"采纳(?:率|数)[:： ]{0,2}[\d.]*%?|(?:最佳答案|(?i:solutions|best answers))[:：] ?\d+"
)
_RANK = re.compile(r"(?<=\S) ?[(（][^()（）]{0,30}[)）]")
_BUTTONS = re.compile(
    r"评论|回复|收藏|分享|举报|(?i:\b(?:share|reply|comment|follow|edit|on|at|by)\b)"
)
_SEPARATORS = re.compile(
    r"(?:[\s·•|:：,，–—()（）\[\]【】*#>@★☆\U0001f300-\U0001faff]|(?<![A-Za-z\d])-|-(?![A-Za-z\d]))+"
)
_NAME = re.compile(r"(?!v?\d+\.\d)[\w.-]{1,24}(?: [A-Z][\w.-]{0,20}){0,2}")
_MAIL_FIELD = re.compile(r"(Subject|From|Date|To|Cc|主题|发件人|日期|收件人)[:：] ?(.*)")
_CHROME = re.compile(
    r"(?:全部|所有)(?:回答|回复|评论) ?[(（]?\d*[)）]?|\d+ ?[个条](?:回答|回复)|回答被采纳.{0,20}"
    r"|(?i:\d+ (?:answers?|replies|reply)|(?:all )?(?:answers|replies)(?: ?\(\d+\))?)"
)
_TRAILER = re.compile(
    r"(?:(?<=[。！.!\s）)])|^|(?=[(（，,—]))[，,]?[(（\[【]?[—-]{0,2} ?(?:"
    r"(?:[此该本]条?|以上)?(?:回答|答案|回复|内容)?(?:整理自|整理于|来自于?|来源于?[:：]?|摘自|转自|出自) ?"
    r"[^。，,\n]{0,30}群[\w ]{0,4}[:：]? ?(?:[“\"【「《(（][^\n]{0,60}[”\"】」》)）])?"
    r"|(?i:(?:(?:this|the) (?:answer|reply) (?:was |is |comes )?|answer )?"
    r"(?:(?:compiled|taken|collected|copied|summari[sz]ed|adapted) )?from the [^.\n]{0,30}"
    r"(?:official|support|dingtalk|users?)[^.\n]{0,30}(?:group|channel)(?: chat)?(?: [\"“][^\n]{0,60}[\"”])?)"
    r"|(?<=[(（\[【])(?:已采纳|采纳答案|最佳答案|(?i:accepted(?: answer)?|solution))"
    r")[。.]?[)）\]】]?[。.]?\s*$"
)
# With no subject, verb, bracket or dash before it, "from the … group" just ends a sentence.
_PLAIN_FROM = re.compile(r"[，,\s]*(?:(?i:from)\b|来自|来源于)")
_HEADER_CHARS = 110
_FIELD_CHARS = 24
_SOLVED_REPLY = re.compile(r"[\[【](?:solved|resolved|已解决)[\]】] ?(?:re|回复) ?[:：]", re.I)


@dataclass(frozen=True)
class Header:
    """What a line above or below a post says about it."""

    author: str = ""
    floor: int | None = None
    date: str | None = None
    accepted: bool = False
    rejected: bool = False
    maintainer: bool = False
    asker: bool = False
    solved: bool = False
    """Its subject says so: a reply with the fix, or the asker's thanks for one."""
    replies: bool = False
    """It says "Reply 1" or the like, so it cannot head the question."""
    marked: bool = False
    """It carries a mark of acceptance, or of its absence."""
    certain: bool = False
    """More than a name and a date, which a changelog has too."""

    @property
    def is_bare_mark(self) -> bool:
        return self.marked and not (self.author or self.date or self.floor or self.maintainer)

    def joined(self, other: "Header") -> "Header":
        return Header(**{name: value or vars(other)[name] for name, value in vars(self).items()})


def parse_header(line: str) -> Header | None:
    """Reads a line that holds nothing but a name, marks, dates and counts."""
    if not line.strip() or len(line) > _HEADER_CHARS or line.startswith(("    ", "\t", "|", "- ")):
        return None
    rest = _RECORD.sub(" ", plain(line))
    found: dict[re.Pattern[str], re.Match[str] | None] = {}
    for pattern in (
        _NOT_ACCEPTED,
        _REJECTED,
        _ACCEPTED,
        _WHEN,
        _VERB,
        _COUNTS,
        _FLOOR,
        _ASKER,
        _MAINTAINER,
    ):
        found[pattern] = pattern.search(rest)
        rest = pattern.sub(" ", rest)
    name = _SEPARATORS.sub(" ", _BUTTONS.sub(" ", _RANK.sub(" ", rest))).strip()
    marked = any(found[pattern] for pattern in (_NOT_ACCEPTED, _REJECTED, _ACCEPTED))
    if name and not _NAME.fullmatch(name):
        # Short fields between dots or bars are a byline, even if some are of an unknown kind.
        fields = re.split(r" [·•|] ", rest)
        if not (
            (marked or found[_FLOOR] or found[_WHEN])
            and len(fields) > 1
            and max(map(len, fields)) <= _FIELD_CHARS
        ):
            return None
        name = next(filter(None, (_SEPARATORS.sub(" ", field).strip() for field in fields)), "")
    role = found[_ASKER] or found[_MAINTAINER]
    if name and not name.isascii() and not _SEPARATORS.search(plain(line).strip(":：")):
        return None  # A short Chinese sentence that happens to hold one of the words.
    is_bracketed_role = role and re.search(r"[(（\[【|·:：]", line)
    certain = (
        marked or found[_FLOOR] or (found[_VERB] and (name or role)) or (name and found[_COUNTS])
    )
    if not (certain or ((name or role) and found[_WHEN]) or (name and is_bracketed_role)):
        return None
    floor = found[_FLOOR]
    return Header(
        author=name,
        floor=next((int(n) for n in floor.groups() if n), None) if floor else None,
        date=date_in(line),
        accepted=bool(found[_ACCEPTED]) and not found[_NOT_ACCEPTED],
        rejected=bool(found[_REJECTED]),
        maintainer=bool(found[_MAINTAINER]),
        asker=bool(found[_ASKER]),
        replies=any(
            word and re.match(r"(?i:repl|answer)|回答|回复|答案", word[0])
            for word in (floor, found[_VERB])
        ),
        marked=marked,
        certain=bool(certain or found[_ASKER]),
    )


def parse_mail_field(line: str) -> tuple[Header, str] | None:
    """A mailing list's header line, and the subject if it is that line."""
    field = _MAIL_FIELD.fullmatch(line.strip())
    if not field:
        return None
    if field[1] in ("From", "发件人"):
        return Header(
            author=field[2], maintainer=bool(_MAINTAINER.search(field[2])), certain=True
        ), ""
    if field[1] in ("Subject", "主题"):
        tags = " ".join(re.findall(r"[\[【][^\[\]【】]{1,20}[\]】]", field[2]))
        accepted = bool(_ACCEPTED.search(_NOT_ACCEPTED.sub("", tags)))
        return Header(accepted=accepted, solved=bool(_SOLVED_REPLY.match(field[2]))), field[2]
    return Header(date=date_in(line)), ""


def is_chrome(line: str) -> bool:
    """A forum's own furniture: counts, buttons and hints."""
    text = plain(line).strip("*_ ") if len(line) < _HEADER_CHARS else ""
    only_counts = _COUNTS.search(text) and not _SEPARATORS.sub(
        "", _BUTTONS.sub("", _COUNTS.sub("", text))
    )
    return bool(only_counts or _CHROME.fullmatch(text))


def without_trailer(line: str) -> str | None:
    """The line less its closing note of acceptance, or None if it has none."""
    trailer = _TRAILER.search(line, max(0, len(line) - 200))
    if trailer is None:
        return None
    kept = line[: trailer.start()].rstrip()
    ends_a_sentence = (
        _PLAIN_FROM.match(trailer[0]) and (kept[-1:].isalnum() or kept[-1:] in ",，") and kept
    )
    return None if ends_a_sentence else kept
