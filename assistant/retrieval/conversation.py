"""What the latest message does in its conversation, and the question to search for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from assistant.models.acts import Act, ActReader
from assistant.records import Intent, Turn
from assistant.retrieval.coverage import ERROR_CODE
from assistant.retrieval.leaning import corrected, joined, on_its_own
from assistant.retrieval.question import Question
from assistant.text.cues import asks, specific_words
from assistant.text.language import has_han, is_english
from assistant.text.logs import ErrorLine
from assistant.text.sentences import clauses

_TURNS_REMEMBERED = 8
_SHORT_MESSAGE = 300
_POSSIBLE, _SURE, _SURE_OF_MORE_WORDS = 0.4, 0.5, 0.85
_FEW_WORDS, _MANY_WORDS = 2, 6
_ENDINGS = (Act.WORKED, Act.THANKS, Act.OWN_FIX, Act.GAVE_UP)
_ASKING = (Act.QUESTION, Act.REQUEST, Act.FOLLOW_UP)
_TALK = {
    Intent.THANKS: _ENDINGS,
    Intent.GREETING: (Act.GREETING,),
    Intent.WANTS_PERSON: (Act.WANTS_PERSON,),
    Intent.FAILED: (Act.FAILED,),
}


@dataclass(frozen=True)
class Conversation:
    """What came before a message."""

    topic: Question | None = None
    asked: tuple[Question, ...] = ()
    """The user's messages that were searched for."""
    replies: tuple[str, ...] = ()
    """To those, where the caller has given them."""
    last_reply: str = ""
    failures: int = 0
    """How many fixes for this topic have not worked."""
    language: str | None = None

    @property
    def known_words(self) -> set[str]:
        return specific_words(
            " ".join([self.topic.topic if self.topic else "", *self.replies[-1:]])
        )


@dataclass(frozen=True)
class Move:
    act: Intent
    message: Question
    before: Conversation
    readings: tuple[Question, ...] = ()
    """What to search for, likeliest first. Small talk has none."""
    is_praise: bool = False
    hunch: "Move | None" = None
    """What else it may be, if no reading finds anything."""


def latest_move(
    text: str,
    history: Sequence[Turn],
    parse: Callable[[str], Question],
    acts: ActReader,
    language: str | None = None,
) -> Move:
    """`language` is the one to reply in until the user's own words show another."""
    before = Conversation(language=language)
    starts = [n for n, turn in enumerate(history) if turn.role == "user" and turn.content.strip()]
    starts = starts[-_TURNS_REMEMBERED:]
    for start, end in zip(starts, [*starts[1:], len(history)], strict=False):
        reply = "\n".join(turn.content for turn in history[start + 1 : end])
        before = _after(_move(parse(history[start].content), before, acts), reply)
    return _move(parse(text), before, acts)


def _after(move: Move, reply: str) -> Conversation:
    before = replace(move.before, last_reply=reply, language=move.message.language)
    if not move.readings:
        return before
    is_failure = move.act is Intent.FAILED
    return replace(
        before,
        topic=move.readings[0],
        asked=(*before.asked, move.message),
        replies=(*before.replies, reply),
        failures=before.failures + 1 if is_failure else 0,
    )


def _move(message: Question, before: Conversation, acts: ActReader) -> Move:
    message = replace(message, language=_language(message, before))
    talk, is_sure = _talk(message, before, acts)
    told = _telling(talk, message, before, acts) if talk else None
    if told and is_sure:
        return told
    act, readings = _asking(_without_courtesy(message, before, acts), before, acts)
    return Move(act, message, before, readings, hunch=told)


def _telling(talk: Intent, message: Question, before: Conversation, acts: ActReader) -> Move | None:
    if talk is not Intent.FAILED:
        is_praise = (
            talk is Intent.THANKS and acts.chance(message.prose, Act.WORKED, Act.THANKS) > _SURE
        )
        return Move(talk, message, before, is_praise=is_praise)
    if before.topic is None or before.topic.is_vague:
        return None
    text = f"{before.topic.text}\n{message.text}"
    return Move(
        talk, message, before, (replace(before.topic, text=text, language=message.language),)
    )


