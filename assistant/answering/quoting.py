"""The answers that need no model: the source's own fix, or an honest reason for giving none."""

import re
from collections.abc import Sequence

from assistant.answering.formatting import as_code, as_text, has_glued_code, readable
from assistant.answering.messages import say
from assistant.records import Answer, Citation, Mode, Passage, Status, Trust
from assistant.retrieval.retriever import Retrieval

MAX_CITATIONS = 3
_LEADS = 3
_ANSWERS_BY_NUMBER = re.compile(r"问题 ?\d|第[一二三]问|(?i:question \d)")
_NUMBERED_QUESTION = re.compile(r"(?:问题 ?|Question )?\d[.、:：]")
_SHORT_ENOUGH_TO_ADD = 600


def answer_without_model(retrieval: Retrieval) -> Answer:
    status, language = retrieval.decision.status, retrieval.question.language
    cited: Sequence[Passage] = ()
    if status is Status.ANSWERED:
        text, cited = _quoted(retrieval)
    elif status is Status.UNCONFIRMED:
        cited = [retrieval.decision.chosen[0].passage]
        text = say("unconfirmed", language, title=as_text(cited[0].title), marks="[1]")
    elif status is Status.NOT_FOUND:
        text = _not_found(retrieval)
    else:
        text = say("needs_detail", language)
    return Answer(
        status=status,
        mode=Mode.QUOTED if status is Status.ANSWERED else None,
        text="\n\n".join([*error_note(retrieval), text]),
        citations=citations_of(cited),
        retrieved=retrieval.hits,
        left_out=retrieval.left_out,
        language=language,
        confidence=retrieval.decision.confidence,
    )


def citations_of(passages: Sequence[Passage]) -> tuple[Citation, ...]:
    return tuple(Citation.of(n, passage) for n, passage in enumerate(passages, 1))


def error_note(retrieval: Retrieval) -> list[str]:
    """Tells which line of a log was taken, so that a wrong pick can be noticed."""
    question = retrieval.question
    if (
        not (question.has_log and question.error)
        or question.follow_up
        or (question.text.count("\n") < 2 and len(question.text) < 600)
    ):
        return []
    return [say("error_taken", question.language, error=as_code(question.error.text))]


def whole_fix(retrieval: Retrieval) -> list[Passage]:
    """The chosen passage; of a long answer, also the parts around it, as the fix may be there."""
    best = retrieval.decision.chosen[0].passage
    parts = [passage for passage in retrieval.entry if passage.trust is best.trust]
    if best not in parts or not (best.trust is Trust.ACCEPTED or best.question):
        return [best, *retrieval.subsections][:MAX_CITATIONS]
    start = max(0, min(parts.index(best), len(parts) - MAX_CITATIONS))
    return parts[start : start + MAX_CITATIONS]


def _quoted(retrieval: Retrieval) -> tuple[str, list[Passage]]:
    language = retrieval.question.language
    best, *others = retrieval.decision.chosen
    fix = whole_fix(retrieval)
    cited = [*fix, *best.copies][:MAX_CITATIONS]
    blocks = [say("general", language)] if best.passage.general else []
    blocks += _quote(fix, "".join(f"[{n}]" for n in range(1, len(cited) + 1)), language)
    parts = [passage for passage in retrieval.entry if passage.trust is best.passage.trust]
    if fix[-1] in parts[:-1]:
        following = parts[parts.index(fix[-1]) + 1]
        blocks.append(say("goes_on", language, place=as_code(following.place)))
    for other in (candidate.passage for candidate in others):
        if len(cited) < MAX_CITATIONS and other not in cited:
            cited.append(other)
            marks = f"[{len(cited)}]"
            if len(other.body) <= _SHORT_ENOUGH_TO_ADD and not other.general:
                blocks += ["---", *_quote([other], marks, language)]
            else:
                blocks.append(say("also", language, title=as_text(other.title), marks=marks))
    return "\n\n".join(blocks), cited


def _quote(parts: Sequence[Passage], marks: str, language: str) -> list[str]:
    first = parts[0]
    is_bare_heading = first.trust is Trust.DOCUMENTED and first.trail and len(first.title) < 16
    title = f"{first.trail[-1]} › {first.title}" if is_bare_heading else first.title
    body = "\n\n".join(part.body if part.entry == first.entry else part.text for part in parts)
    noise = first.trail[0] if first.trail and len(first.trail[0]) > 20 else ""
    return [
        say(first.trust.value, language, title=as_text(title), marks=marks),
        *_numbered_questions(first),
        readable(body, say("picture", language), noise),
        *([say("glued", language)] if has_glued_code(body) else []),
    ]


def _numbered_questions(reply: Passage) -> list[str]:
    """ "To the second question: yes" means nothing without the second question."""
    if not _ANSWERS_BY_NUMBER.search(reply.body):
        return []
    asked = [line for line in reply.question.split("\n") if _NUMBERED_QUESTION.match(line)]
    return ["  \n".join(f"> {as_text(line, 200)}" for line in asked[:5])] if asked else []


def _not_found(retrieval: Retrieval) -> str:
    language, gap = retrieval.question.language, retrieval.decision.gap
    assert gap is not None
    text = say("not_found", language, reason=say(gap.kind, language, subject=as_code(gap.subject)))
    near = [hit.passage for hit in retrieval.hits if hit.matched and not hit.passage.problem_lost]
    leads = {(p.file, p.title): f"- {as_text(p.title)} ({as_code(p.place)})" for p in near[:_LEADS]}
    return "\n\n".join([text, say("leads", language), "\n".join(leads.values())]) if leads else text
