"""Taking in what SoulForge and soul-archive kept, and giving the agent's records back in their shapes."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from soulkeep import clock
from soulkeep.documents import document, versions
from soulkeep.documents.instruction_files import standing_files
from soulkeep.errors import SoulError
from soulkeep.forge.lessons import patterns, records
from soulkeep.forge.lessons.records import Record
from soulkeep.home import Home
from soulkeep.hosts.known import SOUL
from soulkeep.store import agent_records

OBSERVATIONS = "forge.soulforge_observations"
_LIBRARY_FIELDS = "forge.pattern_library_fields"
_BACKUP = re.compile(r"soul-(\d{4}-\d\d-\d\d)(?:_(\d\d)-(\d\d)-(\d\d))?\.md")


class AgentRecords(NamedTuple):
    patterns: dict[str, Any]  # the whole of patterns.json
    reflections: list[Record]
    corrections: list[Record]
    episodes: dict[str, list[Record]]  # by date, as in episodes/DATE.jsonl


def is_soulforge_memory(folder: Path) -> bool:
    return (folder / "observations.json").is_file() or any(folder.glob("backups/soul-*.md"))


def adopt_soulforge(home: Home, memory: Path) -> dict[str, int]:
    """Take in a `memory/` folder, which is left as it is. Its backups become versions of `SOUL.md`."""
    soul = next(iter(standing_files(home)), memory.parent / SOUL).absolute()
    observed = _observations(memory / "observations.json")
    backups = [*memory.glob("soul-baseline.md"), *sorted(memory.glob("backups/*.md"))]
    new = 0
    with home.db.transaction():
        if observed:
            home.db.set(OBSERVATIONS, observed)
        for path in backups:
            backup, made = document.parse(soul, document.read(path).content), _made(path)
            earlier = versions.select(home.db, file=str(soul), cause="imported")
            is_dated = _BACKUP.fullmatch(path.name)
            if not any(old.made == made if is_dated else old.content == backup.content for old in earlier):
                versions.record(home, backup, "imported", made=made)
                new += 1
    sessions = observed.get("session_count")
    return {"sessions": sessions if isinstance(sessions, int) else 0, "versions": new}


def adopt_agent_records(
    home: Home,
    *,
    patterns_file: Mapping[str, Any] | None = None,
    reflections: Iterable[Mapping[str, Any]] = (),
    corrections: Iterable[Mapping[str, Any]] = (),
    episodes: Iterable[Mapping[str, Any]] = (),
) -> int:
    """Take in the parsed files of an `agent/` folder, every field kept. Returns how many were new."""
    db = home.db
    with db.transaction():
        before = agent_records.count_with_rules(db)
        for kind, given in zip(records.KINDS, (reflections, corrections, episodes), strict=True):
            copies: Counter[str] = Counter()
            for record in given:
                if isinstance(record, Mapping):
                    key = json.dumps(record, sort_keys=True)
                    agent_records.put(db, kind, record, copy=copies[key])
                    copies[key] += 1
        rest = dict(patterns_file or {})
        library = rest.pop("patterns", None)
        for item, pattern in library.items() if isinstance(library, Mapping) else ():
            if isinstance(pattern, Mapping):
                patterns.adopt(home, item, pattern)
        if rest:
            db.set(_LIBRARY_FIELDS, rest)
        return agent_records.count_with_rules(db) - before


def exported_agent_records(home: Home) -> AgentRecords:
    """The contents of an `agent/` folder."""
    library = {pattern["id"]: pattern for pattern in patterns.library(home)}
    rest = home.db.get(_LIBRARY_FIELDS, {})
    meta = rest.get("_meta") if isinstance(rest.get("_meta"), dict) else {}
    meta = {"last_updated": home.stamp(), **meta, "total_patterns": len(library)}
    episodes = defaultdict(list)
    for episode in agent_records.of_kind(home.db, "episode").values():
        # The date names a file, so nothing else may pass for one.
        day = re.search(
            r"\d{4}-\d\d-\d\d", f"{episode.get('date')} {episode.get('timestamp')} {home.stamp()}"
        )
        episodes[day[0] if day else ""].append(episode)
    return AgentRecords(
        {"patterns": library, **rest, "_meta": meta},
        list(agent_records.of_kind(home.db, "reflection").values()),
        list(agent_records.of_kind(home.db, "correction").values()),
        dict(episodes),
    )


def _observations(path: Path) -> dict[str, Any]:
    try:
        found = json.loads(document.read(path).body.removeprefix(document.BOM).strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise SoulError("forge.bad_observations", path=path, reason=error) from None
    if not isinstance(found, dict):
        raise SoulError("forge.bad_observations", path=path, reason=type(found).__name__)
    return found


def _made(backup: Path) -> str:
    if named := _BACKUP.fullmatch(backup.name):
        try:
            time = ":".join(part or "00" for part in named.groups()[1:])
            return clock.stamp(datetime.fromisoformat(f"{named[1]}T{time}+00:00"))
        except ValueError:
            pass
    return clock.stamp(datetime.fromtimestamp(backup.stat().st_mtime, UTC))