def _asking(
    message: Question, before: Conversation, acts: ActReader
) -> tuple[Intent, tuple[Question, ...]]:
    topic = before.topic
    if topic is None:
        return Intent.QUESTION, (message,)
    alone = on_its_own(message, before.asked, before.replies)
    if topic.is_vague and topic.names:  # They were asked for details, and this is the reply.
        return Intent.QUESTION, (replace(joined(topic, alone, acts), follow_up=""),)
    has_new_code = any(code[0] not in topic.text for code in ERROR_CODE.finditer(message.prose))
    if has_new_code or _error_of(message):  # The earlier turns would lift the earlier error's page.
        return Intent.QUESTION, (replace(alone, earlier="", reply=""),)
    if topic.is_vague or len(message.prose) > _SHORT_MESSAGE:
        return Intent.QUESTION, (alone,)
    if acts.chance(message.prose, Act.CORRECTION) > _SURE:
        return Intent.QUESTION, corrected(topic, alone, acts)
    is_short = len(specific_words(message.subject)) <= _FEW_WORDS
    if acts.chance(message.prose, Act.FOLLOW_UP, Act.DETAIL) > _SURE or message.is_vague:
        return Intent.FOLLOW_UP, (joined(topic, alone, acts), *[alone] * (not message.is_vague))
    return Intent.QUESTION, (alone, *[joined(topic, alone, acts)] * is_short)


def _error_of(message: Question) -> ErrorLine | None:
    """A program's own message, as against "it still fails"."""
    error = message.error
    return error if error and (message.has_log or error.strength > 1) else None


def _language(message: Question, before: Conversation) -> str:
    """A pasted error, a command or a bare "ok" is in nobody's language."""
    own = message.prose
    for error in message.errors:
        own = own.replace(error.text, " ") if error.strength > 1 or message.has_log else own
    if has_han(own) or is_english(own):
        return message.language
    return before.language or message.language


def _talk(message: Question, before: Conversation, acts: ActReader) -> tuple[Intent | None, bool]:
    """What a message does that asks nothing new, and whether that is sure."""
    text, topic, error = message.prose, before.topic, _error_of(message)
    if error and topic and topic.error and error.signature == topic.error.signature:
        return Intent.FAILED, acts.chance(text.replace(error.text, " "), Act.FAILED) > _SURE
    if error or len(text) > _SHORT_MESSAGE:
        return None, False
    if not (topic or message.is_vague) and acts.is_plainly(text, Act.QUESTION):
        return None, False
    chances = {intent: acts.chance(text, *kinds) for intent, kinds in _TALK.items()}
    # The wish for a person often comes last, after the reason.
    ending = acts.chance(_parts(message)[-1], Act.WANTS_PERSON)
    chances[Intent.WANTS_PERSON] = max(chances[Intent.WANTS_PERSON], ending)
    talk = max(chances, key=chances.__getitem__)
    known = before.known_words
    goes_on = talk is not Intent.WANTS_PERSON and any(
        acts.chance(part, Act.QUESTION) > _SURE or (talk is not Intent.FAILED and _asks(part, acts))
        for part in _parts(message)[1:]
        if specific_words(part) - known
    )
    if goes_on or chances[talk] < (_POSSIBLE if topic else _SURE):
        return None, False
    news = specific_words(message.subject) - known
    is_sure = chances[talk] >= (_SURE_OF_MORE_WORDS if news else _SURE)
    # A report of what was tried, or one that ends in thanks, sounds like an ending and is none.
    may_end = topic is not None and not asks(text) and (is_sure or len(news) <= _MANY_WORDS)
    if talk is Intent.THANKS and len(news) > _FEW_WORDS and not may_end:
        return None, False
    return talk, is_sure


def _asks(text: str, acts: ActReader) -> bool:
    return acts.chance(text, *_ASKING) > _SURE and (
        asks(text) or acts.chance(text, Act.QUESTION) > _SURE
    )


def _parts(message: Question) -> list[str]:
    """The message, and each shorter ending of it that starts at a clause."""
    starts = [
        message.prose.find(clause) for s in message.sentences[:4] for clause in clauses(s)[:3]
    ]
    return [message.prose[start:] for start in sorted({0, *starts}) if start >= 0]


def _without_courtesy(message: Question, before: Conversation, acts: ActReader) -> Question:
    """In "thanks, that worked! Where are the logs?" only the end is searched for."""
    if before.topic is None or message.has_log or len(message.prose) > _SHORT_MESSAGE:
        return message
    known = before.known_words
    for rest in filter(specific_words, reversed(_parts(message)[1:])):
        opening = message.prose.removesuffix(rest)
        if asks(opening) or len(specific_words(opening) - known) > _FEW_WORDS:
            continue
        if acts.chance(opening, *_ENDINGS, Act.GREETING) > _SURE_OF_MORE_WORDS:
            sentences = tuple(s for s in message.sentences if s in rest) or (rest,)
            return replace(message, prose=rest, opening=rest, sentences=sentences)
    return message
