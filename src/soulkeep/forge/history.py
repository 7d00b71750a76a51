"""The person's recent messages to their agent, each read once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from soulkeep.keep import Keep
from soulkeep.store.database import Store, id_list
from soulkeep.store.messages import ASSISTANT

WINDOW = 10_000  # messages; a soul file should fit who the person is now

_VERSION, _VERSION_SETTING = 3, "forge.reading_version"
_OPENING, _CANNED_TIMES = 70, 3
_BATCH = 2000
_READ = 3000  # characters of a message

# Where nobody else speaks, the person is talking to an assistant, whatever the file's format.
WITH_AGENT = f"""(chats.kind = 'agent' OR NOT EXISTS (
    SELECT 1 FROM conversations k CROSS JOIN messages o ON o.conversation_id = k.id
    WHERE k.chat_id = chats.id AND NOT o.mine AND o.speaker != '{ASSISTANT}'))"""
_RECENT = f"""
    SELECT m.id FROM messages m
    WHERE m.mine AND (?2 OR NOT m.scripted) AND NOT m.withheld AND m.own_text IS NOT ''
      AND +m.conversation_id IN (
          SELECT id FROM conversations WHERE chat_id IN (SELECT id FROM chats WHERE {WITH_AGENT}))
    ORDER BY m.instant DESC, m.id DESC LIMIT ?1
"""
_GIVEN = "m.id IN (SELECT value FROM json_each(?))"


class Said(NamedTuple):
    number: int
    text: str
    conversation: int
    chat: int
    instant: int | None
    day: str | None
    hour: int | None
    host: str
    project: str | None
    follows: str | None
    stances: frozenset[str]
    correction: float


def recent(keep: Keep, window: int = WINDOW, *, scripted: bool = False) -> list[Said]:
    """Oldest first. Nothing withheld is among them. `scripted` takes print-mode prompts too."""
    return by_numbers(keep, keep.db.column(_RECENT, (window, scripted)))


def uncanned(history: Sequence[Said]) -> list[Said]:
    """An editor's button, or a script, writes the same long opening again and again. It is no preference."""
    openings = Counter(said.text[:_OPENING] for said in history if len(said.text) > _OPENING)
    return [said for said in history if openings[said.text[:_OPENING]] < _CANNED_TIMES]


def by_numbers(keep: Keep, wanted: Iterable[int]) -> list[Said]:
    db, numbers = keep.db, id_list(wanted)
    _observe(db, numbers)
    rows = db.execute(
        f"""SELECT m.id, substr(coalesce(m.own_text, m.text), 1, {_READ}), c.id, chats.id, m.instant,
                   m.day, m.hour, chats.source, chats.project, m.follows, stances, correction
            FROM messages m CROSS JOIN observations ON message_id = m.id
            CROSS JOIN conversations c ON c.id = m.conversation_id CROSS JOIN chats ON chats.id = c.chat_id
            WHERE {_GIVEN} ORDER BY m.instant, m.id""",
        (numbers,),
    )
    return [Said._make((*row[:-2], frozenset(row[-2].split()), row[-1])) for row in rows]


def showing(history: Iterable[Said], stance: str) -> list[Said]:
    return [said for said in history if stance in said.stances]


def _observe(db: Store, numbers: str) -> None:
    if db.get(_VERSION_SETTING) != _VERSION:
        with db.transaction():
            db.execute("DELETE FROM observations")
            db.set(_VERSION_SETTING, _VERSION)
    unread = db.all(
        f"""SELECT m.id, substr(coalesce(m.own_text, m.text), 1, {_READ}) FROM messages m
            WHERE {_GIVEN} AND NOT EXISTS (SELECT 1 FROM observations WHERE message_id = m.id)""",
        (numbers,),
    )
    for start in range(0, len(unread), _BATCH):
        from soulkeep.forge.reading.messages import read

        batch = unread[start : start + _BATCH]
        readings = read([text for _, text in batch])
        with db.transaction():
            db.executemany(
                "INSERT OR IGNORE INTO observations SELECT id, ?, ? FROM messages WHERE id = ?",
                (
                    (" ".join(sorted(reading.stances)), reading.correction, number)
                    for (number, _), reading in zip(batch, readings, strict=True)
                ),
            )
