"""The labels that support notes put over their parts: the problem, its cause, the fix."""

import re
from enum import StrEnum


class Role(StrEnum):
    PROBLEM = "problem"
    SETTING = "setting"
    CAUSE = "cause"
    FIX = "fix"


_LABELS = {
    Role.PROBLEM: """question, problem, issue, symptom, symptoms, problem description, error message,
        error description, diagnosing the problem, 问题, 问题描述, 问题现象, 现象, 故障现象, 报错信息""",
    Role.SETTING: "environment, applies to, 环境, 适用范围",
    Role.CAUSE: "cause, causes, root cause, 原因, 原因分析, 问题原因, 问题分析, 可能原因",
    Role.FIX: """answer, solution, solutions, resolution, resolving the problem, fix, fixes, local fix,
        problem solution,
        remediation, workaround, workarounds, 答, 答复, 回答, 解决, 解决方法, 解决方案, 解决办法,
        处理方法, 处理方案, 处理办法, 处理步骤""",
}
_ROLES = {name.strip(): role for role, names in _LABELS.items() for name in names.split(",")}
_DECORATION = re.compile(r"[(（].*[)）]|/.*| and \w+$|[#*:：]| \w$|[\d一二三四五]$")
STEP = re.compile(r"\W{0,6}(?:(?i:step) ?\d|第.步|步骤 ?[\d一二三四五六七八九])")


def role_of_label(line: str) -> Role | None:
    """What the text under this line is, if the line is nothing but such a label."""
    if len(line) > 60:
        return None
    return _ROLES.get(_DECORATION.sub("", line.lower().strip("#*:： ")).strip())
