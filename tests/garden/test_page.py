import pytest
from browser import scrolls_sideways
from gardens import CONTENT
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

expect.set_options(timeout=15_000)


@pytest.fixture
def garden(serve, tmp_path):
    return serve(tmp_path / "garden.db")


def test_markup_shows_as_text(garden, open_page):
    markup = (
        "<img src=x onerror=\"document.title='x'\"></blockquote><script>alert(1)</script> &amp; <b>bold</b>"
    )
    garden.plant(content=markup, anonymousId='"><i onclick=alert(1)>me</i>')
    page = open_page(garden.url)
    expect(page.locator("blockquote")).to_have_text([markup, markup])
    expect(page.locator("#signals bdi")).to_have_text('"><i onclick=alert(1)>me</i>')
    assert page.locator("body img, body script, body b, body i").count() == 0
    assert page.title() == "Signal Garden"


def test_flowers_are_coloured_by_level_and_can_be_picked(garden, open_page):
    rates = (0, 20, 21, 40, 41, 60, 61, 80, 81, 100)
    for rate in reversed(rates):
        garden.plant(syncRate=rate, content=f"{CONTENT} Rate {rate}.")
    page = open_page(garden.url, reduced_motion="reduce")
    expect(page.locator(".plant")).to_have_count(10)
    colours = page.locator(".halo").evaluate_all("all => all.map(halo => getComputedStyle(halo).fill)")
    assert colours[0::2] == colours[1::2]
    assert len(set(colours)) == 5
    page.locator(".heart").nth(6).click()
    expect(page.locator("#spotlight")).to_contain_text("61% High Sync")
    page.keyboard.press("Tab")
    expect(page.locator("#spotlight")).to_contain_text("Rate 80.")


def test_paging_on_a_phone(garden, open_page):
    for number in range(30):
        garden.plant(content=f"Number {number}: " + "w" * 400, anonymousId="W" * 40)
    page = open_page(garden.url, width=360, height=740)
    expect(page.locator("#signals li")).to_have_count(24)
    assert not scrolls_sideways(page)
    page.get_by_role("button", name="Older").click()
    expect(page.locator("#signals li")).to_have_count(6)
    expect(page.get_by_role("button", name="Older")).to_be_disabled()
    page.go_back()
    expect(page.locator("#position")).to_have_text("Page 1 of 2")
    page.goto(f"{garden.url}/#page=99")
    expect(page.locator("#position")).to_have_text("Page 2 of 2")


def test_an_empty_garden_in_chinese_and_one_that_stops(garden, open_page):
    page = open_page(garden.url, locale="zh-CN")
    expect(page.locator("#status")).to_have_text("这里还没有种下任何信号。")
    expect(page.locator("#join")).to_have_text(f"soul garden join {garden.url}")
    garden.stop()
    page.evaluate("location.hash = 'page=2'")
    expect(page.locator("#status")).to_contain_text("没有回应")


def test_no_page_is_skipped_after_a_failed_load(garden, open_page):
    for number in range(50):
        garden.plant(content=f"{CONTENT} Number {number}.")
    page = open_page(garden.url)
    expect(page.locator("#position")).to_have_text("Page 1 of 3")
    page.route("**/api/signals?*", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Older").click()
    expect(page.locator("#status")).not_to_contain_text("50")
    page.get_by_role("button", name="Older").click()
    expect(page.locator("#position")).to_have_text("Page 2 of 3")
