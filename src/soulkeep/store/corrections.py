"""Finding stored messages that were misread, or that are another source's copy, and putting them right."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from soulkeep.store import progress
from soulkeep.store.database import AMONG, Store, id_list
from soulkeep.store.messages import FROM


class Stored(NamedTuple):
    id: int
    instant: int | None
    text: str


def sources(db: Store) -> set[str]:
    return set(db.column("SELECT DISTINCT source FROM chats"))


def copies_near(
    db: Store, reader: str, key: str, unnamed: str, start: int, end: int
) -> list[tuple[str, Stored]]:
    """Each message of one chat, and each in this span whose chat's key starts with `unnamed`, by key."""
    sql = f"""
        SELECT key, m.id, m.instant, m.text FROM chats CROSS JOIN conversations c ON c.chat_id = chats.id
        CROSS JOIN messages m ON m.conversation_id = c.id WHERE source = ?1 AND key = ?2
        UNION
        SELECT key, m.id, m.instant, m.text {FROM}
        WHERE m.instant BETWEEN ?4 AND ?5 AND source = ?1 AND substr(key, 1, length(?3)) = ?3
    """
    return [(found, Stored(*row)) for found, *row in db.all(sql, (reader, key, unnamed, start, end))]


def messages_of(db: Store, chat_id: int, *, untimed: bool) -> list[Stored]:
    sql = """
        SELECT m.id, m.instant, m.text FROM conversations c JOIN messages m ON m.conversation_id = c.id
        WHERE c.chat_id = ? AND (NOT ? OR m.instant IS NULL) ORDER BY m.id
    """
    return [Stored(*row) for row in db.all(sql, (chat_id, untimed))]


def messages_between(db: Store, readers: Collection[str], start: int, end: int) -> list[Stored]:
    sql = f"SELECT m.id, m.instant, m.text {FROM} WHERE chats.source {AMONG} AND m.instant BETWEEN ? AND ?"
    return [Stored(*row) for row in db.all(sql, (id_list(readers), start, end))]


def sessions_stored(db: Store, readers: Collection[str]) -> dict[str, int]:
    """Each chat's key, with the instant of its last message."""
    sql = f"""
        SELECT key, max(ended) FROM chats JOIN conversations ON chat_id = chats.id
        WHERE source {AMONG} AND ended IS NOT NULL GROUP BY key
    """
    return dict(db.all(sql, (id_list(readers),)))


def checkpoints(db: Store, prefix: str) -> list[tuple[str, str]]:
    sql = "SELECT key, stamp FROM read_parts WHERE substr(key, 1, length(?1)) = ?1"
    return db.all(sql, (prefix,))


def fill_follows(db: Store, fingerprint: bytes, follows: str) -> None:
    """For a message that was stored before its reader kept refusals and interruptions."""
    sql = "UPDATE messages SET follows = ? WHERE fingerprint = ? AND follows IS NULL RETURNING id"
    if db.column(sql, (follows, fingerprint)):
        progress.restart(db)


def remove(db: Store, message_ids: Iterable[int]) -> int:
    """Unlike forgetting, this blocks nothing. Whatever was derived is worked out again."""
    sql = f"DELETE FROM messages WHERE id {AMONG} RETURNING conversation_id"
    sittings = db.column(sql, (id_list(message_ids),))
    if sittings:
        chats = db.column(
            f"DELETE FROM conversations WHERE id {AMONG} AND NOT EXISTS"
            " (SELECT 1 FROM messages WHERE conversation_id = conversations.id) RETURNING chat_id",
            (id_list(set(sittings)),),
        )
        db.execute(
            f"DELETE FROM chats WHERE id {AMONG} AND NOT EXISTS"
            " (SELECT 1 FROM conversations WHERE chat_id = chats.id)",
            (id_list(set(chats)),),
        )
        progress.restart(db)
    return len(sittings)
