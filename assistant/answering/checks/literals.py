"""Every command, flag, path, name, version and value must stand whole in the source."""

import re

from assistant.answering.checks.wording import BREAK, Evidence, Wording, code_form
from assistant.text.code import is_command
from assistant.text.cues import instructs
from assistant.text.language import has_han
from assistant.text.literals import (
    Binding,
    Kind,
    Literal,
    atoms,
    bindings,
    kind_of,
    literals,
    number_and_unit,
    prepared,
)
from assistant.text.markup import FENCE
from assistant.text.sentences import clauses
from assistant.text.tokens import name_key, terms_of

_UNITS = frozenset("b kb mb gb tb kib mib gib k m g ms s sec min h % px bit bits".split())
_RECOMMENDS = re.compile(
    r"(?:\b(?:use|using|set|setting|add|adding|pass|passing|run|call|calling|try|install|enable|disable"
    r"|export|remove|delete|keep|(?:upgrade|downgrade|update|switch|change|move|pin|revert)\b.{0,30}\bto)"
    r"\b(?: (?:the|a|an|version|flag|option|parameter))* ?"
    r"|(?:使用|改用|请用|设置|加上|添加|传入?|运行|执行|调用"
    r"|安装|开启|启用|打开|关闭|去掉|删除|试试|[改换设][为成]|[升降退]级?[到至回]) ?)`?$",
    re.I,
)
_RECOMMENDS_AFTER = re.compile(
    r"`? ?(?:[设改调]置?[为成到大小高低]|即可|就行|(?:should|must|needs to) be\b)"
)
_REPORTS = re.compile(
    r"报|提示|出现|显示|错误|原因|因为|由于|说明|表示|导致|[你您](?:的|用的|遇到|提到)|时"
    r"|\b(?:error|message|warning|because|means?|caused?|happens?|occurs?|when|your|you (?:saw|see|got"
    r"|get|ran|used|mention\w*|are))\b",
    re.I,
)
_AT_LEAST = re.compile(
    r"或更[高新]|以上|至少|不低于|\bor (?:later|newer|higher|above)|\bat least", re.I
)
_ENUMERATION = re.compile(r"(?:^|(?<=[:;。])) ?\(?\d[)、]")
_SETTING = re.compile(r"(?<!fixed )(?<!resolved )\b(?:in|on|for|of|to) (?:[A-Z]\w* ){1,4}$")
_MAY_BE_A_FIX = (Kind.COMMAND, Kind.FLAG, Kind.VERSION)


def check_literals(sentence: str, evidence: Evidence, *, names: bool = True) -> str | None:
    """Without `names`, the writer may bring in plain names such as CUDA."""
    source, question = evidence.source, evidence.question
    text = re.sub(r"(?<![\w`-])export (?=\w+=)", "", prepared(sentence), flags=re.A)
    text = _ENUMERATION.sub(" ", text)
    for literal in literals(text):
        if stands_in(literal, source, text) or (literal.kind is Kind.NAME and not names):
            continue
        if not stands_in(literal, question, text):
            return f"`{literal.text}` is not in the source"
        is_setting = literal.kind is Kind.VERSION and _SETTING.search(text[: literal.start][-60:])
        is_ordered = literal.kind is Kind.CODE and any(
            literal.text in clause and instructs(clause) for clause in clauses(text)
        )
        may_be_a_fix = is_ordered or (literal.kind in _MAY_BE_A_FIX and not is_setting)
        if _is_recommended(text, literal.start, literal.text, may_be_a_fix):
            return f"it recommends `{literal.text}`, which only the question mentions"
    for binding in bindings(text):
        if reason := _check_value(binding, text, source, question):
            return reason
    return _check_plain_words(text, source, question, names)


def check_values(sentence: str, source: Wording) -> str | None:
    """Only the names to which the source gives a value too."""
    text = prepared(sentence)
    shared = (binding for binding in bindings(text) if binding.name.lower() in source.values)
    return next(filter(None, (_check_value(b, text, source, Wording("")) for b in shared)), None)


