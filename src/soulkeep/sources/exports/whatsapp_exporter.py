"""WhatsApp's databases as JSON, from WhatsApp-Chat-Exporter."""

import re
from collections.abc import Iterator

from soulkeep.sources import Chat, Dropped, Message, Record, Source
from soulkeep.sources.jsonstream import Json, is_true, mapping, open_json, string
from soulkeep.sources.records import ME
from soulkeep.sources.times import stamped

TITLE = "WhatsApp"
PRIORITY = 24

_BREAK = re.compile(r" ?<br>")  # the exporter prepares text for its web pages
_CALL_LOG = "000000000000000"


def recognises(source: Source) -> bool:
    return source.has_keys("messages", "from_me", "key_id")


def read(source: Source) -> Iterator[Record]:
    names = dict(_names(source))
    with open_json(source) as stream:
        for key in stream.keys():  # noqa: SIM118
            chat = Chat(key, string(names.get(key)) or key.partition("@")[0])
            for field in stream.keys():  # noqa: SIM118
                if field != "messages":
                    stream.skip()
                    continue
                for _ in stream.keys() if stream.peek() == "{" else stream.items():
                    yield _record(source, chat, mapping(stream.value()))


def _names(source: Source) -> Iterator[tuple[str, object]]:
    """A chat's name may come after its messages."""
    with open_json(source) as stream:
        for key in stream.keys():  # noqa: SIM118
            for field in stream.keys():  # noqa: SIM118
                if field == "name":
                    yield key, stream.value()
                else:
                    stream.skip(1)


def _record(source: Source, chat: Chat, row: Json) -> Record:
    is_media = is_true(row.get("media")) or is_true(row.get("sticker"))
    # A photo whose file is missing is marked as a notice too, and keeps its caption.
    text = string(row.get("caption")) if is_media or is_true(row.get("meta")) else string(row.get("data"))
    if not text.strip():
        return Dropped("call" if chat.key == _CALL_LOG else "media" if is_media else "system")
    mine = is_true(row.get("from_me"))
    speaker = ME if mine else string(row.get("sender")) or chat.title
    message = Message(chat, speaker, _BREAK.sub("\n", text), id=string(row.get("key_id")) or None, mine=mine)
    return stamped(source, message, row.get("timestamp"))
