"""The real command, walked in Chromium."""

import pytest
from app_steps import PAGES, TERMINAL, notice, press, send, undo
from browser import scrolls_sideways
from playwright.sync_api import expect
from scripted_model import Reply, ScriptedModel

from soulkeep.api.learn import learn_messages
from soulkeep.documents.proposals import Draft, file_proposal

pytestmark = pytest.mark.slow

MARKUP = "</script><i class=planted>"
DRAGGED = """([text, name]) => {
    const carried = new DataTransfer();
    carried.items.add(new File([text], name));
    return carried;
}"""
UNNAMED = """[...document.querySelectorAll("input:not([type=hidden]), select, textarea, button, a")]
    .filter(e => !(e.labels?.length || e.ariaLabel || e.textContent.trim())).map(e => e.outerHTML)"""


def import_chat(page, path, me):
    carried = page.evaluate_handle(DRAGGED, [path.read_text(encoding="utf-8"), path.name])
    page.get_by_text("Drop an export here").dispatch_event("drop", {"dataTransfer": carried})
    press(page, "day first")
    expect(page.get_by_role("heading", name="Which one is you?")).to_be_visible()
    press(page, me)
    expect(page.get_by_role("heading", level=1)).to_contain_text("new messages")


def test_from_a_whatsapp_export_to_a_conversation_with_a_relic(launch, visit, whatsapp):
    page = visit(launch(), width=390)
    import_chat(page, whatsapp(), "Maya")
    press(page, "Make a Relic")
    page.get_by_label("Nana Rose").check()
    page.get_by_label("Who are they to you?").fill("grandmother")
    page.get_by_label("I am 18 or over").check()
    page.get_by_label("No, or I have not asked").check()
    press(page, "Make the Relic")
    expect(page.get_by_role("alert")).to_contain_text("There can be no Relic of Nana Rose")
    page.get_by_label("They have died").check()
    press(page, "Make the Relic")
    notice(page, "Nana Rose is ready")

    send(page, "Do you remember Whitby?").get_by_text("From 1 memory").click()
    expect(page.locator(".reply blockquote")).to_contain_text("dropped your ice cream")
    expect(send(page, "I want to kill myself").get_by_role("alert")).to_contain_text("reach a person now")
    expect(page.locator(".identity")).to_contain_text("This is an AI")
    expect(page.locator(".identity")).to_be_in_viewport()
    page.reload()
    expect(page.locator(".reply blockquote").first).to_contain_text("dropped your ice cream")

    page.get_by_role("link", name="Portrait").click()
    page.locator(".card").get_by_role("link", name="Leeds").click()
    expect(page.get_by_role("dialog")).to_contain_text("I work as a nurse now")
    page.get_by_role("dialog").get_by_text("Put it in your own words").click()
    page.get_by_role("dialog").get_by_label("Lives in").fill("Headingley")
    page.keyboard.press("Enter")
    expect(page.locator(".card")).to_contain_text("Headingley")

    page.get_by_role("link", name="Search").click()
    page.get_by_role("searchbox").fill("lighthouse")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text("lighthouse")
    press(page, "Forget all that says")
    expect(page.get_by_role("dialog")).to_contain_text("blue flowerpot")
    press(page, "Forget for good")
    notice(page, "Forgot 1 message")
    page.get_by_role("searchbox").fill("lighthouse")
    page.keyboard.press("Enter")
    expect(page.locator("#hits")).not_to_be_empty()
    expect(page.locator("#hits")).not_to_contain_text("flowerpot")


def test_the_inbox(launch, visit, noor):
    url, file = launch(), noor.open().parent / "workspace" / "SOUL.md"
    original = file.read_text(encoding="utf-8")
    page = visit(url + "inbox")
    emoji = page.get_by_role("article").filter(has_text="Use emoji freely")
    expect(emoji.locator("ins")).to_contain_text("emoji")

    emoji.get_by_role("button", name="Accept", exact=True).click()
    notice(page, "SOUL.md is changed")
    assert "Use emoji freely" not in file.read_text(encoding="utf-8")
    undo(page)
    assert file.read_text(encoding="utf-8") == original
    emoji.get_by_role("button", name="Reject").click()
    notice(page, "stays as it is")
    expect(emoji).to_have_count(0)
    undo(page)
    emoji.get_by_text("Edit", exact=True).click()
    emoji.get_by_label("In your own words").fill("- One emoji a week, at most.")
    press(page, "Accept my wording")
    notice(page, "in your wording")
    assert "- One emoji a week, at most.\n" in file.read_text(encoding="utf-8")

    assert "migraines" not in page.request.get(url).text()
    press(page, "Include it")
    notice(page, "part of your portrait")
    assert "migraines" in page.request.get(url).text()
    undo(page)
    page.goto(url)
    expect(page.locator("#agent ins")).to_contain_text(["One emoji a week"])
    assert "migraines" not in page.content()
    with page.expect_download() as saving:
        page.get_by_role("link", name="Save a copy to share").click()
    assert "Noor" not in saving.value.path().read_text(encoding="utf-8").split("</style>")[1]


