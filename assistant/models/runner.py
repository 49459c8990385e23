"""Runs a chat model for one caller at a time, against a deadline, and lets go when dropped."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

from assistant.errors import AssistantError, ModelError

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import BaseMessage

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.05


class Unfinished(Exception):
    """The model did not reach the end of its answer. The message says why."""


class ChatRunner:
    def __init__(self, load: Callable[[], "BaseChatModel"]) -> None:
        self._load = load
        self._model: BaseChatModel | None = None
        self._failed = False
        self._loading = threading.Lock()
        self._running = threading.Lock()

    @property
    def has_failed(self) -> bool:
        return self._failed

    def ready(self) -> bool:
        """Loads the model if need be. A failure is told once, and not tried again."""
        with self._loading:
            if self._model is None and not self._failed:
                try:
                    self._model = self._load()
                except AssistantError as error:
                    self._failed = True
                    log.warning("%s Answers are quoted from their sources.", error)
            return self._model is not None

    def count_tokens(self, messages: list["BaseMessage"]) -> int:
        if self._model is not None and self._is_llama:
            return self._model.get_num_tokens_from_messages(messages)
        # LangChain's default would download a tokenizer. Two bytes a token errs on the safe side.
        return sum(len(message.text.encode()) // 2 + 8 for message in messages)

    @property
    def _is_llama(self) -> bool:
        return self._model is not None and self._model._llm_type == "llama.cpp"

    def stream(
        self,
        messages: list["BaseMessage"],
        ends_at: float | None,
        dropped: threading.Event | None = None,
    ) -> Generator[str, None, None]:
        """The reply in pieces. `ends_at` is a `time.monotonic` value.

        Another thread sets `dropped` when the caller has gone.
        """
        pieces: queue.SimpleQueue[str | Exception | None] = queue.SimpleQueue()
        cancel = threading.Event()
        threading.Thread(target=self._work, args=(messages, pieces, cancel)).start()
        try:
            while True:
                if ends_at is not None and ends_at <= time.monotonic():
                    raise Unfinished("the deadline passed")
                if dropped and dropped.is_set():
                    raise Unfinished("the asker has gone")
                try:
                    piece = pieces.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    continue
                if piece is None:
                    return
                if isinstance(piece, Exception):
                    raise piece
                yield piece
        finally:
            cancel.set()

    def _work(
        self,
        messages: list["BaseMessage"],
        pieces: "queue.SimpleQueue[str | Exception | None]",
        cancel: threading.Event,
    ) -> None:
        with self._running:
            if cancel.is_set() or self._model is None:
                pieces.put(None)
                return
            options: dict[str, Any] = {"cancel": cancel} if self._is_llama else {}
            chunks: Any = self._model.stream(messages, **options)
            try:
                for chunk in chunks:
                    if cancel.is_set():
                        break
                    pieces.put(str(chunk.text))
                    if chunk.response_metadata.get("finish_reason") == "length":
                        pieces.put(Unfinished("it ran past `answer_tokens`"))
                pieces.put(None)
            except Exception as error:  # Whatever a model raises, the quote is still good.
                pieces.put(ModelError(f"The chat model failed ({type(error).__name__})."))
            finally:
                chunks.close()
