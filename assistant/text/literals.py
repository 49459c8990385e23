"""Finds what must be copied exactly: commands, flags, paths, API names, versions and values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from assistant.text.code import PROGRAMS, WORDLIKE_PROGRAMS
from assistant.text.language import normalize
from assistant.text.markup import INLINE_CODE, unescape
from assistant.text.tokens import STOP_WORDS


class Kind(StrEnum):
    CODE = "code"
    COMMAND = "command"
    FLAG = "flag"
    PATH = "path"
    IDENTIFIER = "identifier"
    VERSION = "version"
    NUMBER = "number"
    NAME = "name"
    """Only its capitals set it apart from a word: TensorRT, SEQUENCE."""


@dataclass(frozen=True)
class Literal:
    text: str
    kind: Kind
    start: int


@dataclass(frozen=True)
class Binding:
    """A name given a value, as in `X=1`, `--jobs 4`, `f(true)` or "set X to 1"."""

    name: str
    value: str
    explicit: bool
    """Written with an operator or brackets, so it cannot be an accident of prose."""
    text: str


_ATOM = re.compile(
    r"(?:[A-Za-z0-9_./\\@$%+~-]|::|->|(?<=[A-Za-z0-9]):(?=[/\\A-Za-z_])|(?<=\d),(?=\d{3}\b))+", re.A
)
_NUMBER = re.compile(r"([-+]?\d[\d,]*(?:\.\d+)?(?:e-?\d+)?)-?(%|[A-Za-z]{1,7})?")
VERSION = re.compile(r"(?<![\d.])\d+(?:\.(?:\d+|x\b))+(?:(?:rc|a|b|\.post|\.dev)\d+)?")
_ABBREVIATIONS = frozenset("e.g i.e vs. and/or OK API APIs ID IDs URL FAQ a.m p.m U.S".split())
_VALUE = r"(?:\"[^\"\n]{0,80}\"|'[^'\n]{0,80}'|[-+]?[\w$/{~.][\w./:${}+~-]{0,200})"
_NAME = r"(?<![\w.-])(-{0,2}[A-Za-z_][\w.-]{0,80})"
_EXPLICIT = re.compile(
    rf"{_NAME}`?(?P<gap> )?(==|>=|<=|!=|=|[<>](?= ?\d))(?(gap) ?|(?: (?=\d))?)({_VALUE})?", re.A
)
_CALL = re.compile(rf"{_NAME}\( ?({_VALUE}(?:, ?{_VALUE}){{0,6}}) ?\)", re.A)
_LOOSE = re.compile(
    rf"{_NAME}`?(?= ?(?:的?版本|的?值|参数)?(?:: ?| | (?:to|is|of|version) |[设改写调升降换]置?级?[为成到至]|[为是])"
    rf" ?`?({_VALUE}))",
    re.A,
)
_SWITCH_VALUES = frozenset("true false on off none null yes no".split())
_PROGRAM = re.compile(
    r"(?<![\w./-])(?:{})(?: [!-~]{{1,300}}){{1,30}}".format(
        "|".join(map(re.escape, sorted(PROGRAMS | WORDLIKE_PROGRAMS, key=len, reverse=True)))
    ),
    re.A,
)
_SUBCOMMANDS = frozenset(
    """install uninstall update upgrade remove purge clean build run test pull push clone checkout
    reset submodule create exec shell config system prune restart apply delete shutdown""".split()
)
_ENDS_COMMAND = STOP_WORDS | frozenset(
    "command option options flag flags parameter argument first instead before works fails via using".split()
)


def prepared(text: str) -> str:
    """The form in which literals are compared: half-width, unescaped, without bold marks."""
    text = text.replace("，", "， ").replace("：", "： ").replace("（", " （")
    return (
        re.sub(r"(?<!\*)\*\*(?!\*)", "", unescape(normalize(text)))
        .replace("–", "-")
        .replace("’", "'")
    )


def atoms(text: str) -> Iterator[tuple[str, int]]:
    """Runs of the characters that literals are made of, less the sentence's punctuation."""
    for match in _ATOM.finditer(text):
        atom = match[0]
        if atom != "..":
            atom = re.sub(r"^\.{3,}", "", atom.rstrip(".-"))
            atom = re.sub(r"(?<=\d)\+$|(?<=\d[a-z])\+$", "", atom)  # "3.8+" is "3.8 or later".
        if any(character.isalnum() for character in atom):
            yield atom, match.start()


