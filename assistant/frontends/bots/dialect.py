"""Rewrites Markdown in a platform's dialect, as messages that are cut only between blocks."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cache

from markdown_it.tree import SyntaxTreeNode

from assistant.frontends.markdown import answer_parser
from assistant.text.sentences import line_sentences

_HEREDOC = re.compile(r"<<-? ?['\"]?([A-Za-z_]\w{0,40})")
_GOES_ON = ("\\", "|", "&&", "^", "`", ",")


_parser = cache(answer_parser)


class Dialect(ABC):
    limit: int
    """The size of one message."""
    bold: str
    italic: str
    line_break: str

    @abstractmethod
    def size(self, text: str) -> int: ...

    @abstractmethod
    def text(self, text: str) -> str:
        """Prose in which nothing is markup or a mention."""

    @abstractmethod
    def code(self, code: str) -> str: ...

    @abstractmethod
    def fence(self, code: str) -> str: ...

    @abstractmethod
    def link(self, label: str, url: str) -> str: ...

    def messages(self, markdown: str, too_long: str) -> list[str]:
        """`too_long` stands in for a single command that no message could hold."""
        lines = markdown.split("\n")
        blocks = [
            block if self.size(block) <= self.limit else self.text(too_long)
            for node in SyntaxTreeNode(_parser().parse(markdown)).children
            for block in self._blocks(node, lines)
        ]
        return self._packed(blocks, "\n\n") or [""]

    def _packed(self, pieces: list[str], glue: str, spare: int = 0) -> list[str]:
        packs: list[str] = []
        for piece in pieces:
            if packs and self.size(packs[-1] + glue + piece) <= self.limit - spare:
                packs[-1] += glue + piece
            else:
                packs.append(piece)
        return packs

    def _blocks(self, node: SyntaxTreeNode, lines: list[str], lead: str = "") -> Iterator[str]:
        if node.type in ("fence", "code_block"):
            yield from [lead] if lead.strip("> ") else []
            yield from self._fences(_commands(node.content.rstrip("\n")))
        elif node.type == "table" and node.map:  # Neither platform draws tables on every client.
            yield from self._fences(lines[node.map[0] : node.map[1]])
        elif node.type in ("paragraph", "heading"):
            pieces = list(self._inline(node.children[0]))
            if lead == "> ":
                pieces = [piece + lead * (piece == self.line_break) for piece in pieces]
            for text in self._packed(pieces, "", spare=20):
                yield lead + (self._marked(text, self.bold) if node.type == "heading" else text)
        elif node.type.endswith("_list"):
            yield from self._list(node, lines)
        elif node.type == "blockquote":
            for child in node.children:
                yield from self._blocks(child, lines, "> ")

    def _list(self, node: SyntaxTreeNode, lines: list[str]) -> Iterator[str]:
        blocks: list[str] = []
        indent = "\u2003" * min(node.level // 2, 4)
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            mark = self.text(f"{number}.") if node.type == "ordered_list" else "•"
            for position, child in enumerate(item.children):
                blocks += self._blocks(child, lines, "" if position else f"{indent}{mark} ")
        is_prose = not any("```" in block for block in blocks)
        yield from self._packed(blocks, self.line_break) if is_prose else blocks

    def _fences(self, commands: list[str]) -> list[str]:
        groups: list[list[str]] = []
        for command in commands:
            if groups and self.size(self.fence("\n".join([*groups[-1], command]))) <= self.limit:
                groups[-1].append(command)
            else:
                groups.append([command])
        return [self.fence("\n".join(group)) for group in groups]

    def _inline(self, parent: SyntaxTreeNode) -> Iterator[str]:
        """Pieces between which a paragraph may be cut."""
        for node in parent.children:
            if node.type == "text":
                for sentence in (
                    line_sentences(node.content) if node.content.strip() else [node.content]
                ):
                    yield from map(self.text, re.findall(r".{1,300}\S{0,150}", sentence))
            elif node.type == "code_inline":
                yield self.code(node.content)
            elif node.type in ("softbreak", "hardbreak"):
                yield self.line_break
            elif node.type in ("link", "image"):
                url = str(node.attrs.get("href") or node.attrs.get("src") or "")
                label = "".join(n.content for n in node.walk() if n.type in ("text", "code_inline"))
                yield self.link(label or url, url) if url else self.text(label)
            elif node.type == "strong" and node.markup == "**":
                yield self._marked("".join(self._inline(node)), self.bold)
            elif node.markup == "*" and len(parent.children) == 1:
                yield self._marked("".join(self._inline(node)), self.italic)
            else:  # More often a glob or a name such as __init__ than emphasis.
                yield self.text(
                    node.markup
                    + "".join(n.content for n in node.walk() if not n.children)
                    + node.markup
                )

    def _marked(self, text: str, mark: str) -> str:
        return f"{mark}{text}{mark}"


def _commands(code: str) -> list[str]:
    """The code's lines, with each command that runs over several kept as one."""
    commands: list[str] = []
    is_open, ends_with = False, ""
    for line in code.split("\n"):
        is_inner = line[:1] in (" ", "\t", "}", ")", "]") or line.strip() in ("done", "fi", "esac")
        if commands and (is_open or ends_with or is_inner):
            commands[-1] += "\n" + line
        else:
            commands.append(line)
        if ends_with:
            ends_with = "" if line.strip() == ends_with else ends_with
        elif heredoc := _HEREDOC.search(line):
            ends_with = heredoc[1] if f"\n{heredoc[1]}" in code else ""
        is_open = line.rstrip().endswith(_GOES_ON) or (
            not line.lstrip().startswith("#") and commands[-1].count('"') % 2 == 1
        )
    return commands
