"""Fields of soul-archive's files that have no claim, kept so that an export can write them back."""

import json
from collections import defaultdict
from typing import Any

from soulkeep.store.database import Store, as_json


def put(db: Store, file: str, extras: dict[str, Any]) -> None:
    rows = [(file, name, as_json(value)) for name, value in extras.items()]
    db.executemany("REPLACE INTO adopted_extras VALUES (?, ?, ?)", rows)


def by_file(db: Store) -> defaultdict[str, dict[str, Any]]:
    extras: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for file, name, value in db.all("SELECT file, name, value FROM adopted_extras"):
        extras[file][name] = json.loads(value)
    return extras
