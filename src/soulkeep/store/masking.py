"""Masking the credentials that an earlier release stored in the clear."""

import json
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from soulkeep.store.database import Store

MASKED_SINCE = 12  # the format whose rules are today's; raise it with a migration when they find more
UNSCRUBBED = "safety.unscrubbed"  # set until the bytes of what was erased have left the files
UNMASKED = "safety.unmasked"  # set until the backups and Relics in the home have been masked too
# Paths and keys must go on matching, and undo must give a person's file back as it was.
_KEPT_EXACT = ("key", "path", "origin", "project", "file", "current", "written", "id", "name", "sender_id")


def mask_stored(db: "Store") -> bool:
    """Whether anything changed. It works on a store of any format."""
    from soulkeep.nlp.secrets import mask_secrets
    from soulkeep.store.policies import JSON_COLUMNS, TABLES, tables_in

    changed = False
    with db.transaction():
        for table in tables_in(db):
            policy = TABLES.get(table)
            if policy is None or not policy.exported or table in ("file_versions", "persona_snapshots"):
                continue
            present = db.column("SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'", (table,))
            for column in set(policy.with_words).intersection(present).difference(_KEPT_EXACT):
                mask: Any = _masked_json if f"{table}.{column}" in JSON_COLUMNS else mask_secrets
                db.connection.create_scalar_function("masked", mask, 1)
                is_clear = f"iif({column} NOT NULL, {column} != masked({column}), 0)"
                db.execute(f"UPDATE OR REPLACE {table} SET {column} = masked({column}) WHERE {is_clear}")
                changed |= bool(db.connection.changes())
        if changed:
            db.execute("DELETE FROM progress")
    return changed


def masked_within(value: Any) -> Any:
    from soulkeep.nlp.secrets import mask_secrets

    if isinstance(value, dict):
        return {name: masked_within(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(masked_within, value))
    return mask_secrets(value) if isinstance(value, str) else value


def _masked_json(text: str) -> str:
    value = json.loads(text)
    return text if (masked := masked_within(value)) == value else json.dumps(masked, ensure_ascii=False)
