"""A chat message as a question: its context, its files, and the sources that it may draw on."""

import hashlib
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from assistant.errors import InputError, StoreError
from assistant.frontends.bots.inbox import CONVERSATION_SECONDS, Earlier, Inbox, Job
from assistant.frontends.bots.platform import Incoming, Later, Platform, Refused, Reply, Said
from assistant.frontends.bots.replies import answer_reply, notice
from assistant.frontends.desk import Desk
from assistant.records import Answer, Preview, Status, Turn
from assistant.retrieval.retriever import Retrieval
from assistant.settings import SlackSettings
from assistant.text.cues import specific_words

log = logging.getLogger(__name__)

_MOST_FILES = 4
_TURNS = 10
_DOWNLOAD_TRIES = 3


class Questions:
    def __init__(
        self, desk: Desk, platform: Platform, inbox: Inbox, stopping: threading.Event
    ) -> None:
        self._desk, self._platform, self._inbox, self._stopping = desk, platform, inbox, stopping

    def check_limits(self) -> None:
        store = self._desk.assistant.store
        for name in {name for names in self._platform.settings.limit.values() for name in names}:
            with store.snapshot(sources=[name]) as snapshot:
                if snapshot.scope and not snapshot.scope.files and name != "team":
                    log.warning(
                        "`%s.limit` names %s, of which the index has nothing. Its sources are: %s.",
                        self._platform.name,
                        name,
                        ", ".join(snapshot.contents().source_names),
                    )

    def own_folder(self, message: Incoming) -> str:
        """Where a limited room's accepted answers go, under the team's folder."""
        if self._limit(message) is None:
            return ""
        return f"{self._platform.name}-{hashlib.sha256(message.room.encode()).hexdigest()[:8]}"

    def _limit(self, message: Incoming) -> tuple[str, ...] | None:
        limits = self._platform.settings.limit
        return limits.get(message.room, limits.get("*"))

    def conversation(self, job: Job) -> list[Earlier]:
        """Its earlier questions, latest first."""
        since = 0 if job.message.is_thread else time.time() - CONVERSATION_SECONDS
        return [
            item
            for item in self._inbox.earlier(job)
            if item.question
            and item.conversation == job.message.conversation
            and item.received > since
        ]

    def _history(self, job: Job) -> list[Turn]:
        earlier = self.conversation(job)[:_TURNS][::-1]
        replies = self._desk.assistant.ledger.answers([item.answer_id or "" for item in earlier])
        return [
            Turn(role, text or "")
            for item in earlier
            for role, text in (
                ("user", item.question),
                ("assistant", replies.get(item.answer_id or "")),
            )
        ]

    def text_of(self, job: Job, *posts: Said | None) -> tuple[str, list[str]]:
        """Their words and the text of their files; and the names of files that gave none."""
        said = [post for post in posts if post]
        texts, unread = [post.text for post in said], []
        attachments = [attachment for post in said for attachment in post.attachments]
        for attachment in attachments[:_MOST_FILES]:
            try:
                data = self._platform.download(attachment)
                texts.append(self._desk.assistant.read_attachment(attachment.name, data))
            except (Later, Refused, InputError) as error:
                if isinstance(error, Later) and job.failures < _DOWNLOAD_TRIES - 1:
                    raise
                log.warning("A file of message %d was not read: %s", job.number, error)
                unread.append(attachment.name)
        unread += [attachment.name for attachment in attachments[_MOST_FILES:]]
        return "\n".join(filter(None, texts)), unread

    def answer(self, job: Job, show_early: Callable[[Job], None]) -> None:
        """Sets `job.reply`, first to the quote, unless the bot is to stay silent."""
        message, settings = job.message, self._platform.settings
        question, unread = self.text_of(job, message, message.quoted)
        earlier = self._history(job)
        if not earlier and (opening := self._platform.opening(message)):
            opened, also_unread = self.text_of(job, opening)
            if specific_words(question):
                earlier = [Turn("user", opened)]
            else:  # "@bot any idea?" under someone's error.
                question, unread = f"{question}\n{opened}", unread + also_unread
        lacks_quote = bool(message.quoted and message.quoted.is_unreadable)
        if not question.strip() or (lacks_quote and not specific_words(question)):
            if message.kind == "asked":
                job.reply = notice(
                    message, "unreadable_quote" if lacks_quote else "empty", unread=unread
                )
            return
        limit = self._limit(message)
        for event in self._desk.stream(
            self._platform.name,
            question,
            earlier,
            cancel=self._stopping,
            sources=limit and [*limit, f"team/{self.own_folder(message)}"],
            only_if=self._is_sure if message.kind == "overheard" else None,
        ):
            answer = event.answer if isinstance(event, Preview) else event
            if isinstance(answer, Answer):
                calls = () if message.is_direct else settings.call
                job.reply = answer_reply(
                    answer, calls, unread, can_rate=bool(self._desk.assistant.settings.keep_days)
                )
                self._inbox.save(job, question=question, answer_id=answer.answer_id)
                if job.reply.calls and answer.answer_id:
                    with suppress(StoreError):
                        self._desk.assistant.ledger.hand_over(answer.answer_id)
            if isinstance(event, Preview):
                show_early(job)

    def _is_sure(self, retrieval: Retrieval) -> bool:
        settings, decision = self._platform.settings, retrieval.decision
        return (
            isinstance(settings, SlackSettings)
            and decision.status is Status.ANSWERED
            and decision.confidence >= settings.sure
            and not decision.chosen[0].passage.general
        )

    def rate(self, job: Job) -> Reply:
        message = job.message
        own = (
            item
            for item in self._inbox.earlier(job)
            if item.question
            and item.answer_id
            and (
                item.answer_id == message.about if message.about else item.person == message.person
            )
        )
        rated = next(own, None)
        with suppress(InputError):  # The question is no longer kept.
            if rated and rated.answer_id:
                helpful = message.kind == "helpful"
                self._desk.assistant.ledger.rate(rated.answer_id, helpful, message.text)
                return notice(message, message.kind, like=rated.question, aside=True)
        return notice(message, "nothing_to_rate", aside=True)
