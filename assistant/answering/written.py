"""What comes of the model's turn."""

from dataclasses import dataclass

from assistant.answering.choosing import Shown
from assistant.records import Passage, Withheld


@dataclass(frozen=True)
class Written:
    text: str = ""
    """The checked sentences with their marks. Empty if the quote is the better answer."""
    cited: tuple[Passage, ...] = ()
    """In the order of the marks."""
    rest: tuple[Shown, ...] = ()
    """The steps, code and warnings that follow it, as the source has them."""
    withheld: tuple[Withheld, ...] = ()
