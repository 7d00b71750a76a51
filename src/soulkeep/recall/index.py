"""Keeps the index level with the messages. Triggers take care of deleted ones."""

from datetime import date
from functools import partial

from soulkeep.home import Home
from soulkeep.store import Store, messages, progress, search_index
from soulkeep.store.messages import Message

STEP = "recall"
VERSION = 1  # raise it when the embeddings, the entry or the spelling of the index change


def update(home: Home, report: progress.Report = progress.no_report) -> None:
    db = home.db
    with home.as_owner():
        if progress.is_behind(db, STEP, VERSION) or search_index.has_stale(db):
            with db.scratch():
                _catch_up(db, report)


def _catch_up(db: Store, report: progress.Report) -> None:
    progress.catch_up(
        db, STEP, VERSION, partial(_add, db), reset=partial(search_index.clear, db), report=report
    )
    while search_index.has_stale(db):
        with db.transaction():
            _add(db, messages.by_numbers(db, search_index.take_stale(db, 4000)))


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
    search_index.add(
        db,
        ((number, packed[row * size : (row + 1) * size]) for row, number in enumerate(numbers)),
        [(message.number, message.text, lexicon.spaced(message.text)) for message in batch],
    )
