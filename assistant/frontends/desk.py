"""Where people's questions come in: it sheds load, and keeps the record."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from assistant.api import Assistant
from assistant.errors import AssistantError, BusyError, StoreError
from assistant.frontends.waiting import Line
from assistant.records import Answer, Event, Hit, Intent, Mode, Preview, Turn
from assistant.retrieval.retriever import Retrieval
from assistant.store.snapshot import Visible

log = logging.getLogger(__name__)

# More at once would only share the same cores, and make every one of them late.
_SEARCHING_AT_ONCE = 2


class Desk:
    def __init__(self, assistant: Assistant) -> None:
        self.assistant = assistant
        settings = assistant.settings
        self._admitted = threading.BoundedSemaphore(settings.queue)
        self._searching = Line(_SEARCHING_AT_ONCE)
        remote = assistant.runner and assistant.runner.remote
        self.at_once = min(remote.requests, settings.queue) if remote else 1
        """How many answers the model can write side by side."""
        self._writing = threading.BoundedSemaphore(self.at_once + settings.model_queue - 1)
        self._is_loading = False
        self.is_ready = False

    def warm_up(self) -> None:
        """Quoted answers are ready first; the chat model may have to download."""
        assistant, self._is_loading = self.assistant, True
        try:
            for hit in assistant.search("How do I build it? 怎么编译")[:1]:
                assistant.search(hit.passage.title or "build")
            self.is_ready = True
            if assistant.runner and assistant.runner.ready():
                assistant.verifier.prepare()
        finally:
            self._is_loading = False

    def warm_up_aside(self) -> None:
        def work() -> None:
            try:
                self.warm_up()
            except AssistantError as error:
                log.error("Error: %s", error)

        if not self.is_ready:
            self._is_loading = True
            threading.Thread(target=work, daemon=True).start()

    def stream(
        self,
        front_end: str,
        question: str,
        history: Sequence[Turn] = (),
        *,
        deadline: float | None = None,
        cancel: threading.Event | None = None,
        sources: Sequence[str] | None = None,
        only_if: Callable[[Retrieval], bool] | None = None,
        language: str | None = None,
        usual_language: str | None = None,
        visible: Visible | None = None,
    ) -> Iterator[Event]:
        """A question that fails `only_if` gives no event and leaves no record."""
        self._admit()
        may_write, answer_id = False, None
        try:
            with self._searching.turn(cancel) as is_wanted:
                if not is_wanted:
                    return
                retrieval = self.assistant.retrieve(
                    question,
                    history,
                    sources=sources,
                    language=language,
                    usual_language=usual_language,
                    visible=visible,
                )
            if only_if and not only_if(retrieval):
                return
            may_write = not self._is_loading and self._writing.acquire(blocking=False)
            for event in self.assistant.respond(
                retrieval, deadline=deadline, cancel=cancel, write=may_write
            ):
                # Recorded with the quote, so that someone who stops there can still rate it.
                if isinstance(event, Preview):
                    answer_id = self._record(front_end, retrieval, event.answer)
                    event = Preview(replace(event.answer, answer_id=answer_id))
                elif isinstance(event, Answer):
                    if answer_id and event.mode is Mode.WRITTEN:
                        with suppress(StoreError):
                            self.assistant.ledger.reword(answer_id, event.text)
                    event = replace(
                        event, answer_id=answer_id or self._record(front_end, retrieval, event)
                    )
                yield event
        finally:
            if may_write:
                self._writing.release()
            self._admitted.release()

    def search(
        self, question: str, history: Sequence[Turn] = (), sources: Sequence[str] | None = None
    ) -> tuple[Hit, ...]:
        """It waits in the same queue as a question."""
        self._admit()
        try:
            with self._searching.turn():
                return self.assistant.search(question, history, sources=sources)
        finally:
            self._admitted.release()

    def _admit(self) -> None:
        if not self._admitted.acquire(blocking=False):
            raise BusyError("Too many questions are waiting. Try again in a few seconds.")

    def ask(
        self,
        front_end: str,
        question: str,
        history: Sequence[Turn] = (),
        *,
        deadline: float | None = None,
        sources: Sequence[str] | None = None,
        language: str | None = None,
    ) -> Answer:
        *_, answer = self.stream(
            front_end, question, history, deadline=deadline, sources=sources, language=language
        )
        assert isinstance(answer, Answer)
        return answer

    def _record(self, front_end: str, retrieval: Retrieval, answer: Answer) -> str | None:
        asked, chosen = retrieval.question, retrieval.decision.chosen
        move, ledger = retrieval.move, self.assistant.ledger
        try:
            if move and move.before.asked and (move.is_praise or move.act is Intent.FAILED):
                ledger.rate_latest(front_end, move.before.asked[-1].text, helpful=move.is_praise)
            if answer.act in (Intent.THANKS, Intent.GREETING):
                return None
            cited = chosen[0].passage if chosen else None
            return ledger.record(
                front_end, asked.text, asked.topic, answer, cited, retrieval.product
            )
        except StoreError as error:
            log.warning("The question was answered but not recorded. %s", error)
            return None
