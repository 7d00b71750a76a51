"""Checks and repairs of the store as a whole."""

from soulkeep.store.database import Store


def is_intact(db: Store) -> bool:
    return db.value("PRAGMA integrity_check(1)") == "ok" and not db.one("PRAGMA foreign_key_check")


def format_version(db: Store) -> int:
    return int(db.value("PRAGMA user_version"))


def reindex(db: Store) -> None:
    db.execute("REINDEX")


def searchable_messages(db: Store) -> int:
    return int(db.value("SELECT count(*) FROM recall_entries"))


def has_relic_chats(db: Store) -> bool:
    return db.one("SELECT 1 FROM persona_sources") is not None
