"""The complete JSON form: every table that is not rebuilt from the others. docs/moving.md describes it."""

import base64
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import apsw

from soulkeep.errors import SoulError
from soulkeep.files import move_into_place
from soulkeep.keep import Keep
from soulkeep.recall import index
from soulkeep.safety.backups import Files
from soulkeep.store import Store, progress
from soulkeep.store.copies import CONFIG_ENTRY, scratch_file
from soulkeep.store.database import connect
from soulkeep.store.migrate import migrations, newest_version
from soulkeep.store.policies import JSON_COLUMNS, TABLES, tables_in

FORMAT = "soulkeep-export"


def write_json(keep: Keep, target: Path) -> None:
    db = keep.db
    head = {"format": FORMAT, "version": db.value("PRAGMA user_version"), "config": keep.config.raw}
    # One read transaction, so that the tables agree with each other.
    with scratch_file(target) as scratch, db.connection:
        with scratch.open("w", encoding="utf-8") as file:
            file.write(f'{_json(head)[:-1]}, "tables": {{')
            for position, table in enumerate(name for name in tables_in(db) if TABLES[name].exported):
                file.write(f'{"," if position else ""}\n"{table}": [')
                columns = db.column("SELECT name FROM pragma_table_info(?)", (table,))
                key = db.column("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", (table,))
                rows = db.execute(f"SELECT * FROM {table} ORDER BY {', '.join(key or ['rowid'])}")
                for count, row in enumerate(rows):
                    file.write(f"{',' if count else ''}\n{_json(dict(zip(columns, row, strict=True)))}")
                file.write("]")
            file.write("}}\n")
        move_into_place(scratch, target)


def _json(value: Any) -> str:
    return json.dumps(
        value, ensure_ascii=False, default=lambda blob: {"base64": base64.b64encode(blob).decode()}
    )


@contextmanager
def loaded(keep: Keep, path: Path) -> Iterator[tuple[Store, Files]]:
    """A scratch store that holds the export, brought up to date, and under the live key if there is one."""
    try:
        export = json.loads(path.read_bytes())
        version, tables = export["version"], export["tables"]
        if export["format"] != FORMAT or not isinstance(version, int) or version < 1:
            raise ValueError(FORMAT)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise SoulError("safety.bad_backup", path=path) from None
    if version > newest_version():
        raise SoulError("core.newer_store", path=path, found=version, known=newest_version())
    with scratch_file(keep.store_path) as scratch:
        try:
            with closing(connect(scratch, keep.page_key)) as connection, connection:
                _fill(connection, version, tables)
        except (
            apsw.ConstraintError,
            apsw.SQLError,
            apsw.MismatchError,
            ValueError,
            TypeError,
            KeyError,
            AttributeError,
            OverflowError,
        ):
            raise SoulError("safety.bad_backup", path=path) from None
        with closing(Store(scratch, unlock=lambda: keep.page_key or b"", alone=True)) as db:
            progress.restart(db, index.STEP)
            yield db, {CONFIG_ENTRY: _json(export.get("config") or {}).encode()}


def _fill(connection: apsw.Connection, version: int, tables: dict[str, list[dict[str, Any]]]) -> None:
    for number, migration in migrations():
        if number <= version:
            connection.execute(migration.read_text(encoding="utf-8")).fetchall()
    connection.pragma("user_version", version)
    for table, rows in tables.items():
        # Only names that the schema itself gives ever reach the SQL.
        columns = [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        if not columns or not table.isidentifier():
            raise ValueError(table)
        connection.executemany(
            f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})",
            ([_cell(row[column]) for column in columns] for row in rows),
        )
        _check_cells(connection, table)
    if connection.execute("PRAGMA foreign_key_check").fetchall():
        raise ValueError(tables.keys())


def _check_cells(connection: apsw.Connection, table: str) -> None:
    """SQLite takes any value in any column, and a wrong one would only fail once the store is replaced."""
    for column, kind in connection.execute(
        "SELECT name, lower(type) FROM pragma_table_info(?)", (table,)
    ).fetchall():
        wrong = f"typeof({column}) NOT IN ('null', '{kind}')"
        if shape := JSON_COLUMNS.get(f"{table}.{column}"):
            misshapen = f"NOT json_valid({column}, 2) OR json_type({column}) NOT GLOB '{shape}'"
            wrong += f" OR {column} NOT NULL AND ({misshapen})"
        if connection.execute(f"SELECT 1 FROM {table} WHERE {wrong} LIMIT 1").fetchall():
            raise ValueError(column)


def _cell(value: Any) -> Any:
    return base64.b64decode(value["base64"]) if isinstance(value, dict) else value
