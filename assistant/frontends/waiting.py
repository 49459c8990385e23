"""A line in which askers are served as they came, and which they may leave."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_GLANCE_SECONDS = 0.2


class Line:
    """A semaphore will not do: whoever stops waiting to see if the asker has left loses their place."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._places: list[object] = []
        self._moved = threading.Condition()

    @contextmanager
    def turn(self, cancel: threading.Event | None = None) -> Iterator[bool]:
        """False as soon as `cancel` is set."""
        place = object()
        try:
            yield self._waited(place, cancel or threading.Event())
        finally:
            with self._moved:
                self._places.remove(place)
                self._moved.notify_all()

    def _waited(self, place: object, cancel: threading.Event) -> bool:
        with self._moved:
            self._places.append(place)
            while not cancel.is_set():
                if place in self._places[: self._at_once]:
                    return True
                self._moved.wait(_GLANCE_SECONDS)
        return False
