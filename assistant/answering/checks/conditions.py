"""A source says things under a condition, a heading, a tab or in a table's row. So must the answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from assistant.answering.checks.flips import is_negated
from assistant.answering.checks.wording import Wording
from assistant.text.cues import instructs, specific_words
from assistant.text.labels import STEP, role_of_label
from assistant.text.literals import Kind, literals
from assistant.text.markup import FENCE, INLINE_CODE, fenced_lines, plain
from assistant.text.sentences import clauses, is_block, line_sentences
from assistant.text.tokens import content_words, share_in

_BINDS = re.compile(
    r"\b(?:only (?:if|when|on|for|in|with|after|once)|if|unless|provided|as long as)\b[^,;:]*"
    r"|(?:如果|若(?!干)|假如|要是|只有|除非|[仅只](?:在|当|限|适用|针对|对))[^,;:。]*|[^,;:。]+(?:的话|[时下后]才)",
    re.I,
)
_SETS_THE_SCENE = re.compile(
    r"^(?:(?:but|and|however) )?(?:on|for|in(?! order)|with|under|when|from|since|before)\b[^,;:]*(?=[,:])"
    r"|\b(?:on|for|when|under|with) [^,;:]*$"
    r"|^(?:[在当对]于?[^,;:。]{1,30}?(?:[上下中里时]|(?=[,:]))|[^,;:。]{1,30}?(?:时|环境下?|系统[上下]?|用户|平台上?|[上下](?=[,用请把执运安])))",
    re.I,
)
_LIMITS_THE_LAST = re.compile(
    r"\W*(?:(?:warning|note(?: that)?|caution|注意|警告)\W+)?(?:(?:do|run|use) )?(?:only\b|this\b|it\b|[仅只此该这])",
    re.I,
)
_ONLY = re.compile(
    r"(?:\bonly\b|仅|只(?=[在有能适对限]))[^,;.]+|\b(?:on|in|for) [^,;]{1,80} only\b", re.I
)
_LABEL = re.compile(r"(?:#{1,6} (.+)|( *)- ([^`|]{1,80}):)")
_RULE_ROW = re.compile(r"[\s|:-]+")
_KEPT = 0.5
_LABEL_WORDS = 3
_SAME_WORDS = 0.75


@dataclass(frozen=True)
class Condition:
    text: str
    is_binding: bool
    """It is owed wherever it stands. Any other only beside a rival, as "on Linux" is."""
    is_label: bool = False
    """A heading or a tab's name."""

    @property
    def is_exception(self) -> bool:
        return is_negated(self.text) != bool(re.match("(?i)unless|除非", self.text))

    @cached_property
    def words(self) -> set[str]:
        return specific_words(self.text) - content_words("only unless provided 只有 仅 除非")


@dataclass(frozen=True)
class Fact:
    """One thing that a source says, without its conditions."""

    body: Wording
    conditions: tuple[Condition, ...]


def conditions_in(sentence: str) -> list[Condition]:
    shielded = INLINE_CODE.sub(lambda code: "`" * len(code[0]), sentence).rstrip(".。 ")
    for pattern in (_BINDS, _SETS_THE_SCENE):
        if found := [sentence[m.start() : m.end()] for m in pattern.finditer(shielded)]:
            return [Condition(_before_the_order(text), pattern is _BINDS) for text in found]
    return []


def _before_the_order(condition: str) -> str:
    """Chinese often has no comma there."""
    return re.split(r"就|则|才|请|(?<=时)|\bthen\b", condition)[0] or condition


