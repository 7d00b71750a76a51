import pytest
from hypothesis import given
from hypothesis import strategies as st

from soulkeep.nlp.feelings import Feeling
from soulkeep.rapport.formula import Rules, next_rate, starting_rate, tally
from soulkeep.rapport.levels import level_of

THANKS = Feeling("EMOTION", "positive", 7, "emotional")
SADNESS = Feeling("EMOTION", "negative", 7, "emotional")
INSULT = Feeling("EMOTION", "negative", 7, "emotional", hostile=True)


@pytest.mark.parametrize(
    ("feelings", "score"),
    [
        ([THANKS], 3.5),
        ([SADNESS], 0.5),
        ([INSULT], -1),
        ([Feeling("MIXED", "positive", 5, "both")], 2),
        ([Feeling("MIXED", "negative", 5, "emotional")], -1),
        ([Feeling("MIXED", "negative", 5, "task")], 0),
        ([Feeling("TASK", "neutral", 1, "task")], 0),
        ([THANKS, THANKS, SADNESS, INSULT], 6.5),
    ],
)
def test_a_days_score(feelings, score):
    assert tally(feelings).score == score


@pytest.mark.parametrize(
    ("rate", "score", "quiet_days", "rules", "after"),
    [
        (40, 3.5, 0, Rules(), 42),
        (40, 3.5, 0, Rules(cap=10), 44.2),
        (40, 3.5, 0, Rules(cap=10, coefficient=2), 42.1),
        (40, 0.5, 0, Rules(coefficient=0.5), 41.2),
        (40, -1, 0, Rules(coefficient=0.5), 38.8),
        (40, -9, 0, Rules(), 38),
        (40, 0, 13, Rules(decay=1), 40),
        (40, 0, 14, Rules(decay=1), 39),
        (99.5, 9, 0, Rules(), 100),
        (0.5, -9, 0, Rules(), 0),
    ],
)
def test_worked_examples(rate, score, quiet_days, rules, after):
    assert next_rate(rate, score, quiet_days, rules) == pytest.approx(after)


def test_the_starting_rate():
    assert [round(starting_rate(score), 2) for score in (-50, 0, 35, 100, 1e6)] == [0, 0, 23.62, 50.57, 80]


def test_levels_follow_the_rate_as_shown():
    assert [level_of(rate).low for rate in (0, 20.49, 20.5, 40, 41, 80.4, 100)] == [0, 0, 21, 21, 41, 61, 81]


@given(
    st.floats(0, 100),
    st.lists(st.tuples(st.floats(-500, 500), st.integers(0, 30))),
    st.builds(Rules, st.sampled_from([0.5, 1, 2]), st.floats(0, 10), st.floats(0, 5), st.integers(1, 30)),
)
def test_the_rate_stays_in_range_and_within_the_cap(rate, days, rules):
    for score, quiet_days in days:
        before, rate = rate, next_rate(rate, score, quiet_days, rules)
        decay = rules.decay if quiet_days >= rules.quiet_days_before_decay else 0
        assert 0 <= rate <= 100
        assert -rules.cap - decay - 1e-9 <= rate - before <= rules.cap + 1e-9
