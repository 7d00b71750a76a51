"""Grok's `prod-grok-backend.json`."""

from collections.abc import Iterator

from soulkeep.sources import ASSISTANT, USER, Chat, Dropped, Message, Record, Source
from soulkeep.sources.cleaning import pattern
from soulkeep.sources.exports.branches import branch, newest_leaf
from soulkeep.sources.jsonstream import Json, mapping, rows_under, sequence, string
from soulkeep.sources.times import machine_time, sortable

TITLE = "Grok"
PRIORITY = 18
COMPANIONS = ("prod-mc-*",)


def recognises(source: Source) -> bool:
    return source.has_keys("conversations", "conversation", "responses")


def read(source: Source) -> Iterator[Record]:
    for entry in rows_under(source, "conversations"):
        about = mapping(entry.get("conversation"))
        chat = Chat(string(about.get("id")) or None, string(about.get("title")) or TITLE)
        listed = [mapping(mapping(item).get("response", item)) for item in sequence(entry.get("responses"))]
        current = _current_branch(listed, string(about.get("leaf_response_id")))
        yield from [Dropped("abandoned")] * (len(listed) - len(current))
        for response in current:
            mine = string(response.get("sender")).strip().lower() in ("human", "user")
            text = string(response.get("message"))
            text = text if mine else pattern("grok", "markup").sub("", text)
            time = machine_time(_stamp(response)) or machine_time(_stamp(about))
            yield Message(chat, USER if mine else ASSISTANT, text, time, _id(response) or None, mine=mine)


def _current_branch(responses: list[Json], leaf: str) -> list[Json]:
    ordered = sorted(responses, key=lambda response: sortable(_stamp(response)))
    by_id = {_id(response): response for response in ordered}
    if len(by_id) < len(ordered):
        return ordered
    # A response whose parent was not recorded follows the one before it.
    parents = {
        name: parent if (parent := string(by_id[name].get("parent_response_id"))) in by_id else before
        for name, before in zip(by_id, ["", *by_id], strict=False)
    }
    if leaf not in by_id:
        leaf = newest_leaf(parents, lambda name: sortable(_stamp(by_id[name])))
    return [by_id[name] for name in branch(parents, leaf)]


def _id(response: Json) -> str:
    return string(_plain(response.get("_id")))


def _stamp(record: Json) -> object:
    return _plain(record.get("create_time"))


def _plain(value: object) -> object:
    """Without MongoDB's wrappers, such as `$date` and `$numberLong`."""
    while isinstance(value, dict):
        value = next(iter(value.values()), None)
    return value
