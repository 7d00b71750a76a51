"""What the Forge read in the owner's messages to agents, and the insights that it drew from them."""

from collections.abc import Iterable
from typing import NamedTuple

from soulkeep.store import evidence
from soulkeep.store.database import AMONG, Store, id_list
from soulkeep.store.messages import ASSISTANT

_TEXT = "substr(coalesce(m.own_text, m.text), 1, 3000)"  # no more of a message is read
# Where nobody else speaks, the person is talking to an assistant, whatever the file's format.
_WITH_AGENT = f"""(chats.kind = 'agent' OR NOT EXISTS (
    SELECT 1 FROM conversations k CROSS JOIN messages o ON o.conversation_id = k.id
    WHERE k.chat_id = chats.id AND NOT o.mine AND o.speaker != '{ASSISTANT}'))"""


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


def latest_to_an_agent(db: Store, limit: int, *, scripted: bool) -> list[int]:
    """The numbers of the owner's latest messages to an agent that are not withheld."""
    sql = f"""SELECT m.id FROM messages m
        WHERE m.mine AND (?2 OR NOT m.scripted) AND NOT m.withheld AND m.own_text IS NOT ''
          AND +m.conversation_id IN (
              SELECT id FROM conversations WHERE chat_id IN (SELECT id FROM chats WHERE {_WITH_AGENT}))
        ORDER BY m.instant DESC, m.id DESC LIMIT ?1"""
    return db.column(sql, (limit, scripted))


def unread(db: Store, numbers: Iterable[int]) -> list[tuple[int, str]]:
    """The number and text of each of these messages that has no observation yet."""
    sql = f"""SELECT m.id, {_TEXT} FROM messages m
              WHERE m.id {AMONG} AND NOT EXISTS (SELECT 1 FROM observations WHERE message_id = m.id)"""
    return db.all(sql, (id_list(numbers),))


def add(db: Store, found: Iterable[tuple[int, Iterable[str], float]]) -> None:
    """Each is a message's number, its stances, and the chance that it is a correction."""
    sql = "INSERT OR IGNORE INTO observations SELECT id, ?, ? FROM messages WHERE id = ?"
    db.executemany(sql, ((" ".join(sorted(stances)), chance, number) for number, stances, chance in found))


def clear(db: Store) -> None:
    db.execute("DELETE FROM observations")


def of_messages(db: Store, numbers: Iterable[int]) -> list[Said]:
    """In time order."""
    sql = f"""SELECT m.id, {_TEXT}, c.id, chats.id, m.instant, m.day, m.hour, chats.source, chats.project,
                     m.follows, stances, correction
              FROM messages m CROSS JOIN observations ON message_id = m.id
              CROSS JOIN conversations c ON c.id = m.conversation_id CROSS JOIN chats ON chats.id = c.chat_id
              WHERE m.id {AMONG} ORDER BY m.instant, m.id"""
    rows = db.execute(sql, (id_list(numbers),))
    return [Said._make((*row[:-2], frozenset(row[-2].split()), row[-1])) for row in rows]


def replies(db: Store, conversations: Iterable[int], limit: int, characters: int) -> list[Said]:
    """The start of the assistant's latest turns in these conversations, oldest first."""
    sql = f"""SELECT id, substr(coalesce(own_text, text), 1, ?), conversation_id, instant, day
              FROM messages WHERE conversation_id {AMONG}
                AND speaker = ? AND NOT mine AND NOT withheld ORDER BY instant DESC, id DESC LIMIT ?"""
    rows = db.all(sql, (characters, id_list(conversations), ASSISTANT, limit))
    return [
        Said(number, text, conversation, 0, instant, day, None, "", None, None, frozenset(), 0)
        for number, text, conversation, instant, day in reversed(rows)
    ]


def reply_before(db: Store, said: Said) -> str:
    """The start of what someone else had last said in the conversation."""
    sql = """SELECT substr(text, 1, 3000) FROM messages WHERE conversation_id = ? AND id < ? AND NOT mine
             ORDER BY id DESC LIMIT 1"""
    return db.value(sql, (said.conversation, said.number)) or ""


def waits(db: Store, chats: Iterable[int], since: int) -> list[tuple[int, int]]:
    """Each message's number, and the seconds since the turn before it, if that was someone else's.

    In a chat that has only the owner's turns, any turn counts.
    """
    sql = f"""SELECT id, instant - lag(instant) OVER turns, lag(mine) OVER turns,
                     min(mine) OVER (PARTITION BY chat)
              FROM (SELECT m.id, m.instant, m.mine, c.chat_id AS chat
                    FROM conversations c CROSS JOIN messages m ON m.conversation_id = c.id
                    WHERE c.chat_id {AMONG} AND m.instant >= ?)
              WINDOW turns AS (PARTITION BY chat ORDER BY instant, id) ORDER BY instant, id"""
    rows = db.execute(sql, (id_list(chats), since))
    # A wait of nothing means that the file gave one time to a whole conversation.
    return [(number, wait) for number, wait, after_own, alone in rows if wait and (alone or not after_own)]


def replace_insights(db: Store, found: Iterable[tuple[str, str, str, str | None, Iterable[int]]]) -> None:
    """Each is an id, a signal, a text, the line of a file that it is about, and its evidence."""
    with db.transaction():
        db.execute("DELETE FROM evidence WHERE item IN (SELECT id FROM insights); DELETE FROM insights")
        for item, signal, text, line, numbers in found:
            db.execute("REPLACE INTO insights VALUES (?, ?, ?, ?)", (item, signal, text, line))
            evidence.add(db, item, numbers)
