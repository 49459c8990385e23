import threading
from concurrent.futures import ThreadPoolExecutor

from assistant.frontends.waiting import Line


class Watched(threading.Event):
    """Tells each time that the line looks whether its asker has left."""

    def __init__(self):
        super().__init__()
        self.glances = threading.Semaphore(0)

    def is_set(self):
        self.glances.release()
        return super().is_set()


def test_askers_keep_their_order_however_long_they_wait_and_one_may_leave():
    line, served, cancels = Line(1), [], [Watched() for _ in range(5)]

    def ask(number):
        with line.turn(cancels[number]) as is_wanted:
            if is_wanted:
                served.append(number)
            return is_wanted

    with ThreadPoolExecutor(5) as askers, line.turn():
        asked = []
        for number, cancel in enumerate(cancels):
            asked.append(askers.submit(ask, number))
            assert cancel.glances.acquire(timeout=60)
        assert cancels[0].glances.acquire(timeout=60)
        cancels[2].set()
        assert asked[2].result(timeout=60) is False
        assert served == []
    assert served == [0, 1, 3, 4]
