"""ChatLab's interchange format, as one JSON object or as lines."""

from collections.abc import Iterator

from soulkeep.sources import Chat, Dropped, Message, Problem, Record, Source
from soulkeep.sources.exports.weflow import without_quotation
from soulkeep.sources.jsonstream import Json, fields_of, json_rows, mapping, rows_under, sequence, string
from soulkeep.sources.tables import whole_number
from soulkeep.sources.times import stamped

TITLE = "ChatLab"
PRIORITY = 16

_TYPED = ("0", "25")  # text, and a reply
_REASONS = {
    "2": "voice",
    "8": "location",
    "22": "reaction",
    "23": "call",
    "26": "forwarded",
    "80": "system",
    "81": "deleted",
}


def recognises(source: Source) -> bool:
    return source.has_keys("chatlab") and any(source.has_keys(key) for key in ("meta", "members", "messages"))


def read(source: Source) -> Iterator[Record]:
    chat, owner = Chat(title=source.stem), ""
    names: dict[str, str] = {}
    for row in json_rows(source) if source.has_keys("_type") else _as_lines(source):
        if isinstance(row, Problem):
            yield row
        elif row.get("_type") == "header":
            meta = mapping(row.get("meta"))
            chat = Chat(string(meta.get("groupId")) or None, string(meta.get("name")) or source.stem)
            owner = string(meta.get("ownerId"))
        elif row.get("_type") == "member":
            names[string(row.get("platformId"))] = _name(row)
        elif (kind := whole_number(row.get("type"))) not in _TYPED:
            yield Dropped(_REASONS.get(kind, "media"))
        else:
            sender, text = string(row.get("sender")), string(row.get("content"))
            speaker = _name(row) or names.get(sender) or sender
            name = string(row.get("platformMessageId")) or None
            message = Message(
                chat, speaker, text, None, name, sender or None, sender == owner if owner else None
            )
            yield stamped(source, without_quotation(message), row.get("timestamp"))


def _as_lines(source: Source) -> Iterator[Json]:
    about = fields_of(source, "meta", "members")
    yield {"_type": "header", "meta": about.get("meta")}
    yield from ({**mapping(member), "_type": "member"} for member in sequence(about.get("members")))
    yield from rows_under(source, "messages")


def _name(row: Json) -> str:
    return string(row.get("accountName")) or string(row.get("groupNickname"))
