"""Runs a chat model for so many callers at a time, against a deadline, and lets go when dropped."""

import logging
import math
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from assistant.errors import AssistantError, ModelError

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import BaseMessage

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.05


class Unfinished(Exception):
    """The model did not reach the end of its answer. The message says why."""


@dataclass(frozen=True)
class Remote:
    """How a model on a server differs: it takes several callers, and may come back after a fault."""

    requests: int
    pause: float = 10
    """Seconds for which a failed server is left alone, so that nobody waits for it in vain."""


class ChatRunner:
    def __init__(self, load: Callable[[], "BaseChatModel"], remote: Remote | None = None) -> None:
        self._load, self.remote = load, remote
        self._model: BaseChatModel | None = None
        self._retry_at = 0.0
        self._loading = threading.Lock()
        self._running = threading.Semaphore(remote.requests if remote else 1)

    @property
    def has_failed(self) -> bool:
        return time.monotonic() < self._retry_at

    def ready(self) -> bool:
        """Loads the model if need be. A local one that fails is not tried again."""
        with self._loading:
            if self._model is None and not self.has_failed:
                try:
                    self._model = self._load()
                except AssistantError as error:
                    self._fail(error)
                except ModuleNotFoundError as error:
                    self._fail(ModelError(f"{error.name} is not installed: run `make install`."))
            return self._model is not None and not self.has_failed

    def _fail(self, error: AssistantError) -> None:
        """An outage is told once."""
        if not self._retry_at:
            log.warning("%s Answers are quoted from their sources.", error)
        self._retry_at = time.monotonic() + (self.remote.pause if self.remote else math.inf)

    def count_tokens(self, messages: list["BaseMessage"]) -> int:
        if self._model is not None and self._is_llama:
            return self._model.get_num_tokens_from_messages(messages)
        # LangChain's default would download a tokenizer. Two bytes a token errs on the safe side.
        return sum(len(message.text.encode()) // 2 + 8 for message in messages)

    @property
    def _is_llama(self) -> bool:
        return not self.remote and self._model is not None and self._model._llm_type == "llama.cpp"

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
        # An exit must wait for llama.cpp to let go, but not for a server that has stalled.
        work = partial(self._work, messages, pieces, cancel)
        threading.Thread(target=work, daemon=self.remote is not None).start()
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
            try:
                if cancel.is_set() or self.has_failed:
                    raise Unfinished("the model is not available")
                for piece in (
                    self._from_server(messages, cancel)
                    if self.remote
                    else self._pieces(messages, cancel)
                ):
                    pieces.put(piece)
                pieces.put(None)
            except Unfinished as reason:
                pieces.put(reason)
            except Exception as error:  # Whatever a model raises, the quote is still good.
                pieces.put(ModelError(f"The chat model failed ({type(error).__name__})."))

    def _pieces(
        self, messages: list["BaseMessage"], cancel: threading.Event
    ) -> Iterator[str | Unfinished]:
        assert self._model is not None
        options: dict[str, Any] = {"cancel": cancel} if self._is_llama else {}
        chunks: Any = self._model.stream(messages, **options)
        reason = None
        with closing(chunks):
            for chunk in chunks:
                if cancel.is_set():
                    return
                yield str(chunk.text)
                reason = chunk.response_metadata.get("finish_reason") or reason
        if reason == "length":
            yield Unfinished("it ran past `answer_tokens`")
        elif self.remote and reason is None:
            raise ConnectionError

    def _from_server(
        self, messages: list["BaseMessage"], cancel: threading.Event
    ) -> Iterator[str | Unfinished]:
        from assistant.models.server import explained

        try:
            with explained():
                yield from self._pieces(messages, cancel)
        except ModelError as error:
            self._fail(error)
            raise Unfinished("the model server failed") from None
        if self._retry_at and not self.has_failed:
            self._retry_at = 0
            log.info("The model server answers again.")
