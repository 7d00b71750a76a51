"""Discord's own data package, which holds only the owner's messages: JSON, or earlier CSV."""

from collections.abc import Iterator
from datetime import UTC
from itertools import groupby

from soulkeep.sources import Chat, Dropped, Message, Record, Source
from soulkeep.sources.generic.fields import has_field
from soulkeep.sources.jsonstream import Json, documents, fields_of, string
from soulkeep.sources.records import ME
from soulkeep.sources.tables import Table, field_name, find_table, whole_number
from soulkeep.sources.times import Calendar, stamped

TITLE = "Discord"
PRIORITY = 18
COMPANIONS = ("[Mm]essages", "[Aa]ccount", "index.json")
CHAT_FILES = ("*/messages.*", "*/*/messages.*")

_COLUMNS = {"id", "timestamp", "contents", "attachments"}


def recognises(source: Source) -> bool:
    return source.has_keys("ID", "Timestamp", "Contents") or _table(source) is not None


def read(source: Source) -> Iterator[Record]:
    owner = source.related(
        "../../*/user.json", lambda file: string(fields_of(file, "username").get("username"))
    )
    channel = source.related("channel.json", lambda file: fields_of(file, "id", "name")) or {}
    titles = source.related("../index.json", lambda file: next(documents(file), {})) or {}
    key = string(channel.get("id"))
    chat = Chat(key or None, string(titles.get(key)) or string(channel.get("name")) or TITLE)
    table = _table(source)
    calendar = table.calendar(source, "timestamp") if table else None
    rows = table.named_rows(source) if table else map(_named, documents(source))
    # Newest first, so the ids give the order within one second.
    for _, together in groupby(rows, key=lambda row: string(row.get("timestamp"))[:19]):
        for row in sorted(together, key=lambda row: whole_number(row.get("id")).zfill(20)):
            yield _record(source, chat, owner or ME, row, calendar)


def _record(source: Source, chat: Chat, owner: str, row: Json, calendar: Calendar | None) -> Record:
    text, name = string(row.get("contents")), whole_number(row.get("id")) or None
    if not text.strip():
        return Dropped("media" if row.get("attachments") else "empty")
    message = Message(chat, owner, text, id=name, mine=True, identity=name and f"{name} {text}")
    record = stamped(source, message, row.get("timestamp"), calendar)
    if message.time and not message.time.tzinfo:
        message.time = message.time.replace(tzinfo=UTC)
    return record


def _named(row: Json) -> Json:
    return {field_name(key): value for key, value in row.items()}


def _table(source: Source) -> Table | None:
    """Every row counts as the owner's, so a table that names speakers is not this one."""
    return find_table(
        source, lambda names: set(names) >= _COLUMNS and not has_field(names, "speaker", source)
    )
