"""What openpyxl does not tell of a sheet that it streams: merged cells, links and struck words."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any
from zipfile import ZipFile

from lxml import etree
from openpyxl.utils import coordinate_to_tuple, range_boundaries

_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]+)"(?: ?[,;] ?"([^"]*)"\))?', re.I)
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"

Place = tuple[int, int]
"""A row and a column, counted from one."""


@dataclass
class SheetParts:
    merged: dict[int, list[tuple[int, int, int]]] = field(default_factory=lambda: defaultdict(list))
    """By first row, each merged cell's first column, last column and last row."""
    links: dict[Place, tuple[str, str]] = field(default_factory=dict)
    """An address, and the words for it if the cell has none."""
    unstruck: dict[Place, str] = field(default_factory=dict)


def parts_of(archive: ZipFile, path: str) -> SheetParts:
    folder, name = posixpath.split(path)
    targets = {
        related.get("Id"): related.get("Target", "")
        for related in _elements(archive, f"{folder}/_rels/{name}.rels", "Relationship")
    }
    parts = SheetParts()
    for element in _elements(archive, path, "c", "mergeCell", "hyperlink"):
        if reference := element.get("ref"):
            left, top, right, bottom = (edge or 1 for edge in range_boundaries(reference))
            if element.tag.endswith("mergeCell"):
                parts.merged[top].append((left, right, bottom))
            elif address := targets.get(element.get(_RELATION)):
                place = f"#{element.get('location')}" * ("location" in element.attrib)
                parts.links[top, left] = (address + place, "")
        elif link := _LINK_FORMULA.match(element.findtext("{*}f") or ""):
            parts.links[coordinate_to_tuple(element.get("r", "A1"))] = (link[1], link[2] or link[1])
        elif element.find("{*}is/{*}r/{*}rPr/{*}strike") is not None:
            runs = (run for run in element.iterfind("{*}is/{*}r") if not _is_struck(run))
            text = "".join(run.findtext("{*}t") or "" for run in runs)
            parts.unstruck[coordinate_to_tuple(element.get("r", "A1"))] = text
    return parts


def _is_struck(run: Any) -> bool:
    strike = run.find("{*}rPr/{*}strike")
    return strike is not None and strike.get("val") not in ("0", "false")


def _elements(archive: ZipFile, path: str, *names: str) -> Any:
    if path in archive.namelist():
        with archive.open(path) as source:
            tags = [f"{{*}}{name}" for name in names]
            for _, element in etree.iterparse(source, tag=tags, resolve_entities=False):
                yield element
                element.clear()
