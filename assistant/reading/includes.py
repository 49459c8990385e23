"""Puts the text of an included file in the place of the line that names it."""

import posixpath
import re
import textwrap
from collections.abc import Callable, Iterator

from assistant.reading.limits import MAX_INCLUDES, MAX_PAGE_CHARS, check_size
from assistant.text.markup import FENCE, fenced_lines

Fetch = Callable[[str], str | None]
"""From a path as a page gives it to that file's text, if the source has it."""

MAY_INCLUDE = re.compile(rb"--8<--|include(?:::|\}|[ -])|\{!|\.mdx?['\"]")
_SNIPPET = re.compile(
    r"""--8<--\s+"([^"]+)"|\{%-?\s*include(?:-markdown|_relative)?\s+['"]?([^\s'"]+)[^{}]*%\}"""
    r"|\{!\s*([^\s!]+)\s*!\}"
)
_DIRECTIVE = re.compile(r"(?:\.\. +|(`{3,}|:{3,})\{)(literal)?include(?:::|\}) *(\S+)")
_OPTION = re.compile(r"\s*:([\w-]+): *(.*)")
_IMPORT = re.compile(r"""import (\w+) from ['"](?:@site)?([^'"]+\.mdx?)['"];?""")
_SECTION_MARK = re.compile(r"--8<-- \[(?:start|end):")


def with_includes(text: str, fetch: Fetch, warn: Callable[[str], None]) -> list[tuple[str, int]]:
    """Each line with the number of the page's own line that it stands at."""
    return list(_Expansion(fetch, warn).lines_of(text, ()))


class _Expansion:
    def __init__(self, fetch: Fetch, warn: Callable[[str], None]) -> None:
        self._fetch, self._warn = fetch, warn
        self._count = self._size = 0

    def lines_of(self, text: str, above: tuple[str, ...]) -> Iterator[tuple[str, int]]:
        lines = text.split("\n")
        in_code, partials = fenced_lines(lines), {}
        number = 0
        while number < len(lines):
            line, first = lines[number], number + 1
            bare, number = line.strip(), number + 1
            new = None
            directive = _DIRECTIVE.fullmatch(bare)
            if snippet := _SNIPPET.fullmatch(bare):
                if not (in_code[first - 1] and bare.startswith("{%")):
                    new = self._snippet(snippet[1] or snippet[2] or snippet[3], above)
            elif directive and (not in_code[first - 1] or FENCE.match(line)):
                options = {}
                while number < len(lines) and (option := _OPTION.fullmatch(lines[number])):
                    options[option[1]], number = option[2].strip(), number + 1
                number += bool(directive[1]) and lines[number:][:1] == [line[: line.index("{")]]
                new = self._directive(directive, options, above)
            elif (partial := _IMPORT.fullmatch(bare)) and not in_code[first - 1]:
                partials[f"<{partial[1]}/>"] = partial[2]
            elif path := partials.get(bare.replace(" ", "")):
                new = self._text(path, above)
            if new is not None:
                line = textwrap.indent(new, line[: len(line) - len(line.lstrip())])
            yield from ((own, first) for own in line.split("\n"))

    def _text(self, path: str, above: tuple[str, ...]) -> str:
        self._count += 1
        beside = posixpath.normpath(
            posixpath.join(posixpath.dirname(above[-1] if above else ""), path)
        )
        names = [] if self._count > MAX_INCLUDES else dict.fromkeys([beside, path])
        for name in names:
            if name not in above and (text := self._fetch(name)) is not None:
                self._size += len(text)
                check_size(self._size, MAX_PAGE_CHARS)
                text = re.sub(r"\A---\n[\w-]+:.{0,2000}?\n---\n", "", text, flags=re.S)
                return "\n".join(line for line, _ in self.lines_of(text.rstrip(), (*above, name)))
        self._warn(f"it includes {path}, which cannot be read from this source")
        return f"(The text of {path} belongs here, and is missing.)"

    def _snippet(self, reference: str, above: tuple[str, ...]) -> str:
        """`file`, `file:4:9` or `file:section`."""
        path, *range_ = reference.split(":") if "://" not in reference else [reference]
        text = self._text(path, above)
        if range_ and all(bound.isdecimal() or not bound for bound in range_):
            text = _numbered(text, "-".join([*range_, ""][:2]))
        elif range_:
            text = _between(text, f"[start:{range_[0]}]", f"[end:{range_[0]}]")
        return "\n".join(line for line in text.split("\n") if not _SECTION_MARK.search(line))

    def _directive(
        self, directive: re.Match[str], options: dict[str, str], above: tuple[str, ...]
    ) -> str:
        text = self._text(directive[3], above)
        text = _between(text, options.get("start-after", ""), options.get("end-before", ""))
        text = _numbered(text, options.get("lines", "-"))
        if not (directive[2] or {"code", "literal"} & options.keys()):
            return text
        language, code = options.get("language", ""), textwrap.dedent(text)
        if directive[1]:
            return f"````{language}\n{code}\n````"
        return f".. code-block:: {language}\n\n{textwrap.indent(code, '   ')}"


def _between(text: str, after: str, before: str) -> str:
    if after and after in text:
        text = text.partition(after)[2].partition("\n")[2]
    return text.partition(before)[0].rpartition("\n")[0] if before and before in text else text


def _numbered(text: str, ranges: str) -> str:
    """The lines that "1,4-6,9-" names."""
    lines = text.split("\n")
    spans = re.findall(r"(?=[\d-])(\d{0,9})(-?)(\d{0,9})", ranges)[:100]
    return "\n".join(
        line
        for first, dash, last in spans
        for line in lines[
            max(int(first or 1) - 1, 0) : int((last if dash else first) or len(lines))
        ]
    )