@lru_cache(maxsize=32)
def facts_of(text: str) -> list[Fact]:
    facts: list[Fact] = []
    heading: tuple[Condition, ...] = ()
    tab: tuple[int, tuple[Condition, ...]] = (0, ())
    lead_in: tuple[Condition, ...] = ()
    lines = text.split("\n")
    for line, is_code in zip(lines, fenced_lines(lines), strict=True):
        if line.strip() and len(line) - len(line.lstrip()) <= tab[0]:
            tab = (0, ())
        if is_code and not FENCE.match(line):
            facts.append(Fact(Wording(line), (*heading, *tab[1], *lead_in)))
        elif is_code or not line.strip():
            continue
        elif (label := _LABEL.fullmatch(line.rstrip())) and label[1]:
            is_part = role_of_label(label[1]) or STEP.match(label[1])
            heading, lead_in = () if is_part else (Condition(label[1], False, True),), ()
        elif label:
            tab, lead_in = (len(label[2]), (Condition(label[3], False, True),)), ()
        else:
            is_item = line.lstrip()[:2] in ("- ", "* ") or line.lstrip()[:1].isdigit()
            for sentence in _halves(line):
                own = tuple(conditions_in(sentence))
                if facts and _LIMITS_THE_LAST.match(sentence) and (only := _ONLY.search(sentence)):
                    last = facts.pop()
                    facts.append(Fact(last.body, (*last.conditions, Condition(only[0], True))))
                body = sentence
                for condition in own:
                    body = body.replace(condition.text, " ", 1)
                # "Do A, and B if C": a condition inside a later clause is that clause's alone.
                head, _, tail = sentence.rpartition(", ")
                if own and head and tail.find(own[0].text) > 3 and "`" not in tail:
                    facts.append(Fact(Wording(head), (*heading, *tab[1])))
                facts.append(Fact(Wording(body), (*heading, *tab[1], *lead_in * is_item, *own)))
                lead_in = lead_in if is_item else own * sentence.endswith(":")
    return facts


def _halves(line: str) -> Iterator[str]:
    for sentence in line_sentences(line):
        yield from filter(
            None,
            (
                half.strip(" >")
                for half in re.split(r";(?=[^`]*(?:`[^`]*`[^`]*)*$)", sentence[:2000])
            ),
        )


def check_conditions(statement: str, source: Wording, question: Wording, beside: str) -> str | None:
    """`beside` is what the answer says around the statement, which may give its condition."""
    facts, own = facts_of(source.text), Wording(statement)
    parts = [own.text] if is_block(statement) else [p for h in _halves(own.text) for p in _cases(h)]
    found = (_lost_condition(part, facts, question, Wording(beside)) for part in parts)
    return _mixed_rows(parts, source, question) or next(filter(None, found), None)


def _cases(sentence: str) -> list[str]:
    """ "A on Linux and B on macOS" is two statements."""
    for joint in (
        r", (?:and |but |while )?| (?:and|but|while) ",
        r",? (?:and|but|while|whereas) |, ?而",
    ):
        parts = re.split(joint, sentence)
        if len(parts) > 1 and all(_anchors(part) and conditions_in(part) for part in parts):
            return parts
    return [sentence]


def _lost_condition(
    part: str, facts: Sequence[Fact], question: Wording, beside: Wording
) -> str | None:
    body = part
    for condition in [] if is_block(part) else conditions_in(part):
        body = body.replace(condition.text, " ", 1)
    holders = _holders(body, facts)
    rivals = [
        fact for fact in facts if holders and fact not in holders and _is_rival(fact, holders[0])
    ]
    reasons = [_why_not(fact, rivals, Wording(part), beside, question) for fact in holders]
    return reasons[0] if reasons and all(reasons) else None


def _anchors(text: str) -> set[str]:
    own = Wording(text)
    return {
        item.text
        for item in literals(own.text)
        if item.kind not in (Kind.NAME, Kind.CODE, Kind.COMMAND)
    }


