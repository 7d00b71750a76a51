"""QQ, from qq-chat-exporter: JSON, chunks of JSON Lines beside a manifest, or text."""

import re
from collections.abc import Iterator

from soulkeep.sources import Chat, Dropped, Message, Problem, Record, Source
from soulkeep.sources.cleaning import clean, notice, pattern
from soulkeep.sources.jsonstream import (
    Json,
    fields_of,
    is_true,
    json_rows,
    mapping,
    rows_under,
    sequence,
    string,
)
from soulkeep.sources.lines import Lookahead
from soulkeep.sources.times import stamped

TITLE = "QQ (qq-chat-exporter)"
PRIORITY = 24
COMPANIONS = ("chunks",)
CHAT_FILES = ("chunks/*.jsonl",)

_REASONS = {
    "audio": "voice",
    "voice": "voice",
    "forward": "forwarded",
    "location": "location",
    "system": "system",
}


def recognises(source: Source) -> bool:
    return _is_whole(source) or _is_chunk(source) or _is_text(source)


def read(source: Source) -> Iterator[Record]:
    if _is_text(source):
        yield from _read_text(source)
        return
    is_whole = _is_whole(source)
    about = _about(source) if is_whole else source.related("../manifest.json", _about) or {}
    title = string(about.get("name")) or source.stem
    chat = Chat(string(about.get("peerUid")) or None, title)
    owner = {string(about.get(key)) for key in ("selfUid", "selfUin")} - {""}
    for row in rows_under(source, "messages") if is_whole else json_rows(source):
        yield row if isinstance(row, Problem) else _record(source, chat, row, owner)


def _is_whole(source: Source) -> bool:
    is_manifest = source.stem == "manifest" or source.has_keys("chunked") or source.has_keys("chunks")
    return source.has_keys("chatInfo") and not is_manifest


def _is_chunk(source: Source) -> bool:
    return source.has_keys("sender", "uid", "timestamp", "content", "elements")


def _about(source: Source) -> Json:
    return mapping(fields_of(source, "chatInfo").get("chatInfo"))


def _record(source: Source, chat: Chat, row: Json, owner: set[str]) -> Record:
    sender, content = mapping(row.get("sender")), mapping(row.get("content"))
    ids = [name for name in (string(sender.get("uin")), string(sender.get("uid"))) if name not in ("", "0")]
    if is_true(row.get("system") or row.get("isSystemMessage")) or not ids:
        return Dropped("system")
    if is_true(row.get("recalled") or row.get("isRecalled")):
        return Dropped("deleted")
    elements = [mapping(element) for element in sequence(content.get("elements"))]
    text = (
        "".join(map(_typed_part, elements))
        if elements
        else _without_placeholders(string(content.get("text")))
    )
    if not text.strip() or (not elements and notice("qq_exporter", text)):
        kinds = (string(element.get("type")) for element in elements)
        return Dropped(next((_REASONS[kind] for kind in kinds if kind in _REASONS), "media"))
    speaker, name = (
        string(sender.get("name")) or ids[0],
        string(row.get("id") or row.get("messageId")) or None,
    )
    message = Message(chat, speaker, text, None, name, ids[0], not owner.isdisjoint(ids) if owner else None)
    return stamped(source, message, row.get("timestamp") or row.get("time"))


def _typed_part(element: Json) -> str:
    data = mapping(element.get("data"))
    if element.get("type") == "at":
        return f"@{string(data.get('name') or data.get('text')).removeprefix('@')}"
    return string(data.get("text")) if element.get("type") == "text" else ""


def _without_placeholders(text: str) -> str:
    return clean(pattern("qq_exporter", "placeholder").sub("", text))


def _is_text(source: Source) -> bool:
    return any(map(pattern("qq_exporter", "banner").match, source.head_lines[:12]))


def _read_text(source: Source) -> Iterator[Record]:
    titles = filter(None, map(pattern("qq_exporter", "title").match, source.head_lines))
    chat = Chat(title=next((found[1].strip() for found in titles), source.stem))
    lines = Lookahead(source.lines())
    while lines.peek() is not None:
        if not (opening := _opening(lines)):
            next(lines)
            continue
        lines.take(2)
        body = []
        while lines.peek() is not None and not _opening(lines):
            body.append(next(lines))
        name, stamp = opening
        content = pattern("qq_exporter", "content").search("\n".join(body))
        shown = pattern("qq_exporter", "trailer").split(content[1], 1)[0].strip() if content else ""
        text = _without_placeholders(shown)
        reason = (
            "system" if pattern("qq_exporter", "system_name").fullmatch(name) else notice("qq_exporter", text)
        )
        if reason or not text:
            yield Dropped(reason or "media")
        else:
            yield stamped(source, Message(chat, name, text), stamp)


def _opening(lines: Lookahead) -> tuple[str, str] | None:
    """The name and time, if a message begins at the next line."""
    stamp = pattern("qq_exporter", "time").fullmatch(lines.peek(1) or "")
    name = stamp and re.fullmatch(r"(?:\[[^\]]*\] )?(.*)[:：]\s*", lines.peek() or "")  # after a group title
    return (name[1].strip(), stamp[1]) if stamp and name else None
