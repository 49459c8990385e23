"""Recognises commands and program text where no fence marks them."""

import re

from assistant.text.language import has_han
from assistant.text.markup import fenced_lines

PROGRAMS = frozenset(
    """
    adb apt apt-get bash bazel bazelisk brew cd chmod chown clang cmake conda cp curl dnf docker
    dpkg g++ gcc gdb git grep hadoop helm kubectl ldconfig ldd ln ls mamba mim mkdir mpirun mv
    mvn ninja nm npm nvcc nvidia-smi objdump odpscmd pip pip3 protoc pytest python python2 python3
    readelf reboot rm rpm scp sed setprop sh ssh sudo sysctl systemctl tar torchrun ulimit unset
    unzip uv vim wget yum
    """.split()
)
# These are English words too, so they count as commands only before something code-like.
WORDLIKE_PROGRAMS = frozenset(
    "cat echo export find head kill make mount set source tail touch watch".split()
)
ENGLISH_GLUE = re.compile(
    r"(?<![\w./=-])(?:the|is|are|was|were|you|your|that|this|which|should|will|can|when|of|to|be"
    r"|it|does|has|have|we|my|and|with|for)(?![\w./=-])",
    re.I,
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)\s?[^\n]*")
_STRING = re.compile(r"\"[^\"\n]{0,300}\"|'[^'\n]{0,300}'")
_PROGRAM_TEXT = re.compile(
    r"^(?:\$ |>>> |\.{1,2}/\S|#include\b|#define\b|import [\w.]+(?: as \w+|(?:, \w+)*)$"
    r"|from [\w.]+ import |;? ?(?:def|class) \w+ ?[(:]|return\b|raise \w|(?:else|try|finally):$"
    r"|(?:if|elif|for|while|with|except)\b.{0,300}[:{]$|[\])}]+[,;]?$|\.\.\.$|\$\{"
    r"|[\w.:\[\]*&<>, -]{1,120}(?<![ ,]) ?[-+*/]?= ?\S|[\w.:>-]{1,120}\(.{0,500}$|[\w.-]+/$)"
    r"|[;{\\]$|^[\w\"'.\[\]:/-]{1,200}[,)]+:?$"
)


def is_command(line: str) -> bool:
    program, _, rest = line.strip().removeprefix("$ ").partition(" ")
    if program in PROGRAMS:
        return not ENGLISH_GLUE.search(_STRING.sub("", rest))
    if program in WORDLIKE_PROGRAMS:
        short = len(rest.split()) <= 1 and not rest.endswith((".", "?"))
        return short or (bool(re.search(r"[=/$-]", rest)) and not ENGLISH_GLUE.search(rest))
    return False


def is_code(line: str) -> bool:
    """Whether a line outside any fence is a command or program text."""
    bare = _STRING.sub('""', line.strip())
    if not bare.startswith(("#include", "#define")):
        bare = _COMMENT.sub("", bare).strip() if "//" not in bare or "// " in bare else bare
    if not bare or has_han(bare) or "`" in bare or "](" in bare or bare[0] in "|<*-+":
        return False
    if is_command(bare):
        return True
    is_statement = bare.startswith(("if ", "for ", "with ", "while ", "from ")) or bare[-1] in ";{"
    if re.fullmatch(r"[A-Z][a-z]+ .{1,300}[^.]\.", bare):
        return False  # A sentence, such as "Set pool=8."
    reads_as_prose = len(ENGLISH_GLUE.findall(bare)) >= (3 if is_statement else 1)
    return not reads_as_prose and _PROGRAM_TEXT.search(bare[:1000]) is not None


def code_lines(lines: list[str]) -> list[bool]:
    """Marks runs of unfenced code, with the comments, blanks and stray lines inside them."""
    marks = [is_code(line) for line in lines]
    following = False
    for number in reversed(range(len(lines))):
        stripped = lines[number].strip()
        if following and stripped.startswith(("# ", "// ")):
            marks[number] = True
        following = marks[number] if stripped else following
    last_code = None
    for number, line in enumerate(lines):
        continues = last_code == number - 1 and line[:1] in (" ", "\t") and line.strip()
        if marks[number] or (continues and _may_be_code(line)):
            if last_code is not None:
                marks[last_code : number + 1] = [True] * (number + 1 - last_code)
            last_code = number
        elif line.strip() and not _may_be_code(line):
            last_code = None
    return marks


def any_code_lines(lines: list[str]) -> list[bool]:
    """Marks code, fenced or not."""
    return [a or b for a, b in zip(fenced_lines(lines), code_lines(lines), strict=True)]


def _may_be_code(line: str) -> bool:
    """A line with no sign of being a sentence; between code lines it is code too."""
    stripped = line.strip()
    if stripped.startswith(("#", "//", "..")):
        return True
    if has_han(stripped) or stripped.startswith(("- ", "* ", "|")) or "`" in stripped:
        return False
    return not stripped.endswith((".", ":", "?", "!")) and len(ENGLISH_GLUE.findall(stripped)) < 2