def is_bare_code(sentence: str) -> bool:
    """A line of flags and names with no word of prose: their order matters."""
    found = [kind_of(atom) for atom, _ in atoms(sentence)]
    return sentence.isascii() and "`" not in sentence and found.count(Kind.FLAG) > 1 and all(found)


def check_block(block: str, source: Wording) -> str | None:
    """A code block's lines must be the source's, in the source's order."""
    body = "\n".join(line for line in prepared(block).split("\n") if not FENCE.match(line))
    position = 0
    for line in Wording(body).code_lines:
        holders = [n for n, own in enumerate(source.code_lines) if _is_line_of(line, own)]
        if not holders:
            return f"the line `{line.replace(BREAK, '…')}` is not in the source"
        if holders[-1] < position:
            return f"`{line}` comes earlier in the source"
        position = next(number for number in holders if number >= position)
    return None if body.strip() else "the code block is empty"


def _is_line_of(line: str, own: str) -> bool:
    """The whole of a line of code, or code that a line of prose holds."""
    if line in (own, own.partition(" #")[0]):
        return True
    in_prose = BREAK in own or not is_command(own)
    return in_prose and _holds(own, line)


def stands_in(literal: Literal, source: Wording, sentence: str = "") -> bool:
    text = literal.text
    match literal.kind:
        case Kind.CODE | Kind.COMMAND:
            return _code_stands_in(text, source)
        case Kind.NUMBER:
            return _number_stands_in(literal, source, sentence)
        case Kind.NAME:
            return _name_stands_in(text, source)
        case Kind.PATH if re.fullmatch(r"[\w-]+(?:/[\w-]+)+", text):
            # "CPU/GPU" may join two words that the source names apart.
            return text in source.forms or all(part in source.atoms for part in text.split("/"))
        case Kind.IDENTIFIER if re.fullmatch(r"\d+[-~]\d+", text):
            return all(number in source.numbers for number in re.split("[-~]", text))
        case Kind.VERSION:
            return text in source.forms or text.removeprefix("v") in source.forms
        case Kind.IDENTIFIER if named := re.fullmatch(r"([A-Za-z]+)-?(\d[\d.]*)", text):
            apart = named[2] in source.values.get(named[1].lower(), ())
            return text.lower() in source.folded_forms or apart or text in source.forms
    return text in source.forms


def _name_stands_in(name: str, source: Wording) -> bool:
    """TensorFlow may stand for tensorflow, but MinShape not for minShape."""
    if name in source.forms or name.removesuffix("s") in source.forms or name + "s" in source.forms:
        return True
    if "-" in name and all(
        not kind_of(part) or _name_stands_in(part, source) for part in name.split("-")
    ):
        return True
    spellings = [form for form in source.forms if form.lower() == name.lower()]
    if spellings:
        return any(form[1:].islower() for form in spellings)
    initials = "".join(re.findall(r"[A-Z]", name)).lower()
    is_spelt_out = len(initials) > 1 and not name.isupper() and initials in source.folded_forms
    return (
        is_spelt_out
        or name.lower() in source.folded_forms
        or name.lower() in source.meanings - source.terms
    )


def _number_stands_in(literal: Literal, source: Wording, sentence: str) -> bool:
    number, unit = number_and_unit(literal.text)
    if not unit and (
        after := re.match(r" ([A-Za-z]{1,3})\b", sentence[literal.start + len(literal.text) :])
    ):
        unit = after[1].lower()
    if number not in source.numbers:
        return "." in number and number in source.forms
    units = source.numbers[number] & _UNITS
    if unit in _UNITS:
        return (
            unit in units
            or (not units and unit in source.folded_forms | {"%", "s"})
            or _spelt_out(unit, source)
        )
    return not (units and literal.text[-1].isalpha() and unit not in source.numbers[number])


def _spelt_out(unit: str, source: Wording) -> bool:
    return unit in source.folded_forms and not any(u & _UNITS for u in source.numbers.values())


