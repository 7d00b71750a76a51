"""Carrying the person's decisions from the live store into one that is about to replace it."""

import json

from soulkeep.store import chats, rules
from soulkeep.store.database import AMONG, Store
from soulkeep.store.rules import Event


def carry_decisions(live: Store, restored: Store) -> bool:
    """Whether any decision on a claim was new. The Relics' own files are the live ones too."""
    subjects = {"owner", *restored.column("SELECT id FROM personas")}
    known = set(restored.all("SELECT * FROM decisions"))
    new = [row for row in live.all("SELECT * FROM decisions") if row[2] in subjects and row not in known]
    _put(restored, "decisions", new)

    _put(restored, "proposals", live.all("SELECT * FROM proposals WHERE status != 'open'"))
    _put(restored, "rules", live.all("SELECT * FROM rules WHERE decided NOT NULL"))
    history = set(live.all("SELECT * FROM rule_events")) - set(restored.all("SELECT * FROM rule_events"))
    for rule, *event in sorted(history, key=lambda row: row[:3]):
        rules.add_event(restored, rule, Event(*event))
    folders = json.dumps(live.column("SELECT folder FROM relic_files"))
    restored.execute(f"DELETE FROM relic_files WHERE folder {AMONG}", (folders,))
    _put(restored, "relic_files", live.all("SELECT * FROM relic_files"))
    for persona, status, consent in live.all("SELECT id, status, state -> 'consent' FROM personas"):
        restored.execute(
            "UPDATE personas SET status = ?2,"
            " state = iif(?3 ISNULL, state, json_set(state, '$.consent', json(?3))) WHERE id = ?1",
            (persona, status, consent),
        )
    for number, chat in same_chats(live, restored).items():
        restored.execute("UPDATE chats SET shared = coalesce(?, shared) WHERE id = ?", (chat.shared, number))
    return bool(new)


def same_chats(live: Store, restored: Store) -> dict[int, chats.Chat]:
    """By its number in the restored store, each chat as it is in the live one."""
    found = {chats.source_id(chat.source, chat.key): chat for chat in chats.select(live)}
    numbers = {chats.source_id(chat.source, chat.key): chat.number for chat in chats.select(restored)}
    return {number: found[name] for name, number in numbers.items() if name in found}


def _put(db: Store, table: str, rows: list[tuple[object, ...]]) -> None:
    """An upsert, since replacing a row would cut the links to it."""
    columns = db.column("SELECT name FROM pragma_table_info(?)", (table,))
    updates = ", ".join(f"{name} = excluded.{name}" for name in columns)
    blanks = ", ".join("?" * len(columns))
    db.executemany(f"INSERT INTO {table} VALUES ({blanks}) ON CONFLICT DO UPDATE SET {updates}", rows)
