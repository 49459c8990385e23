"""The one step from what was found, chosen and written to an answer in the reader's language."""

import re
from collections.abc import Iterator, Sequence

from assistant.answering.choosing import MAX_CITATIONS, Fix, Quote, Shown
from assistant.answering.formatting import as_code, as_link, as_text, has_glued_code, readable
from assistant.answering.messages import say
from assistant.answering.refusing import refusal, small_talk
from assistant.answering.written import Written
from assistant.records import Answer, Citation, Intent, Lead, Mode, Passage, Status, Trust, standing
from assistant.retrieval.retriever import Retrieval

_ANSWERS_BY_NUMBER = re.compile(r"问题 ?\d|第[一二三]问|(?i:question \d)")
_NUMBERED_QUESTION = re.compile(r"(?:问题 ?|Question )?\d[.、:：]")
_TOO_LONG_BESIDE = 440


def render(
    retrieval: Retrieval, quote: Quote, written: Written | None = None, contact: str = ""
) -> Answer:
    decision, language = retrieval.decision, retrieval.question.language
    mode, cited = None, [candidate.passage for candidate in decision.chosen[:1]]
    if retrieval.act.is_small_talk:
        blocks = [small_talk(retrieval, contact)]
    elif decision.status is not Status.ANSWERED:
        blocks = [refusal(retrieval, contact)]
    elif written and written.text:
        mode, cited = (
            Mode.WRITTEN,
            list(dict.fromkeys([*written.cited, *quote.cited]))[:MAX_CITATIONS],
        )
        blocks = list(_written(written, quote, cited, language))
    else:
        mode, cited, blocks = Mode.QUOTED, quote.cited, list(_quoted(quote, language))
    text = "\n\n".join([*_opening(retrieval), *blocks])
    if retrieval.move and text == retrieval.move.before.last_reply:
        text = f"{say('again' if mode else 'still', language)}\n\n{text}"
    return Answer(
        status=decision.status,
        mode=mode,
        text=text,
        citations=tuple(Citation.of(n, passage) for n, passage in enumerate(cited, 1)),
        withheld=written.withheld if written else (),
        retrieved=retrieval.hits,
        left_out=retrieval.left_out,
        language=language,
        confidence=decision.confidence,
        leads=tuple(Lead.of(candidate.passage) for candidate in retrieval.leads),
        act=retrieval.act,
    )


def _opening(retrieval: Retrieval) -> list[str]:
    """Tells which line of a log was taken, so that a wrong pick can be noticed."""
    question, error = retrieval.question, retrieval.question.error
    is_answered = retrieval.decision.status is Status.ANSWERED
    if retrieval.act is Intent.FAILED:
        return [say("try_instead", question.language)] * is_answered
    if not (question.has_log and error and error.strength) or question.follow_up:
        return []
    if question.error_is_aside and is_answered:
        return [say("error_aside", question.language, error=as_code(error.text))]
    if error.text in question.prose or (question.text.count("\n") < 2 and len(question.text) < 600):
        return []
    return [say("error_taken", question.language, error=as_code(error.text))]


def _quoted(quote: Quote, language: str) -> Iterator[str]:
    count = 0
    for position, part in enumerate(quote.parts):
        yield from ["---"] * bool(position)
        if not isinstance(part, Fix):
            yield say("half_not_found", language, half=as_code(part.text))
            continue
        marks = "".join(f"[{count + n}]" for n in range(1, len(part.cited) + 1))
        count += len(part.cited)
        yield from [say("general", language)] * part.passage.general
        yield _introduction(part.passage, marks, language)
        yield from _numbered_questions(part.passage)
        yield from (block for shown in part.shown for block in _readable(shown, language))
        if part.goes_on:
            yield say("goes_on", language, place=as_code(part.goes_on.place))
        yield from _read_on(part.passage, language)
    for n, other in enumerate(quote.beside, count + 1):
        yield from _beside(other, n, language)


def _beside(other: Shown, number: int, language: str) -> Iterator[str]:
    # A procedure is shown whole or not at all.
    is_shown = len(other.text) <= _TOO_LONG_BESIDE and not other.passages[0].general
    yield from ["---"] * is_shown
    yield _also(other.passages[0], number, language)
    yield from _readable(other, language) if is_shown else ()


def _written(
    written: Written, quote: Quote, cited: Sequence[Passage], language: str
) -> Iterator[str]:
    def marks(passages: Sequence[Passage]) -> str:
        return "".join(f"[{n}]" for n, passage in enumerate(cited, 1) if passage in passages)

    used = {*written.cited, *(passage for shown in written.rest for passage in shown.passages)}
    yield from [say("general", language)] * any(passage.general for passage in used)
    yield written.text + marks([p for fix in quote.fixes for p in fix.cited if p not in used])
    for shown in written.rest:
        yield _introduction(shown.passages[0], marks(shown.passages), language)
        yield from _readable(shown, language)
    for part in quote.parts:
        if not isinstance(part, Fix):
            yield say("half_not_found", language, half=as_code(part.text))
        elif part.goes_on:
            yield say("goes_on", language, place=as_code(part.goes_on.place))
    yield from _read_on(quote.fixes[0].passage, language)
    for other in quote.beside:
        if (passage := other.passages[0]) not in used and passage in cited:
            yield from _beside(other, cited.index(passage) + 1, language)


def _introduction(passage: Passage, marks: str, language: str) -> str:
    key = standing(passage.trust, passage.basis)
    return say(key, language, title=as_text(_title(passage)), marks=marks)


def _also(passage: Passage, number: int, language: str) -> str:
    title = as_link(_title(passage), passage.url, 60) or as_text(_title(passage), 60)
    return say("also", language, title=title, marks=f"[{number}]")


def _read_on(passage: Passage, language: str) -> list[str]:
    link = as_link(passage.title, passage.url)
    return [say("read_on", language, link=link)] if link else []


def _title(passage: Passage) -> str:
    is_bare_heading = (
        passage.trust is Trust.DOCUMENTED and passage.trail and len(passage.title) < 16
    )
    return f"{passage.trail[-1]} › {passage.title}" if is_bare_heading else passage.title


def _readable(shown: Shown, language: str) -> list[str]:
    trail = shown.passages[0].trail
    noise = trail[0] if trail and len(trail[0]) > 20 else ""
    links = {
        target: url for passage in shown.passages for target, url in passage.addresses().items()
    }
    glued = [say("glued", language)] if has_glued_code(shown.text) else []
    return [readable(shown.text, say("picture", language), noise, links), *glued]


def _numbered_questions(reply: Passage) -> list[str]:
    """ "To the second question: yes" means nothing without the second question."""
    if not _ANSWERS_BY_NUMBER.search(reply.body):
        return []
    asked = [line for line in reply.question.split("\n") if _NUMBERED_QUESTION.match(line)]
    return ["  \n".join(f"> {as_text(line, 200)}" for line in asked[:5])] if asked else []
