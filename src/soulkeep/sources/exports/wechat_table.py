"""WeChat as CSV, from WeChatMsg (MemoTrace): the older layout and the newer."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from soulkeep.sources import Chat, Dropped, Message, Problem, Question, Record, Source
from soulkeep.sources.cleaning import pattern
from soulkeep.sources.tables import Table, find_table, whole_number
from soulkeep.sources.times import Calendar, date_in
from soulkeep.words import table as word_table

TITLE = "WeChat"
PRIORITY = 30

_OLDER = {"type", "issender", "strcontent"}
REASONS = {"34": "voice", "48": "location", "50": "call", "10000": "system", "10002": "system"}

Row = dict[str, str]


def recognises(source: Source) -> bool:
    return _table(source) is not None


def read(source: Source) -> Iterator[Record]:
    table = _table(source)
    assert table
    names, is_older = table.names, set(table.names) >= _OLDER
    local_time = "strtime" if is_older else _newer_columns()[3]

    def rows() -> Iterator[tuple[int, Row]]:
        return ((line, dict(zip(names, cells, strict=False))) for line, cells in table.rows(source))

    calendar = Calendar(source, lambda: (date_in(row.get(local_time, "")) for _, row in rows()))
    unnamed = _ask_names(source) if is_older and not {"remark", "nickname"} & set(names) else ("", "")
    chats: dict[str, Chat] = {}
    for line, row in rows():
        chat = chats.setdefault(row.get("talkerid", ""), Chat(title=source.stem))
        if is_older and not (_number(row, "type") and _number(row, "issender")):
            yield Problem(source.error("bad_code", line=line))
            continue
        record = _older(chat, row, unnamed) if is_older else _newer(chat, row)
        if isinstance(record, Message):
            try:
                record.time = _epoch(calendar, row) or calendar.moment(row.get(local_time))
            except ValueError:
                record = Problem(source.error("bad_time", line=line, value=row.get(local_time)))
        yield record


def _older(chat: Chat, row: Row, unnamed: tuple[str, str]) -> Record:
    kind = _number(row, "type")
    if kind != "1":
        is_reply = kind == "49" and _number(row, "subtype") == "57"
        return Dropped("lost_reply" if is_reply else REASONS.get(kind, "media"))
    mine = _number(row, "issender") == "1"
    sender = row.get("sender", "").strip()
    speaker = row.get("remark", "").strip() or row.get("nickname", "").strip() or unnamed[not mine] or sender
    text = row.get("strcontent", "")
    return Message(
        chat, speaker or chat.title, text, None, _number(row, "localid") or None, sender or None, mine
    )


def _newer(chat: Chat, row: Row) -> Record:
    words, columns = word_table("any", "notices")["wechat"], _newer_columns()
    kind, speaker, _, text = (row.get(column, "") for column in columns[1:])
    if kind.strip() == words["reply_type"]:
        text = pattern("wechat", "quote").split(text, 1)[0]
    elif kind.strip() != words["text_type"]:
        return Dropped({words["voice_type"]: "voice", words["system_type"]: "system"}.get(kind, "media"))
    return Message(chat, speaker, text, None, _number(row, columns[0]) or None)


def _number(row: Row, column: str) -> str:
    return whole_number(row.get(column))


def _epoch(calendar: Calendar, row: Row) -> datetime | None:
    if "strtime" not in row:
        return calendar.moment(row.get("createtime"))
    with suppress(ValueError):
        return calendar.moment(row.get("createtime"))
    return None


def _ask_names(source: Source) -> tuple[str, str]:
    """The earliest files say which rows are the owner's, and name nobody."""
    hints = source.hints
    own = [name for name in (*hints.me, *hints.known) if not name.isdigit()]
    names = [*own[:1], *hints.speakers] if own else hints.ask_names(Question("names", source.name, ()))
    return names[0], next(iter(names[1:]), source.stem.removesuffix("_utf8"))


def _newer_columns() -> list[str]:
    return list(word_table("any", "notices")["wechat"]["header"])


def _table(source: Source) -> Table | None:
    return find_table(source, lambda names: set(names) >= _OLDER or set(names) >= set(_newer_columns()))
