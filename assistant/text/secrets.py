"""Masks secrets. Line breaks are kept, so line numbers still point into the source."""

import re

MASK = "[masked]"

_URL_QUERY = re.compile(r"(https?://(?:[^\s?<>\"'`:]|:(?!//)){1,2000}+\?)([!#-&(*-;=?-_a-~]++)")
_SIGNING_PARAMETER = re.compile(
    r"(?:^|[&;])(?:[\w-]{0,30}(?:token|signature|credential|secret|password|accesskeyid|api_?key)"
    r"|sig|sign|auth_key|key|pwd)=(?![<{$\[]|x{3}|your)[^&]{6}",
    re.I,
)
_PRIVATE_KEY = re.compile(
    r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)((?:[\s>]{0,20}+(?:[A-Za-z0-9+/=]{16,}+|\\[rn]"
    r"|(?:Proc-Type|DEK-Info|Version|Comment):[^\n]{0,80}"
    r"|[A-Za-z0-9+/=]{1,15}(?=(?:[\s>]|\\[rn]){1,20}+(?:=\S{4}\s{1,20})?-----END|-----END)))++)"
)
_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:AKIA|ASIA)[A-Z0-9]{16}|(?:LTAI|STS\.)[A-Za-z0-9]{12,40}|AKID[A-Za-z0-9]{28,40}"
    r"|AKLT[\w-]{16,}|AIza[\w-]{35}|ya29\.[\w-]{20,}|xox[a-z]-[\w-]{10,}|xapp-\d-[\w-]{10,}"
    r"|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|(?:hf|npm)_[A-Za-z0-9]{30,}"
    r"|pypi-AgE[\w-]{30,}|[sr]k_(?:live|test)_\w{16,}|(?<![_-])sk-(?=[\w-]{0,60}\d)[\w-]{20,}|SEC[0-9a-f]{64}"
    r"|(?<![_-])eyJ[\w-]{8,2000}+\.eyJ[\w-]{8,8000}+\.[\w-]{8,}|\d{8,10}:AA[\w-]{33}"
    r"|(?<=hooks\.slack\.com/services/)[\w/]{20,}|(?<=/bot/v2/hook/)[\w-]{20,})",
    re.A,
)
_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|pass(?==))|secret(?:[_. -]?(?:key|id))?"
    r"|access[_. -]?(?:key(?:[_. -]?id)?|id)"
    r"|(?:api|app|account|private|signing)[_.-]?key|token|(?<![\w-])[as]k|密码|口令|密钥|秘钥)"
)
# What may stand between a label and its value, in Markdown and in code.
_CLOSES, _OPENS = r"(?:[\"'`]\]?|\*\*)?", r"(?:\*\*)? {0,9}(?:[\"'`]|\*\*)?"
_VALUE = r"([!#-&*+\--:=?-Z^_a-z~]{6,}+)(?![(\[\w])"
# In each, the first group leads up to the value and the second is the value.
_LABELLED = [
    re.compile(pattern, re.A | re.I)
    for pattern in (
        r"(\b(?:Bearer|Authorization: ?(?:Basic|token)) )([\w.~+/-]{12,}+=*)",
        rf"({_NAME}{_CLOSES} {{0,9}}(?:[=:：]|=>) {{0,9}}[\"'])([^\"'\s][^\"'\n]{{5,200}}+)(?=[\"'])",
        rf"({_NAME}{_CLOSES}(?: {{0,9}}[=:：是为]| is){_OPENS}){_VALUE}",
        rf"(\| ?{_NAME} {{0,30}}\| {{0,9}}`?)(?=\S{{0,40}}\d)(?!u?int|float){_VALUE}",
        rf"((?:\bredis-cli [^\n]{{0,100}}?-a|\b(?:sshpass|login) [^\n]{{0,100}}?(?<=\s)-p) [\"']?){_VALUE}",
        r"(\bCookie: ?[\w-]{1,40}=)([^\s\"']{12,}+)",
        rf"((?<![\w-])--[\w-]{{0,20}}?{_NAME} [\"']?)(?!-){_VALUE}",
        rf"({_NAME}(?:</name>\s{{0,20}}<value)?>)([^<>\s]{{6,200}}+)(?=</)",
        r"(\bmysql\w{0,5} [^\n]{0,100}? (?-i:-p)[\"']?)([^\s\"']{4,100}+)",
        r"((?<!\S)(?:-u|--user) [\"']?[a-z][\w.@-]{0,60}:)([^\s/\"']{6,100}+)",
    )
]
_URL_PASSWORD = re.compile(r"(://[^\s:/@]{0,100}+:)([^\s/\"']{1,200})(?=@)")
_PLACEHOLDER = re.compile(
    r"^[<{%*\[/~]|^\$[A-Za-z_({]|^\.|(?i:x{3}|your|example$|changeme|redacted)|(.)\1{5}|\*{3}|\.{3}|^\d\.\d|[^\x00-\x7f]"
    r"|^(?i:(?:my|the)?[_-]?(?:pass(?:word|wd)?|pwd|secret|token))$",
    re.A,
)
# What code assigns and prose says after "token:", rather than what someone typed as a password.
_A_NAME = re.compile(r"[a-z_.\- ]+|[A-Z_]+|(?:[A-Z]?[a-z]++ ?)++[.?]?|[A-Za-z_.]+\.\w+")
_ABOUT_A_PASSWORD = re.compile(
    r"[_. ]|(?i:pass|pwd|secret)|^(?i:string|required|optional|incorrect|invalid|wrong|missing|expired|correct|needed"
    r"|changed|stored|default|different|ignored|prompt|enabled|disabled|hashed|encrypted)$"
)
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
_LONGEST_PLACEHOLDER = 60


