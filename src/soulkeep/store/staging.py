"""A scratch database for messages that have been read and are not stored yet."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import apsw

from soulkeep.store.database import Row, connect


class StagedRows:
    """A row is a chat's number, a position in that chat, and `columns`. The last of those numbers it."""

    def __init__(self, columns: Sequence[str], folder: Path | None) -> None:
        """With no folder, the rows stay in memory."""
        self._columns = ", ".join(columns)
        self._insert = f"INSERT INTO rows VALUES (?, ?{', ?' * len(columns)})"
        self._file = folder / f".intake-{os.urandom(8).hex()}" if folder else None
        self._db = _scratch_file(self._file) if self._file else apsw.Connection(":memory:")
        self._db.execute(f"CREATE TABLE rows (chat, position, {self._columns} INTEGER PRIMARY KEY)")

    def add(self, rows: Iterable[Row]) -> None:
        with self._db:
            self._db.executemany(self._insert, rows)

    def index(self) -> None:
        self._db.execute("CREATE INDEX in_order ON rows (chat, position)")

    def remove(self, numbers: Iterable[int]) -> None:
        self._db.executemany("DELETE FROM rows WHERE rowid = ?", [(number,) for number in numbers])

    def between(self, chat: int, start: int, end: int) -> Iterable[Row]:
        sql = f"""SELECT {self._columns} FROM rows
                  WHERE chat = ? AND position BETWEEN ? AND ? ORDER BY position, rowid"""
        return self._db.execute(sql, (chat, start, end))

    def count_between(self, chat: int, start: int, end: int) -> int:
        sql = "SELECT count(*) FROM rows WHERE chat = ? AND position BETWEEN ? AND ?"
        return int(self._db.execute(sql, (chat, start, end)).get)

    def span(self, chat: int) -> tuple[int, int]:
        start, end = self._db.execute(
            "SELECT min(position), max(position) FROM rows WHERE chat = ?", (chat,)
        ).get
        return start or 0, end or 0

    def close(self) -> None:
        self._db.close()
        if self._file:
            self._file.unlink(missing_ok=True)


def _scratch_file(path: Path) -> apsw.Connection:
    """Under a key that is never written down, and without a name where the system allows."""
    db = connect(path, os.urandom(32))
    db.execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16384").fetchall()
    with suppress(OSError):
        path.unlink()
    return db
