"""A sentence can use all of its source's words and still say the opposite."""

import re
from itertools import permutations

from assistant.answering.checks.order import check_order
from assistant.answering.checks.wording import Wording
from assistant.text.cues import NEGATION
from assistant.text.language import has_han
from assistant.text.literals import Kind, literals
from assistant.text.markup import INLINE_CODE
from assistant.text.opposites import ALTERNATIVES
from assistant.text.sentences import clauses
from assistant.text.tokens import content_words, keywords, share_in

_YES = re.compile(r"(?:yes|sure|是的|可以的?|支持的?|有的)[.。!]?", re.I)
_NO = re.compile(r"(?:no|不是的?|不可以|不行|不能|不支持|没有)[.。!]?", re.I)
_HARMFUL = re.compile(
    r"`? ?(?:\(\))?`? ?(?:(?:will|would|may|can) )?(?:(?:break|crash|corrupt|destroy|fail)(?:e?s)?\b"
    r"|does(?: not|n't) (?:work|help)"
    r"|is (?:deprecated|broken|wrong|unsafe|dangerous|useless)|会导致|会[崩报破损]|不行|没用|无效|已[废弃])",
    re.I,
)
_FORBIDS = re.compile(
    r"(?:\b(?:do not|don't|never|avoid|instead of)|不要|不能|别|禁止|避免) ?"
    r"(?:(?:us|runn?|pass|sett?|call|add)(?:e|ing)? |使?用|执行|运行|加)? ?`?$",
    re.I,
)
_URGES = re.compile(
    r"(?:\b(?:use|run|pass|set|call|add|try|enable)|使?用|执行|运行|加上?|设置|调用) ?`?$", re.I
)
_MODALS = content_words("先 得 必须 务必 must need first")
_IMPLIED_NEGATION = re.compile(r"缺|\b(?:missing|lack\w*|absent|fail\w*)\b", re.I)
_SUPPOSES = re.compile(r"\b(?:if|when|unless|whether)\b|如果|若|是否", re.I)
_AIM = re.compile(r"(?:to |为了|如?要|想要?)[^,，]{1,12}", re.I)
_SAME_STATEMENT = 0.65
_PHRASE_WORDS = 3


def is_negated(clause: str) -> bool:
    return len(NEGATION.findall(INLINE_CODE.sub(" ", clause))) % 2 == 1


def check_flips(sentence: str, source: Wording) -> str | None:
    own = Wording(sentence)
    if _YES.fullmatch(own.text) and source.clauses and is_negated(source.clauses[0]):
        return f"it says yes where the source says “{source.clauses[0][:80]}”"
    for clause in own.clauses:
        reason = _flipped_negation(clause, source) or _denied_phrase(clause, source)
        if reason := reason or _flipped_choice(clause, source):
            return reason
    reason = _warned_against(own.text, source) or _opposite_aim(own.text, source)
    return reason or check_order(sentence, source)


def states_an_aim(sentence: str) -> bool:
    return _AIM.match(sentence) is not None


def _opposite_aim(sentence: str, source: Wording) -> str | None:
    """ "To turn it off, enable it": the asker's aim, joined to the source's step for the reverse."""
    if not (aim := _AIM.match(sentence)):
        return None
    for one, other in (pair for row in ALTERNATIVES for pair in permutations(row, 2)):
        wanted = one.search(aim[0])
        if wanted and (step := other.search(source.text)) and not one.search(source.text):
            return f"the source tells how to “{step[0]}”, not how to “{wanted[0]}”"
    return None


def is_yes_or_no(sentence: str) -> bool:
    return bool(_YES.fullmatch(sentence) or _NO.fullmatch(sentence))


def check_yes_or_no(sentence: str, source: Wording, question: Wording) -> str | None:
    """The source says it outright, or says what was asked with or without a "not"."""
    opening, *others = Wording(sentence).clauses or [""]
    own = [opening, *[", ".join(others)] * bool(others)]
    if not is_yes_or_no(opening):
        return None
    is_no = bool(_NO.fullmatch(own[0]))
    said = [clause for clause in source.clauses if is_yes_or_no(clause)]
    asked = [clause for clause in question.clauses if clause.endswith("?")] or question.clauses
    if own[1:] and share_in(_gist(own[1]), question.meanings) >= 0.5:
        said = own[1:]  # It answers in full, and that part is checked like any other.
    said = said or [own for text in asked[-3:] for own in _counterparts(text, source, 0.5)]
    if any(is_negated(clause) == is_no for clause in said) or (own[1:] and not said):
        return None
    told = f"says “{said[0][:80]}”" if said else "does not"
    return f"it says {'no' if is_no else 'yes'} where the source {told}"


