"""OpenClaw: a database per agent, and the JSONL files of earlier versions, which an upgrade leaves behind."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path, PurePath

import apsw

from soulkeep.hosts.known.openclaw import openclaw_owners, openclaw_state
from soulkeep.jsontext import parsed
from soulkeep.sources import Chat, Checkpoint, Dropped, Owner, Problem, Record, Source, limits
from soulkeep.sources.hosts import logs
from soulkeep.sources.hosts.openclaw_events import records_of
from soulkeep.sources.jsonstream import Json, mapping, string

TITLE = "OpenClaw"
PRIORITY = 10

_DATABASE = "agent/openclaw-agent.sqlite"
_TRANSCRIPT = re.compile(r".*(?<!\.trajectory)\.jsonl(?:\.(?:reset|deleted)\..*|\.zst)?")
_FIRST_EVENT = re.compile(r'\s*\{[^\n]*"type":\s*"session"')
_UNATTENDED = re.compile(r"agent:[^:]*:(?:cron|subagent|hook|acp):")


def homes(home: Path, environment: Mapping[str, str]) -> list[Path]:
    return [openclaw_state(home, environment)]


def transcripts(folder: Path) -> list[Path] | None:
    if folder.name == "sessions" and (folder / "sessions.json").is_file():
        return _session_files(folder)
    agents = [agent for agent in (folder, *sorted(folder.glob("agents/*"))) if _is_agent(agent)]
    if not agents and not (folder / "openclaw.json").is_file():
        return None
    return [
        file for agent in agents for file in logs.files(agent, _DATABASE) + _session_files(agent / "sessions")
    ]


def _is_agent(folder: Path) -> bool:
    if (folder / _DATABASE).exists():
        return True
    in_place = folder.absolute().parent.name == "agents"
    return (in_place or (folder / "sessions/sessions.json").exists()) and any(folder.glob("sessions/*.json*"))


def _session_files(folder: Path) -> list[Path]:
    return [file for file in logs.files(folder, "*", "cold/*") if _TRANSCRIPT.fullmatch(file.name)]


def recognises(source: Source) -> bool:
    if logs.is_database(source):
        return logs.has_columns(source, "transcript_events", "session_id", "event_json")
    plain = logs.unpacked(source)
    return bool(_FIRST_EVENT.match(plain.head[:2000])) or plain.has_keys(
        "parentId", "message", "role", "type"
    )


def read(source: Source) -> Iterator[Record]:
    name = PurePath(source.name).name
    if ".jsonl.deleted." in name:
        yield Dropped("deleted_chat")
        return
    yield from map(Owner, _configured_owners(source.path))
    if logs.is_database(source) or name.endswith(".sqlite"):
        yield from _read_database(source)
    else:
        session_id, index = name.partition(".")[0], source.path and source.path.with_name("sessions.json")
        keys = _session_keys(index, index.stat().st_mtime_ns) if index and index.is_file() else {}
        yield from _session(session_id, keys.get(session_id, ""), _log_events(source))


def _session(session_id: str, key: str, events: Iterator[Json | Problem]) -> Iterator[Record]:
    chat = Chat(session_id, TITLE, "agent")
    return logs.session(records_of(chat, events, unattended=bool(_UNATTENDED.match(key))))


def _log_events(source: Source) -> Iterator[Json | Problem]:
    for event in logs.events(source):
        # An archive may hold the table's rows in place of bare events.
        stored = None if isinstance(event, Problem) else mapping(event.get("row", event)).get("event_json")
        yield _event(source, source.stem, stored, None) if stored else event


def _read_database(source: Source) -> Iterator[Record]:
    with logs.database(source) as db:
        if not logs.columns(db, "transcript_events"):
            return  # from before transcripts moved into the database
        keys: dict[str, str] = {}
        if logs.columns(db, "session_windows"):
            keys = dict(db.execute(logs.select(db, "session_windows", "session_id", "session_key")))
        yield from _archives(source, db, keys)
        rows = logs.select(db, "transcript_events", "event_json", "event_zstd")
        for session_id, count, last in db.execute(
            "SELECT session_id, count(*), max(seq) FROM transcript_events GROUP BY session_id"
        ).fetchall():
            session = str(session_id)
            # A rewritten transcript can be as long as it was, so its last row is part of the stamp.
            newest = db.execute(f"{rows} WHERE session_id = ? AND seq = ?", (session, last)).fetchone()
            checkpoint = Checkpoint.of(session, count, last, newest)
            if checkpoint.is_new(source.checkpoints):
                found = db.execute(f"{rows} WHERE session_id = ? ORDER BY seq", (session,))
                events = (_event(source, session, text, packed) for text, packed in found)
                yield from _session(session, keys.get(session) or "", events)
                yield checkpoint


def _archives(source: Source, db: apsw.Connection, keys: Mapping[str, str]) -> Iterator[Record]:
    """Old sessions that were packed away. The ones that the user deleted stay unread."""
    for table in ("session_transcript_archives", "session_transcript_cold_archives"):
        if "archive_blob" not in logs.columns(db, table):
            continue
        query = logs.select(db, table, "session_id", "generation", "reason", "session_key", "archive_blob")
        for session_id, generation, reason, key, blob in db.execute(query):
            checkpoint = Checkpoint.of(f"{table} {session_id} {generation}")
            if reason != "deleted" and isinstance(blob, bytes) and checkpoint.is_new(source.checkpoints):
                events = _log_events(Source.of_bytes(source.name, blob))
                yield from _session(session_id, key or keys.get(session_id) or "", events)
                yield checkpoint


def _event(source: Source, session: str, text: str | None, packed: bytes | None) -> Json | Problem:
    import zstandard

    try:
        if text is None:
            text = _decompress(packed or b"").decode()
        return mapping(json.loads(text, strict=False))
    except (ValueError, TypeError, RecursionError, zstandard.ZstdError):
        return Problem(source.error("bad_row", session=session))


def _decompress(packed: bytes) -> bytes:
    """Up to the size limit; a longer row then fails as cut-off JSON."""
    import zstandard

    stream, data = zstandard.ZstdDecompressor().stream_reader(packed), bytearray()
    while len(data) < limits.RECORD_CHARACTERS and (block := stream.read(65536)):
        data += block
    return bytes(data)


@lru_cache(maxsize=4)
def _session_keys(index: Path, modified: int) -> dict[str, str]:
    """`modified` renews the cache when the file changes."""
    try:
        entries = mapping(parsed(index.read_bytes()))
    except OSError:
        return {}
    return {string(mapping(entry).get("sessionId")): key for key, entry in entries.items()}


def _configured_owners(file: Path | None) -> list[str]:
    for folder in file.absolute().parents if file else ():
        if folder.name == "agents":
            return [string(one).rpartition(":")[2] for one in openclaw_owners(folder.parent) if one != "*"]
    return []
