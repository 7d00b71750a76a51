"""DiscordChatExporter's JSON."""

from collections.abc import Iterator

from soulkeep.sources import Chat, Dropped, Message, Record, Source
from soulkeep.sources.jsonstream import Json, fields_of, mapping, rows_under, string
from soulkeep.sources.times import machine_time

TITLE = "Discord"
PRIORITY = 19


def recognises(source: Source) -> bool:
    return source.has_keys("guild", "channel", "messages")


def read(source: Source) -> Iterator[Record]:
    channel = mapping(fields_of(source, "channel").get("channel"))
    chat = Chat(string(channel.get("id")) or None, string(channel.get("name")) or TITLE)
    return (_record(chat, message) for message in rows_under(source, "messages"))


def _record(chat: Chat, message: Json) -> Record:
    author, text = mapping(message.get("author")), string(message.get("content"))
    kind = string(message.get("type")).strip().lower()
    if kind not in ("default", "reply"):
        return Dropped("call" if kind == "call" else "system")
    if author.get("isBot"):
        return Dropped("bot")
    if not text.strip():
        has_media = message.get("attachments") or message.get("stickers")
        return Dropped("forwarded" if message.get("forwardedMessage") else "media" if has_media else "empty")
    sender = string(author.get("id"))
    speaker = string(author.get("nickname")) or string(author.get("name")) or sender
    time = machine_time(message.get("timestamp"))
    return Message(chat, speaker, text, time, string(message.get("id")) or None, sender or None)
