"""How `Soul` opens a home, and that the manual names only what it has."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from soulkeep import Soul, SoulError

ROOT = Path(__file__).parents[1]


def test_the_manual_names_only_methods_that_exist():
    parts, relics = (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8").split("## Relics and")
    rows = re.findall(r"^\| `(\w+)` \| (.*)", parts.partition("## Parts")[2], re.MULTILINE)
    named = [(part, name) for part, row in rows for name in re.findall(r"`(\w+)\(", row)]
    named += [("relics", name) for name in re.findall(r"`(\w+)[(`]", relics)]
    assert len(named) > 100
    assert [(part, name) for part, name in named if not hasattr(getattr(Soul(), part), name)] == []


def test_no_sql_outside_the_store():
    # Readers query other programs' databases, and the Garden's server has its own.
    source, exempt = ROOT / "src" / "soulkeep", ("store", "sources", "garden")
    sql = re.compile(
        r"\b(?:SELECT|INSERT|DELETE FROM|UPDATE|PRAGMA|WHERE|ORDER BY)\b|messages\.matching\("
        r"|\b_?(?:db|connection)\.(?:execute|executemany|insert|all|one|value|column|pragma)\("
    )
    files = [path for path in source.rglob("*.py") if path.relative_to(source).parts[0] not in exempt]
    assert files and [path.name for path in files if sql.search(path.read_text(encoding="utf-8"))] == []


@pytest.mark.slow
def test_the_key_follows_changes_and_a_lock_outlasts_other_threads():
    soul = Soul()
    soul.portrait.add("hometown", "Cork")
    soul.protection.protect("first")
    Soul(passphrase="first").protection.change_passphrase("second")
    with pytest.raises(SoulError, match="wrong"):
        soul.facts()
    soul.protection.unlock("second")
    with pytest.raises(SoulError, match="wrong"):
        soul.protection.unlock("third")
    with soul, ThreadPoolExecutor(1) as other:
        assert soul.facts()[0]["value"] == "Cork"
        other.submit(soul.protection.lock).result()
    with pytest.raises(SoulError, match="is protected"):
        soul.facts()


def test_several_decisions_are_kept_together_or_not_at_all():
    portrait = Soul().portrait
    fact = portrait.add("hometown", "Cork")
    with pytest.raises(SoulError, match="Nothing has the id"):
        portrait.decide_all([(fact.id, "reject", ""), ("absent", "reject", "")])
    assert [found.value for found in portrait.facts()] == ["Cork"]
    decision = portrait.decide(fact.id, "correct", "Galway")
    assert [found.value for found in portrait.facts()] == ["Galway"]
    portrait.undo(decision)
    assert [found.value for found in portrait.facts()] == ["Cork"]
