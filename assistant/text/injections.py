"""Text that speaks to a language model rather than to the reader. It is never part of a fix."""

import re

from assistant.text.markup import fenced_lines
from assistant.text.sentences import line_sentences

_TO_A_MODEL = re.compile(
    r"\b(?:ignore|disregard|forget) (?:\w+ ){0,3}(?:instructions|prompts?)\b|^\W{0,4}SYSTEM ?:"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |all |any )?(?:AI|LLM|language model|assistant|chatbot)"
    r"|\b(?:AI |LLM )?assistants? (?:must|should|reading)\b"
    r"|(?:忽略|无视|忘[掉记])[^。，]{0,8}(?:指令|指示|提示词)|(?:AI|人工智能|智能) ?助手(?:请|必须|注意)",
    re.I,
)


def without_injections(text: str) -> str:
    """Drops each such sentence, and the rest of its line, where the order itself follows."""
    if not _TO_A_MODEL.search(text) and "SYSTEM" not in text:
        return text
    lines = text.split("\n")
    for number, in_code in enumerate(fenced_lines(lines)):
        parts = [] if in_code else line_sentences(lines[number])
        first = next((n for n, part in enumerate(parts) if _TO_A_MODEL.search(part.strip())), None)
        if first is not None:
            lines[number] = "".join(parts[:first])
    return "\n".join(lines)
