"""A chat model that says what it is told to, and remembers its prompts."""

import threading
import time

from langchain_core.language_models.chat_models import BaseChatModel, generate_from_stream
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from pydantic import Field, PrivateAttr


class Scripted(BaseChatModel):
    reply: object
    """A text, a list of pieces, or a function from the last message to either."""
    pause: float = 0
    prompts: list = Field(default_factory=list)
    overlaps: int = 0
    _inside: object = PrivateAttr(default_factory=threading.Lock)

    @property
    def _llm_type(self):
        return "scripted"

    def _stream(self, messages, stop=None, run_manager=None, **kwargs):
        self.overlaps += self._inside.locked()
        with self._inside:
            self.prompts.append(messages[-1].text)
            reply = self.reply(messages[-1].text) if callable(self.reply) else self.reply
            pieces = (
                reply
                if isinstance(reply, list)
                else [reply[i : i + 3] for i in range(0, len(reply), 3)]
            )
            for piece in pieces:
                time.sleep(self.pause)
                yield ChatGenerationChunk(message=AIMessageChunk(piece))

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        return generate_from_stream(self._stream(messages))
