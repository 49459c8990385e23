"""Pages that answer nothing, and the reason to give for setting each aside."""

import re

from assistant.text.code import is_code

_LICENCE = re.compile(
    r"TERMS AND CONDITIONS FOR USE, REPRODUCTION|Permission is hereby granted, free of charge"
    r"|Redistribution and use in source and binary forms|GNU (?:\w+ )?GENERAL PUBLIC LICENSE"
)


def why_useless(lines: list[str]) -> str | None:
    filled = [line.strip() for line in lines if line.strip()]
    if not filled:
        return "empty"
    cut_off = sum(
        line.endswith(("...", "…")) and len(line) > 30 and not is_code(line) for line in filled
    )
    if cut_off >= 3 and cut_off >= 0.6 * len(filled):
        return f"search snippets that answer nothing: {cut_off} of {len(filled)} lines are cut off"
    opening = filled[:60]
    if _LICENCE.search(" ".join(opening)) and not any(line[0] in "#/<`" for line in opening):
        return "a licence text"
    return None
