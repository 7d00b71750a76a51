import json

import pytest

from soulkeep.api.forgetting import Selection, forget
from soulkeep.errors import SoulError
from soulkeep.forge import adoption, review
from soulkeep.forge.lessons import overview, patterns, records
from soulkeep.forge.proposing import propose
from soulkeep.forge.reflecting import reflect
from soulkeep.forge.timeline import timeline


def test_a_lesson_is_merged_with_its_twin_but_not_its_opposite(home):
    for lesson in ("Use tabs, not spaces", "use tabs, not spaces!", "Use spaces, not tabs"):
        records.submit_reflection(home, "Format the code", "partial", lesson=lesson)
    first, second = patterns.library(home)
    assert (first["applications"], second["applications"]) == (1, 0)
    for _ in range(4):
        patterns.rate(home, second["id"], helped=False)
    assert patterns.organise(home) == {"merged": 0, "pruned": 1}


def test_lessons_for_a_task(soul):
    soul("agent", "reflect", "Migrate the database", "--lesson", "Back up the database before a migration")
    soul("agent", "episode", "Bake a cake", "--insight", "Preheat the oven")
    found = soul("agent", "lessons", "database migration", "--json").json
    assert [lesson["text"] for lesson in found] == ["Back up the database before a migration"]


def test_corrections_are_detected_once_and_switches_hold(home, say):
    say("Stop apologising.", "No need to say sorry.", "Quit apologising, please.")
    home.config.set("agent_self_improvement.enabled", False)
    assert overview.status(home)["corrections"] == 0
    with pytest.raises(SoulError, match="is off"):
        records.submit_episode(home, "A task", "success")
    home.config.set("agent_self_improvement.enabled", True)
    overview.status(home)
    assert overview.status(home) == {
        "enabled": True,
        "reflections": 0,
        "corrections": 3,
        "episodes": 0,
        "patterns": 0,
    }


def test_agent_records_come_back_as_they_went_in(run, tmp_path):
    library = {
        "patterns": {"p": {"id": "p", "pattern": "Answer first", "confidence": 0.9, "extra": [1]}},
        "_meta": {"last_updated": "2026-03-14T08:15:00+00:00", "total_patterns": 1},
    }
    reflection, episode = {"task": "a", "odd": None}, {"date": "2026-03-14", "task": "b"}
    files = {
        "identity/basic_info.json": [{}],
        "agent/patterns.json": [library],
        "agent/reflections.jsonl": [reflection] * 2,
        "agent/corrections.jsonl": [],
        "agent/episodes/2026-03-14.jsonl": [episode],
    }
    for name, held in files.items():
        (path := tmp_path / "old" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(map(json.dumps, held)))
    for _ in range(2):
        run("learn", tmp_path / "old")
    run("export", new := tmp_path / "new")
    assert json.loads((new / "agent/patterns.json").read_text()) == library
    logs = {p.relative_to(new).as_posix(): p.read_text().splitlines() for p in new.glob("agent/**/*.jsonl")}
    assert {name: list(map(json.loads, lines)) for name, lines in logs.items()} == dict(
        list(files.items())[2:]
    )


def test_soulforge_backups_become_versions(home, soul_file, tmp_path):
    (tmp_path / "backups").mkdir()
    (tmp_path / "backups" / "soul-2025-02-01_10-08-52.md").write_text("old\n")
    (tmp_path / "observations.json").write_text('{"session_count": 11}', encoding="utf-16")
    soul_file.write_text("new\n")
    assert adoption.adopt_soulforge(home, tmp_path) == {"sessions": 11, "versions": 1}
    assert adoption.adopt_soulforge(home, tmp_path)["versions"] == 0
    review.restore(home, "2025-03-01")
    assert soul_file.read_text() == "old\n"


def test_forgetting_reaches_every_table(home, say, soul_file):
    soul_file.write_text("Be honest.\n")
    say("Use zorblax, not npm.", "I told you, we use zorblax here.", "Why npm again? zorblax please.")
    review.accept(home, propose(home)[0].id)
    reflect(home)
    assert overview.status(home)["patterns"] == 1
    assert "zorblax" in timeline(home)[-1].added[-1]
    assert forget(home, Selection(matching="zorblax")).still_held == [soul_file]
    for table in ("proposals", "file_versions", "insights", "agent_records", "rules", "rule_events"):
        assert "zorblax" not in str(home.db.all(f"SELECT * FROM {table}"))
