"""Keeps other processes out of the store while its file is being replaced."""

from pathlib import Path

import apsw

_SHARED_WAIT_SECONDS = 600
_EXCLUSIVE_WAIT_SECONDS = 60


class StoreLock:
    """A shared or exclusive lock. It is an empty database, as SQLite's locks work on every system."""

    def __init__(self, store_path: Path, *, exclusive: bool = False) -> None:
        self._lock = apsw.Connection(str(store_path.with_suffix(".lock")))
        self._lock.set_busy_timeout(1000 * (_EXCLUSIVE_WAIT_SECONDS if exclusive else _SHARED_WAIT_SECONDS))
        try:
            if exclusive:
                self._lock.execute("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE").fetchall()
            else:
                self._lock.execute("BEGIN; SELECT count(*) FROM sqlite_schema").fetchall()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._lock.close(force=True)
