"""Posts that a saved web page marks up by its elements' classes."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from assistant.reading.entries import Excerpt, Mark, Post
from assistant.reading.html.furniture import content_of
from assistant.reading.html.parsing import (
    Element,
    classes_of,
    is_author,
    is_named,
    outside_code,
    remove,
    words_of,
)
from assistant.reading.threads.bylines import Signature, Signed, authors_of, signed, with_asker
from assistant.reading.threads.frames import Line, frame_of
from assistant.reading.threads.lines import sorted_lines

Text = Callable[[Element], Excerpt]
"""Gives what an element says."""

_POST = re.compile(
    r"^(?:[a-z]+[-_]+){0,2}(?:question|answer|reply|comment|post|message|floor)"
    r"(?:[-_]*(?:item|card|box|wrap|wrapper|container|root|row|block|view)){0,2}$"
)
_ACCEPTED = re.compile(r"(?:^|[-_])(?:accepted|best|solution|adopted|chosen)(?:$|[-_]|answer)")
_NOT_A_MARK = re.compile(
    r"(?:^|[-_])(?:not|non|no|un|has|btn|button|mark|false|link|count)(?:$|[-_])"
)
_BODY = re.compile(r"(?:^|[-_])(?:body|bd|content|text|cooked|prose|md)$")


def post_elements(root: Element) -> list[Element]:
    """Of a post inside a wrapper, the wrapper: the byline may stand in either."""
    found = [tag for tag in outside_code(root) if _is_post(tag) and words_of(tag)]
    inside: dict[Element | None, list[Element]] = defaultdict(list)
    for tag in found:
        inside[_post_around(tag)].append(tag)
    wrapped = {inside[tag][0] for tag in found if _only_wraps(tag, inside[tag])}
    posts = [tag for tag in found if tag not in wrapped]
    return posts if len(posts) > 1 or any(map(_is_answer, posts)) else []


def marked_up_posts(root: Element, text_of: Text) -> list[Signed]:
    """First comes what stands above them: the question, or the article that they comment on."""
    elements = post_elements(root)
    places = {tag: n for n, tag in enumerate(elements)}
    parents = [
        next((places[above] for above in tag.iterancestors() if above in places), None)
        for tag in elements
    ]
    banners = [(above := tag.getprevious()) not in places and _is_banner(above) for tag in elements]
    around = [elements[0], *elements[0].iterancestors()]
    later = [sibling for element in around for sibling in element.itersiblings()]
    for element in around:
        element.tail = None
    for element in later:
        element.getparent().remove(element)
    for element in elements:
        remove(element)
    lead = Signed(Post(text_of(content_of(root))))
    found: list[Signed] = []
    for element, parent, banner in zip(elements, parents, banners, strict=True):
        each = _post(element, text_of)
        post = replace(each.post, parent=None if parent is None else found[parent].post.body)
        found.append(replace(each, post=replace(post, mark=Mark.ACCEPTED) if banner else post))
    head = map(frame_of, (line[:160] for line in lead.post.text.split("\n")[:60]))
    return with_asker([lead, *(each for each in found if each.post.text)], head)


def _is_post(tag: Element) -> bool:
    is_block = tag.tag in ("div", "li", "article", "section", "tr", "table")
    return is_block and ("Answer" in tag.get("itemprop", "") or is_named(tag, _POST))


def _post_around(tag: Element) -> Element | None:
    return next(filter(_is_post, tag.iterancestors()), None)


def _is_answer(tag: Element) -> bool:
    return "answer" in f"{tag.get('itemprop')} {classes_of(tag)}".lower()


def _is_body(tag: Element) -> bool:
    return tag.get("itemprop") == "text" or is_named(tag, _BODY)


def _innermost(post: Element, is_wanted: Callable[[Element], bool]) -> list[Element]:
    found = [tag for tag in outside_code(post) if tag is not post and is_wanted(tag)]
    outer = {above for tag in found for above in tag.iterancestors()}
    return [tag for tag in found if tag not in outer and words_of(tag)]


def _is_banner(tag: Element | None) -> bool:
    frame = frame_of("" if tag is None else words_of(tag, " ")[:80])
    return "accepted" in frame.means and not frame.names


def _only_wraps(tag: Element, inner: list[Element]) -> bool:
    if len(inner) != 1 or classes_of(inner[0]) == classes_of(tag):
        return False
    has_body = any(_post_around(body) is tag for body in filter(_is_body, tag.iterdescendants()))
    return not has_body and len(words_of(tag)) - len(words_of(inner[0])) < 200


def _post(element: Element, text_of: Text) -> Signed:
    """Marks count on the post and in its byline, never inside what its author wrote."""
    authors = _innermost(element, is_author)
    if bodies := _innermost(element, _is_body):
        longest = max(bodies, key=lambda tag: len(words_of(tag)))
        remove(longest)
        body, tags = text_of(longest), list(element.iter())
        texts = [*filter(None, map(str.strip, element.itertext())), words_of(element, " ")]
        lines = [Line(body.last_line, text, frame_of(text)) for text in texts if len(text) < 160]
    else:
        (body, lines), tags = _without_frame(text_of(element)), [element]
    name = frame_of(words_of(authors[0], " ")).author if authors else ""
    each = signed(body, lines, name or authors_of([lines])[0])
    marks = (name for tag in tags for name in classes_of(tag) if not _NOT_A_MARK.search(name))
    flags = (element.get(key, "").lower() for key in ("data-accepted", "data-is-accepted"))
    is_accepted = (
        "acceptedAnswer" in element.get("itemprop", "")
        or "true" in flags
        or any(map(_ACCEPTED.search, marks))
    )
    is_question = "question" in str(classes_of(element)) and not _is_answer(element)
    post = replace(each.post, mark=Mark.ACCEPTED if is_accepted else each.post.mark)
    says = each.says | ({"answers"} if _is_answer(element) else set())
    return Signed(replace(post, is_asker=post.is_asker or is_question), Signature.BYLINE, says)


def _without_frame(whole: Excerpt) -> tuple[Excerpt, list[Line]]:
    texts = whole.text.split("\n")
    lines = sorted_lines(texts)
    own = [line.number for line in lines if not line.frame] or [0, -1]
    body = Excerpt(
        "\n".join(texts[own[0] : own[-1] + 1]),
        whole.first_line + own[0],
        whole.first_line + own[-1],
    )
    return body, [
        replace(line, number=line.number + whole.first_line)
        for line in lines
        if not own[0] <= line.number <= own[-1]
    ]
