"""What waits for confirmation reaches no agent, not even second hand."""

import pytest

from soulkeep import Soul
from soulkeep.archive import review
from soulkeep.store import claims


@pytest.mark.parametrize(
    ("said", "echo", "word"),
    [
        ("I have lupus", "Given your lupus, rest.", "lupus"),
        ("我有糖尿病", "考虑到糖尿病，少吃甜的", "糖尿病"),
    ],
)
def test_a_title_and_a_later_reply_wait_with_the_disclosure(home, learned, said, echo, word):
    rows = [said, ("assistant", "I see"), "plan my week", ("assistant", echo), "ok", ("assistant", "Enjoy")]
    learned(*rows, conversation=f"About {word}")
    agent = Soul(home.folder, for_agent=True)
    assert [message["text"] for message in agent.messages()] == ["plan my week", "ok", "Enjoy"]
    assert word not in str([agent.messages(), agent.recall("plan my week")])

    for claim in claims.select(home.db, status="pending"):
        review.confirm(home, claim.id)
    assert [message["conversation"] for message in agent.messages()] == [f"About {word}"] * 6
