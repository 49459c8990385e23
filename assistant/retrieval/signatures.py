"""Whether the asker's error is one that a passage tells of, whatever names are filled into it."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from assistant.retrieval.keywords import Message, word_pairs
from assistant.retrieval.question import Question
from assistant.store.snapshot import Snapshot, Stored
from assistant.text.language import normalize
from assistant.text.logs import errors_in

_PLACEHOLDER = re.compile(
    r"(?<![A-Za-z])(?i:[xyz]{3,}|xx)(?![A-Za-z])|\*{3}|\{\w+\}|<\w+>|\.\.\.|…"
)
_QUOTED_NAME = re.compile(r"""['"`‘’]([A-Za-z_][\w.]{2,80})['"`‘’]""")
_LIBRARY = re.compile(r"\blib\w+(?=\.)|[\w+-]+(?=\.(?:h|hpp|so|dll)\b)")
_NOT_THERE = re.compile(r"No such file|cannot open|file not found", re.I)
ABOUT_OWN_DATA = re.compile(r"KeyError|FileNotFound|No such file")
_FILE_NAME = re.compile(r"[\w.-]+\.(?:cc|cpp|cu|c|h|py|o|param|bin|txt|json|ya?ml)\b")
_MESSAGES_TRIED = 10
# A message of less weight, such as "build failed", is part of too many others.
_DISTINCTIVE = 1.6


@dataclass(frozen=True)
class ErrorMatch:
    of_question: float = 0
    """How much of the asker's message the passage has."""
    of_passage: float = 0
    """How much of the passage's message the asker has."""
    other_subject: str = ""
    """The asker's message is about this name, and the passage's about another."""
    is_template: bool = False

    @property
    def share(self) -> float:
        """A page's message is often cut short, so most of it has to be there."""
        return max(self.of_question, self.of_passage**2)


def match_error(question: Question, stored: Stored, snapshot: Snapshot) -> ErrorMatch:
    if question.error is None:
        return ErrorMatch()
    signature = question.error.signature
    of_question = Message(signature, snapshot).share_in(word_pairs(stored))
    lines = [error.signature for error in question.errors]
    asked = Message(" ".join([*lines, question.prose]), snapshot).tokens
    texts = normalize("\n".join([stored.passage.title, *(part.text for part in stored.parts)]))
    theirs = [error.signature for error in errors_in(texts)[:_MESSAGES_TRIED]]
    shares = [_share_in_order(Message(_fixed_words(own), snapshot), asked) for own in theirs]
    if not shares:
        return ErrorMatch(of_question)
    nearest = theirs[shares.index(max(shares))]
    is_template = max(shares) > 0.5 and _PLACEHOLDER.search(nearest) is not None
    names = [name for name in _subjects(signature) if name not in texts]
    is_other = any(name not in " ".join(lines) for name in _subjects(nearest))
    other_subject = names[0] if names and is_other and not is_template else ""
    return ErrorMatch(of_question, max(shares), other_subject, is_template)


def _subjects(signature: str) -> list[str]:
    """What the message is about: the names that it quotes, or the library that it misses."""
    quoted = [] if ABOUT_OWN_DATA.search(signature) else _QUOTED_NAME.findall(signature)
    missing = _LIBRARY.findall(signature) if _NOT_THERE.search(signature) else []
    return [name.rsplit(".")[-1] for name in quoted] + missing


def _fixed_words(signature: str) -> str:
    return _FILE_NAME.sub(" ", _PLACEHOLDER.sub(" ", signature))


def _share_in_order(message: Message, tokens: list[str]) -> float:
    blocks = SequenceMatcher(None, message.tokens, tokens, autojunk=False).get_matching_blocks()
    found = sum(sum(message.weights[start : start + size]) for start, _, size in blocks)
    is_phrase = any(size > 1 for _, _, size in blocks)
    return found / max(sum(message.weights), _DISTINCTIVE) if is_phrase else 0
