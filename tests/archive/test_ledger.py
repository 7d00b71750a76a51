import pytest
from homes import claim_of, facts

from soulkeep.api.health import rebuild
from soulkeep.archive import review
from soulkeep.archive.ledger import Finding, Ledger
from soulkeep.archive.sensitive import topics_in
from soulkeep.errors import SoulError
from soulkeep.store import messages


def said(text, day):
    return ("user", text, f"{day}T12:00:00+00:00")


def withheld(home):
    return [message.text for message in messages.select(home.db, withheld=True)]


def test_repeats_merge_and_add_evidence(home, learned):
    learned("I'm a chemistry teacher")
    first = claim_of(home, "chemistry teacher")
    learned("as a teacher, I have no time", conversation="other")
    merged = claim_of(home, "chemistry teacher")
    assert facts(home, "occupation") == {"chemistry teacher": "active"}
    assert len(merged.evidence) == 2 and merged.confidence > first.confidence


def test_a_second_home_town_is_a_conflict_until_the_person_decides(home, learned):
    learned("I grew up in Cork", "my hometown is Galway")
    assert facts(home, "hometown") == {"Cork": "active", "Galway": "conflict"}
    review.confirm(home, claim_of(home, "Galway").id)
    assert facts(home, "hometown") == {"Cork": "past", "Galway": "active"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_move_keeps_the_old_place_as_past_whichever_is_learned_first(home, learned, order):
    for row in [said("I live in Bristol", "2026-01-05"), said("I moved to Leeds", "2026-06-01")][::order]:
        learned(row, conversation=row[2])
    assert facts(home, "location") == {"Bristol": "past", "Leeds": "active"}
    assert claim_of(home, "Bristol").until == "2026-06-01"


def test_moving_back(home, learned):
    learned(
        said("我住在南京", "2024-01-05"),
        said("我搬到上海了", "2025-01-05"),
        said("我搬回南京了", "2026-01-05"),
    )
    assert facts(home, "location") == {"上海": "past", "南京": "active"}


def test_growing_older_is_no_conflict_but_a_leap_is(home, learned):
    learned(said("I'm 40", "2025-03-01"), said("我四十一岁了", "2026-04-01"), said("I'm 29", "2026-05-01"))
    assert facts(home, "age") == {"40": "past", "四十一": "active", "29": "conflict"}


def test_confidence_must_be_above_the_floor_and_stated_is_above_inferred(home, learned):
    assert Ledger(home).record(Finding("hobbies", "chess", 0.6, origin="model")) is None
    learned(
        *[f"to be fair, plan {'abcdefgh'[n % 8] * (n + 1)} is fine" for n in range(30)], "I play the cello"
    )
    confidences = dict(home.db.all("SELECT origin, max(confidence) FROM claims GROUP BY origin"))
    assert 0.6 < confidences["inferred"] < claim_of(home, "cello").confidence


def test_a_disabled_dimension_is_never_stored(home, learned):
    home.config.set("extract_dimensions.identity", False)
    learned("I live in Lyon and my sister Ana is visiting")
    assert facts(home) == {}
    with pytest.raises(SoulError, match="dimension is off"):
        review.add(home, "location", "Lyon")
    home.config.update({"extract_dimensions.identity": True, "extract_dimensions.relationships": True})
    learned("hello")
    assert facts(home) == dict.fromkeys(("Lyon", "sister", "Ana (sister)"), "active")


def test_only_their_own_words_count(home, learned):
    learned(
        ("assistant", "I live in Paris"),
        "Translate this: I live in Rome",
        "Let's role-play, you be the innkeeper",
        ("assistant", "Welcome, traveller"),
        "I am a blacksmith from Toledo",
        "ok, out of character now",
        "I live in Ghent",
    )
    assert facts(home, origin="stated") == {"Ghent": "active"}


def test_a_rejection_sticks_through_repeats_and_a_rebuild(home, learned):
    learned("I live in Lyon")
    review.correct(home, claim_of(home, "Lyon").id, "Lille")
    learned("I live in Lyon, as I said", conversation="later")
    rebuild(home)
    assert facts(home, "location") == {"Lyon": "rejected", "Lille": "active"}


def test_unattended_runs_and_rebuilds_extract_nothing_new(home, learned):
    learned("I live in Lyon")
    learned("I play the cello", conversation="later", extract=False)
    rebuild(home)
    assert facts(home) == {"Lyon": "active"}
    home.config.set("auto_extract", True)
    rebuild(home)
    assert facts(home) == {"Lyon": "active", "cello": "active"}


def test_sensitive_claims_and_their_messages_wait_for_confirmation(home, learned, soul):
    learned("I have asthma", ("assistant", "Keep the inhaler near"), "I live in Lyon", ("assistant", "Noted"))
    claim = claim_of(home, "I have asthma")
    assert (claim.status, claim.sensitive) == ("pending", "health")
    assert withheld(home) == ["I have asthma", "Keep the inhaler near"]
    for command in (["facts", "--all"], ["messages"], ["review"], ["changelog"], ["recall", "asthma"]):
        assert "asthma" not in soul(*command, "--for-agent", "--json").out
    soul("why", claim.id, "--for-agent", expect=1)
    assert soul("review", "--confirm", claim.id, "--json").json[0]["status"] == "active"
    rebuild(home)
    assert withheld(home) == []


def test_a_rejected_sensitive_claim_stays_from_agents(home, learned, soul):
    learned("we're getting a divorce", extract=False)
    assert withheld(home) == ["we're getting a divorce"]
    learned("hello")
    review.reject(home, review.waiting(home)[0].id)
    assert "divorce" not in soul("facts", "--all", "--for-agent").out
    assert withheld(home) == ["we're getting a divorce"]


def test_the_config_says_what_needs_confirmation(home, learned):
    learned("I have asthma", "my salary is 52k")
    home.config.set("require_confirmation_for", ["finance"])
    learned("hello")
    assert facts(home, origin="stated") == {"I have asthma": "active", "my salary is 52k": "pending"}
    assert withheld(home) == ["my salary is 52k"]


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("I was diagnosed with ADHD last year", ["health"]),
        ("my therapist says I should journal", ["health"]),
        ("been taking sertraline since May", ["health"]),
        ("I'm 12 weeks pregnant", ["health"]),
        ("I owe $18,000 on my cards", ["finance"]),
        ("I earn about 60k", ["finance"]),
        ("my girlfriend and I broke up", ["intimate_relationships"]),
        ("我被確診了糖尿病", ["health"]),
        ("我月薪两万", ["finance"]),
        ("我和老公在闹离婚", ["intimate_relationships"]),
        ("First date this weekend", ["intimate_relationships"]),
        ("we have a lot of technical debt", []),
        ("this merge is giving me anxiety", []),
        ("what are the symptoms of diabetes", []),
        ("my wife likes tulips", []),
        ("what's my bank balance", []),
        ("糖尿病有哪些症状", []),
    ],
)
def test_disclosures(text, topics):
    assert topics_in(text) == topics


def test_an_episode_is_dated_by_when_it_happened(home, learned):
    learned(
        said("I visited the botanic garden last Tuesday", "2026-03-20"),
        said("昨天我和姐姐一起去九溪爬山了", "2026-03-20"),
    )
    assert claim_of(home, "I visited the botanic garden last Tuesday").since == "2026-03-17"
    assert claim_of(home, "昨天我和姐姐一起去九溪爬山了").since == "2026-03-19"
