"""Whole tables as plain rows, out of a store and into a new one."""

import base64
from collections.abc import Iterator
from typing import Any

import apsw

from soulkeep.store.database import Store
from soulkeep.store.migrate import migrations
from soulkeep.store.policies import JSON_COLUMNS


def rows_of(db: Store, table: str) -> Iterator[dict[str, Any]]:
    columns = db.column("SELECT name FROM pragma_table_info(?)", (table,))
    key = db.column("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", (table,))
    for row in db.execute(f"SELECT * FROM {table} ORDER BY {', '.join(key or ['rowid'])}"):
        yield dict(zip(columns, row, strict=True))


def fill(connection: apsw.Connection, version: int, tables: dict[str, list[dict[str, Any]]]) -> None:
    """Give an empty database the schema of that format and these rows. Raises if a row does not fit."""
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
