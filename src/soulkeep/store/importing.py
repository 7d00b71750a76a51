"""Finding the stored chat that an import continues, and writing its messages."""

from collections.abc import Iterable, Sequence

from soulkeep.store.chats import hashed_key
from soulkeep.store.database import Row, Store
from soulkeep.store.messages import ASSISTANT

_OF_THE_CHAT = "FROM messages m JOIN conversations c ON c.id = m.conversation_id WHERE c.chat_id = ?"


def remove_chat(db: Store, number: int) -> None:
    db.execute("DELETE FROM chats WHERE id = ?", (number,))


def newest_chat(db: Store) -> int | None:
    number: int | None = db.value("SELECT max(id) FROM chats")
    return number


def chat_with_key(db: Store, reader: str, key: str) -> int | None:
    sql = "SELECT id FROM chats WHERE source = ? AND key IN (?, ?)"
    number: int | None = db.value(sql, (reader, key, hashed_key(key)))
    return number


def anonymous_chats_near(db: Store, reader: str, start: int, end: int, *, any_time: bool) -> list[int]:
    """Those that overlap the span, and those whose dates could be read two ways."""
    sql = """SELECT chats.id FROM chats CROSS JOIN conversations ON chat_id = chats.id
             WHERE anonymous AND source = ? GROUP BY chats.id
             HAVING date_order NOT NULL OR ? OR (min(started) <= ? AND max(ended) >= ?)"""
    return db.column(sql, (reader, any_time, end, start))


def chats_holding(db: Store, content: bytes, name: str) -> list[tuple[int, bool, bool]]:
    """Each chat that has this content, whether `name` sent it there, and whether anyone but the owner did."""
    sql = """SELECT c.chat_id, max(m.speaker = ?3), max(NOT m.mine)
             FROM messages m JOIN conversations c ON c.id = m.conversation_id
             WHERE m.fingerprint BETWEEN ?1 AND ?2 GROUP BY c.chat_id"""
    return db.all(sql, (content, content + b"\xff" * 16, name))


def count_between(db: Store, number: int, start: int, end: int) -> int:
    sql = f"SELECT count(*) {_OF_THE_CHAT} AND coalesce(m.instant, 0) BETWEEN ? AND ?"
    return int(db.value(sql, (number, start, end)))


def speakers_in(db: Store, number: int) -> set[str]:
    return set(db.column(f"SELECT DISTINCT m.speaker {_OF_THE_CHAT}", (number,)))


def untimed_fingerprints(db: Store, number: int) -> list[bytes]:
    return db.column(f"SELECT m.fingerprint {_OF_THE_CHAT} AND m.time IS NULL ORDER BY m.id", (number,))


def fingerprint_of(db: Store, message: int) -> bytes:
    return bytes(db.value("SELECT fingerprint FROM messages WHERE id = ?", (message,)))


def message_with(db: Store, fingerprint: bytes) -> tuple[int, int | None] | None:
    """Its number and instant."""
    return db.one("SELECT id, instant FROM messages WHERE fingerprint = ?", (fingerprint,))


def ownership(db: Store, fingerprints: Sequence[bytes]) -> dict[bytes, bool]:
    """For each of these that is stored, whether the message is the owner's."""
    sql = f"SELECT fingerprint, mine FROM messages WHERE fingerprint IN ({','.join('?' * len(fingerprints))})"
    return dict(db.all(sql, fingerprints))


def add_messages(db: Store, rows: Iterable[Row]) -> None:
    sql = """INSERT INTO messages (fingerprint, conversation_id, source_id, speaker, sender_id, mine,
                                   scripted, time, instant, day, hour, text, own_text, follows)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
    db.executemany(sql, rows)


def remove_message(db: Store, fingerprint: bytes) -> None:
    db.execute("DELETE FROM messages WHERE fingerprint = ?", (fingerprint,))


def make_mine(db: Store, fingerprint: bytes) -> None:
    db.execute("UPDATE messages SET mine = 1 WHERE fingerprint = ?", (fingerprint,))


def rename_sender(db: Store, number: int, sender: str, name: str) -> None:
    sql = """UPDATE messages SET speaker = ?1 WHERE sender_id = ?2 AND speaker != ?1
             AND conversation_id IN (SELECT id FROM conversations WHERE chat_id = ?3)"""
    db.execute(sql, (name, sender, number))


def set_scripted_mine(db: Store, mine: bool) -> int:
    """Returns how many prompts changed."""
    sql = "UPDATE messages SET mine = ?1 WHERE scripted AND mine != ?1 AND speaker != ?2 RETURNING id"
    return len(db.column(sql, (mine, ASSISTANT)))


def senders_to_agents(db: Store) -> list[tuple[str, str | None, int]]:
    """Each one's name, id and number of messages."""
    sql = """SELECT m.speaker, m.sender_id, count(*) FROM messages m
             JOIN conversations c ON c.id = m.conversation_id JOIN chats ON chats.id = c.chat_id
             WHERE chats.kind = 'agent' AND m.speaker != ? AND NOT m.scripted GROUP BY 1, 2"""
    return db.all(sql, (ASSISTANT,))
