"""Masks secrets. Line breaks are kept, so line numbers still point into the source."""

import re

MASK = "[masked]"

_URL_QUERY = re.compile(r"(https?://[^\s?<>\"'`]{1,2000}\?)([!#-&(*-;=?-_a-~]+)")
_SIGNING_PARAMETER = re.compile(
    r"(?:^|[&;])(?:[\w-]{0,30}(?:token|signature|credential|secret|password|accesskeyid|api_?key)"
    r"|sig|sign|auth_key|key|pwd)=(?![<{$\[])[^&]{6}",
    re.I,
)
_PRIVATE_KEY = re.compile(
    r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)((?:\s{0,20}(?:[A-Za-z0-9+/=]{16,}+|\\n"
    r"|(?:Proc-Type|DEK-Info):[^\n]{0,80}|[A-Za-z0-9+/=]{1,15}(?=\s{0,20}-----END)))++)"
)
_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:AKIA|ASIA)[A-Z0-9]{16}|LTAI[A-Za-z0-9]{12,30}|AKID[A-Za-z0-9]{28,40}"
    r"|AIza[\w-]{35}|xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}|gh[pousr]_[A-Za-z0-9]{30,}"
    r"|github_pat_\w{30,}|glpat-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|sk-(?=[\w-]{0,60}\d)[\w-]{20,}"
    r"|eyJ[\w-]{8,2000}\.eyJ[\w-]{8,4000}\.[\w-]{8,}"
    r"|(?<=hooks\.slack\.com/services/)[\w/]{20,})",
    re.A,
)
_BEARER = re.compile(r"(\b(?:Bearer|Authorization: ?Basic) )([\w.~+/-]{16,}=*)", re.A | re.I)
_URL_PASSWORD = re.compile(r"(://[^\s:/@]{1,100}:)([^\s/@]{1,200})(?=@)")
_SECRET_SETTING = re.compile(
    r"((?:password|passwd|secret|secret_?key|access_?key(?:_?id)?|api[_-]?key|token|密码)"
    r"[\"']? {0,3}(?:[=:：]) {0,3}[\"']?)([!#-&*+\--:=?-Z^_a-z~]{6,})(?![(\[\w])",
    re.A | re.I,
)
_PLACEHOLDER = re.compile(
    r"^[$<{%*]|x{3}|X{3}|(.)\1{5}|\*{3}|\.{3}|your|example|^(?:[a-z_.-]+|[A-Z_]+|(?:[A-Z]?[a-z]++)++)$|^\d\.\d",
    re.A,
)
_EMAIL = re.compile(
    r"(?<![\w.+/:-])(?!git@)[\w.+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,5}[A-Za-z]{2,12}(?![\w:-])"
    r"(?<!\.png)(?<!\.jpg)(?<!\.so)",
    re.A,
)
_PHONE = re.compile(
    r"(?<![\w.:/=+,-])(?:\+86[ -]?)?1[3-9]\d(?:\d{8}|[ -]\d{4}[ -]\d{4})(?![\w/-]|[.,]\d| ?bytes)"
    r"|(?<![\w)])\+\d{1,3}[ -]\(?\d{2,4}\)?[ -]\d{3,4}[ -]\d{3,4}(?!\d)",
    re.A,
)


def _mask_query(match: re.Match[str]) -> str:
    # The whole query goes: beside the signature it names the project and the job.
    return match[1] + MASK if _SIGNING_PARAMETER.search(match[2]) else match[0]


def _mask_key(match: re.Match[str]) -> str:
    return match[1] + " " + MASK + "\n" * match[2].count("\n")


def _mask_value(match: re.Match[str]) -> str:
    value = match[2]
    is_placeholder = len(value) <= 40 and _PLACEHOLDER.search(value)
    return match[0] if is_placeholder else match[1] + MASK


def mask_secrets(text: str) -> str:
    text = _URL_QUERY.sub(_mask_query, text)
    text = _PRIVATE_KEY.sub(_mask_key, text)
    text = _TOKEN.sub(MASK, text)
    for pattern in (_BEARER, _URL_PASSWORD, _SECRET_SETTING):
        text = pattern.sub(_mask_value, text)
    return _PHONE.sub(MASK, _EMAIL.sub(MASK, text))
