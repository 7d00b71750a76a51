"""Chats as the person sees and corrects them: the sources."""

import hashlib
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from soulkeep import clock
from soulkeep.store import progress, rates
from soulkeep.store.database import AMONG, Store, conditions, id_list
from soulkeep.store.evidence import stable_id
from soulkeep.store.messages import ASSISTANT
from soulkeep.store.views import SHARED

IN_CHAT = "conversation_id IN (SELECT id FROM conversations WHERE chat_id = ?)"

IDLE_SECONDS = 3 * 3600  # a longer silence ends a conversation
_HASHED = "#key:"


class Chat(NamedTuple):
    number: int
    source: str  # the reader
    key: str
    kind: str
    project: str | None
    origin: str | None
    anonymous: bool  # its file gave it no key
    peer: str | None
    title: str
    personal: bool = False
    shared: bool | None = None
    me: list[str] | None = None  # None if nobody has said who the owner is in it
    date_order: str | None = None


@dataclass(frozen=True)
class Source:
    number: int  # the row in `chats`
    id: str
    title: str
    format: str
    personal: bool
    shared: bool
    origin: str | None
    date_order: str | None
    me: str | None
    messages: int
    first_day: str | None
    last_day: str | None

    def to_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name not in ("number", "personal")}
        return {**fields, "kind": "personal" if self.personal else "agent"}


class Speaker(NamedTuple):
    chat: int
    format: str
    name: str
    id: str | None
    mine: bool


class File(NamedTuple):
    """A file that a chat was read from."""

    chat: int
    path: str
    started: int | None
    ended: int | None


def hashed_key(key: str) -> str:
    """What a chat is known by once its key held something that was forgotten."""
    if key.startswith(_HASHED):
        return key
    return _HASHED + hashlib.blake2b(key.encode(errors="replace"), digest_size=12).hexdigest()


def source_id(reader: str, key: str) -> str:
    return stable_id("s", reader, hashed_key(key))


def select(db: Store, **columns: object) -> list[Chat]:
    where, parameters = conditions(columns, {})
    return db.records(Chat, f"SELECT * FROM chats WHERE {where}", parameters)


def get(db: Store, chat: int) -> Chat:
    return select(db, id=chat)[0]


def add(db: Store, new: Chat) -> int:
    return db.put("chats", None, *new[1:], verb="INSERT")


def update(db: Store, chat: int, **columns: object) -> None:
    db.update("chats", chat, **columns)


def sources(db: Store, number: int | None = None) -> list[Source]:
    """Every source, or the one in that row. The latest comes last."""
    rows = db.all(
        f"""SELECT chats.id, key, title, source, personal, {SHARED}, origin, date_order,
                   max(iif(mine, speaker, NULL)), count(*), min(day), max(day)
            FROM chats CROSS JOIN conversations c ON c.chat_id = chats.id
            CROSS JOIN messages m ON m.conversation_id = c.id
            WHERE ?1 ISNULL OR chats.id = ?1 GROUP BY chats.id ORDER BY max(instant), chats.id""",
        (number,),
    )
    return [
        Source(row, source_id(reader, key), title or reader, reader, bool(personal), bool(shared), *rest)
        for row, key, title, reader, personal, shared, *rest in rows
    ]


def by_id(db: Store, printed_id: str) -> Source | None:
    for number, reader, key in db.all("SELECT id, source, key FROM chats"):
        if source_id(reader, key) == printed_id:
            return next(iter(sources(db, number)), None)
    return None


def mark_if_personal(db: Store, chat: int) -> None:
    """Mark the chat as one between people, if anyone but the owner and the assistant speaks in it."""
    db.execute(
        """UPDATE chats SET personal = source = 'text' OR (
                SELECT count(DISTINCT speaker) > 1
                    OR (kind != 'agent' AND coalesce(max(speaker != 'user'), 0))
                FROM conversations c CROSS JOIN messages ON conversation_id = c.id
                WHERE chat_id = ?1 AND speaker != ?2
            ) WHERE id = ?1 AND NOT personal""",
        (chat, ASSISTANT),
    )


def speakers(db: Store, chat: int | None = None) -> list[Speaker]:
    """The people in each chat, or in one. Prompts that a script sent are nobody's."""
    return db.records(
        Speaker,
        """SELECT chats.id, source, speaker, sender_id, max(mine) FROM chats
           CROSS JOIN conversations c ON c.chat_id = chats.id
           CROSS JOIN messages m ON m.conversation_id = c.id
           WHERE (?1 ISNULL OR chats.id = ?1) AND speaker != ?2 AND NOT scripted GROUP BY 1, 3, 4""",
        (chat, ASSISTANT),
    )


