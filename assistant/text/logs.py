"""Finds the error in a pasted log, and reduces it to what stays the same from run to run."""

import re
from dataclasses import dataclass

from assistant.text.language import HAN

_EXCEPTION = r"(?:[A-Z][A-Za-z0-9]{0,60})?(?:Error|Exception)"
# Where a line began, in a log that lost its line breaks.
_LOST_BREAK = re.compile(
    r"(?<=[^\n\[\d/-])(?=\[?20\d\d-\d\d-\d\d[ T]\d\d:\d\d)|(?<=[^\n])(?=Traceback \(most|File \")"
    r"|(?<=[^\n\]])(?=\[(?:INFO|WARNING|WARN|DEBUG)[\]:])|(?<=[^\n\[ ])(?=(?:ERROR|WARNING|INFO):)"
    rf"|(?<=[)\]])(?={_EXCEPTION}: )"
)
_PREFIX = re.compile(
    r"^(?:\s|[①-⑳]|\d{1,3}[>）]|\[[^\[\]]{0,120}\]:?|[\d:.,/T-]{5,40}:?|\d{3,7} |- |[IWEF]\d{4} |(?<=\d )[IWEFD] |[EF] "
    r"|[IWEFD]/[\w.-]{1,40} ?:|(?:INFO|DEBUG|WARNING|ERROR)\b:?|\S{1,200}\.\w{1,4}:\d+(?::\d+)?[\]:]"
    r"|\S{1,200}:\(\.\w+[^()]{0,80}\):)++"
)
_NAMED_EXCEPTION = re.compile(
    r"[A-Z][A-Za-z0-9]{1,60}(?:Error|Exception)\b(?: \([^()]{1,60}\))? ?[:：]"
)
_STRONG = re.compile(
    r"\berror\b ?(?:[A-Z]{1,3}\d{3,5})?[:(\]]|\b(?:ERROR|FATAL)\b|\b[Ff]atal\b|CMake Error|Check failed"
    r"|undefined (?:reference|symbol)|[Ss]egmentation fault|\b[A-Z]{2,8}-\d{4,}\b(?!-\d)|Caused by:"
    r"|\bError\b|Assertion\b|No such file|cannot open|Could NOT find|what\(\):|^\S{0,30} ?(?<![A-Za-z])[EF](?:[ /]|\d{4})"
)
_WEAK = re.compile(
    r"\b(?:error|fail(?:ed|s|ure)?|cannot|can't|can not|could not|couldn't|unable|invalid"
    r"|not (?:found|exists?|supported|support|defined|registered|ready|implemented|allowed)"
    r"|unsupported|unrecognized|unknown|unexpected|denied|refused|no matching|no module"
    r"|out of memory|timed out|mismatch|missing|abort(?:ed)?)\b",
    re.I,
)
# Lines that only pass on the news that something before them failed.
_AFTERMATH = re.compile(
    r"CalledProcessError|ChildFailedError|non-zero|exit(?:ed)?(?: with)? (?:status|code)|exitcode"
    r"|BUILD FAILED|Build failed|build stopped|\*\*\* |linker command failed|ld returned"
    r"|errors occurred|did NOT complete|failed to build$|not all outputs|Execution failed for"
    r"|^FAILED:|> Task |errors? (?:generated|detected)|Error Message Summary|Error \d+$",
    re.I,
)
_HARMLESS = re.compile(
    r"\b(?:WARNING|WARN|INFO|DEBUG)\b|[Ww]arning:|^[\d:.\- ]{5,40}[IWD][ /]|^[IWD](?:/|\d{4} )"
)
_FRAME = re.compile(r"^\s*(?:File \"|at [\w.$<>]+\(|raise |#\d+ |Traceback \(|return |except )")
_LOG_LINE = re.compile(
    r"^\s*(?:\[|\d\d[:-]\d\d|20\d\d[-/]|[$>#] |File \"|at \w|-- |[IWEF]\d{4} |\d+>"
    r"|(?:INFO|DEBUG|WARN|WARNING|TRACE)\b)|\.\w{1,4}:\d+"
)
_VOLATILE = re.compile(
    r"https?://[!-~]+|\(?(?<!\w)at \S{1,200}:\d+\)?|(?<![\w.])(?:[A-Za-z]:|\.{1,2})?(?:[\w.+-]{0,60}[/\\]+){2,}"
    r"|\b0x[0-9a-fA-F]+\b|\b\d{4}-\d\d-\d\d\b|\b\d\d:\d\d:\d\d(?:[.,]\d+)?|(?<=\w):\d+(?::\d+)?\b"
    r"|\b\d+(?:\.\d+)? ?(?:[KMGT]i?B|bytes)\b|\bline \d+|\b[0-9a-f]{12,}\b",
    re.A,
)
# CMake gives the place on one line, and the message indented under it.
_CMAKE_HEADER = re.compile(r"(CMake Error) at [^\n()]{1,300}\(\w{1,60}\):\s{1,20}")
_NON_HAN_RUN = re.compile(rf"[^{HAN}，。；！？、]+")
_LONGEST_LINE = 400


