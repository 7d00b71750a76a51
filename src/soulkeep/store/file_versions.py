"""Every state in which one of the person's files was seen."""

from typing import NamedTuple, TypedDict, Unpack

from soulkeep.jsonable import fields_of
from soulkeep.store.database import Store, conditions


class StoredVersion(NamedTuple):
    number: int
    file: str
    content: bytes | None
    tone_at: int | None
    made: str
    cause: str
    proposal: str | None
    replaces: int | None
    undone: bool


class Filters(TypedDict, total=False):
    id: int
    file: str
    cause: str
    imported: bool
    undoable: bool


_FILTERS = {"imported": "cause = 'imported'", "undoable": "cause IN ('accept', 'restore') AND NOT undone"}


def select(db: Store, **filters: Unpack[Filters]) -> list[StoredVersion]:
    """Oldest first. Imported backups come before all that was seen here."""
    where, parameters = conditions(filters, _FILTERS)
    sql = f"""SELECT * FROM file_versions WHERE {where}
              ORDER BY cause != 'imported', iif(cause = 'imported', made, ''), id"""
    return list(map(StoredVersion._make, db.execute(sql, parameters)))


def newest(db: Store, **filters: Unpack[Filters]) -> StoredVersion | None:
    where, parameters = conditions(filters, _FILTERS)
    row = db.one(f"SELECT * FROM file_versions WHERE {where} ORDER BY id DESC LIMIT 1", parameters)
    return StoredVersion._make(row) if row else None


def add(db: Store, version: StoredVersion) -> int:
    """Returns its number."""
    return db.put("file_versions", None, *version[1:])


def update(db: Store, version: StoredVersion) -> None:
    db.update("file_versions", version.number, **fields_of(version, "content", "tone_at", "undone"))


def files(db: Store, *, with_proposals: bool = False) -> list[str]:
    """The files that have a version, or if asked, a proposal."""
    others = " UNION SELECT file FROM proposals" if with_proposals else ""
    return db.column(f"SELECT DISTINCT file FROM file_versions{others}")


def remove_file(db: Store, file: str) -> None:
    """Its proposals go too."""
    for table in ("file_versions", "proposals"):
        db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
