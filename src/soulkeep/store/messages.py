"""Queries over the stored messages."""

from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

from soulkeep.jsonable import fields_of
from soulkeep.store.database import AMONG, Parameters, Store, conditions, id_list

ASSISTANT = "assistant"
OWNER = "owner"  # the subject of the user's own portrait


class Message(NamedTuple):
    """One thing that someone said."""

    number: int  # the row in the store
    source_id: str | None
    conversation: str
    speaker: str
    mine: bool
    time: str | None
    text: str
    own_text: str  # less code, logs, quotations and pasted text
    conversation_id: int
    instant: int | None
    day: str | None
    hour: int | None
    withheld: bool
    project: str | None = None  # the folder that the agent was working in
    follows: str | None = None  # "refusal" or "interruption", if the person had just stopped their agent

    @property
    def id(self) -> str:
        return message_id(self.number)

    def to_json(self) -> dict[str, Any]:
        names = ("id", "source_id", "conversation", "speaker", "mine", "time", "text", "project", "follows")
        return fields_of(self, *names) | {"mine": bool(self.mine)}


class Filters(TypedDict, total=False):
    """Which messages a query takes. They must meet every filter that is given."""

    mine: bool | None
    withheld: bool
    scripted: bool
    speaker: str
    own_words_of: str | None  # OWNER, or a Relic's id: what they wrote themselves, and no script sent
    numbers: Iterable[int] | None
    conversations: Iterable[int]
    after: int  # a message's number
    up_to: int
    since: str | None  # a day
    until: str | None
    containing: str  # in lower case


Order = Literal["time", "time_reversed", "number", "number_reversed"]

HAS_OWN_WORDS = "NOT m.scripted AND m.own_text IS NOT ''"
FROM = """FROM messages m CROSS JOIN conversations c ON c.id = m.conversation_id
    CROSS JOIN chats ON chats.id = c.chat_id"""
_COLUMNS = """m.id, m.source_id, c.name, m.speaker, m.mine, m.time, m.text, coalesce(m.own_text, m.text),
    m.conversation_id, m.instant, m.day, m.hour, m.withheld, chats.project, m.follows"""
_ORDERS: dict[Order, str] = {
    "time": "m.instant, m.id",
    "time_reversed": "m.instant DESC, m.id DESC",
    "number": "m.id",
    "number_reversed": "m.id DESC",
}
_FILTERS = {
    "mine": "m.mine",
    "withheld": "m.withheld",
    "scripted": "m.scripted",
    "speaker": "m.speaker",
    "owners_words": f"m.mine AND {HAS_OWN_WORDS}",
    # One person may go by different names in different chats.
    "own_words_of": f"""chats.id || ' ' || m.speaker IN (
        SELECT chat_id || ' ' || speaker FROM persona_sources WHERE persona = ?) AND {HAS_OWN_WORDS}""",
    "numbers": "m.id",
    "conversations": "c.id",
    "after": "m.id > ?",
    "up_to": "m.id <= ?",
    "since": "m.day >= ?",
    "until": "m.day <= ?",
    "containing": "instr(lower(m.text), ?)",
}


def message_id(number: int) -> str:
    return f"m{number}"


def message_number(printed_id: str) -> int | None:
    digits = printed_id[1:]
    is_message = printed_id[:1] == "m" and digits.isascii() and digits.isdigit() and len(digits) < 19
    return int(digits) if is_message else None


def select(
    db: Store, *, order: Order = "time", limit: int = -1, **filters: Unpack[Filters]
) -> Iterator[Message]:
    return matching(db, *_where(filters), order=order, limit=limit)


def latest_words(db: Store, subject: str, limit: int) -> list[Message]:
    """What the owner or a Relic wrote themselves and is not withheld, the newest first."""
    return list(select(db, own_words_of=subject, withheld=False, order="number_reversed", limit=limit))


