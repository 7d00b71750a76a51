"""Telegram Desktop's `result.json`: one chat, or a whole account."""

import re
from collections.abc import Iterator

from soulkeep.sources import Chat, Dropped, Message, Owner, Record, Source
from soulkeep.sources.jsonstream import Json, JsonStream, joined_pieces, mapping, open_json, sequence, string
from soulkeep.sources.times import machine_time

TITLE = "Telegram"
PRIORITY = 22
COMPANIONS = ("chats", "files", "photos", "stickers", "video_files", "voice_messages", "profile_pictures")

_CHAT_TYPE = re.compile(
    r'(?<!\\)"type"\s*:\s*"(?:personal_chat|bot_chat|saved_messages|(?:private|public)_(?:group|supergroup|channel))"'
)
_MEDIA = {"poll": "poll", "location_information": "location", "photo": "media", "file": "media"}


def recognises(source: Source) -> bool:
    if source.has_keys("type", "messages") and (
        _CHAT_TYPE.search(source.head) or source.has_keys("from_id") or source.has_keys("date_unixtime")
    ):
        return True
    return source.has_keys("personal_information", "user_id") or source.has_keys("about", "contacts", "list")


def read(source: Source) -> Iterator[Record]:
    with open_json(source) as stream:
        yield from _object(stream)


def _object(stream: JsonStream) -> Iterator[Record]:
    """The account, a list of chats or one chat: their keys do not clash."""
    chat, is_with_bot = Chat(title=TITLE), False
    for key in stream.keys():  # noqa: SIM118
        if key in ("chats", "left_chats") and stream.peek() == "{":
            yield from _object(stream)
        elif key == "list" and stream.peek() == "[":
            for _ in stream.items():
                yield from _object(stream)
        elif key == "messages":
            for message in stream.objects():
                yield _record(chat, message, is_with_bot)
        elif key == "personal_information":
            if owner := string(mapping(stream.value()).get("user_id")):
                yield from (Owner(owner), Owner(f"user{owner}"))  # old files give the bare number
        else:
            value = string(stream.value())
            if key == "name" and value:
                chat.title = value
            elif key == "id" and value:
                chat.key = value
            is_with_bot |= key == "type" and value == "bot_chat"


def _record(chat: Chat, message: Json, is_with_bot: bool) -> Record:
    sender = string(message.get("from_id"))
    if message.get("type") == "service":
        return Dropped("call" if "call" in string(message.get("action")) else "system")
    if "forwarded_from" in message:
        return Dropped("forwarded")
    if message.get("via_bot") or (is_with_bot and sender.removeprefix("user") == chat.key):
        return Dropped("bot")
    text = joined_pieces(sequence(message.get("text")) or [message.get("text")])
    if not text.strip():
        kind = next((reason for key, reason in _MEDIA.items() if key in message), "empty")
        return Dropped("voice" if message.get("media_type") == "voice_message" else kind)
    time = machine_time(message.get("date_unixtime")) or machine_time(message.get("date"))
    speaker = string(message.get("from")) or sender or chat.title
    return Message(chat, speaker, text, time, string(message.get("id")) or None, sender or None)
