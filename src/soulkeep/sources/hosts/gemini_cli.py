"""Gemini CLI: one file per session under `tmp/<project>/chats/`, as one JSON object or a log of changes."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from soulkeep.sources import ASSISTANT, USER, Chat, Dropped, Message, Problem, Record, Source
from soulkeep.sources.cleaning import pattern
from soulkeep.sources.hosts import logs
from soulkeep.sources.jsonstream import (
    Json,
    fields_of,
    is_one_document,
    joined_pieces,
    mapping,
    rows_under,
    sequence,
    string,
)
from soulkeep.sources.times import machine_time

TITLE = "Gemini CLI"
PRIORITY = 10

_SPEAKERS = {"user": USER, "gemini": ASSISTANT, "info": ""}
_STILL_CHANGING = 50


def homes(home: Path, environment: Mapping[str, str]) -> list[Path]:
    return [folder / ".gemini" for folder in logs.named_folder(environment, "GEMINI_CLI_HOME", home)]


def transcripts(folder: Path) -> list[Path] | None:
    found = logs.files(folder, "tmp/*/chats/session-*.json", "tmp/*/chats/session-*.jsonl")
    return found if found or folder.name == ".gemini" else None


def recognises(source: Source) -> bool:
    return source.has_keys("sessionId") and (
        source.has_keys("projectHash") or source.has_keys("startTime", "lastUpdated", "messages")
    )


def read(source: Source) -> Iterator[Record]:
    return logs.with_checkpoint(logs.session(logs.with_stops(_records(source))))


def _records(source: Source) -> Iterator[Record]:
    project = source.related("../.project_root", lambda file: file.head.strip())
    chat = Chat(source.stem, TITLE, "agent", project=project)
    is_subagent = False
    seen: set[str] = set()
    recent: dict[str, list[Record]] = {}  # held back, since the log writes a message again when it changes
    for row in _rows(source):
        if isinstance(row, Problem):
            yield row
            continue
        row = mapping(row.get("$set")) or row
        chat.key = string(row.get("sessionId")) or chat.key
        is_subagent |= row.get("kind") == "subagent"
        for message in map(mapping, sequence(row.get("messages")) or [row]):
            if (speaker := _SPEAKERS.get(string(message.get("type")))) is None:
                continue
            name = string(message.get("id")) or str(len(seen))
            # A list of messages that is set later repeats earlier ones, perhaps under new times.
            if name not in seen or (message is row and name in recent):
                seen.add(name)
                recent[name] = list(_turn(chat, speaker, message, is_subagent))
            if len(recent) > _STILL_CHANGING:
                yield from recent.pop(next(iter(recent)))
    for records in recent.values():
        yield from records


def _rows(source: Source) -> Iterator[Json | Problem]:
    if is_one_document(source) and not source.head.lstrip().startswith("["):
        yield fields_of(source, "sessionId", "kind")
        yield from rows_under(source, "messages")
    else:
        yield from logs.events(source)


def _turn(chat: Chat, speaker: str, row: Json, is_subagent: bool) -> Iterator[Record]:
    # `displayContent` is what was typed, where `content` has had files or a command's prompt put into it.
    text = _text(row.get("displayContent") or row.get("content"))
    name, time = string(row.get("id")) or None, machine_time(row.get("timestamp"))
    identity = name if name and len(name) > 16 else None  # a resumed session is copied into a new file
    message = Message(chat, speaker, text, time, name, mine=speaker == USER, identity=identity)
    if not speaker:
        yield from [Dropped("interruption")] if pattern("gemini_cli", "interrupted").fullmatch(text) else []
    elif speaker == ASSISTANT:
        yield message
        if any(mapping(call).get("status") == "cancelled" for call in sequence(row.get("toolCalls"))):
            yield Dropped("refusal")
    elif is_subagent:
        yield Dropped("host", prompt=True)
    elif text:
        message.text = pattern("gemini_cli", "attached").split(text, 1)[0]
        yield logs.typed_prompt("gemini_cli", message)


def _text(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    return joined_pieces([part for part in parts if not mapping(part).get("thought")])
