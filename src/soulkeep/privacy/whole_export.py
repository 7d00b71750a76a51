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
from soulkeep.home import Home
from soulkeep.privacy.backups import Files
from soulkeep.recall import index
from soulkeep.store import Store, dump, progress
from soulkeep.store.copies import CONFIG_ENTRY, scratch_file
from soulkeep.store.database import connect
from soulkeep.store.migrate import newest_version
from soulkeep.store.policies import TABLES, tables_in

FORMAT = "soulkeep-export"


def write_json(home: Home, target: Path) -> None:
    db = home.db
    head = {"format": FORMAT, "version": newest_version(), "config": home.config.raw}
    # One read transaction, so that the tables agree with each other.
    with scratch_file(target) as scratch, db.connection:
        with scratch.open("w", encoding="utf-8") as file:
            file.write(f'{_json(head)[:-1]}, "tables": {{')
            for position, table in enumerate(name for name in tables_in(db) if TABLES[name].exported):
                file.write(f'{"," if position else ""}\n"{table}": [')
                for count, row in enumerate(dump.rows_of(db, table)):
                    file.write(f"{',' if count else ''}\n{_json(row)}")
                file.write("]")
            file.write("}}\n")
        move_into_place(scratch, target)


def _json(value: Any) -> str:
    return json.dumps(
        value, ensure_ascii=False, default=lambda blob: {"base64": base64.b64encode(blob).decode()}
    )


@contextmanager
def loaded(home: Home, path: Path) -> Iterator[tuple[Store, Files]]:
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
    with scratch_file(home.store_path) as scratch:
        try:
            with closing(connect(scratch, home.page_key)) as connection, connection:
                dump.fill(connection, version, tables)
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
        with closing(Store(scratch, unlock=lambda: home.page_key or b"", alone=True)) as db:
            progress.restart(db, index.STEP)
            yield db, {CONFIG_ENTRY: _json(export.get("config") or {}).encode()}
