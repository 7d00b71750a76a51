"""DeepSeek's `conversations.json`."""

from collections.abc import Iterator

from soulkeep.sources import ASSISTANT, USER, Chat, Dropped, Message, Record, Source
from soulkeep.sources.cleaning import pattern
from soulkeep.sources.exports.branches import current_messages
from soulkeep.sources.jsonstream import Json, documents, mapping, sequence, string
from soulkeep.sources.times import machine_time, sortable

TITLE = "DeepSeek"
PRIORITY = 18
COMPANIONS = ("user.json",)

_SPEAKERS = {"REQUEST": USER, "RESPONSE": ASSISTANT, "TEMPLATE_RESPONSE": ASSISTANT}


def recognises(source: Source) -> bool:
    return source.has_keys("mapping", "inserted_at", "fragments")


def read(source: Source) -> Iterator[Record]:
    for conversation in documents(source):
        yield from _conversation(conversation)


def _conversation(conversation: Json) -> Iterator[Record]:
    chat = Chat(string(conversation.get("id")) or None, string(conversation.get("title")) or TITLE)
    current, abandoned = current_messages(conversation, "inserted_at")
    yield from [Dropped("abandoned")] * abandoned
    time = machine_time(conversation.get("inserted_at"))
    for name, message in current.items():
        fragments = [mapping(fragment) for fragment in sequence(message.get("fragments"))]
        spoken = [fragment for fragment in fragments if string(fragment.get("type")).upper() in _SPEAKERS]
        if not spoken:
            yield Dropped("hidden")
            continue
        speaker = _SPEAKERS[spoken[0]["type"].upper()]
        text = "\n\n".join(string(fragment.get("content")) for fragment in spoken)
        if speaker == ASSISTANT:
            text = pattern("deepseek", "citation").sub("", text)
        # A reply may be stamped a moment before its prompt.
        own_time = machine_time(message.get("inserted_at")) or time
        time = max(own_time, time, key=sortable) if speaker == ASSISTANT else own_time
        yield Message(chat, speaker, text, time, name, mine=speaker == USER)
