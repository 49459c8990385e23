"""What a piece of prose is doing: asking, reporting a problem, instructing, or saying nothing specific."""

import re

from assistant.text.language import han_count
from assistant.text.tokens import content_words, keywords

_ASKS = re.compile(
    r"[?？](?:\s|$|[^\x00-\x7f])|请问|请教|求助|求教|怎么(?:办|回事|解决)|为什么|为啥|是什么原因"
    r"|[吗呢][。.]?$|^(?:how (?:do|can|should|would) |why (?:does|do|is|are|can)|is there |can i "
    r"|what (?:is|are|should|does) |does any)|\bany (?:ideas?|help)\b|\bplease help\b",
    re.I | re.M,
)
_TROUBLE = re.compile(
    r"报错|错误|失败|异常|崩|挂了|挂掉|卡住|卡死|无法|不能|不了|不到|不上|不生效|不对|不一致|不支持|没有"
    r"|没用|太慢|很慢|变慢|一直涨|泄漏|不足|溢出|提示|冲突|报 ?[A-Za-z]|Error|Exception"
    r"|(?i:\b(?:errors?|fail\w*|crash\w*|cannot|can't|won't|doesn't|not|no|never|unable|killed|hangs?"
    r"|stuck|slow|broken|wrong|leak\w*|problem|issue|missing|undefined|invalid|fault|too)\b)"
)
_INSTRUCTS = re.compile(
    r"^(?:\d{1,2}[.、)] ?)?(?:(?:and|then|first|next|finally|afterwards|also|now|just|please|so|or|to \w+ \w+) )*"
    r"(?:you (?:can|should|must|need to|have to|may|shall) |do not |don't |never )?"
    r"(?:add|append|apply|blank|build|call|change|check|clean|clear|convert|copy|create|delete|disable"
    r"|downgrade|download|drop|edit|enable|ensure|export|get|give|increase|install|keep|link|load|lower"
    r"|make|modify|move|open|pass|pin|point|put|raise|re-?\w{3,}|run|save|set|specify|start|stop|switch|try"
    r"|freeze|grant|strip|close|kill|reduce|replace|turn|uninstall|unset|update|upgrade|use|verify|wrap|write)\b"
    r"|把|^(?:[你您]?(?:可以|需要|应该)|建议)?[先再]?将|(?<![申邀])请(?!求)|^(?:[你您还也则就]|另外)*(?:需要|必须)|必须[先用把除]|[得要][用先把]|改[为成用]|换[成用]|加上|添加|设置|安装|卸载|升级|[升降]到|执行|运行|调用|重[新启编装]"
    r"|删[除掉]|去掉|下载|修改|检查|确[认保]|拷贝|复制|导出|[多给].{0,30}传|^[先再](?!解)|然后|即可|只留|关[闭掉]|打开|开启|禁用|清[空掉理除]|冻结|换掉|调[大小高低]|减[小少]|增[大加]|^(?:另外)?[还也][要得需]",
    re.I,
)
NEGATION = re.compile(
    r"不(?![同过错断仅管论少久足但妨然如])|没|(?<![区分识特级类性个告辨鉴差])别(?![的人名处])|无(?![论线数])|勿|未(?![来知])|禁止|避免"
    r"|n't\b|(?<![\w-])(?:not(?! only)|no|never|cannot|without|avoid\w*|neither|nor|unable|instead of|rather than)(?![\w-])",
    re.I | re.A,
)
# They tell that there is a problem, or where to look, but not what the problem is.
_UNSPECIFIC = frozenset(
    keywords(
        """
        问题 报错 错误 出错 异常 失败 原因 导致 解决 处理 办法 方法 情况 回事 意思 图片 截图 图 如图
        下图 上图 图中 图里 附件 遇到 碰到 出现 提示 显示 看 看看 看下 帮 帮我 知道 不行 行 报 错 跑
        运行 起来 不了 不动 不到 东西 这种 下面 上面 如下 一样 同样 急 救命 在线 好 挂 崩 突然 刚才
        咋回事 怎么回事 什么原因 用不了 跑不起来 搞 弄 啥意思 造成 引起 修复 修 程序 代码 任务 早上好
        error errors problem issue bug fail failed failure wrong broken work works working picture
        image screenshot photo attached attachment see look cause causes caused reason mean fix
        solve happen happens happening run running something anything thing stuff idea ideas know
        above below same crash crashed urgent hey guys keep keeps code job going morning good need
        """
    )
)


def asks(text: str) -> bool:
    return _ASKS.search(text) is not None


def reports_trouble(text: str) -> bool:
    return _TROUBLE.search(text) is not None


def instructs(clause: str) -> bool:
    return _INSTRUCTS.search(clause) is not None


def specific_words(text: str) -> set[str]:
    """The words that could tell one problem from another."""
    found = content_words(text) - _UNSPECIFIC
    return {word for word in found if word.isascii() or han_count(word) > 1}
