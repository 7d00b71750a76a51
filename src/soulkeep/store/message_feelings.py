"""What each of the owner's messages expresses."""

from collections import defaultdict
from collections.abc import Iterable

from soulkeep.nlp.feelings import Feeling
from soulkeep.store.database import AMONG, Row, Store, conditions, id_list

_COLUMNS = "f.kind, f.sentiment, f.intensity, f.intent, f.hostile, f.emotion"
_TO_AN_AGENT = """FROM messages m CROSS JOIN feelings f ON f.message_id = m.id
    CROSS JOIN conversations c ON c.id = m.conversation_id CROSS JOIN chats ON chats.id = c.chat_id
    WHERE m.mine AND chats.kind = 'agent'"""


def add(db: Store, found: Iterable[tuple[int, Feeling]]) -> None:
    db.executemany("REPLACE INTO feelings VALUES (?, ?, ?, ?, ?, ?, ?, 0)", (_row(*pair) for pair in found))


def settle(db: Store, number: int, feeling: Feeling) -> None:
    """Put a language model's reading in the place of the classifier's."""
    sql = """UPDATE feelings SET (kind, sentiment, intensity, intent, hostile, emotion, settled)
             = (?2, ?3, ?4, ?5, ?6, ?7, 1) WHERE message_id = ?1"""
    db.execute(sql, _row(number, feeling))


def clear(db: Store) -> None:
    db.execute("DELETE FROM feelings")


def by_day(
    db: Store, *, first: str | None = None, last: str | None = None, numbers: Iterable[int] | None = None
) -> dict[str, dict[int, Feeling]]:
    """What the owner expressed to an agent on those days, or in those messages, by day and number."""
    where, parameters = conditions({"m.day >= ?": first, "m.day <= ?": last, "m.id": numbers}, {})
    sql = f"SELECT m.day, m.id, {_COLUMNS} {_TO_AN_AGENT} AND +m.day NOT NULL AND {where}"
    days: dict[str, dict[int, Feeling]] = defaultdict(dict)
    for row in db.execute(sql, parameters):
        days[row[0]][row[1]] = Feeling(*row[2:])
    return days


def unsettled(db: Store, first: str, last: str, most_a_day: int) -> list[tuple[int, str, Feeling]]:
    """The number, text and reading of each day's first mixed messages, less those already settled."""
    sql = f"""SELECT * FROM (
            SELECT row_number() OVER (PARTITION BY m.day ORDER BY m.id) AS place, f.settled,
                   m.id, coalesce(m.own_text, m.text), {_COLUMNS}
            {_TO_AN_AGENT} AND m.day BETWEEN ? AND ? AND f.kind = 'MIXED' AND NOT m.withheld
        ) WHERE place <= ? AND NOT settled"""
    return [(row[2], row[3], Feeling(*row[4:])) for row in db.all(sql, (first, last, most_a_day))]


def tones(db: Store, numbers: Iterable[int]) -> list[tuple[int, str, str]]:
    """Each message's number, kind and sentiment."""
    sql = f"SELECT message_id, kind, sentiment FROM feelings WHERE message_id {AMONG}"
    return db.all(sql, (id_list(numbers),))


def _row(number: int, found: Feeling) -> Row:
    return number, found.kind, found.sentiment, found.intensity, found.intent, found.hostile, found.emotion
