"""What the notes, tabs and toggles of each docs generator mean, by their names."""

from collections.abc import Sequence

from assistant.reading.document import Block, Item, Panel, PanelKind, Paragraph

CODE = frozenset("code code-block code-cell sourcecode literalinclude math parsed-literal".split())
UNSEEN = frozenset(
    """autoclass autofunction automodule autosummary contents currentmodule highlight iframe
    image include index mermaid meta module script style svg tableofcontents toctree video""".split()
)
_TABS = frozenset("code-tab group-tab tab tab-item tabitem".split())
_TOGGLES = frozenset("accordion collapse details dropdown faq question toggle".split())
_NOTES = frozenset(
    """admonition aside attention bug callout caution danger deprecated error failure hint
    important info note notice seealso success tip tips versionadded versionchanged warn
    warning""".split()
)
_LABELS = {
    "admonition": "Note",
    "aside": "",
    "callout": "Note",
    "seealso": "See also",
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
}


def is_note(name: str) -> bool:
    return name.lower() in _NOTES


def container(
    name: str, title: str, blocks: Sequence[Block], lines: tuple[int, int]
) -> list[Block]:
    """One whose name means nothing here only lays its content out."""
    name, inner = name.lower(), tuple(blocks)
    if name in _TABS:
        return [Panel(PanelKind.TAB, title, inner, lines=lines)]
    if name in _TOGGLES:
        return [Panel(PanelKind.TOGGLE, title, inner, lines=lines)]
    if name in _NOTES:
        label = _LABELS.get(name, name.capitalize())
        if name.startswith(("version", "deprecated")):
            title = f"{label} {title}"
        return [Panel(PanelKind.NOTE, title or label, inner, lines=lines)] if inner or title else []
    titled = (Paragraph(f"**{title}**", lines=(lines[0], lines[0])),) if title else ()
    if name == "step":
        return [Item("1.", titled + inner, lines=lines)]
    return [*titled, *inner]
