"""The agent's reflections, corrections and episodes."""

import json
from collections.abc import Mapping
from typing import Any

from soulkeep.store import evidence
from soulkeep.store.database import Store
from soulkeep.store.views import cites_only_open_messages


def put(db: Store, kind: str, record: Mapping[str, Any], *, message: int | None = None, copy: int = 0) -> str:
    """Keep a record once, however often it is given. `copy` tells apart records that are truly repeated."""
    item = evidence.stable_id("a", kind, json.dumps(record, sort_keys=True), str(copy))
    db.execute(
        "INSERT OR IGNORE INTO agent_records VALUES (?, ?, ?, ?)", (item, kind, json.dumps(record), message)
    )
    if message:
        evidence.add(db, item, [message])
    return item


def of_kind(db: Store, kind: str, *, submitted_only: bool = False) -> dict[str, dict[str, Any]]:
    """Records by id, in the order in which they came."""
    sql = f"""SELECT id, record FROM agent_records WHERE kind = ? AND NOT (? AND message_id NOT NULL)
              AND {cites_only_open_messages("agent_records.id")} ORDER BY rowid"""
    return {item: json.loads(record) for item, record in db.all(sql, (kind, submitted_only))}


def messages_recorded(db: Store) -> set[int]:
    return set(db.column("SELECT message_id FROM agent_records WHERE message_id IS NOT NULL"))
