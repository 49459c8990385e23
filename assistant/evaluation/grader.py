"""Holds an answer to the accepted response. Nothing is sampled, so a verdict never varies.

It is milder than the verifier: an explanation in the writer's own words is allowed, and
only the fix has to be there, not every remark around it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import dropwhile
from typing import Any

from assistant.answering.checks.literals import check_block, check_literals, is_bare_code, stands_in
from assistant.answering.checks.prose import Statement
from assistant.answering.checks.steps import is_said, key_literals, required_code
from assistant.answering.checks.wording import Evidence, Wording
from assistant.answering.verifier import Verifier, claims_of, without_list_mark
from assistant.text.cues import instructs
from assistant.text.literals import Kind, Literal, literals
from assistant.text.sentences import clauses, is_block
from assistant.text.tokens import content_words, share_in

_SAME_GIST = 0.5
_LIKE_THE_GIST = 0.42
_OPTIONAL = re.compile(
    r"^(?:如果|若|要是|还不|仍|否则|或者|也可以)|^(?:if|otherwise|alternatively|or|you can also)\b",
    re.I,
)


class Verdict(StrEnum):
    CORRECT = "correct"
    INCOMPLETE = "incomplete"
    WRONG = "wrong"


@dataclass(frozen=True)
class Grade:
    verdict: Verdict
    reasons: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"verdict": self.verdict.value, "reasons": list(self.reasons)}


class Grader:
    def __init__(self, verifier: Verifier) -> None:
        self._verifier, self._meaning = verifier, verifier.meaning

    def grade(self, question: str, accepted: str, answer: str, also_true: str = "") -> Grade:
        """What stands in `also_true` may be added to the accepted response."""
        evidence = Evidence.from_text(accepted, question)
        claims = claims_of(answer, evidence)
        if not claims:
            return Grade(Verdict.INCOMPLETE, ("the answer says nothing",))
        allowed = evidence
        if also_true:
            allowed = replace(evidence, source=Wording(f"{evidence.source.text}\n\n{also_true}"))
        faults = [f"“{claim}”: {why}" for claim in claims if (why := self._fault(claim, allowed))]
        if faults:
            return Grade(Verdict.WRONG, tuple(faults))
        if missing := tuple(self._missing(Wording("\n".join(claims)), evidence)):
            return Grade(Verdict.INCOMPLETE, missing)
        return Grade(Verdict.CORRECT, ("it has the key facts, contradicts none and adds no step",))

    def _fault(self, claim: str, evidence: Evidence) -> str | None:
        if claim in evidence.source.sentences:
            return None
        if is_block(claim) or is_bare_code(claim):
            return check_block(claim, evidence.source)
        claim = without_list_mark(claim)
        statement = Statement(claim, evidence, self._meaning)
        reason = check_literals(claim, evidence, names=statement.is_near_copy)
        if reason := reason or self._verifier.conflict(claim, evidence):
            return reason
        step = None if statement.is_copied else statement.added_step()
        return f"it adds the step “{step}”" if step else None

    def _missing(self, answer: Wording, evidence: Evidence) -> Iterator[str]:
        source = evidence.source
        if source.squeezed in answer.squeezed:
            return
        facts = list(_key_facts(evidence))
        for fact in facts:
            if not any(_is_named(literal, answer) for literal in fact):
                yield f"it leaves out `{fact[0].text}`"
        if any(literal.kind is not Kind.NUMBER for fact in facts for literal in fact):
            return
        steps = [
            sentence for sentence in source.sentences if any(map(instructs, clauses(sentence)))
        ]
        parts = (part for step in steps for part in (step, *clauses(step)))
        if steps and not any(is_said(part, answer, self._meaning) for part in parts):
            yield f"it leaves out “{steps[0]}”"
        elif not steps and not self._has_gist(answer, source):
            yield "it does not say what the accepted response says"

    def _has_gist(self, answer: Wording, source: Wording) -> bool:
        whole = " ".join(source.sentences)
        return (
            share_in(content_words(whole), answer.meanings) >= _SAME_GIST
            or self._meaning.best_likeness(whole, [" ".join(answer.sentences), *answer.sentences])
            >= _LIKE_THE_GIST
        )


def _is_named(literal: Literal, answer: Wording) -> bool:
    """`save` names `model.save`, and `USE_X` names `-DUSE_X`."""
    if " " in literal.text:
        return stands_in(literal, answer)
    shorter = {
        form
        for form in Wording(literal.text).forms
        if len(form) > 3 and literal.text.endswith(form)
    }
    return stands_in(literal, answer) or bool(shorter & answer.forms)


def _key_facts(evidence: Evidence) -> Iterator[list[Literal]]:
    """For each step of the fix, its literals: any one of them shows that the step is there."""
    source = evidence.source

    def telling(found: list[Literal]) -> list[Literal]:
        new = [item for item in found if not stands_in(item, evidence.question)]
        values = {value for known in source.values.values() for value in known}
        named = [
            item
            for item in new
            if item.kind not in (Kind.NUMBER, Kind.NAME)
            or (item.text in values and item.kind is Kind.NAME)
        ]
        return named or [item for item in new if item.kind is Kind.NUMBER]

    steps = [*required_code(source)]
    for sentence in source.sentences:
        if sentence not in steps and not _OPTIONAL.search(sentence):
            steps.append(
                " ".join(dropwhile(lambda clause: not instructs(clause), clauses(sentence)))
            )
    facts = [fact for step in steps if (fact := telling(literals(step)))]
    yield from facts or filter(None, [telling(key_literals(source))])
