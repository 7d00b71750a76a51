"""Disclosures, and the turns that carry them on."""

import pytest
from homes import facts

from soulkeep.archive import review
from soulkeep.store import messages


def withheld(home):
    return [message.text for message in messages.select(home.db, withheld=True)]


@pytest.mark.parametrize(
    "text",
    [
        "the bailiffs are coming on friday and i have nothing to give them",
        "they found a shadow on my lung",
        "she moved out last week and wants to end it",
        "这个月工资全还债了，连饭钱都没有",
        "复查结果不好，下个月还得再开一刀",
        "I was diagnosed with diabetes last year at Fernwhistle clinic",
    ],
)
def test_a_loosely_worded_disclosure_waits_for_confirmation(home, learned, text):
    learned("the nightly build is green again", text)
    assert withheld(home) == [text]
    assert set(facts(home, origin="stated").values()) == {"pending"}


@pytest.mark.parametrize("together", [True, False])
def test_a_disclosure_is_followed_into_the_next_messages(home, learned, together):
    rows = [
        "my doctor found a lump last week",
        ("assistant", "That sounds frightening. I am here."),
        "they will tell me the results on friday",
        ("assistant", "I see."),
        "anyway, rename the parser module",
    ]
    for count in [5] if together else [2, 5]:
        learned(*rows[:count])
    assert [text for text in withheld(home) if text in rows] == [rows[0], rows[2]]
    for claim in review.waiting(home):
        review.confirm(home, claim.id)
    assert withheld(home) == []


def test_a_long_message_is_read_to_its_end(home, learned):
    text = "".join(f"Step {number} renames one more column. " for number in range(400))
    learned(f"{text}By the way, I was diagnosed with lupus.")
    assert len(withheld(home)) == 1