def _gist(clause: str) -> set[str]:
    return content_words(NEGATION.sub(" ", clause)) - _MODALS


def _counterparts(clause: str, source: Wording, least: float) -> list[str]:
    """The source's clauses that are most like this one, if any is like enough."""
    words = _gist(clause)

    def translated(other: str) -> set[str]:
        return Wording(other).meanings if has_han(other) != has_han(clause) else set()

    shares = (
        [(share_in(words, _gist(other) | translated(other)), other) for other in source.clauses]
        if words
        else []
    )
    best = max((share for share, _ in shares), default=0)
    return [other for share, other in shares if share == best] if best >= least else []


def _denied_phrase(clause: str, source: Wording) -> str | None:
    """The source's own words after a "not". A long tail would hide that from a count of words."""
    negation = NEGATION.search(clause)
    if not negation or not is_negated(clause) or _SUPPOSES.search(clause[: negation.start()]):
        return None
    phrase = keywords(clause[negation.end() :])[:_PHRASE_WORDS]
    if len(phrase) < _PHRASE_WORDS:
        return None
    holders = [other for other in source.clauses if " ".join(phrase) in " ".join(keywords(other))]
    if holders and not any(NEGATION.search(o) or _IMPLIED_NEGATION.search(o) for o in holders):
        return f"it turns around the source's “{holders[0][:80]}”"
    return None


def _flipped_negation(clause: str, source: Wording) -> str | None:
    alike = _counterparts(clause, source, _SAME_STATEMENT)
    if len(_gist(clause)) == 1:
        alike = [other for other in alike if _gist(other) == _gist(clause)]
    for other in alike:
        before, copied, _ = other.lower().partition(clause.lower().rstrip(".。"))
        if copied and not is_negated(before):
            return None
    if alike and all(_denies(clause, other) or _denies(other, clause) for other in alike):
        return f"it turns around the source's “{alike[0][:80]}”"
    return None


def _denies(clause: str, other: str) -> bool:
    """Whether `clause` negates something that `other` says with no negation at all."""
    negation = NEGATION.search(INLINE_CODE.sub(lambda code: "x" * len(code[0]), clause))
    if (
        negation is None
        or is_negated(other)
        or not is_negated(clause)
        or _IMPLIED_NEGATION.search(other)
    ):
        return False
    if re.search(r"[低高大小少多早晚]于|\b(?:than|below|above)\b", clause):
        return False  # "Not below" is "at least".
    governed = keywords(clause[negation.end() :])[:2] or keywords(clause)[-1:]
    return not Wording(other).meanings.isdisjoint(governed) and "为什么" not in clause


def _flipped_choice(clause: str, source: Wording) -> str | None:
    for row in ALTERNATIVES:
        said = [match for pattern in row if (match := pattern.search(clause))]
        if len(said) != 1:
            continue
        bare = said[0].re.sub(" ", clause)
        named = {literal.text for literal in literals(bare) if literal.kind is not Kind.NUMBER}
        about = _counterparts(bare, source, 0.5) or [
            other for other in source.sentences if any(name in other for name in named)
        ]
        if not about and len(source.clauses) <= 8 and len(row) > 2:
            about = source.clauses  # A short reply gives one unit, whatever it is said of.
        text = "\n".join(about)
        other = next(
            filter(None, (pattern.search(text) for pattern in row if pattern is not said[0].re)),
            None,
        )
        if other and not said[0].re.search(text):
            theirs = next(
                part
                for line in about
                for part in clauses(line) or [line]
                if other[0] in part or part == line
            )
            if is_negated(clause) == is_negated(theirs):
                return f"it says “{said[0][0]}” where the source says “{other[0]}”"
    return None


def _warned_against(text: str, source: Wording) -> str | None:
    """A literal stands in the source, but only as the thing not to do."""
    for item in literals(text):
        before = re.split(r"[,;。]", text[: item.start])[-1]
        if not _URGES.search(before) or is_negated(before):
            continue
        places = list(re.finditer(rf"(?<![\w-]){re.escape(item.text)}(?![\w-])", source.text, re.A))
        if places and all(
            _HARMFUL.match(source.text, m.end())
            or _FORBIDS.search(source.text[max(m.start() - 30, 0) : m.start()])
            for m in places
        ):
            return f"the source warns against `{item.text}`"
    return None
