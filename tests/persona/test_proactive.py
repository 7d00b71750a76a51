import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from random import Random
from urllib.parse import parse_qs, urlsplit

import pytest
from scripted_model import ScriptedModel

from soulkeep.api.relics import talking
from soulkeep.home import Home
from soulkeep.persona.proactive.due import preview
from soulkeep.persona.proactive.occasions import festival_day
from soulkeep.persona.relics import catalogue

DAY = timedelta(1)


def simulate(home, persona, clock, start, days, step=lambda: timedelta(hours=5)):
    clock.set(start)
    talking.set_proactive(home, persona, True)
    sent, end = [], clock.now + days * DAY
    while clock.now < end:
        sent += talking.due_messages(home, persona)
        clock.set(clock.now + step())
    return sent


def assert_within_limits(sent, quiet, weekly=2):
    def most(window, kind=None):
        times = [message.time.astimezone(UTC) for message in sent if kind in (None, message.type)]
        return max((sum(start <= other < start + window for other in times) for start in times), default=0)

    assert most(DAY) <= 1 and most(7 * DAY) <= min(weekly, 2)
    assert all(most(31 * DAY, kind) <= 2 for kind in ("holiday", "anniversary", "random"))
    assert most(14 * DAY, "random") <= 1
    start, end = quiet
    for moment in (message.time.time() for message in sent):
        assert not (start <= moment < end if start <= end else moment >= start or moment < end)


def on_day(sent, day):
    (message,) = [message for message in sent if message.time.date().isoformat() == day]
    return message


@pytest.mark.slow
def test_a_year_of_alden(home, alden, clock, passes):
    sent = simulate(home, alden, clock, "2027-01-01T00:00", 365)
    assert_within_limits(sent, (time(21, 30), time(7, 30)))
    assert "birthday" in on_day(sent, "2027-04-12").text
    assert "I taught you to ride" in on_day(sent, "2027-07-24").text
    mourning = on_day(sent, "2027-11-09").text
    assert "gently" in mourning and "Happy" not in mourning and "!" not in mourning
    assert all(message.evidence for message in sent if message.type != "holiday")
    greetings = [message for message in sent if message.type == "holiday"]
    assert greetings and all("lantern" in message.text for message in greetings if message.evidence)
    assert all(passes(alden, message.text) for message in sent if message.type != "anniversary")


@pytest.mark.slow
def test_a_year_of_zhima(home, zhima, clock):
    sent = simulate(home, zhima, clock, "2027-01-01T00:00", 365)
    assert_within_limits(sent, (time(23), time(7)))
    assert "生日快乐" in on_day(sent, "2027-02-28").text
    assert "中秋快乐" in on_day(sent, "2027-09-15").text and "南瓜" in on_day(sent, "2027-09-15").text
    assert "快乐" not in on_day(sent, "2027-10-18").text
    assert all(len(message.text) <= 60 and "开罐头的" in message.text for message in sent)
    leap = simulate(home, zhima, clock, "2028-02-26T00:00", 6)
    assert [message.time.day for message in leap if message.type == "holiday"] == [29]


@pytest.mark.parametrize(
    ("name", "region", "day"),
    [
        ("mid_autumn", "", "2026-09-25"),
        ("spring_festival_eve", "", "2026-02-16"),
        ("qingming", "", "2028-04-04"),
        ("easter", "", "2027-03-28"),
        ("thanksgiving", "US", "2026-11-26"),
        ("thanksgiving", "CA", "2026-10-12"),
    ],
)
def test_moving_festivals(name, region, day):
    assert festival_day(name, int(day[:4]), region) == date.fromisoformat(day)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_no_configuration_or_clock_breaks_a_cap(home, folder, clock, seed):
    choose, path = Random(seed), folder("waipo")
    quiet = tuple(time(choose.randrange(24), choose.choice((0, 30))) for _ in range(2))
    weekly, first = choose.choice((0, 1, 2, 2, 9)), datetime(2027, choose.choice((2, 9)), 20, tzinfo=UTC)
    days = [(first + choose.randrange(70) * DAY).strftime("2001-%m-%d") for _ in range(25)]
    config = {
        "holidays": {
            "enabled": True,
            "list": ["mid_autumn", "nonsense", *(f"birthday:{d}" for d in days[:8])],
        },
        "anniversaries": {"enabled": True, "dates": [{"date": d, "type": "neutral"} for d in days[8:]] + [7]},
        "random_miss": {"enabled": True, "min_interval_days": choose.choice((0, 1, 20, "x"))},
        "quiet_hours": {"start": f"{quiet[0]:%H:%M}", "end": f"{quiet[1]:%H:%M}"},
        "global_max_per_week": weekly,
    }
    (path / "proactive_config.json").write_text(json.dumps(config))
    home.config.set("timezone", choose.choice(("America/New_York", "Asia/Shanghai", "Australia/Lord_Howe")))
    with Home(home.folder) as zoned:
        persona = talking.open_persona(zoned, str(path), adult=True)
        sent = simulate(
            zoned, persona, clock, first, 70, lambda: timedelta(minutes=choose.randint(-200, 900))
        )
    assert_within_limits(sent, quiet, weekly)
    assert bool(sent) == bool(weekly)