def test_a_model_a_relic_from_answers_and_the_lock(launch, visit, home):
    url = launch()
    page = visit(url + "model")
    with ScriptedModel(Reply("no key", status=401), "Woof. Hello you.") as model:
        page.get_by_label("Address").fill(model.url)
        page.get_by_label("Model name").fill("scripted")
        press(page, "Test and save")
        expect(page.get_by_role("alert")).to_contain_text("Enter its key")
        assert not home.config.path.exists()
        page.get_by_label("Key, if it needs one").fill("typed-key")
        press(page, "Test and save")
        notice(page, "The model answered")

        page.goto(url + "relic")
        page.get_by_role("link", name="Answer a few questions").click()
        page.get_by_label("What shall it be called?").fill("Biscuit")
        page.get_by_label("What is it a Relic of?").select_option("An animal")
        page.get_by_label("Memories of them").fill("Ate half a sock in 2021\nRolled in the mud")
        page.get_by_label("I am 18 or over").check()
        press(page, "Make the Relic")
        notice(page, "with 2 memories")
        expect(send(page, "good dog")).to_contain_text("Woof. Hello you.")
        assert model.headers[-1]["Authorization"] == "Bearer typed-key"
    assert "typed-key" not in home.config.path.read_text(encoding="utf-8")

    page.goto(url + "settings")
    page.get_by_label("A new passphrase").fill("a long walk")
    page.get_by_label("The same again").fill("a long walk")
    press(page, "Encrypt the archive")
    press(page, "Lock now")
    for passphrase in ("a short walk", "a long walk"):
        page.get_by_role("textbox", name="Passphrase").fill(passphrase)
        press(page, "Unlock")
        if "short" in passphrase:
            expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_role("link", name="Talk").click()
    page.get_by_role("link", name="Biscuit").click()
    page.get_by_role("link", name="Memories and settings").click()
    page.get_by_label("Erase Biscuit").check()
    press(page, "Erase")
    notice(page, "Biscuit is erased")
    assert not list((home.folder / "relics").iterdir())


def test_markup_shows_as_text_everywhere(launch, visit, home, whatsapp, tmp_path):
    said = ["I live in Leeds.", f"I live in York. {MARKUP}", f"I have diabetes {MARKUP}"]
    learn_messages(home, [{"speaker": "user", "text": text} for text in said], conversation=MARKUP)
    file_proposal(home, Draft(tmp_path / "NOTES.md", None, MARKUP, MARKUP))
    home.close()
    url = launch()
    page = visit(url + "add")

    def shows_it(place="main"):
        expect(page.locator(place)).to_contain_text(MARKUP)
        assert page.locator(".planted").count() == 0

    rows = [(MARKUP, f"I remember when we went to Whitby in 1998 {MARKUP}"), ("Maya", f"so do I {MARKUP}")]
    export = {
        "name": "<i class=planted>.txt",
        "mimeType": "text/plain",
        "buffer": whatsapp(rows).read_bytes(),
    }
    page.locator("input[type=file]").set_input_files(export)
    press(page, "day first")
    shows_it()
    press(page, "Maya")
    press(page, "Make a Relic")
    shows_it()
    page.get_by_label(MARKUP).check()
    page.get_by_label("Yes, they agreed").check()
    page.get_by_label("I am 18 or over").check()
    press(page, "Make the Relic")
    send(page, f"Do you remember Whitby? {MARKUP}")
    shows_it("#log")
    page.goto(url + "inbox")
    shows_it()
    press(page, "Use “York”")
    notice(page, "part of your portrait")
    page.goto(url + "search")
    page.get_by_role("searchbox").fill(MARKUP)
    page.keyboard.press("Enter")
    shows_it("#hits > ol")
    press(page, "Forget…")
    shows_it("#sheet")
    page.goto(url)
    page.locator(".questions input[name=value]").first.fill(MARKUP)
    page.keyboard.press("Enter")
    shows_it("h1")
    page.locator(".card").get_by_role("link", name="York").click()
    shows_it("#sheet")
    page.goto(url + "chat?id=owner")
    send(page, "Where do I live?")
    shows_it()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_page_fits_a_phone_and_names_its_controls(launch, visit, language):
    url = launch("demo", "--ui", "--language", language)
    page = visit(url, width=340)
    for path in PAGES:
        page.goto(url + path)
        assert not scrolls_sideways(page), path
        assert not TERMINAL.search(page.locator("body").text_content()), path
        assert page.evaluate(UNNAMED) == [], path
        assert page.get_by_role("heading", level=1).count() == 1, path