def matching(
    db: Store, where: str, parameters: Parameters = (), *, order: Order = "time", limit: int = -1
) -> Iterator[Message]:
    """For the store's own modules: the messages that meet an SQL condition over the tables of `FROM`."""
    sql = f"SELECT {_COLUMNS} {FROM} WHERE {where} ORDER BY {_ORDERS[order]} LIMIT {int(limit)}"
    return map(Message._make, db.execute(sql, parameters))


def select_numbers(db: Store, **filters: Unpack[Filters]) -> list[int]:
    """In time order."""
    where, parameters = _where(filters)
    return db.column(f"SELECT m.id {FROM} WHERE {where} ORDER BY {_ORDERS['time']}", parameters)


def count(db: Store, *, mine: bool | None = None, after: int | None = None) -> int:
    where, parameters = conditions({"mine": mine, "after": after}, _FILTERS)
    return int(db.value(f"SELECT count(*) FROM messages m WHERE {where}", parameters))


def count_up_to(db: Store, most: int, **filters: Unpack[Filters]) -> int:
    where, parameters = _where(filters)
    return int(db.value(f"SELECT count(*) FROM (SELECT 1 {FROM} WHERE {where} LIMIT ?)", (*parameters, most)))


def _where(filters: Filters) -> tuple[str, list[Any]]:
    if filters.get("own_words_of") == OWNER:
        return conditions({**filters, "own_words_of": None, "owners_words": True}, _FILTERS)
    return conditions(filters, _FILTERS)


def by_numbers(db: Store, numbers: Iterable[int]) -> list[Message]:
    """Those of the messages that exist, in the order given."""
    wanted = list(numbers)
    found = {message.number: message for message in select(db, numbers=wanted, order="number")}
    return [found[number] for number in wanted if number in found]


def said_elsewhere(db: Store, texts: Iterable[str], numbers: Iterable[int]) -> set[str]:
    """Those of the texts that a person also said in a message outside `numbers`."""
    sql = f"SELECT text FROM messages WHERE text {AMONG} AND id NOT {AMONG} AND speaker != ?"
    return set(db.column(sql, (id_list(texts), id_list(numbers), ASSISTANT)))


def fingerprints(db: Store, numbers: Collection[int] | None = None) -> set[bytes]:
    """Of these messages, or of all."""
    rows = db.execute("SELECT id, fingerprint FROM messages")
    return {fingerprint for number, fingerprint in rows if numbers is None or number in numbers}


def with_fingerprints(db: Store, wanted: Collection[bytes]) -> set[int]:
    return {number for number, mark in db.execute("SELECT id, fingerprint FROM messages") if mark in wanted}


def speaker_names(db: Store, numbers: Iterable[int] | None = None) -> list[str]:
    """Who sent these messages, or any message, the busiest first."""
    where, parameters = conditions({"id": numbers}, {})
    return db.column(f"SELECT speaker FROM messages WHERE {where} GROUP BY 1 ORDER BY -count(*)", parameters)


def origins(db: Store, numbers: Iterable[int]) -> list[str]:
    """The paths that the chats of these messages were read from."""
    sql = f"SELECT DISTINCT origin {FROM} WHERE m.id {AMONG} AND origin NOT NULL"
    return db.column(sql, (id_list(numbers),))


def replies_to(db: Store, number: int) -> list[int]:
    """What the assistant said straight after a message."""
    sql = """SELECT id, speaker FROM messages
        WHERE conversation_id = (SELECT conversation_id FROM messages WHERE id = ?1)
          AND id > ?1 AND id < ?1 + 200 ORDER BY id"""
    return [later for later, _ in takewhile(lambda row: row[1] == ASSISTANT, db.all(sql, (number,)))]


def expired(db: Store, oldest_day: str) -> set[int]:
    """Those from before the day, unless a claim that the person confirmed cites them."""
    sql = """SELECT id FROM messages WHERE day < ? AND id NOT IN (SELECT message_id FROM claims
        CROSS JOIN evidence ON item = claims.id WHERE decided AND status = 'active')"""
    return set(db.column(sql, (oldest_day,)))
