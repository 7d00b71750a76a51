"""ChatGPT's `conversations.json`."""

import re
from collections.abc import Iterator

from soulkeep.sources import ASSISTANT, USER, Chat, Dropped, Message, Record, Source
from soulkeep.sources.cleaning import clean
from soulkeep.sources.exports.branches import current_messages
from soulkeep.sources.jsonstream import Json, mapping, open_json, sequence, string
from soulkeep.sources.times import machine_time

TITLE = "ChatGPT"
PRIORITY = 20
COMPANIONS = ("chat.html", "user.json", "message_feedback.json", "shared_conversations.json", "file[-_]*")

_TREE = re.compile(r'(?<!\\)"mapping"\s*:\s*\{\s*(?:\}|"[^"]*"\s*:\s*\{)')
_CITATION = re.compile("\ue200(?:file)?cite[^\ue200\ue201]*\ue201")


def recognises(source: Source) -> bool:
    return source.has_keys("mapping") and bool(_TREE.search(source.head))


def read(source: Source) -> Iterator[Record]:
    with open_json(source) as stream:
        for conversation in stream.objects():
            yield from _conversation(conversation)


def _conversation(conversation: Json) -> Iterator[Record]:
    key = string(conversation.get("conversation_id") or conversation.get("id")) or None
    chat = Chat(key, string(conversation.get("title")) or TITLE)
    current, abandoned = current_messages(conversation, "create_time")
    yield from [Dropped("abandoned")] * abandoned
    time = machine_time(conversation.get("create_time"))
    for name, message in current.items():
        role, content = mapping(message.get("author")).get("role"), mapping(message.get("content"))
        if (
            role not in (USER, ASSISTANT)
            or content.get("content_type") not in ("text", "multimodal_text")
            or mapping(message.get("metadata")).get("is_visually_hidden_from_conversation")
            or message.get("recipient") not in (None, "all")
        ):
            yield Dropped("hidden")
        elif text := clean(_CITATION.sub("", "\n".join(_texts(content)))):
            time = machine_time(message.get("create_time")) or time
            # A chat that was branched from another repeats its messages.
            identity = f"{name} {time} {text}"
            yield Message(chat, role, text, time, name, mine=role == USER, identity=identity)
        else:
            yield Dropped("empty")


def _texts(content: Json) -> Iterator[str]:
    for part in sequence(content.get("parts")):
        if isinstance(part, str):
            yield part
        elif mapping(part).get("content_type") == "audio_transcription":
            yield string(part.get("text"))