def _code_stands_in(code: str, source: Wording) -> bool:
    wanted = re.sub(r"^export (?=\w+=\S*$)", "", code_form(code))
    if wanted.removesuffix("()") in source.forms or any(
        _holds(line, wanted) for line in source.code_lines
    ):
        return True
    # `X=1` for the source's `X: 1` or `-DX=1`; its value is checked with the bindings.
    pair = re.fullmatch(r"([\w.-]+)(?:=|: )([^\s=]*)", wanted)
    return bool(
        pair
        and pair[1] in source.forms
        and pair[2].strip("\"'") in source.values.get(pair[1].lower(), {pair[2]} & source.atoms)
    )


def _holds(line: str, code: str) -> bool:
    """Whether `code` is in the line, not as part of a longer word, value or command."""
    spaced = re.escape(code).replace(r"\ ", rf" (?:{BREAK} )?")
    for found in re.finditer(rf"(?<![\w/.$@-]){spaced}(?![\w/+]|[.-]\w)", line):
        following = line[found.end() :].split(" ")[:2]
        argument = following[1].rstrip(".,") if len(following) > 1 and not following[0] else ""
        cut_short = (
            is_command(code)
            and " " in code
            and (
                following[0].startswith(("=", ">", "<", "["))
                or (argument and kind_of(argument) not in (None, Kind.NAME))
            )
        )
        if not cut_short:
            return True
    return False


def _check_value(binding: Binding, text: str, source: Wording, question: Wording) -> str | None:
    name = binding.name.lower()
    known = source.values.get(name, set())
    if binding.value in known or (not binding.explicit and not known):
        return None
    if binding.value in question.values.get(name, ()):
        if not _is_recommended(text, text.find(binding.name), binding.text, may_be_a_fix=True):
            return None
        if not known:
            return f"it recommends `{binding.text.strip('`')}`, which only the question mentions"
    if known:
        given = " or ".join(f"`{value}`" for value in sorted(known)[:3])
        return f"the source gives `{binding.name}` the value {given}, not `{binding.value}`"
    if (
        binding.value.startswith(">=")
        and binding.value[2:] in source.forms
        and _AT_LEAST.search(source.text)
    ):
        return None
    is_free = not any(binding.value in values for values in source.values.values())
    for sentence in map(Wording, source.sentences):
        values = binding.value.lower().split(",")
        if is_free and binding.name in sentence.forms and sentence.folded_forms.issuperset(values):
            return None
    return f"`{binding.text.replace('`', '')}` is not in the source"


def _is_recommended(text: str, start: int, literal: str, may_be_a_fix: bool) -> bool:
    before = re.split(r"[,;。] ?", text[:start])[-1]
    after = text[start + len(literal) :]
    if _RECOMMENDS_AFTER.match(after):
        return True
    if _RECOMMENDS.search(before[-80:]):
        return not (re.search(r"\bwhen\b|[在当]", before, re.I) or re.match(r"`? ?时", after))
    return may_be_a_fix and not _REPORTS.search(before + re.split(r"[,;。] ?", after)[0])


def _check_plain_words(text: str, source: Wording, question: Wording, names: bool) -> str | None:
    """Catches a literal that lost the very characters that marked it as one."""
    squeezed = {name_key(atom): atom for atom in source.atoms if _is_compound(atom)}
    for word, _ in atoms(text):
        if kind_of(word) or word in source.forms or word in question.atoms:
            continue
        original = squeezed.get(name_key(word))
        if original and (kind_of(original) is not Kind.NAME or len(original) > 12):
            return f"the source spells `{word}` as `{original}`"
        # In a Chinese sentence, a Latin word is a technical term.
        terms = terms_of(word)
        if (
            names
            and has_han(text)
            and len(word) > 2
            and terms
            and terms[0] not in source.meanings | question.meanings
        ):
            return f"`{word}` is not in the source"
    return None


def _is_compound(atom: str) -> bool:
    return (
        kind_of(atom) is not None
        and re.search(r"[A-Za-z][_.][A-Za-z]|[a-z][A-Z]|^--\w+-", atom) is not None
    )
