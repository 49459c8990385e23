"""Chooses the lines of a passage that answer, with all that they cannot be followed without."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from assistant.answering.stretches import Kind, Stretch, stretches_of
from assistant.answering.tabs import Span, other_tabs, without
from assistant.records import Trust
from assistant.retrieval.earlier_replies import Replies
from assistant.retrieval.keywords import Concept
from assistant.retrieval.ranking import Candidate
from assistant.retrieval.weights import weighted
from assistant.text.labels import Role
from assistant.text.parts import searchable_text
from assistant.text.tokens import keywords, name_key

GAP = "…"
_WORTH_SHOWING = 0.03
_CHANCE_A_CHARACTER = 0.0002
_STRETCHED = 3.5
_ON_THE_TITLE = 0.35
_PROBE = 24
_REMARK_CHARS = 300
_RESTRICTS = re.compile(
    r"\b(?:not|cannot|never|only|must|unless|until|before(?:hand)?|afterwards|otherwise)\b|n't\b"
    r"|不[能要可会]|无法|必须|务必|否则|[仅只][适支能有在]|之[前后]",
    re.I,
)
_SENTENCE_END = re.compile(r"[a-z]{2}\.(?:\s|$)|。")


@dataclass(frozen=True)
class Extract:
    text: str
    spans: tuple[tuple[int, int], ...]
    """Offsets of what is shown."""
    core: str = ""
    """The likeliest stretch with all that it cannot be followed without."""


@dataclass(frozen=True)
class Extractor:
    text: str
    candidate: Candidate
    """It has the question's words, and how like the question each part of its passage is."""
    focus: Sequence[Concept] = ()
    """What a follow-up adds."""
    replies: Replies | None = None
    """What was said before that follow-up."""

    @cached_property
    def stretches(self) -> list[Stretch]:
        found = stretches_of(self.text)
        return [s for s in found if without([(s.start, s.end)], self._other_tabs)]

    @cached_property
    def _other_tabs(self) -> list[Span]:
        return [*other_tabs(self.text, self.focus)] or [
            *other_tabs(self.text, self.candidate.concepts)
        ]

    def _shown(self, start: int, end: int) -> str:
        return "".join(self.text[a:b] for a, b in without([(start, end)], self._other_tabs))

    @cached_property
    def choices(self) -> list[Stretch]:
        """Headings and a table's header only ever go with something else."""
        headers = [n for s in self.stretches for n in s.needs if n.kind is Kind.ENTRY]
        return [s for s in self.stretches if s.kind is not Kind.HEADING and s not in headers]

    def of(self, stretch: Stretch) -> str:
        return self._shown(stretch.start, stretch.end).rstrip("\n")

    def signals(self) -> list[dict[str, float]]:
        """For each choice, what tells that the answer starts there."""
        texts = [searchable_text(self.of(stretch)) for stretch in self.choices]
        words, likeness = [*map(self._shared, texts)], [*map(self._likeness, texts)]
        most, best, title = max(words) or 1, max(likeness), self.candidate.signals["title_words"]
        has_fix = any(stretch.role is Role.FIX for stretch in self.choices)
        # Words of the title are all over the passage, and so tell little of where to look.
        own = [self._shared(text, self.candidate.stored.title_terms) for text in texts]
        first_section = max(self.choices[0].section, 1)
        rows = []
        for n, stretch in enumerate(self.choices):
            opens = n == 0 or self.choices[n - 1].section != stretch.section
            is_entry = stretch.kind is Kind.ENTRY
            rows.append(
                {
                    "words": words[n] / most,
                    "entry_words": words[n] / most * is_entry,
                    "words_above": words[n - 1] / most * (n > 0 and not is_entry),
                    "likeness": 5 * (likeness[n] - best),
                    "first_under_title": title * (n == 0 and not has_fix),
                    "entry_likeness": 5 * (likeness[n] - best) * is_entry,
                    "announces": float(
                        any(stretch in s.needs for s in self.choices[n + 1 : n + 2])
                    ),
                    "opens_section": float(opens),
                    "fix": float(stretch.role is Role.FIX),
                    "opens_fix": float(opens and stretch.role is Role.FIX),
                    "cause": float(stretch.role is Role.CAUSE),
                    "problem": float(stretch.role in (Role.PROBLEM, Role.SETTING)),
                    "length": math.log(1 + min(len(texts[n]), 400) / 40),
                    "opens_cause": float(opens and stretch.role is Role.CAUSE),
                    "sentences": min(len(_SENTENCE_END.findall(texts[n])), 2) / 2,
                    "second_section": float(opens and stretch.section == first_section + 1),
                    "own_words": own[n] / (max(own) or 1),
                }
            )
        return rows

    def _shared(self, text: str, but: Iterable[str] = ()) -> float:
        terms = set(keywords(text)).difference(but)
        return sum(c.weight * c.found(terms.__contains__) for c in self.candidate.concepts)

    def _likeness(self, text: str) -> float:
        """That of the stored part which the text stands in: nothing is embedded again."""
        key, likeness = name_key(text), self.candidate.likeness
        for probe in (key, key[:_PROBE], key[-_PROBE:]):
            found = zip(self._part_keys, likeness, strict=False)
            if own := [like for part, like in found if probe in part]:
                return max(own)
        return min(likeness, default=0)

    @cached_property
    def _part_keys(self) -> list[str]:
        return [name_key(part.text) for part in self.candidate.stored.parts]

    def likeliest(self) -> list[tuple[float, Stretch]]:
        """Each choice with its chance, best first."""
        odds = (
            [math.exp(weighted(row, "extract")) for row in self.signals()] if self.choices else []
        )
        chances = zip((odd / sum(odds) for odd in odds), self.choices, strict=True)
        return sorted(chances, key=lambda pair: -pair[0])

    def extract(self, room: int) -> Extract:
        """The likeliest stretch is shown whatever its length; others while there is room."""
        whole = self._shown(0, len(self.text)).rstrip()
        if not self.choices:
            return Extract(whole, ((0, len(self.text)),), whole)
        if asked_for := self._asked_for(room):
            found = self._joined(asked_for)
            text = found.text + f" {GAP}" * found.text.endswith((":", "："))
            return Extract(text, found.spans, found.text)
        ranked = self.likeliest()
        fix = [stretch for stretch in self.choices if stretch.role is Role.FIX]
        owed = [ranked[0][1], *(fix if _size(fix) <= 2 * room else fix[:1])]
        shown = [stretch for chosen in owed for stretch in self._with_company(chosen)]
        core = self._joined(shown).text
        if len(whole) <= room:
            return Extract(whole, ((0, len(self.text)),), core)
        for chance, stretch in ranked[1:]:
            more = {*shown, *self._with_company(stretch)}
            # More prose from a section that is shown already is the least missed.
            adds_a_side = stretch.section not in {s.section for s in shown} or any(
                s.kind is not Kind.PROSE for s in more.difference(shown)
            )
            is_worth_it = chance >= _CHANCE_A_CHARACTER * _size(more.difference(shown))
            allowed = room * (_STRETCHED if adds_a_side and is_worth_it else 1)
            least = ranked[0][0] / 8 if stretch.kind is Kind.ENTRY else 0
            if chance >= max(_WORTH_SHOWING, least) and _size(more) <= allowed:
                shown = list(more)
        return replace(self._joined(shown), core=core)

    def _asked_for(self, room: int) -> list[Stretch]:
        """Of a passage that was given before: what has a follow-up's words, else what was left out."""
        if not (self.replies and self.replies.gave(self.candidate.passage)):
            return []
        terms = [set(keywords(searchable_text(self.of(stretch)))) for stretch in self.choices]
        shares = [sum(c.weight * c.found(own.__contains__) for c in self.focus) for own in terms]
        wanted = [
            s for s, share in zip(self.choices, shares, strict=True) if share > max(shares) / 2
        ]
        wanted = wanted or [s for _, s in self.likeliest() if not self.replies.hold(self.of(s))]
        shown: list[Stretch] = []
        for stretch in wanted:
            more = [*shown, *self._with_company(stretch, is_alone=True)]
            shown = more if not shown or _size(set(more)) <= room else shown
        # With its company it may be the last reply all over again.
        return wanted if set(shown).issuperset(self.choices) else shown

    @cached_property
    def _is_one_fix(self) -> bool:
        """The passage is about this very problem, so whatever it says to do is part of the answer."""
        passage, signals = self.candidate.passage, self.candidate.signals
        return passage.trust is Trust.ACCEPTED or signals["title_words"] >= _ON_THE_TITLE

    def _with_company(self, chosen: Stretch, is_alone: bool = False) -> list[Stretch]:
        """What it leads in to, every step of its procedure, its warnings and its heading."""
        section = [s for s in self.stretches if s.section == chosen.section]
        company = [chosen]
        if chosen.kind is Kind.WARNING and not is_alone:
            company += section[: section.index(chosen)][-1:]
        for stretch in section:
            if stretch.kind is not Kind.ENTRY and any(
                needed in company for needed in stretch.needs
            ):
                company.append(stretch)
        steps = [n for n, stretch in enumerate(section) if stretch.is_instruction]
        is_owed = (
            self._is_one_fix and chosen.kind is not Kind.ENTRY and chosen.role in (None, Role.FIX)
        )
        if steps and not is_alone and (is_owed or any(s.is_instruction for s in company)):
            company += section[steps[0] : steps[-1] + 1]
            company += filter(self._qualifies, section)
        for stretch in company:  # It grows: a lead-in may have one of its own.
            company += [needed for needed in stretch.needs if needed not in company]
        for above, stretch in pairwise(section):
            if stretch.kind is Kind.WARNING and above in company:
                company += [stretch, *(s for s in section if stretch in s.needs)]
        return company + [stretch for stretch in section if stretch.kind is Kind.HEADING]

    def _qualifies(self, stretch: Stretch) -> bool:
        """A warning or a condition, even one that the page does not mark as such."""
        is_remark = stretch.kind is Kind.PROSE and _size([stretch]) <= _REMARK_CHARS
        return stretch.kind is Kind.WARNING or (
            is_remark and self._is_one_fix and _RESTRICTS.search(self.of(stretch)) is not None
        )

    def _joined(self, shown: Sequence[Stretch]) -> Extract:
        spans: list[tuple[int, int]] = []
        text, last = "", None
        for stretch in sorted(set(shown), key=lambda stretch: stretch.start):
            between = self._shown(last.end, stretch.start) if last else ""
            if between.strip():
                is_list = last is not None and last.kind is stretch.kind is Kind.ENTRY
                between = "\n" if is_list else f"\n\n{GAP}\n\n"
            text += between + (
                self.of(stretch).lstrip()
                if GAP in between and stretch.kind is Kind.PROSE
                else self.of(stretch)
            )
            spans.append((stretch.start, stretch.end))
            last = stretch
        return Extract(text, tuple(spans))


def _size(stretches: Iterable[Stretch]) -> int:
    return sum(stretch.end - stretch.start for stretch in stretches)
