import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scripted_model import ScriptedModel

from soulkeep import words
from soulkeep.home import Home
from soulkeep.rapport import scoring
from soulkeep.rapport.days import history
from soulkeep.rapport.formula import starting_rate
from soulkeep.rapport.levels import LEVELS
from soulkeep.rapport.notices import take_notices, take_welcome, tone_for
from soulkeep.store import evidence

THANKS, INSULT, TASK = "Thank you so much!", "I hate you", "Fix this bug please"
MIXED = "This bug is so frustrating, help me"


@pytest.fixture
def at(monkeypatch):
    return lambda moment: monkeypatch.setenv("SOUL_NOW", moment)


@pytest.fixture
def say(add):
    return lambda day, *texts, **options: add(*(("user", text, f"{day}T12:00") for text in texts), **options)


@pytest.fixture
def started(home, say, at):
    """Ten thanks on 28 February, first read on 1 March: a rate of 23.62."""
    say("2026-02-28", *[THANKS] * 10)
    at("2026-03-01T08:00")
    scoring.catch_up(home)


@pytest.mark.slow
def test_learning_starts_the_rate_and_revises_it_as_more_is_learned(soul, at, tmp_path):
    def learn(name, *days):
        rows = [("user", THANKS), ("assistant", "Wonderful, I love it!")]
        lines = [
            json.dumps({"speaker": speaker, "text": text, "time": f"{day}T12:00:00Z", "conversation": name})
            for day, (speaker, text) in product(days, rows)
        ]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(lines))
        soul("learn", tmp_path / f"{name}.jsonl")
        return soul("syncrate", "--json").json["syncRate"]

    at("2026-03-01T18:00")
    assert learn("first", "2026-01-29", "2026-01-30", "2026-03-01") == round(starting_rate(3.5), 2)
    assert learn("second", "2026-02-10") == round(starting_rate(7), 2)
    at("2026-03-02T00:01")
    scored = soul("syncrate", "daily", "--json").json["syncRate"]
    assert scored == round(starting_rate(7) + 2, 2)
    assert learn("third", "2026-02-11") == round(starting_rate(10.5) + 2, 2)


def test_chat_exports_never_count(home, say, at):
    say("2026-02-28", THANKS, kind="export", conversation="family")
    at("2026-03-01T08:00")
    scoring.catch_up(home)
    assert scoring.status(home).state is None
    say("2026-02-28", TASK)
    scoring.catch_up(home)
    assert scoring.status(home).state.rate == 0


def test_missed_days_are_scored_in_order_with_their_evidence(started, home, say, at):
    thanks, _ = say("2026-03-01", THANKS, TASK)
    say("2026-03-02", TASK)
    insults = say("2026-03-04", INSULT, INSULT, INSULT)
    say("2026-03-05", THANKS)
    at("2026-03-05T23:59")
    days = scoring.catch_up(home)
    assert [(day.date[-1], round(day.change), day.reason) for day in days] == [
        ("1", 2, "thanks"),
        ("2", 0, "tasks"),
        ("3", 0, "silent"),
        ("4", -2, "friction"),
    ]
    assert [evidence.numbers_of(home.db, day.id) for day in days] == [[thanks], [], [], insults]
    assert len(evidence.numbers_of(home.db, scoring.status(home).state.start_id)) == 10
    assert scoring.catch_up(home) == []


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(st.sampled_from([THANKS, INSULT, TASK, MIXED, "I feel sad"]), max_size=3), max_size=8)
)
def test_catching_up_equals_running_daily(started, home, say, at, days):
    def course(run_daily):
        home.db.execute("SAVEPOINT trial")
        for number, texts in enumerate(days, 1):
            say(f"2026-03-{number:02}", *texts)
            at(f"2026-03-{number + 1:02}T00:05")
            if run_daily or number == len(days):
                scoring.catch_up(home)
        found = history(home), scoring.status(home).state
        home.db.execute("ROLLBACK TO trial; RELEASE trial")
        return found

    home.config.update({"dailyDecay": 1, "decayThresholdDays": 2})
    daily = course(run_daily=True)
    assert len(daily[0]) == len(days)
    assert course(run_daily=False) == daily


