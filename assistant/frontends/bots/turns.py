"""Hands jobs to workers so that people take turns, and a flood holds up only its sender."""

import threading
import time
from collections import deque
from dataclasses import dataclass, field

from assistant.frontends.bots.inbox import Job

_MINUTE = 60


@dataclass
class _Person:
    started: deque[float]
    jobs: deque[Job] = field(default_factory=deque)
    is_served: bool = False
    not_before: dict[str, float] = field(default_factory=dict)
    """By room. A room that cannot be reached must not hold up this person's others."""

    def next_job(self) -> tuple[float, Job]:
        is_spent = len(self.started) == self.started.maxlen
        allowed = self.started[0] + _MINUTE if is_spent else 0
        job = min(self.jobs, key=lambda job: self.not_before.get(job.message.room, 0))
        return max(self.not_before.get(job.message.room, 0), 0 if job.reply else allowed), job


class Turns:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._people: dict[str, _Person] = {}
        self._changed = threading.Condition()
        self._is_closed = False

    def waiting(self, person: str) -> int:
        with self._changed:
            return len(self._people[person].jobs) if person in self._people else 0

    def add(self, job: Job, first: bool = False) -> None:
        with self._changed:
            new = _Person(deque(maxlen=self._per_minute))
            jobs = self._people.setdefault(job.message.person, new).jobs
            jobs.insert(0 if first else len(jobs), job)
            self._changed.notify()

    def take(self) -> Job | None:
        """Waits for a job of whoever was served longest ago. None once closed."""
        with self._changed:
            while not self._is_closed:
                now, soonest = time.monotonic(), float(_MINUTE)
                idle = [p for p in self._people.values() if p.jobs and not p.is_served]
                for person in sorted(idle, key=lambda p: p.started[-1] if p.started else 0):
                    due, job = person.next_job()
                    if due <= now:
                        person.jobs.remove(job)
                        person.not_before.pop(job.message.room, None)
                        person.is_served = True
                        person.started += [] if job.reply else [now]
                        return job
                    soonest = min(soonest, due - now)
                self._changed.wait(soonest)
            return None

    def release(self, job: Job, again_in: float | None = None) -> None:
        with self._changed:
            now, person = time.monotonic(), self._people[job.message.person]
            person.is_served = False
            if again_in is not None:
                person.jobs.appendleft(job)
                person.not_before[job.message.room] = now + again_in
            self._people = {
                name: p
                for name, p in self._people.items()
                if p.jobs or p.is_served or (p.started and p.started[-1] > now - _MINUTE)
            }
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
