"""Finds a table's header, and what each column holds by its name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from assistant.text.language import normalize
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


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    roles: dict[str, int]
    """By role, its column."""
    rows: Iterator[Row]

    @property
    def is_chat(self) -> bool:
        return "answer" not in self.roles


@lru_cache(maxsize=256)
def roles_of(header: tuple[str, ...]) -> dict[str, int]:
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


def find_table(rows: Iterable[Row]) -> Table | None:
    """The rows under the header. A title and empty rows may stand above it."""
    filled = (row for row in rows if any(cell.strip() for cell in row[2]))
    for _, _, cells in islice(filled, HEADER_WITHIN):
        header = tuple(cell.strip()[:60] for cell in cells[:200])
        if len(header) > 1 and is_readable(roles := roles_of(header)):
            return Table(header, roles, filled)
    return None
