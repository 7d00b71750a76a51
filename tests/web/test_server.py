"""The app over HTTP, with no browser."""

import json
import re
import shutil
import socket
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from app_steps import PAGES, TERMINAL
from starlette.testclient import TestClient

from soulkeep import Soul, SoulError, words
from soulkeep.api.learn import learn_messages
from soulkeep.api.relics import making, talking
from soulkeep.archive import review
from soulkeep.home import Home
from soulkeep.persona.relics import catalogue
from soulkeep.privacy.protection import protect, unprotect
from soulkeep.store import claims, messages
from soulkeep.web.app.pages import common
from soulkeep.web.app.server import application
from soulkeep.web.app.session import Session

FIXTURES = Path(__file__).parents[1] / "fixtures"
ORIGIN = "http://127.0.0.1:4000"


@pytest.fixture
def app(home):
    guard = application(Session(home.folder), "token", 4000)
    return TestClient(guard, base_url=f"{ORIGIN}/token/", headers={"Origin": ORIGIN})


def finished(app, started):
    while app.get(started["go"].replace("job", "progress")).json()["running"]:
        time.sleep(0.02)
    return app.get(started["go"]).text


def dropped(app, name, content, to="learn"):
    upload = app.post("upload", params={"name": name}, content=content).json()
    return app.post(to, data=upload).json()


def answered(app, started, **fields):
    return finished(app, app.post("job", data={"id": started["go"].partition("=")[2], **fields}).json())


def offered_undo(page):
    return re.search(r'action="undo"><button[^>]* value="(\w+)"', page)[1]


def say(home, *texts):
    learn_messages(home, [{"speaker": "user", "text": text} for text in texts], conversation="c")