@pytest.mark.slow
def test_nothing_comes_before_the_opt_in_or_after_it_ends(soul, home, alden, clock):
    clock.set("2027-04-12T09:00")
    assert soul("relic", "due", alden.folder, "--json").json == []
    assert "birthday" in preview(home, alden)[0].text
    soul("relic", "proactive", alden.folder, "on", "--adult")
    catalogue.set_status(home, alden, "paused")
    assert talking.due_messages(home, alden) == []
    catalogue.set_status(home, alden, "active")
    soul("relic", "proactive", "all", "off")
    assert talking.due_messages(home, alden) == []


@pytest.mark.slow
def test_schedulers_that_run_together_get_one_message(soul, home, alden, clock):
    clock.set("2027-04-12T09:00")
    talking.set_proactive(home, alden, True)
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda _: soul("relic", "due", alden.folder, "--json").json, range(4)))
    assert [message["type"] for run in runs for message in run] == ["holiday"]


def test_quiet_hours_defer(home, alden, clock):
    sent = simulate(home, alden, clock, "2027-04-12T22:00", 1, lambda: timedelta(minutes=30))
    assert [f"{message.time:%d %H:%M}" for message in sent] == ["13 07:30"]


def test_a_quarrel_pauses_light_messages_until_it_is_mended(home, alden, say, clock):
    clock.set("2027-04-11T12:00")
    say(alden, "You never listen.")
    assert simulate(home, alden, clock, "2027-04-12T08:00", 0.2) == []
    say(alden, "Sorry about yesterday.")
    assert len(talking.due_messages(home, alden)) == 1


def test_silence_and_less_often_slow_it_down(home, alden, say, clock):
    times = [message.time for message in simulate(home, alden, clock, "2027-01-05T00:00", 90)]
    assert times[2] - times[1] < 20 * DAY and times[3] - times[2] >= 30 * DAY
    say(alden, "Please message me less often.")
    times = [message.time for message in simulate(home, alden, clock, "2027-04-05T00:00", 60)]
    assert all(later - earlier >= 14 * DAY for earlier, later in zip(times, times[1:], strict=False))  # noqa: RUF007


def test_a_models_wording_is_checked_too(home, alden, clock, monkeypatch):
    with ScriptedModel("Happy day! Why don't you ever visit me?") as model:
        model.configure(monkeypatch)
        home.config.set("model.backgroundTokens", 20_000)
        (message,) = simulate(home, alden, clock, "2027-11-09T09:00", 0.1)
    assert model.requests and "gently" in message.text


def test_speaking_first_uses_no_model_unless_that_is_turned_on(home, alden, clock, monkeypatch):
    with ScriptedModel("Happy day!") as model:
        model.configure(monkeypatch)
        assert simulate(home, alden, clock, "2027-11-09T09:00", 0.1)
    assert not model.requests


def test_weather_is_asked_only_after_opting_in_and_only_roughly_where(home, waipo, clock):
    queries = []

    class Forecast(BaseHTTPRequestHandler):
        def do_GET(self):
            queries.append(parse_qs(urlsplit(self.path).query))
            days = [(clock.now + offset * DAY).date().isoformat() for offset in (-1, 0, 1)]
            daily = {
                "temperature_2m_max": [18, 9, 9],
                "temperature_2m_min": [8, None, 2],
                "weather_code": [0, 3, 3],
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"daily": {"time": days, **daily}}).encode())

    with HTTPServer(("127.0.0.1", 0), Forecast) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        home.config.set("persona.weather_url", f"http://127.0.0.1:{server.server_port}/v1/forecast")
        assert simulate(home, waipo, clock, "2026-11-02T09:00", 2) == queries == []
        talking.set_proactive(home, waipo, True, place="31.29834,120.58319")
        sent = simulate(home, waipo, clock, "2026-11-04T09:00", 14)
        server.shutdown()
    assert (queries[0]["latitude"], queries[0]["longitude"]) == (["31.3"], ["120.6"])
    assert "降温" in sent[0].text and "Open-Meteo" in sent[0].credit
    assert sent[1].time - sent[0].time >= 3 * DAY
    assert_within_limits(sent, (time(22, 30), time(8, 30)))
