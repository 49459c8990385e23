"""An answer made only of true sentences can still leave out a step of the fix."""

import re

from assistant.answering.checks.literals import stands_in
from assistant.answering.checks.meaning import Meaning
from assistant.answering.checks.wording import Wording, code_form
from assistant.text.code import any_code_lines
from assistant.text.cues import instructs
from assistant.text.labels import role_of_label
from assistant.text.literals import Kind, Literal, bindings, literals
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
    told = (line for line, marked in zip(lines, is_code, strict=True) if not marked)
    prose = "\n".join(line for line in told if not (role_of_label(line) or line.isupper()))
    return code, sentences(prose)


def required_code(source: Wording) -> list[str]:
    """The lines of code that a reader has to run or write: not comments, not pasted output."""
    code = "\n".join(line for line in _code_and_prose(source)[0] if not _is_output(line))
    return [
        line
        for line in Wording(code).code_lines
        if not line.startswith(("# ", "//")) and line.strip(". ")
    ]


def instructions(source: Wording) -> list[str]:
    """The clauses that tell the reader to do something."""
    found = (
        clause for sentence in _code_and_prose(source)[1] for clause in clauses(plain(sentence))
    )
    return [c for c in found if instructs(c)]


def is_said(step: str, answer: Wording, meaning: Meaning) -> bool:
    """Whether the answer has this clause of the source, in whatever words or language."""
    if share_in(content_words(step), answer.meanings) >= _SAME_STEP:
        return True
    return meaning.best_likeness(step, [*answer.clauses, *answer.sentences]) >= _LIKE_THE_STEP


def _is_owed(literal: Literal) -> bool:
    """A name is the step's subject, and "page.Click" two words that a scraper ran together."""
    return literal.kind is not Kind.NAME and not re.fullmatch(
        r"[A-Za-z]+\.[A-Z][a-z]+", literal.text
    )


def missing_step(answer: Wording, source: Wording, meaning: Meaning) -> str | None:
    written = "\n".join(answer.code_lines)
    for line in required_code(source):
        if line.partition(" #")[0] not in written:
            return f"it leaves out `{line}`"
    steps = instructions(source)
    in_steps = "\n".join(steps)
    for literal in literals(in_steps):
        if _is_owed(literal) and not (
            stands_in(literal, answer) or code_form(literal.text) in written
        ):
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
