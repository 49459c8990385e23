"""Tells a reply that offers a fix from a maintainer's other talk: requests, promises, triage."""

import re

from assistant.text.cues import asks, instructs, specific_words
from assistant.text.literals import Kind, literals
from assistant.text.sentences import clauses, is_block, sentences

# A sentence that asks for something is no fix, whatever command it names.
_REQUEST = re.compile(
    r"(?:发|贴|提供|给)(?:一?下|个|出来|我).{0,12}(?:日志|报错|截图|配置|代码|版本|log|id)|[发贴](?:我|给我|出来|过来|一?下|到群)"
    r"|私聊|(?:什么|哪个|啥)版本|^哪[个台些]|多少$|提个?(?:工单|issue)"
    r"|\b(?:share|provide|attach|post|paste|send|tell|show)\b.{0,40}\b(?:logs?|repro\w*|details|version|traceback"
    r"|config|example|output|result|here)\b"
    r"|\b(?:open|file|create) (?:an?|another) (?:new |separate )?(?:issue|ticket|topic)",
    re.I,
)
_STATUS = re.compile(
    r"稍等|稍后|晚点|回头|(?:后|会儿?)再?[看回]$|"
    r"等一?下[回再我]|(?:我们?|这边)(?:先|来|去|在|再){0,2}(?:看|查|确认|排查|问|跟进|试)(?:一?下|看|查|问|试|$)"
    r"|(?:正在|还在|已经?在)(?:排查|定位|处理|看|修|查|跟进)|复现|已经?(?:记录|反馈|转)|有结[论果]|[得要去]找.{0,10}(?:同学|同事|团队|组)"
    r"|我也(?:遇到|碰到|是|有|想)|也遇到|不太?清楚|^不知道$|别听|^(?:这个?|楼上|上面)?说?的?不对$"
    r"|\b(?:i|we)(?:'ll| will|'m|'re| am| are) (?:\w+ ){0,2}(?:look|check|investigat|get back|follow up|work|aware|track)"
    r"|\b(?:look(?:ing)? into|tak\w+ a look|let me \w+|will (?:check|look|investigat)\w*|on it"
    r"|no idea|not sure|reproduce[ds]?)\b"
    r"|\bsame (?:problem|issue|error|here)|\b(?:filed|track(?:ed|ing)? (?:this|in|it)|assign\w+|triag\w+|cc)\b"
    r"|\b(?:a|known) bug\b"
    r"|\bclos(?:ed|ing)\b(?! the (?!issue|topic|thread))"
    r"|\b(?:re-?open|inactivity|as stale|duplicate of|(?:prs?|contributions?) (?:are )?welcome)"
    r"|\bmov(?:ed|ing) (?:this|it|your)\b|\bnot (?:right|correct)\b|\bdon't do (?:that|this)",
    re.I,
)
_COURTESY = re.compile(
    r"^(?:收到|好的?|嗯+|哦+|同问|顶|蹲|不客气|客气了?|没事|\+1|ok|okay|sure|np|hi|hello|great|nice|me too|bump)\W*$"
    r"|感谢|谢谢|多谢|抱歉|欢迎|\b(?:thanks?|welcome|glad|sorry|good catch)\b",
    re.I,
)
_ANSWERS = re.compile(
    r"可以|不[行能可]|支持|因为|由于|原因|导致|修复|试试|建议|就[行好]"
    r"|\b(?:because|caused by|due to|fixed|released|supported|workaround|try|should|need)\b",
    re.I,
)
_YES_OR_NO = re.compile(r"是的|对的?$|(?:yes|no)\b", re.I)
# With no fix in it, what writers say of themselves is news of their day, not an answer.
_ABOUT_THE_WRITER = re.compile(r"(?:哈+)?我(?!们?(?:平台|默认|的))|(?:i|we)\b", re.I)
# Not every identifier: a maintainer's passing remark names a job or a host too.
_PARTS_OF_A_FIX = (Kind.CODE, Kind.COMMAND, Kind.FLAG, Kind.PATH, Kind.VERSION)
_JUDGED_CHARS = 3000


def names_a_fix(reply: str) -> bool:
    """It has a step, a command, or a cause, even if put as a question."""
    return any(map(_names_a_fix, sentences(reply[:_JUDGED_CHARS])))


def offers_nothing(reply: str) -> bool:
    """Plain prose counts as an answer, unless it is courtesy, or about the case or its writer."""
    stated = [unit for unit in sentences(reply[:_JUDGED_CHARS]) if not asks(unit)]
    if any(map(_names_a_fix, stated)):
        return False
    parts = [part for unit in stated for part in _parts(unit)]
    if any(_REQUEST.search(part) or _STATUS.search(part) for part in parts):
        return True
    if any(map(_YES_OR_NO.match, parts)):
        return False
    if any(map(_ABOUT_THE_WRITER.match, parts)):
        return True
    rest = [part for part in parts if not _COURTESY.search(part)]
    return not rest or (len(rest) < len(parts) and not any(map(specific_words, rest)))


def is_an_offer(reply: str) -> bool:
    """Something that the asker could try."""
    return names_a_fix(reply) or not offers_nothing(reply)


def _parts(sentence: str) -> list[str]:
    parts = (
        re.sub(r"@\S{1,40}|:\w{1,30}:", "", clause).strip(" .。!！~")
        for clause in clauses(sentence)
    )
    return [part for part in parts if part]


def _names_a_fix(sentence: str) -> bool:
    if is_block(sentence):
        return True
    return any(
        instructs(part)
        or _ANSWERS.search(part)
        or any(item.kind in _PARTS_OF_A_FIX or "_" in item.text for item in literals(part))
        for part in _parts(sentence)
        if not (_REQUEST.search(part) or _STATUS.search(part))
    )
