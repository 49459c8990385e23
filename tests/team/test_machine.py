import json
import os
import subprocess
import sys
from pathlib import Path


def test_through_random_actions_edits_syncs_and_kills_the_right_fixes_are_served(tmp_path):
    (tmp_path / "support").mkdir()
    run = subprocess.run(
        [sys.executable, "-m", "tests.team.machine", tmp_path / "support", "1", "50"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"OMP_NUM_THREADS": "1"},  # A pool of threads does not outlive a fork.
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout).keys() >= {"save", "retire", "upload", "sync"}
