"""The parser. Each dialect's container becomes one token whose content is Markdown again."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.deflist import deflist_plugin

from assistant.text.markup import INLINE_CODE, fenced_lines

_ATTRIBUTES = r"""(?:"[^"]{0,2000}"|'[^']{0,2000}'|\{[^{}]{0,2000}\}|[^<>]){0,2000}+"""
TAG = re.compile(rf"<(/?)([A-Za-z][\w.]{{0,40}})(?=[\s/>])({_ATTRIBUTES})>")
_HTML_CONTAINERS = frozenset(
    """aside blockquote center details div dl figure h1 h2 h3 h4 h5 h6 iframe ol p pre script
    section style svg table ul video""".split()
)
_COMPONENTS = frozenset(
    """Accordion AccordionGroup Admonition Callout Card CardGroup CodeGroup Danger Details Frame
    Info Note Step Steps Tab TabItem Tabs Tip Warning""".split()
)
_INDENTED_CONTAINER = re.compile(r'(!!!|\?\?\?|===)[+!]{0,2} +(?=[A-Za-z"])(.*)')
_COMMENT_ENDS = {"<!--": "-->", "{/*": "*/}"}
_INTERRUPTS = {"alt": ["paragraph", "reference", "blockquote", "list"]}


@cache
def parser(*, indented_code: bool) -> MarkdownIt:
    # Without HTML blocks, a heading that follows <a name=…> or <br/> directly is still seen.
    made = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
    made.use(colon_fence_plugin).use(deflist_plugin)
    for rule in (_element, _comment, _indented_container):
        made.block.ruler.before("table", rule.__name__, rule, _INTERRUPTS)  # type: ignore[arg-type]
    return made if indented_code else made.disable("code")


def _start(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _indented_container(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """MkDocs' notes and tabs. The stock plugin ends one at two blank lines, even inside code."""
    opening = _INDENTED_CONTAINER.match(state.src, _start(state, line), state.eMarks[line])
    if not opening or state.is_code_block(line) or (opening[1] == "===" and opening[2][0] != '"'):
        return False
    if silent:
        return True
    stop = line + 1
    while stop < end and (state.isEmpty(stop) or state.sCount[stop] > state.sCount[line]):
        stop += 1
    token = state.push("container", "", 0)
    token.markup, token.info, token.map = opening[1], opening[2], [line, stop]
    token.content = state.getLines(line + 1, stop, state.sCount[line], False)
    state.line = stop
    return True


def _comment(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    start = _start(state, line)
    opening = next((mark for mark in _COMMENT_ENDS if state.src.startswith(mark, start)), None)
    if opening is None or state.is_code_block(line):
        return False
    closing = _COMMENT_ENDS[opening]
    if closing not in state.env:
        state.env[closing] = [found.end() for found in re.finditer(re.escape(closing), state.src)]
    closed = bisect_left(state.env[closing], start)
    if closed == len(state.env[closing]):
        return False
    stop = state.env[closing][closed]
    last = bisect_left(state.eMarks, stop, line)
    if last >= end or state.src[stop : state.eMarks[last]].strip():
        return False
    if not silent:
        state.line = last + 1
    return True


def _element(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """An HTML element or MDX component that fills whole lines. An unclosed tag is a placeholder."""
    start = _start(state, line)
    if not state.src.startswith("<", start) or state.is_code_block(line):
        return False
    if "pairs" not in state.env:
        state.env["pairs"] = _pairs(state.src, state.env["is_mdx"])
    if start not in state.env["pairs"]:
        return False
    opening, closing = state.env["pairs"][start]
    last = bisect_left(state.eMarks, closing.end(), line)
    if last >= end:
        return False
    if silent:
        return True
    text = state.getLines(line, last + 1, state.blkIndent, False).lstrip()
    after = state.src[closing.end() : state.eMarks[last]]
    inner_start = own.end() if (own := TAG.match(text)) else 0
    token = state.push("element", opening[2], 0)
    token.info, token.map = opening[3], [line, last + 1]
    token.content = text[inner_start : len(text) - len(after) - len(closing[0])]
    token.meta = {"after": after, "opening_lines": opening[0].count("\n")}
    state.line = last + 1
    return True


def _pairs(text: str, is_mdx: bool) -> dict[int, tuple[re.Match[str], re.Match[str]]]:
    """By its offset, each container's opening tag with its closing one."""
    lines = text.split("\n")
    prose = "\n".join(
        " " * len(line) if in_code else INLINE_CODE.sub(lambda code: " " * len(code[0]), line)
        for line, in_code in zip(lines, fenced_lines(lines), strict=True)
    )
    pairs, unclosed = {}, defaultdict(list)
    for found in TAG.finditer(prose):
        name = found[2]
        # Outside MDX, an unknown capitalised tag is XML that someone did not fence.
        if not (name in _HTML_CONTAINERS or name in _COMPONENTS or (is_mdx and name[0].isupper())):
            continue
        tag = TAG.match(text, found.start()) or found
        if tag[3].endswith("/"):
            pairs[tag.start()] = tag, tag
        elif not tag[1]:
            unclosed[name].append(tag)
        elif unclosed[name]:
            opening = unclosed[name].pop()
            pairs[opening.start()] = opening, tag
    return pairs
