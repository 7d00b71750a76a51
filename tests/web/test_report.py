import re
from datetime import date, timedelta
from html.parser import HTMLParser

import pytest
from browser import scrolls_sideways

from soulkeep import Soul, words
from soulkeep.api.learn import learn_messages
from soulkeep.archive import review
from soulkeep.archive.fields import FIELDS
from soulkeep.archive.ledger import Finding, Ledger
from soulkeep.archive.portrait import portrait
from soulkeep.archive.subjects import THE_OWNER
from soulkeep.config import DIMENSIONS
from soulkeep.forge import review as forge
from soulkeep.forge.proposing import propose
from soulkeep.home import Home
from soulkeep.privacy.leftovers import WRITTEN_OUT
from soulkeep.store import claims, messages
from soulkeep.web.diffs import compared
from soulkeep.web.portrait.series import heat_map
from soulkeep.web.rendering import written_date
from soulkeep.web.report import build_report

MARKUP = "</script><i class=planted>"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(re.sub(r"<(style|script)>.*?</\1>", "", html, flags=re.DOTALL))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]


@pytest.fixture(params=words.LANGUAGES)
def demo(request, demo_in):
    with Home(demo_in(request.param).open()) as home:
        yield home


def fill_every_field(home, value, origin="imported", evidence=(), times=1):
    home.config.update({f"extract_dimensions.{name}": True for name in DIMENSIONS})
    with home.db.transaction():
        ledger = Ledger(home, THE_OWNER)
        for key, field in FIELDS.items():
            for turn in range(1 if field.single else times):
                ledger.record(Finding(key, value(key, turn), 0.9, list(evidence), origin=origin))


@pytest.mark.slow
def test_every_claim_opens_its_quotes_and_nothing_pending_shows(demo):
    forge.accept(demo, (proposal := propose(demo)[0]).id)
    html = build_report(Soul(demo.folder))
    page = Page(html)
    links = {href[1:] for href in page.values("href") if href.startswith("#why-")}
    assert links == {name for name in page.values("id") if name.startswith("why-")}
    for key, found in portrait(demo).by_key.items():
        assert f"why-{found[0].id}" in links, key
    (moved,) = messages.by_numbers(demo.db, portrait(demo)["location"][0].evidence)
    assert moved.text in page.text
    assert proposal.proposed in page.text
    assert {"seal", "radar", "cloud", "moods", "week", "rate"} <= set(page.values("class"))
    withheld = list(messages.select(demo.db, withheld=True))
    assert withheld
    assert not [m.text for m in withheld if m.text in page.text]
    assert all(link.startswith(("#", "data:")) for link in page.values("href") + page.values("src"))

    (pending,) = [c for c in review.waiting(demo) if "migraine" in c.value or "偏头痛" in c.value]
    review.confirm(demo, pending.id)
    assert pending.value in Page(build_report(Soul(demo.folder))).text


@pytest.mark.slow
def test_the_shared_copy_has_habits_and_none_of_their_words(demo):
    forge.accept(demo, propose(demo)[0].id)
    html = build_report(Soul(demo.folder), share=True)
    text = Page(html).text
    assert portrait(demo)["catchphrases"][0].value in text
    assert "#why-" not in "".join(Page(html).values("href"))
    assert not [m.text for m in messages.select(demo.db) if len(m.text) > 12 and m.text in text]
    for key in ("name", "nickname", "location", "hometown", "occupation", "people", "triggers.nostalgia"):
        assert not [claim.value for claim in portrait(demo)[key] if claim.value in text]


def test_no_field_carries_typed_text_into_the_shared_copy(home):
    fill_every_field(home, lambda key, turn: f"INFJ like Zebedee {key}")
    assert "Zebedee" in build_report(Soul(home.folder))
    shared = Page(build_report(Soul(home.folder), share=True)).text
    assert "zebedee" not in shared.lower()
    assert "INFJ" in shared


def test_markup_in_any_field_is_text_and_imports_say_that_they_have_no_quotes(home):
    fill_every_field(home, lambda key, turn: f"{MARKUP}{key}")
    page = Page(build_report(Soul(home.folder)))
    assert "planted" not in page.values("class")
    assert f"{MARKUP}occupation" in page.text
    assert "Imported from an earlier archive, so there are no quotes." in page.text
    assert re.search(r"mbti\s+a guess", page.text)


