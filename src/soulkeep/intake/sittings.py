"""Splitting a chat into conversations, at resets and long silences."""

from dataclasses import dataclass
from itertools import count

from soulkeep.intake.staging import Row
from soulkeep.store import Store
from soulkeep.store.chats import IDLE_SECONDS


@dataclass(slots=True)
class _Sitting:
    id: int
    part: str
    started: int | None
    ended: int | None


class Sittings:
    """Places one chat's messages, which must come in time order."""

    def __init__(self, db: Store, chat_id: int, title: str, *, named: bool) -> None:
        self._db = db
        self._chat_id = chat_id
        self._title = title
        self._named = named
        self._current: _Sitting | None = None
        self._used: set[int] = set()

    def place(self, row: Row) -> int:
        sitting, instant = self._current, row.instant
        if (
            sitting is None
            or sitting.part != row.part
            or (instant is not None and sitting.ended is not None and instant > sitting.ended + IDLE_SECONDS)
        ):
            self._save()
            sitting = self._current = self._find(row) or self._open(row)
            self._used.add(sitting.id)
        if instant is not None:
            sitting.started = instant if sitting.started is None else min(sitting.started, instant)
            sitting.ended = instant if sitting.ended is None else max(sitting.ended, instant)
        return sitting.id

    def finish(self, *, chat_is_new: bool) -> None:
        """Call once the placed messages are stored. It joins sittings whose gap has been filled."""
        self._save()
        if chat_is_new or not self._used:
            return
        earlier: _Sitting | None = None
        for found in self._db.all(
            "SELECT id, part, started, ended FROM conversations WHERE chat_id = ? AND started IS NOT NULL"
            " ORDER BY part, started",
            (self._chat_id,),
        ):
            later = _Sitting(*found)
            if earlier and earlier.part == later.part and found[2] <= (earlier.ended or 0) + IDLE_SECONDS:
                earlier.ended = max(earlier.ended or 0, found[3])
                self._db.execute(
                    "UPDATE messages SET conversation_id = ? WHERE conversation_id = ?",
                    (earlier.id, later.id),
                )
                self._db.execute(
                    "UPDATE conversations SET ended = ? WHERE id = ?", (earlier.ended, earlier.id)
                )
                self._db.execute("DELETE FROM conversations WHERE id = ?", (later.id,))
            else:
                earlier = later

    def _find(self, row: Row) -> _Sitting | None:
        sql = "SELECT id, part, started, ended FROM conversations WHERE chat_id = ? AND part = ?"
        if row.instant is None:
            found = self._db.one(f"{sql} ORDER BY ended DESC LIMIT 1", (self._chat_id, row.part))
        else:
            found = self._db.one(
                f"{sql} AND ended >= ? ORDER BY ended LIMIT 1",
                (self._chat_id, row.part, row.instant - IDLE_SECONDS),
            )
            if found and found[2] > row.instant + IDLE_SECONDS:
                return None
        return _Sitting(*found) if found else None

    def _open(self, row: Row) -> _Sitting:
        self._db.execute(
            "INSERT INTO conversations (chat_id, name, part) VALUES (?, ?, ?)",
            (self._chat_id, self._title if self._named else self._distinct_name(row), row.part),
        )
        return _Sitting(self._db.last_id(), row.part, None, None)

    def _distinct_name(self, row: Row) -> str:
        name = f"{self._title} {row.day} {row.hour:02}:{row.time[14:16]}" if row.time else self._title
        taken = set(
            self._db.column("SELECT name FROM conversations WHERE name BETWEEN ?1 AND ?1 || ' )'", (name,))
        )
        numbered = (f"{name} ({number})" for number in count(len(taken) + 1))
        return next(free for free in numbered if free not in taken) if name in taken else name

    def _save(self) -> None:
        if sitting := self._current:
            self._db.execute(
                "UPDATE conversations SET started = ?, ended = ? WHERE id = ?",
                (sitting.started, sitting.ended, sitting.id),
            )
