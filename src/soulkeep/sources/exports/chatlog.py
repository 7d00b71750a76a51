"""WeChat, from the chatlog tool: JSON, CSV or text."""

import re
from collections.abc import Iterator

from soulkeep.sources import Chat, Dropped, Message, Problem, Record, Source
from soulkeep.sources.cleaning import clean, dropped, pattern
from soulkeep.sources.exports.wechat_table import REASONS
from soulkeep.sources.jsonstream import Json, documents, is_true, string
from soulkeep.sources.lines import blocks, opening_lines
from soulkeep.sources.records import ME
from soulkeep.sources.tables import Table, find_table, whole_number
from soulkeep.sources.times import stamped

TITLE = "WeChat (chatlog)"
PRIORITY = 24

_COLUMNS = {"time", "sendername", "sender", "talkername", "talker", "content"}
_HEADER = re.compile(
    r"(?:(?P<name>[^>].{0,80}?)\((?P<id>[\w@.-]+)\)|(?P<bare>[\w@.-]+))"
    r" (?:\[(?:(?P<room_name>.{1,80})\()?(?P<room>[\w@.-]+)\)?\] )?"
    r"(?P<stamp>(?P<year>\d{4}-)?(?:\d\d-\d\d )?\d\d:\d\d:\d\d)\s*"
)
_REPLY = ("49", "57")


def recognises(source: Source) -> bool:
    return _is_json(source) or _table(source) is not None or _is_text(source)


def read(source: Source) -> Iterator[Record]:
    chats: dict[str, Chat] = {}
    if _is_json(source):
        return (_json_record(source, chats, row) for row in documents(source))
    table = _table(source)
    return _read_table(source, chats, table) if table else _read_text(source, chats)


def _chat(chats: dict[str, Chat], talker: str, title: str) -> Chat:
    return chats.setdefault(talker, Chat(talker or None, title or talker or TITLE))


def _is_json(source: Source) -> bool:
    return source.has_keys("talker", "isSelf", "sender", "type")


def _json_record(source: Source, chats: dict[str, Chat], row: Json) -> Record:
    kind = whole_number(row.get("type"))
    if kind != "1" and (kind, whole_number(row.get("subType"))) != _REPLY:
        return Dropped(REASONS.get(kind, "media"))
    talker, mine = string(row.get("talker")), is_true(row.get("isSelf"))
    chat, sender = _chat(chats, talker, string(row.get("talkerName"))), string(row.get("sender"))
    speaker = string(row.get("senderName")) or (
        ME if mine else chat.title if sender in ("", talker) else sender
    )
    message = Message(chat, speaker, string(row.get("content")), sender_id=sender or None, mine=mine)
    return stamped(source, message, row.get("time"))


def _table(source: Source) -> Table | None:
    return find_table(source, lambda names: set(names) >= _COLUMNS)


def _read_table(source: Source, chats: dict[str, Chat], table: Table) -> Iterator[Record]:
    calendar = table.calendar(source, "time")
    for row in table.named_rows(source):
        chat, sender = _chat(chats, row["talker"].strip(), row["talkername"].strip()), row["sender"].strip()
        mine = True if not sender else None  # some versions of WeChat record no sender for the owner
        message = Message(
            chat, row["sendername"].strip() or sender or ME, row["content"], None, None, sender or None, mine
        )
        yield stamped(source, _typed(message), row["time"], calendar)


def _is_text(source: Source) -> bool:
    headers = filter(None, map(_HEADER.fullmatch, source.head_lines))
    return any(map(_HEADER.fullmatch, opening_lines(source))) and any(
        pattern("chatlog", "sender").fullmatch(found["id"] or found["bare"]) for found in headers
    )


def _read_text(source: Source, chats: dict[str, Chat]) -> Iterator[Record]:
    lacks_years = False
    for _, found, body in blocks(source.lines(), _HEADER.fullmatch):
        chat = _chat(chats, found["room"] or "", found["room_name"] or found["room"] or source.stem)
        sender = found["id"] or found["bare"]
        mine = bool(pattern("chatlog", "me").fullmatch(sender))
        message = Message(
            chat, found["name"] or sender, "\n".join(body), None, None, None if mine else sender, mine
        )
        lacks_years |= not found["year"]
        yield stamped(source, _typed(message), found["stamp"] if found["year"] else None)
    if lacks_years:
        yield Problem(source.error("no_year"))


def _typed(message: Message) -> Record:
    if pattern("chatlog", "system").fullmatch(message.sender_id or ""):
        return Dropped("system")
    message.text = clean(pattern("chatlog", "quote").sub("", message.text))
    return dropped("chatlog", message.text) or dropped("weflow", message.text) or message
