"""Runs the real command in a process of its own."""

import json
import os
import subprocess
import sys


def run(*arguments, stdin=None, **variables):
    result = subprocess.run(
        [sys.executable, "-m", "assistant", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {name: str(value) for name, value in variables.items()},
        timeout=300,
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result


def write_rows(path, rows):
    path.write_text(
        "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8"
    )
    return path


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
