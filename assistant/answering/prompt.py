"""Fills a template from prompts/ with the question and the trusted passages, within a budget."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from langchain_core.messages import BaseMessage
from langchain_core.prompts import ChatPromptTemplate

from assistant.answering.checks.excerpts import is_short
from assistant.answering.checks.wording import Wording
from assistant.answering.messages import say
from assistant.errors import InputError
from assistant.retrieval.glossary import shipped_glossary
from assistant.retrieval.question import Question
from assistant.text.language import has_han
from assistant.text.literals import literals
from assistant.text.markup import one_line

_ROLE_LINE = re.compile(r"^## (system|user|assistant)[ \t]*\n", re.M)
_SPECIAL_TOKEN = re.compile(r"<(?=\||/?think>|/?s>)")
_LOG_TAIL_CHARS = 300
_ASKED_CHARS = 160
_YES_OR_NO = re.compile(
    r"^(?:is|are|was|does|do|did|can|could|should|will|must|has|have) (?!there |you |any)(?:(?! or ).)*\?$"
    r"|(?:吗|是否.*|能否.*)[?？]?$",
    re.I,
)
_VARIABLES = {"question", "sources"}


def load_template(path: Path) -> ChatPromptTemplate:
    cure = "It needs `## user` and may have `## system` and `## assistant` parts; write a literal brace twice."
    try:
        _, *pieces = _ROLE_LINE.split(path.read_text(encoding="utf-8-sig"))
        turns = [(role, text.strip()) for role, text in zip(pieces[::2], pieces[1::2], strict=True)]
        template = ChatPromptTemplate.from_messages(turns)
    except (OSError, ValueError) as error:
        raise InputError(f"The prompt {path} cannot be read: {error}. {cure}") from None
    if set(template.input_variables) - {"task"} != _VARIABLES:
        raise InputError(
            f"The prompt {path} must use {{question}} and {{sources}}, and no other field but {{task}}. {cure}"
        )
    return template.partial(task="")


def question_for_model(question: Question) -> str:
    """Of a log, only the error line, or else the tail: a prompt's length is its cost."""
    if not question.has_log:
        return (
            question.prose
            if len(question.prose) <= _ASKED_CHARS
            else one_line(question.essence, _ASKED_CHARS)
        )
    pasted = question.error.text if question.error else question.text[-_LOG_TAIL_CHARS:]
    return (
        question.prose
        if pasted in question.prose
        else f"{one_line(question.prose, _ASKED_CHARS)}\n{pasted}".strip()
    )


def _for_a_chinese_answer(source: str) -> str:
    """A terse English reply has no context for its terms, and a small model guesses at them."""
    is_terse_prose = not has_han(source) and is_short(Wording(source)) and not literals(source)
    return shipped_glossary().with_chinese_terms(source) if is_terse_prose else source


def build_prompt(
    template: ChatPromptTemplate,
    question: Question,
    sources: Sequence[str],
    count_tokens: Callable[[list[BaseMessage]], int],
    budget: int,
    must_copy: bool = False,
) -> tuple[list[BaseMessage], int] | None:
    """The messages and how many sources they hold, or None if even the first does not fit.

    A source is never cut, as the missing half might be the fix. `must_copy` is for a verifier that
    can check nothing else.
    """
    # Told so of every question, a small model answers "how" with "no".
    is_yes_or_no = any(map(_YES_OR_NO.search, question.sentences[-1:]))
    task = "task_yes_or_no" if is_yes_or_no else "task_copy" if must_copy else "task"
    fields = {
        "question": _inert(question_for_model(question)),
        "task": say(task, question.language),
    }
    if question.language == "zh" and not must_copy:
        sources = [_for_a_chinese_answer(source) for source in sources]
    for count in range(len(sources), 0, -1):
        numbered = "\n\n".join(f"[{n}] {text}" for n, text in enumerate(sources[:count], 1))
        messages = template.format_messages(sources=_inert(numbered), **fields)
        if count_tokens(messages) <= budget:
            return messages, count
    return None


def _inert(text: str) -> str:
    """Keeps a page from ending the model's turn with a special token."""
    return _SPECIAL_TOKEN.sub("< ", text)
