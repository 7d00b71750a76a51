"""Ways in which the app once lost work or misled, in Chromium."""

import pytest
from app_steps import item, notice, press, search, undo, unfold
from playwright.sync_api import expect

from soulkeep import Soul
from soulkeep.api.sources import Options
from soulkeep.archive.ledger import Finding, Ledger
from soulkeep.home import Home
from soulkeep.web.report import build_report

pytestmark = pytest.mark.slow

FILLER = "The fence panels arrived late and the driver left them by the gate. " * 14
LONG = f"{FILLER}I live in Zurich. The spare key is with the locksmith. {FILLER}That is all for today."
OWN = [{"speaker": "user", "text": text} for text in ("I live in Leeds.", "I work as a nurse.")]


def test_a_quote_and_a_hit_show_the_words_that_matter_and_open(launch, visit):
    soul = Soul()
    soul.learn_messages([{"speaker": "user", "text": LONG}], conversation="long")
    url = launch()
    page = visit(url)
    page.locator(".card").get_by_role("link", name="Zurich").click()
    for quote in (page.get_by_role("dialog").locator("blockquote"), page.locator("#hits .what")):
        expect(quote).to_contain_text("I live in Zurich. The spare key is with the locksmith.")
        expect(quote).not_to_contain_text("That is all")
        press(quote, "Read it all")
        expect(quote).to_contain_text("That is all for today.")
        page.goto(url + "search")
        search(page, "locksmith")
    assert "That is all for today." in build_report(soul)

    search(page, "who could let me in, the driver or a neighbour with a crowbar?")
    expect(page.locator("#hits")).to_contain_text("These come closest")
    expect(page.locator("#hits")).not_to_contain_text("Nothing")


def test_answers_are_kept_and_checked(launch, visit, noor):
    while "age" not in [gap.key for gap in noor.portrait.questions()[:5]]:
        noor.portrait.add(noor.portrait.questions()[0].key, "patience")
    page = visit(launch())
    other, age = page.locator(".questions [name=value]").first, page.get_by_label("How old are you?")
    other.fill("half written")
    age.fill("banana")
    age.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("“banana” is not an age")
    age.fill("34 years old")
    age.press("Enter")
    expect(page.locator(".card")).to_contain_text("34")
    expect(other).to_have_value("half written")
    expect(other).to_be_in_viewport()

    page.locator(".traits a").first.click()
    unfold(page.get_by_role("dialog"), "score from a real test")
    page.get_by_role("dialog").get_by_role("spinbutton").fill("1")
    page.keyboard.press("Enter")
    expect(page.locator(".traits").get_by_role("link", name="1, your own score", exact=True)).to_be_visible()


def test_an_interrupted_import_is_resumed_and_unread_messages_are_offered(launch, visit, plain_file):
    def interrupt(step, done, total):
        if step == "screening":
            raise KeyboardInterrupt

    soul = Soul()
    with pytest.raises(KeyboardInterrupt):
        soul.sources.add([plain_file("I live in Leeds.")], report=interrupt)
    assert not soul.facts()
    assert "Not all read yet" in build_report(soul)
    page = visit(launch())
    expect(page.locator(".card")).to_contain_text("Leeds")

    soul.sources.add_messages(OWN[1:], conversation="from a hook", extract=False)
    page.reload()
    expect(page.locator("main")).to_contain_text("1 of your messages has not been read")
    press(page, "Read them now")
    expect(page.locator(".card")).to_contain_text("nurse")


def test_two_files_of_one_name_and_messages_that_become_yours(launch, visit, whatsapp):
    url = launch()
    page = visit(url)
    chats = [
        [("Al", "lunch on Friday?"), ("Bo", "gladly")],
        [("Cy", "seen my ladder?"), ("Di", "in the shed")],
    ]
    files = [
        {"name": "_chat.txt", "mimeType": "text/plain", "buffer": whatsapp(c).read_bytes()} for c in chats
    ]
    page.locator("input[type=file]").set_input_files(files)
    for name, order, me in (("_chat.txt", "day first", "Al"), ("(2)/_chat.txt", "month first", "Di")):
        expect(page.locator(".kicker")).to_have_text(name)
        press(page, order)
        press(page, me)
    expect(page.get_by_role("heading", level=1)).to_have_text("4 new messages")
    soul = Soul()
    assert {(s.me, s.first_day) for s in soul.sources.list()} == {("Al", "2024-04-03"), ("Di", "2024-03-04")}

    soul.sources.add_unowned([whatsapp()], Options(date_order="dmy"))
    page.goto(url + "add")
    page.locator("input[type=file]").set_input_files(whatsapp())
    press(page, "Maya")
    expect(page.get_by_role("heading", level=1)).to_have_text("3 messages are now yours")


