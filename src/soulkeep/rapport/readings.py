"""The `feelings` table: what each of the owner's messages expresses."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from soulkeep.keep import Keep
from soulkeep.language.feelings import CustomWords, Feeling, feel
from soulkeep.language.own_words import own_words
from soulkeep.rapport.second_opinion import Referee
from soulkeep.store import Store, progress
from soulkeep.store.database import Row, id_list
from soulkeep.store.messages import Message
from soulkeep.store.progress import Report, no_report

STEP = "feelings"
VERSION = 2  # raise it when the classifier changes
MOST_SETTLED_A_DAY = 40

_WITH_AGENT = """
    FROM messages m
    CROSS JOIN feelings f ON f.message_id = m.id
    CROSS JOIN conversations c ON c.id = m.conversation_id
    CROSS JOIN chats ON chats.id = c.chat_id
    WHERE m.mine AND chats.kind = 'agent'
"""
_BETWEEN = "m.day BETWEEN ? AND ?"
_FEELING = "f.kind, f.sentiment, f.intensity, f.intent, f.hostile, f.emotion"


def custom_words(keep: Keep) -> CustomWords:
    return {kind: keep.config[f"customWords.{kind}"] for kind in ("positive", "negative", "neutral", "task")}


def read_texts(keep: Keep, texts: Sequence[str], referee: Referee | None = None) -> list[Feeling]:
    """How these texts would be read as messages. Nothing is stored."""
    own = [own_words(text) for text in texts]
    feelings = feel(own, custom_words(keep))
    # A message that is all code, log or quotation is material for a task.
    material = Feeling("TASK", "neutral", 1, "task")
    feelings = [
        found if kept or not text else material
        for text, kept, found in zip(texts, own, feelings, strict=True)
    ]
    return [referee.settle(*pair) for pair in zip(own, feelings, strict=True)] if referee else feelings


def update(keep: Keep, report: Report = no_report) -> None:
    db, listed = keep.db, custom_words(keep)

    def classify(batch: list[Message]) -> None:
        feelings = feel([message.own_text for message in batch], listed)
        rows = (
            _row(message.number, feeling, False) for message, feeling in zip(batch, feelings, strict=True)
        )
        db.executemany("REPLACE INTO feelings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def clear() -> None:
        db.execute("DELETE FROM feelings")

    # Changing one's own words makes a new version, so every message is read again.
    version = zlib.crc32(json.dumps([VERSION, listed]).encode())
    where = "m.mine AND NOT m.scripted AND m.own_text IS NOT ''"
    progress.catch_up(db, STEP, version, classify, where=where, reset=clear, report=report)


def feelings_by_day(db: Store, first: str, last: str) -> dict[str, dict[int, Feeling]]:
    """What the owner expressed to an agent on each of those days, by message number."""
    return _by_day(db.execute(f"SELECT m.day, m.id, {_FEELING} {_WITH_AGENT} AND {_BETWEEN}", (first, last)))


def feelings_of(db: Store, numbers: Iterable[int]) -> dict[str, dict[int, Feeling]]:
    """The same for these messages."""
    among = "m.day NOT NULL AND m.id IN (SELECT value FROM json_each(?))"
    return _by_day(
        db.execute(f"SELECT m.day, m.id, {_FEELING} {_WITH_AGENT} AND {among}", (id_list(numbers),))
    )


def _by_day(rows: Iterable[Row]) -> dict[str, dict[int, Feeling]]:
    days: dict[str, dict[int, Feeling]] = defaultdict(dict)
    for day, number, *fields in rows:
        days[day][number] = Feeling(*fields)
    return days


def settle_mixed(keep: Keep, first: str, last: str) -> None:
    """Let the configured model settle those days' mixed messages, if the person has turned that on."""
    referee = Referee.of(keep)
    if referee is None:
        return
    rows = keep.db.all(
        f"""SELECT * FROM (
                SELECT row_number() OVER (PARTITION BY m.day ORDER BY m.id) AS place, f.settled,
                       m.id, coalesce(m.own_text, m.text), {_FEELING}
                {_WITH_AGENT} AND {_BETWEEN} AND f.kind = 'MIXED' AND NOT m.withheld
            ) WHERE place <= ? AND NOT settled""",
        (first, last, MOST_SETTLED_A_DAY),
    )
    for _, _, number, text, *fields in rows:
        settled = referee.settle(text, Feeling(*fields))
        if referee.has_given_up:
            return
        keep.db.execute(
            "UPDATE feelings SET (kind, sentiment, intensity, intent, hostile, emotion, settled)"
            " = (?2, ?3, ?4, ?5, ?6, ?7, ?8) WHERE message_id = ?1",
            _row(number, settled, True),
        )


def _row(number: int, feeling: Feeling, settled: bool) -> tuple[object, ...]:
    return (
        number,
        feeling.kind,
        feeling.sentiment,
        feeling.intensity,
        feeling.intent,
        feeling.hostile,
        feeling.emotion,
        settled,
    )