def _mask_query(match: re.Match[str]) -> str:
    # The whole query goes: beside the signature it names the project and the job.
    return match[1] + MASK if _SIGNING_PARAMETER.search(match[2]) else match[0]


def _mask_key(match: re.Match[str]) -> str:
    return match[1] + " " + MASK + "\n" * match[2].count("\n")


def _mask_token(match: re.Match[str]) -> str:
    return match[0] if re.search(r"(?i:x{8}|-your-)", match[0]) else MASK


def _is_placeholder(value: str) -> bool:
    # A long random key holds "xxx" or starts with a slash by chance.
    is_random = (
        len(value) >= 24
        and re.search(r"\d", value)
        and re.search(r"[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]", value[:80])
    )
    return not is_random and _PLACEHOLDER.search(value[:_LONGEST_PLACEHOLDER]) is not None


def _mask_login(match: re.Match[str]) -> str:
    is_name = re.fullmatch(r"[A-Z_]+", match[2])
    return match[0] if is_name or _is_placeholder(match[2]) else match[1] + MASK


def _mask_value(match: re.Match[str]) -> str:
    lead, value = match[1], match[2]
    is_name = len(value) <= _LONGEST_PLACEHOLDER and _A_NAME.fullmatch(value)
    # People do choose plain words as passwords, though never as tokens.
    is_password = re.match(r"(?i:pass|pwd|密码|口令|mysql|--\w*pass)", lead) and not lead.endswith(
        "is "
    )
    if is_name and is_password and not (value.isupper() or _ABOUT_A_PASSWORD.search(value)):
        is_name = None
    return match[0] if is_name or _is_placeholder(value) else lead + MASK


def _mask_email(match: re.Match[str]) -> str:
    is_placeholder = re.search(r"(?i:^(?:you|your\w*|x{3,}|user(?:name)?)@)", match[0])
    is_login = _LOGS_IN.search(match.string[max(match.start() - 80, 0) : match.start()])
    return match[0] if is_placeholder or is_login else MASK


def _mask_phone(match: re.Match[str]) -> str:
    is_size = match[0].isdigit() and (
        int(match[0]) % 4096 == 0
        or _SIZE_BEFORE.search(match.string[max(match.start() - 16, 0) : match.start()])
    )
    return match[0] if is_size else MASK


def mask_secrets(text: str) -> str:
    text = _URL_QUERY.sub(_mask_query, text)
    text = _PRIVATE_KEY.sub(_mask_key, text)
    text = _URL_PASSWORD.sub(_mask_login, _TOKEN.sub(_mask_token, text))
    for pattern in _LABELLED:
        text = pattern.sub(_mask_value, text)
    return _PHONE.sub(_mask_phone, _EMAIL.sub(_mask_email, text))
