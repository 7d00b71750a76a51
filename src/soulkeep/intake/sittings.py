"""Splitting a chat into conversations, at resets and long silences."""

from itertools import count

from soulkeep.intake.staging import Row
from soulkeep.store import Store, conversations
from soulkeep.store.chats import IDLE_SECONDS
from soulkeep.store.conversations import Span


class Sittings:
    """Places one chat's messages, which must come in time order."""

    def __init__(self, db: Store, chat_id: int, title: str, *, named: bool) -> None:
        self._db = db
        self._chat_id = chat_id
        self._title = title
        self._named = named
        self._current: Span | None = None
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
        earlier: Span | None = None
        for later in conversations.timed(self._db, self._chat_id):
            if (
                earlier
                and earlier.part == later.part
                and (later.started or 0) <= (earlier.ended or 0) + IDLE_SECONDS
            ):
                conversations.merge(self._db, earlier, later)
            else:
                earlier = later

    def _find(self, row: Row) -> Span | None:
        if row.instant is None:
            return conversations.latest(self._db, self._chat_id, row.part)
        found = conversations.first_ending_after(
            self._db, self._chat_id, row.part, row.instant - IDLE_SECONDS
        )
        return found if found and (found.started or 0) <= row.instant + IDLE_SECONDS else None

    def _open(self, row: Row) -> Span:
        name = self._title if self._named else self._distinct_name(row)
        return conversations.add(self._db, self._chat_id, name, row.part)

    def _distinct_name(self, row: Row) -> str:
        name = f"{self._title} {row.day} {row.hour:02}:{row.time[14:16]}" if row.time else self._title
        taken = conversations.names_like(self._db, name)
        numbered = (f"{name} ({number})" for number in count(len(taken) + 1))
        return next(free for free in numbered if free not in taken) if name in taken else name

    def _save(self) -> None:
        if self._current:
            conversations.save(self._db, self._current)
