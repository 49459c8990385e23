"""Finds passwords, keys and tokens in text that `secrets` has normalised."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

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
_CLOSES, _GAP = r"(?:[\"'`]\]?|\*\*)?", r"(?: |\\t){0,40}+"
_OPENS = rf"(?:\*\*)?{_GAP}(?:[\"'`]|\*\*)?"
_PLAIN = r"[!#-&*+\--:=?-Z^_a-z~]"
_VALUE = rf"({_PLAIN}++(?:[()]{_PLAIN}*+){{0,9}}+)(?![\[\w])"
_NEXT_LINE = rf"(?:\*\*)?(?:{_GAP}(?:\r?\n|\\n|(?:```|~~~)\w*)){{1,5}}{_OPENS}"
# In each, the first group leads up to the value and the second is the value.
_LABELLED = [
    re.compile(pattern, re.A | re.I)
    for pattern in (
        rf"(\b(?:Bearer|Authorization:{_GAP}(?:Basic|token)) {_GAP})([\w.~+/-]{{12,}}+=*)",
        rf"({_NAME}{_CLOSES}{_GAP}(?:[=:]|=>)\s{{0,40}}+[\"'])([^\"'\s][^\"'\n]{{5,200}}+)(?=[\"'])",
        rf"({_NAME}{_CLOSES}(?:{_GAP}[=:是为]:?| is){_OPENS}){_VALUE}",
        rf"(\| ?{_NAME} {{0,30}}\| {{0,9}}`?)(?=\S{{0,40}}\d)(?!u?int|float){_VALUE}",
        rf"((?:\bredis-cli [^\n]{{0,100}}?-a|\b(?:sshpass|login) [^\n]{{0,100}}?(?<=\s)-p) [\"']?){_VALUE}",
        r"(\bCookie: ?[\w-]{1,40}=)([^\s\"']{12,}+)",
        rf"((?<![\w-])--[\w-]{{0,20}}?{_NAME} {_GAP}(?:\\\n{_GAP})?[\"']?)(?!-){_VALUE}",
        rf"({_NAME}(?:</name>\s{{0,20}}<value)?>)([^<>\s]{{6,200}}+)(?=</)",
        r"(\bmysql\w{0,5} [^\n]{0,100}? (?-i:-p)[\"']?)([^\s\"']{4,100}+)",
        r"((?<!\S)(?:-u|--user) [\"']?[a-z][\w.@-]{0,60}:)([^\s/\"']{6,100}+)",
    )
]
# Only a space or a line's end ties these values to their label, so they must look like secrets.
_LOOSELY_LABELLED = [
    re.compile(pattern, re.A | re.I)
    for pattern in (
        rf"({_NAME}{_CLOSES}{_GAP}[=:是为]:?{_NEXT_LINE}){_VALUE}(?=[\"'`*,]{{0,2}} *(?:$|[\r\n]|\\n))",
        rf"((?:密码|口令|密钥|秘钥|\bpassword(?= )){_OPENS}){_VALUE}",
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
_LOOKS_SECRET = re.compile(
    r"(?!(?i:sha|md|base|utf|aes|rsa|argon|pbkdf)-?\d|\w+://|[\w.-]+[=:]\w|[\d.:-]+[.:-]|.*:$|-)(?=.*[\d!@#$%^&*])"
)
_CALL = re.compile(r"(?:[a-z_][\w.]*|[A-Z][\w.]*(?=\(\D))\((?:.*\)(?:\.\w*)?|)$", re.A)
_SHORTEST, _LONGEST_PLACEHOLDER = 6, 60


def credential_spans(text: str) -> Iterator[Span]:
    # The whole query goes: beside the signature it names the project and the job.
    yield from (f.span(2) for f in _URL_QUERY.finditer(text) if _SIGNING_PARAMETER.search(f[2]))
    yield from (found.span(2) for found in _PRIVATE_KEY.finditer(text))
    yield from (f.span() for f in _TOKEN.finditer(text) if not re.search("(?i)x{8}|-your-", f[0]))
    for found in _URL_PASSWORD.finditer(text):
        if not (re.fullmatch(r"[A-Z_]+", found[2]) or _is_placeholder(found[2])):
            yield found.span(2)
    for pattern in (*_LABELLED, *_LOOSELY_LABELLED):
        for found in pattern.finditer(text):
            value = _value_of(found)
            is_tied = pattern in _LABELLED or _LOOKS_SECRET.match(value[:200])
            if is_tied and _is_secret(found[1], value):
                yield found.start(2), found.start(2) + len(value)


def _value_of(found: re.Match[str]) -> str:
    """Without the bracket that closes a call or a remark around it. Empty if it is a call itself."""
    value, quote = found[2], found[1][-1]
    rest = found.string[found.end(2) : found.end(2) + 200].partition("\n")[0]
    if quote in "'\"":  # A quoted phrase is judged whole.
        return "" if rest.startswith(" ") and quote in rest else value
    while value.endswith((")", ").")) and value.count(")") > value.count("("):
        value = value.removesuffix(".")[:-1]
    closes_later = value.count("(") > value.count(")") and (")" in rest or rest.startswith(","))
    return "" if _CALL.match(value[:200] + ")" * closes_later) else value


def _is_placeholder(value: str) -> bool:
    # A long random key holds "xxx" or starts with a slash by chance.
    is_random = (
        len(value) >= 24
        and re.search(r"\d", value)
        and re.search(r"[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]", value[:80])
    )
    return not is_random and _PLACEHOLDER.search(value[:_LONGEST_PLACEHOLDER]) is not None


def _is_secret(lead: str, value: str) -> bool:
    if len(value) < (4 if lead.lower().startswith("mysql") else _SHORTEST) or _is_placeholder(
        value
    ):
        return False
    # People do choose plain words as passwords, though never as tokens.
    is_password = re.match(r"(?i:pass|pwd|密码|口令|mysql|--\w*pass)", lead)
    if not (len(value) <= _LONGEST_PLACEHOLDER and _A_NAME.fullmatch(value)):
        return bool(is_password) or " " not in value
    is_word = value.isupper() or _ABOUT_A_PASSWORD.search(value) or lead.endswith("is ")
    return bool(is_password) and not is_word