def test_a_fact_does_not_quote_the_sensitive_message_that_it_came_from(home):
    learn_messages(home, [{"speaker": "user", "text": "I live in Leeds. I have diabetes."}], conversation="c")
    assert "diabetes" not in build_report(Soul(home.folder))


@pytest.mark.slow
def test_a_huge_portrait_stays_small(home, add):
    numbers = add(*(f"{n} " + "很长的一段话，" * 80 for n in range(40)))
    fill_every_field(home, lambda key, turn: f"{turn} {key} " + "词" * 200, "model", numbers, times=14)
    assert len(claims.select(home.db, status="active")) > 1000
    assert len(build_report(Soul(home.folder)).encode()) < 3_000_000


def test_thin_data_says_so(home, soul, tmp_path):
    learn_messages(home, [{"speaker": "user", "text": "hello there"}], conversation="c")
    ran = soul("report", "-o", tmp_path / "new" / "me.html", "--json")
    page = Page((tmp_path / "new" / "me.html").read_text(encoding="utf-8"))
    assert page.text.count("Not enough yet.") >= 7
    assert not {"radar", "cloud", "moods", "week", "rate"} & set(page.values("class"))
    assert "plaintext" in ran.err
    assert home.db.get(WRITTEN_OUT) == [ran.json["path"]]


@pytest.mark.slow
def test_it_refuses_the_data_folder(home, soul, tmp_path):
    (tmp_path / "link").symlink_to(home.folder, target_is_directory=True)
    for target in (home.folder / "me.html", home.store_path, tmp_path / "link" / "sub" / "me.html"):
        assert "inside the data folder" in soul("report", "-o", target, expect=1).err
    assert not list(home.folder.rglob("*.html"))
    assert "is a folder" in soul("report", "-o", tmp_path, expect=1).err


def test_years_of_months_fit_twelve_columns(home):
    months = {str(date(2015, 1, 15) + timedelta(30 * n))[:7]: 2 for n in range(100)}
    with home.db.transaction():
        Ledger(home, THE_OWNER).record(
            Finding("topics", "bees", 0.9, origin="imported", detail={"months": months})
        )
    found = heat_map(portrait(home)["topics"])
    assert (found.months, found.columns[0], len(found.columns)) == (12, "2015-01", 9)
    assert sum(cell.messages for cell in found.rows[0][1]) == 2 * len(months)


@pytest.mark.parametrize(
    ("given", "en", "zh"),
    [
        ("2024-04-03T10:00:00", "3\xa0April 2024", "2024年4月3日"),
        ("2024-04", "April 2024", "2024年4月"),
        ("1998", "1998", "1998年"),
        ("one summer", "one summer", "one summer"),
        (None, "", ""),
    ],
)
def test_dates(given, en, zh):
    assert [written_date(given, language=language) for language in words.LANGUAGES] == [en, zh]


def test_an_episode_is_dated_no_more_exactly_than_it_was_told(home):
    said = {"speaker": "user", "text": "I got married in 2003.", "time": "2024-05-05T10:00"}
    learn_messages(home, [said], conversation="c")
    assert '<p class="when">2003</p>' in build_report(Soul(home.folder))


def test_a_diff_marks_only_what_changed():
    old, new = compared("Give long answers.", "Give short answers.")
    assert [[run.text for run in side if run.changed] for side in (old, new)] == [["long"], ["short"]]


@pytest.mark.slow
def test_in_a_browser(demo, tmp_path, visit):
    file = tmp_path / "me.html"
    file.write_text(build_report(Soul(demo.folder)), encoding="utf-8")
    page = visit(file.as_uri(), width=340, color_scheme="dark", offline=True)
    assert not scrolls_sideways(page)
    assert page.evaluate("document.fonts.load('1em Newsreader').then(found => found.length)") == 1
    link = page.locator(".phrases a").first
    link.focus()
    page.keyboard.press("Enter")
    phrase = link.inner_text().strip("“”")
    assert phrase in page.get_by_role("dialog", name=phrase).locator("blockquote").first.inner_text()
    page.keyboard.press("Escape")
    assert link.evaluate("link => link === document.activeElement")
    assert 4 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 10

    plain = visit(file.as_uri(), java_script_enabled=False)
    plain.locator(".phrases a").first.click()
    assert phrase in plain.locator(".note:visible blockquote").first.inner_text()
