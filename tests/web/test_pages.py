"""Sources, rules, the model, agents and backups, in Chromium."""

import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from app_steps import item, notice, press, saved, undo, unfold
from playwright.sync_api import expect
from scripted_model import ScriptedModel

from soulkeep import Soul
from soulkeep.api.sources import Options

pytestmark = pytest.mark.slow


def test_a_wrong_me_is_corrected_and_a_source_shared_and_removed(launch, visit, whatsapp):
    soul = Soul()
    soul.sources.add([whatsapp()], Options(("Nana Rose",), date_order="dmy"))
    page = visit(launch() + "sources")
    expect(page.get_by_role("article")).to_contain_text("You are Nana Rose. It is hidden")
    unfold(page, "Change who I am")
    page.get_by_label("Which one is you?").select_option("Maya")
    page.get_by_label("How its dates are written").select_option("month first")
    press(page, "Save")
    expect(page.get_by_role("article")).to_contain_text("You are Maya")
    expect(page.get_by_role("article")).to_contain_text("4 March 2024")
    values = {fact.value for fact in soul.portrait.facts()}
    assert "Leeds" in values and "Cork" not in values

    press(page, "Let my agent read it")
    notice(page, "may now read")
    assert Soul(for_agent=True).messages()
    undo(page)
    assert not Soul(for_agent=True).messages()

    unfold(page, "Remove")
    press(page, "Remove 7 messages")
    notice(page, "is removed")
    assert soul.messages() == []
    page.get_by_label("Its path on this computer").fill(str(whatsapp()))
    page.keyboard.press("Enter")
    press(page, "day first")
    press(page, "Maya")
    expect(page.get_by_role("heading", level=1)).to_have_text("7 new messages")


def test_rules_are_reviewed_enforced_and_given_to_an_agent(launch, visit, noor, scratch_home, tmp_path):
    (scratch_home / ".claude").mkdir()
    (tmp_path / "shop").mkdir()
    url = launch()
    page = visit(url + "rules")
    pip = item(page, "always uv")
    unfold(pip, "3 messages behind it")
    expect(pip.get_by_text("the plant list script died")).to_be_visible()
    press(pip, "Reject")
    notice(page, "rejected")
    undo(page)
    unfold(pip, "Enforce")
    expect(pip.get_by_label("Programs that")).to_have_value("pip")
    press(pip, "Enforce it")
    expect(pip).to_contain_text("You have not had to say it since")
    expect(pip).to_contain_text("Stops running pip")
    press(pip, "Retire it")
    notice(page, "retired")
    undo(page)
    assert [rule.check for rule in noor.rules.list(look=False)] == [{"programs": ["pip"]}]

    page.get_by_label("The rule, in your own words").fill("Prices are in pence")
    page.get_by_label("Only in this project").fill(str(tmp_path / "shop"))
    press(page, "Add the rule")
    expect(page.locator("section", has=page.get_by_role("heading", name="shop"))).to_contain_text("in pence")

    page.get_by_role("link", name="Your agents").click()
    page.get_by_label("Run the daily job").uncheck()
    press(page, "Set it up")
    expect(page.get_by_role("dialog")).to_contain_text("enforcing your rules")
    assert not list((scratch_home / ".claude").iterdir())
    press(page, "Go ahead")
    notice(page, "Claude Code is set up")
    noor.learn_messages(
        [{"speaker": "user", "text": "I told you, never use pip, always uv"}], conversation="x"
    )
    page.goto(url + "rules")
    expect(pip).to_contain_text("It is enforced in: Claude Code")
    expect(pip).to_contain_text("You still have to repeat it")
    page.goto(url + "agents")
    press(page, "Take it out")
    notice(page, "is as it was")
    assert not (scratch_home / ".claude" / "settings.json").exists()

    page.get_by_label("The Garden’s address").fill(url.rsplit("/", 2)[0])
    press(page, "See what is sent")
    expect(page.get_by_role("dialog")).to_contain_text("syncRate")
    press(page, "Join")
    press(page, "Leave")
    notice(page, "Signals are off")


