"""Gives each message one reply, through redeliveries, failed calls and restarts."""

import logging
import threading
import time
from contextlib import suppress

from assistant.errors import AssistantError, BusyError, InputError, StoreError
from assistant.frontends.bots.accepting import Accepting
from assistant.frontends.bots.inbox import Inbox, Job
from assistant.frontends.bots.platform import Completing, Incoming, Later, Platform, Refused
from assistant.frontends.bots.questions import Questions
from assistant.frontends.bots.replies import notice
from assistant.frontends.bots.turns import Turns
from assistant.frontends.desk import Desk

log = logging.getLogger(__name__)

MOST_WAITING = 20
_WORKERS = 4
_LONGEST_PAUSE = 300


class Bot:
    def __init__(self, desk: Desk, platform: Platform) -> None:
        settings = desk.assistant.settings
        self._platform, self._ledger = platform, desk.assistant.ledger
        self._may_be_over_quota = True
        self._inbox = Inbox(settings.workspace / "data", platform.name, settings.keep_days)
        self._turns = Turns(platform.settings.per_minute)
        self._stopping = threading.Event()
        self._questions = Questions(desk, platform, self._inbox, self._stopping)
        self._accepting = Accepting(desk.assistant, platform, self._inbox, self._questions)
        self._workers = [threading.Thread(target=self._work, daemon=True) for _ in range(_WORKERS)]
        self._warned: set[str] = set()
        self._questions.check_limits()

    def start(self) -> None:
        for job in self._inbox.unfinished():
            self._turns.add(job)
        for worker in self._workers:
            worker.start()
        self._platform.start(self._receive)

    def stop(self) -> None:
        """Answers that are being written go out as quotes; the rest wait for the next start."""
        self._turns.close()
        self._stopping.set()
        self._platform.stop()
        ends = time.monotonic() + self._platform.settings.timeout
        for worker in self._workers:
            worker.join(max(ends - time.monotonic(), 0))

    def _receive(self, message: Incoming) -> None:
        with suppress(StoreError):
            self._note_quota(message.kind == "over_quota")
        job = None if message.kind == "over_quota" else self._inbox.add(message)
        if job is None:
            return
        waiting = self._turns.waiting(message.person)
        if not waiting:
            self._warned.discard(message.person)
        if waiting < MOST_WAITING:
            self._turns.add(job)
        elif message.person in self._warned or message.kind == "overheard":
            self._inbox.finish(job)
        else:
            self._warned.add(message.person)
            job.reply = notice(message, "flood", aside=True)
            self._inbox.save(job)
            self._turns.add(job, first=True)

    def _note_quota(self, is_spent: bool) -> None:
        """No reply would get through, so the team is told in the log and in its Overview."""
        if is_spent:
            log.error(
                "A question was lost: %s's monthly quota of bot messages is used up. "
                "Wait for next month, or raise it in the developer console.",
                self._platform.name,
            )
            self._ledger.notice(f"{self._platform.name}_quota")
        elif self._may_be_over_quota:
            self._ledger.clear_notice(f"{self._platform.name}_quota")
        self._may_be_over_quota = is_spent

    def _work(self) -> None:
        while job := self._turns.take():
            again_in = None
            try:
                self._handle(job)
            except (Later, BusyError) as error:
                job.failures += 1
                told = error.seconds if isinstance(error, Later) else None
                again_in = min(2 ** (job.failures - 1), _LONGEST_PAUSE) if told is None else told
                log.warning("%s Trying again in %.0f s.", error, again_in)
            except Exception as error:  # One message must not end a worker.
                cause = error if isinstance(error, AssistantError) else type(error).__name__
                log.error("Message %d was not answered: %s", job.number, cause)
                with suppress(AssistantError):
                    self._inbox.finish(job)
            finally:
                self._turns.release(job, again_in)

    def _handle(self, job: Job) -> None:
        if job.message.expires < time.time():
            raise Refused("the time for a reply has passed.")
        if job.reply is None:
            self._compose(job)
        if job.reply is not None:
            self._inbox.save(job)
            self._deliver(job)
            self._inbox.finish(job)
        elif not self._stopping.is_set():
            self._inbox.forget(job)

    def _compose(self, job: Job) -> None:
        message = job.message
        try:
            if isinstance(self._platform, Completing):
                self._platform.complete(message)
            if message.kind in ("accept", "withdraw"):
                job.reply = self._accepting.reply_to(job)
            elif message.kind in ("helpful", "unhelpful"):
                job.reply = self._questions.rate(job)
            else:
                self._questions.answer(job, self._show_early)
        except (Later, BusyError):
            raise
        except Exception as error:
            # The cause may name the server's paths, so only the log has it.
            cause = error if isinstance(error, AssistantError) else type(error).__name__
            log.error("Message %d failed: %s", job.number, cause)
            if message.kind != "overheard" and job.reply is None:
                job.reply = notice(message, "empty" if isinstance(error, InputError) else "failed")

    def _show_early(self, job: Job) -> None:
        if self._platform.can_edit:
            with suppress(Later, Refused):  # The final answer tries again.
                self._deliver(job)

    def _deliver(self, job: Job) -> None:
        """Makes the chat show `job.reply`, saving after each step."""
        assert job.reply is not None
        platform, message = self._platform, job.message
        parts = platform.parts(message, job.reply)
        for position, part in enumerate(parts):
            if position == len(job.sent):
                in_doubt, job.in_doubt = job.in_doubt, True
                self._inbox.save(job)
                job.sent.append((platform.send(message, part, in_doubt), part))
                job.in_doubt = False
            elif job.sent[position][1] != part and platform.can_edit:
                platform.edit(message, job.sent[position][0], part)
                job.sent[position] = job.sent[position][0], part
            self._inbox.save(job)
        while len(job.sent) > len(parts) and platform.can_edit:
            platform.edit(message, job.sent[-1][0], None)
            job.sent.pop()
