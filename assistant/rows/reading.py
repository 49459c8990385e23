"""Reads JSON Lines or CSV into checked rows. A bad row is reported and the rest go on."""

import json
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError

from assistant.errors import InputError
from assistant.reading.decoding import decode
from assistant.reading.entries import Unreadable
from assistant.reading.limits import check_size
from assistant.reading.tables import columns
from assistant.reading.tables.columns import HEADER_WITHIN
from assistant.reading.tables.delimited import DELIMITERS, TOO_MANY_CELLS, rows_in
from assistant.records import Turn

log = logging.getLogger(__name__)

_COLUMN_NAMES = {
    "问题": "question",
    "提问": "question",
    "编号": "id",
    "序号": "id",
    "回答": "answer",
    "答案": "answer",
}


def _from_cell(value: Any) -> Any:
    """A CSV cell holds a list as JSON, or a single item as it is."""
    if not isinstance(value, str):
        return value or ()
    return json.loads(value) if value.lstrip().startswith("[") else [value] if value.strip() else []


Item = TypeVar("Item")
Many = Annotated[tuple[Item, ...], BeforeValidator(_from_cell)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Row(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore")

    also_needs: ClassVar[tuple[str, ...]] = ()

    id: str | int | float


class Message(BaseModel):
    role: Annotated[
        Literal["user", "assistant", "system"],
        BeforeValidator(lambda role: str(role).strip().lower()),
    ]
    content: str


class QuestionRow(Row):
    question: Text
    history: Many[Message] = ()
    sources: Many[str] = ()
    language: str | None = None

    @property
    def turns(self) -> list[Turn]:
        return [Turn(message.role, message.content) for message in self.history]


R = TypeVar("R", bound=Row)


@dataclass(frozen=True)
class Numbered(Generic[R]):
    line: int
    row: R


def read_rows(path: Path, kind: type[R]) -> list[Numbered[R]]:
    """A row without an `id` gets its line number."""
    rows = []
    for line, fields in _records(path, kind):
        try:
            if not isinstance(fields, dict):
                raise ValueError(fields if isinstance(fields, Exception) else "not a JSON object")
            unnamed = {"id": line} if fields.get("id") in (None, "") else {}
            rows.append(Numbered(line, kind.model_validate(fields | unnamed)))
        except ValidationError as error:
            problem = error.errors()[0]
            place = "".join(f"`{name}`: " for name in problem["loc"][:1])
            report_bad_row(path, line, place + problem["msg"].lower().removeprefix("value error, "))
        except ValueError as error:
            report_bad_row(path, line, str(error))
    if not rows:
        raise InputError(f"{path} has no usable row. {_shape(kind)}")
    return rows


def first_fields(path: Path, kind: type[Row]) -> set[str]:
    """The field names of the first row that can be read."""
    return next(
        (set(fields) for _, fields in _records(path, kind) if isinstance(fields, dict)), set()
    )


def report_bad_row(path: Path, line: int, cause: str) -> None:
    log.warning("%s, line %d, skipped: %s", path.name, line, cause)


def _required(kind: type[Row]) -> list[str]:
    return [
        name for name, field in kind.model_fields.items() if field.is_required() and name != "id"
    ]


def _shape(kind: type[Row]) -> str:
    fields = ", ".join([*_required(kind), *kind.also_needs])
    return f"Give JSON Lines or CSV with the fields id, {fields}."


def _records(path: Path, kind: type[Row]) -> Iterator[tuple[int, Any]]:
    try:
        check_size(path.stat().st_size)
        text = decode(path.read_bytes())
    except (OSError, Unreadable) as error:
        raise InputError(
            f"{path} cannot be read: {getattr(error, 'strerror', error)}. {_shape(kind)}"
        ) from None
    if re.match(r"\s*\[\s*\{", text):
        try:
            return enumerate(json.loads(text), 1)
        except ValueError as error:
            raise InputError(f"{path} is not valid JSON: {error}. {_shape(kind)}") from None
    if any(line.lstrip().startswith("{") for line in text.lstrip().split("\n", 3)[:3]):
        return _json_lines(text)
    return _table(text, path, kind)


def _json_lines(text: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, json.loads(line, strict=False)
            except (ValueError, RecursionError) as error:
                yield (
                    number,
                    ValueError(f"not valid JSON ({getattr(error, 'msg', 'nested too deeply')})"),
                )


def _table(text: str, path: Path, kind: type[Row]) -> Iterator[tuple[int, Any]]:
    for delimiter in DELIMITERS:
        rows = rows_in(text, delimiter)
        for _, _, cells in islice(rows, HEADER_WITHIN):
            header = [_COLUMN_NAMES.get(cell.strip(), cell.strip().lower()) for cell in cells]
            if set(_required(kind)) <= set(header):
                return _table_rows(rows, header)
    raise InputError(f"{path} has no header row that names its columns. {_shape(kind)}")


def _table_rows(rows: Iterator[columns.Row], header: list[str]) -> Iterator[tuple[int, Any]]:
    for line, _, cells in rows:
        texts = [cell.strip() for cell in cells]
        if any(texts[len(header) :]):
            yield line, ValueError(TOO_MANY_CELLS)
        elif any(texts) and [text.lower() for text in texts] != header:
            yield line, {name: text for name, text in zip(header, texts, strict=False) if text}