def test_processes_at_once_score_a_day_once(started, home, say, at, soul):
    say("2026-03-01", THANKS)
    at("2026-03-03T00:00")
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: soul("syncrate", "daily", "--json").json, range(3)))
    assert sorted(len(run["scored"]) for run in runs) == [0, 0, 2]
    assert {run["syncRate"] for run in runs} == {25.62}


def test_daylight_saving_and_travel_neither_skip_nor_repeat_a_day(started, home, at):
    for zone, moment, scored in [
        ("America/New_York", "2026-03-08T05:00Z", [1, 2, 3, 4, 5, 6, 7]),
        ("America/New_York", "2026-03-09T03:59Z", []),
        ("America/New_York", "2026-03-09T04:00Z", [8]),  # a day of 23 hours
        ("Pacific/Kiritimati", "2026-03-10T10:00Z", [9, 10]),
        ("Pacific/Pago_Pago", "2026-03-10T10:30Z", []),  # the 9th again
        ("Pacific/Pago_Pago", "2026-03-12T11:00Z", [11]),
    ]:
        home.config.set("timezone", zone)
        at(moment)
        with Home(home.folder) as travelled:
            assert [int(day.date[-2:]) for day in scoring.catch_up(travelled)] == scored


def test_a_model_settles_the_days_mixed_messages_but_sees_no_withheld_one(
    started, home, say, at, monkeypatch
):
    _, private = say("2026-03-01", MIXED, f"{MIXED} with my biopsy")
    home.db.execute("UPDATE messages SET withheld = 1 WHERE id = ?", (private,))
    home.config.set("model.settleMixed", True)
    at("2026-03-02T00:05")
    with ScriptedModel('{"intent": "task", "emotionalIntensity": 2, "sentiment": "negative"}') as model:
        model.configure(monkeypatch)
        [day] = scoring.catch_up(home)
    assert day.tally.negative == 1
    assert "biopsy" not in model.sent_text


def test_the_welcome_and_the_summary_are_handed_out_once(started, home, at):
    assert "24%" in take_welcome(home)
    at("2026-03-02T00:05")
    scoring.catch_up(home)
    assert take_notices(home) == []
    home.config.set("dailySummary", True)
    [summary] = take_notices(home)
    assert "Daily Sync Update" in summary
    assert take_notices(home) == []


def test_what_the_commands_print(started, home, say, at, soul):
    say("2026-03-01", THANKS)
    at("2026-03-02T00:05")
    assert "+2%\nCurrent: 26%\nLevel: Connected" in soul("syncrate", "daily").out
    assert "Style updated to humorous" in soul("syncrate", "style", "humorous").out
    assert "Invalid style" in soul("syncrate", "style", "rude", expect=2).err
    status = "Current: 26%\nLevel: Connected (21-40%)\nStyle: humorous\nLast Updated: 2026-03-02"
    assert f"{status}\n\nTrend: ↗ +2% today" in soul("syncrate").out
    assert "2026-03-01 | 26% | ↗ +2% | user appreciation" in soul("syncrate", "history").out
    assert "等级：连接（21-40%）" in soul("syncrate", env={"LANG": "zh_CN.UTF-8"}).out
    assert json.loads((home.folder / "state.json").read_bytes()) == soul("syncrate", "--json").json
    assert [json.loads((home.folder / "history.jsonl").read_bytes())] == soul(
        "syncrate", "history", "--json"
    ).json


def test_custom_names_and_reset_settings(started, home, soul):
    config = {"dailyMaxIncrease": 50, "customLevels": {"Connected": "Pals", "Eleventh": "x"}}
    home.config.path.write_text(json.dumps(config))
    ran = soul("syncrate")
    assert "Level: Pals (21-40%)" in ran.out
    assert "dailyMaxIncrease" in ran.err
    assert "Eleventh" in ran.err


def test_every_tone_is_short_and_its_own(home):
    tones = set()
    for home.language, style, level in product(words.LANGUAGES, ("warm", "humorous"), LEVELS):
        tones.add(tone_for(home, scoring.status(home)._replace(style=style, level=level)))
    assert len(tones) == 20
    assert max(map(len, tones)) < 450


def test_the_status_loads_no_heavy_library(started):
    command = [sys.executable, "-X", "importtime", "-m", "soulkeep", "syncrate"]
    imports = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports.splitlines()}
    assert "apsw" in loaded
    assert not loaded & {"numpy", "httpx2", "starlette", "uvicorn", "asyncio", "rjieba", "opencc", "jinja2"}
