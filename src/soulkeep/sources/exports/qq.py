"""QQ's text export, which may hold many conversations."""

import re
from collections.abc import Iterator

from soulkeep.sources import Chat, Dropped, Message, Record, Source
from soulkeep.sources.cleaning import clean, notice, pattern
from soulkeep.sources.exports.headed import Entry, entries, is_spaced
from soulkeep.sources.lines import Lookahead

TITLE = "QQ"
PRIORITY = 31

_RULE = re.compile(r"={4,}\s*")
_IN_A_GROUP = re.compile(
    r"(?:【[^】]*】)?(?P<name>.*?)\s*(?:\((?P<number>\d{5,})\)|<(?P<email>[^<>]+@[^<>]+)>)"
)


def recognises(source: Source) -> bool:
    lines = Lookahead(source.head_lines[:20])
    while lines.peek() is not None:
        if _at_block(lines):
            return True
        next(lines)
    return False


def read(source: Source) -> Iterator[Record]:
    lines, spaced = Lookahead(source.lines()), is_spaced(source)
    while lines.peek() is not None:
        peer = _take_block(lines)
        chat = Chat(title=peer or source.stem, peer=peer)
        yield from (_record(chat, entry) for entry in entries(_until_block(lines), spaced))


def _record(chat: Chat, entry: Entry) -> Record:
    name, sender = clean(entry.name), None
    if found := _IN_A_GROUP.fullmatch(name):
        sender = found["number"] or found["email"]
        name = found["name"].strip() or sender
    if pattern("qq", "system_name").fullmatch(name) or pattern("qq", "system_id").fullmatch(sender or ""):
        return Dropped("system")
    body = "\n".join(entry.body)
    text = clean(pattern("qq", "placeholder").sub("", body))
    reason = "media" if body.strip() and not text else notice("qq", text)
    return Dropped(reason) if reason else Message(chat, name, text, entry.time, sender_id=sender)


def _at_block(lines: Lookahead) -> bool:
    """At a label under a rule, or under the file's own heading."""
    above = lines.peek() or ""
    return bool(_RULE.fullmatch(above) or pattern("qq", "heading").match(above)) and _is_label(
        lines.peek(1) or ""
    )


def _is_label(line: str) -> bool:
    return bool(pattern("qq", "group").match(line) or pattern("qq", "peer").match(line))


def _take_block(lines: Lookahead) -> str | None:
    """Pass the ruled block that opens a conversation, and return who it is with."""
    peer = None
    while _at_block(lines):
        if found := pattern("qq", "peer").match(lines.take(2)[1]):
            peer = found[1].strip()
    return peer


def _until_block(lines: Lookahead) -> Iterator[str]:
    while lines.peek() is not None and not _at_block(lines):
        yield next(lines)