def kind_of(atom: str, is_called: bool = False) -> Kind | None:
    if atom in _ABBREVIATIONS:
        return None
    if re.match(r"--?[A-Za-z]", atom):
        return Kind.FLAG
    if VERSION.fullmatch(atom.removeprefix("v")) and (
        atom.count(".") > 1 or not _NUMBER.fullmatch(atom)
    ):
        return Kind.VERSION
    if _NUMBER.fullmatch(atom.lstrip("$~")):
        return Kind.NUMBER
    if "/" in atom or "\\" in atom:
        return Kind.PATH
    if is_called or re.search(r"[_@$\d]|\.[A-Za-z]|::|->", atom):
        return Kind.IDENTIFIER
    if any(re.search(r".[A-Z]", part) for part in atom.split("-")):
        return Kind.NAME
    return None


def number_and_unit(atom: str) -> tuple[str, str]:
    match = _NUMBER.fullmatch(atom.lstrip("$~"))
    return (
        (match[1].replace(",", "").lstrip("+"), (match[2] or "").lower()) if match else (atom, "")
    )


def literals(text: str) -> list[Literal]:
    """The literals of a prepared text, whether or not code marks surround them."""
    found = [
        Literal(span[2].strip(), Kind.CODE, span.start(2)) for span in INLINE_CODE.finditer(text)
    ]
    found += commands(INLINE_CODE.sub(lambda span: "、" * len(span[0]), text))
    for atom, start in atoms(text):
        end = start + len(atom)
        is_called = text[end : end + 1] == "(" and text[end : end + 3] != "(s)"
        if kind := kind_of(atom, is_called):
            found.append(Literal(atom, kind, start))
    return sorted(found, key=lambda literal: literal.start)


def commands(text: str) -> Iterator[Literal]:
    """Commands written into prose: a known program and its arguments."""
    position = 0
    while match := _PROGRAM.search(text, position):
        program, *rest = match[0].split(" ")
        arguments = []
        for word in rest:
            bare = word if word in (".", "..") else word.rstrip(".,;:!?")
            if bare.lower() in _ENDS_COMMAND or not bare or bare[0] == "(":
                break
            arguments.append(bare if bare.count(")") <= bare.count("(") else bare.rstrip(")"))
            if bare != word:
                break
        if arguments and _takes(program, arguments[0]):
            command = " ".join([program, *arguments])
            yield Literal(command, Kind.COMMAND, match.start())
            position = match.start() + len(command)
        else:
            position = match.start() + len(program)


def _takes(program: str, argument: str) -> bool:
    """Whether this is the program being run, rather than being talked about."""
    if program in WORDLIKE_PROGRAMS:
        return argument in _SUBCOMMANDS or (
            program != "set" and bool(re.search(r"^-|[=/]", argument))
        )
    is_code_like = re.search(r"^[-.]|[=/_]|\.[a-z]", argument)
    return bool(program in ("sudo", "rm") or argument in _SUBCOMMANDS or is_code_like)


def bindings(text: str) -> list[Binding]:
    found = [
        Binding(m[1], (m[3] if m[3] not in ("=", "==") else "") + _bare(m[4] or ""), True, m[0])
        for m in _EXPLICIT.finditer(text)
    ]
    found += [
        Binding(m[1], _bare(m[2].replace(" ", "")), True, m[0])
        for m in _CALL.finditer(text)
        if m[2] != "s"
    ]
    for match in _LOOSE.finditer(text):
        name, value = match[1].rstrip("."), _bare(match[2])
        is_value = value in _SWITCH_VALUES or value[:1].isdigit() or match[2].rstrip(".").isupper()
        takes_any = name.startswith("--") or (
            "_" in name and text[match.end() : match.end() + 1] == ":"
        )
        is_product = kind_of(name) is Kind.NAME and value.isalpha() and value not in _SWITCH_VALUES
        if name != match[1] or name.lower() in STOP_WORDS or (is_product and not name.isupper()):
            continue
        if VERSION.fullmatch(value) or (
            kind_of(name) and (is_value or (takes_any and value not in _ENDS_COMMAND))
        ):
            found.append(Binding(name, value, False, f"{name} {value}"))
    return found


def _bare(value: str) -> str:
    value = value.strip("\"'").rstrip(".:") or value
    return value.lower() if value.lower() in _SWITCH_VALUES else value
