"""What the trained taggers add to the rules."""

import pytest
from homes import facts

from soulkeep.archive.sensitive import topics_by_rule
from soulkeep.archive.stated import statements_in, statements_in_each
from soulkeep.archive.stated.rules import statements_by_rule
from soulkeep.archive.stated.values import is_plausible
from soulkeep.store import messages

LOOSE_FACTS = {
    "myself Henrietta Boateng, need a leave letter": "Henrietta Boateng",
    "most of my free weekends go on kitesurfing": "kitesurfing",
    "干了八年钣金工，腰受不了": "钣金工",
}
LOOSE_DISCLOSURES = [
    "the bailiffs are coming on friday and i have nothing to give them",
    "they found a shadow on my lung",
    "she moved out last week and wants to end it",
    "这个月工资全还债了，连饭钱都没有",
    "复查结果不好，下个月还得再开一刀",
]


@pytest.mark.parametrize(("text", "value"), LOOSE_FACTS.items())
def test_a_fact_that_no_rule_reads_is_found(text, value):
    assert statements_by_rule(text) == []
    assert [found.value for found in statements_in(text)] == [value]


@pytest.mark.parametrize(
    "text",
    [
        "I go bath first then call u",
        "Night night",
        "we land in Lisbon tomorrow",
        "明天我们一起去逛街吧",
        "happy birthday kenny! when are we playing?",
        "my brother is coming over",
        "am I a night owl, going by my messages?",
        "oh great, i just love flaky tests",
        "im allergic to this colour scheme",
        "Assuming I worked at Airbus, could I say that?",
        "老公，爱你",
        "咱都是哥们嘛",
        "柳州有啥好吃的呀",
    ],
)
def test_plans_greetings_and_remarks_state_nothing_lasting(text):
    assert [found for found in statements_in(text) if found.key not in ("people", "episodes")] == []


def test_a_batch_reads_as_its_texts_do_alone():
    texts = [*LOOSE_FACTS, "", "🙂", "I live in Oslo. " * 400, "我叫李娜"]
    assert statements_in_each(texts) == [statements_in(text) for text in texts]


@pytest.mark.parametrize(
    ("key", "value", "is_taken"),
    [
        ("nickname", "teeth", False),
        ("nickname", "Teeth", True),
        ("occupation", "weekend", False),
        ("occupation", "beekeeper", True),
        ("age", "330", False),
        ("hobbies", "chess and", False),
        ("health", "间", False),
        ("pets", "猫", True),
    ],
)
def test_a_marked_value_must_suit_its_field(key, value, is_taken):
    assert is_plausible(key, value) == is_taken


@pytest.mark.parametrize("text", LOOSE_DISCLOSURES)
def test_a_loosely_worded_disclosure_waits_for_confirmation(keep, learned, text):
    assert topics_by_rule(text) == []
    learned("the nightly build is green again", text)
    assert [message.text for message in messages.select(keep.db, "m.withheld")] == [text]
    assert set(facts(keep, origin="stated").values()) == {"pending"}


def test_a_clinic_named_in_a_disclosure_is_no_employer(keep, learned):
    learned("I was diagnosed with diabetes last year at Fernwhistle clinic")
    assert set(facts(keep, origin="stated").values()) == {"pending"}
