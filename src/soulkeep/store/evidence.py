"""The link from anything with a printed id to the messages behind it."""

import hashlib
from collections.abc import Iterable

from soulkeep.store import messages
from soulkeep.store.database import Store
from soulkeep.store.messages import Message


def stable_id(prefix: str, *parts: str) -> str:
    """A short id that stays the same when derived data is rebuilt."""
    return prefix + hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=5).hexdigest()


def add(db: Store, item: str, numbers: Iterable[int]) -> None:
    # Through a SELECT, so that a message forgotten meanwhile by another process is passed over.
    db.executemany(
        "INSERT OR IGNORE INTO evidence SELECT ?, id FROM messages WHERE id = ?",
        ((item, number) for number in numbers),
    )


def replace(db: Store, item: str, numbers: Iterable[int]) -> None:
    remove(db, item)
    add(db, item, numbers)


def remove(db: Store, item: str) -> None:
    db.execute("DELETE FROM evidence WHERE item = ?", (item,))


def numbers_of(db: Store, item: str) -> list[int]:
    return db.column("SELECT message_id FROM evidence WHERE item = ? ORDER BY message_id", (item,))


def messages_of(db: Store, item: str, *, limit: int = -1) -> list[Message]:
    where = "m.id IN (SELECT message_id FROM evidence WHERE item = ?)"
    return list(messages.matching(db, where, (item,), limit=limit))


def is_known(db: Store, item: str) -> bool:
    """Whether any table has a row with this printed id."""
    tables = db.column(
        """SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
           WHERE t.type = 'table' AND c.name = 'id' AND c.type = 'TEXT'"""
    )
    return any(db.value(f'SELECT 1 FROM "{table}" WHERE id = ?', (item,)) for table in tables)
