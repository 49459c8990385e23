"""Takes from a page what is no part of what it says: the unseen, the struck out and navigation."""

import re
from itertools import islice

from lxml import etree

from assistant.reading.html.listings import is_trimming
from assistant.reading.html.parsing import (
    HEADINGS,
    Element,
    classes_of,
    is_named,
    outside_code,
    remove,
    rewrite,
    style_of,
    words_of,
)

_UNSEEN = "script style template noscript iframe nav footer del select dialog rt annotation".split()
_CONTROLS = ("button", "input", "svg", "img", "textarea", "title")
_NAVIGATION_ROLES = (
    "navigation",
    "banner",
    "contentinfo",
    "complementary",
    "search",
    "dialog",
    "menu",
    "tooltip",
)
_HIDDEN = re.compile(
    r"^(?:hidden|d-none|hide|sr-only|vis(?:ually|ibility)-hidden|katex-html|copybtn)$"
)
_SHOWN_WHEN_WIDE = re.compile(r"^(?:\w+:|d-\w+-)(?:block|flex|grid|table|inline)")
_PERMALINK = re.compile(r"[\W\ue000-\uf8ff]{0,3}|permalink|link", re.I)
_CHROME = re.compile(
    r"(?:^|[-_])(?:side-?(?:bar|nav)|toc|(?:table-of-|local-)contents|breadcrumbs?|nav|navbar|navigation|menu|footer"
    r"|pagination|pager|related|share|cookies?|feedback|skip|edit-link)(?:$|[-_])|^sphinxsidebar"
)
_BODY = re.compile(r"^(?:article|entry|markdown|post)[-_](?:body|content)$")
_ONE_CLASS = re.compile(r"(?:span|p)?\.([\w-]+)")
_MOSTLY = 0.5
_PARTS_OF_A_SIGN = 20


def without_unseen(root: Element) -> None:
    struck = _struck_classes(root)
    for element in list(root.iter()):
        names = set(element.get("class", "").split())
        if (
            element.tag in _UNSEEN
            or element.get("role") in _NAVIGATION_ROLES
            or "line-through" in style_of(element)
            or not names.isdisjoint(struck)
            or {"diff", "remove"} <= names
            or _is_permalink(element)
        ) and not _holds_content(element):
            remove(element)
        elif element.tag in ("img", "svg", "i", "input") and (sign := _sign_of(element)):
            rewrite(element, "span", sign)


def _holds_content(element: Element) -> bool:
    """A <nav> may never be closed, or hold the labels of tabs."""
    return element.tag != "del" and bool(element.xpath(".//main | .//*[@role='tab']"))


def _struck_classes(root: Element) -> set[str]:
    """Editors such as Google Docs strike text out by a class of the page's own style sheet."""
    rules = (
        rule.rpartition("{") for css in root.iter("style") for rule in words_of(css).split("}")
    )
    return {"line-through", "strikethrough"} | {
        found[1]
        for selectors, _, declarations in rules
        if "line-through" in declarations
        for selector in selectors.split(",")
        if (found := _ONE_CLASS.fullmatch(selector.strip()))
    }


def _is_permalink(element: Element) -> bool:
    is_local = element.tag == "a" and "#" in element.get("href", "")
    return (
        is_local
        and _PERMALINK.fullmatch(words_of(element)) is not None
        and ("pre" not in (above.tag for above in element.iterancestors()))
    )


def _sign_of(picture: Element) -> str:
    """In a table, a tick or a cross is the cell's whole value."""
    name = picture.get("alt") or picture.get("aria-label") or picture.get("title") or ""
    if picture.tag == "input":
        name = "☐☑"["checked" in picture.attrib] * (picture.get("type") == "checkbox")
    elif picture.tag == "svg":
        name = name or words_of(picture)
    elif picture.tag == "i" and words_of(picture):
        return ""
    return name[:80] if _fills_a_cell(picture) or "emoji" in classes_of(picture) else ""


def _fills_a_cell(element: Element) -> bool:
    cell = next(element.iterancestors("td"), None)
    if cell is None or len(list(islice(cell.iter(), _PARTS_OF_A_SIGN + 1))) > _PARTS_OF_A_SIGN:
        return False
    return words_of(cell) == words_of(element)


def without_hidden(root: Element) -> None:
    """Tabs and toggles are opened first: what is still hidden then, no reader ever sees."""
    for element in list(root.iter()):
        is_unseen = is_hidden(element) and element.tag not in ("html", "body")
        if is_unseen or element.tag in _CONTROLS or is_trimming(element):
            remove(element)


def is_hidden(element: Element) -> bool:
    is_classed = is_named(element, _HIDDEN) and not is_named(element, _SHOWN_WHEN_WIDE)
    if is_classed and _fills_a_cell(element):
        return False  # It tells a screen reader what an icon means.
    is_marked = element.get("hidden") not in (None, "until-found")
    return is_classed or is_marked or "display:none" in style_of(element)


def content_of(root: Element) -> Element:
    """The page's own part, without the site around it."""
    marked = [element for element in outside_code(root) if _is_marked_as_content(element)]
    most = max((len(words_of(element)) for element in marked[:20]), default=0)
    fitting = [element for element in marked[:20] if len(words_of(element)) > most / 4]
    # Only the innermost of one nest. Side by side, they are so many articles.
    nested = [e for e in fitting if not any(o is not e and _are_apart(o, e) for o in marked[:20])]
    content = nested[-1] if nested else root
    size = len(words_of(content))
    walk = etree.iterwalk(content, events=("start",))
    chrome = []
    for _, element in walk:
        if element.tag in ("pre", "table") and element.find(".//table") is None:
            walk.skip_subtree()
        elif element is not content and _is_chrome(element, size, is_inside=bool(nested)):
            chrome.append(element)
            walk.skip_subtree()
    for element in chrome:
        remove(element)
    return content


def _is_marked_as_content(element: Element) -> bool:
    names = (element.tag, element.get("role"), element.get("id"), element.get("itemprop"))
    return not {"main", "main-content", "articleBody"}.isdisjoint(names) or is_named(element, _BODY)


def _are_apart(first: Element, second: Element) -> bool:
    is_nested = first in second.iterancestors() or second in first.iterancestors()
    return not is_nested and bool(words_of(first))


def _is_chrome(element: Element, page_size: int, is_inside: bool) -> bool:
    """Inside the part that the page marks as its own, only lists of links go."""
    is_called_so = is_named(element, _CHROME) or _CHROME.fullmatch(element.get("id", ""))
    is_aside = element.tag == "aside" or (element.tag == "header" and not is_inside)
    if not (is_called_so or is_aside or (element.tag == "ul" and not is_inside)):
        return False
    if element.tag in HEADINGS or next(element.iter("h1", "pre"), None) is not None:
        return False
    size, links = len(words_of(element)), list(element.iter("a"))
    linked = sum(len(words_of(link)) for link in links)
    if is_called_so or is_aside:
        is_outer = bool(is_called_so) and not is_inside and element.tag != "section"
        return linked > _MOSTLY * size or (is_outer and size < _MOSTLY * page_size)
    is_local = all("://" not in link.get("href", "") for link in links)
    above = element.getprevious()
    is_announced = above is not None and above.tag in (*HEADINGS, "p")
    return len(links) > 2 and is_local and linked > 0.8 * size and not is_announced
