"""Where one reply ends and the next begins, on a page that does not show it."""

import re
from dataclasses import dataclass

from assistant.text.code import any_code_lines
from assistant.text.cues import specific_words
from assistant.text.markup import RULE
from assistant.text.tokens import share_in

_LATER_ITEM = re.compile(r"\s*(?:(?:[2-9]|\d\d)[.、)）]|[②-⑨])")
_ITEM = re.compile(r"\s*(?:\d{1,2}[.、)）]|[-*•] |[①-⑨])")
_CARRIES_ON = re.compile(
    r"它|这类|这些|[该此]参数|这个(?:参数|选项|值)|同一个|上面|上述|其中|这样|那样|然后|接着|之后|随后|另外|此外|同时|再|还[要得有]|最后|否则|所以|因此|不过|但|注意|请注意|记得"
    r"|如果还|若还|具体|以下|例如|比如|\w{1,6}(?:以后|之后|完|后)[，,再就]"
    r"|(?i:(?:it|its|then|also|after|afterwards|next|finally|otherwise|so|but|note|that|with that|once"
    r"|and|for example|remember|if (?:that|it)|they|these)\b)"
)
_NEXT_STEP = re.compile(r"然后|接着|之后|随后|(?:Then|After that|Afterwards|Next)\b")
# A reply that opens by saying the question over again shares this much of its words.
_RESTATES = 0.3


@dataclass(frozen=True)
class Paragraph:
    start: int
    end: int
    text: str
    is_code: bool
    after_rule: bool = False


def paragraphs(lines: list[str]) -> list[Paragraph]:
    """Blocks between blank lines; a run of code is one block even with blanks inside."""
    code = any_code_lines(lines)
    found: list[Paragraph] = []
    start, after_rule = None, False
    for number, line in enumerate([*lines, ""]):
        in_code = number < len(lines) and code[number]
        is_rule = not in_code and bool(RULE.match(line))
        if in_code or (line.strip() and not is_rule):
            start = number if start is None else start
            continue
        if start is not None:
            text = "\n".join(lines[start:number])
            found.append(Paragraph(start, number, text, code[start], after_rule))
            start, after_rule = None, False
        after_rule |= is_rule
    return found


def restates(text: str, question: str) -> bool:
    return share_in(specific_words(question), specific_words(text)) >= _RESTATES


def must_follow(previous: Paragraph, current: Paragraph) -> bool:
    """Whether the form alone shows that `current` is not the start of a reply."""
    if current.after_rule:
        return False
    in_list = _ITEM.match(current.text) and _ITEM.match(previous.text)
    return bool(
        current.is_code
        or previous.text.rstrip().endswith((":", "："))
        or _LATER_ITEM.match(current.text)
        or (in_list and not current.text.lstrip().startswith("1"))
    )


def group_replies(blocks: list[Paragraph], question: str) -> list[list[Paragraph]]:
    """Groups paragraphs into replies. A wrong guess here costs little: none is trusted."""
    replies: list[list[Paragraph]] = []
    for block in blocks:
        previous = replies[-1][-1] if replies and not block.after_rule else None
        closes_steps = previous and (previous.is_code or _ITEM.match(previous.text))
        if previous and (
            must_follow(previous, block)
            or _CARRIES_ON.match(block.text)
            or (closes_steps and not _opens_like_question(block.text, question))
        ):
            replies[-1].append(block)
        else:
            replies.append([block])
    return replies


def _opens_like_question(text: str, question: str) -> bool:
    title_words = specific_words(question.partition("\n")[0])
    return share_in(title_words, specific_words(text[:60])) >= _RESTATES


def _last_step(blocks: list[Paragraph]) -> list[Paragraph]:
    """The last paragraph, with those that introduce it."""
    start = len(blocks) - 1
    while start > 0 and must_follow(blocks[start - 1], blocks[start]):
        start -= 1
    return blocks[start:]


def accepted_start(blocks: list[Paragraph], question: str) -> int:
    """Where the reply that ends with the last block starts. In doubt, it takes less."""
    start = len(blocks) - 1
    while start > 0:
        if must_follow(blocks[start - 1], blocks[start]):
            start -= 1
            continue
        neighbour = group_replies(blocks[max(start - 40, 0) : start], question)[-1]
        if _NEXT_STEP.match(blocks[start].text):
            neighbour = _last_step(neighbour)
        before = "\n".join(block.text for block in neighbour)
        taken = "\n".join(block.text for block in blocks[start:])
        shared = (specific_words(before) & specific_words(taken)) - specific_words(question)
        linked = _CARRIES_ON.match(taken) or len(shared) >= 2 or any("_" in word for word in shared)
        if blocks[start].after_rule or not linked or restates(before, question):
            break
        start -= len(neighbour)
    return start