@dataclass(frozen=True)
class ErrorLine:
    text: str
    strength: int
    """3: a named exception; 2: marked as an error; 1: worded like one; 0: an aftermath."""

    @property
    def signature(self) -> str:
        """The line without its paths, times, addresses and sizes."""
        return without_volatile(self.text)


def without_volatile(text: str) -> str:
    return " ".join(_VOLATILE.sub(" ", text).split())


def log_lines(text: str) -> list[str]:
    """The lines of a text, with those of a flattened log restored."""
    lines = []
    for line in _CMAKE_HEADER.sub(r"\1: ", text).split("\n"):
        lines += _LOST_BREAK.sub("\n", line).split("\n") if len(line) > 200 else [line]
    return [line for line in lines if line.strip()]


def is_log_line(line: str) -> bool:
    return bool(_LOG_LINE.search(line[:_LONGEST_LINE]) or _FRAME.match(line))


def error_in(line: str) -> ErrorLine | None:
    """The error that one line reports, cut free of its prefix and of Chinese around it."""
    if len(line) > 2 * _LONGEST_LINE:
        named = list(_NAMED_EXCEPTION.finditer(line))
        line = line[named[-1].start() :][:_LONGEST_LINE] if named else line[-_LONGEST_LINE:]
    runs = [_error_in_run(run.strip()) for run in _NON_HAN_RUN.findall(line)]
    return max(filter(None, runs), key=lambda error: error.strength, default=None)


def _error_in_run(run: str) -> ErrorLine | None:
    if named := _NAMED_EXCEPTION.search(run):
        message, strength = run[named.start() :], 3
    elif _FRAME.match(run):
        return None
    elif _STRONG.search(run) or _WEAK.search(run):
        message, strength = _PREFIX.sub("", run), 2 if _STRONG.search(run) else 1
        message = message[message.find(": error: ") + 2 :] if ": error: " in message else message
        if len(message.split()) < 2 and strength == 1:
            return None
    else:
        return None
    if _AFTERMATH.search(run) or (strength < 3 and _HARMLESS.search(run[:120])):
        strength = 0
    return ErrorLine(message.strip(" :：,")[:_LONGEST_LINE], strength) if message else None


def errors_in(text: str) -> list[ErrorLine]:
    """The distinct errors of a text, likeliest first.

    The last exception is the one that stopped a program; of a compiler's errors, the first.
    """
    found = [error for line in log_lines(text) if (error := error_in(line))]
    exceptions = [error for error in reversed(found) if error.strength == 3]
    others = sorted((e for e in found if e.strength < 3), key=lambda error: -error.strength)
    distinct: dict[str, ErrorLine] = {}
    for error in exceptions[:100] + others[:100]:
        distinct.setdefault(re.sub(r"\d+", "", error.signature), error)
    return list(distinct.values())
