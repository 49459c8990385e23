"""Rewrites as plain HTML what wikis and editors have of their own: macros, boxes, tables of roles."""

from assistant.reading import directives
from assistant.reading.document import PanelKind
from assistant.reading.html.panels import as_panel
from assistant.reading.html.parsing import Element, classes_of, remove, rewrite, words_of

_UNSEEN = frozenset(
    "parameter placeholder image adf-attribute adf-fallback task-id task-uuid task-status".split()
)
_AS_HTML = {"task-list": "ul", "task": "li", "layout-cell": "div", "rich-text-body": "div"}
_BY_ROLE = {
    "table": "table",
    "rowgroup": "tbody",
    "row": "tr",
    "columnheader": "th",
    "rowheader": "th",
    "cell": "td",
}
_PANELS = {
    "expand": PanelKind.TOGGLE,
    "ui-expand": PanelKind.TOGGLE,
    "panel": PanelKind.NOTE,
    **dict.fromkeys(["tab", "ui-tab", "localtab", "card", "aui-tab"], PanelKind.TAB),
}


def without_macros(root: Element) -> None:
    for element in list(root.iter()):
        space, _, name = str(element.tag).partition(":")
        names = classes_of(element) if element.tag in ("aside", "a", "div", "span") else []
        if space == "ac":
            _confluence(element, name)
        elif element.tag == "time" and not words_of(element):
            element.text = element.get("datetime", "")[:10]
        elif element.tag == "aside" and "onebox" in names:
            _link_box(element)
        elif element.tag == "aside" and "quote" in names:
            _quote(element)
        elif "lightbox-wrapper" in names or {"badge", "clicks"} <= set(names):
            remove(element)
        elif "mention" in names or "keys" in names:
            element.tag = "code" if "keys" in names else "span"
        elif element.get("role") in _BY_ROLE and element.tag in ("div", "span"):
            element.tag = _BY_ROLE[element.get("role")]
        elif (
            element.tag == "p"
            and "title" in classes_of(element)
            and element.getparent().tag == "body"
        ):
            element.tag = "h1"


def _confluence(element: Element, name: str) -> None:
    if name in ("structured-macro", "macro"):
        _macro(element, element.get("ac:name", "").lower())
    elif name == "link" and not words_of(element):
        keys = ("ri:content-title", "ri:filename", "ri:value", "ac:anchor")
        targets = (inner.get(key) for key in keys for inner in element.iter())
        rewrite(element, "span", next(filter(None, targets), ""))
    elif name == "emoticon":
        sign = {"tick": "✓", "cross": "✗", "warning": "⚠"}.get(element.get("ac:name", ""), "")
        rewrite(element, "span", sign or element.get("ac:emoji-fallback", ""))
    elif name == "adf-node" and element.get("type") in _PANELS:
        as_panel(element, _PANELS[element.get("type", "")], "")
    elif name in _UNSEEN:
        remove(element)
    elif name in _AS_HTML:
        element.tag = _AS_HTML[name]


def _macro(macro: Element, name: str) -> None:
    given = {e.get("ac:name", ""): words_of(e) for e in macro if e.tag == "ac:parameter"}
    title = given.get("title") or given.get("label") or ""
    verbatim = next((inner for inner in macro if inner.tag == "ac:plain-text-body"), None)
    if verbatim is not None:
        macro.tag, macro.text, verbatim.tag = "div", title, "pre"
        verbatim.set("data-language", given.get("language", ""))
    elif name in _PANELS:
        as_panel(macro, _PANELS[name], title)
    elif directives.is_note(name):
        as_panel(macro, PanelKind.NOTE, f"{name.capitalize()}: {title}".rstrip(": "))
    elif name in ("status", "jira"):
        rewrite(macro, "span", title or given.get("key", ""))


def _link_box(box: Element) -> None:
    """Its preview is another site's text. What the writer gave is the link."""
    links = box.xpath(".//h3//a[@href] | .//h4//a[@href]") or box.xpath(".//a[@href]")
    address = box.get("data-onebox-src") or (links[0].get("href") if links else "")
    title = words_of(links[0]) if links else address
    rewrite(box, "p", "")
    box.append(box.makeelement("a", href=address))
    box[0].text = title


def _quote(quote: Element) -> None:
    title = next((inner for inner in quote if "title" in classes_of(inner)), None)
    if title is not None and title.xpath(".//a[contains(@href, '/t/')]"):
        # Another topic: the link is the writer's own, and the excerpt is not.
        quote.tag = "div"
        return
    for inner in quote.findall("blockquote"):
        inner.tag = "div"
    if title is None:
        as_panel(quote, PanelKind.QUOTE, "")
    else:
        as_panel(quote, PanelKind.QUOTE, words_of(title))
        remove(title)
