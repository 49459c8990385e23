"""Whether the model's sentences make an answer as good as the quote, and what must follow them.

A model leads in well and copies badly, so steps, code and warnings are shown as the source has them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from assistant.answering.checks.meaning import Meaning
from assistant.answering.checks.steps import is_said, missing_step
from assistant.answering.checks.wording import Wording
from assistant.answering.choosing import Shown
from assistant.answering.stretches import Kind, Stretch, stretches_of
from assistant.text.cues import specific_words
from assistant.text.language import language_of
from assistant.text.markup import without_code
from assistant.text.parts import searchable_text

_LISTED = (Kind.CODE, Kind.STEP, Kind.BULLET)
_OF_THE_CORE, _ENOUGH_WORDS = 0.3, 6


def opens_a_procedure(unit: str) -> bool:
    first = stretches_of(unit.strip())[:1]
    return bool(first) and first[0].kind in _LISTED


@dataclass(frozen=True)
class Owed:
    """An extract whose core the answer must hold."""

    shown: Shown
    language: str

    @cached_property
    def _stretches(self) -> list[Stretch]:
        return stretches_of(self.shown.text)

    def _text(self, stretch: Stretch) -> str:
        return self.shown.text[stretch.start : stretch.end]

    @cached_property
    def procedure(self) -> Stretch | None:
        """Its first step or listing, unless there are steps to translate."""
        listed = [s for s in self._stretches if s.kind in _LISTED and self._is_core(s)]
        is_foreign = language_of(without_code(self.shown.text)) != self.language
        has_prose = any(stretch.kind is not Kind.CODE for stretch in listed)
        return None if is_foreign and has_prose else next(iter(listed), None)

    def _is_core(self, stretch: Stretch) -> bool:
        return self._text(stretch).strip() in self.shown.core

    def rest(self, answer: Wording, meaning: Meaning) -> Shown | None:
        """What the answer lacks and may be given as it stands."""

        def is_unsaid(stretch: Stretch) -> bool:
            return not is_said(searchable_text(self._text(stretch)), answer, meaning)

        start = len(self.shown.text)
        if self.procedure and missing_step(answer, Wording(self.shown.core), meaning):
            start = min(s.start for s in [self.procedure, *filter(is_unsaid, self.procedure.needs)])
        warnings = (s for s in self._stretches if s.kind is Kind.WARNING and s.start < start)
        texts = [*map(self._text, filter(is_unsaid, warnings)), self.shown.text[start:]]
        text = "\n\n".join(filter(None, texts))
        return replace(self.shown, text=text) if text else None

    def shortfall(
        self, answer: Wording, rest: Shown | None, question: Wording, meaning: Meaning
    ) -> str | None:
        whole = Wording(f"{answer.text}\n\n{rest.text}") if rest else answer
        core = Wording(self.shown.core)
        if reason := missing_step(whole, core, meaning):
            return reason
        told = specific_words(searchable_text(core.text)) - question.terms
        is_told = len(told & whole.meanings) >= min(_OF_THE_CORE * len(told), _ENOUGH_WORDS)
        if is_told or is_said(" ".join(core.sentences), whole, meaning):
            return None
        return "it leaves out what the source says of this"


def completed(
    sentences: Sequence[str], owed: Sequence[Owed], question: Wording, meaning: Meaning
) -> tuple[Shown, ...] | str:
    """What follows the sentences; or why the quote is the better answer."""
    answer, following = Wording("\n".join(sentences)), []
    for each in owed:
        rest = each.rest(answer, meaning)
        if reason := each.shortfall(answer, rest, question, meaning):
            return reason
        following += [rest] if rest else []
    if sentences[-1].endswith((":", "：")) and not following:
        return "it announces something, and stops"
    return tuple(following)
