import random

import pytest
from homes import THINGS, VERBS, claim_of, facts

from soulkeep.archive import review
from soulkeep.archive.completeness import completeness
from soulkeep.archive.portrait import portrait
from soulkeep.errors import UsageError
from soulkeep.nlp.likeness import Profile


def tasks(count, seed=1):
    choose = random.Random(seed)
    openings = ["can you", "please", "how do I", "I need to", ""]
    endings = ["for me", "in the database", "by Friday", "again", ""]
    parts = (openings, VERBS, ["the"], THINGS, endings)
    return [" ".join(map(choose.choice, parts)).strip() for _ in range(count)]


def test_planted_catchphrases_are_found_and_the_business_of_requests_is_not(home, learned):
    rows = tasks(200)
    rows[::11] = [f"{text}, tide permitting" for text in rows[::11]]
    rows[1::13] = [f"Holy guacamole, {text}" for text in rows[1::13]]
    learned(*rows, *["thanks"] * 20, *["ok"] * 20)
    assert set(facts(home, "catchphrases")) == {"tide permitting", "holy guacamole"}
    assert claim_of(home, "tide permitting").detail["count"] == len(rows[::11])


def test_chinese_catchphrases_keep_their_script(home, learned):
    things = ["報表", "日誌", "接口", "首頁", "合同", "圖紙", "預算", "腳本"]
    learned(*(f"說白了，{thing}還得再改" for thing in things), *(f"幫我看看{thing}" for thing in things * 3))
    assert set(facts(home, "catchphrases")) == {"說白了"}


def test_thin_data_gives_no_manner_and_no_guess(home, learned):
    learned("hi there", "fix the lamp", "thanks")
    assert facts(home) == {}


def test_topics_have_names_and_a_course(home, learned):
    dishes = ["a soup recipe", "how long to bake the dough", "a sauce for tonight", "oven heat for a roast"]
    rows = [
        ("user", f"I need {dishes[n % 4]}, take {n}", f"2026-0{1 + n // 6}-{1 + n:02}T10:00:00")
        for n in range(12)
    ]
    learned(*rows, *tasks(30))
    assert claim_of(home, "cooking").detail["months"] == {"2026-01": 6, "2026-02": 6}


def test_the_big_five_is_a_wide_guess_that_a_test_score_replaces(home, learned):
    learned(*tasks(60), *(f"I wonder and I'm curious about the {thing}" for thing in THINGS))
    (guess,) = portrait(home)["big_five.openness"]
    assert "guess" in guess.value and guess.evidence
    assert guess.detail["low"] < 0.5 < guess.detail["score"] < guess.detail["high"] - 0.2
    review.add(home, "big_five.openness", "31%")
    learned("I'm curious again", conversation="later")
    assert facts(home, "big_five.openness") == {"0.31": "active"}


def test_every_counted_claim_has_evidence(home, learned):
    learned(*tasks(80), *["haha yes!! 😀", "hey, you there?", "ugh, the kettle broke again"] * 5)
    counted = [claim for found in portrait(home).by_key.values() for claim in found]
    assert len(counted) > 8 and all(claim.evidence for claim in counted)


def test_likeness_prefers_the_author():
    casual = Profile(f"haha ok lor, c u at {n} then... dun be late" for n in range(40))
    formal = Profile(f"Thank you. I shall arrive at {n}, if that is convenient." for n in range(40))
    assert casual.score("ok lor dun worry...") > 0.6 > 0.35 > formal.score("ok lor dun worry...")
    assert formal.score("I shall be there, thank you.") > casual.score("I shall be there, thank you.")


def test_completeness_of_an_empty_home_is_zero(home):
    assert completeness(home).score == 0


@pytest.mark.parametrize(
    ("key", "typed", "stored"),
    [
        ("age", "thirty-four", "34"),
        ("age", "三十岁", "30"),
        ("age", "-3", None),
        ("age", "400", None),
        ("birth_year", "in 1990", "1990"),
        ("birth_year", "90", None),
        ("birthday", "21 March", "21 March"),
        ("birthday", "三月二十一", "三月二十一"),
        ("birthday", "banana", None),
        ("mbti", "INFJ-A", "INFJ-A"),
        ("mbti", "banana", None),
    ],
)
def test_what_is_typed_must_fit_its_field(home, key, typed, stored):
    if stored:
        assert review.add(home, key, typed).value == stored
    else:
        with pytest.raises(UsageError, match="is not a"):
            review.add(home, key, typed)
