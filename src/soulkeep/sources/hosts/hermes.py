"""Hermes Agent: `state.db`."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import apsw

from soulkeep.jsontext import parsed
from soulkeep.sources import ASSISTANT, USER, Chat, Checkpoint, Dropped, Message, Record, Source
from soulkeep.sources.cleaning import notice, pattern
from soulkeep.sources.hosts import logs
from soulkeep.sources.jsonstream import mapping, string, text_blocks
from soulkeep.sources.times import machine_time

TITLE = "Hermes"
PRIORITY = 13

_STRUCTURED = "\0json:"
_TOOL = "tool"
_UNATTENDED = ("subagent", "cron", "tool", "webhook")
_COPY_SECONDS = 0.002


class _Session(NamedTuple):
    id: str
    source: str | None
    user_id: str | None
    parent_session_id: str | None
    cwd: str | None


class _Row(NamedTuple):
    id: int
    role: str
    text: str
    timestamp: float
    observed: bool


def homes(home: Path, environment: Mapping[str, str]) -> list[Path]:
    local = environment.get("LOCALAPPDATA") if sys.platform == "win32" else None
    return logs.named_folder(environment, "HERMES_HOME", Path(local, "hermes") if local else home / ".hermes")


def transcripts(folder: Path) -> list[Path] | None:
    found = logs.files(folder, "state.db", "profiles/*/state.db")
    is_home = folder.name == ".hermes" or (found and (folder / "config.yaml").is_file())
    readable = (file for file in found if os.access(file, os.R_OK))
    return found if is_home or any(_has_schema(Source.of_file(file)) for file in readable) else None


def _has_schema(source: Source) -> bool:
    """From the file's first pages, so that a damaged database is still found, and reported when read."""
    return logs.is_database(source) and b"parent_session_id" in source.head_bytes


def recognises(source: Source) -> bool:
    return logs.has_columns(source, "messages", "session_id", "role", "content", "timestamp")


def read(source: Source) -> Iterator[Record]:
    with logs.database(source) as db:
        found = db.execute(logs.select(db, "sessions", *_Session._fields))
        sessions = {row[0]: _Session(*row) for row in found}
        for session_id, count, last in db.execute(
            "SELECT session_id, count(*), max(id) FROM messages GROUP BY session_id ORDER BY min(id)"
        ).fetchall():
            checkpoint = Checkpoint.of(str(session_id), count, last)
            if session_id in sessions and checkpoint.is_new(source.checkpoints):
                yield from logs.session(logs.with_stops(_records(db, sessions[session_id])))
                yield checkpoint


def _records(db: apsw.Connection, session: _Session) -> Iterator[Record]:
    chat = Chat(session.id, TITLE, "agent", project=session.cwd)
    rows = _rows(db, session.id)
    copies = _beside_a_summary(rows)
    # Some versions compact into a new session, whose copies are of its parent's rows.
    earlier = _rows(db, session.parent_session_id) if copies and session.parent_session_id else []
    seen = {(row.role, row.text) for row in earlier}
    sender = string(session.user_id) or None
    for row in rows:
        is_copy = row.id in copies and (row.role, row.text) in seen
        seen.add((row.role, row.text))
        if row.role == _TOOL:
            if is_copy or not (refusal := _refusal(row.text)):
                continue
            yield Dropped("refusal")
            row = row._replace(role=USER, text=refusal["said"] or "")
        if not row.text:
            continue
        identity = f"{session.id} {row.timestamp} {row.role} {row.text}"  # an undo renumbers the rows
        message = Message(
            chat, row.role, row.text, machine_time(row.timestamp), str(row.id), identity=identity
        )
        if session.source in _UNATTENDED or pattern("hermes", "compaction").match(row.text):
            yield from [Dropped("host")] if row.role == USER else []
        elif is_copy:
            yield Dropped("copy")
        elif row.role == ASSISTANT:
            message.mine = False
            yield message
        elif row.observed:
            yield Dropped("overheard")
        elif reason := notice("hermes", row.text):
            yield Dropped(reason, prompt=True)
        else:
            # Through a messaging gateway, anyone who is allowed in can write.
            message.speaker, message.sender_id, message.mine = sender or USER, sender, not sender or None
            message.text = _without_notes(row.text)
            yield logs.prompt("hermes", message) if message.text else Dropped("host", prompt=True)


def _rows(db: apsw.Connection, session_id: str) -> list[_Row]:
    query = logs.select(db, "messages", "id", "role", "content", "timestamp", "observed")
    found = db.execute(
        f"{query} WHERE session_id = ? AND (role IN (?, ?) OR role = ? AND instr(content, 'BLOCKED:'))"
        " ORDER BY id",
        (session_id, USER, ASSISTANT, _TOOL),
    )
    return [_Row(id, role, _text(content), time or 0, bool(seen)) for id, role, content, time, seen in found]


def _refusal(result: str) -> re.Match[str] | None:
    """Only the tool's own error counts, since its output may quote anything."""
    if (found := parsed(result)) is not None:
        result = string(mapping(found).get("error"))
    return pattern("hermes", "refused").match(result)


def _text(content: object) -> str:
    text = content.decode(errors="replace") if isinstance(content, bytes) else string(content)
    if text.startswith(_STRUCTURED):
        blocks = parsed(text.removeprefix(_STRUCTURED))
        text = text_blocks([blocks] if isinstance(blocks, dict) else blocks)
    return text.strip()


def _beside_a_summary(rows: list[_Row]) -> set[int]:
    """The rows that were written in the same instant as a compaction's summary."""
    found = set()
    for at, summary in enumerate(rows):
        if pattern("hermes", "compaction").search(summary.text):
            for side in (rows[at::-1], rows[at:]):
                for row in side:
                    if abs(row.timestamp - summary.timestamp) > _COPY_SECONDS:
                        break
                    found.add(row.id)
    return found


def _without_notes(text: str) -> str:
    """Remove the bracketed notes that Hermes puts before a message. What a voice note said is kept."""
    dictated = []
    while pattern("hermes", "note").match(text):
        end = _closing_bracket(text)
        if said := pattern("hermes", "voice").match(text[:end]):
            dictated.append(said[1])
        text = text[end:].lstrip()
    return "\n".join([*dictated, text]).strip()


def _closing_bracket(text: str) -> int:
    depth = 0
    for at, character in enumerate(text, 1):
        depth += (character == "[") - (character == "]")
        if not depth:
            return at
    return text.find("]\n") + 1 or len(text)