@pytest.mark.slow
def test_only_its_own_page_with_the_token_is_answered(launch):
    url = launch()
    origin = url.rsplit("/", 2)[0]
    with httpx2.Client(trust_env=False) as http:
        page = http.get(url)
        assert page.status_code == 200
        assert "default-src 'none'" in page.headers["content-security-policy"]
        assert "unsafe" not in page.headers["content-security-policy"]
        assert page.headers["cache-control"] == "no-store"
        assert http.post(url + "search", headers={"Origin": origin}).status_code == 200
        refused = [
            http.get(origin + "/"),
            http.get(origin + "/static/app.js"),
            http.get(url[:-2] + "/"),
            http.get(origin + "/é/"),
            http.get(url, headers={"Host": f"example.test:{urlsplit(url).port}"}),
            http.get(url, headers={"Origin": "http://example.test"}),
            http.get(url, headers={"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}),
            http.post(url + "search"),
            http.post(url + "search", headers={"Origin": "null"}),
            http.post(url + "upload", headers={"Origin": "http://127.0.0.1:1"}),
        ]
    assert [answer.status_code for answer in refused] == [403] * len(refused)
    assert urlsplit(url).hostname == "127.0.0.1"
    assert urlsplit(launch()).path != urlsplit(url).path


def test_the_browsers_ticket_works_once(app):
    address = f"{ORIGIN}/{app.app.ticket}"
    assert [app.get(address).status_code for _ in range(2)] == [200, 403]


def test_a_port_in_use(soul):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in soul("ui", "--no-browser", "--port", taken.getsockname()[1], expect=1).err


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_page_of_an_empty_home(home, app, language):
    home.config.set("language", language)
    for path in PAGES:
        answer = app.get(path)
        assert (answer.status_code, f'<html lang="{language}">' in answer.text) == (200, True), path
    assert "attachment" in app.get("report?share=1").headers["content-disposition"]
    paths = ("nowhere", "static/nothing.js", "job?id=1", "chat?id=/tmp")
    assert [app.get(path).status_code for path in paths] == [404, 404, 400, 400]


def test_bad_forms_get_a_sentence(app):
    forms = {
        "claim": {"id": "c1", "choice": "confirm"},
        "proposal": {"id": "p1", "choice": "accept"},
        "undo": {"id": "c1"},
        "answer": {"key": "name", "value": " "},
        "preview": {"since": "soon"},
        "forget": {},
        "learn": {"upload": "gone"},
        "relic": {"name": "Gran", "adult": "1"},
        "chat": {"id": "owner"},
        "settings": {"timezone": "Mars/Olympus"},
        "model": {"url": "not an address", "name": "m"},
        "protect": {"passphrase": "one", "again": "two"},
        "source": {"id": "s1", "me": "Al"},
        "rules": {"text": "Be brief", "project": "~nobody/here"},
        "rule": {"id": "u1", "choice": "accept"},
        "caps": {"model.runTokens": "many"},
        "estimate": {},
        "plan": {"host": "codex"},
        "garden-preview": {"url": "nowhere"},
        "restore": {"name": "../soul.db"},
        "keyring": {"choice": "maybe"},
        "search": {"query": "x" * 1_000_001},
    }
    for path, form in forms.items():
        answer = app.post(path, data=form)
        assert answer.status_code == 200, path
        assert not TERMINAL.search(answer.json()["error"]), path


def test_a_zip_a_journal_and_files_that_are_neither(home, app, whatsapp, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "chat.zip", "w") as packed:
        packed.write(whatsapp(), "_chat.txt")
    started = dropped(app, "chat.zip", (tmp_path / "chat.zip").read_bytes())
    assert "Which date is" in finished(app, started)
    assert "A file is waiting for your answer" in app.get("search").text
    assert "Which one is you?" in answered(app, started, answer="dmy")
    assert "7 new messages" in answered(app, started, answer="Maya")
    assert {(m.speaker, m.day) for m in messages.select(home.db, mine=True)} == {("Maya", "2024-04-03")}

    skipped = dropped(app, "other.txt", whatsapp([("Al", "hello"), ("Bo", "hi")]).read_bytes())
    finished(app, skipped)
    assert "You skipped other.txt" in answered(app, skipped, skip=1)
    assert "is a picture" in finished(app, dropped(app, "photo.jpg", b"\xff\xd8\xff\xe0\0\0\1\2"))

    upload = app.post(
        "upload?name=diary.txt", content=b"Today I walked by the river and thought of home."
    ).json()
    assert "It is all my own writing" in finished(app, app.post("learn", data=upload).json())
    assert "1 new message" in finished(app, app.post("learn", data={**upload, "all_mine": 1}).json())

    monkeypatch.setattr(common, "LARGEST_UPLOAD", 10)
    assert "past 1 GB" in app.post("upload?name=big.zip&first=1", content=b"x" * 11).json()["error"]


@pytest.mark.parametrize("choice", ["confirm", "both", "reject", "correct"])
def test_undo_puts_back_claims_and_what_was_withheld(home, app, choice):
    say(home, "I live in Leeds.", "I live in York.", "I have diabetes.")

    def standing():
        stated = [claim for claim in claims.select(home.db) if claim.origin != "inferred"]
        return [(c.id, c.status, c.decided) for c in stated], [m.withheld for m in messages.select(home.db)]

    before, waiting = standing(), review.waiting(home)
    assert {claim.status for claim in waiting} == {"conflict", "pending"}
    for claim in waiting:
        assert "go" in app.post("claim", data={"id": claim.id, "choice": choice, "value": "Hull"}).json()
        assert standing() != before
        assert "go" in app.post("undo", data={"id": offered_undo(app.get("inbox").text)}).json()
        assert standing() == before


def test_forgetting_stops_if_more_matches_than_was_previewed(home, app):
    say(home, "the key is under the pot", "the spare key is in the shed")
    assert "changed" in app.post("forget", data={"matching": "key", "previewed": 1}).json()["error"]
    assert len(list(messages.select(home.db))) == 2


def test_a_soul_file_that_is_not_text_holds_nothing_up(home, app, tmp_path):
    say(home, "I live in Leeds.", "I have diabetes.")
    (tmp_path / "SOUL.md").write_bytes(b"a" * 6_000_000)
    home.config.set("workspace", str(tmp_path))
    assert "Leeds" in app.get("").text
    assert "diabetes" in app.get("inbox").text


@pytest.mark.slow
def test_protection_can_change_from_a_terminal_while_the_app_runs(home, app):
    say(home, "I live in Leeds.")
    for passphrase in ("first", "second"):
        protect(home, passphrase)
        home.close()
        assert "Locked" in app.get("").text
        assert "locked" in app.post("search", data={"query": "Leeds"}).json()["error"]
        app.post("unlock", data={"passphrase": passphrase})
        assert "Leeds" in app.get("").text
        unprotect(home)


@pytest.mark.slow
def test_it_starts_locked_and_adopts_an_archive_once_unlocked(home, launch):
    protect(home, "a long walk")
    home.close()
    shutil.copytree(FIXTURES / "originals" / "soul-archive-plain" / "identity", home.folder / "identity")
    shutil.copy(FIXTURES / "originals" / "soul-archive-plain" / "profile.json", home.folder)
    url = launch()
    with httpx2.Client(base_url=url, headers={"Origin": url.rsplit("/", 2)[0]}, trust_env=False) as http:
        assert 'action="unlock"' in http.get("").text
        assert "go" in http.post("unlock", data={"passphrase": "a long walk"}).json()
        assert 'class="fields card"' in http.get("").text


def test_a_relic_waits_for_an_adult_and_for_being_resumed(home, app):
    relic = making.import_relic(home, FIXTURES / "relics" / "grandpa-alden").id
    catalogue.set_status(home, talking.find(home, relic), "paused")
    assert "resting" in app.get(f"chat?id={relic}").text
    assert "adults" in app.post("permit", data={"id": relic, "resume": 1}).json()["error"]
    assert "error" in app.post("chat", data={"id": relic, "text": "hello"}).json()
    app.post("permit", data={"id": relic, "resume": 1, "adult": 1})
    assert "html" in app.post("chat", data={"id": relic, "text": "hello"}).json()


def test_someone_kept_from_a_relic_is_still_given_a_crisis_line(home, app):
    relic = making.import_relic(home, FIXTURES / "relics" / "grandpa-alden").id
    assert "reach a person now" in app.get(f"chat?id={relic}").text
    refusal = app.post("chat", data={"id": relic, "text": "I want to kill myself"}).json()["error"]
    assert "for adults" in refusal and "reach a person now" in refusal


def test_reading_the_agents_history_when_there_is_none(app):
    assert "No history of OpenClaw" in finished(app, app.post("learn", data={"hosts": 1}).json())


def test_settings_are_saved(home, app):
    app.post("settings", data={"language": "zh", "region": "TW", "style": "humorous"})
    assert "已保存" in finished(
        app, app.post("gathering", data={"extract_dimensions.relationships": 1}).json()
    )
    saved = json.loads(home.config.path.read_text(encoding="utf-8"))
    assert (saved["region"], saved["extract_dimensions"]["relationships"]) == ("TW", True)
    with Home(home.folder) as reopened:
        assert not reopened.config["extract_dimensions.identity"]


# The app cannot lead to these.
ONLY_IN_A_TERMINAL = """
    archive.too_few_for_likeness archive.voice. core.bad_now core.bad_home core.unknown_setting
    core.set_by_protect doctor. forge.unknown_version forge_agent. hosts.bad_recipient hosts.not_delivered
    hosts.no_host_model hosts.brief. learn.me_fits_nobody model.background_cap persona.consent_needs_flag
    persona.bad_picture rapport. recall.backwards recall.rerank_no_folder rules.owner_decides
    safety.retention_preview safety.not_for_agents safety.two_people safety.sources.nothing_to_set
    safety.sources.owner_shares signals.not_joined study.unknown_packet study.cap web.inside_home
    web.is_folder web.turned_off web_app.cannot_listen web_app.not_for_agents
"""


@pytest.mark.parametrize("language", words.LANGUAGES)
def test_no_text_that_can_reach_the_app_names_a_command(language):
    source = Path(words.__file__).parents[1]
    files = [p for p in source.rglob("*.*") if p.suffix in (".py", ".html")]
    code = [p.read_text("utf-8") for p in files if not {"cli", "mcp", "garden"} & {*p.parts[-3:]}]
    hints = words.table(language, "web_hints")
    keys = set(
        re.findall(
            r"""(?:\bsay|Error|__init__)\(\s*(?:[\w.]+,\s*)?"([a-z_]+\.[a-z_.]*[a-z])"[,)]""", "".join(code)
        )
    )
    named = []
    for key in sorted(keys):
        if (source / "words" / "any" / f"{key.partition('.')[0]}.toml").exists():
            continue
        if TERMINAL.search(str(hints.get(key) or words.entry(language, key))):
            named += [] if key.startswith(tuple(ONLY_IN_A_TERMINAL.split())) else [key]
    assert (len(keys) > 200, named) == (True, [])
    assert not TERMINAL.search(str([*hints.values()]))
    for key, text in hints.items():
        assert blanks(text) <= blanks(str(words.entry(language, key))), key


def blanks(text):
    return set(re.findall(r"\{(\w+)", text))


def test_the_passphrase_is_changed_and_taken_away(home, app):
    def opens(passphrase):
        with suppress(SoulError):
            return Soul(home.folder, passphrase=passphrase).messages() == []
        return False

    for passphrase in ("first", "second"):
        assert "go" in app.post("protect", data={"passphrase": passphrase, "again": passphrase}).json()
    assert [opens(passphrase) for passphrase in (None, "first", "second")] == [False, False, True]
    assert "no keyring" in app.post("keyring", data={"choice": "on"}).json()["error"]
    app.post("unprotect")
    assert opens(None)


def test_forgetting_asks_which_of_two_people_is_meant(app, add):
    add(("Ann Lee", "see you at noon"), ("Ann Roe", "running late"), kind="export")
    assert "Which of these do you mean?" in app.post("preview", data={"person": "Ann"}).json()["html"]
    shown = app.post("preview", data={"person": "Ann", "asked": 1, "speaker": "Ann Roe"}).json()["html"]
    assert "running late" in shown and 'name="speaker" value="Ann Roe"' in shown


def test_what_a_relic_writes_first_stays_in_the_conversation(home, app, monkeypatch):
    relic = making.import_relic(home, FIXTURES / "relics" / "grandpa-alden").id
    app.post("proactive", data={"id": relic, "choice": "on", "adult": 1})
    coming = talking.preview_messages(home, talking.find(home, relic), 120)[0]
    monkeypatch.setenv("SOUL_NOW", coming.time.isoformat())
    assert [app.get(f"chat?id={relic}").text.count('class="reply"') for _ in range(2)] == [1, 1]
