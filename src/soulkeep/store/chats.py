"""Chats as the person sees and corrects them: the sources."""

import hashlib
from dataclasses import dataclass
from typing import Any

from soulkeep.store.database import Store
from soulkeep.store.evidence import stable_id
from soulkeep.store.messages import ASSISTANT
from soulkeep.store.views import SHARED

IN_CHAT = "conversation_id IN (SELECT id FROM conversations WHERE chat_id = ?)"

_HASHED = "#key:"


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


def hashed_key(key: str) -> str:
    """What a chat is known by once its key held something that was forgotten."""
    if key.startswith(_HASHED):
        return key
    return _HASHED + hashlib.blake2b(key.encode(errors="replace"), digest_size=12).hexdigest()


def source_id(reader: str, key: str) -> str:
    return stable_id("s", reader, hashed_key(key))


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


def message_numbers(db: Store, chat: int) -> list[int]:
    return db.column(f"SELECT id FROM messages WHERE {IN_CHAT}", (chat,))


def share(db: Store, chat: int, shared: bool) -> None:
    db.execute("UPDATE chats SET shared = ? WHERE id = ?", (shared, chat))


def mark_if_personal(db: Store, chat: int) -> None:
    """A chat is with an agent only while the owner is the one person in it."""
    db.execute(
        """UPDATE chats SET personal = source = 'text' OR (
                SELECT count(DISTINCT speaker) > 1
                    OR (kind != 'agent' AND coalesce(max(speaker != 'user'), 0))
                FROM conversations c CROSS JOIN messages ON conversation_id = c.id
                WHERE chat_id = ?1 AND speaker != ?2
            ) WHERE id = ?1 AND NOT personal""",
        (chat, ASSISTANT),
    )
