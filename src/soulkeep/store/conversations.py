"""The conversations into which a chat is split."""

from dataclasses import dataclass

from soulkeep.store.database import Store

_SPANS = "SELECT id, part, started, ended FROM conversations WHERE chat_id = ?"


@dataclass(slots=True)
class Span:
    """A conversation, with the instants of its first and last message."""

    id: int
    part: str
    started: int | None
    ended: int | None


def add(db: Store, chat: int, name: str, part: str) -> Span:
    sql = "INSERT INTO conversations (chat_id, name, part) VALUES (?, ?, ?)"
    return Span(db.insert(sql, (chat, name, part)), part, None, None)


def save(db: Store, span: Span) -> None:
    db.update("conversations", span.id, started=span.started, ended=span.ended)


def merge(db: Store, earlier: Span, later: Span) -> None:
    """The earlier conversation takes the later one's messages, and its end."""
    earlier.ended = max(earlier.ended or 0, later.ended or 0)
    db.execute("UPDATE messages SET conversation_id = ? WHERE conversation_id = ?", (earlier.id, later.id))
    save(db, earlier)
    db.execute("DELETE FROM conversations WHERE id = ?", (later.id,))


def timed(db: Store, chat: int) -> list[Span]:
    return [Span(*row) for row in db.all(f"{_SPANS} AND started IS NOT NULL ORDER BY part, started", (chat,))]


def latest(db: Store, chat: int, part: str) -> Span | None:
    row = db.one(f"{_SPANS} AND part = ? ORDER BY ended DESC LIMIT 1", (chat, part))
    return Span(*row) if row else None


def first_ending_after(db: Store, chat: int, part: str, instant: int) -> Span | None:
    row = db.one(f"{_SPANS} AND part = ? AND ended >= ? ORDER BY ended LIMIT 1", (chat, part, instant))
    return Span(*row) if row else None


def names_like(db: Store, name: str) -> set[str]:
    """The name itself and its numbered forms, where they are taken."""
    return set(db.column("SELECT name FROM conversations WHERE name BETWEEN ?1 AND ?1 || ' )'", (name,)))


def time_span(db: Store, chat: int) -> tuple[int, int]:
    """A chat's first and last instant, which are 0 if it has no times."""
    first, last = db.all("SELECT min(started), max(ended) FROM conversations WHERE chat_id = ?", (chat,))[0]
    return first or 0, last or 0


def any_in(db: Store, chat: int) -> bool:
    return db.one("SELECT 1 FROM conversations WHERE chat_id = ?", (chat,)) is not None


def has_others(db: Store, conversation: int) -> bool:
    """Whether anyone but the owner speaks in it."""
    return (
        db.one("SELECT 1 FROM messages WHERE conversation_id = ? AND NOT mine", (conversation,)) is not None
    )


def count_after(db: Store, conversation: int) -> tuple[int, int | None]:
    """How many have been added since, and the newest of them."""
    return db.all("SELECT count(*), max(id) FROM conversations WHERE id > ?", (conversation,))[0]
