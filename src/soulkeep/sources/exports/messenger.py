"""Messenger and Instagram: the account download, and the separate one for encrypted chats."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from soulkeep.sources import Chat, Dropped, Message, Record, Source
from soulkeep.sources.cleaning import clean, notice, pattern
from soulkeep.sources.jsonstream import Json, open_json, sequence, string
from soulkeep.sources.times import machine_time

TITLE = "Messenger or Instagram"
PRIORITY = 23
COMPANIONS = (
    "your_facebook_activity",
    "your_instagram_activity",
    "your_activity_across_facebook",
    "inbox",
    "message_2.json",
)
NEWEST_PART_FIRST = True

_MEDIA = ("photos", "videos", "gifs", "files", "sticker", "share", "media")


def recognises(source: Source) -> bool:
    if not source.has_keys("participants", "messages"):
        return source.head.lstrip().startswith("{") and source.has_keys(
            "messages", "sender_name", "timestamp_ms"
        )
    return any(source.has_keys(key) for key in ("timestamp_ms", "senderName", "thread_path", "threadName"))


def read(source: Source) -> Iterator[Record]:
    # A thread comes in parts of a few thousand messages, newest first, so one part is read whole.
    with open_json(source) as stream:
        thread = {
            key: list(stream.objects()) if key == "messages" else stream.value()
            for key in stream.keys()  # noqa: SIM118
        }
    messages: list[Json] = thread["messages"]
    is_encrypted = "threadName" in thread or any("senderName" in message for message in messages[:1])
    decoded = string if is_encrypted else _repaired
    names = [
        clean(decoded(person.get("name") if isinstance(person, dict) else person))
        for person in sequence(thread.get("participants"))
    ]
    title = decoded(thread.get("title")) or re.sub(r"_\d+$", "", string(thread.get("threadName")))
    key = string(thread.get("thread_path")).rpartition("/")[2] or "\n".join([title, *sorted(names)])
    chat = Chat(key, title or ", ".join(names))
    senders = {clean(decoded(_sender(message))) for message in messages}
    action = _action({*names, *senders})
    repeats: Counter[str] = Counter()
    for message in sorted(messages if is_encrypted else reversed(messages), key=_milliseconds):
        record = _record(chat, message, decoded, action)
        if isinstance(record, Message):
            identity = f"{key} {_milliseconds(message)} {record.text}"
            repeats[identity] += 1
            record.identity = f"{identity} {repeats[identity]}"
        yield record


def _record(chat: Chat, message: Json, decoded: Callable[[object], str], action: re.Pattern[str]) -> Record:
    if message.get("is_unsent") or message.get("isUnsent"):
        return Dropped("deleted")
    if "call_duration" in message:
        return Dropped("call")
    text = clean(decoded(message.get("content") or message.get("text")))
    if not text:
        kind = "media" if any(message.get(key) for key in _MEDIA) else "empty"
        return Dropped("voice" if message.get("audio_files") else kind)
    if reason := notice("messenger", text) or ("system" if action.fullmatch(text) else None):
        return Dropped(reason)
    speaker = clean(decoded(_sender(message))) or chat.title
    text = pattern("messenger", "edited").sub("", text)
    return Message(chat, speaker, text, machine_time(_milliseconds(message)))


def _action(names: set[str]) -> re.Pattern[str]:
    """A sentence in which the app tells what a participant did."""
    subjects = [re.escape(form) for name in names if name for form in (name, name.split()[0])]
    subject = "|".join([pattern("messenger", "you").pattern, *subjects])
    return re.compile(f"(?:{subject}){pattern('messenger', 'action').pattern}")


def _sender(message: Json) -> object:
    return message.get("sender_name") or message.get("senderName")


def _milliseconds(message: Json) -> float:
    return float(message.get("timestamp_ms") or message.get("timestamp") or 0)


def _repaired(value: object) -> str:
    """The download escapes each byte of UTF-8 as a character of its own."""
    try:
        return string(value).encode("latin-1").decode()
    except UnicodeError:
        return string(value)
