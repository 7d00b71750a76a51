"""The connection to the store: transactions, small queries and settings."""

import errno
import json
import os
import time
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

import apsw

from soulkeep.errors import SoulError
from soulkeep.files import TEMPORARY_SUFFIX
from soulkeep.store import views
from soulkeep.store.locking import StoreLock
from soulkeep.store.migrate import migrate, newest_version

Row = tuple[Any, ...]
_Record = TypeVar("_Record")
Parameters = Sequence[Any] | Mapping[str, Any]

AMONG = "IN (SELECT value FROM json_each(?))"  # its parameter is an `id_list`

# Long enough to wait out another process's import of a very large file.
BUSY_SECONDS = 600
_READERS: dict[type, Callable[[Any], object]] = {list: json.loads, dict: json.loads, bool: bool}


def is_read_only(path: Path) -> bool:
    return path.exists() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))


def connect(path: Path, page_key: bytes | None) -> apsw.Connection:
    """A bare connection to a store file, which is created for the owner's eyes only."""
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    # URI names let a copy be written under another key.
    flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE | apsw.SQLITE_OPEN_URI
    name = str(path.absolute())
    if is_read_only(path):
        # Reading takes a log, which cannot be made here. If there is none, nobody is writing.
        has_log = Path(f"{path}-wal").exists()
        flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        name = f"{path.absolute().as_uri()}?immutable={int(not has_log)}"
    connection = apsw.Connection(name, flags=flags)
    connection.set_busy_timeout(BUSY_SECONDS * 1000)
    if page_key is not None:
        connection.pragma("cipher", "chacha20")
        connection.pragma("key", f"raw:{page_key.hex()}")
    return connection


class _TriedOutError(Exception):
    pass


