"""Which messages are in which packet of a study. Through the agent's view, hidden ones are in none."""

from collections.abc import Iterable

from soulkeep.store import messages
from soulkeep.store.database import AMONG, Store, id_list
from soulkeep.store.messages import Message

_READABLE = f"m.mine AND NOT m.withheld AND {messages.HAS_OWN_WORDS}"
_UNWEIGHED = f"{_READABLE} AND m.id NOT IN (SELECT message_id FROM studied)"


def unweighed(db: Store, limit: int) -> list[Message]:
    """The owner's messages that no study has placed or passed over yet, the newest first."""
    return list(messages.matching(db, _UNWEIGHED, order="time_reversed", limit=limit))


def count_unweighed(db: Store) -> int:
    return int(db.value(f"SELECT count(*) FROM messages m WHERE {_UNWEIGHED}"))


def has_unread(db: Store) -> bool:
    return bool(db.one(f"SELECT 1 FROM messages m WHERE {_UNWEIGHED}") or open_packets(db))


def place(db: Store, numbers: Iterable[int], *, in_a_packet: bool = True) -> None:
    """Put the messages in a new packet after all the others, or in none. They leave any that they were in."""
    packet = db.value("SELECT coalesce(max(packet), 0) + 1 FROM studied") if in_a_packet else None
    sql = f"REPLACE INTO studied SELECT id, ?, 0 FROM messages WHERE id {AMONG}"
    db.execute(sql, (packet, id_list(numbers)))


def open_packets(db: Store) -> list[int]:
    return db.column(
        f"""SELECT DISTINCT packet FROM studied CROSS JOIN messages m ON m.id = message_id
            WHERE packet NOT NULL AND NOT answered AND {_READABLE} ORDER BY packet"""
    )


def messages_in(db: Store, packet: int) -> list[Message]:
    """Those that are still to be answered for, in time order."""
    listed = "m.id IN (SELECT message_id FROM studied WHERE packet = ? AND NOT answered)"
    return list(messages.matching(db, f"{listed} AND {_READABLE}", (packet,)))


def mark_answered(db: Store, numbers: Iterable[int]) -> None:
    db.execute(f"UPDATE studied SET answered = 1 WHERE message_id {AMONG}", (id_list(numbers),))


def turn_before(db: Store, message: Message) -> Message | None:
    """What someone else had just said, unless it is withheld."""
    where = "m.conversation_id = ?1 AND (m.instant < ?2 OR (m.instant IS ?2 AND m.id < ?3))"
    place = (message.conversation_id, message.instant, message.number)
    before = next(messages.matching(db, where, place, order="time_reversed", limit=1), None)
    return before if before and before.speaker != message.speaker and not before.withheld else None
