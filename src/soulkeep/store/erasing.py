"""Applying the column policies."""

import json
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from soulkeep.store.database import AMONG, Store, as_json, id_list
from soulkeep.store.messages import ASSISTANT
from soulkeep.store.policies import JSON_COLUMNS, SETTINGS_WITHOUT_WORDS, TABLES
from soulkeep.store.pruning import Holds, holds_within, pruned

_ROLES = ("user", ASSISTANT)


class Change(NamedTuple):
    """Something other than a message or a claim that is erased or edited."""

    table: str
    text: str


def apply_policies(db: Store, holds: Holds, persona: str | None = None) -> list[Change]:
    """Take the text out of every searched column. With `persona`, only out of that one's rows."""
    changes = []
    for table, column, scope in _searched(persona):
        policy, is_json = TABLES[table], f"{table}.{column}" in JSON_COLUMNS
        where = f"{column} = ?1 AND {scope}"
        sql = f"SELECT DISTINCT {column} FROM {table} WHERE {column} != ?1 AND {scope}"
        for text in db.column(sql, ("", persona)):
            value = json.loads(text) if is_json else text
            if text in _ROLES or not holds_within(value, holds):
                continue
            if column in policy.row.split():
                db.execute(f"DELETE FROM {table} WHERE {where}", (text, persona))
            else:
                new = policy.replaced[column] if column in policy.replaced else as_json(pruned(value, holds))
                new = new(text) if callable(new) else new
                db.execute(f"UPDATE OR REPLACE {table} SET {column} = ?3 WHERE {where}", (text, persona, new))
            changes.append(Change(table, text))
    for name, value in _settings(db) if persona is None else ():
        if holds_within(value, holds):
            db.set(name, pruned(value, holds))
            changes.append(Change("settings", name))
    return changes


def texts_for(db: Store, holds: Holds) -> set[str]:
    """The texts in the searched columns for which `holds` is true."""
    found = set()

    def note(text: str) -> bool:
        if holds(text):
            found.add(text)
        return False

    apply_policies(db, note)
    return found


def citing(db: Store, numbers: Collection[int]) -> set[str]:
    """The ids of all that cites any of the messages."""
    return set(db.column(f"SELECT DISTINCT item FROM evidence WHERE message_id {AMONG}", (id_list(numbers),)))


def delete_cited(db: Store, items: Collection[str]) -> list[Change]:
    return [
        Change(table, text)
        for table, policy in TABLES.items()
        if policy.cited
        for text in db.column(
            f"DELETE FROM {table} WHERE id {AMONG} RETURNING {policy.row.split()[0]}", (id_list(items),)
        )
    ]


def delete_messages(db: Store, numbers: Collection[int]) -> int:
    """With the conversations and chats that are left empty."""
    count = len(db.column(f"DELETE FROM messages WHERE id {AMONG} RETURNING id", (id_list(numbers),)))
    db.execute("DELETE FROM conversations WHERE id NOT IN (SELECT conversation_id FROM messages)")
    db.execute("DELETE FROM chats WHERE id NOT IN (SELECT chat_id FROM conversations)")
    return count


def listed_items(db: Store) -> set[str]:
    """The ids of the rows that cite messages and can be deleted by a policy."""
    tables = ["proposals", "rules", *(name for name, policy in TABLES.items() if policy.cited)]
    return {item for table in tables for item in db.column(f"SELECT id FROM {table}")}


def _searched(persona: str | None) -> Iterator[tuple[str, str, str]]:
    for table, policy in TABLES.items():
        is_a_personas = "persona" in policy.no_words.split()
        if persona is None or is_a_personas:
            scope = "?2 ISNULL" if persona is None else "persona = ?2"
            yield from ((table, column, scope) for column in policy.searched)


def _settings(db: Store) -> list[tuple[str, Any]]:
    return [
        (name, json.loads(value))
        for name, value in db.all("SELECT name, value FROM settings")
        if not any(fnmatchcase(name, pattern) for pattern in SETTINGS_WITHOUT_WORDS)
    ]
