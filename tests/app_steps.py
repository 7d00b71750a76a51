"""What the browser tests do again and again."""

import re

from playwright.sync_api import expect

expect.set_options(timeout=30_000)

TERMINAL = re.compile(
    r"\bsoul (?!timeline)[a-z]|(?<![\w-])--[a-z]|SOUL_[A-Z]|pip install|\bmodel\.(?!onnx)[a-z]"
)
PAGES = (
    *("", "sources", "add", "inbox", "struck", "rules", "search", "talk", "chat?id=owner"),
    *("relic", "relic?interview=1", "persona?id=owner", "leave", "settings", "model", "agents", "backups"),
)


def press(within, name):
    within.get_by_role("button", name=name).first.click()


def unfold(within, name):
    within.locator("summary", has_text=name).first.click()


def notice(page, text):
    expect(page.locator(".notices")).to_contain_text(text)


def undo(page):
    press(page.locator(".notices"), "Undo")
    notice(page, "Undone")


def item(page, text):
    return page.get_by_role("article").filter(has_text=text)


def saved(page, control):
    """The file that a click downloads."""
    with page.expect_download() as saving:
        control.click()
    return saving.value


def send(page, text):
    replies = page.locator(".reply").count()
    page.get_by_label("Write a message").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".reply")).to_have_count(replies + 1)
    return page.locator(".turn").last


def search(page, text):
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")
