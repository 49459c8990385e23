"""Has the model write the answer, and lets through only the sentences that the verifier passes."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from assistant.answering.checks.steps import required_code
from assistant.answering.checks.wording import Evidence
from assistant.answering.formatting import readable
from assistant.answering.marks import take_marks, with_marks
from assistant.answering.messages import say
from assistant.answering.prompt import build_prompt, load_template
from assistant.answering.quoting import MAX_CITATIONS, citations_of, error_note, whole_fix
from assistant.answering.thinking import Restart, whole_sentences
from assistant.answering.verifier import Verifier
from assistant.errors import ModelError
from assistant.models.runner import ChatRunner, Unfinished
from assistant.records import Answer, Checked, Mode, Passage, Withheld
from assistant.retrieval.retriever import Retrieval
from assistant.text.cues import specific_words
from assistant.text.language import language_of
from assistant.text.markup import without_code
from assistant.text.secrets import mask_credentials

log = logging.getLogger(__name__)

_WITHHELD_BEFORE_GIVING_UP = 6
_CHARS_PER_TOKEN = 3


@dataclass
class _Draft:
    sources: Sequence[Passage]
    kept: list[str] = field(default_factory=list)
    shown: str = ""
    cited: list[Passage] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)

    def repeats(self, unit: str) -> bool:
        sentence = take_marks(unit.strip(), "")[0]
        return sentence in self.kept or any(sentence == item.text for item in self.withheld)

    def keep(self, sentence: str, gap: str, source: Passage) -> str:
        """Sources are numbered in the order in which the answer first uses them."""
        if source not in self.cited:
            self.cited.append(source)
        text = (gap if self.kept else "") + with_marks(sentence, [self.cited.index(source) + 1])
        self.kept.append(sentence)
        self.shown += text
        return text


def _is_foreign(draft: _Draft, language: str) -> bool:
    written = "\n".join(draft.kept)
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
        self, retrieval: Retrieval, quoted: Answer, deadline: float, cancel: threading.Event | None
    ) -> Generator[Checked, None, Answer]:
        """Yields checked sentences; returns the written answer, or `quoted` if that is better."""
        question, fix = retrieval.question, whole_fix(retrieval)
        evidence_first = Evidence.of(fix[0], question.text)
        if (
            len(fix) > 1
            or retrieval.parts
            or len("".join(required_code(evidence_first.source)))
            > self.answer_tokens * _CHARS_PER_TOKEN
        ):
            return quoted  # The model would run out of room before the last step.
        sources = [candidate.passage for candidate in retrieval.decision.chosen][:MAX_CITATIONS]
        texts = [readable(source.body, say("picture", question.language)) for source in sources]
        template = load_template(self.prompt_file(question.language))
        if not self.runner.ready():
            return quoted
        prompt = build_prompt(
            template,
            question,
            texts,
            self.runner.count_tokens,
            self.context_tokens - self.answer_tokens,
        )
        if prompt is None:
            return quoted
        messages, count = prompt
        evidence = [
            evidence_first,
            *(Evidence.of(source, question.text) for source in sources[1:count]),
        ]
        draft = _Draft(sources[:count])
        self.verifier.prepare()
        ends_at = time.monotonic() + deadline if deadline else None
        try:
            with closing(self.runner.stream(messages, ends_at, cancel)) as pieces:
                for unit in whole_sentences(pieces):
                    if isinstance(unit, Restart):
                        draft = _Draft(draft.sources)
                    elif draft.repeats(unit):
                        break  # A small model goes round in circles rather than stop.
                    elif shown := self._check(unit, draft, evidence):
                        if question.language == "en" and _is_foreign(draft, "en"):
                            break  # No later sentence can make it English again.
                        yield Checked(shown)
                    elif len(draft.withheld) >= _WITHHELD_BEFORE_GIVING_UP:
                        break
        except (Unfinished, ModelError) as reason:
            log.info("The written answer was given up: %s", reason)
            return replace(quoted, withheld=tuple(draft.withheld))
        return self._finish(draft, evidence, retrieval, quoted)

    def _check(self, unit: str, draft: _Draft, evidence: list[Evidence]) -> str | None:
        known = "\n".join(item.source.text + item.question.text for item in evidence)
        sentence, marks = take_marks(mask_credentials(unit.strip()), known)
        if not any(character.isalnum() for character in sentence):
            return None
        # The model's marks only say where to look first; the passage that supports it is cited.
        order = sorted(range(len(evidence)), key=lambda position: position + 1 not in marks)
        reasons = []
        for position in order:
            reason = self.verifier.check(sentence, evidence[position])
            if reason is None:
                gap = unit[: len(unit) - len(unit.lstrip())] or (
                    "" if sentence[0] > "\x7f" else " "
                )
                return draft.keep(sentence, gap, draft.sources[position])
            reasons.append(reason)
        draft.withheld.append(Withheld(sentence, reasons[0]))
        return None

    def _finish(
        self, draft: _Draft, evidence: list[Evidence], retrieval: Retrieval, quoted: Answer
    ) -> Answer:
        withheld, written = draft.withheld, "\n".join(draft.kept)
        if not draft.kept:
            return replace(quoted, withheld=tuple(withheld))
        if _is_foreign(draft, retrieval.question.language):
            return replace(
                quoted, withheld=(*withheld, Withheld(written, "it is not in the asker's language"))
            )
        # The best source's fix is owed in full, and so is that of any other that was used.
        owed = [
            item for n, item in enumerate(evidence) if n == 0 or draft.sources[n] in draft.cited
        ]
        reasons = (self.verifier.shortfall(written, item) for item in owed)
        if reason := next(filter(None, reasons), None):
            return replace(quoted, withheld=(*withheld, Withheld(written, reason)))
        notes = error_note(retrieval)
        if any(source.general for source in draft.cited):
            notes.append(say("general", retrieval.question.language))
        cited = [*draft.cited, *retrieval.decision.chosen[0].copies][:MAX_CITATIONS]
        copies = "".join(f"[{n}]" for n in range(len(draft.cited) + 1, len(cited) + 1))
        return replace(
            quoted,
            mode=Mode.WRITTEN,
            text="\n\n".join([*notes, draft.shown + copies]),
            citations=citations_of(cited),
            withheld=tuple(withheld),
        )
