"""WeChat, from WeFlow: JSON, CSV or text."""

from collections.abc import Iterator

from soulkeep.sources import Chat, Dropped, Message, Record, Source
from soulkeep.sources.cleaning import clean, dropped, pattern
from soulkeep.sources.exports.headed import entries, header, is_spaced
from soulkeep.sources.jsonstream import Json, fields_of, is_true, mapping, rows_under, sequence, string
from soulkeep.sources.lines import opening_lines
from soulkeep.sources.records import ME
from soulkeep.sources.tables import Table, find_table, whole_number
from soulkeep.sources.times import stamped
from soulkeep.words import table as word_table

TITLE = "WeChat (WeFlow)"
PRIORITY = 24

_COLUMNS = {"typename", "issender", "talker", "msg", "createtime"}
_CSV_REASONS = {"voice": "voice", "location": "location"}


def recognises(source: Source) -> bool:
    return _is_json(source) or _table(source) is not None or _is_text(source)


def read(source: Source) -> Iterator[Record]:
    if _is_json(source):
        return _read_json(source)
    table = _table(source)
    return _read_table(source, table) if table else _read_text(source)


def without_quotation(message: Message) -> Message:
    """A reply ends with the message that it answers."""
    if message.text.rstrip().endswith("]") and (found := pattern("weflow", "quote").search(message.text)):
        message.uncut, message.text = message.text, message.text[: found.start()]
    return message


def _typed(message: Message) -> Record:
    """For layouts in which only the text shows what kind of message it is."""
    return dropped("weflow", clean(without_quotation(message).text)) or message


def _is_json(source: Source) -> bool:
    return not source.has_keys("chatlab") and (
        source.has_keys("weflow", "session") or source.has_keys("messages", "createTime", "isSend")
    )


def _read_json(source: Source) -> Iterator[Record]:
    about = fields_of(source, "session", *(["senders"] if source.has_keys("senderID") else []))
    session = mapping(about.get("session"))
    chat = Chat(string(session.get("wxid")) or None, string(session.get("displayName")) or source.stem)
    senders = {
        string(sender.get("senderID")): sender for sender in map(mapping, sequence(about.get("senders")))
    }
    for row in rows_under(source, "messages"):
        yield _json_record(source, chat, row, senders.get(string(row.get("senderID")), {}))


def _json_record(source: Source, chat: Chat, row: Json, sender: Json) -> Record:
    words, kind = word_table("any", "notices")["weflow"], string(row.get("type")).strip()
    text = string(row.get("content"))
    if kind not in words["typed"] and "quotedContent" not in row:
        return Dropped(words["reasons"].get(kind, "media"))
    mine = is_true(row["isSend"]) if row.get("isSend") is not None else None
    sender_id = string(row.get("senderUsername") or sender.get("wxid"))
    speaker = string(row.get("senderDisplayName") or sender.get("displayName")) or (ME if mine else sender_id)
    name = string(row.get("platformMessageId")) or None
    message = Message(chat, speaker or chat.title, text, None, name, sender_id or None, mine)
    record = without_quotation(message) if kind == words["typed"][0] else _typed(message)
    return stamped(source, record, row.get("createTime"))


def _table(source: Source) -> Table | None:
    return find_table(source, lambda names: set(names) >= _COLUMNS)


def _read_table(source: Source, table: Table) -> Iterator[Record]:
    chat, calendar = Chat(title=source.stem), table.calendar(source, "createtime")
    for row in table.named_rows(source):
        # Notices, calls and links are called text too.
        if (kind := row["typename"].strip().lower()) != "text":
            yield Dropped(_CSV_REASONS.get(kind, "media"))
            continue
        mine = is_true(row["issender"])
        speaker = row["talker"].strip() or (ME if mine else chat.title)
        message = Message(chat, speaker, row["msg"], id=whole_number(row.get("msgsvrid")) or None, mine=mine)
        yield stamped(source, _typed(message), row["createtime"], calendar)


def _is_text(source: Source) -> bool:
    first = next(filter(None, map(header, opening_lines(source))), None)
    return bool(first and pattern("weflow", "name").fullmatch(first.name))


def _read_text(source: Source) -> Iterator[Record]:
    chat = Chat(title=source.stem)
    for entry in entries(source.lines(), is_spaced(source)):
        name = found[1] if (found := pattern("weflow", "name").fullmatch(entry.name)) else entry.name
        mine = name == word_table("any", "notices")["weflow"]["me"] or None
        yield _typed(Message(chat, name, "\n".join(entry.body), entry.time, mine=mine))