class Store:
    """An open store. Several processes may hold one at once; writers take turns."""

    def __init__(self, path: Path, *, unlock: Callable[[], bytes] | None = None, alone: bool = False) -> None:
        """`alone` is for a file that nobody else has open: a scratch copy, or one under a `StoreLock`."""
        self.path = path
        self.read_only = is_read_only(path)
        self._alone = alone
        self._lock = None if alone or self.read_only else StoreLock(path)
        self.page_key: bytes | None = None
        self.for_agent = False
        self.was_masked = False  # on the way up from an earlier format
        self._after_commit: list[Callable[[], object]] = []
        self._before_commit: dict[Hashable, Callable[[], object]] | None = None
        try:
            self.connection = self._connect(unlock)
        except BaseException:
            if self._lock:
                self._lock.close()
            raise
        try:
            if not self.read_only:
                migrate(self, back_up=not path.name.endswith(TEMPORARY_SUFFIX))
                self._use_write_ahead_log()
            elif self.value("PRAGMA user_version") != newest_version():
                with self.scratch():
                    migrate(self, back_up=False)
            self.connection.execute(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
                "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536;"
                "PRAGMA journal_size_limit = 16000000"
            ).fetchall()
        except BaseException:
            self.close()
            raise

    def _connect(self, unlock: Callable[[], bytes] | None) -> apsw.Connection:
        connection = connect(self.path, None)
        try:
            connection.pragma("user_version")
            return connection
        except apsw.NotADBError:
            connection.close()
        from soulkeep.store.keys import key_path

        if unlock is None or not (self._alone or key_path(self.path).exists()):
            raise SoulError("core.no_key_file", path=self.path, key=key_path(self.path))
        self.page_key = unlock()
        return connect(self.path, self.page_key)

    def _use_write_ahead_log(self) -> None:
        # Changing the journal mode ignores the busy timeout, and two first runs can race to do it.
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self.connection.pragma("journal_mode", "wal")
                return
            except apsw.BusyError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    @contextmanager
    def scratch(self) -> Iterator[None]:
        """Allow writes to a read-only store, which from here on is a copy in memory."""
        if not self.read_only:
            yield
            return
        if self.connection.readonly("main"):
            name = f"file:/soul-{os.urandom(8).hex()}?vfs=memdb"
            flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE | apsw.SQLITE_OPEN_URI
            copy = apsw.Connection(name, flags=flags)
            self.connection.execute("VACUUM INTO ?", (f"{name}&key=",))
            self.connection.close(force=True)
            self.connection = copy
        self.connection.pragma("query_only", False)
        try:
            yield
        finally:
            self.connection.pragma("query_only", True)

    def restrict(self, dimensions: Collection[str] | None) -> None:
        """Read through the agent's view, with claims of these dimensions. None lifts it."""
        is_frozen = self.connection.pragma("query_only")
        self.connection.pragma("query_only", False)
        views.restrict(self.connection, dimensions)
        self.connection.pragma("query_only", is_frozen)
        self.for_agent = dimensions is not None

    def execute(self, sql: str, parameters: Parameters = ()) -> apsw.Cursor:
        return self.connection.execute(sql, parameters)

    def executemany(self, sql: str, rows: Iterable[Parameters]) -> None:
        self.connection.executemany(sql, rows)

    def all(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        return self.connection.execute(sql, parameters).fetchall()

    def one(self, sql: str, parameters: Parameters = ()) -> Row | None:
        cursor = self.connection.execute(sql, parameters)
        row: Row | None = cursor.fetchone()
        cursor.close(force=True)
        return row

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        row = self.one(sql, parameters)
        return row[0] if row else None

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.connection.execute(sql, parameters)]

    def records(self, kind: type[_Record], sql: str, parameters: Parameters = ()) -> list[_Record]:
        """Each row as a `kind`, whose fields are its columns in order. Lists and dicts are read from JSON."""
        readers, found = _cell_readers(cast(type, kind)), []
        for cells in map(list, self.connection.execute(sql, parameters)):
            for place, read in readers:
                if cells[place] is not None:
                    cells[place] = read(cells[place])
            found.append(kind(*cells))
        return found

    def put(self, table: str, *cells: Any, verb: str = "REPLACE") -> int:
        """Write a whole row, with its lists and dicts as JSON, and return its id."""
        return self.insert(f"{verb} INTO {table} VALUES ({', '.join('?' * len(cells))})", _stored(cells))

    def update(self, table: str, row: int | str, **cells: Any) -> None:
        """Set some columns of the row with this id, as `put` writes them."""
        changes = ", ".join(f"{name} = ?" for name in cells)
        self.execute(f"UPDATE {table} SET {changes} WHERE id = ?", [*_stored(cells.values()), row])

    def insert(self, sql: str, parameters: Parameters) -> int:
        """Run an INSERT, and return the new row's id."""
        self.connection.execute(sql, parameters)
        return self.connection.last_insert_rowid()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, holding the write lock from the start. These nest."""
        if self.connection.in_transaction:
            with self.connection:
                yield
            return
        self.connection.execute("BEGIN IMMEDIATE")
        self._before_commit, self._after_commit = {}, []
        try:
            yield
            while self._before_commit:
                self._before_commit.popitem()[1]()
            self.connection.execute("COMMIT")
        finally:
            self._before_commit = None
            # SQLite has already rolled back by itself after some errors, such as a full disk.
            if self.connection.in_transaction:
                self.connection.execute("ROLLBACK")
        for work in self._after_commit:
            work()

    @contextmanager
    def rolled_back(self) -> Iterator[None]:
        """A transaction that is only tried out."""
        with suppress(_TriedOutError), self.transaction():
            yield
            raise _TriedOutError

    def after_commit(self, work: Callable[[], object]) -> None:
        """Do `work` once the transaction is safe on disk. Outside of one, do it now."""
        if self._before_commit is None:
            work()
        else:
            self._after_commit.append(work)

    def before_commit(self, name: Hashable, work: Callable[[], object]) -> None:
        """Do `work` as the transaction ends, once for each name. Outside of one, do it now."""
        if self._before_commit is None:
            work()
        else:
            self._before_commit[name] = work

    def get(self, name: str, default: Any = None) -> Any:
        found = self.value("SELECT value FROM settings WHERE name = ?", (name,))
        return default if found is None else json.loads(found)

    def set(self, name: str, value: Any) -> None:
        """Keep a small JSON value under `name`; None removes it."""
        if value is None:
            self.execute("DELETE FROM settings WHERE name = ?", (name,))
        else:
            self.execute("REPLACE INTO settings VALUES (?, ?)", (name, as_json(value)))

    def close(self) -> None:
        self.connection.close(force=True)
        if self._lock:
            self._lock.close()


@cache
def _cell_readers(kind: type) -> list[tuple[int, Callable[[Any], object]]]:
    """The places of the fields whose types SQLite lacks, each with what makes one from a cell."""
    hints = (get_args(h)[0] if isinstance(h, UnionType) else h for h in kind.__annotations__.values())
    types = (get_origin(hint) or hint for hint in hints)
    return [(place, _READERS[one]) for place, one in enumerate(types) if one in _READERS]


def _stored(cells: Iterable[Any]) -> list[Any]:
    return [as_json(cell) if isinstance(cell, list | dict) else cell for cell in cells]


def id_list(ids: Iterable[int | str]) -> str:
    """One parameter for any number of ids: `f"WHERE id {AMONG}"`."""
    return json.dumps(list(ids))


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def conditions(filters: Mapping[str, Any], known: Mapping[str, str]) -> tuple[str, list[Any]]:
    """A WHERE clause and its parameters, from a query's keyword filters. A filter that is None is left out.

    `known` gives a filter's SQL: a condition that a bool asserts or denies, one with a `?`, or a column.
    Any other filter is the column of its name. A column must equal the value, or be among the values.
    """
    parts, parameters = [], []
    for name, value in filters.items():
        sql = known.get(name, name)
        if isinstance(value, bool):
            parts.append(f"({sql})" if value else f"NOT ({sql})")
        elif value is not None:
            is_one = isinstance(value, str | int)
            parts.append(sql if "?" in sql else f"{sql} {'= ?' if is_one else AMONG}")
            parameters.append(value if is_one else id_list(value))
    return " AND ".join(parts) or "1", parameters


def explain(error: BaseException, path: Path) -> SoulError | None:
    """Put a storage failure into words that a person can act on."""
    if isinstance(error, apsw.FullError) or (
        isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    ):
        return SoulError("core.disk_full", path=path.parent)
    if isinstance(error, apsw.CorruptError | apsw.NotADBError):
        return SoulError("core.damaged", path=path)
    if isinstance(error, apsw.BusyError):
        return SoulError("core.busy")
    if isinstance(error, apsw.IOError | apsw.CantOpenError | apsw.ReadOnlyError):
        return SoulError("core.cannot_write", path=path, reason=error)
    if isinstance(error, OSError) and error.filename:
        return SoulError("core.file_error", path=error.filename, reason=error.strerror)
    return None
