"""Checks and repairs of the store as a whole."""

import apsw

from soulkeep.store.database import Store


def is_intact(db: Store) -> bool:
    return db.value("PRAGMA integrity_check(1)") == "ok" and not db.one("PRAGMA foreign_key_check")


def reindex(db: Store) -> None:
    db.execute("REINDEX")


def searchable_messages(db: Store) -> int:
    return int(db.value("SELECT count(*) FROM recall_entries"))


def passes_quick_check(db: Store) -> bool:
    return bool(db.value("PRAGMA quick_check") == "ok")


def data_version(db: Store) -> int:
    """A number that changes when another connection commits."""
    return int(db.value("PRAGMA data_version"))


def holds_anything(db: Store) -> bool:
    return any(db.one(f"SELECT 1 FROM {table}") for table in ("messages", "claims", "personas", "rate_days"))


def rewrite(db: Store) -> None:
    """Write the file afresh and empty its log."""
    db.execute("VACUUM")
    is_blocked = db.all("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]
    if is_blocked:
        raise apsw.BusyError


def continue_numbering(db: Store, other: Store) -> None:
    """Keep `db` from giving a message a number that the other store has given."""
    newest = other.value("SELECT seq FROM sqlite_sequence WHERE name = 'messages'") or 0
    db.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = 'messages'", (newest,))
