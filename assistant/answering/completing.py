"""Whether the model's sentences make an answer as good as the quote, and what must follow them.

A model leads in well and copies badly, so steps, code and warnings are shown as the source has them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from assistant.answering.checks.excerpts import is_short
from assistant.answering.checks.flips import is_yes_or_no
from assistant.answering.checks.literals import stands_in
from assistant.answering.checks.meaning import Meaning
from assistant.answering.checks.steps import is_said, missing_step
from assistant.answering.checks.wording import Wording
from assistant.answering.choosing import Shown
from assistant.answering.stretches import Kind, Stretch, stretches_of
from assistant.text.cues import specific_words
from assistant.text.labels import Role
from assistant.text.language import language_of
from assistant.text.literals import literals
from assistant.text.markup import plain, without_code
from assistant.text.parts import searchable_text
from assistant.text.sentences import split_sentences
from assistant.text.tokens import name_key, share_in

_LISTED = (Kind.CODE, Kind.STEP, Kind.BULLET)
_GOES_ON = re.compile(
    r"(?:then|next|also|additionally|finally|after that|you (?:can|may|should) also"
    r"|this (?:will|way))\b|[2-9]\. |此外|另外|然后|接着|最后|这样|同时|[你您]?[也还]可以",
    re.I,
)
_FEW_LINES = 250
_SURELY = 0.9
_LEAD_WORDS = 3
_OF_THE_CORE, _OF_THE_EXTRACT, _ENOUGH_WORDS = 0.3, 0.6, 6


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
        has_prose = any(stretch.kind is not Kind.CODE for stretch in listed)
        return None if self._is_foreign and has_prose else next(iter(listed), None)

    @cached_property
    def _is_foreign(self) -> bool:
        return language_of(without_code(self.shown.text)) != self.language

    @property
    def is_long(self) -> bool:
        """A few lines, or lines in the other language, are better quoted whole than after a lead."""
        return len(self.shown.text) > _FEW_LINES and not self._is_foreign

    def _is_core(self, stretch: Stretch) -> bool:
        return self._text(stretch).strip() in self.shown.core

    def rest(self, answer: Wording, question: Wording, meaning: Meaning) -> Shown | None:
        """What the answer lacks and may be given as it stands."""

        def is_unsaid(stretch: Stretch) -> bool:
            return not is_said(searchable_text(self._text(stretch)), answer, meaning)

        start = len(self.shown.text)
        if missing_step(answer, Wording(self.shown.core), meaning):
            core = [stretch for stretch in self._stretches if self._is_core(stretch)]
            lacking = (s for s in core if missing_step(answer, Wording(self._text(s)), meaning))
            firsts = [
                *filter(None, [self.procedure]),
                *(islice(lacking, 1) if self.is_long else ()),
            ]
            needed = [s for first in firsts for s in (first, *filter(is_unsaid, first.needs))]
            start = min((stretch.start for stretch in needed), default=start)
        held = self._telling_words(question)
        is_a_lead = len(self._told(answer, question)) >= _LEAD_WORDS or start < len(self.shown.text)
        if self.is_long and is_a_lead and share_in(held, answer.meanings) < _OF_THE_EXTRACT:
            # A summary may miss the line that matters, so the lines follow it.
            unsaid = (s for s in self._stretches if s.role is not Role.PROBLEM and is_unsaid(s))
            start = min([start, *(stretch.start for stretch in islice(unsaid, 1))])
        warnings = (s for s in self._stretches if s.kind is Kind.WARNING and s.start < start)
        texts = [
            *map(self._text, filter(is_unsaid, warnings)),
            _after(answer, self.shown.text[start:]),
        ]
        text = "\n\n".join(filter(None, texts))
        return replace(self.shown, text=text) if text else None

    def original(self, answer: Wording, meaning: Meaning) -> Shown | None:
        """A translation's faults are hard to see, so only one that surely says it all stands alone.

        Into Chinese none does: the judge is sure of some that have a wrong term.
        """
        if not self._is_foreign:
            return None
        source = Wording(self.shown.text)
        pair = " ".join(answer.sentences), " ".join(source.sentences)
        is_whole = (
            self.language == "en"
            and is_short(source)
            and all(stands_in(literal, answer) for literal in literals(pair[1]))
            and meaning.infer(*pair).entails >= _SURELY
        )
        return None if is_whole else self.shown

    def _told(self, answer: Wording, question: Wording) -> set[str]:
        return specific_words(answer.text) & self._telling_words(question)

    def _telling_words(self, question: Wording) -> set[str]:
        return specific_words(searchable_text(self.shown.text)) - question.terms

    def shortfall(
        self, answer: Wording, rest: Shown | None, question: Wording, meaning: Meaning
    ) -> str | None:
        if self.is_long and not rest and len(self._told(answer, question)) < _LEAD_WORDS:
            return "it leaves out what the source says of this"
        whole = Wording(f"{answer.text}\n\n{rest.text}") if rest else answer
        return missing_step(whole, Wording(self.shown.core), meaning) or (
            None
            if self._has_gist(whole, question, meaning)
            else "it leaves out what the source says of this"
        )

    def _has_gist(self, answer: Wording, question: Wording, meaning: Meaning) -> bool:
        core = searchable_text(self.shown.core)
        told = specific_words(core) - question.terms
        is_told = len(told & answer.meanings) >= min(_OF_THE_CORE * len(told), _ENOUGH_WORDS)
        return is_told or is_said(core, answer, meaning)


def _after(answer: Wording, text: str) -> str:
    """Without the opening sentences that the answer has copied."""
    for unit in split_sentences(text):
        if opens_a_procedure(unit) or name_key(plain(unit)) not in answer.squeezed:
            break
        text = text.removeprefix(unit)
    return text.strip("\n").lstrip(" ") if not text.startswith("  ") else text


def completed(
    sentences: Sequence[str], owed: Sequence[Owed], question: Wording, meaning: Meaning
) -> tuple[Shown, ...] | str:
    """What follows the sentences; or why the quote is the better answer."""
    if _GOES_ON.match(sentences[0]):
        return "it starts in the middle"
    if all(map(is_yes_or_no, sentences)) and any(each.is_long for each in owed):
        return "it gives no reason"
    answer, rests = Wording("\n".join(sentences)), []
    for each in owed:
        rest = each.rest(answer, question, meaning)
        if reason := each.shortfall(answer, rest, question, meaning):
            return reason
        rests.append(rest)
    following = [rest for rest in rests if rest]
    steps_follow = any(opens_a_procedure(rest.text) for rest in following[:1])
    if sentences[-1].endswith((":", "：")) and not steps_follow:
        return "it announces something, and stops"
    if following and opens_a_procedure(sentences[0]):
        return "it starts on the steps, and leaves them unfinished"
    is_an_echo = specific_words(answer.text) <= question.terms and not literals(answer.text)
    is_a_copy = any(answer.squeezed in Wording(each.shown.text).squeezed for each in owed)
    if is_an_echo and not (is_a_copy or any(map(is_yes_or_no, answer.clauses[:1]))):
        return "it only repeats the question"
    below = (each.original(answer, meaning) or rest for each, rest in zip(owed, rests, strict=True))
    return tuple(filter(None, below))
