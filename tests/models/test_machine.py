import math
import os

import pytest

from assistant.models import choice, machine


@pytest.fixture
def container(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "ROOT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)

    def limit(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content + "\n")

    return limit


@pytest.mark.parametrize(
    ("files", "cores", "memory"),
    [
        ({}, 64, math.inf),
        ({"sys/fs/cgroup/cpu.max": "max 100000", "sys/fs/cgroup/memory.max": "max"}, 64, math.inf),
        ({"sys/fs/cgroup/cpu.max": "250000 100000", "sys/fs/cgroup/memory.max": "4000"}, 2, 4000),
        (
            {"proc/self/cgroup": "0::/pods/a", "sys/fs/cgroup/pods/cpu.max": "50000 100000"},
            1,
            math.inf,
        ),
        (
            {
                "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "400000",
                "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000",
                "sys/fs/cgroup/memory/memory.limit_in_bytes": "9000",
            },
            4,
            9000,
        ),
    ],
)
def test_a_containers_quotas_count_and_not_the_hosts_size(container, files, cores, memory):
    container(files)
    assert (machine.usable_cores(), machine.memory_limit()) == (cores, memory)


@pytest.mark.parametrize(("gigabytes", "model"), [(2, "350m"), (5, "2B")])
def test_the_model_fits_the_containers_memory(container, gigabytes, model):
    container({"sys/fs/cgroup/memory.max": str(gigabytes * 10**9)})
    assert model in choice.describe("auto")