def spoken_by(db: Store, people: Iterable[Speaker]) -> set[int]:
    sql = f"SELECT id FROM messages WHERE {IN_CHAT} AND speaker = ? AND sender_id IS ? AND NOT scripted"
    return {number for person in people for number in db.column(sql, (person.chat, person.name, person.id))}


def of_conversations(db: Store, name: str | None = None) -> dict[int, int]:
    """Each conversation, or each of that name, with its chat."""
    sql = "SELECT id, chat_id FROM conversations WHERE ?1 ISNULL OR name = ?1 COLLATE NOCASE"
    return dict(db.all(sql, (name,)))


def files(db: Store) -> list[File]:
    return [File(*row) for row in db.all("SELECT * FROM chat_files")]


def add_file(db: Store, file: File) -> None:
    db.execute(
        """INSERT INTO chat_files VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
           SET started = min(started, excluded.started), ended = max(ended, excluded.ended)""",
        file,
    )


def message_numbers(db: Store, chat: int, started: int | None = None, ended: int | None = None) -> list[int]:
    """All in a chat, or those in a span and those with no time."""
    sql = f"SELECT id FROM messages WHERE {IN_CHAT} AND coalesce(instant BETWEEN ? AND ?, 1)"
    return db.column(sql, (chat, started, ended))


def set_mine(db: Store, numbers: Iterable[int], mine: bool) -> dict[int, str | None]:
    """Make these messages the owner's, or not. Returns the day of each that changed."""
    sql = f"UPDATE messages SET mine = ?1 WHERE mine != ?1 AND id {AMONG} RETURNING id, day"
    return dict(db.all(sql, (mine, id_list(numbers))))


def swapped(instant: int) -> int:
    """The instant with its day and month changed over."""
    moment = clock.EPOCH + timedelta(seconds=instant)
    return (clock.day_and_month_swapped(moment) - clock.EPOCH) // timedelta(seconds=1)


def redate(db: Store, chat: int, order: str) -> None:
    """Read the dates of a chat, which its file left open, under this order."""
    if get(db, chat).date_order in (None, order):
        return
    days, sitting, last = set(), None, None
    rows = db.all(
        f"SELECT id, instant, time, day, conversation_id FROM messages WHERE {IN_CHAT} AND time NOT NULL",
        (chat,),
    )
    for number, instant, time, day, conversation in sorted(rows, key=lambda row: (swapped(row[1]), row[0])):
        moved = timedelta(seconds=swapped(instant) - instant)
        new_day = (datetime.fromisoformat(day) + moved).date().isoformat()
        new_time = (datetime.fromisoformat(time) + moved).isoformat("T", "seconds")
        if last is None or swapped(instant) > last + IDLE_SECONDS:
            name, part = db.all("SELECT name, part FROM conversations WHERE id = ?", (conversation,))[0]
            name = re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d(?= \(\d+\)$|$)", f"{new_day} {new_time[11:16]}", name)
            sql = "INSERT INTO conversations (chat_id, name, part, started) VALUES (?, ?, ?, ?)"
            sitting = db.insert(sql, (chat, name, part, swapped(instant)))
        last = swapped(instant)
        db.execute("UPDATE conversations SET ended = ? WHERE id = ?", (last, sitting))
        db.update("messages", number, conversation_id=sitting, instant=last, time=new_time, day=new_day)
        days |= {day, new_day}
    db.execute(
        "DELETE FROM conversations WHERE chat_id = ? AND id NOT IN (SELECT conversation_id FROM messages)",
        (chat,),
    )
    db.execute("UPDATE chat_files SET started = NULL, ended = NULL WHERE chat_id = ?", (chat,))
    update(db, chat, date_order=order)
    rates.mark_stale(db, days)
    progress.restart(db)


def lines(db: Store, chat: int, start: int, end: int, limit: int = -1) -> list[tuple[int, int, str, str]]:
    """The number, instant, text and speaker of a chat's messages in a span, in order."""
    sql = f"""SELECT id, instant, text, speaker FROM messages WHERE {IN_CHAT} AND +instant BETWEEN ? AND ?
              ORDER BY +instant, id LIMIT ?"""
    return db.all(sql, (chat, start, end, limit))


def mark_files_unread(db: Store) -> None:
    """The next import reads every file again, changed or not."""
    db.execute("DELETE FROM read_files")


def personal_conversations(db: Store, among: Collection[int]) -> set[int]:
    """Those that are between people, and not with an agent."""
    sql = f"""SELECT c.id FROM conversations c CROSS JOIN chats ON chats.id = c.chat_id
        WHERE chats.personal AND c.id {AMONG}"""
    return set(db.column(sql, (id_list(among),)))
