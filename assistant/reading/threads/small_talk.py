"""Tells a reply that offers no fix, whoever wrote it: a question back, a promise, thanks."""

import re

from assistant.text.cues import asks, specific_words
from assistant.text.sentences import clauses, is_block, sentences

_IDLE = re.compile(
    r"^(?:收到|好的?|嗯+|哦+|同问|顶|蹲|不客气|客气了?|没事|\+1|(?:ok|okay|sure|np|hi|hello|same here|me too|bump|cc)\b)\W*$"
    r"|稍等|稍后|等一?下[回再我]|^(?:我们?|这边)(?:先|来|去|在|正在|再){0,2}(?:看|查|确认|排查|复现|问|跟进|试)(?:一?下|看|查|问|试|$)"
    r"|^(?:正在|还在)(?:排查|定位|处理|看)|(?:发|贴|提供|给)(?:一?下|个|出来|我).{0,12}(?:日志|报错|截图|配置|代码|版本|log)"
    r"|(?:日志|报错|截图|配置|代码|log).{0,4}(?:发|贴)(?:一?下|出来|我|过来)|私聊|感谢.{0,3}反馈|谢谢|多谢|已(?:记录|反馈|转)"
    r"|我也(?:遇到|碰到|是|有|想)|也遇到|不太?清楚|^不知道$|(?:什么|哪个|啥)版本"
    r"|\bthanks?\b|\byou(?:'re| are) welcome|\bglad\b|\bsorry\b|\bno idea\b"
    r"|\b(?:i|we)(?:'ll| will|'m|'re| am| are) (?:\w+ ){0,2}(?:look|check|investigat|get back|follow up)"
    r"|^(?:looking into|let me (?:check|look|take|see|ask)|will (?:check|look|investigat)|on it\b)"
    r"|\b(?:i|we) (?:can|could)(?:n't|not|'t| not)? (?:reproduce|confirm)|\bsame (?:problem|issue|error)"
    r"|\b(?:share|provide|attach|post|paste|send)\b.{0,40}\b(?:logs?|repro\w*|details|version|traceback|config|example)"
    r"|^clos(?:ed|ing)\b(?! the)(?!.{0,30}\b(?:fix|implement))|\b(?:re-?open|inactivity|stale issue|as stale|duplicate of)",
    re.I,
)
_LONGEST = 600


def offers_nothing(reply: str) -> bool:
    units = sentences(reply)
    return all(map(asks, units)) or (len(reply) < _LONGEST and all(map(_is_idle, units)))


def _is_idle(sentence: str) -> bool:
    if asks(sentence):
        return True
    if is_block(sentence) or "`" in sentence:
        return False
    parts = [re.sub(r"@\S{1,40}", "", clause).strip(" .。!！~") for clause in clauses(sentence)]
    others = [part for part in parts if part and not _IDLE.search(part)]
    return not others or (len(others) < len(parts) and not any(map(_says_something, others)))


def _says_something(clause: str) -> bool:
    return bool(
        specific_words(clause) or re.match(r"(?i:yes|no)\b|是的|可以|不[行能可]|支持", clause)
    )
