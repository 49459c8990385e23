"""Decides, without a model, whether a message goes on with the last topic or starts another."""

import re
from collections.abc import Sequence
from dataclasses import replace

from assistant.retrieval.question import Question
from assistant.text.cues import specific_words

_REFERS_BACK = re.compile(
    r"^(?:那|然后|还有|还是|另外|接下来|之后|具体)|[这那](?:个|样|种|里|么)|它|上面|刚才|上述|呢[?？]?$"
    r"|^(?:and|then|so|also|still|ok|what about|how about)\b|\b(?:it|that|this|those|them|there|instead)\b",
    re.I,
)
_FEW_WORDS = 4


def in_context(messages: Sequence[Question]) -> Question:
    """The last of the user's messages, with what it takes over from those before it."""
    current = messages[0]
    for message in messages[1:]:
        current = _next_turn(current, message)
    return current


def _next_turn(earlier: Question, latest: Question) -> Question:
    if (
        latest.products
        and earlier.products
        and not latest.products & (earlier.products | earlier.hints)
    ):
        return latest
    if earlier.is_vague:  # They were asked for details, and this is the reply.
        return replace(_joined(earlier, latest), follow_up="") if earlier.names else latest
    if _stands_alone(latest, earlier):
        return latest if latest.products else replace(latest, hints=latest.hints | earlier.products)
    return _joined(earlier, latest)


def _stands_alone(latest: Question, earlier: Question) -> bool:
    if latest.is_vague:
        return not (
            _REFERS_BACK.search(latest.prose) or re.search(r"[?？吗]|怎么|为什么", latest.prose)
        )
    if (
        (latest.error and latest.error.strength > 1)
        or latest.has_log
        or latest.products - earlier.products - earlier.hints
    ):
        return True
    new_words = specific_words(latest.subject) - specific_words(earlier.topic)
    if _REFERS_BACK.search(latest.prose):
        return len(new_words) > _FEW_WORDS
    return len(new_words) > 1 or bool(latest.products)


def _joined(earlier: Question, latest: Question) -> Question:
    # Only the turn that set the topic is kept: a chain of follow-ups would bury it.
    opening = earlier.prose.removesuffix(earlier.follow_up).strip()
    return Question(
        text=f"{earlier.text}\n{latest.text}",
        language=earlier.language if latest.has_log and not latest.prose else latest.language,
        prose=f"{opening} {latest.prose}".strip(),
        errors=latest.errors if latest.has_log or not earlier.errors else earlier.errors,
        has_log=earlier.has_log or latest.has_log,
        names=earlier.names | latest.names,
        hints=earlier.hints | latest.hints,
        follow_up=latest.prose,
        opening=earlier.opening or latest.opening,
        sentences=latest.sentences,
        setting=f"{earlier.setting} {latest.setting}".strip(),
    )