def _holders(body: str, facts: Sequence[Fact]) -> list[Fact]:
    """The facts that the statement tells again: by its commands and values, else by its words."""
    own = Wording("\n".join(line for line in body.split("\n") if not FENCE.match(line)))
    code = (
        own.code_lines
        if is_block(body)
        else [i.text for i in literals(own.text) if i.kind in (Kind.CODE, Kind.COMMAND)]
    )
    anchors, words = _anchors(own.text), content_words(own.text)
    if not (code or anchors or any(map(instructs, own.clauses))):
        return []

    def merit(fact: Fact) -> float:
        lines = "\n".join(fact.body.code_lines)
        held = sum(
            re.search(rf"(?<![\w-]){re.escape(text)}(?![\w-])", lines, re.A) is not None
            for text in code
        )
        if code or anchors:
            return held + len(anchors & fact.body.forms)
        theirs = content_words(fact.body.text)
        if len(theirs) > 1 and share_in(words, theirs) >= _SAME_WORDS:
            return 1
        # An order may be told again at more length, with names where the source has "it".
        is_bound = any(condition.is_binding for condition in fact.conditions)
        return 0.5 * (is_bound and len(theirs) > 1 and share_in(theirs, words) > _KEPT)

    merits = [*map(merit, facts)]
    best = max(merits, default=0)
    return [
        fact for fact, own_merit in zip(facts, merits, strict=True) if best and own_merit == best
    ]


def _is_rival(other: Fact, fact: Fact) -> bool:
    """It says something of the same kind under another condition."""
    if not (other.conditions and fact.conditions) or other.conditions == fact.conditions:
        return False
    is_parallel = not content_words(other.body.text).isdisjoint(content_words(fact.body.text))
    return is_parallel or any(c.is_label and c not in fact.conditions for c in other.conditions)


def _why_not(
    fact: Fact, rivals: Sequence[Fact], own: Wording, beside: Wording, question: Wording
) -> str | None:
    stated = [] if is_block(own.text) else conditions_in(own.text)
    others = {c for rival in rivals for c in rival.conditions if c not in fact.conditions}

    def named(condition: Condition, rival: Condition, told: Wording) -> float:
        return share_in(condition.words - rival.words - fact.body.terms, told.meanings)

    for condition in (c for c in fact.conditions if c.words):
        for told in (own, question):
            if any(
                named(c, condition, told) > max(named(condition, c, told), _KEPT) for c in others
            ):
                if share_in(condition.words, own.meanings) < 1:
                    return f"the source says this of “{condition.text[:80]}”"
            elif share_in(condition.words, told.meanings) >= _KEPT:
                break
        alike = (c for c in stated if share_in(condition.words, Wording(c.text).meanings) >= _KEPT)
        if any(c.is_exception != condition.is_exception for c in alike):
            return f"it turns around the condition “{condition.text[:80]}”"
        is_owed = condition.is_binding or (bool(others) and len(condition.words) <= _LABEL_WORDS)
        told_anywhere = own.meanings | beside.meanings | question.meanings
        telling = condition.words.difference(*(c.words for c in others)) or condition.words
        # One in other words, or in the other language, is left to the inference model.
        if is_owed and not stated and share_in(telling, told_anywhere) < _KEPT:
            return f"it leaves out the condition “{condition.text[:80]}”"
    return None


def _mixed_rows(parts: Sequence[str], source: Wording, question: Wording) -> str | None:
    """Values of different columns must come from one row. The question may name the row."""
    for rows in _tables(source.text):
        for said in map(Wording, parts):
            named = [{n for n, cell in enumerate(row) if _names(said, cell)} for row in rows]
            columns = set().union(*named)
            if columns and 0 not in columns and any(_names(question, row[0]) for row in rows):
                named = [
                    own for own, row in zip(named, rows, strict=True) if _names(question, row[0])
                ]
            if columns and columns not in named:
                return "no row of the source's table has these together"
    return None


def _names(said: Wording, cell: str) -> bool:
    """Only a short cell is a value. A longer one is prose, and is checked as prose."""
    words = content_words(cell)
    return 0 < len(words) <= 3 and len(clauses(cell)) == 1 and words <= content_words(said.text)


def _tables(text: str) -> Iterator[list[list[str]]]:
    for table in re.findall(r"(?m)(?:^ *\|.*\n?){3,}", text):
        lines = [line for line in table.strip().split("\n")[1:] if not _RULE_ROW.fullmatch(line)]
        yield [[plain(cell) for cell in line.strip(" |").split("|")] for line in lines]
