"""What this process may use of the machine. A container's limits are quotas, which hide no core."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

ROOT = Path("/")


def usable_cores() -> int:
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [
        *_numbers("", "cpu.max"),
        *_numbers("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    ]
    # A thread more than the quota pays for is throttled, and all the others wait for it.
    return min([visible or 1, *(max(quota // period, 1) for quota, period in quotas)])


def memory_limit() -> float:
    """In bytes."""
    limits = [*_numbers("", "memory.max"), *_numbers("memory", "memory.limit_in_bytes")]
    return min((limit for (limit,) in limits), default=math.inf)


def _numbers(controller: str, *names: str) -> Iterator[list[int]]:
    """From this process's control group and each above it. Version 2 names no controller."""
    groups = [PurePosixPath("/")]
    with suppress(OSError):
        for line in (ROOT / "proc/self/cgroup").read_text(encoding="utf-8").splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                groups += [PurePosixPath(path), *PurePosixPath(path).parents]
    for group in set(groups):
        folder = ROOT / "sys/fs/cgroup" / controller / group.relative_to("/")
        with suppress(OSError):
            words = " ".join((folder / name).read_text(encoding="utf-8") for name in names).split()
            if words and all(map(str.isdigit, words)):  # No limit reads "max" or -1.
                yield [int(word) for word in words]
