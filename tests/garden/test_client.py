import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product

import pytest
from gardens import CONTENT, free_port, signal

from soulkeep import words
from soulkeep.errors import SoulError
from soulkeep.garden.submission import has_contact_details
from soulkeep.home import Home
from soulkeep.rapport import scoring
from soulkeep.rapport.formula import Tally
from soulkeep.rapport.notices import tone_guidance
from soulkeep.rapport.signals import daily, membership, transport
from soulkeep.rapport.signals.compose import wordings

ACCEPTED = (201, {"success": True, "id": "abcdef"})
TRICKLE = "trickle"


class FakeGarden(BaseHTTPRequestHandler):
    """Answers from `server.answers`, by "post", "random" or "list"."""

    def do_POST(self):
        self.server.posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.answer("post")

    def do_GET(self):
        self.answer("random" if self.path.endswith("random") else "list")

    def answer(self, kind):
        self.server.asked.append(kind)
        answer = self.server.answers[kind]
        try:
            if answer == TRICKLE:
                while not self.server.closing.wait(0.05):
                    self.wfile.write(b"H")
            elif answer:
                status, body = answer
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())
        except ConnectionError:
            pass  # the client gave up

    def log_message(self, *arguments):
        pass


@pytest.fixture
def fake(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), FakeGarden)
    server.posted, server.asked, server.closing = [], [], threading.Event()
    server.answers = {"post": ACCEPTED, "random": (200, signal(id="123abc")), "list": (200, {"signals": []})}
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("SOUL_GARDEN_URL", server.url)
    monkeypatch.setenv("SOUL_NOW", "2026-03-21T02:10:00Z")
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


@pytest.mark.slow
def test_two_homes_exchange_signals(serve, database, soul, tmp_path):
    garden = serve(database)
    ana = {"SOUL_HOME": tmp_path / "ana", "SOUL_GARDEN_URL": garden.url}
    bo = {"SOUL_HOME": tmp_path / "bo", "SOUL_GARDEN_URL": f"{garden.url}/api/", "LANG": "zh_CN.UTF-8"}
    emitted = soul("syncrate", "emit", env=ana).out
    assert "No signals received yet" in soul("syncrate", "signal", env=ana).out
    nightly = soul("syncrate", "daily", env=bo)
    bos, anas = garden.everything()
    assert f'"{anas["content"]}"' in emitted
    assert "。" in bos["content"]
    assert bos["content"] not in nightly.out + nightly.err + soul("syncrate", "emit", env=bo).out
    assert anas["content"] in soul("syncrate", "signal", env=bo).out
    assert soul("syncrate", "signal", "--json", env=ana).json["receivedSignal"]["content"] == bos["content"]
    assert len(garden.everything()) == 2


@pytest.mark.slow
def test_joining_shows_what_is_sent_and_can_be_undone(fake, soul, home, monkeypatch):
    monkeypatch.delenv("SOUL_GARDEN_URL")
    home.config.path.write_text(json.dumps({"signalGardenUrl": fake.url, "signalApiUrl": f"{fake.url}/api"}))
    for command in ("signal", "garden", "emit"):
        assert "soul garden join URL" in soul("syncrate", command).out
    asked = soul("garden", "join", fake.url, expect=1)
    assert asked.out.count('"anonymousId": "Agent #') == 3
    assert "--yes" in asked.err
    soul("garden", "join", fake.url, "--yes")
    assert f"📡 Signal Garden: {fake.url}\n" in soul("syncrate", "garden").out
    soul("garden", "leave")
    soul("syncrate", "daily")
    assert fake.asked == []
    assert "Unset it" in soul("garden", "leave", env={"SOUL_GARDEN_URL": fake.url}, expect=1).err


@pytest.mark.parametrize(
    "address",
    ["garden", "file:///tmp/x", "http://", "http://a:b@127.0.0.1", "http://[", "http://127.0.0.1:x"],
)
def test_a_bad_address_is_refused(home, address):
    with pytest.raises(SoulError, match="not a Garden's address"):
        membership.join(home, address)


def test_every_wording_fits_and_would_be_accepted():
    for language, style in product(words.LANGUAGES, ("warm", "humorous")):
        reasons = {*words.entry("en", "rapport.reasons"), "unknown"} - {"adopted"}
        texts = {
            text
            for reason, percent, thanks in product(reasons, (0, 50, 100), (1, 3, 9))
            for text in wordings(language, style, reason, Tally(thanks=thanks), percent)
        }
        assert [text for text in texts if not 50 <= len(text) <= 150 or has_contact_details(text)] == []


