"""Has the model answer from the extracts, and lets through only the sentences that the verifier passes."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from assistant.answering.checks.flips import states_an_aim
from assistant.answering.checks.wording import Evidence, Wording
from assistant.answering.choosing import MAX_CITATIONS, Quote, Shown
from assistant.answering.completing import Owed, completed, opens_a_procedure
from assistant.answering.formatting import readable
from assistant.answering.marks import is_about_the_sources, take_marks, with_marks
from assistant.answering.messages import say
from assistant.answering.prompt import build_prompt, load_template
from assistant.answering.thinking import Restart, whole_sentences
from assistant.answering.verifier import Verifier
from assistant.answering.written import Written
from assistant.errors import ModelError
from assistant.models.runner import ChatRunner, Unfinished
from assistant.records import Checked, Passage, Withheld
from assistant.retrieval.question import Question
from assistant.text.cues import specific_words
from assistant.text.language import language_of
from assistant.text.markup import without_code
from assistant.text.secrets import mask_credentials

log = logging.getLogger(__name__)

_WITHHELD_BEFORE_GIVING_UP = 3
_ENOUGH_SENTENCES = 4
_LONGEST_BESIDE = 440

Support = tuple[tuple[Passage, ...], Evidence]
"""What a sentence is held against, and what it then cites."""


@dataclass
class _Draft:
    kept: list[str] = field(default_factory=list)
    shown: str = ""
    cited: list[Passage] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)

    def repeats(self, unit: str) -> bool:
        sentence = take_marks(unit.strip(), "")[0]
        return sentence in self.kept or any(sentence == item.text for item in self.withheld)

    def keep(self, sentence: str, gap: str, sources: Sequence[Passage]) -> str:
        """Sources are numbered in the order in which the answer first uses them."""
        self.cited += [source for source in sources if source not in self.cited]
        numbers = sorted(self.cited.index(source) + 1 for source in sources)
        text = (gap if self.kept else "") + with_marks(sentence, numbers)
        self.kept.append(sentence)
        self.shown += text
        return text

    def is_foreign(self, language: str) -> bool:
        written = "\n".join(self.kept)
        return language_of(written) != language and bool(specific_words(without_code(written)))


@dataclass(frozen=True)
class Writer:
    runner: ChatRunner
    verifier: Verifier
    prompt_file: Callable[[str], Path]
    """From a language to its template."""
    context_tokens: int
    answer_tokens: int

    def write(
        self, question: Question, quote: Quote, deadline: float, cancel: threading.Event | None
    ) -> Generator[Checked, None, Written]:
        own = [shown for fix in quote.fixes for shown in fix.shown]
        others = [shown for shown in quote.beside if _adds_to(own, shown, question)]
        sources = [*own, *others][:MAX_CITATIONS]
        template = load_template(self.prompt_file(question.language))
        if not self.runner.ready():
            return Written()
        texts = [readable(source.text, say("picture", question.language)) for source in sources]
        room = self.context_tokens - self.answer_tokens
        self.verifier.prepare()
        must_copy = not self.verifier.meaning.can_infer
        messages, count = build_prompt(
            template, question, texts, self.runner.count_tokens, room, must_copy
        ) or ([], 0)
        if count < len(own):
            return Written()
        turn = _Turn(self.verifier, question, sources[:count], len(own))
        examples = (message.text for message in messages if message.type == "ai")
        turn.example = specific_words(" ".join(examples)) - specific_words(messages[-1].text)
        ends_at = time.monotonic() + deadline if deadline else None
        try:
            with closing(self.runner.stream(messages, ends_at, cancel)) as pieces:
                yield from turn.checked(whole_sentences(pieces))
        except (Unfinished, ModelError) as reason:
            log.info("The written answer was given up: %s", reason)
            return Written(withheld=tuple(turn.draft.withheld))
        return turn.result()


def _adds_to(own: Sequence[Shown], other: Shown, question: Question) -> bool:
    """Its title is what was asked, or has some of it that the best page lacks.

    Given any other page, a small model strays to it.
    """
    titled, asked = specific_words(other.passages[0].title), specific_words(question.essence)
    best = Wording("\n".join(f"{shown.passages[0].title}\n{shown.text}" for shown in own))
    is_apt = bool(titled) and (titled <= asked or not titled & asked <= best.meanings)
    return is_apt and len(other.text) <= _LONGEST_BESIDE


class _Turn:
    """The first `owed` sources are owed in full, and so is any other that the model draws on."""

    def __init__(self, verifier: Verifier, question: Question, sources: Sequence[Shown], owed: int):
        self._verifier, self._question, self._owed = verifier, question, owed
        self._sources = [Owed(source, question.language) for source in sources]
        self._supports = list(_supports(sources, question))
        self.draft = _Draft()
        self.example: set[str] = set()
        """Words that only the prompt's example has."""

    def checked(self, units: Iterator[str | Restart]) -> Iterator[Checked]:
        has_procedure, leads_in = any(own.procedure for own in self._sources[: self._owed]), True
        for unit in units:
            if isinstance(unit, Restart):
                self.draft = _Draft()
                continue
            if self.draft.repeats(unit):
                return  # A small model goes round in circles rather than stop.
            if len(self.example & specific_words(unit)) > 1:
                return  # It has turned to the example, which is not even listed as withheld.
            if has_procedure and leads_in and opens_a_procedure(unit):
                if self.draft.kept:
                    self._support_for(unit)  # An invented command is listed all the same.
                    return
                leads_in = False
            if shown := self._kept(unit):
                if self._question.language == "en" and self.draft.is_foreign("en"):
                    return  # No later sentence can make it English again.
                yield Checked(shown)
            if len(self.draft.withheld) >= _WITHHELD_BEFORE_GIVING_UP or (
                leads_in and len(self.draft.kept) >= _ENOUGH_SENTENCES and self.result().text
            ):
                return

    def _kept(self, unit: str) -> str | None:
        sentence, sources = self._support_for(unit)
        gap = unit[: len(unit) - len(unit.lstrip())] or ("" if sentence[:1] > "\x7f" else " ")
        return self.draft.keep(sentence, gap, sources) if sources else None

    def _support_for(self, unit: str) -> tuple[str, tuple[Passage, ...]]:
        known = "\n".join(own.source.text + own.question.text for _, own in self._supports)
        sentence, marks = take_marks(mask_credentials(unit.strip()), known)
        if not any(map(str.isalnum, sentence)) or is_about_the_sources(sentence):
            return sentence, ()
        # The model's marks only say where to look first; the passage that supports it is cited.
        marked = [
            p for n, own in enumerate(self._sources, 1) if n in marks for p in own.shown.passages
        ]
        reasons = []
        for passages, evidence in sorted(
            self._supports, key=lambda s: (len(s[0]), s[0][0] not in marked)
        ):
            if passages[1:] and states_an_aim(sentence):
                continue  # One page's aim and another's step compare nothing.
            reason = self._verifier.check(sentence, evidence, "\n".join(self.draft.kept[-2:]))
            reason = reason or self._verifier.doubt(sentence, evidence)
            if reason is None:
                return sentence, passages
            reasons.append(reason)
        self.draft.withheld.append(Withheld(sentence, reasons[0]))
        return sentence, ()

    def result(self) -> Written:
        draft, language = self.draft, self._question.language
        if not draft.kept:
            return Written(withheld=tuple(draft.withheld))
        owed = [
            own
            for n, own in enumerate(self._sources)
            if n < self._owed or any(passage in draft.cited for passage in own.shown.passages)
        ]
        if not any(p in draft.cited for own in owed[: self._owed] for p in own.shown.passages):
            return self._given_up("it says nothing of the best page")
        rest = (
            "it is not in the asker's language"
            if draft.is_foreign(language)
            else completed(draft.kept, owed, Wording(self._question.topic), self._verifier.meaning)
        )
        if isinstance(rest, str):
            return self._given_up(rest)
        return Written(draft.shown, tuple(draft.cited), rest, tuple(draft.withheld))

    def _given_up(self, reason: str) -> Written:
        return Written(
            withheld=(*self.draft.withheld, Withheld("\n".join(self.draft.kept), reason))
        )


def _supports(sources: Sequence[Shown], question: Question) -> Iterator[Support]:
    """Each passage alone; and last the first two together, for a sentence that compares them."""
    alone = [
        (passage, Evidence.of(passage, question.text, None if source.passages[1:] else source.text))
        for source in sources
        for passage in source.passages
    ]
    yield from (((passage,), evidence) for passage, evidence in alone)
    if len(alone) > 1:
        (first, one), (second, other) = alone[:2]
        both = f"{first.title}\n\n{one.source.text}\n\n{second.title}\n\n{other.source.text}"
        yield (first, second), replace(one, source=Wording(both))
