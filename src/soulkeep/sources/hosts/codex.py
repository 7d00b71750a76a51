"""Codex: one `rollout` file per thread. Its events are read if it has any; other rows repeat them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from soulkeep.jsontext import parsed
from soulkeep.sources import ASSISTANT, USER, Chat, Dropped, Message, Problem, Record, Source
from soulkeep.sources.cleaning import pattern
from soulkeep.sources.hosts import logs
from soulkeep.sources.jsonstream import Json, mapping, sequence, string, text_blocks
from soulkeep.sources.times import machine_time

TITLE = "Codex"
PRIORITY = 12

_SPEAKERS = {"UserMessage": USER, "user_message": USER, "AgentMessage": ASSISTANT, "agent_message": ASSISTANT}


def homes(home: Path, environment: Mapping[str, str]) -> list[Path]:
    return logs.named_folder(environment, "CODEX_HOME", home / ".codex")


def transcripts(folder: Path) -> list[Path] | None:
    places = [f"{place}/**/rollout-*.jsonl" for place in ("sessions", "archived_sessions")]
    found = logs.files(folder, *places, *(f"{place}.zst" for place in places))
    return found if found or folder.name == ".codex" else None


def recognises(source: Source) -> bool:
    plain = logs.unpacked(source)
    return plain.has_keys("record_type", "instructions") or (
        plain.has_keys("type", "payload")
        and any(f'"{kind}"' in plain.head for kind in ("session_meta", "event_msg", "response_item"))
    )


def read(source: Source) -> Iterator[Record]:
    return logs.with_checkpoint(logs.session(logs.with_stops(_records(source))))


def _records(source: Source) -> Iterator[Record]:
    chat = Chat(source.stem, TITLE, "agent")
    thread: Json = {}
    previous = ("", "", "")
    has_events = any(_SPEAKERS.get(string(_event(row).get("type"))) == USER for row in logs.events(source))
    for row in logs.events(source):
        if isinstance(row, Problem):
            yield row
            continue
        payload = mapping(row.get("payload")) or row  # the first versions had no wrapper
        if not thread and (row.get("type") == "session_meta" or "instructions" in row):
            thread = payload
            chat.key, chat.project = string(thread.get("id")) or chat.key, string(thread.get("cwd")) or None
        if row.get("type") == "turn_context":
            chat.project = chat.project or string(payload.get("cwd")) or None
        item = _event(row)
        kind = string(item.get("type"))
        if item.get("status") == "declined":
            yield Dropped("refusal")
        elif kind == "turn_aborted" and item.get("reason") == "interrupted":
            yield Dropped("interruption")
        if not has_events:
            item, kind = payload, f"{payload.get('role')}_{payload.get('type')}".replace(ASSISTANT, "agent")
        if kind not in _SPEAKERS:
            continue
        speaker, text = _SPEAKERS[kind], text_blocks(item.get("content") or item.get("message"))
        if (speaker, text) == previous[1:] and kind != previous[0]:
            continue  # a thread may record one message in both the old style and the new
        previous = (kind, speaker, text)
        item_id, turn = string(item.get("id")) or None, string(payload.get("turn_id"))
        message = Message(
            chat,
            speaker,
            text,
            machine_time(row.get("timestamp") or thread.get("timestamp")),
            item_id,
            mine=speaker == USER,
            scripted=thread.get("originator") == "codex_exec" or thread.get("source") == "exec",
            # A fork copies turns under new times. Short turn ids are counters, which every thread shares.
            identity=f"{turn} {item_id} {text}" if item_id and len(turn) > 16 else None,
        )
        if speaker == ASSISTANT:
            yield message
        elif thread.get("parent_thread_id") or "subagent" in mapping(thread.get("source")):
            yield Dropped("host", prompt=True)
        else:
            yield _prompt(message)


def _event(row: Json | Problem) -> Json:
    payload = mapping(row.get("payload")) if isinstance(row, dict) and row.get("type") == "event_msg" else {}
    return mapping(payload.get("item")) if payload.get("type") == "item_completed" else payload


def _prompt(message: Message) -> Record:
    message.uncut = message.text
    message.text = pattern("codex", "image").sub("", logs.after_request_heading(message.text))
    if reply := pattern("codex", "reply").fullmatch(message.text.strip()):
        message.text = _answers(reply[1])
    return logs.typed_prompt("codex", message) if message.text.strip() else Dropped("host", True, message)


def _answers(reply: str) -> str:
    """What the person answered, without the agent's questions."""
    if (found := parsed(reply)) is None:
        return reply
    return "\n".join(string(mapping(entry).get("answer")) for entry in sequence(found) or [found])
