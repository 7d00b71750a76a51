"""One OpenClaw session's events. Every version's rules apply, since an upgrade keeps the old rows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from soulkeep.jsontext import parsed
from soulkeep.sources import ASSISTANT, USER, Chat, Dropped, Message, Owner, Problem, Record
from soulkeep.sources.cleaning import pattern
from soulkeep.sources.hosts import logs
from soulkeep.sources.jsonstream import Json, mapping, string, text_blocks
from soulkeep.sources.times import machine_time

UNNAMED_SENDER = "someone"


def records_of(chat: Chat, events: Iterable[Json | Problem], *, unattended: bool) -> Iterator[Record]:
    """`unattended` is a session that a schedule or another agent opened."""
    part = ""
    for event in events:
        if isinstance(event, Problem):
            yield event
        elif event.get("type") == "session":
            chat.key = string(event.get("id")) or chat.key
        elif event.get("type") == "reset":
            part = string(event.get("id") or event.get("timestamp"))
        elif event.get("type") == "message":
            body = mapping(event.get("message"))
            text = text_blocks(body.get("content"))
            time = machine_time(event.get("timestamp")) or machine_time(body.get("timestamp"))
            event_id = string(event.get("id")) or None
            identity = event_id and f"{event_id} {event.get('timestamp')}"
            message = Message(chat, USER, text, time, event_id, part=part, identity=identity)
            if body.get("role") == USER:
                for queued in _queued(message):
                    yield from _prompt(queued, body, unattended)
            elif body.get("role") == ASSISTANT and body.get("model") != "delivery-mirror":
                message.speaker, message.mine = ASSISTANT, False
                message.text = pattern("openclaw", "reply_tag").sub("", text)
                yield message


def _queued(message: Message) -> list[Message]:
    """What arrived while the agent was busy shares one row, though each part has its own sender."""
    before, *parts = pattern("openclaw", "queued").split(message.text)
    if not parts or not pattern("openclaw", "queue").search(before):
        return [message]
    return [
        replace(message, text=text, identity=f"{message.identity or message.time} {number}")
        for number, text in enumerate(parts)
    ]


def _prompt(message: Message, body: Json, unattended: bool) -> Iterator[Record]:
    message.text, blocks = _unwrap(message.text)
    marks = mapping(body.get("__openclaw"))
    info, sender = blocks.get("conversation_block", {}), blocks.get("sender_block", {})
    sender_id = string(marks.get("senderId") or info.get("sender_id") or sender.get("id"))
    name = string(marks.get("senderName") or sender.get("name") or info.get("sender") or sender.get("label"))
    is_owner = marks.get("senderIsOwner")
    if pattern("openclaw", "local_sender").fullmatch(sender_id or name):
        sender_id = name = ""
    is_unsigned = not sender_id and not name
    if mapping(body.get("provenance")).get("kind") not in (None, "external_user") or (
        not message.text or (unattended and is_unsigned and not is_owner)
    ):
        is_media = not message.text and isinstance(body.get("content"), list) and not is_unsigned
        yield Dropped("media" if is_media else "host", prompt=True)
        return
    if "forward_block" in blocks or info.get("has_forwarded_context"):
        yield Dropped("forwarded", prompt=True)
        return
    if is_owner is True and sender_id:
        yield Owner(sender_id)
    # A false flag is not final: it is false for the real owner too until the host is told who that is.
    message.mine = (is_owner is True or (is_owner is None and is_unsigned)) or None
    message.sender_id = sender_id or None
    message.speaker = name or sender_id or (USER if message.mine else UNNAMED_SENDER)
    yield logs.prompt("openclaw", message)


def _unwrap(text: str) -> tuple[str, dict[str, Json]]:
    """What the person typed, and the blocks that the host put before it."""
    blocks: dict[str, Json] = {}
    text = pattern("openclaw", "injected").sub("", text).lstrip()
    while found := pattern("openclaw", "system_line").match(text) or pattern("openclaw", "block").match(text):
        for kind in ("conversation_block", "sender_block", "forward_block"):
            if found.lastgroup and pattern("openclaw", kind).search(found["header"]):
                # The first is the host's; a later one was typed.
                blocks.setdefault(kind, mapping(parsed(found["body"])))
        text = text[found.end() :].lstrip()
    text = pattern("openclaw", "loose_context").sub("", text).strip()
    for prefix in ("stamp", "transcript"):
        if found := pattern("openclaw", prefix).match(text):
            text = text[found.end() :]
    return text.strip(), blocks