def test_a_wrong_folder_for_soul_md_is_refused(launch, visit, tmp_path):
    page = visit(launch() + "settings")
    folder = page.get_by_label("The folder that holds SOUL.md")
    folder.fill(str(tmp_path / "mistyped"))
    folder.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("is not a folder")
    folder.fill(str(tmp_path))
    folder.press("Enter")
    notice(page, "holds no SOUL.md")

    soul = Soul(workspace=tmp_path / "mistyped")
    soul.learn_messages(OWN, conversation="facts")
    assert soul.forge.propose() == []


def test_the_forget_preview_counts_what_it_lists(launch, visit, noor):
    page = visit(launch() + "search")
    page.get_by_label("Messages that contain").fill("the")
    press(page, "Show what would go")
    sheet = page.get_by_role("dialog")
    expect(sheet).to_contain_text("Habits to count again")
    messages, claims = (sheet.locator(f".note > {rows}").count() for rows in ("blockquote", ".doomed > div"))
    assert messages > 1 and claims > 1
    expect(sheet.get_by_role("heading")).to_have_text(f"{messages} messages and {claims} claims would go")
    press(page, "Forget for good")
    notice(page, f"Forgot {messages} messages and {claims} claims")


def test_the_badge_counts_new_proposals_and_a_decision_keeps_the_place(launch, visit, noor):
    before = len(noor.portrait.waiting()) + len(noor.forge.waiting())
    for day, text in enumerate(("Never use semicolons.", "I said no semicolons!", "Stop using semicolons.")):
        noor.learn_messages([{"speaker": "user", "text": text}], conversation=f"style {day}")
    page = visit(launch() + "search")
    expect(page.locator(".badge")).to_have_text(str(before + 1))

    page.get_by_role("link", name="Inbox").click()
    draft, decided = item(page, "Use emoji freely"), item(page, "Use metric units")
    unfold(draft, "Edit")
    draft.get_by_label("In your own words").fill("half written")
    decided.get_by_role("button", name="Reject").scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    press(decided, "Reject")
    expect(page.locator(".notices")).to_be_in_viewport()
    assert page.evaluate("scrollY") == place > 500
    expect(page.locator(".badge")).to_have_text(str(before))
    expect(draft.get_by_label("In your own words")).to_have_value("half written")


def test_a_struck_out_feeling_loses_its_bar_and_can_be_put_back(launch, visit, noor):
    emotion = noor.portrait.report().emotions[-1]
    with Home(noor.open()) as home, home.db.transaction():
        Ledger(home).record(
            Finding(f"triggers.{emotion.name}", "deadlines", 0.9, emotion.numbers, origin="model")
        )
    url = launch()
    page = visit(url)
    bars = page.locator("#feelings .measures li")
    count = bars.count()
    for bring_back in ("undo", "put back"):
        page.get_by_role("link", name="deadlines").click()
        press(page.get_by_role("dialog"), "This is wrong")
        expect(bars).to_have_count(count - 1)
        if bring_back == "undo":
            undo(page)
        else:
            page.goto(url + "struck")
            press(page, "Put it back")
            notice(page, "part of your portrait")
            page.goto(url)
        expect(bars).to_have_count(count)


def test_the_heat_map_keeps_its_labels_on_a_phone(launch, visit, home):
    months = {f"2024-{month:02}": 100 + month for month in range(1, 13)}
    Soul().learn_messages(OWN, conversation="facts")
    with home.db.transaction():
        Ledger(home).record(
            Finding("topics", "beekeeping", 0.9, detail={"months": months}, origin="imported")
        )
    page = visit(launch(), width=340)
    fitting = """cells => cells.filter(cell => {
        const text = cell.firstElementChild;
        return parseFloat(getComputedStyle(text).fontSize) > 9 && text.offsetWidth <= cell.offsetWidth + 1;
    }).length"""
    assert page.locator(".heat thead th, .heat tbody td").evaluate_all(fitting) == 24
