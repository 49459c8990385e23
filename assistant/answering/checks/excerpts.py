"""Picks the few sentences of a source that could support a claim."""

from assistant.answering.checks.meaning import Meaning
from assistant.answering.checks.wording import Wording
from assistant.text.language import han_count
from assistant.text.sentences import clauses
from assistant.text.tokens import keywords

# Given more than this, the inference model finds support for almost anything.
SHORT_TOKENS = 90
_CANDIDATES = 12
_PICKED, _COVERING = 2, 3


def length_in_tokens(text: str) -> float:
    chinese = han_count(text)
    return 0.8 * chinese + (len(text) - chinese) / 3.6


def is_short(source: Wording) -> bool:
    return length_in_tokens(source.text) <= SHORT_TOKENS


def covering(claim: str, source: Wording) -> list[str]:
    """The fewest sentences that have most of a claim's words, for one that sums several up."""
    wanted, picked = Wording(claim).meanings, set[int]()
    held = [wanted.intersection(keywords(unit[:600])) for unit in source.sentences]
    while held and len(picked) < _COVERING:
        best = max(range(len(held)), key=lambda n: len(held[n] & wanted))
        if len(held[best] & wanted) < 1 + bool(picked):
            break
        picked.add(best)
        wanted = wanted - held[best]
    return [source.sentences[n][:400] for n in sorted(picked)]


def excerpt_for(claim: str, source: Wording, meaning: Meaning) -> list[str]:
    """All of a short source; of a long one, the sentences nearest in words and then in meaning."""
    if is_short(source):
        return source.sentences
    units = [
        piece[:600]
        for unit in source.sentences
        for piece in (clauses(unit) if length_in_tokens(unit) > SHORT_TOKENS else [unit])
    ]
    wanted = Wording(claim).meanings
    by_words = sorted(
        range(len(units)), key=lambda n: -len(wanted.intersection(keywords(units[n])))
    )
    candidates = by_words[:_CANDIDATES]
    likeness = meaning.likeness(claim, [units[n] for n in candidates])
    nearest = [n for _, n in sorted(zip(likeness, candidates, strict=True), reverse=True)]
    picked = list(dict.fromkeys([*nearest[:1], *by_words[:1], *nearest]))[:_PICKED]
    return [units[n] for n in sorted(picked)]
