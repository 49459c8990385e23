"""Reads the asker's return to a thread: which reply worked, and which did not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from assistant.reading.threads.posts import Post
from assistant.text.cues import asks, specific_words
from assistant.text.language import normalize
from assistant.text.sentences import clauses, sentences
from assistant.text.tokens import keywords

_TROUBLE_GONE = re.compile(
    r"不再\w{0,4}|不[报崩卡涨]\w{0,2}了|没(?:有)?(?:问题|毛病)|没再\w{0,4}|没错|不错|(?:报错|错误|问题)(?:就|也|都)?(?:没了|消失)"
    r"|no (?:more|longer) \w+|(?:error|crash|problem)s? (?:is |are |has )?(?:gone|went away|disappeared)"
    r"|not (?:one|a single) \w+|without (?:any )?(?:errors?|problems?|issues?)"
)
_FAILED = re.compile(
    r"不[行对好管起存生支认适识能了是]|没[用有找效啥什变反作成这那加注]|无效|无法|还是|仍然|依然|依旧|照样|照旧"
    r"|报错|失败|找不到|查无|白搭|白费|瞎|编的|胡|错的|更[慢糟差]|崩|压根|根本|忽略|[也又][爆报挂卡]|error|exception"
    r"|n't\b|\b(?:not|no|never|nothing|none|neither|nor|cannot|still|fail\w*|ignor\w+|useless|wrong"
    r"|unknown|unrecogni\w+|invalid|crash\w*|worse|broke\w*|made up|bogus|reject\w*|throws?|threw"
    r"|raises?|only once|(?:hangs?|back) again|unfortunately|(?:^|(?<=the ))same (?!as\b|thing worked)\w+)\b"
    r"|(?<!thanks)(?<!thank you)(?<!works)(?<!working) again\W*$"
)
_WORKED = re.compile(
    r"管用|有效|有用|好使|可行|奏效|生效|靠谱|正解|解决|搞定|成功|正常|好了|可以了|行了|通了|过了|对的|说得对|对了"
    r"|跑起来|出来了|就好|ok了|采纳|\b(?:work(?:s|ed|ing)|fix(?:ed|es)|solve[ds]|resolved|did (?:it|the (?:trick|job))"
    r"|(?:was|is|had it|got it) (?:right|correct)|(?:was|is) (?:it|the (?:fix|answer|one|solution|key|cause))"
    r"|nailed|spot on|got me|helped|cured|sorted|success\w*|succeed\w*|all good"
    r"|(?:fine|cleanly|correctly|properly|(?:open|load|run|build|start|compile|passe)s) now)\b"
)
# What follows such a word is a plan, a wish or a false start, not a result.
_NOT_A_RESULT = re.compile(
    r"试试|待会|回头|明天|稍后|还没试|没试|如果|以为|希望|但愿|谁有|有没有|看起来|好像|一开始|刚开始"
    r"|\b(?:will|going to|i'll|if|haven't tried|let me|hop\w+|maybe|wish|thought|seem\w*|anyone|at first)\b"
)
_STILL_OPEN = re.compile(
    r"[没未](?:有|能)?(?:解决|搞定)|都不行|都没用|继续求|还有(?:别的|其他)"
    r"|\b(?:still (?:stuck|open|broken|looking)|unsolved|unresolved|none of|any other|no luck so far)\b"
)
_FOLLOWED = re.compile(
    r"[照按听依]|用了|结帖|结贴|\b(?:went (?:with|back to)|followed|following|did what|start\w* with|ended up|closing)\b"
)
# What people call a kind of fix, and how that kind looks in a reply.
_KINDS_OF_FIX = (
    (re.compile(r"环境变量|\benv(?:ironment)? ?var"), re.compile(r"\b[A-Z]+_[A-Za-z_]+=")),
    (
        re.compile(r"升级|降级|回退|\b(?:upgrad|downgrad)"),
        re.compile(r"升[级到]|降级|回退|==\d|(?i:upgrad|downgrad)"),
    ),
)
# Praise that names no reply may be about something else altogether.
_ANOTHER_CAUSE = re.compile(
    r"自己|算了|never ?mind|但|不过|其实|原来|[之以]前|只有?一次"
    r"|\b(?:but|however|actually|instead|unfortunately|before|used to|once|my own|myself)\b"
)
_QUOTED_LINE = re.compile(r"^>+ ?(.*)$", re.M)
_OWN_FIX = re.compile(
    r"自己(?:解决|搞定|找到|查到|发现)|(?:最后|后来|最终)我?(?:发现|是|通过|把|改)|找到原因|原来是|是我.{0,15}(?:不对|[写配搞弄]错|忘|没)"
    r"|\b(?:myself|my own|figured it out|turn(?:s|ed) out|in the end i|i ended up|found the (?:cause|fix))\b"
)
_NUMERALS = {
    word: number
    for words in ("一 二 三 四 五 六 七 八 九", "first second third fourth fifth sixth")
    for number, word in enumerate(words.split(), 1)
}
_ORDINAL = re.compile(
    r"第([一二三四五六七八九]|\d)[个条位种]|\b(first|second|third|fourth|fifth|sixth) "
    r"(?:one|reply|answer|suggestion|response|post|tip|idea)\b"
)
_FLOOR = re.compile(r"(?:#|\b(?:reply|answer|post) )(\d{1,3})\b|([一二三四五六七八九]|\d{1,3}) ?楼")
_PLACES = (
    (re.compile(r"沙发|最(?:早|上面|前面)|头一?[个条]|\b(?:top|earliest) (?:one|reply|answer)"), 0),
    (re.compile(r"板凳"), 1),
    (
        re.compile(
            r"楼上(?!几|各|两|们)|上一[条楼个]|最后(?:一|那)[个条位]?|最下面"
            r"|\b(?:(?:right|just|directly) (?:above|before)|(?:one|reply|answer|post|comment) above"
            r"|(?:last|previous|latest|final) (?:one|reply|answer|post|comment|suggestion))\b"
        ),
        -1,
    ),
)
_TAKES_BACK = re.compile(r"(?:it|then|that|still)\b|还是|仍然|后来|结果|又")
_TRIED = re.compile(
    r"还是|仍然|依然|不行|没用|不管用|没效|试[了过]|[也又][爆报挂卡崩]"
    r"|\b(?:still|again|same|tried|did(?:n't| not) (?:work|help)|no luck)\b"
)
_TURN = re.compile(r"\b(?:but|while|whereas|however)\b|但是?|不过|倒是|反而")


@dataclass(frozen=True)
class _Statement:
    replies: set[int]
    worked: bool | None
    by_name: bool
    """The reply is named by its author, number or place, not guessed from its words."""


def verdicts(follow_up: str, question: str, replies: Sequence[Post]) -> dict[int, bool]:
    """By position in `replies`: True for one that worked, False for one that did not."""
    text = normalize(_QUOTED_LINE.sub("", follow_up)).lower()
    said = [
        statement
        for sentence in sentences(text)
        if not asks(sentence)
        for statement in _statements(sentence, question, replies)
    ]
    found: dict[int, bool] = {}
    for by_name in (False, True):
        judged = [
            (n, s.worked)
            for s in said
            if s.by_name == by_name and s.worked is not None
            for n in s.replies
        ]
        found |= {n: (n, False) not in judged for n, _ in judged}
    praised = [
        text.rfind(part)
        for part in sentences(text)
        if any(s.worked for s in _statements(part, question, replies))
    ]
    if _STILL_OPEN.search(text, max([0, *praised])):
        return {n: False for n, worked in found.items() if not worked}
    if any(found.values()) or reports_own_fix(follow_up):
        return found
    # No reply is praised in so many words. One may still be left, or be the one they followed.
    unplaced = {s.worked for s in said if not s.replies} - {None}
    left = set(range(len(replies))) - found.keys()
    followed = {n for s in said if s.by_name for n in s.replies} - found.keys()
    quoted = " ".join(" ".join(_QUOTED_LINE.findall(follow_up)).split())
    if quoted and (
        holders := {n for n in left if " ".join(replies[n].excerpt.text.split())[:40] in quoted}
    ):
        left = holders
    if _ANOTHER_CAUSE.search(text) and not found:
        unplaced.discard(True)
    if len(left) == 1 and len(unplaced) == 1:
        found[left.pop()] = True in unplaced
    elif len(followed) == 1 and found and _FOLLOWED.search(text) and False not in unplaced:
        found[followed.pop()] = True
    return found


def is_feedback(message: str, worked: bool | None = None) -> bool:
    """Whether a chat message tells how a suggestion turned out; with `worked`, that it did so."""
    text = normalize(message[:400]).lower()
    said = [clause for unit in sentences(text) if not asks(unit) for clause in clauses(unit)]
    failed = any(_outcome(clause) is False and _TRIED.search(clause) for clause in said)
    succeeded = not failed and any(_outcome(c) and not _NOT_A_RESULT.search(c) for c in said)
    return {None: failed or succeeded, True: succeeded, False: failed}[worked]


def reports_own_fix(follow_up: str) -> bool:
    text = normalize(follow_up).lower()
    succeeded = _WORKED.search(text) or _TROUBLE_GONE.search(text)
    return bool(_OWN_FIX.search(text) and succeeded) and len(specific_words(text)) > 3


def _statements(sentence: str, question: str, replies: Sequence[Post]) -> list[_Statement]:
    """Which replies each stretch of a sentence is about, and what it says of them.

    "Tried user2's flag, no luck" names a reply in one clause and judges it in the next.
    """
    statements: list[_Statement] = []
    named: set[int] = set()
    by_name = False
    for side in _TURN.split(sentence):
        is_result = True
        for clause in clauses(side):
            is_result = is_result and not _NOT_A_RESULT.search(clause)
            if pointed := _pointed_at(clause, replies):
                named, by_name = pointed, True
            elif not named:
                named, by_name = _described(clause, question, replies), False
            worked = _outcome(clause)
            if not named and worked is False and statements and _TAKES_BACK.match(clause):
                named, by_name = statements[-1].replies, statements[-1].by_name
            if is_result or (worked is False and not _NOT_A_RESULT.search(clause)):
                statements.append(_Statement(named, worked, by_name))
                named = named if worked is None else set()
    return statements


def _outcome(clause: str) -> bool | None:
    rest = _TROUBLE_GONE.sub(" ", clause)
    if _FAILED.search(rest):
        return False
    return True if rest != clause or _WORKED.search(clause) else None


def _pointed_at(clause: str, replies: Sequence[Post]) -> set[int]:
    """Replies named by their author, number or place."""
    named = set()
    for position, reply in enumerate(replies):
        author = reply.header.author.lower()
        names = [
            re.escape(name)
            for name in {author, *author.split()}
            if len(name) > 2 or not name.isascii()
        ]
        if names and re.search(rf"(?<![a-z0-9])(?:{'|'.join(names)})(?![a-z0-9])", clause):
            named.add(position)
    floors = {reply.header.floor: position for position, reply in enumerate(replies)}
    for match in _FLOOR.finditer(clause):
        floor = _number(match[1] or match[2])
        # Where the page shows no numbers, the question is the first floor.
        named.add(floors.get(floor, -1) if floors.keys() != {None} else floor - 2)
    named |= {_number(match[1] or match[2]) - 1 for match in _ORDINAL.finditer(clause)}
    if replies and not named:
        named = {
            place if place >= 0 else len(replies) - 1
            for cue, place in _PLACES
            if cue.search(clause)
        }
    return named & set(range(len(replies)))


def _number(word: str) -> int:
    return _NUMERALS.get(word) or int(word)


# Every clause of a follow-up is held against the same question and replies.
_asked_about = lru_cache(maxsize=4)(specific_words)


@lru_cache(maxsize=64)
def _vocabulary(reply: str) -> frozenset[str]:
    return frozenset(keywords(reply))


def _described(clause: str, question: str, replies: Sequence[Post]) -> set[int]:
    """The one reply that alone uses the words of this clause."""
    for called, looks in _KINDS_OF_FIX:
        if called.search(clause):
            such = {n for n, reply in enumerate(replies) if looks.search(reply.excerpt.text)}
            if len(such) == 1:
                return such
    said = specific_words(_FAILED.sub(" ", _WORKED.sub(" ", clause))) - _asked_about(question)
    vocabularies = [_vocabulary(reply.excerpt.text) for reply in replies]
    owners = [[n for n, words in enumerate(vocabularies) if word in words] for word in said]
    alone = {positions[0] for positions in owners if len(positions) == 1}
    return alone if len(alone) == 1 else set()
