"""Which files have been read, in which state and under which rules."""

from typing import NamedTuple

from soulkeep.store.database import Store


class Entry(NamedTuple):
    """Hashes of a file's path, of the options that it was read under, and of its state."""

    path: str
    rules: str
    stamp: str


def is_recorded(db: Store, entry: Entry) -> bool:
    return db.one("SELECT path, rules, stamp FROM read_files WHERE path = ?", (entry.path,)) == entry


def checkpoints(db: Store, entry: Entry) -> dict[str, str]:
    sql = "SELECT key, p.stamp FROM read_parts p JOIN read_files USING (path) WHERE path = ? AND rules = ?"
    return dict(db.all(sql, (entry.path, entry.rules)))


def record(db: Store, entry: Entry, parts: dict[str, str]) -> None:
    db.execute("DELETE FROM read_files WHERE path = ? AND rules != ?", (entry.path, entry.rules))
    db.execute("INSERT INTO read_files VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET stamp = ?3", entry)
    db.executemany("REPLACE INTO read_parts VALUES (?, ?, ?)", [(entry.path, *p) for p in parts.items()])
