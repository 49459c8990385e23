"""What a table's own columns say of an answer. One that may be a status is never passed over."""

import re
from collections.abc import Callable, Collection, Mapping

from assistant.reading.entries import Mark
from assistant.reading.times import date_in
from assistant.text.language import normalize
from assistant.text.markup import one_line

_FOR = re.compile(
    r"accept|approv|(?<!in)valid|verif|confirm|solved|correct|publish|isanswer|(?<!in)active|enabled|采纳|有效|解决|确认|验证|通过|发布|正确|启用|生效|可用"
)
_AGAINST = re.compile(
    r"deprecat|obsolet|outdat|reject|delet|retire|archiv|expired|invalid|inactive|disabled|draft|wrong|作废|废弃|过[时期]|[失无]效|删除|驳回|停用|禁用|下[线架]|草稿"
)
_STATUS = re.compile(r"status|state$|trust|review|stage|状态|审[核批]|是否|结[果论]|阶段")
_ABOUT_ANOTHER = re.compile(r"(?:by|at|on|date|time|er|code|count|人|者|员|时间|日期|码|次数)$")
_YES = frozenset("true yes y 1 1.0 ✓ ✔ √ ✅ 是 真".split())
_NO = frozenset("false no n 0 0.0 ✗ × ❌ 否 假".split())
_WORDS = {
    Mark.ACCEPTED: """accepted verified confirmed solved resolved answered official published active approved done
        valid 采纳 已采纳 已解决 已确认 已验证 已发布 已回答 已完成 有效 生效 启用 通过 已通过 审核通过 已审核""",
    Mark.DOCUMENTED: "documented",
    Mark.UNACCEPTED: "unconfirmed unverified open pending draft 未采纳 未解决 未确认 待确认 待验证 待审核 处理中 草稿",
    Mark.REJECTED: """rejected wrong invalid obsolete deprecated outdated 无效 作废 已作废 过时 已过时 已拒绝 停用
        驳回 已驳回 不通过 未通过 已废弃 已失效""",
}
_MARKS = {word: mark for mark, words in _WORDS.items() for word in words.split()}
_WORST_FIRST = (Mark.REJECTED, Mark.UNACCEPTED, Mark.DOCUMENTED, Mark.ACCEPTED)


def _key(text: str) -> str:
    return normalize(text).lower().strip("\ufe0f?* ")


def is_status(name: str, values: Collection[str]) -> bool:
    """By its name, or because it holds such words as "rejected"."""
    is_named = any(kind.search(_key(name)) for kind in (_FOR, _AGAINST, _STATUS))
    if not _AGAINST.search(_key(name)) and any(values) and all(date_in(v) for v in values if v):
        return False  # "Valid from" tells when, and not whether.
    is_short = all(len(value) < 30 for value in values)
    holds_one = any(
        _key(value) in _MARKS or _key(value) in {"yes", "no", "是", "否"} for value in values
    )
    return (is_named and is_short and not _ABOUT_ANOTHER.search(_key(name))) or (
        holds_one and is_short
    )


def mark_of(statuses: Mapping[str, str], warn: Callable[[str], None]) -> Mark:
    """Of several columns, the least favourable decides."""
    marks = set()
    for name, value in statuses.items():
        word, is_against = _key(value), _AGAINST.search(_key(name))
        mark = _MARKS.get(word) or (Mark.REJECTED if word == "错误" else None)
        if word in _YES | _NO and (
            is_against or _FOR.search(_key(name)) or _key(name) in ("status", "状态", "trust")
        ):
            mark = (
                Mark.ACCEPTED
                if (word in _YES) != bool(is_against)
                else Mark.REJECTED
                if is_against
                else Mark.UNACCEPTED
            )
        if not word:
            mark = Mark.ACCEPTED if is_against else Mark.UNACCEPTED
        if mark is None:
            warn(
                f"“{one_line(value, 30)}” in the column “{name}” is not understood; "
                "write accepted or 已采纳, or drop the column"
            )
        marks.add(mark or Mark.UNACCEPTED)
    return min(marks, key=_WORST_FIRST.index)
