"""What a whole post does, from what the act model makes of its sentences."""

import re
from collections.abc import Sequence

from assistant.models.acts import Act, ActReader
from assistant.text.cues import asks, reports_trouble, specific_words
from assistant.text.markup import plain, without_code
from assistant.text.sentences import clauses, is_block, sentences

_SENTENCES_READ = 8
FIRST_PERSON = re.compile(r"我(?!们)|本人|\b(?:I|I'm|I've|[Mm]y)\b")
ASIDES = (
    Act.REQUEST,
    Act.PROMISE,
    Act.REMARK,
    Act.THANKS,
    Act.GREETING,
    Act.WANTS_PERSON,
    Act.WORKED,
    Act.FOLLOW_UP,
    Act.QUESTION,
)


def said_in(text: str) -> list[str]:
    """Its first and last sentences of prose: a verdict or a request opens or closes a post."""
    units = [
        plain(unit)
        for unit in sentences(text[:4000])
        if not is_block(unit) and not unit.startswith(">")
    ]
    units = [unit for unit in units if any(map(str.isalpha, unit))]
    return units if len(units) <= _SENTENCES_READ else [*units[: _SENTENCES_READ - 3], *units[-3:]]


def chance_of_fix(text: str, acts: ActReader) -> float:
    best = 0.0
    for unit in said_in(text):
        if (best := max(best, acts.chance(unit, Act.FIX))) > 0.9:
            break
    return best


def offers_a_fix(text: str, acts: ActReader) -> bool:
    """A step, a cause or a factual answer; or code that no request introduces."""
    units = said_in(text)
    if any(map(is_block, sentences(text[:4000]))):
        return not units or (
            any(acts.chance(unit, Act.REQUEST, Act.PROMISE) < 0.3 for unit in units[:2])
            and acts.chance(units[0], Act.REQUEST) < 0.5
        )
    stated = (
        clause
        for unit in units
        if acts.chance(unit, Act.REQUEST, Act.PROMISE) < 0.4
        for clause in clauses(unit)
    )
    is_told = any(
        acts.chance(unit, Act.FIX) > max(0.3, 1.5 * acts.chance(unit, *ASIDES[:-1]))
        for unit in units
    )
    facts = (
        unit for unit in units if not FIRST_PERSON.search(unit) and len(specific_words(unit)) > 1
    )
    is_told = is_told or any(acts.chance(unit, Act.FIX, Act.DETAIL) > 0.7 for unit in facts)
    return is_told or any(acts.chance(clause, Act.FIX) > 0.7 for clause in stated)


def is_only_talk(text: str, acts: ActReader, sure: float, kinds: Sequence[Act] = ASIDES) -> bool:
    """Nothing in it could be tried: it is a request, a promise, thanks or chatter."""
    if len(text) > 400 or "```" in text or without_code(text) != text:
        return False
    return all(acts.chance(unit, *kinds) >= sure for unit in said_in(text)) and bool(said_in(text))


def reports(opening: str, acts: ActReader, in_doubt: bool = True) -> bool:
    """That it asks something, or has a problem. To the model, any bare title is a question."""
    if asks(opening) or (in_doubt and reports_trouble(opening)):
        return True
    telling = (
        unit for unit in said_in(opening) if reports_trouble(unit) or re.search(r"\d\d|[，,]", unit)
    )
    return any(acts.chance(unit, Act.QUESTION) > 0.5 for unit in telling)


def question_in(text: str, acts: ActReader, sure: float) -> str:
    """The text from its first sentence that raises a question of its own; empty if none does."""
    for unit in said_in(text):
        if len(specific_words(unit)) > 1 and acts.chance(unit, Act.QUESTION) >= sure:
            return text[max(text.find(unit), 0) :]
    return ""
