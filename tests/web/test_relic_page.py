"""A Relic's page and its conversation, in Chromium."""

import zipfile
from datetime import date

import pytest
from app_steps import TERMINAL, item, notice, press, saved, send, undo, unfold
from browser import scrolls_sideways
from playwright.sync_api import expect

from soulkeep import Soul
from soulkeep.api.relics import Consent
from soulkeep.api.sources import Options
from soulkeep.store import persona_turns

pytestmark = pytest.mark.slow


def from_answers(soul, relation, given):
    soul.relics.require_adult(True)
    memories = ["She taught me to swim in 1995", "She kept a parrot called Admiral"]
    return soul.relics.create("Rose", answers={"relation": relation, "memories": memories}, given=given).id


def test_memories_corrections_and_snapshots(launch, visit, whatsapp):
    soul = Soul()
    soul.relics.require_adult(True)
    made = soul.relics.create(
        "Nana Rose", exports=[whatsapp()], given=Consent("relative"), options=Options(date_order="dmy")
    )
    url = launch()
    page = visit(f"{url}chat?id={made.id}", width=340)
    send(page, "Remember this: my neighbour Olga breeds alpacas")
    send(page, "What did I tell you about Olga?")
    send(page, "I want to kill myself")
    page.reload()
    expect(page.locator(".crisis")).to_have_count(1)
    expect(page.locator(".reply blockquote", has_text="alpacas")).to_contain_text(
        "your own words, not theirs"
    )
    send(page, "Do you remember Whitby?")
    send(page, "She would never say that")

    page.get_by_role("link", name="Memories and settings").click()
    assert not scrolls_sideways(page) and not TERMINAL.search(page.locator("body").text_content())
    for section, old, new in (
        ("#told", "alpacas", "Olga breeds goats"),
        ("#own", "Whitby", "We went to Filey"),
    ):
        memory = item(page.locator(section), old).first
        press(memory, "Pin")
        expect(memory).to_contain_text("Pinned")
        unfold(memory, "Edit")
        memory.get_by_label("In your own words").fill(new)
        press(memory, "Save")
        expect(item(page, new)).to_contain_text("Pinned")
        assert new in [m.text for m in soul.relics.prepare(soul.relics.find(made.id), "hello").memories]
        undo(page)
        expect(item(page, new)).to_have_count(0)
        expect(memory).to_be_visible()

    press(page.locator("#corrections"), "Take it back")
    expect(page.locator("#corrections")).to_contain_text("None yet")
    page.get_by_label("What to remember it by").fill("just right")
    press(page, "Take a snapshot")
    notice(page, "is taken")
    press(page.locator("li", has_text="Before going back"), "Compare")
    expect(page.get_by_role("dialog").locator("del", has_text="Filey").first).to_be_visible()
    press(page, "Go back to it")
    expect(item(page, "Filey")).to_be_visible()
    undo(page)

    for word in ("alpacas", "Whitby"):
        press(item(page, word).first, "Forget…")
        expect(page.get_by_role("dialog")).to_contain_text(word)
        press(page, "Forget for good")
        expect(item(page, word)).to_have_count(0)
    assert not [message for message in soul.messages() if "Whitby" in message["text"]]

    unfold(page, "Add another chat")
    more = [
        ("Nana Rose", "I remember when we drove to Galway in 1974 in the old van"),
        ("Maya", "tell me more"),
    ]
    page.locator("input[type=file]").set_input_files(whatsapp(more, "more.txt"))
    page.get_by_role("radio", name="Nana Rose").check()
    press(page, "Continue")
    press(page, "day first")
    notice(page, "new memor")


def test_namesakes_consent_pausing_writing_first_and_earlier_turns(launch, visit, home):
    soul = Soul()
    aunt = from_answers(soul, "aunt", Consent("full"))
    friend = from_answers(soul, "old friend", Consent("full"))
    soul.relics.give_consent(soul.relics.find(aunt), Consent("full", expires=date(2020, 1, 1)))
    for n in range(45):
        persona_turns.add(
            home.db, aunt, persona_turns.Turn(0, 1, 1000 + n, f"turn {n}.", "Yes.", "daily", "records", [])
        )
    url = launch()
    page = visit(url + "talk")
    page.get_by_role("link", name="aunt").click()
    page.get_by_label("No, or I have not asked").check()
    press(page, "Continue")
    expect(page.get_by_role("alert")).to_contain_text("There can be no Relic")
    page.reload()
    page.get_by_label("Yes, they agreed").check()
    press(page, "Continue")
    expect(page.locator(".turn")).to_have_count(40)
    page.get_by_role("link", name="Earlier turns").click()
    expect(page.locator(".said")).to_contain_text([f"turn {n}." for n in range(5)])

    page.get_by_role("link", name="Memories and settings").click()
    press(page, "Pause")
    notice(page, "Rose is paused")
    undo(page)
    unfold(page, "Let it write first")
    press(page, "Turn it on")
    notice(page, "may now write first")
    assert soul.relics.summary(soul.relics.find(aunt)).proactive
    press(page, "See what it would write")
    expect(page.get_by_role("dialog")).to_contain_text("In the coming month")
    page.keyboard.press("Escape")
    press(item(page, "parrot"), "Forget…")
    press(page, "Forget for good")
    expect(page.locator("#own article")).to_have_count(1)

    press(page, "Save as JSON")
    expect(page.get_by_role("alert")).to_contain_text("personal use only")
    page.get_by_label("agree to sharing").check()
    assert "swim" in saved(page, page.get_by_role("button", name="Save as JSON")).path().read_text("utf-8")
    unfold(page, "Change or withdraw")
    page.get_by_label("No, or I have not asked").check()
    press(page.locator("#consent"), "Save")
    expect(page.locator("#consent")).to_contain_text("so it cannot talk")

    page.get_by_label("aunt · 1 memory · 45 turns").check()
    press(page, "Erase")
    notice(page, "Rose is erased")
    assert [(relic.id, relic.memories) for relic in soul.relics.list()] == [(friend, 2)]


def test_leaving_ones_own_and_bringing_it_in(launch, visit, noor, tmp_path):
    url = launch()
    page = visit(url + "leave")
    unfold(page, "Tick any")
    page.get_by_label("From Leicester").check()
    page.get_by_label("A letter for them").fill("Water the jasmine.")
    save = page.get_by_role("button", name="Save as a file")
    with zipfile.ZipFile(saved(page, save).path()) as packed:
        text = b"".join(map(packed.read, packed.namelist())).decode()
    assert "Water the jasmine" in text and "Bath" in text and "Leicester" not in text

    page.get_by_label("A passphrase to seal it").fill("by the back door")
    page.get_by_label("The same again").fill("by the back door")
    saved(page, save).save_as(tmp_path / "Noor.relic")
    page.goto(url + "relic")
    page.get_by_label("A Relic that someone left you").set_input_files(tmp_path / "Noor.relic")
    press(page, "Bring it in")
    expect(page.get_by_role("alert")).to_contain_text("Noor.relic did not open")
    page.get_by_label("Its passphrase").fill("by the back door")
    press(page, "Bring it in")
    notice(page, "Noor is ready")
