"""A spreadsheet's number or time as its cell displays it: version 3.10 is stored as 3.1."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(.)', re.S)
_TIME_PART = re.compile(r"y+|m+|d+|h+|s+|am/pm", re.I)
_DIGITS = "0#?"
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)

Token = tuple[str, bool]
"""A piece of a format, and whether it is literal text."""


def _sections(number_format: str) -> list[list[Token]]:
    sections: list[list[Token]] = [[]]
    for token in _TOKEN.finditer(number_format[:255]):
        if token[4] == ";":
            sections.append([])
        else:
            sections[-1].append((token[token.lastindex] if token.lastindex else "", not token[4]))
    return sections


def displayed(value: object, number_format: str) -> str:
    if isinstance(value, date | time):
        return _moment(value, _sections(number_format)[0])
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in number_format)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    sections = _sections(number_format)
    has_own = len(sections) > 1 and value < 0
    return _number(abs(value) if has_own else value, sections[1 if has_own else 0])


def _number(value: float, tokens: list[Token]) -> str:
    code = "".join(text for text, is_literal in tokens if not is_literal)
    general = str(value) if isinstance(value, int) else f"{value:.15g}"
    if "general" in code.lower() or "@" in code:
        return re.sub("(?i)general|@", general, "".join(text for text, _ in tokens)).strip()
    places = [
        n for n, (text, is_literal) in enumerate(tokens) if not is_literal and text in _DIGITS
    ]
    if not places or "/" in code:
        return general
    whole, _, decimals = re.sub(
        r"[^0#?.,]|[Ee][-+].*", "", re.split("[Ee][-+]", code)[0]
    ).partition(".")
    shown = len(decimals.replace(",", ""))
    if re.search("[Ee][-+]", code):
        return f"{value:.{shown}E}"
    thousands = len(whole + decimals) - len((whole + decimals).rstrip(","))
    scaled = Decimal(general).scaleb(2 * code.count("%") - 3 * thousands)
    rounded = _EXACT.quantize(abs(scaled), Decimal(1).scaleb(-shown))
    digits, _, fraction = f"{rounded:{',' * (',' in whole.rstrip(','))}f}".partition(".")
    digits = digits.lstrip("0").zfill(whole.count("0"))
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    # Text between the places, as in 000-0000, is laid in from the right.
    own = [n for n in places if (".", False) not in tokens[:n]]
    filled = ""
    for n in reversed(range(own[0] + 1, own[-1] + 1)) if own else ():
        if n in own:
            digits, filled = digits[:-1], digits[-1:] + filled
        elif tokens[n] != (",", False):
            filled = tokens[n][0] + filled
    before, after = (
        "".join(text for text, is_literal in part if is_literal or text not in ".,")
        for part in (tokens[: places[0]], tokens[places[-1] + 1 :])
    )
    number = (digits + filled + f".{fraction}" * bool(fraction)) or "0"
    return ("-" * (value < 0) + before + number + after).strip()


def _moment(value: date | time, tokens: list[Token]) -> str:
    """A whole date is written one way for all, as 03/05/24 would be read two ways."""
    code = "".join(text for text, is_literal in tokens if not is_literal).lower()
    if ("y" in code and "d" in code) or not isinstance(value, datetime) or "h" in code:
        text = str(value).removesuffix(" 00:00:00")
        return text.removesuffix(":00") if isinstance(value, time) and "s" not in code else text
    # Typed as 3.10 or 1-4, and taken for a date.
    parts = {"y": value.year % 100, "m": value.month, "d": value.day}

    def part(found: re.Match[str]) -> str:
        letters = found[0].lower()
        names = {"yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}
        if letters in names:
            return value.strftime(names[letters])
        return str(parts.get(letters[0], "")).zfill(min(len(letters), 2))

    return _TIME_PART.sub(part, "".join(text for text, _ in tokens)) or str(value.date())
