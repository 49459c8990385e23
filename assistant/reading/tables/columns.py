"""Finds a table's header, and what each column holds by its name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from assistant.text.cues import asks, instructs, reports_trouble
from assistant.text.language import normalize
from assistant.text.logs import error_in
from assistant.text.tokens import name_key

HEADER_WITHIN = 20
NAME_THE_COLUMNS = "name its columns question and answer, or 问题 and 答案"

Row = tuple[int, int, Sequence[str]]
"""Its first and last line, and its cells."""

# Of several columns for one role, the name listed first wins.
_NAMES = {
    "question": """question questions q 问题 提问 问 标准问 标准问题 标准问法 常见问题 用户问题 问题标题 questiontitle
        questiontext title 标题 subject 主题 query prompt instruction problem issue error errormessage 报错
        报错信息 错误 错误信息 symptom 现象 问题现象 故障现象 问题描述 问题内容 故障描述 客户问题
        faq issuedescription problemdescription customerquestion userquestion""",
    "answer": """acceptedanswer acceptedresponse 采纳答案 最佳答案 标准答案 参考答案 参考回答 官方回复 answer answers
        a 答案 回答 答 答复 解答 answertext answerbody 答案内容 回答内容 回复内容 solution resolution fix workaround
        解决方案 解决方法 解决办法 处理方法 处理方案 解法
        处理办法 解决措施 处理措施 处理建议 解决步骤 resolutionnotes agentanswer
        response reply replies 回复 output completion""",
    "details": """details detail description body questionbody 问题描述 问题详情 描述 详情 error errormessage 报错
        报错信息 错误信息 相似问 相似问题 相似问法 title 标题 input""",
    "author": """answeredby answerer responder 回答人 回答者 回复人 author 作者 name sender from speaker user
        username 发言人 发送人 发送者 姓名 昵称 名字 用户""",
    "url": "url link href permalink sourceurl 链接 原文链接 来源链接 网址 地址 source 来源",
    "date": """updated updatedat lastupdated 更新时间 更新日期 date 日期 time timestamp datetime 时间 发送时间 created
        createdat 创建时间 回答时间""",
    "product": "product project 产品 项目 framework 框架",
    "cause": "cause rootcause 原因 问题原因 原因分析",
    "message": "message text content 消息 内容 消息内容 聊天内容",
}
# Where a file is surely a table, part of a name is enough for a role that no column has.
_STEMS = {
    "answer": re.compile(
        "解决|处理|处置|修复|建议|措施|对策|solution|resolve|fix|remed|action|workaround"
    ),
    "code": re.compile(
        "(?:错误|报错|故障|异常|状态|返回|退出)(?:代?码|编号)|^(?:err|error|fault|status|exit|return)?(?:code|no)$|^errorid$"
    ),
    "question": re.compile("问题|报错|错误|故障|异常|现象|question|error|problem|symptom"),
    "details": re.compile("含义|说明|描述|释义|信息|meaning|descri|explan|message"),
}
_OF_SOMETHING_ELSE = re.compile(
    "是否|(?:人|者|时间|日期|状态|结果|版本|类型|分类|级别|编号)$|(?:by|date|time|status|version|type|level|id|ed|transaction)$"
)
_PROBLEMS_WITHIN = 50


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    roles: dict[str, int]
    """By role, its column."""
    rows: Iterator[Row]

    @property
    def is_chat(self) -> bool:
        return not {"question", "answer"} <= self.roles.keys()


@lru_cache(maxsize=256)
def roles_of(header: tuple[str, ...], by_stem: bool = False) -> dict[str, int]:
    """A header such as "问题 (Question)" or "Answer*" counts by any of its parts."""
    spellings = [
        {name_key(part) for part in [cell, *re.split(r"[(（)）/\n]", cell)]}
        if len(cell) < 60
        else set()
        for cell in map(normalize, header)
    ]
    roles: dict[str, int] = {}
    for role, names in _NAMES.items():
        free = [(n, own) for n, own in enumerate(spellings) if n not in roles.values()]
        columns = (n for name in names.split() for n, own in free if name in own)
        if (column := next(columns, None)) is not None:
            roles[role] = column
    for role, stem in _STEMS.items() if by_stem else ():
        names_left = (
            (n, name_key(normalize(name)))
            for n, name in enumerate(header)
            if n not in roles.values()
        )
        for n, name in names_left:
            is_its_own = role == "code" or not _OF_SOMETHING_ELSE.search(name)
            if len(name) < 25 and stem.search(name) and is_its_own:
                roles.setdefault(role, n)
    if "code" in roles and "question" not in roles:  # Its meaning is then what people ask about.
        roles["question"] = roles.pop("details" if "details" in roles else "code")
    return roles


def unread_columns(table: Table) -> list[str]:
    """Those whose names promise more of the answer."""
    wanted = {
        *_NAMES["answer"].split(),
        "note",
        "notes",
        "remarks",
        "comment",
        "comments",
        "备注",
        "注意事项",
    }
    unread = (name for n, name in enumerate(table.header) if n not in table.roles.values())
    return [name for name in unread if name_key(normalize(name)) in wanted]


def is_readable(roles: dict[str, int]) -> bool:
    return {"question", "answer"} <= roles.keys() or {"author", "date", "message"} <= roles.keys()


def find_table(rows: Iterable[Row], *, is_sure: bool = False) -> Table | None:
    """The rows under the header. A title and empty rows may stand above it."""
    filled = (row for row in rows if any(cell.strip() for cell in row[2]))
    for _, _, cells in islice(filled, HEADER_WITHIN):
        header = tuple(cell.strip()[:60] for cell in cells[:200])
        may_name = is_sure and len(set(header) - {""}) > 1 and not any(map(_is_a_problem, header))
        if len(header) > 1 and is_readable(roles_of(header, may_name)):
            return Table(header, roles_of(header, True), filled)
    return None


def without_header(rows: Iterable[Row]) -> Table | None:
    """Two columns, of which the first asks or reports an error, are questions and answers."""
    filled = (row for row in rows if any(cell.strip() for cell in row[2]))
    opening = list(islice(filled, _PROBLEMS_WITHIN))
    if any(len(cells) < 2 or any(map(str.strip, cells[2:])) for *_, cells in opening):
        return None
    problems, answers = (sum(_is_a_problem(row[2][n]) for row in opening) for n in (0, 1))
    if problems < max(2, len(opening) / 2) or problems <= answers:
        return None
    first = opening[0][2]
    is_header = not _is_a_problem(first[0]) and all(len(cell.encode()) < 16 for cell in first)
    header = ("question", "answer")
    return Table(header, roles_of(header), chain(opening[is_header:], filled))


def _is_a_problem(cell: str) -> bool:
    is_said = len(cell.encode()) > 20 and (
        reports_trouble(cell[:300]) or bool(error_in(cell[:300]))
    )
    return asks(cell[:300]) or (is_said and not instructs(cell[:300]))
