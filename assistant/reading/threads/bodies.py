"""Takes out of a post what its author did not say: quotes of others, mentions, struck-out words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from assistant.reading.entries import Excerpt, Post
from assistant.text.markup import RULE, fenced_lines
from assistant.text.struck import without_struck
from assistant.text.tokens import name_key

_RECENT = 50
_MENTION = re.compile(
    r"(?<![A-Za-z0-9_./-])@([^\s@，,：:()（）]{1,40})(?:[(（][^()（）\n]{1,40}[)）])?[ \u2005,，:：]?"
)
_REPLY_TO = re.compile(
    r"(?:(?:引用|回复|[Rr]eply(?:ing)? to) ?@?|[「\"“])([^\s:：]{1,30})(?: ?的消息)?[:：] ?(.*)"
)
_PLACEHOLDER = re.compile(r"\[(?:图片|表情|动画表情|文件|视频|语音|Photo|Image|Sticker)\]")


def own_words(posts: Sequence[Post]) -> list[Post]:
    done: list[Post] = []
    now: dict[Excerpt | None, Excerpt | None] = {}
    for post in posts:
        earlier = [*done[:1], *done[1:][-_RECENT:]]
        is_askers = post.is_asker or bool(done and post.author and post.author == done[0].author)
        parts = _between_quotes(
            replace(post, parent=now.get(post.parent)),
            earlier,
            is_askers and not post.mark and "```" not in post.text,
        )
        # An asker judges each reply under its quote; anyone else's answer stays in one piece.
        if not is_askers:
            text = "\n\n".join(part.text for part in parts)
            parts = [replace(parts[0], body=replace(post.body, text=text))]
        done += [_without_mentions(part, earlier) for part in parts]
        now[post.body] = done[-1].body
    return done


def _between_quotes(post: Post, earlier: Sequence[Post], is_askers: bool) -> list[Post]:
    """A quote of something that is not in the thread, such as the manual, is the author's to make."""
    lines = without_struck(_PLACEHOLDER.sub("", post.text), is_markdown=False).split("\n")
    if (reply := _REPLY_TO.match(lines[0])) and any(other.is_called(reply[1]) for other in earlier):
        post = replace(post, addressees=(*post.addressees, reply[1]))
        is_quote = _source_of([reply[2]], earlier) or (
            len(lines) > 1 and not lines[0].startswith("回复")
        )
        lines = (
            [f"> {reply[2]}", *(line for line in lines[1:] if not RULE.match(line))]
            if is_quote
            else [reply[2], *lines[1:]]
        )
    if is_askers:  # Their page may have lost what set a quote apart.
        others = [other for other in earlier[1:] if other.author != post.author]
        lines = [
            f"> {line}"
            if len(name_key(line)) > 9 and _source_of([line], others, whole=True)
            else line
            for line in lines[:200]
        ] + lines[200:]
    parts: list[tuple[Post | None, list[str]]] = [(None, [])]
    unquoted = fenced_lines([line if not line.startswith(">") else "" for line in lines])
    for is_quote, run in groupby(
        zip(lines, unquoted, strict=True), key=lambda pair: pair[0].startswith(">") and not pair[1]
    ):
        own = [line for line, _ in run]
        if source := _source_of(own, earlier) if is_quote else None:
            parts.append((source, []))
        else:
            parts[-1][1].extend(own)
    texts = [(source, "\n".join(own).strip("\n").rstrip()) for source, own in parts]
    # Words above a closing quote are about it, as in a mail.
    texts = [(source, text) for source, text in texts if text] or texts[:1]
    texts = [(parts[1][0], texts[0][1])] if len(texts) == 1 and len(parts) == 2 else texts
    return [
        replace(
            post, body=replace(post.body, text=text), parent=source.body if source else post.parent
        )
        for source, text in texts
    ]


def _source_of(quote: Sequence[str], earlier: Sequence[Post], whole: bool = False) -> Post | None:
    """The latest post that has one of its lines. A line's start may name the one quoted."""
    keys = [name_key(line) for line in reversed(quote[:40])]
    stretches = [key if whole else key[-24:] for key in keys if len(key) > 5]
    return next(
        (
            post
            for stretch in stretches
            for post in reversed(earlier)
            if stretch in name_key(post.text[:20_000])
        ),
        None,
    )


def _without_mentions(post: Post, earlier: Sequence[Post]) -> Post:
    """Only those that open or close it: "ask @ada for access" is part of the fix."""
    text, names = post.text, list(post.addressees)
    while (mention := _MENTION.match(text)) and text[mention.end() :].strip():
        full = next(
            (p.author for p in earlier if " " in p.author and text[1:].startswith(p.author)), ""
        )
        if (
            not (full or any(other.is_called(mention[1]) for other in earlier))
            and mention[0][-1] not in " \u2005,，"
        ):
            break
        names.append(full or mention[1])
        text = text[max(mention.end(), len(full) + 1) :].lstrip(" ,:，：")
    called = re.match(r"([^\s:：,，]{2,30})[:：,，] ?(?=\S)", text)
    if called and any(other.is_called(called[1]) for other in earlier):
        names, text = [*names, called[1]], text[called.end() :]
    closing = [m for m in _MENTION.finditer(text[-100:]) if m.end() == len(text[-100:])]
    if closing and any(other.is_called(closing[0][1]) for other in earlier[-3:]):
        names.append(closing[0][1])
    return replace(post, body=replace(post.body, text=text), addressees=tuple(names))
