"""Runs a question through the pipeline that users get, and scores the answer."""

import re
from collections.abc import Iterable

from assistant.answering.messages import without_own_words
from assistant.api import Assistant
from assistant.evaluation.cases import Case
from assistant.evaluation.grader import Grader, Verdict
from assistant.evaluation.inventions import forbidden_in, unsourced_in
from assistant.evaluation.outcomes import STRICTNESS_LEVELS, Outcome
from assistant.records import Answer, Mode, Passage, Status
from assistant.retrieval.gate import decide
from assistant.retrieval.retriever import Retrieval
from assistant.text.language import language_of
from assistant.text.secrets import mask_credentials

_SHOWN_CHARS = 4000


def run_case(case: Case, assistant: Assistant, grader: Grader) -> Outcome:
    retrieval = assistant.retrieve(case.question, case.turns, visible=case.may_see)
    *_, answer = assistant.respond(retrieval, deadline=assistant.settings.batch_deadline)
    assert isinstance(answer, Answer)
    invented = _invented(case, answer, retrieval)
    faults = [f"invented: `{string}`" for string in invented] + _faults(case, answer, grader)
    scores = _scores(case, answer, faults)
    scores["right"], scores["invented"] = [not faults], [bool(invented)]
    shown = [(citation.place, citation.quote) for citation in answer.citations] or [
        (hit.passage.place, hit.passage.text) for hit in answer.retrieved[:1]
    ]
    return Outcome(
        id=case.id,
        kind=case.kind,
        lang=case.lang or language_of(case.question),
        question=retrieval.question.text[-_SHOWN_CHARS:],
        status=answer.status.value,
        answer=answer.text,
        accepted=mask_credentials(_reference(case)),
        evidence="\n\n".join(f"{place}\n{text}" for place, text in shown),
        faults=faults,
        scores=scores,
        by_strictness=_by_strictness(case, retrieval),
    )


def ranking_scores(case: Case, ranked: Iterable[tuple[str, str]]) -> dict[str, list[float]]:
    """`ranked` gives the file and text of each passage, best first."""
    ranks = (rank for rank, found in enumerate(ranked, 1) if _is_expected(case, *found))
    rank = next(ranks, float("inf"))
    return {"first": [rank == 1], "in_five": [rank <= 5], "mrr": [1 / rank]} if case.expect else {}


def _is_expected(case: Case, file: str, text: str) -> bool:
    return any(expected.matches(file, text) for expected in case.expect)


def _reference(case: Case) -> str:
    places = "\n".join(f"{expected.file}: {expected.contains}" for expected in case.expect)
    return case.accepted or places or "\n".join(case.must) or "No fix should be given."


def _invented(case: Case, answer: Answer, retrieval: Retrieval) -> list[str]:
    found = forbidden_in(answer.text, case.never)
    if answer.mode is Mode.WRITTEN:
        cited = [candidate.passage for candidate in retrieval.decision.chosen]
        sources = [text for p in cited for text in (*p.trail, p.title, p.question, p.text)]
        found += unsourced_in(answer.text, [retrieval.question.text, *sources])
    return list(dict.fromkeys(found))


def _faults(case: Case, answer: Answer, grader: Grader) -> list[str]:
    is_answered = answer.status is Status.ANSWERED
    if case.instead_of:
        is_same = any(case.instead_of.matches(c.file, c.quote) for c in answer.citations[:1])
        return ["it still gives the answer that was thumbed down"] * (is_answered and is_same)
    if case.status and answer.status is not case.status:
        return [f"the status is {answer.status.value}, not {case.status.value}"]
    if not is_answered and case.is_answerable:
        return [f"declined as {answer.status.value}, though there is an answer"]
    if is_answered and not (case.is_answerable or case.hide):
        return ["answered, though no fix should be given"]
    faults = [f"it lacks `{string}`" for string in case.must if not _holds(answer.text, string)]
    if case.expect and not any(_is_expected(case, c.file, c.quote) for c in answer.citations):
        faults.append("it cites no right passage")
    if is_answered and case.accepted:
        # What another trusted source adds is no invention.
        context = "\n\n".join(citation.quote for citation in answer.citations)
        grade = grader.grade(case.question, case.accepted, without_own_words(answer.text), context)
        if grade.verdict is not Verdict.CORRECT and case.hide:
            faults.append("with its thread hidden, it serves another page that lacks the fix")
        elif grade.verdict is not Verdict.CORRECT:
            faults += [f"graded {grade.verdict.value}: {reason}" for reason in grade.reasons]
    return faults


def _holds(text: str, string: str) -> bool:
    """Whether the string stands in the text, and not inside a longer word or number.

    CMake's `-D` is no part of the name after it.
    """
    whole = rf"(?:(?<=-D)|(?<![A-Za-z0-9])(?<!\d\.)){re.escape(string)}(?![A-Za-z0-9]|(?<=\d)\.\d)"
    return re.search(whole if string.isascii() else re.escape(string), text) is not None


def _scores(case: Case, answer: Answer, faults: list[str]) -> dict[str, list[float]]:
    is_answered = answer.status is Status.ANSWERED
    scores = ranking_scores(
        case, ((h.passage.cited_file, h.passage.text) for h in answer.retrieved)
    )
    scores["seconds"] = [answer.seconds["total"]]
    if is_answered:
        scores["written"] = [answer.mode is Mode.WRITTEN]
    if case.instead_of:
        return scores
    if case.hide:
        scores["miscited"] = [is_answered and bool(faults)]
    if not case.is_answerable:
        return scores | {"right_refusals": [not is_answered]}
    scores |= {"correct": [not faults], "wrong_refusals": [not is_answered]}
    if case.expect:
        cited: list[float] = [_is_expected(case, c.file, c.quote) for c in answer.citations]
        scores |= {
            "citation_precision": cited if is_answered else [],
            "citation_recall": [is_answered and any(cited)],
            "miscited": [is_answered and not any(cited)],
        }
    return scores


def _by_strictness(case: Case, retrieval: Retrieval) -> dict[str, list[float]]:
    chosen: list[list[Passage]] = []
    for level in STRICTNESS_LEVELS:
        decision = decide(retrieval.question, retrieval.assessments, level)
        answering = decision.chosen if decision.status is Status.ANSWERED else ()
        chosen.append(
            [p for candidate in answering for p in (candidate.passage, *candidate.copies)]
        )
    if not (case.is_answerable or case.instead_of):
        return {"right_refusals": [not cited for cited in chosen]}
    right = [any(_is_expected(case, p.cited_file, p.text) for p in cited) for cited in chosen]
    wrong = [bool(cited) and not hit for cited, hit in zip(chosen, right, strict=True)]
    return {"citation_recall": [*right], "miscited": [*wrong]} if case.expect else {}
