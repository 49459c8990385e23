"""The answers that need no model: the source's own fix, or an honest reason for giving none."""

import re
from collections.abc import Sequence

from assistant.answering.extracts import Extractor
from assistant.answering.formatting import as_code, as_link, as_text, has_glued_code, readable
from assistant.answering.messages import say
from assistant.answering.refusing import refusal
from assistant.records import Answer, Citation, Lead, Mode, Passage, Status, Trust, standing
from assistant.retrieval.ranking import Candidate
from assistant.retrieval.retriever import Retrieval

MAX_CITATIONS = 3
_ANSWERS_BY_NUMBER = re.compile(r"问题 ?\d|第[一二三]问|(?i:question \d)")
_NUMBERED_QUESTION = re.compile(r"(?:问题 ?|Question )?\d[.、:：]")
_ROOM_ALONE, _ROOM_FIRST, _ROOM_BESIDE = 700, 450, 220
_ROOM_FOR_REPLY = 1500  # It was written for this very question.
_TOO_LONG_BESIDE = 440


def answer_without_model(retrieval: Retrieval, contact: str = "") -> Answer:
    status = retrieval.decision.status
    cited: list[Passage] = []
    if status is Status.ANSWERED:
        text = _quoted(retrieval, cited)
    else:
        text = refusal(retrieval, contact)
        cited += [candidate.passage for candidate in retrieval.decision.chosen[:1]]
    return Answer(
        status=status,
        mode=Mode.QUOTED if status is Status.ANSWERED else None,
        text="\n\n".join([*error_note(retrieval), text]),
        citations=citations_of(cited),
        retrieved=retrieval.hits,
        left_out=retrieval.left_out,
        language=retrieval.question.language,
        confidence=retrieval.decision.confidence,
        leads=tuple(Lead.of(candidate.passage) for candidate in retrieval.leads),
    )


def citations_of(passages: Sequence[Passage]) -> tuple[Citation, ...]:
    return tuple(Citation.of(n, passage) for n, passage in enumerate(passages, 1))


def error_note(retrieval: Retrieval) -> list[str]:
    """Tells which line of a log was taken, so that a wrong pick can be noticed."""
    question, error = retrieval.question, retrieval.question.error
    if not (question.has_log and error and error.strength) or question.follow_up:
        return []
    if question.error_is_aside and retrieval.decision.status is Status.ANSWERED:
        return [say("error_aside", question.language, error=as_code(error.text))]
    if error.text in question.prose or (question.text.count("\n") < 2 and len(question.text) < 600):
        return []
    return [say("error_taken", question.language, error=as_code(error.text))]


def whole_fix(retrieval: Retrieval) -> list[Passage]:
    """The chosen passage with the parts around it, as the fix may run on; and what it points to."""
    best = retrieval.decision.chosen[0].passage
    parts = [passage for passage in retrieval.entry if passage.trust is best.trust]
    if best not in parts or not (best.trust is Trust.ACCEPTED or best.question):
        return [best, *retrieval.subsections][:MAX_CITATIONS]
    start = max(0, min(parts.index(best), len(parts) - MAX_CITATIONS))
    return [*parts[start : start + MAX_CITATIONS], *retrieval.subsections][:MAX_CITATIONS]


def _quoted(retrieval: Retrieval, cited: list[Passage]) -> str:
    """Adds what it cites to `cited`."""
    language = retrieval.question.language
    if retrieval.parts:
        halves = (
            _fix(part, _ROOM_FIRST, cited, language, 1)
            if part.decision.status is Status.ANSWERED
            else say("half_not_found", language, half=as_code(part.question.text))
            for part in retrieval.parts
        )
        return "\n\n---\n\n".join(halves)
    _, *others = retrieval.decision.chosen
    blocks = [
        _fix(retrieval, _ROOM_FIRST if others else _ROOM_ALONE, cited, language, MAX_CITATIONS)
    ]
    for other in others:
        if len(cited) < MAX_CITATIONS and other.passage not in cited:
            cited.append(other.passage)
            blocks += _beside(other, f"[{len(cited)}]", language)
    return "\n\n".join(blocks)


def _fix(retrieval: Retrieval, room: int, cited: list[Passage], language: str, most: int) -> str:
    best = retrieval.decision.chosen[0]
    first, fix = best.passage, whole_fix(retrieval)[:most] if most > 1 else [best.passage]
    own = [passage for passage in fix if (passage.file, passage.entry) == (first.file, first.entry)]
    extract = Extractor("\n\n".join(part.body for part in own), best).extract(
        _ROOM_FOR_REPLY if first.question else room
    )
    shown = [*_shown_among(own, extract.spans), *fix[len(own) :]]
    sources = list(dict.fromkeys([*shown, first, *best.copies]))[:most]
    marks = "".join(f"[{len(cited) + n}]" for n in range(1, len(sources) + 1))
    cited += sources
    blocks = [say("general", language)] if first.general else []
    blocks += [
        say(standing(first.trust, first.basis), language, title=as_text(_title(first)), marks=marks)
    ]
    blocks += [*_numbered_questions(first), *_readable(extract.text, shown, language)]
    for further in fix[len(own) :]:
        text = Extractor(further.text, best).extract(_ROOM_FOR_REPLY).text
        blocks += _readable(text, [further], language)
    parts = [passage for passage in retrieval.entry if passage.trust is first.trust]
    if own[-1] in parts[:-1] and extract.spans[-1][1] >= sum(len(part.body) for part in own) - 1:
        following = parts[parts.index(own[-1]) + 1]
        blocks.append(say("goes_on", language, place=as_code(following.place)))
    if link := as_link(first.title, first.url):
        blocks.append(say("read_on", language, link=link))
    return "\n\n".join(blocks)


def _shown_among(parts: Sequence[Passage], spans: Sequence[tuple[int, int]]) -> list[Passage]:
    shown, start = [], 0
    for part in parts:
        end = start + len(part.body)
        shown += [part] * any(first < end and start < last for first, last in spans)
        start = end + 2
    return shown


def _beside(other: Candidate, marks: str, language: str) -> list[str]:
    """A procedure is shown whole or not at all."""
    passage = other.passage
    text = Extractor(passage.body, other).extract(_ROOM_BESIDE).text
    title = as_link(_title(passage), passage.url, 60) or as_text(_title(passage), 60)
    blocks = [say("also", language, title=title, marks=marks)]
    if len(text) <= _TOO_LONG_BESIDE and not passage.general:
        blocks = ["---", *blocks, *_readable(text, [passage], language)]
    return blocks


def _title(passage: Passage) -> str:
    is_bare_heading = (
        passage.trust is Trust.DOCUMENTED and passage.trail and len(passage.title) < 16
    )
    return f"{passage.trail[-1]} › {passage.title}" if is_bare_heading else passage.title


def _readable(text: str, passages: Sequence[Passage], language: str) -> list[str]:
    trail = passages[0].trail if passages else ()
    noise = trail[0] if trail and len(trail[0]) > 20 else ""
    links = {target: url for passage in passages for target, url in passage.addresses().items()}
    glued = [say("glued", language)] if has_glued_code(text) else []
    return [readable(text, say("picture", language), noise, links), *glued]


def _numbered_questions(reply: Passage) -> list[str]:
    """ "To the second question: yes" means nothing without the second question."""
    if not _ANSWERS_BY_NUMBER.search(reply.body):
        return []
    asked = [line for line in reply.question.split("\n") if _NUMBERED_QUESTION.match(line)]
    return ["  \n".join(f"> {as_text(line, 200)}" for line in asked[:5])] if asked else []
