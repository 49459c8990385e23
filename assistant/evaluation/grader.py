"""Holds an answer to the accepted response. Nothing is sampled, so a verdict never varies.

The verifier asks whether a source supports each sentence. This asks the other way round: whether
the answer has the accepted facts, what it changed where it copies, and what it names besides.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from typing import Any

from rapidfuzz import fuzz

from assistant.answering.marks import take_marks
from assistant.answering.verifier import Verifier, check_lengths
from assistant.evaluation.texts import Text, bare
from assistant.text.cues import NEGATION, instructs, specific_words
from assistant.text.sentences import clauses, sentences
from assistant.text.tokens import content_words, name_key, share_in, words

_NEAR_COPY = 0.6
_FOLLOWS, _CONTRADICTS = 0.5, 0.9
_SAME_GIST, _LIKE_THE_GIST, _RELATED = 0.5, 0.42, 0.35
_FACT_WORDS = 8
_SAME_SPELLING = 82
_SENTENCES_READ = 6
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
        """Of the verifier it takes only the loaded models."""
        self._models = verifier.meaning

    def grade(self, question: str, accepted: str, answer: str, also_true: str = "") -> Grade:
        """What stands in `also_true` may be added to the accepted response."""
        check_lengths(answer, accepted)
        unmarked = (take_marks(unit, accepted + question)[0] for unit in sentences(answer))
        said, asked, right = Text("\n".join(unmarked)), Text(question[-8000:]), Text(accepted)
        if not said.sentences:
            return Grade(Verdict.INCOMPLETE, ("the answer says nothing",))
        true = Text(f"{accepted}\n\n{also_true}")
        own = [sentence for sentence in said.sentences if sentence not in true.sentences]
        faults = [f"“{s}”: {why}" for s in own if (why := self._fault(Text(s), right, true, asked))]
        if faults:
            return Grade(Verdict.WRONG, tuple(faults))
        if missing := tuple(self._missing(said, right, asked)):
            return Grade(Verdict.INCOMPLETE, missing)
        return Grade(Verdict.CORRECT, ("it has the key facts, contradicts none and adds no step",))

    def _fault(self, sentence: Text, right: Text, true: Text, asked: Text) -> str | None:
        if _is_a_fact(right):
            return None  # Around a name or a date, an answer may tell what it likes.
        for name in sentence.names:
            if not (true.has(name) or asked.has(name)):
                return f"`{name}` is not in the accepted response"
        for name, values in sentence.values.items():
            allowed = true.values.get(name)
            if allowed and (other := values - allowed - asked.values.get(name, set())):
                return f"it gives `{name}` the value `{min(other)}`, not `{min(allowed)}`"
        return self._change(sentence, true, asked) or self._added_step(sentence, true, asked)

    def _change(self, sentence: Text, true: Text, asked: Text) -> str | None:
        """Where it nearly copies a sentence, what differs is what it means to say."""
        own = _affirmed(sentence.text)
        likeness = {
            other: SequenceMatcher(None, _affirmed(other), own, False).ratio()
            for other in true.sentences
        }
        nearest = max(likeness, key=likeness.__getitem__, default="")
        if likeness.get(nearest, 0) < _NEAR_COPY:
            return self._contradiction(sentence, true)
        original = Text(nearest)
        if len(NEGATION.findall(sentence.text)) % 2 != len(NEGATION.findall(nearest)) % 2:
            if not self._follows(nearest, sentence.text):
                return f"it turns around “{nearest[:80]}”"
        if number := min(sentence.numbers - true.numbers - asked.numbers, default=""):
            return f"`{number}` is not in the accepted response"
        if sentence.names != original.names and sorted(sentence.names) == sorted(original.names):
            if _without(sentence, sentence.names) == _without(original, sentence.names):
                return f"it changes the order of “{nearest[:80]}”"
        lost = content_words(nearest) - sentence.meanings
        new = content_words(sentence.text) - true.meanings
        if lost and new and not self._follows(nearest, sentence.text):
            return f"it changes “{nearest[:80]}”"
        return None

    def _follows(self, premise: str, hypothesis: str) -> bool:
        return self._models.infer(premise, hypothesis).entails >= _FOLLOWS

    def _contradiction(self, sentence: Text, true: Text) -> str | None:
        """The model takes many a free paraphrase for a denial, so it must say so both ways."""
        own = content_words(sentence.text)
        for other in true.sentences[: 4 * _SENTENCES_READ]:
            if len(own) > 1 and share_in(own, Text(other).meanings) >= _SAME_GIST:
                pairs = ((other, sentence.text), (sentence.text, other))
                if all(self._models.infer(*pair).contradicts >= _CONTRADICTS for pair in pairs):
                    return f"it contradicts “{other[:80]}”"
        return None

    def _added_step(self, sentence: Text, true: Text, asked: Text) -> str | None:
        for step in filter(instructs, clauses(sentence.text)):
            own = specific_words(step)
            if (
                len(own) < 2
                or Text(step).names
                or share_in(own, true.meanings | asked.meanings) >= 0.3
            ):
                continue
            known = [part for other in true.sentences[:40] for part in {other, *clauses(other)}]
            if self._models.best_likeness(step, known) < _RELATED:
                return f"it adds the step “{step}”"
        return None

    def _missing(self, said: Text, right: Text, asked: Text) -> Iterator[str]:
        if _is_a_fact(right):
            yield from [f"it leaves out “{right.text}”"] * (not self._has_fact(said, right, asked))
            return
        if right.squeezed in said.squeezed:
            return
        facts = list(_key_names(right, asked))
        for names in facts:
            if not any(said.has(name) or said.has(bare(name).rpartition(".")[2]) for name in names):
                yield f"it leaves out `{names[0]}`"
        if not facts and not self._has_gist(said, right):
            yield "it does not say what the accepted response says"

    def _has_fact(self, said: Text, right: Text, asked: Text) -> bool:
        """It may be given with alternatives or a remark in brackets. Names are spelt loosely."""
        for form in re.split(r" or |或", re.sub(r"\([^()]*\)", " ", right.text)):
            wanted = Text(form)
            own = content_words(form) - asked.meanings or content_words(form)
            own = {word for word in own if not word[0].isdigit()}
            held = sum(
                word in said.meanings
                or any(fuzz.ratio(word, other) >= _SAME_SPELLING for other in said.meanings)
                for word in own
            )
            if (
                wanted.numbers <= said.numbers
                and (own or wanted.numbers)
                and held > len(own) / 2 - (not own)
            ):
                return True
            if own and name_key(form) in said.squeezed:
                return True
        opening = " ".join(said.sentences[:2])
        is_close = (
            not right.numbers and self._models.best_likeness(right.text, [opening]) >= _RELATED
        )
        return is_close and self._follows(opening, f"{asked.text.rstrip('?')}? {right.text}")

    def _has_gist(self, said: Text, right: Text) -> bool:
        steps = [own for own in right.sentences if any(map(instructs, clauses(own)))]
        wanted = [part for step in steps for part in (step, *clauses(step))] or [
            " ".join(right.sentences)
        ]
        told = [" ".join(said.sentences), *said.sentences[:_SENTENCES_READ]]
        return any(
            share_in(content_words(part), said.meanings) >= _SAME_GIST
            or self._models.best_likeness(part, told) >= _LIKE_THE_GIST
            for part in wanted
        )


def _affirmed(sentence: str) -> list[str]:
    return words(NEGATION.sub(" ", sentence.lower()))


def _is_a_fact(right: Text) -> bool:
    """A name, a number or a phrase, rather than a fix or a sentence."""
    is_short = len(words(right.text)) <= _FACT_WORDS and not right.text.endswith((".", "。"))
    return is_short and not (
        right.names or right.values or instructs(right.text) or NEGATION.search(right.text)
    )


def _without(text: Text, names: list[str]) -> str:
    return name_key(re.sub("|".join(map(re.escape, names)), "", text.text))


def _key_names(right: Text, asked: Text) -> Iterator[list[str]]:
    """For each step of the fix, its names: any one of them shows that the step is there."""

    def new_in(text: str) -> list[str]:
        own = Text(text)
        values = (value for given in own.values.values() for value in given if value.isupper())
        return [name for name in (*own.names, *sorted(values)) if not asked.has(name)]

    required = (own for own in sentences(right.text) if not _OPTIONAL.search(own))
    steps = (own for own in required if own.startswith("```") or any(map(instructs, clauses(own))))
    facts = [names for step in steps if (names := new_in(step))]
    yield from facts or filter(None, [new_in(right.text)])
