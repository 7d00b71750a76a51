"""Taking in what SoulForge kept."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from soulkeep import clock
from soulkeep.documents import document, versions
from soulkeep.documents.instruction_files import standing_files
from soulkeep.home import Home
from soulkeep.hosts.known import SOUL
from soulkeep.jsontext import object_in

OBSERVATIONS = "forge.soulforge_observations"
_BACKUP = re.compile(r"soul-(\d{4}-\d\d-\d\d)(?:_(\d\d)-(\d\d)-(\d\d))?\.md")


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


def _observations(path: Path) -> dict[str, Any]:
    text = document.read(path).body.removeprefix(document.BOM).strip()
    return object_in(path, lambda: json.loads(text or "{}"), "forge.bad_observations")


def _made(backup: Path) -> str:
    if named := _BACKUP.fullmatch(backup.name):
        try:
            time = ":".join(part or "00" for part in named.groups()[1:])
            return clock.stamp(datetime.fromisoformat(f"{named[1]}T{time}+00:00"))
        except ValueError:
            pass
    return clock.stamp(datetime.fromtimestamp(backup.stat().st_mtime, UTC))
