"""Tells a reply that would fit any problem from one that names a fix."""

import re

from assistant.text.code import any_code_lines
from assistant.text.literals import Kind, bindings, literals, prepared
from assistant.text.markup import plain
from assistant.text.sentences import sentences

_ROUTINE_STEP = re.compile(
    r"检查|确认|确保|排查|核对|查阅|[查参][看考].{0,6}(?:文档|日志)|(?:更新|升级).{0,30}[最新]版本|尝试更新|重启|重新安装|重装"
    r"|联系.{0,8}(?:客服|支持)|提交?工单|社区"
    r"|\b(?:check|verify|ensure|make sure|confirm|consult|restart|reboot|reinstall|contact"
    r"|(?:update|upgrade).{0,40}(?:latest|newest))\b",
    re.I,
)
_FEWEST_STEPS = 3
_PARTICULARS = (Kind.CODE, Kind.COMMAND, Kind.FLAG, Kind.PATH, Kind.IDENTIFIER, Kind.VERSION)


def is_checklist(reply: str) -> bool:
    """Mostly "check this, update that", with no code, no value and at most one particular."""
    lines = reply.split("\n")
    if len(_ROUTINE_STEP.findall(reply)) < _FEWEST_STEPS:
        return False
    if any(any_code_lines(lines)):
        return False
    text = prepared(reply)
    named = {literal.text for literal in literals(text) if literal.kind in _PARTICULARS}
    if len(named) > 1 or bindings(text):
        return False
    steps = [step for sentence in sentences(plain(reply)) for step in re.split("[;；]", sentence)]
    routine = sum(_ROUTINE_STEP.search(step) is not None for step in steps)
    return routine >= max(_FEWEST_STEPS, 0.6 * len(steps))
