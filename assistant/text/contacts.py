"""Finds e-mail addresses and phone numbers."""

import re
from collections.abc import Iterator

_EMAIL = re.compile(
    r"(?<![\w.+/-])(?!git@)[\w.+-]{1,64}+@(?:[A-Za-z0-9-]{1,63}+\.){1,5}[A-Za-z]{2,12}(?![\w-]|:[\w/~]|\.\w)"
    r"(?<!\.png)(?<!\.jpg)(?<!\.so)(?<!\.service)",
    re.A,
)
_PHONE = re.compile(
    r"(?:(?<![\w.:/=+-])(?<!\d,)|(?<=(?i:tel):)|(?<=(?i:phone)[:=])|(?<=(?i:mobile)[:=])|(?<=[^\x00-\x7f]:))"
    r"(?:(?:\+?86[ -]?)?1[3-9]\d(?:\d{8}|[ -]\d{4}[ -]\d{4})|0(?:10|2\d|[3-9]\d\d)-[2-9]\d{6,7})"
    r"(?![\w/-]|[.,]\d| ?(?:bytes|B\b|字节))"
    r"|(?<![\w)])\+\d{1,3}[ -](?:\(?\d{2,4}\)?[ -]\d{3,4}[ -]\d{3,4}|\d{4} \d{6})(?!\d)"
    r"|(?<![\w.+-])(?:\([2-9]\d\d\) ?|[2-9]\d\d-)[2-9]\d\d-\d{4}(?![\w-])|(?<![\w)])\+[1-9]\d{10,12}(?![\w.])",
    re.A,
)
_LOGS_IN = re.compile(r"\b(?:ssh|sftp|ssh-copy-id)(?: -\S+(?: [^\s-]\S*)?){0,6} $")
_SIZE_BEFORE = re.compile(
    r"(?i:size|bytes?|alloc\w*|limit|memory|step|count|total|seed|offset)\W{0,4}(?:of )?$"
)
_STANDS_IN = re.compile(r"(?:you|your\w*|x{3,}|user(?:name)?)@", re.I)


def contacts_in(text: str) -> Iterator[re.Match[str]]:
    for found in _EMAIL.finditer(text) if "@" in text else ():
        if not (_STANDS_IN.match(found[0]) or _LOGS_IN.search(_before(found, 80))):
            yield found
    for found in _PHONE.finditer(text):
        is_size = found[0].isdigit() and (
            int(found[0]) % 4096 == 0 or _SIZE_BEFORE.search(_before(found, 16))
        )
        if not is_size:
            yield found


def _before(found: re.Match[str], chars: int) -> str:
    return found.string[max(found.start() - chars, 0) : found.start()]
