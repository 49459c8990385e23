"""An answer made only of true sentences can still leave out a step of the fix."""

import re
from collections.abc import Callable

from assistant.answering.checks.literals import stands_in
from assistant.answering.checks.wording import Wording, code_form
from assistant.text.code import code_lines
from assistant.text.literals import Kind, Literal, bindings, literals
from assistant.text.logs import error_in, is_log_line
from assistant.text.markup import FENCE, fenced_lines, plain
from assistant.text.sentences import clauses, sentences

_INSTRUCTS = re.compile(
    r"^(?:\d{1,2}[.、)] ?)?(?:(?:and|then|first|next|finally|also|now|just|please|so|or|to \w+ \w+) )*"
    r"(?:you (?:can|should|must|need to|have to|may|shall) |do not |don't |never )?"
    r"(?:add|append|apply|blank|build|call|change|check|clean|clear|convert|copy|create|delete|disable"
    r"|downgrade|download|drop|edit|enable|ensure|export|get|give|increase|install|keep|link|load|lower"
    r"|make|modify|move|open|pass|pin|point|put|raise|re-?\w{3,}|run|save|set|specify|start|stop|switch|try"
    r"|turn|uninstall|unset|update|upgrade|use|verify|wrap|write)\b"
    r"|[把将请]|需要|必须|[得要][用先把]|改[为成用]|换[成用]|加上|添加|设置|安装|卸载|升级|[升降]到|执行|运行|调用|重[新启编装]"
    r"|删[除掉]|去掉|下载|修改|检查|确[认保]|拷贝|复制|导出|[多给].{0,30}传|^[先再]|然后|即可|只留",
    re.I,
)


def _is_output(line: str) -> bool:
    error = error_in(line)
    return (is_log_line(line) and not line.lstrip().startswith("$ ")) or bool(
        error and error.strength > 1
    )


def _code_and_prose(source: Wording) -> tuple[list[str], list[str]]:
    lines = source.text.split("\n")
    is_code = [a or b for a, b in zip(fenced_lines(lines), code_lines(lines), strict=True)]
    code = [
        line
        for line, marked in zip(lines, is_code, strict=True)
        if marked and not FENCE.match(line)
    ]
    prose = "\n".join(line for line, marked in zip(lines, is_code, strict=True) if not marked)
    return code, sentences(prose)


def required_code(source: Wording) -> list[str]:
    """The lines of code that a reader has to run or write: not comments, not pasted output."""
    code = "\n".join(line for line in _code_and_prose(source)[0] if not _is_output(line))
    return [line for line in Wording(code).code_lines if not line.startswith(("# ", "//"))]


def instructions(source: Wording) -> list[str]:
    """The clauses that tell the reader to do something."""
    found = (
        clause for sentence in _code_and_prose(source)[1] for clause in clauses(plain(sentence))
    )
    return [clause for clause in found if _INSTRUCTS.search(clause)]


def key_literals(source: Wording) -> list[Literal]:
    """The literals of the prose, apart from those of the errors that it quotes."""
    found = []
    for sentence in _code_and_prose(source)[1]:
        error = error_in(sentence)
        told = sentence.replace(error.text, " ") if error and error.strength > 1 else sentence
        found += literals(told)
    return found


def missing_step(
    answer: Wording, source: Wording, is_said: Callable[[str, Wording], bool]
) -> str | None:
    """`is_said` tells whether a clause of the source is in the answer, in whatever words."""
    written = "\n".join(answer.code_lines)
    for line in required_code(source):
        if line.partition(" #")[0] not in written:
            return f"it leaves out `{line}`"
    steps = instructions(source)
    in_steps = "\n".join(steps)
    for literal in key_literals(source):
        is_incidental = literal.kind in (Kind.NUMBER, Kind.NAME) and literal.text not in in_steps
        if (
            not is_incidental
            and not stands_in(literal, answer)
            and code_form(literal.text) not in written
        ):
            return f"it leaves out `{literal.text}`"
    for binding in bindings(in_steps):
        if binding.explicit and binding.value not in answer.values.get(binding.name.lower(), ()):
            return f"it leaves out `{binding.text}`"
    return next(
        (f"it leaves out the step “{step[:80]}”" for step in steps if not is_said(step, answer)),
        None,
    )
