"""Writes results row by row, so that an interrupted run goes on where it stopped."""

import csv
import hashlib
import io
import json
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from assistant.errors import InputError
from assistant.records import Progress
from assistant.rows.reading import Numbered, R, report_bad_row

log = logging.getLogger(__name__)

Result = dict[str, Any]
RESUME_VERSION = 1
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def process_rows(
    source: Path,
    rows: Sequence[Numbered[R]],
    out: Path,
    work: Callable[[R], Result],
    setup: str,
    progress: Progress,
    at_once: int = 1,
) -> list[Result]:
    """One result a row, in JSON Lines, or CSV if `out` is so named.

    Earlier results count only if they came from the same rows and the same `setup`.
    """
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out a file name, such as answers.jsonl.")
    if out.exists() and source.exists() and out.samefile(source):
        raise InputError(f"--out would overwrite the input {source}. Name another file.")
    is_csv = out.suffix.lower() == ".csv"
    journal = out.with_name(out.name + ".partial") if is_csv else out
    marker = out.with_name(out.name + ".resume")
    digest = hashlib.sha256(
        repr((setup, [numbered.row for numbered in rows])).encode(errors="replace")
    )
    stamp = json.dumps({"version": RESUME_VERSION, "run": digest.hexdigest()})
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        results = _finished(journal) if marker.is_file() and marker.read_text() == stamp else []
        if results:
            log.info("Resuming after %d finished rows.", len(results))
        with journal.open("ab") as sink:  # Written anew, they might be lost to a full disk.
            sink.truncate(sum(len(_line(result)) for result in results))
        if not results:
            marker.write_text(stamp)
        waiting = list(_unfinished(rows, results))
        with journal.open("ab") as sink:
            outcomes = _in_order(work, [numbered.row for numbered in waiting], at_once)
            for position, (numbered, outcome) in enumerate(zip(waiting, outcomes, strict=True), 1):
                try:
                    results.append({"id": numbered.row.id} | outcome())
                    sink.write(_line(results[-1]))
                    sink.flush()
                except InputError as error:
                    report_bad_row(source, numbered.line, str(error))
                progress("Working", len(rows) - len(waiting) + position, len(rows))
        if is_csv:
            write_csv(out, results)
            journal.unlink()
        marker.unlink()
    except OSError as error:
        raise InputError(
            f"Cannot write {out}: {error.strerror}. Free some space or check its folder, and "
            "run the command again: it goes on where it stopped."
        ) from None
    return results


def _unfinished(rows: Sequence[Numbered[R]], results: list[Result]) -> Iterator[Numbered[R]]:
    done = deque(result["id"] for result in results)
    for numbered in rows:
        if done and numbered.row.id == done[0]:
            done.popleft()
        else:
            yield numbered


def _in_order(
    work: Callable[[R], Result], rows: list[R], at_once: int
) -> Iterator[Callable[[], Result]]:
    """For each row, a call that gives its result. The rows after it are worked on meanwhile."""
    if at_once == 1:
        yield from (partial(work, row) for row in rows)
        return
    pool = ThreadPoolExecutor(at_once)
    try:
        ahead: deque[Future[Result]] = deque()
        for row in rows:
            ahead.append(pool.submit(work, row))
            if len(ahead) > 4 * at_once:
                yield ahead.popleft().result
        yield from (future.result for future in ahead)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _line(result: Result) -> bytes:
    # A line separator inside a string would split the row for many readers.
    text = (
        json.dumps(result, ensure_ascii=False)
        .replace("\u2028", "\\u2028")
        .replace("\u2029", "\\u2029")
    )
    return text.encode(errors="replace") + b"\n"


def _finished(journal: Path) -> list[Result]:
    """The whole lines; the last may have been cut short."""
    results = []
    for line in journal.read_bytes().split(b"\n")[:-1] if journal.is_file() else []:
        try:
            results.append(json.loads(line))
        except ValueError:
            break
    return results


def write_csv(path: Path, results: Iterable[Result]) -> None:
    path.write_bytes(csv_bytes(results))


def csv_bytes(results: Iterable[Result]) -> bytes:
    rows = [
        {name: _cell(value) for name, value in result.items() if name != "retrieved"}
        for result in results
    ]
    sink = io.StringIO(newline="")
    writer = csv.DictWriter(sink, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    return sink.getvalue().encode("utf-8-sig", "replace")  # The mark tells Excel that it is UTF-8.


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False) if value else ""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
