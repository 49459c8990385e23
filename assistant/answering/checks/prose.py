"""Whether the source says what a sentence says, in the same words, in others, or translated."""

import math
import re
from functools import cached_property

from assistant.answering.checks.excerpts import covering, excerpt_for, is_short
from assistant.answering.checks.flips import states_an_aim
from assistant.answering.checks.meaning import Meaning
from assistant.answering.checks.support import is_supported, log_odds
from assistant.answering.checks.wording import Evidence, Wording
from assistant.models.encoders import Inference
from assistant.text.cues import instructs, specific_words
from assistant.text.language import has_han, language_of
from assistant.text.literals import Kind, literals
from assistant.text.tokens import content_words, name_key, share_in

_SAME_WORDS = 0.66
_HARDLY = 0.03
_LIKELY = 0.5
_CERTAIN = 0.9
_RELATED = 0.35
_TWENTY_TO_ONE = 3
_JOINT = re.compile(r"并且?|同时|然后|以及|(?=[再还也])|\b(?:and|then|also)\b", re.I)
_THEN = re.compile(r"(?:\bthen |然后)([^,;.。]+)", re.I)
_CONNECTIVE = re.compile(
    r"^(?:(?:therefore|however|additionally|in addition|also|overall|finally|alternatively|in summary|so"
    r"|此外|因此|另外|所以|总之), )+",
    re.I,
)


