"""ZIP files: Office documents, Slack exports, and folders of pages. None is unpacked."""

import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from assistant.reading.entries import Reading, Unreadable
from assistant.reading.exports.slack import Members, is_export, read_export
from assistant.reading.limits import MAX_ARCHIVE_DEPTH, MAX_EXPANDED_BYTES, MAX_MEMBERS, check_size
from assistant.reading.origin import Origin
from assistant.text.language import printable

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@dataclass
class Budget:
    """What is left for one file, with all the archives inside it."""

    size: int = MAX_EXPANDED_BYTES
    members: int = MAX_MEMBERS
    depth: int = 0

    def spend(self, entries: list[zipfile.ZipInfo]) -> None:
        # zipfile stops at a member's declared size, so an archive gains nothing by lying.
        self.size -= sum(entry.file_size for entry in entries)
        self.members -= len(entries)
        if self.size < 0:
            raise Unreadable(f"it expands to over {MAX_EXPANDED_BYTES // 10**9} GB; split it")
        if self.members < 0:
            raise Unreadable(f"it holds over {MAX_MEMBERS:,} files; split it")


Reader = Callable[[Origin, bytes, Budget], list[Reading]]


def read_zip(data: bytes, origin: Origin, budget: Budget, read: Reader) -> list[Reading]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        budget.spend(entries)
        if any(entry.flag_bits & _ENCRYPTED for entry in entries):
            raise Unreadable("an encrypted archive; unpack it")
        names = set(archive.namelist())
        if "[Content_Types].xml" in names or "mimetype" in names:
            check_size(sum(entry.file_size for entry in entries if entry.filename.endswith(".xml")))
            return _read_document(data, names, origin)
        if budget.depth >= MAX_ARCHIVE_DEPTH:
            raise Unreadable(f"archives nested more than {MAX_ARCHIVE_DEPTH} deep; unpack it")
        members: Members = {
            f"{origin.file}/{name}": partial(_content, archive, entry)
            for entry in entries
            if (name := _name(entry, origin))
        }
        if is_export(members):
            return [read_export(members, origin)]
        budget.depth += 1
        readings = list(_read_members(members, origin, budget, read))
        budget.depth -= 1
    if not readings:
        raise Unreadable("an archive with nothing to read in it")
    return readings


def _read_document(data: bytes, names: set[str], origin: Origin) -> list[Reading]:
    if any(name.startswith("word/document") for name in names):
        from assistant.reading.office.word import read_word

        return read_word(data, origin)
    if "xl/workbook.xml" in names:
        from assistant.reading.tables.workbooks import read_workbook

        return read_workbook(data, origin)
    if "ppt/presentation.xml" in names:
        from assistant.reading.office.slides import read_slides

        return read_slides(data, origin)
    raise Unreadable("an office format that is not read; save it as .docx, .xlsx, .pptx or PDF")


def _name(entry: zipfile.ZipInfo, origin: Origin) -> str | None:
    """None for a hidden file, a link, or a path that points out of the archive."""
    name = entry.filename
    # macOS writes UTF-8 without the flag; Chinese Windows, GBK.
    if not entry.flag_bits & _UTF8_NAME:
        for encoding in ("gb18030", "utf-8"):
            with suppress(UnicodeError):
                name = entry.filename.encode("cp437").decode(encoding)
    parts = [part for part in printable(name).replace("\\", "/").split("/") if part != "."]
    is_link = entry.external_attr >> 28 == 0xA
    if is_link or ".." in parts or not parts or not parts[0] or parts[0].endswith(":"):
        origin.warn(f"{printable(name)} is skipped, as it leads out of the archive")
        return None
    return None if any(part.startswith((".", "__MACOSX")) for part in parts) else "/".join(parts)


def _content(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    check_size(entry.file_size)
    try:
        with archive.open(entry) as member:
            return member.read(entry.file_size)  # Without a size, all is inflated and then cut.
    except Exception:  # Each compression method has errors of its own.
        raise Unreadable("damaged inside its archive; pack it again") from None


def _read_members(
    members: Members, origin: Origin, budget: Budget, read: Reader
) -> Iterator[Reading]:
    for name in sorted(members):
        inner = replace(origin, file=name)
        try:
            readings = read(inner, members[name](), budget)
        except Unreadable as reason:
            inner.warn(f"skipped: {reason}")
        else:
            yield from (replace(reading, member=reading.member or name) for reading in readings)
