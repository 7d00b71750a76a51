"""Marking messages as withheld from agents, or as holding no words of the owner's own."""

from collections.abc import Iterable

from soulkeep.store.database import AMONG, Store, id_list
from soulkeep.store.messages import ASSISTANT, Message


def mark(db: Store, numbers: Iterable[int], withheld: bool) -> None:
    db.executemany("UPDATE messages SET withheld = ? WHERE id = ?", [(withheld, n) for n in numbers])


def confirmed(db: Store) -> set[int]:
    """The messages whose sensitive claims the person has all confirmed."""
    sql = """SELECT message_id FROM claims CROSS JOIN evidence ON item = claims.id WHERE sensitive IS NOT NULL
        GROUP BY message_id HAVING min(decided AND status NOT IN ('pending', 'rejected'))"""
    return set(db.column(sql))


def refused_or_waiting(db: Store, topics: Iterable[str]) -> set[int]:
    """The messages behind a rejected claim on any sensitive topic, or a pending one on these topics."""
    sql = f"""SELECT message_id FROM claims CROSS JOIN evidence ON item = claims.id
        WHERE (status = 'rejected' AND sensitive NOT NULL) OR (status = 'pending' AND sensitive {AMONG})"""
    return set(db.column(sql, (id_list(topics),)))


def conversations_affected(db: Store, first: int, last: int) -> list[int]:
    """Those with a withheld message in this range."""
    sql = "SELECT DISTINCT conversation_id FROM messages WHERE withheld AND id BETWEEN ? AND ?"
    return db.column(sql, (first, last))


def turns(db: Store, conversation: int, first: int, last: int) -> list[tuple[int, bool, bool, str]]:
    """Each message's number, whether it is the assistant's, whether it is withheld, and its text."""
    sql = """SELECT id, speaker = ? AND NOT mine, withheld, text FROM messages
        WHERE conversation_id = ? AND +id BETWEEN ? AND ? ORDER BY id"""
    return db.all(sql, (ASSISTANT, conversation, first, last))


def follows_withheld(db: Store, reply: Message) -> bool:
    """Whether the last thing that a person said before the reply is withheld."""
    sql = """SELECT withheld FROM messages WHERE conversation_id = ? AND id < ? AND speaker != ?
        ORDER BY instant DESC, id DESC LIMIT 1"""
    return bool(db.value(sql, (reply.conversation_id, reply.number, ASSISTANT)))


def clear_own_words(db: Store, number: int) -> None:
    db.execute("UPDATE messages SET own_text = '' WHERE id = ?", (number,))


def clear_words_to_personas(db: Store, first: int, last: int) -> None:
    """For what was said to a persona through a host, where the agent left the mark off its reply."""
    if db.one("SELECT 1 FROM persona_turns"):
        db.execute(
            """UPDATE messages SET own_text = '' FROM persona_turns AS turn
               WHERE messages.id BETWEEN ? AND ? AND mine AND turn.said = messages.text
               AND abs(turn.instant - messages.instant) < 600""",
            (first, last),
        )