class Statement:
    """One sentence held against its evidence. The models run only where words cannot decide."""

    def __init__(self, sentence: str, evidence: Evidence, meaning: Meaning) -> None:
        self._own, self._evidence, self._meaning = Wording(sentence), evidence, meaning
        self._source = evidence.source
        self._text = _CONNECTIVE.sub("", " ".join(self._own.sentences))
        self._words = content_words(self._text)

    def why_unsupported(self) -> str | None:
        if self.is_copied:
            return None
        if reason := self.plain_fault():
            return reason
        if not self._meaning.can_infer:
            return "its wording is not the source's, and cannot be checked"
        if is_supported(self.signals()):
            return None
        is_denied = self._inference.contradicts >= _LIKELY
        return "the source says otherwise" if is_denied else "the source does not say this"

    def plain_fault(self) -> str | None:
        """One that needs no weighing."""
        if self._repeats_the_question:
            return "it only repeats the question"
        if step := self.added_step():
            return f"the source has no step like “{step[:80]}”"
        if aim := self._borrowed_aim():
            return f"the source does not tell how “{aim[:80]}”"
        if order := self._doubtful_order():
            return f"the source does not tell one to “{order[:80]}”"
        return "the source says otherwise" if self._is_edited_order else None

    @property
    def is_doubtful_step(self) -> bool:
        """In Chinese and across languages, half of the orders that the judge barely passes are wrong."""
        is_hard = self._is_translated or has_han(self._text)
        if self.is_copied or not (is_hard and self._is_an_order):
            return False
        return not is_supported(self.signals(), _TWENTY_TO_ONE)

    @property
    def is_doubtful_translation(self) -> bool:
        """No words can vouch for a translation, and with the topic's help nearly any one follows."""
        if self.is_copied or not self._is_translated or self._inference.entails >= _LIKELY:
            return False
        says_it_all = self._meaning.infer(self._text, " ".join(self._excerpt)).entails >= _LIKELY
        return not (says_it_all and self._entailment_with_topic >= _CERTAIN)

    def _borrowed_aim(self) -> str | None:
        """The asker's aim before another page's steps makes a fix that nobody wrote."""
        aim = self._own.clauses[0] if self._own.clauses[1:] else ""
        if self._is_translated or not states_an_aim(aim):
            return None
        words = specific_words(aim)
        known = self._source.meanings | Wording(self._evidence.topic).meanings
        borrowed = (words - known) & self._evidence.question.terms
        return aim if len(borrowed) >= max(2, len(words) / 2) else None

    def _doubtful_order(self) -> str | None:
        """The source's verb with other things to do it to. The reader will act on it, so it must be certain."""
        if not (self._meaning.can_infer and is_short(self._source)):
            return None
        orders = [Wording(clause) for clause in self._source.clauses if instructs(clause)]
        for own in filter(instructs, self._own.clauses):
            words = content_words(own)
            alike = [order for order in orders if not words.isdisjoint(order.meanings)]
            new = specific_words(own).difference(
                self._evidence.question.meanings, *(order.meanings for order in alike)
            )
            if alike and len(new) > 1 and not self._names_a_fix(own):
                if self._meaning.infer(" ".join(self._excerpt), own).entails < _CERTAIN:
                    return own
        return None

    def signals(self) -> dict[str, float]:
        """How its words and its meaning compare with the source's."""
        source, asked = self._source, self._evidence.question
        is_translated, is_brief = self._is_translated, is_short(source)
        new = self._words - source.meanings - asked.meanings
        parts = (content_words(part) for part in self._parts)
        known = source.meanings | asked.meanings
        by_words = {
            "shared": self._shared - 1,
            "new_words": math.log1p(len(new)),
            "weakest_part": min((share_in(own, known) for own in parts if len(own) > 1), default=1)
            - 1,
            "in_excerpt": share_in(self._words, Wording(" ".join(self._excerpt)).meanings) - 1,
            "pairs": share_in(self._own.pairs, source.pairs) - 1,
        }
        follows, with_topic = map(log_odds, (self._inference.entails, self._entailment_with_topic))
        return {name: value * (not is_translated) for name, value in by_words.items()} | {
            "bias": 1.0,
            "translated": float(is_translated),
            "follows": follows,
            "follows_if_translated": follows * is_translated,
            "follows_with_topic": with_topic,
            # A long text has something like almost any claim, so there the words count for more.
            "short": float(is_brief),
            "follows_if_short": follows * is_brief,
            "with_topic_if_short": with_topic * is_brief,
            "shared_if_short": by_words["shared"] * (is_brief and not is_translated),
            "new_words_if_short": by_words["new_words"] * (is_brief and not is_translated),
            "chinese": float(has_han(self._text)),
            "contradicted": self._inference.contradicts,
            "likeness": self._likeness,
            "length": math.log1p(len(self._words)),
        }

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
        return self._is_edited_order or (
            self.is_near_copy and self._inference.contradicts >= _CERTAIN
        )

    @property
    def _is_edited_order(self) -> bool:
        original = self._edited_sentence if self.is_near_copy and self._is_an_order else None
        if original is None or not self._meaning.can_infer:
            return False
        return self._meaning.infer(original, self._text).entails < _LIKELY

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
        later = _THEN.findall(self._text) if self._is_an_order else []
        for part in dict.fromkeys([*filter(instructs, self._parts), *later]):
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
            is_unheard_of = words.isdisjoint(self._source.meanings) and not self._is_translated
            if is_the_askers or is_unheard_of or not self._follows(_LIKELY):
                return part
        return None

    def _follows(self, least: float) -> bool:
        return self._inference.entails >= least or self._entailment_with_topic >= least

    @cached_property
    def _entailment_with_topic(self) -> float:
        """A terse reply leaves out what its question has said. The question alone proves nothing."""
        topic = self._evidence.topic
        is_whole = is_short(self._source) or self._is_translated
        told = self._excerpt if is_whole else covering(self._text, self._source)
        entails = self._meaning.infer(" ".join([topic, *told]).strip(), self._text).entails
        may_be_asked = topic and share_in(self._words, Wording(topic).meanings) >= _SAME_WORDS
        is_asked = may_be_asked and self._meaning.infer(topic, self._text).entails >= _CERTAIN
        return 0 if is_asked else entails

    @cached_property
    def _is_translated(self) -> bool:
        return language_of(self._text) != language_of(self._source.text)

    @cached_property
    def _parts(self) -> list[str]:
        return [part.strip() for clause in self._own.clauses for part in _JOINT.split(clause)]

    @cached_property
    def _shared(self) -> float:
        return share_in(self._words, self._source.meanings)

    @property
    def _repeats_the_question(self) -> bool:
        is_copy = len(self._words) > 2 and name_key(self._text) in self._evidence.question.squeezed
        return is_copy or (self._text.endswith("?") and not self.is_near_copy)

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
