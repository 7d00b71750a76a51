"""A new text column or setting needs a line in store/policies.py."""

import json
import re
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path

import pytest
from homes import files_holding

import soulkeep
from soulkeep import words
from soulkeep.store.policies import JSON_COLUMNS, PRUNED_SETTINGS, SETTINGS_WITHOUT_WORDS, TABLES, tables_in

MARKER = "Zqxplanted"
# Derived from a column that is planted, or a Relic's own name and files, which have tests of their own.
NOT_PLANTED = {"claims", "recall_spaced", "recall_words", "relic_files", "settings"}
SPECIAL = {
    "file_versions.content": f"# Soul\n- {MARKER}\n".encode(),
    "persona_snapshots.files": json.dumps({"memory.md": f"## Then\n\n{MARKER} came.\n"}),
    "personas.folder": f"/elsewhere/{MARKER}/relic",
}
COLUMNS = [
    f"{table}.{column}"
    for table, policy in TABLES.items()
    for column in policy.with_words
    if table not in NOT_PLANTED and column not in ("own_text", "slug")
]


def test_every_text_column_has_one_policy(home):
    assert set(tables_in(home.db)) == TABLES.keys()
    for table, policy in TABLES.items():
        texts = home.db.column(
            "SELECT name FROM pragma_table_info(?) WHERE type IN ('TEXT', 'BLOB', '')", (table,)
        )
        assert sorted(texts) == sorted([*policy.no_words.split(), *policy.with_words]), table
        if policy.searched and table not in ("findings", "decisions"):
            assert all(words.entry(language, "safety.records")[table] for language in words.LANGUAGES)


def test_every_setting_has_a_policy():
    root, names = Path(soulkeep.__file__).parent, set()
    for path in root.rglob("*.py"):
        for expression in re.findall(
            r'db\.set\(\s*("[^"]+"|(?:\w+\.)?[A-Z_]+),', path.read_text(encoding="utf-8")
        ):
            module = import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
            names.add(eval(expression, vars(module)))
    assert len(names) > 20
    declared = (*SETTINGS_WITHOUT_WORDS, *PRUNED_SETTINGS)
    assert [name for name in names if not any(fnmatchcase(name, pattern) for pattern in declared)] == []


def plant(db, table, column, value):
    """Add a row that holds the value in this column, and something harmless in the others."""
    schema = db.value("SELECT sql FROM sqlite_schema WHERE name = ?", (table,))
    parents = {row[3]: (row[2], row[4]) for row in db.all(f"PRAGMA foreign_key_list({table})")}
    row = {}
    for _, name, kind, is_needed, default, is_key in db.all(f"PRAGMA table_info({table})"):
        shape, choice = (
            JSON_COLUMNS.get(f"{table}.{name}"),
            re.search(rf"CHECK \({name} IN \('(\w+)'", schema),
        )
        if name == column:
            row[name] = value
        elif name in parents and is_needed:
            row[name] = plant(db, parents[name][0], None, None)[parents[name][1]]
        elif (is_needed or is_key) and default is None:
            number = db.value("SELECT abs(random()) % 1000000")
            plain = (
                number if kind in ("INTEGER", "REAL") else b"%d" % number if kind == "BLOB" else f"x{number}"
            )
            plain = "stated" if name == "origin" else plain
            row[name] = choice[1] if choice else {"object": "{}", "array": "[]", "*": "[]"}.get(shape, plain)
    db.execute(
        f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
    )
    # An empty chat or conversation would go whatever its policy.
    if table in ("chats", "conversations") and column:
        child, link = ("conversations", "chat_id") if table == "chats" else ("messages", "conversation_id")
        plant(db, child, link, row["id"])
    return row


@pytest.mark.parametrize("place", [*COLUMNS, *PRUNED_SETTINGS])
def test_a_marker_planted_anywhere_is_erased(home, place):
    from soulkeep.privacy.erasure import erase, scrub
    from soulkeep.privacy.selection import Selection, select

    if place in PRUNED_SETTINGS:
        home.db.set(place, {"kept": 1, "inner": [{"deep": f"about {MARKER}"}]})
    else:
        shaped = {"object": {"note": MARKER}, "array": [MARKER], "*": [MARKER]}.get(JSON_COLUMNS.get(place))
        plant(
            home.db, *place.split("."), SPECIAL.get(place, json.dumps(shaped) if shaped else f"on {MARKER}")
        )
    assert files_holding(home.folder, MARKER)
    erase(home, select(home.db, Selection(matching=MARKER)))
    scrub(home.db)
    assert files_holding(home.folder, MARKER) == []
