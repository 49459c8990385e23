"""A maintainer saves a chat reply as the accepted answer, or takes that back."""

import logging
import re
import time
from contextlib import suppress

from assistant.answering.formatting import as_code
from assistant.api import Assistant
from assistant.errors import InputError
from assistant.frontends.bots.inbox import Earlier, Inbox, Job
from assistant.frontends.bots.platform import Platform, Reply
from assistant.frontends.bots.questions import Questions
from assistant.frontends.bots.replies import notice
from assistant.frontends.maintenance import Maintenance
from assistant.records import Status
from assistant.team.answer_page import AnswerPage
from assistant.team.ledger import Asked
from assistant.team.pages import State
from assistant.text.cues import specific_words
from assistant.text.secrets import MASK

log = logging.getLogger(__name__)

_OPEN_FOR_SECONDS = 86400
_CHOICES_SHOWN = 5


class Accepting:
    def __init__(
        self, assistant: Assistant, platform: Platform, inbox: Inbox, questions: Questions
    ) -> None:
        self._assistant, self._platform = assistant, platform
        self._inbox, self._questions = inbox, questions
        self._team = Maintenance(assistant)

    def reply_to(self, job: Job) -> Reply | None:
        message = job.message
        if message.person not in self._platform.settings.maintainers:
            return notice(message, "not_maintainer", aside=True, person=as_code(message.person))
        return self._accept(job) if message.kind == "accept" else self._withdraw(job)

    def _accept(self, job: Job) -> Reply | None:
        message = job.message
        reply = self._platform.accepted(message)
        if reply and reply.is_unreadable:
            return notice(message, "unreadable_reply")
        if reply is None and message.route.get("topic"):
            return notice(message, "in_topic")
        if reply is None or not reply.text:
            # A tick on a question, or on the bot's own answer, is only a tick.
            return None if message.is_thread else notice(message, "nothing_quoted")
        if MASK in reply.text:
            return notice(message, "has_secret", like=reply.text, aside=True)
        asked = self._asked(job)
        if len(asked) > 1:
            choices = [f"- {item.number}: {as_code(item.question or '', 60)}" for item in asked]
            return notice(message, "which_question", choices="\n".join(choices[:_CHOICES_SHOWN]))
        question = self._question(job, asked)
        if not specific_words(question):
            return notice(message, "no_question", like=reply.text, aside=True)
        ids = [item.answer_id for item in asked[:1] if item.answer_id]
        try:
            written = AnswerPage.checked(question, reply.text)
        except InputError as error:
            log.warning("An answer was not saved. %s", error)
            return notice(message, "not_saved", like=question, aside=True)
        folder = self._questions.own_folder(message)
        # It replaces a fix that was thumbed down, unless it is served in a limited room only.
        unmet = [] if folder else self._unmet()
        wrong = [item for item in unmet if item.id in ids and item.status == Status.ANSWERED]
        page = self._team.answer(written, ids, [item.cited_key for item in wrong], folder)
        self._inbox.save(job, about=message.about, saved=page.name, answer_id=next(iter(ids), None))
        return notice(
            message,
            "contested" if page.state is State.CONTESTED else "replaced" if wrong else "saved",
            like=question,
            question=as_code(question, 100),
            answer=as_code(written.answer, 80),
            former=as_code(wrong[0].cited, 60) if wrong else "",
        )

    def _unmet(self) -> list[Asked]:
        return self._assistant.ledger.unmet(500)

    def _asked(self, job: Job) -> list[Earlier]:
        """The questions that the reply may answer. A wrong guess would serve a wrong fix."""
        message = job.message
        if message.is_thread:
            asked = reversed(self._questions.conversation(job))
            return [item for item in asked if specific_words(item.question or "")][:1]
        earlier = [item for item in self._inbox.earlier(job) if item.question]
        if number := re.fullmatch(r"#?(\d{1,12})", message.text):
            return [item for item in earlier if item.number == int(number[1])]
        if message.text:
            return []
        recent = [item for item in earlier if item.received > time.time() - _OPEN_FOR_SECONDS]
        unmet = {item.id for item in self._unmet()}
        still_open = [item for item in recent if item.answer_id in unmet]
        return list({item.question: item for item in still_open}.values())

    def _question(self, job: Job, asked: list[Earlier]) -> str:
        if asked:
            return asked[0].question or ""
        if job.message.is_thread:
            return self._questions.text_of(job, self._platform.opening(job.message))[0]
        return "" if job.message.text.lstrip("#").isdigit() else job.message.text

    def _withdraw(self, job: Job) -> Reply | None:
        message = job.message
        saves = (
            item
            for item in self._inbox.earlier(job)
            if item.saved
            and (item.about == message.about if message.about else item.person == message.person)
        )
        save = next(saves, None)
        if save is None or save.saved is None:
            return None if message.is_thread else notice(message, "nothing_saved")
        self._team.heal()  # An earlier release's answer may not have been taken over yet.
        with suppress(InputError):
            self._team.withdraw(save.saved)
        self._assistant.ledger.close(filter(None, [save.answer_id]), closed=False)
        self._inbox.unsave(save)
        return notice(message, "withdrawn")
