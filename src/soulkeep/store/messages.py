"""Reading messages."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from soulkeep.store.database import Parameters, Store, id_list

ASSISTANT = "assistant"


class Message(NamedTuple):
    """One thing that someone said."""

    number: int  # the row in the store
    source_id: str | None
    conversation: str
    speaker: str
    mine: bool
    time: str | None
    text: str
    own_text: str  # less code, logs, quotations and pasted text
    conversation_id: int
    instant: int | None
    day: str | None
    hour: int | None
    withheld: bool
    project: str | None = None  # the folder that the agent was working in
    follows: str | None = None  # "refusal" or "interruption", if the person had just stopped their agent

    @property
    def id(self) -> str:
        return message_id(self.number)

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "source_id": self.source_id,
            "conversation": self.conversation,
            "speaker": self.speaker,
            "mine": bool(self.mine),
            "time": self.time,
            "text": self.text,
            "project": self.project,
            "follows": self.follows,
        }


# Conditions may name the message as `m`, its conversation as `c` and its chat as `chats`.
_SELECT = """
    SELECT m.id, m.source_id, c.name, m.speaker, m.mine, m.time, m.text, coalesce(m.own_text, m.text),
           m.conversation_id, m.instant, m.day, m.hour, m.withheld, chats.project, m.follows
    FROM messages m
    CROSS JOIN conversations c ON c.id = m.conversation_id
    CROSS JOIN chats ON chats.id = c.chat_id
"""
IN_TIME_ORDER = "m.instant, m.id"


def message_id(number: int) -> str:
    return f"m{number}"


def message_number(printed_id: str) -> int | None:
    digits = printed_id[1:]
    is_message = printed_id[:1] == "m" and digits.isascii() and digits.isdigit() and len(digits) < 19
    return int(digits) if is_message else None


def select(
    db: Store,
    where: str = "1",
    parameters: Parameters = (),
    *,
    order: str = IN_TIME_ORDER,
    limit: int = -1,
) -> Iterator[Message]:
    """Messages that meet an SQL condition. `where` and `order` are code, never a user's text."""
    sql = f"{_SELECT} WHERE {where} ORDER BY {order} LIMIT {int(limit)}"
    return map(Message._make, db.execute(sql, parameters))


def by_numbers(db: Store, numbers: Iterable[int]) -> list[Message]:
    """Those of the messages that exist, in the order given."""
    wanted = list(numbers)
    rows = select(db, "m.id IN (SELECT value FROM json_each(?))", (id_list(wanted),), order="m.id")
    found = {message.number: message for message in rows}
    return [found[number] for number in wanted if number in found]


def said_elsewhere(db: Store, texts: Iterable[str], numbers: Iterable[int]) -> set[str]:
    """Those of the texts that a person also said in a message outside `numbers`."""
    sql = """SELECT text FROM messages WHERE text IN (SELECT value FROM json_each(?))
             AND id NOT IN (SELECT value FROM json_each(?)) AND speaker != ?"""
    return set(db.column(sql, (id_list(texts), id_list(numbers), ASSISTANT)))


def fingerprints(db: Store, numbers: Collection[int] | None = None) -> set[bytes]:
    """Of these messages, or of all."""
    rows = db.execute("SELECT id, fingerprint FROM messages")
    return {fingerprint for number, fingerprint in rows if numbers is None or number in numbers}


def with_fingerprints(db: Store, wanted: Collection[bytes]) -> set[int]:
    return {number for number, mark in db.execute("SELECT id, fingerprint FROM messages") if mark in wanted}


def listed(db: Store, *, only_mine: bool = False, last: int | None = None) -> Iterator[Message]:
    """In time order. With `last`, only the newest."""
    where = "m.mine" if only_mine else "1"
    if last is None:
        return select(db, where)
    return reversed(list(select(db, where, order="m.instant DESC, m.id DESC", limit=last)))


def count(db: Store, *, only_mine: bool = False) -> int:
    return int(db.value("SELECT count(*) FROM messages" + " WHERE mine" * only_mine))


def count_mine_after(db: Store, number: int) -> int:
    return int(db.value("SELECT count(*) FROM messages WHERE id > ? AND +mine", (number,)))


def latest_texts(db: Store, limit: int) -> set[str]:
    return set(db.column("SELECT text FROM messages ORDER BY id DESC LIMIT ?", (limit,)))


def withheld_numbers(db: Store) -> set[int]:
    return set(db.column("SELECT id FROM messages WHERE withheld"))
