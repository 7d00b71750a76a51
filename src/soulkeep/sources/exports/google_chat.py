"""Google Chat, from Google Takeout: `Groups/<chat>/messages.json`."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from soulkeep.sources import Chat, Dropped, Message, Problem, Record, Source
from soulkeep.sources.exports import takeout
from soulkeep.sources.jsonstream import Json, fields_of, mapping, rows_under, sequence, string
from soulkeep.sources.times import machine_time, read_clock, read_long_date, split_stamp

TITLE = "Google Chat"
PRIORITY = 17
COMPANIONS = takeout.COMPANIONS
CHAT_FILES = ("*/*/messages.json", "*/*/*/messages.json")

_SPELLED_CLOCK = re.compile(r"(\d\d?)\s?[時시h]\s?(\d\d?)\s?(?:[分분]|min)\s?(\d\d?)\s?[秒초s]")


def recognises(source: Source) -> bool:
    return source.has_keys("messages", "creator") and (
        source.has_keys("created_date") or source.has_keys("updated_date")
    )


def read(source: Source) -> Iterator[Record]:
    owner = source.related(
        "../../Users/*/user_info.json", lambda file: _email(fields_of(file, "user").get("user"))
    )
    group = source.related("group_info.json", lambda file: fields_of(file, "name", "members")) or {}
    others = [
        string(mapping(member).get("name"))
        for member in sequence(group.get("members"))
        if _email(member) != owner
    ]
    chat = Chat(title=string(group.get("name")) or ", ".join(others) or TITLE)
    for row in rows_under(source, "messages"):
        chat_id, slash, _ = string(row.get("message_id")).partition("/")
        chat.key = chat.key or (chat_id if slash else None)
        yield _record(source, chat, row, owner)


def _record(source: Source, chat: Chat, row: Json, owner: str | None) -> Record:
    creator, text = mapping(row.get("creator")), string(row.get("text"))
    if string(creator.get("user_type")).lower() == "bot":
        return Dropped("bot")
    if string(row.get("message_state")).upper() == "DELETED":
        return Dropped("deleted")
    if not text.strip():
        return Dropped("media" if row.get("attached_files") else "system")
    stamp = string(row.get("created_date") or row.get("updated_date"))
    try:
        time = _time(stamp)
    except ValueError:
        return Problem(source.error("bad_stamp", value=stamp[:60]))
    email = _email(creator)
    speaker = string(creator.get("name")) or email or chat.title
    name = string(row.get("message_id")) or None
    return Message(chat, speaker, text, time, name, email or None, email == owner if owner else None)


def _email(person: object) -> str:
    return string(mapping(person).get("email")).lower()


def _time(stamp: str) -> datetime | None:
    """Prose in the account's language, always in UTC."""
    if not stamp or machine_time(stamp):
        return machine_time(stamp)
    plain = _SPELLED_CLOCK.sub(lambda found: f"{found[1]}:{found[2]:0>2}:{found[3]:0>2}", stamp)
    day, clock, zone = split_stamp(" ".join(re.sub(r"\(?UTC\)?(?![+-])", " ", plain).split()))
    if not clock:
        raise ValueError(stamp)
    return datetime.combine(read_long_date(day), read_clock(clock), zone or UTC)
