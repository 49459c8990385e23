"""An answer made only of true sentences can still leave out a step of the fix."""

from assistant.answering.checks.literals import stands_in
from assistant.answering.checks.meaning import Meaning
from assistant.answering.checks.wording import Wording, code_form
from assistant.text.code import any_code_lines
from assistant.text.cues import instructs
from assistant.text.literals import bindings, literals
from assistant.text.logs import error_in, is_log_line
from assistant.text.markup import FENCE, plain
from assistant.text.sentences import clauses, sentences
from assistant.text.tokens import content_words, share_in

_SAME_STEP = 0.6
_LIKE_THE_STEP = 0.52


def _is_output(line: str) -> bool:
    error = error_in(line)
    return (is_log_line(line) and not line.lstrip().startswith("$ ")) or bool(
        error and error.strength > 1
    )


def _code_and_prose(source: Wording) -> tuple[list[str], list[str]]:
    lines = source.text.split("\n")
    is_code = any_code_lines(lines)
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
    return [clause for clause in found if instructs(clause)]


def is_said(step: str, answer: Wording, meaning: Meaning) -> bool:
    """Whether the answer has this clause of the source, in whatever words or language."""
    if share_in(content_words(step), answer.meanings) >= _SAME_STEP:
        return True
    return meaning.best_likeness(step, [*answer.clauses, *answer.sentences]) >= _LIKE_THE_STEP


def missing_step(answer: Wording, source: Wording, meaning: Meaning) -> str | None:
    written = "\n".join(answer.code_lines)
    for line in required_code(source):
        if line.partition(" #")[0] not in written:
            return f"it leaves out `{line}`"
    steps = instructions(source)
    in_steps = "\n".join(steps)
    for literal in literals(in_steps):
        if not stands_in(literal, answer) and code_form(literal.text) not in written:
            return f"it leaves out `{literal.text}`"
    for binding in bindings(in_steps):
        if binding.explicit and binding.value not in answer.values.get(binding.name.lower(), ()):
            return f"it leaves out `{binding.text}`"
    return next(
        (
            f"it leaves out the step “{step[:80]}”"
            for step in steps
            if not is_said(step, answer, meaning)
        ),
        None,
    )
