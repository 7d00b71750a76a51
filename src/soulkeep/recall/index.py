"""Keeps the index level with the messages. Triggers take care of deleted ones."""

from datetime import date
from functools import partial

from soulkeep.keep import Keep
from soulkeep.store import Store, messages, progress
from soulkeep.store.messages import Message

STEP = "recall"
VERSION = 1  # raise it when the embeddings, the entry or the spelling of the index change


def update(keep: Keep, report: progress.Report = progress.no_report) -> None:
    db = keep.db
    with keep.as_owner():
        if progress.is_behind(db, STEP, VERSION) or db.one("SELECT 1 FROM recall_stale"):
            with db.scratch():
                _catch_up(db, report)


def _catch_up(db: Store, report: progress.Report) -> None:
    progress.catch_up(db, STEP, VERSION, partial(_add, db), reset=partial(_clear, db), report=report)
    while db.one("SELECT 1 FROM recall_stale"):
        with db.transaction():
            stale = db.column("SELECT message_id FROM recall_stale ORDER BY message_id LIMIT 4000")
            _add(db, messages.by_numbers(db, stale))
            db.execute("DELETE FROM recall_stale WHERE message_id <= ?", (max(stale, default=0),))


def scrub(db: Store) -> None:
    """Write the word index afresh, after forgetting.

    A deleted word leaves the index at once, but if it headed a page, its first letters stay in FTS5's
    directory of pages until this is done.
    """
    db.execute("INSERT INTO recall_words (recall_words) VALUES ('rebuild')")


def _clear(db: Store) -> None:
    db.execute(
        "INSERT INTO recall_words (recall_words) VALUES ('delete-all');"
        "DELETE FROM recall_entries; DELETE FROM recall_spaced; DELETE FROM recall_stale;"
        "UPDATE recall_edition SET edition = random()"
    )


def _add(db: Store, batch: list[Message]) -> None:
    # Imported late, so that a run with nothing new does not load numpy.
    from soulkeep.recall import corpus, lexicon

    entries = corpus.entries_of(
        [message.text for message in batch],
        [date.fromisoformat(message.day) if message.day else None for message in batch],
    )
    numbers = [message.number for message in batch]
    entries["number"] = numbers
    entries["conversation"] = [message.conversation_id for message in batch]
    entries["instant"] = [message.instant or 0 for message in batch]
    entries["speaker"] = [corpus.speaker_key(message.speaker) for message in batch]
    entries["flags"][[bool(message.mine) for message in batch]] |= corpus.MINE
    packed, size = entries.tobytes(), corpus.ENTRY.itemsize
    texts = [lexicon.spaced(message.text) for message in batch]
    db.executemany(
        "INSERT INTO recall_entries VALUES (?, ?)",
        ((number, packed[row * size : (row + 1) * size]) for row, number in enumerate(numbers)),
    )
    db.executemany(
        "INSERT INTO recall_spaced VALUES (?, ?)",
        ((message.number, text) for message, text in zip(batch, texts, strict=True) if text != message.text),
    )
    db.executemany("INSERT INTO recall_words (rowid, text) VALUES (?, ?)", zip(numbers, texts, strict=True))
    db.execute("UPDATE recall_edition SET edition = random()")
