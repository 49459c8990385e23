"""Whether the source says what a sentence says, in the same words, in others, or translated."""

import re
from functools import cached_property

from assistant.answering.checks.excerpts import excerpt_for, is_short
from assistant.answering.checks.meaning import Meaning
from assistant.answering.checks.wording import Evidence, Wording
from assistant.models.encoders import Inference
from assistant.text.cues import instructs, specific_words
from assistant.text.language import language_of
from assistant.text.literals import Kind, literals
from assistant.text.tokens import content_words, name_key, share_in

_SAME_WORDS = 0.66
_HARDLY = 0.03
_FOLLOWS = 0.25
_LIKELY = 0.5
_CERTAIN = 0.9
_NEW_WORDS = 8
_CLAUSE_WORDS = 4
_CLAUSE_SHARED = 0.3
_ALIKE = 0.48
_RELATED = 0.35
_JOINT = re.compile(r"并且?|同时|然后|以及|(?=[再还也])|\b(?:and|then|also)\b", re.I)


class Statement:
    """One sentence held against its evidence. The models run only where words cannot decide."""

    def __init__(self, sentence: str, evidence: Evidence, meaning: Meaning) -> None:
        self._own, self._evidence, self._meaning = Wording(sentence), evidence, meaning
        self._source = evidence.source
        self._text = " ".join(self._own.sentences)
        self._words = content_words(self._text)

    def why_unsupported(self) -> str | None:
        if self.is_copied:
            return None
        if self._repeats_the_question:
            return "it only repeats the question"
        if step := self.added_step():
            return f"the source has no step like “{step[:80]}”"
        is_translated = language_of(self._text) != language_of(self._source.text)
        if not (is_translated or self._names_a_fix(self._text) or is_short(self._source)):
            # A long text has something like almost any claim, so here the words have to match.
            if self._shared < _SAME_WORDS or self._has_a_new_clause:
                return "the source does not say this"
            if not (self._is_an_order and self._meaning.can_infer):
                return (
                    "the source says otherwise"
                    if self._shared < 1 and self.is_contradicted()
                    else None
                )
        if self.is_contradicted():
            return "the source says otherwise"
        if self._words and self._shared == 1:
            return None
        if self._meaning.can_infer:
            return None if self._follows(self._least_entailment) else "the source does not say this"
        if not self.is_near_copy and self._likeness >= _ALIKE and self._names_a_fix(self._text):
            return None
        return "its wording is not the source's, and cannot be checked"

    @cached_property
    def is_copied(self) -> bool:
        own = name_key(self._text)
        is_whole = any(own == name_key(sentence) for sentence in self._source.sentences)
        parts = [name_key(_JOINT.sub("", clause)) for clause in self._own.clauses]
        is_rearranged = len(parts) > 1 and all(
            len(part) > 3 and part in self._source.squeezed for part in parts
        )
        return is_whole or is_rearranged or (len(self._words) > 1 and own in self._source.squeezed)

    def is_contradicted(self) -> bool:
        """Believed only of a near copy: the model often takes a free paraphrase for a denial."""
        if not self.is_near_copy:
            return False
        if (original := self._edited_sentence) and self._is_an_order and self._meaning.can_infer:
            if self._meaning.infer(original, self._text).entails < _LIKELY:
                return True
        return self._inference.contradicts >= _CERTAIN

    @property
    def _edited_sentence(self) -> str | None:
        """The source's sentence that this one is, but for one word put in another's place."""
        if len(self._words - self._source.meanings) != 1:
            return None
        edited = (
            other
            for other in self._excerpt
            if len(content_words(other) - self._words)
            == len(self._words - content_words(other))
            == 1
        )
        return next(edited, None)

    def added_step(self) -> str | None:
        """A part of the sentence that tells the reader to do what the source never mentions."""
        parts = (part.strip() for clause in self._own.clauses for part in _JOINT.split(clause))
        for part in filter(instructs, parts):
            words = content_words(part)
            if (
                len(specific_words(part)) < 2
                or self._names_a_fix(part)
                or share_in(words, self._source.meanings) >= 0.5
            ):
                continue
            steps = Wording("\n".join(excerpt_for(part, self._source, self._meaning))).clauses
            may_follow = not self._meaning.can_infer or self._follows(_HARDLY)
            if may_follow and self._meaning.best_likeness(part, steps) >= _RELATED:
                continue
            is_the_askers = share_in(words, self._evidence.question.terms) == 1
            if is_the_askers or not self._follows(_LIKELY):
                return part
        return None

    def _follows(self, least: float) -> bool:
        return self._inference.entails >= least or self._entailment_with_topic >= least

    @cached_property
    def _entailment_with_topic(self) -> float:
        """A terse reply leaves out what its question has said. The question alone proves nothing."""
        topic = self._evidence.topic
        entails = (
            self._meaning.infer(" ".join([topic, *self._excerpt]), self._text).entails
            if topic
            else 0
        )
        return (
            0
            if entails < _HARDLY or self._meaning.infer(topic, self._text).entails >= _CERTAIN
            else entails
        )

    @property
    def _least_entailment(self) -> float:
        """An invented step scores near 0 and a true paraphrase often low, so the bar is low."""
        if self._likeness < _RELATED:
            return _CERTAIN
        if self._likeness < _ALIKE or len(self._words - self._source.meanings) > _NEW_WORDS:
            return _LIKELY
        return _FOLLOWS

    @cached_property
    def _shared(self) -> float:
        return share_in(self._words, self._source.meanings)

    @property
    def _repeats_the_question(self) -> bool:
        is_copy = len(self._words) > 2 and name_key(self._text) in self._evidence.question.squeezed
        return is_copy or (self._text.endswith("?") and not self.is_near_copy)

    @property
    def _has_a_new_clause(self) -> bool:
        words = map(content_words, self._own.clauses)
        return any(
            len(own) >= _CLAUSE_WORDS and share_in(own, self._source.meanings) < _CLAUSE_SHARED
            for own in words
        )

    @property
    def is_near_copy(self) -> bool:
        return share_in(self._words, self._source.terms) >= _SAME_WORDS

    @property
    def _is_an_order(self) -> bool:
        return any(map(instructs, self._own.clauses))

    def _names_a_fix(self, text: str) -> bool:
        return any(
            literal.kind not in (Kind.NUMBER, Kind.NAME)
            and re.search(r"[A-Za-z]{3}|\d\.\d", literal.text)
            for literal in literals(text)
        )

    @cached_property
    def _excerpt(self) -> list[str]:
        return excerpt_for(self._text, self._source, self._meaning)

    @cached_property
    def _likeness(self) -> float:
        return self._meaning.best_likeness(self._text, [" ".join(self._excerpt), *self._excerpt])

    @cached_property
    def _inference(self) -> Inference:
        return self._meaning.infer(" ".join(self._excerpt), self._text)
