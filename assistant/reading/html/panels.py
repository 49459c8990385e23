"""Rewrites each generator's tabs, toggles and call-outs as one element, <panel>, with its label."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from assistant.reading import directives
from assistant.reading.document import PanelKind
from assistant.reading.html.furniture import is_hidden
from assistant.reading.html.parsing import (
    HEADINGS,
    Element,
    classes_of,
    has_byline,
    is_named,
    outside_code,
    remove,
    words_of,
)
from assistant.text.cues import asks

_TAB = re.compile(r"^(?:[a-z]+[-_]+)?(?:tabs?|tabbed)[-_]*(?:panel?|block|content)$|^sphinx-tab$")
_TAB_TITLES = ("data-label", "data-title", "data-tab-title", "aria-label", "title")
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "href")
_TOGGLES = ("aria-expanded", "data-toggle", "data-bs-toggle")
_OPENER = re.compile(
    r"^(?:accordion|collapsible|expand-control)$|(?:accordion|collapse|toggle)[-_]+(?:button|title|header|heading)$"
)
_QUESTION, _ANSWER = (
    re.compile(rf"(?:^|[-_])(?:{n}|(?<=faq-){n[0]})$") for n in ("question", "answer")
)
_CALL_OUT = re.compile(
    r"^(?:(?:theme-)?admonition|admonitionblock|(?:markdown-)?alert|callout|custom-block|starlight-aside|confluence-information-macro)$"
)
_TITLE = re.compile(r"(?:^|[-_])(?:title|heading|header|label)(?:$|_)")
_LONGEST_LABEL = 300


def with_panels(root: Element) -> None:
    elements = list(outside_code(root))
    _tabs(elements)
    _listed_questions(elements)
    _toggles(elements)
    for element in elements:
        if element.tag in ("div", "section", "aside", "p", "blockquote"):
            _call_out(element)


def as_panel(element: Element, kind: PanelKind, label: str) -> None:
    element.attrib.clear()
    element.tag = "panel"
    element.attrib.update({"kind": kind.value, "label": label[:_LONGEST_LABEL]})


def _labelled(element: Element, kind: PanelKind, label: Element) -> None:
    as_panel(element, kind, words_of(label))
    remove(label)


def _is_tab(element: Element) -> bool:
    holder = element.getparent()
    is_grouped = holder is not None and holder.get("class") == "blocks" and element.tag == "div"
    is_grouped = is_grouped and "vp-code-group" in classes_of(holder.getparent())
    return element.get("role") == "tabpanel" or is_grouped or is_named(element, _TAB)


def _tabs(elements: Sequence[Element]) -> None:
    found = [element for element in elements if _is_tab(element)]
    groups = defaultdict(list)
    for tab in found:
        if tab.get("role") == "tabpanel" or not any(map(_is_tab, tab)):
            groups[tab.getparent()].append(tab)
    by_id = {element.get("id"): element for element in elements if element.get("id")}
    pointers = {_target(element): element for element in reversed(elements)} if groups else {}
    for tabs in reversed(groups.values()):  # Inner ones first, so that their labels are gone.
        for tab, in_order in zip(tabs, _labels_in_order(tabs), strict=True):
            named = (by_id.get(tab.get("aria-labelledby")), pointers.get(tab.get("id", " ")))
            title = next(filter(None, map(tab.get, _TAB_TITLES)), "")
            own = next((label for label in named if label is not None), None)
            # Generators reuse an id in each group of a page, so a label that is gone was another's.
            label = own if own is not None and own.getparent() is not None else in_order
            if label is not None:
                _labelled(tab, PanelKind.TAB, label)
            elif title or len(tabs) > 1:
                as_panel(tab, PanelKind.TAB, title)


def _labels_in_order(tabs: Sequence[Element]) -> Sequence[Element | None]:
    """Each stands before its tab, or all in a strip above them."""
    before = [tab.getprevious() for tab in tabs]
    if all(label is not None and label.tag == "label" for label in before):
        return before
    for holder in (tabs[0], *islice(tabs[0].iterancestors(), 2)):
        for strip in islice(holder.itersiblings(preceding=True), 2):
            for path in (".//*[@role='tab']", ".//label", ".//li", ".//button", ".//a", "*"):
                labels = strip.findall(path)
                if len(labels) == len(tabs) and (len(tabs) > 1 or "tab" in path or "label" in path):
                    if strip.tag not in ("p", "panel", "pre") and len(words_of(strip)) < 60 * len(
                        tabs
                    ):
                        return list(labels)
    return [None] * len(tabs)


def _target(control: Element) -> str:
    return next(filter(None, map(control.get, _POINTERS)), "").removeprefix("#")


def _listed_questions(elements: Sequence[Element]) -> None:
    """Several questions, each with one answer that nobody signs, are an FAQ and not a thread."""
    answers = [e for e in elements if e.get("itemprop") == "acceptedAnswer" or is_named(e, _ANSWER)]
    known = set(answers)
    answers = [answer for answer in answers if known.isdisjoint(answer.iterancestors())]
    pairs = [(answer.getprevious(), answer) for answer in answers]
    asked = [
        (question, answer)
        for question, answer in pairs
        if question is not None
        and question not in known
        and len(words_of(question)) < _LONGEST_LABEL
        and (
            question.get("itemprop") == "name"
            or is_named(question, _QUESTION)
            or asks(words_of(question))
        )
    ]
    if 1 < len(asked) == len(pairs) and not any(
        has_byline(part) for pair in asked for part in pair
    ):
        for question, answer in asked:
            answer.getparent().attrib.clear()
            _labelled(answer, PanelKind.TOGGLE, question)


def _toggles(elements: Sequence[Element]) -> None:
    by_id = {element.get("id"): element for element in elements if element.get("id")}
    for control in elements:
        if control.tag == "details":
            summary = control.find("summary")
            as_panel(control, PanelKind.TOGGLE, "" if summary is None else words_of(summary))
            if summary is not None:
                remove(summary)
        elif control.getparent() is not None and (body := _opened_by(control, by_id)) is not None:
            heading = next(control.iterancestors(*HEADINGS), next(control.iter(*HEADINGS), None))
            if heading is None:
                _labelled(body, PanelKind.TOGGLE, control)
                continue
            body.attrib.clear()
            for button in list(control.iter("button")):
                button.tag = "span"


def _opened_by(control: Element, by_id: dict[str | None, Element]) -> Element | None:
    following = control.getnext()
    if any(map(control.get, _TOGGLES)) and (body := by_id.get(_target(control))) is not None:
        is_around = body is control or body in control.iterancestors()
        return None if is_around or body.tag == "panel" or not words_of(control) else body
    if following is None or following.tag in ("panel", "pre") or control.tag == "panel":
        return None
    may_open = control.tag == "button" or is_hidden(following)
    if not (may_open or is_named(control, _OPENER)) or is_hidden(control):
        return None
    label = words_of(control)
    is_opener = is_named(control, _OPENER) or (asks(label) and not has_byline(following))
    return following if is_opener and 0 < len(label) < _LONGEST_LABEL else None


def _call_out(element: Element) -> None:
    names = classes_of(element)
    kinds = [part for name in names for part in re.split("[-_]+", name) if directives.is_note(part)]
    is_one = any(_CALL_OUT.match(name) or directives.is_note(name) for name in names)
    if not is_one or has_byline(element):
        return
    first = next((e for e in islice(element.iterdescendants(), 4) if is_named(e, _TITLE)), None)
    if first is not None and 0 < len(words_of(first)) < _LONGEST_LABEL:
        title = words_of(first)
        _labelled(element, PanelKind.NOTE, first)
        element.set("label", title[0].upper() + title[1:] if title.lower() in kinds else title)
        return
    kind = next((k for k in reversed(kinds) if k not in ("admonition", "callout", "aside")), "")
    says_it = words_of(element).lower().startswith(kind) or kind.startswith(("version", "deprec"))
    as_panel(element, PanelKind.NOTE, "" if says_it else kind.capitalize())
