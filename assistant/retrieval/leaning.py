"""The ways in which a message may lean on the turns before it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from assistant.models.acts import ActReader
from assistant.retrieval.question import Question
from assistant.text.cues import NEGATION, specific_words
from assistant.text.parts import searchable_text
from assistant.text.sentences import clauses
from assistant.text.tokens import content_words, words

_EARLIER_MESSAGES = 3
_EARLIER_CHARS, _REPLY_CHARS = 200, 300


def on_its_own(latest: Question, asked: Sequence[Question], replies: Sequence[str]) -> Question:
    """The earlier turns only tip the balance between passages, and name the product."""
    last_named = next((q.products | q.hints for q in reversed(asked) if q.products | q.hints), ())
    if latest.products and last_named and latest.products.isdisjoint(last_named):
        return latest
    return replace(
        latest,
        hints=latest.hints.union(() if latest.products else last_named),
        earlier=" ".join(q.topic[:_EARLIER_CHARS] for q in asked[-_EARLIER_MESSAGES:]),
        reply=searchable_text("".join(replies[-1:])[: 4 * _REPLY_CHARS])[:_REPLY_CHARS],
    )


def joined(earlier: Question, latest: Question, acts: ActReader) -> Question:
    # Only the turn that set the topic is kept: a chain of follow-ups would bury it.
    opening = earlier.prose.removesuffix(earlier.follow_up).strip()
    added = _telling(
        latest.unnamed(latest.prose) if not latest.products - earlier.products else latest.prose,
        acts,
    )
    return replace(
        latest,
        text=f"{earlier.text}\n{latest.text}",
        prose=f"{opening} {latest.prose}".strip(),
        errors=earlier.errors or latest.errors,
        has_log=earlier.has_log,
        names=earlier.names | latest.names,
        hints=earlier.hints | latest.hints,
        follow_up=latest.prose,
        new_words=tuple(word for word in added if content_words(word) - content_words(opening)),
        opening=earlier.opening or latest.opening,
        setting=f"{earlier.setting} {latest.setting}".strip(),
    )


def corrected(earlier: Question, latest: Question, acts: ActReader) -> tuple[Question, ...]:
    """The earlier question with what was meant in place of what was said; or just what was meant."""
    meant, denied = "", ""
    for clause in clauses(latest.prose):
        negation = NEGATION.search(clause)
        meant += " " + (clause[: negation.start()] if negation else clause)
        denied += " " + clause[negation.end() :] if negation else ""
    new = _telling(meant, acts) or [word for word in words(meant) if specific_words(word)][-1:]
    old = content_words(denied) - content_words(meant)
    names = {name: product for name, product in latest.names.items() if name in meant}
    if names and not old:
        old = content_words(" ".join(earlier.names))
    kept = earlier.prose
    for word in words(kept):
        if content_words(word) & old:
            kept = re.sub(rf"(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])", " ", kept)

    def asking(prose: str) -> Question:
        whole = " ".join([*new, *prose.split()])
        own = {name: product for name, product in earlier.names.items() if name in prose} | names
        hints = frozenset() if names else latest.hints
        return Question(
            f"{earlier.text}\n{latest.text}",
            latest.language,
            whole,
            (),
            False,
            own,
            hints,
            opening=whole,
            sentences=(whole,),
            new_words=tuple(new),
        )

    return (asking(kept), asking("")) if new else (latest,)


def _telling(text: str, acts: ActReader) -> list[str]:
    """Its words, less those that only carry the talk, such as "sorry" and "meant"."""
    return [word for word in words(text) if specific_words(word) and not acts.is_filler(word)]
