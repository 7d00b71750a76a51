"""Claude Code: one JSONL file per session, under `projects/`."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from soulkeep.sources import ASSISTANT, USER, Chat, Dropped, Message, Problem, Record, Source
from soulkeep.sources.cleaning import pattern
from soulkeep.sources.hosts import logs
from soulkeep.sources.jsonstream import Json, mapping, rows_under, sequence, string, text_blocks
from soulkeep.sources.times import machine_time

TITLE = "Claude Code"
PRIORITY = 11

_NOT_TYPED = ("isMeta", "isCompactSummary", "isSidechain", "isVisibleInTranscriptOnly")
# A session may open with more bookkeeping than recognition reads.
_SIGNATURES = (
    ("sessionId", "type", "parentUuid"),
    ("sessionId", "type", "isSidechain"),
    ("sessionId", "type", "uuid", "message"),
    ("sessionId", "type", "operation"),
    ("parentUuid", "isSidechain"),
    ("snapshot", "trackedFileBackups"),
    ("type", "leafUuid"),
    ("loglines",),
)


def homes(home: Path, environment: Mapping[str, str]) -> list[Path]:
    return logs.named_folder(environment, "CLAUDE_CONFIG_DIR", home / ".claude")


def transcripts(folder: Path) -> list[Path] | None:
    found = logs.files(folder, "projects/*/*.jsonl")  # subagents' files lie deeper
    readable = (file for file in found if os.access(file, os.R_OK))
    is_home = folder.name == ".claude" or any(recognises(Source.of_file(file)) for file in readable)
    return found if is_home else None


def recognises(source: Source) -> bool:
    return any(source.has_keys(*keys) for keys in _SIGNATURES)


def read(source: Source) -> Iterator[Record]:
    return logs.with_checkpoint(logs.session(logs.with_stops(_records(source))))


def _records(source: Source) -> Iterator[Record]:
    chat = Chat(None, TITLE, "agent")
    is_observer = bool(pattern("claude_code", "observer_folder").search(source.name))
    is_one_object = source.has_keys("loglines") and not source.has_keys("parentUuid")
    for row in rows_under(source, "loglines") if is_one_object else logs.events(source):
        if isinstance(row, Problem):
            yield row
            continue
        row = _queued_prompt(row) or row
        if row.get("type") not in (USER, ASSISTANT):
            continue
        chat.key = chat.key or string(row.get("sessionId")) or (None if is_one_object else source.stem)
        chat.project = chat.project or string(row.get("cwd")) or None
        body = mapping(row.get("message"))
        message = _message(chat, row, text_blocks(body.get("content")))
        is_observer |= bool(pattern("claude_code", "observer_folder").search(chat.project or ""))
        results = [
            block for block in sequence(body.get("content")) if mapping(block).get("type") == "tool_result"
        ]
        if is_observer:
            yield from [Dropped("host", message=message)] if message.text else []
        elif results:
            yield from _refusal(row, results, message)
        elif message.mine:
            yield from _prompt(row, message)
        elif not (
            row.get("isSidechain") or row.get("isApiErrorMessage") or body.get("model") == "<synthetic>"
        ):
            yield message


def _message(chat: Chat, row: Json, text: str) -> Message:
    uuid, stamp = string(row.get("uuid")) or None, row.get("timestamp")
    return Message(
        chat,
        row["type"],
        text,
        machine_time(stamp),
        uuid,
        mine=row["type"] == USER,
        scripted=row.get("entrypoint") == "sdk-cli" or row.get("promptSource") == "sdk",
        identity=uuid and f"{uuid} {stamp}",  # a resumed session repeats earlier rows
    )


def _queued_prompt(row: Json) -> Json | None:
    """What is typed while a tool runs has no row of its own. This makes one."""
    queued = mapping(row.get("attachment"))
    if queued.get("type") != "queued_command" or queued.get("commandMode") not in (None, "prompt"):
        return None
    fields = {"uuid": queued.get("source_uuid"), **queued, **row}
    return {**fields, "type": USER, "message": {"content": queued.get("prompt")}}


def _prompt(row: Json, message: Message) -> Iterator[Record]:
    if any(row.get(flag) for flag in _NOT_TYPED) or row.get("promptSource") == "system":
        yield Dropped("host", prompt=not row.get("isMeta"))
        return
    message.text = pattern("claude_code", "injected").sub("", message.text).strip()
    if mapping(row.get("origin")).get("kind") not in (None, "human"):
        yield Dropped("host", prompt=True, message=message)
    elif found := pattern("claude_code", "interrupted").match(message.text):
        yield Dropped("interruption", prompt=True)
        if typed := message.text[found.end() :].strip():
            yield logs.prompt("claude_code", replace(message, text=typed, uncut=message.text))
    else:
        yield logs.typed_prompt("claude_code", message)


def _refusal(row: Json, results: list[Json], message: Message) -> Iterator[Record]:
    """A tool that the person refused or stopped, and what they typed to say why."""
    refused = (
        pattern("claude_code", "refused").match(text_blocks(result.get("content")))
        for result in results
        if result.get("is_error")
    )
    found = [refusal for refusal in refused if refusal]
    if not found and row.get("toolDenialKind") != "user-rejected":
        return
    yield Dropped("interruption" if row.get("toolCallEnded") == "stopped_during_run" else "refusal")
    said = next((refusal["said"] for refusal in found if refusal["said"]), "")
    if words := string(row.get("userFeedback")) or pattern("claude_code", "refusal_note").sub("", said):
        yield replace(message, text=words)
    elif message.text:
        yield from _prompt(row, message)
