"""How far each analyser has read, so that it sees every message once."""

from collections.abc import Callable

from soulkeep.store import messages
from soulkeep.store.database import Store
from soulkeep.store.messages import Message

# Told what is being done, how much of it is finished, and how much there is.
Report = Callable[[str, int, int], None]

_ALLOWED = "archive.allowed_up_to"


def no_report(step: str, done: int, total: int) -> None:
    """For callers that show no progress."""


def position(db: Store, step: str, version: int) -> int:
    """The last message that this version of the step has read. A new version starts again from 0."""
    found = db.value("SELECT last_message FROM progress WHERE step = ? AND version = ?", (step, version))
    return int(found or 0)


def advance(db: Store, step: str, version: int, last_message: int) -> None:
    db.execute("REPLACE INTO progress VALUES (?, ?, ?)", (step, version, last_message))


def newest_message(db: Store) -> int:
    return int(db.value("SELECT max(id) FROM messages") or 0)


def allow_extraction(db: Store) -> None:
    """Let facts be read from every message so far. Only a learn that extracts calls this."""
    if allowed_up_to(db) < newest_message(db):
        with db.transaction():
            db.set(_ALLOWED, newest_message(db))


def allowed_up_to(db: Store) -> int:
    """The last message that facts may be read from."""
    return min(int(db.get(_ALLOWED, 0)), newest_message(db))


def is_behind(db: Store, step: str, version: int) -> bool:
    return position(db, step, version) < newest_message(db)


def restart(db: Store, steps: str = "*") -> None:
    """Make the steps that fit the glob read everything again. Steps must cope with seeing a message twice."""
    db.execute("DELETE FROM progress WHERE step GLOB ?", (steps,))


def catch_up(
    db: Store,
    step: str,
    version: int,
    handle: Callable[[list[Message]], None],
    *,
    own_words_of: str | None = None,
    reset: Callable[[], None] | None = None,
    report: Report = no_report,
    batch_size: int = 4000,
    up_to: int | None = None,
) -> int:
    """Give `handle` the unread messages, or only one subject's own, and return how many there were.

    Each batch is one transaction with the step's position, so a kill or a second process repeats
    nothing. `reset` clears the step's old output before it reads from the start.
    """
    assert not db.for_agent, "the step would pass over the hidden messages for good"
    first, handled = position(db, step, version), 0
    last = newest_message(db) if up_to is None else up_to
    while position(db, step, version) < last:
        with db.transaction():
            start = position(db, step, version)
            if start >= last:
                break
            if start == 0 and reset:
                reset()
            end = min(start + batch_size, last)
            batch = list(
                messages.select(db, after=start, up_to=end, own_words_of=own_words_of, order="number")
            )
            if batch:
                handle(batch)
            advance(db, step, version, end)
        handled += len(batch)
        report(step, end - first, last - first)
    return handled
