"""Choices that read alike and exclude one another, such as enabling and disabling."""

import re
from itertools import permutations

# Each row is one set of choices, in both languages.
ALTERNATIVES = [
    [
        re.compile(rf"{chinese}|(?<![\w.-])(?:{english})(?![\w-])", re.I | re.A)
        for chinese, english in row
    ]
    for row in (
        [
            (
                "[调改设加增放][得的]?更?[大高]|增[加多]|提高|扩大",
                r"rais(?:e|es|ing)|increas\w+|enlarg\w+|larger|bigger",
            ),
            (
                "[调改设减缩][得的]?更?[小低]|减少|降低",
                r"lower(?:s|ing)?|reduc\w+|decreas\w+|shrink|smaller",
            ),
        ],
        [("升级|升到|升至", r"upgrad\w+"), ("降级|降到|降至|回退", r"downgrad\w+|roll back")],
        [
            (
                "或更[高新]|及?以上|至少|不低于|最[小低少]",
                "or (?:later|newer|higher|above)|at least|minimum",
            ),
            (
                "或更[低旧早]|及以下|至多|不超过|最[大高多]|上限",
                "or (?:earlier|older|lower|below)|at most|maximum|up to",
            ),
        ],
        [
            ("开启|打开|启用|开着", r"enabl\w+|(?:turn|switch)\w* (?:\w+ )?on"),
            ("关闭|关掉|禁用|关了|关着", r"disabl\w+|(?:turn|switch)\w* (?:\w+ )?off"),
        ],
        [
            ("加上|添加|加入|保留", r"add(?:s|ing)?|append|keep"),
            ("去掉|删除|删掉|移除", r"remov\w+|delet\w+|drop|omit"),
        ],
        [("更新的|较新|新于", "newer"), ("更旧|较旧|旧于|更老", "older")],
        [("安装", "install"), ("卸载", "uninstall")],
        [("之前|前面|以前", "before|in front of"), ("之后|后面", "after|behind")],
        [
            ("高于|大于|超过", "above|greater than|more than|exceeds?"),
            ("低于|小于", "below|less than"),
        ],
        [("(?<!不)(?:相同|一致)", "same|identical"), ("不同|不一致", "different")],
        [("(?<!异)同步", r"synchronous\w*"), ("异步", r"asynchronous\w*")],
        [
            ("显存", "(?:GPU|video|device) memory|VRAM"),
            ("内存", "(?<!GPU )(?<!video )(?<!device )memory|RAM"),
            ("磁盘|硬盘", "disk"),
        ],
        [("静态", "static"), ("动态", "dynamic")],
        [("在线|线上", "online"), ("离线", "offline")],
        [("服务端", "server"), ("客户端", "client")],
        [("绝对", "absolute"), ("相对", "relative")],
        [("大写", "upper-?case"), ("小写", "lower-?case")],
        [("里面|内部", "inside"), ("外面|外部", "outside")],
        [("开头|最前", "beginning"), ("末尾|结尾|最后面", "the end")],
        [
            ("毫秒", "milliseconds?"),
            ("(?<!毫)秒", "seconds"),
            ("分钟", "minutes?"),
            ("小时", "hours?"),
            (r"(?<=[\d一两几])天", "days?"),
        ],
        [
            ("字节", "bytes"),
            ("千字节", "KB|kilobytes"),
            ("兆", "MB|megabytes"),
            ("吉字节", "GB|gigabytes"),
        ],
    )
]
_ACTIONS = [
    row
    for row in ALTERNATIVES
    if any(one.search("raise upgrade enable add install") for one in row)
]


def asks_the_reverse(question: str, title: str, text: str) -> str | None:
    """The asker's action, if the title has its reverse and the text has nothing of it."""
    for wanted, other in (pair for row in _ACTIONS for pair in permutations(row, 2)):
        if (asked := wanted.search(question)) and other.search(title):
            if not (other.search(question) or wanted.search(f"{title}\n{text}")):
                return asked[0]
    return None


def are_opposed(first: str, second: str) -> bool:
    """One speaks only of one choice, and the other only of another."""
    return any(
        one.search(first)
        and other.search(second)
        and not (other.search(first) or one.search(second))
        for row in ALTERNATIVES
        for one, other in permutations(row, 2)
    )