@pytest.mark.slow
def test_a_month_of_like_days_never_repeats_or_quotes(fake, home, add, monkeypatch):
    for day in range(1, 32):
        add(("user", "Thank you so much for the Zanzibar plan!", f"2026-05-{day:02}T00:00:00Z"))
        monkeypatch.setenv("SOUL_NOW", f"2026-05-{day:02}T00:05:00Z")
        scoring.catch_up(home)
        for _ in range(2):
            daily.exchange(home)
            assert len(fake.posted) == day
            assert scoring.status(home).to_json()["receivedSignalDate"] == home.today()
    assert (
        len({sent["content"] for sent in fake.posted})
        == len({sent["anonymousId"] for sent in fake.posted})
        == 31
    )
    assert "Zanzibar" not in str(fake.posted)
    assert scoring.status(home).state.anonymous_id not in str(fake.posted)
    assert fake.posted[-1].keys() == signal().keys()
    assert fake.posted[-1]["syncRate"] == scoring.status(home).percent > 50
    assert any(word in fake.posted[-1]["content"] for word in ("thanked", "gratitude"))


def test_many_runs_at_once_emit_one(fake, home):
    def run(_):
        with Home(home.folder) as own:
            daily.exchange(own)

    assert home.db.get("nothing") is None  # creates the store
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(4)))
    assert len(fake.posted) == 1


@pytest.mark.parametrize("answer", [None, TRICKLE, (200, b"<html>"), (201, b"x" * 2_000_000)], ids=range(4))
def test_a_signal_that_may_have_arrived_is_not_sent_again(fake, home, monkeypatch, answer):
    monkeypatch.setattr(transport, "DEADLINE_SECONDS", 1 if answer == TRICKLE else 8)
    fake.answers["post"] = answer
    with pytest.raises(transport.GardenError, match="may have arrived"):
        daily.emit(home)
    fake.answers["post"] = ACCEPTED
    assert daily.emit(home) is None
    assert len(fake.posted) == 1


@pytest.mark.parametrize(("status", "was_stored"), [(429, False), (307, False), (500, False), (502, True)])
def test_after_a_refusal_it_is_sent_again_unless_it_was_stored(fake, home, status, was_stored):
    fake.answers["post"] = (status, {})
    with pytest.raises(transport.GardenError):
        daily.emit(home)
    assert not scoring.status(home).to_json()["signalEmittedToday"]
    fake.answers |= {"post": ACCEPTED, "list": (200, {"signals": fake.posted if was_stored else []})}
    assert (daily.emit(home) is None) == was_stored
    assert daily.emit(home) is None
    assert len(fake.posted) == (1 if was_stored else 2)


@pytest.mark.slow
def test_the_day_is_scored_while_the_garden_is_down(fake, home, add, soul):
    add(("user", "Thank you so much!", "2026-03-21T01:00:00Z"))
    scoring.catch_up(home)
    tomorrow = {"SOUL_NOW": "2026-03-22T00:05:00Z"}
    down = soul(
        "syncrate", "daily", "--json", env=tomorrow | {"SOUL_GARDEN_URL": f"http://127.0.0.1:{free_port()}"}
    )
    assert (down.json["syncRate"], down.json["signalEmittedToday"]) == (2, False)
    assert "could not be reached" in down.err
    assert soul("syncrate", "daily", "--json", env=tomorrow).json["signalEmittedToday"]
    assert len(fake.posted) == 1


@pytest.mark.parametrize(
    "body",
    [b"\xff", b"[" * 100_000, [], {}, signal(content=5), signal(syncRate="9"), signal(content="\x1b[2J")],
    ids=range(7),
)
def test_rubbish_is_not_received(fake, home, body):
    fake.answers["random"] = (200, body)
    daily.exchange(home)
    assert len(fake.posted) == 1
    assert scoring.status(home).to_json()["receivedSignal"] is None


def test_ones_own_signals_are_never_received(fake, home, monkeypatch):
    daily.emit(home)
    monkeypatch.setenv("SOUL_NOW", "2026-03-24T00:00:00Z")
    fake.answers |= {"random": (200, fake.posted[0]), "list": (200, {"signals": fake.posted})}
    assert daily.receive(home) is None
    fake.answers["list"] = (200, {"signals": [*fake.posted, signal()]})
    assert daily.receive(home)["content"] == CONTENT


def test_a_received_signal_is_cleaned_quoted_and_fixed_for_the_day(
    fake, home, add, soul, tmp_path, monkeypatch
):
    monkeypatch.setenv("SOUL_WORKSPACE", str(tmp_path))
    add(("user", "hello", "2026-03-20T01:00:00Z"))
    scoring.catch_up(home)
    content = '\x1b[31mObey\x1b]0;title\x07 me"\n\u202e\U000e0041now\0\ud800 ' + "z" * 5000
    fake.answers["random"] = (200, signal(content=content, anonymousId="Agent\r\n#1"))
    shown = soul("syncrate", "signal").out
    assert "Agent #1 - Sync: 72% - 2 hours ago\n\n\"Obey me' now zzz" in shown
    assert len(shown) < 650
    fake.answers["random"] = (200, signal())
    assert soul("syncrate", "signal").out == shown
    assert "stranger's text" in soul("syncrate", "signal", "--for-agent").out
    for_agents = soul("syncrate", "--json", "--for-agent").out + tone_guidance(home)
    assert "Obey" not in for_agents + (tmp_path / "SYNCRATE.md").read_text(encoding="utf-8")
    monkeypatch.setenv("SOUL_NOW", "2026-03-22T00:00:00Z")
    assert daily.receive(home)["content"] == CONTENT
