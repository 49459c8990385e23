"""What is said when no fix is given: why, which pages may help, what to add and whom to ask."""

from assistant.answering.extracts import Extractor
from assistant.answering.formatting import as_code, as_link, as_text
from assistant.answering.messages import say
from assistant.answering.stretches import Kind
from assistant.records import Intent, Status
from assistant.retrieval.ranking import Candidate
from assistant.retrieval.retriever import Retrieval
from assistant.text.injections import without_injections
from assistant.text.parts import searchable_text

_LEAD_CHARS = 160


def small_talk(retrieval: Retrieval, contact: str) -> str:
    language = retrieval.question.language
    if retrieval.act is Intent.WANTS_PERSON:
        return say("person" if contact.strip() else "any_person", language, contact=contact.strip())
    is_praise = retrieval.move is not None and retrieval.move.is_praise
    return say(
        "greeting" if retrieval.act is Intent.GREETING else "thanks" if is_praise else "noted",
        language,
    )


def refusal(retrieval: Retrieval, contact: str) -> str:
    question, decision = retrieval.question, retrieval.decision
    language = question.language
    whom = say(
        "ask_contact" if contact.strip() else "ask_anyone", language, contact=contact.strip()
    )
    if decision.status is Status.NEEDS_DETAIL:
        return f"{say('needs_detail', language)}\n\n{whom}"
    if decision.status is Status.UNCONFIRMED:
        title = as_text(decision.chosen[0].passage.title)
        blocks = [say("unconfirmed", language, title=title, marks="[1]")]
    elif retrieval.act is Intent.FAILED:
        blocks = [say("nothing_else", language)]
    else:
        assert decision.gap is not None
        reason = say(decision.gap.kind, language, subject=as_code(decision.gap.subject))
        blocks = [say("not_found", language, reason=reason)]
    if retrieval.leads:
        blocks += [say("leads", language), "\n".join(map(_lead, retrieval.leads))]
    add = say("add_setting" if question.quotes_an_error else "add_error", language)
    add = say("add_result", language) if retrieval.act is Intent.FAILED else add
    return "\n\n".join([*blocks, add + " " * (language == "en") + whom])


def _lead(candidate: Candidate) -> str:
    passage = candidate.passage
    title = as_link(passage.title, passage.url) or as_text(passage.title)
    extractor = Extractor(without_injections(passage.body), candidate)
    # Half a command, run on a guess, is worse than none.
    prose = (stretch for _, stretch in extractor.likeliest() if stretch.kind is not Kind.CODE)
    lines = (searchable_text(extractor.of(stretch).partition("```")[0]) for stretch in prose)
    line = as_text(next(filter(None, lines), ""), _LEAD_CHARS)
    return f"- {title} ({as_code(passage.place)})" + (f"  \n  {line}" if line else "")
