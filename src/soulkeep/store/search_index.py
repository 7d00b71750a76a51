"""The search index: FTS5 over the words, and one packed entry for each message."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import apsw

from soulkeep.store.database import Store, id_list

_ADD_WORDS = "INSERT INTO recall_words (rowid, text) VALUES (?, ?)"
_NEW_EDITION = "UPDATE recall_edition SET edition = random()"


def add(db: Store, entries: Iterable[tuple[int, bytes]], texts: Sequence[tuple[int, str, str]]) -> None:
    """`texts` has each message's number, its text, and that text as it is spaced for the tokenizer."""
    db.executemany("INSERT INTO recall_entries VALUES (?, ?)", entries)
    changed = ((number, spaced) for number, text, spaced in texts if spaced != text)
    db.executemany("INSERT INTO recall_spaced VALUES (?, ?)", changed)
    db.executemany(_ADD_WORDS, ((number, spaced) for number, _, spaced in texts))
    db.execute(_NEW_EDITION)


def clear(db: Store) -> None:
    db.execute(
        "INSERT INTO recall_words (recall_words) VALUES ('delete-all');"
        f"DELETE FROM recall_entries; DELETE FROM recall_spaced; DELETE FROM recall_stale; {_NEW_EDITION}"
    )


def scrub(db: Store) -> None:
    """Write the word index afresh, after forgetting.

    A deleted word leaves the index at once, but if it headed a page, its first letters stay in FTS5's
    directory of pages until this is done.
    """
    db.execute("INSERT INTO recall_words (recall_words) VALUES ('rebuild')")


def has_stale(db: Store) -> bool:
    """Whether any message has changed since it was indexed."""
    return db.one("SELECT 1 FROM recall_stale") is not None


def take_stale(db: Store, limit: int) -> list[int]:
    """The first such messages, which the caller indexes in the same transaction."""
    stale = db.column("SELECT message_id FROM recall_stale ORDER BY message_id LIMIT ?", (limit,))
    db.execute("DELETE FROM recall_stale WHERE message_id <= ?", (max(stale, default=0),))
    return stale


def edition(db: Store) -> int:
    """A number that changes whenever the index does."""
    return int(db.value("SELECT edition FROM recall_edition"))


def last_message(db: Store) -> int:
    return int(db.value("SELECT max(message_id) FROM recall_entries") or 0)


def packed_entries(db: Store, after: int, up_to: int) -> bytes:
    sql = """SELECT CAST(coalesce(group_concat(entry, ''), '') AS BLOB) FROM recall_entries
             WHERE message_id > ? AND message_id <= ?"""
    packed: bytes = db.value(sql, (after, up_to))
    return packed


@contextmanager
def page_cache(db: Store, size: int) -> Iterator[None]:
    usual = db.value("PRAGMA cache_size")
    db.execute(f"PRAGMA cache_size = {size}")
    try:
        yield
    finally:
        db.execute(f"PRAGMA cache_size = {usual}")


def in_memory(texts: Iterable[str], tokenizer: str) -> apsw.Connection:
    """A word index of its own for these texts, which are numbered from 0."""
    connection = apsw.Connection(":memory:")
    connection.execute(
        f"""CREATE VIRTUAL TABLE recall_words USING fts5 (text, content = '', tokenize = "{tokenizer}")"""
    )
    with connection:
        connection.executemany(_ADD_WORDS, enumerate(texts))
    return connection


# The next three give message numbers with commas between, which numpy reads faster than rows.


def matching(connection: apsw.Connection, expression: str) -> str | None:
    sql = "SELECT group_concat(rowid) FROM recall_words WHERE recall_words MATCH ?"
    numbers: str | None = connection.execute(sql, (expression,)).get
    return numbers


def sent_by(db: Store, sender_id: str) -> str | None:
    numbers: str | None = db.value("SELECT group_concat(id) FROM messages WHERE sender_id = ?", (sender_id,))
    return numbers


def in_chats(db: Store, chats: Iterable[int] | None, source: str | None) -> str | None:
    numbers: str | None = db.value(
        """SELECT group_concat(m.id) FROM chats CROSS JOIN conversations c ON c.chat_id = chats.id
           CROSS JOIN messages m ON m.conversation_id = c.id
           WHERE (?1 IS NULL OR chats.id IN (SELECT value FROM json_each(?1)))
             AND (?2 IS NULL OR chats.source = ?2)""",
        (None if chats is None else id_list(chats), source),
    )
    return numbers
