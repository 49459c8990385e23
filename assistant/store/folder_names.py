"""Learns which folders are named after the product that their pages are about."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from assistant.text.tokens import terms_of, words

_GENERIC = frozenset(
    """api blog build corpus data doc docs documentation en example examples faq faqs guide guides
    help install issues kb manual model models notes pages posts qa reference samples source src
    support test tests threads tools tutorial tutorials usage wiki zh 文档 问答 笔记 知识库""".split()
)


def learn_products(database: sqlite3.Connection) -> dict[str, str]:
    """By file name, its outermost folder, if the pages in it use that name far more than others."""
    names = [row[0] for row in database.execute("SELECT name FROM files WHERE set_aside IS NULL")]
    unset = {row[0] for row in database.execute("SELECT name FROM files WHERE NOT is_product_set")}
    members: dict[str, set[str]] = defaultdict(set)
    for name in names:
        folders = PurePosixPath(name).parts[:-1]
        members[next((f for f in folders if f.lower() not in _GENERIC), "")].add(name)
    products: dict[str, str] = {}
    for folder, own in members.items():
        terms = [found[0] for word in words(folder) if (found := terms_of(word))]
        is_name = len(terms) == 1 and not folder[0].isdigit() and not own.isdisjoint(unset)
        using = {name for name, _ in files_with(database, terms[0])} if is_name else set()
        inside, outside = (
            len(using & own) / len(own),
            len(using - own) / max(len(names) - len(own), 1),
        )
        products |= dict.fromkeys(own, folder if inside >= max(0.25, 3 * outside) else "")
    return products


def files_with(database: sqlite3.Connection, term: str) -> Iterator[tuple[str, str]]:
    """Each with its product. They come as they are found, so a caller may stop early."""
    return database.execute(
        """SELECT DISTINCT f.name, f.product FROM keywords k JOIN parts ON parts.id = k.rowid
        JOIN passages p ON p.id = parts.passage_id JOIN files f ON f.id = p.file_id
        WHERE keywords MATCH ?""",
        (f'"{term}"',),
    )
