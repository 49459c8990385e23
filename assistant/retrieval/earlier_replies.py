"""Which passages the asker has been given already, and which hold what a follow-up adds."""

from collections.abc import Sequence
from functools import cached_property

from assistant.records import Passage
from assistant.retrieval.ranking import Candidate
from assistant.text.markup import plain
from assistant.text.sentences import sentences
from assistant.text.tokens import content_words, name_key, share_in

_TELLING_CHARS = 16
_PROBE_CHARS = 120
_RETOLD = 0.8
_REPLY_CHARS = 8000


class Replies:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = [plain(text[:_REPLY_CHARS]) for text in texts if text]

    @cached_property
    def _squeezed(self) -> str:
        return name_key(" ".join(self._texts))

    def hold(self, text: str) -> bool:
        return bool(key := name_key(plain(text))[:_PROBE_CHARS]) and key in self._squeezed

    def gave(self, passage: Passage) -> bool:
        """In its own words, or in the model's."""
        if not self._texts:
            return False
        units = [
            unit
            for unit in sentences(passage.body)
            if len(name_key(unit).encode()) >= _TELLING_CHARS
        ]
        if (not units and self.hold(passage.body)) or sum(map(self.hold, units)) >= max(
            min(2, len(units)), 1
        ):
            return True
        words = content_words(f"{passage.title} {passage.body}")
        told = (content_words(text) for text in self._texts)
        return any(len(own) > 2 and share_in(own, words) >= _RETOLD for own in told)


def tried_among(
    ranked: Sequence[Candidate], replies: Replies, failures: int
) -> set[tuple[str, int]]:
    """The entries that have been given. Each failure ruled one out, whether or not its reply is known."""
    trusted = [candidate.passage for candidate in ranked if candidate.passage.trust.is_evidence]
    tried = {(passage.file, passage.entry) for passage in trusted if replies.gave(passage)}
    for position, passage in enumerate(trusted):
        if position == 0 or len(tried) < failures:
            tried.add((passage.file, passage.entry))
    return tried