def test_a_study_with_its_estimate_and_a_hung_test_that_overwrites_nothing(launch, visit, noor):
    url, released = launch() + "model", threading.Event()
    quoted = {"id": 1, "quote": "I value kindness over being right"}
    found = {"claims": [{"key": "values", "value": "kindness", "evidence": [quoted]}]}

    def connect(page, model, name):
        page.get_by_label("Address").fill(model.url)
        page.get_by_label("Model name").fill(name)
        press(page, "Test and save")

    with (
        ScriptedModel(lambda request: released.wait(60) and "hello") as hung,
        ScriptedModel("hello", json.dumps({**found, "rules": []})) as model,
    ):
        waiting, page = visit(url), visit(url)
        connect(waiting, hung, "slow")
        connect(page, model, "quick")
        notice(page, "The model answered")
        released.set()
        expect(waiting.get_by_role("alert")).to_contain_text("Another model was chosen meanwhile")
        assert noor.model.status().name == "quick"

        press(page, "See what it would take")
        expect(page.get_by_role("dialog")).to_contain_text(f"About {noor.study.estimate().tokens:,} tokens")
        assert len(model.requests) == 1
        press(page, "Start the study")
        notice(page, "Findings kept: 1")
    expect(page.locator("main")).to_contain_text(f"Tokens used: {noor.model.status().tokens_used:,}")
    press(page, "Stop using a model")
    expect(page.locator("main")).to_contain_text("No model is set up")


class SlowHub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        with suppress(OSError):
            for _ in range(600):
                self.wfile.write(bytes(100_000))
                time.sleep(0.1)

    def log_message(self, *arguments):
        pass


def test_a_download_shows_progress_and_can_be_stopped(launch, visit, home, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), SlowHub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("no_proxy", "*")
        page = visit(launch() + "model")
        press(page, "Download and use it")
        expect(page.get_by_role("progressbar", name="Downloading")).to_have_attribute(
            "value", re.compile(r"0\.")
        )
        press(page, "Stop")
        expect(page.get_by_role("heading", level=1)).to_have_text("Stopped")
        hub.shutdown()
    [part] = home.folder.glob("models/*.part")
    page.get_by_role("link", name="Go back").click()
    unfold(page, "I have a model file")
    page.get_by_label("The path of a GGUF file").fill(str(part))
    press(page, "Use this file")
    expect(page.get_by_role("alert")).to_contain_text("Choose another on the Model page")
    page.get_by_role("link", name="Go back").click()
    press(page, "Delete the download")
    notice(page, "is deleted")
    assert not part.exists()


def test_backing_up_restoring_and_undoing_the_restore(launch, open_page, whatsapp, tmp_path):
    soul = Soul()
    soul.sources.add([whatsapp()], Options(("Maya",), date_order="dmy"))
    page = open_page(launch() + "backups")
    press(page, "Back up now")
    saved(page, page.get_by_role("link", name="Save a copy")).save_as(tmp_path / "copy")
    assert "flowerpot" in saved(page, page.get_by_role("button", name="Export", exact=True)).path().read_text(
        "utf-8"
    )
    soul.learn_messages([{"speaker": "user", "text": "one more"}], conversation="later")

    def restore_file(path):
        page.get_by_label("A backup or a JSON export").set_input_files(path)
        press(page.locator("#file"), "Restore it")

    restore_file(whatsapp())
    expect(page.get_by_role("alert")).to_contain_text("Nana Rose.txt")
    page.get_by_role("link", name="Go back").click()
    restore_file(tmp_path / "copy")
    notice(page, "Restored 7 messages")
    before = item(page, "Made before a restore")
    unfold(before, "Restore")
    press(before, "Restore it")
    notice(page, "Restored 8 messages")

    page.wait_for_selector("body[data-settled]")
    store = soul.settings.paths().store
    store.write_bytes(store.read_bytes()[:4096] + b"\xff" * 60_000)
    page.get_by_role("link", name="Portrait").click()
    page.get_by_role("link", name="Backups").click()
    unfold(page, "Restore")
    press(page, "Restore it")
    notice(page, "Restored 7 messages")
