"""What the encoder found in each sentence, kept so that it reads the sentence once."""

from collections.abc import Iterable

from soulkeep.store import messages
from soulkeep.store.database import AMONG, Store, id_list
from soulkeep.store.messages import Message

Key = tuple[int, int]  # a message's number, and a checksum of the sentence as the encoder saw it


def stored(db: Store, numbers: Iterable[int]) -> dict[Key, str]:
    sql = f"SELECT * FROM annotations WHERE message_id {AMONG}"
    return {(number, checksum): found for number, checksum, found in db.execute(sql, (id_list(numbers),))}


def add(db: Store, found: dict[Key, str]) -> None:
    sql = "INSERT OR IGNORE INTO annotations SELECT id, ?2, ?3 FROM messages WHERE id = ?1"
    db.executemany(sql, [(*key, text) for key, text in found.items()])


def turns_before(db: Store, batch: Iterable[Message], count: int) -> dict[int, list[Message]]:
    """For each message, the `count` that came before it in its conversation, the oldest first."""
    spans: dict[int, list[int]] = {}
    for message in sorted(batch, key=lambda message: message.number):
        spans.setdefault(message.conversation_id, [message.number, 0])[1] = message.number
    found = {}
    for conversation, (first, last) in spans.items():
        where, place = "m.conversation_id = ? AND +m.id < ?", (conversation, first)
        turns = list(messages.matching(db, where, place, order="time_reversed", limit=count))[::-1]
        where = "+m.conversation_id = ? AND m.id BETWEEN ? AND ?"
        for message in messages.matching(db, where, (conversation, first, last), order="number"):
            found[message.number], turns = turns, [*turns, message][-count:]
    return found
