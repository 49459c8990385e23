"""Groups the questions that got no good answer, commonest first."""

from collections.abc import Callable, Sequence

from assistant.models.encoders import Vectors
from assistant.models.likeness import Scale
from assistant.team.ledger import Asked
from assistant.text.cues import specific_words

_SAME_GAP = 0.62


def group_gaps(
    questions: Sequence[Asked], vector: Callable[[str], Vectors], scale: Scale | None = None
) -> list[list[Asked]]:
    groups: list[list[Asked]] = []
    for question in questions:
        likeness = [
            _likeness(question.topic, group[0].topic, vector, scale or Scale()) for group in groups
        ]
        if likeness and max(likeness) >= _SAME_GAP:
            groups[likeness.index(max(likeness))].append(question)
        else:
            groups.append([question])
    return sorted(groups, key=len, reverse=True)


def _likeness(first: str, second: str, vector: Callable[[str], Vectors], scale: Scale) -> float:
    likeness = scale.likeness(vector(first) @ vector(second))
    if likeness < _SAME_GAP:
        return likeness
    # The same message about two identifiers or codes is two problems, however alike it reads.
    ours, theirs = (
        {w for w in specific_words(t) if w.isascii() and not w.isalpha()} for t in (first, second)
    )
    return 0 if ours - theirs and theirs - ours else likeness
