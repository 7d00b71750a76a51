import json

import pytest

from soulkeep.rapport import scoring
from soulkeep.rapport.days import history

STATE = {
    "syncRate": 47,
    "personalityType": "humorous",
    "lastUpdated": "2026-03-21",
    "consecutiveQuietDays": 2,
}
ROWS = [
    {"date": "2026-03-20", "syncRate": 45, "change": 1, "trigger": "聊了很久的猫和晚饭", "level": "Synced"},
    {"date": "2026-03-21", "syncRate": 47, "change": 2, "trigger": "good news", "level": "Synced"},
]
HISTORY = "".join(json.dumps(row, ensure_ascii=False) + "\r\n" for row in ROWS)


def write_soulsync(folder, encoding="utf-8", history=HISTORY):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "state.json").write_bytes(json.dumps(STATE).encode(encoding))
    (folder / "history.jsonl").write_bytes(history.encode(encoding))


def test_soulsync_under_openclaw_is_carried_on(soul, scratch_home):
    folder = scratch_home / ".openclaw" / "syncrate"
    write_soulsync(folder)
    config = {"dailyDecay": 1, "decayThresholdDays": 4, "signalGardenUrl": "http://127.0.0.1:1"}
    (folder / "config.json").write_text(json.dumps(config))
    env = {"SOUL_HOME": None, "SOUL_NOW": "2026-03-24T09:00"}
    assert soul("syncrate", "--json", env=env).json.items() >= STATE.items()
    scored = soul("syncrate", "daily", "--json", env=env).json["scored"]
    assert [(day["date"], day["syncRate"]) for day in scored] == [("2026-03-22", 47), ("2026-03-23", 46)]
    assert len((folder / "history.jsonl").read_bytes().splitlines()) == 4
    assert (folder / "history.jsonl.soulsync").read_bytes() == HISTORY.encode()
    assert soul("syncrate", "garden", "--json", env=env).json["joined"] is False


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_files_in_any_usual_encoding(home, encoding):
    write_soulsync(home.folder, encoding)
    assert scoring.status(home).rate == 47
    assert [day.to_json() for day in history(home)] == [row | {"id": f"day-{row['date']}"} for row in ROWS]


def test_a_torn_line_is_named_and_the_rest_is_kept(home, soul):
    write_soulsync(home.folder, history=HISTORY + '{"date": "2026-03-2')
    ran = soul("syncrate", "history", "--json")
    assert len(ran.json) == 2
    assert "Line 3" in ran.err


def test_a_damaged_state_is_left_untouched(home, soul):
    (home.folder / "state.json").write_text('{"syncRate": 4')
    assert "left untouched" in soul("syncrate", "daily", expect=1).err
    assert (home.folder / "state.json").read_text() == '{"syncRate": 4'


def test_json_as_an_agent_writes_it(home, soul):
    write_soulsync(home.folder, history='{"date": "2026/03/21", "syncRate": "47%", "change": "+2",},')
    (home.folder / "state.json").write_text('// state\n{"syncRate": "47", "lastUpdated": "03/04/2026",}')
    ran = soul("syncrate", "history", "--json")
    assert [(day["date"], day["syncRate"], day["change"]) for day in ran.json] == [("2026-03-21", 47, 2)]
    assert "lastUpdated" in ran.err
    assert scoring.status(home).rate == 47


def test_a_named_folder_replaces_a_starting_rate_and_is_left_as_it_is(soul, plain_file, tmp_path):
    env, folder = {"SOUL_NOW": "2026-03-22T09:00"}, tmp_path / "old laptop"
    write_soulsync(folder)
    soul("learn", plain_file(("user", "Thank you so much!", "2026-03-21T10:00:00")), env=env)
    soul("learn", folder, env=env)
    assert soul("syncrate", "--json", env=env).json.items() >= STATE.items()
    assert sorted(path.name for path in folder.iterdir()) == ["history.jsonl", "state.json"]

    (folder / "state.json").write_text(json.dumps(STATE | {"syncRate": 90}))
    assert "was not adopted" in soul("learn", folder, env=env).err
    assert soul("syncrate", "--json", env=env).json["syncRate"] == 47


def test_a_folder_with_a_state_file_and_a_chat_is_read_for_the_chat(soul, tmp_path):
    write_soulsync(tmp_path / "mixed")
    (tmp_path / "mixed" / "chat.jsonl").write_text('{"speaker": "user", "text": "hello"}')
    assert soul("learn", tmp_path / "mixed", "--json").json["new"] == 1
