"""Lines that hold both a message and whose it is: "10:02 <ada> try this", "ada: try this"."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from assistant.reading.threads.frames import LOG_LEVEL, SENTENCE, Frame, Line, frame_of
from assistant.reading.threads.furniture import LIKELY, chance_of_furniture
from assistant.reading.times import WHEN
from assistant.text.labels import role_of_label

_AFTER_LABEL = re.compile(r"[:：](?!//)\**\s*|(?<=\w)> |\t|(?<=⏱)[\])]? +(?=[^:：]*$)")
_SIGNATURE = re.compile(r"\s[–—]\s?(?=[^–—]{5,80}$)")
_NO_LABEL = ("#", "-", "* ", " ", "|", "</", '"', "'", "回复", "引用", "「", "Reply")


def label_in(text: str) -> tuple[str, str] | None:
    """The label and the message."""
    text = text.removeprefix("> ")
    masked = WHEN.sub(lambda when: "⏱" * len(when[0]), text[:90])
    for end in _AFTER_LABEL.finditer(masked) if not text.startswith(_NO_LABEL) else ():
        head, message = text[: end.start()], text[end.end() :]
        if masked[end.end() :].startswith("⏱") and not WHEN.search(head):
            continue
        if SENTENCE.search(head) or role_of_label(head) or not message.strip():
            return None
        if not any(map(str.isalpha, WHEN.sub("", message))):
            return None  # What follows is a floor or a count.
        if not end[0].startswith((":", "：", ">", "\t")) and chance_of_furniture(message) > LIKELY:
            return None  # Buttons follow the time.
        if names := " ".join(frame_of(head).names):
            is_name = len(names.split()) < 4 and len(names) < 30 and not LOG_LEVEL.search(head)
            return (head, message) if is_name else None
    return None


def with_speakers(lines: list[Line]) -> list[Line]:
    """Parts such lines in two. Between bylines, only a known author or a dated signature speaks."""
    loose = [
        line for line in lines if not (line.is_code or (line.frame and "mail" in line.frame.means))
    ]
    labels = {line.number: found for line in loose if (found := label_in(line.text))}
    heads = [frame_of(head) for head, _ in labels.values()]
    timed = sum(bool(head.when) for head in heads)
    stamps = [line for line in lines if line.is_stamp and line.number not in labels]
    usual = max([timed, *Counter(head.shape for head in heads).values()])
    if len({head.names for head in heads}) > 1 and usual > max(len(stamps), len(lines) / 4):
        return [
            piece for line in lines for piece in _of_transcript(line, labels, timed > usual / 2)
        ]
    frames = (
        line.frame or frame_of(line.text)
        for line in loose
        if len(stamps) > 1 and (line.frame or line.is_short)
    )
    authors = {name for frame in frames if frame.is_byline or frame.is_name for name in frame.names}
    return [piece for line in lines for piece in _of_comment(line, labels, authors)]


def _parted(line: Line, head: str, message: str) -> list[Line]:
    return [
        replace(line, text=head, frame=frame_of(head), is_inline=True),
        Line(line.number, message, is_inline=True),
    ]


def _of_transcript(
    line: Line, labels: dict[int, tuple[str, str]], is_timed: bool
) -> Sequence[Line]:
    label = labels.get(line.number)
    if label and bool(frame_of(label[0]).when) == is_timed:
        return _parted(line, *label)
    is_notice = (
        is_timed
        and WHEN.match(line.text.lstrip("[("))
        and not (line.is_code or LOG_LEVEL.search(line.text))
    )
    return [replace(line, frame=Frame(""))] if is_notice else [line]


def _of_comment(
    line: Line, labels: dict[int, tuple[str, str]], authors: set[str]
) -> Iterator[Line]:
    signature = (
        _SIGNATURE.search(line.text) if authors and not (line.frame or line.is_code) else None
    )
    signer = frame_of(line.text[signature.end() :] if signature else "")
    head, message = labels.get(line.number, ("", ""))
    speaker = frame_of(head)
    if signature and signer.when and signer.is_byline:
        yield from _parted(line, line.text[signature.end() :], line.text[: signature.start()])
    elif (
        head
        and not line.frame
        and "@" not in head
        and ("asker" in speaker.means or (speaker.names[0] in authors and not line.opens_post))
    ):
        yield from _parted(line, head, message)
    else:
        yield line
