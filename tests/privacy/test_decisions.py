"""What the person decided outlasts settings, rebuilds and other analysers."""

import pytest
from homes import claim_of, facts

from soulkeep.archive.ledger import Finding, Ledger

THANKS = "Thank you so much!"


def said(text, day):
    return ("user", text, f"{day}T12:00:00+00:00")


@pytest.fixture
def known(soul):
    return lambda key: {f["value"]: f for f in soul("facts", "--all", "--json").json if f["key"] == key}


@pytest.fixture
def unsettle(soul):
    def read_everything_again():
        soul("config", "extract_dimensions.relationships", "true")
        soul("learn")
        soul("doctor", "--rebuild")

    return read_everything_again


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flag", "chosen", "statuses"),
    [
        ("--confirm", "Porto", ["past", "active"]),
        ("--confirm", "Lisbon", ["active", "past"]),
        ("--both", "Porto", ["active", "active"]),
        ("--reject", "Lisbon", ["rejected", "active"]),
    ],
)
def test_a_settled_conflict_stays_settled(home, soul, learned, unsettle, flag, chosen, statuses):
    learned("I live in Lisbon.", "I live in Porto.")
    soul("review", flag, claim_of(home, chosen).id)
    learned("I live in Lisbon.", "I live in Porto.", conversation="again")
    unsettle()
    assert facts(home, "location") == dict(zip(("Lisbon", "Porto"), statuses, strict=True))
    assert soul("review", "--json").json == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("moved", "statuses"), [("2026-04-01", ["past", "active"]), ("2026-02-01", ["active", "conflict"])]
)
def test_only_a_later_move_overtakes_a_confirmation(home, soul, learned, unsettle, moved, statuses):
    learned(said("I live in Lisbon.", "2026-01-01"))
    soul("review", "--confirm", claim_of(home, "Lisbon").id, env={"SOUL_NOW": "2026-03-01T09:00"})
    learned(said("I moved to Porto.", moved), conversation="later")
    unsettle()
    assert facts(home, "location") == dict(zip(("Lisbon", "Porto"), statuses, strict=True))


def test_decisions_reach_another_analysers_wording_and_nothing_else(home, soul, learned):
    learned("one", "two", "three")

    def read(*found):
        with home.db.transaction():
            Ledger(home).drop("stated")
            for key, value, number in found:
                Ledger(home).record(Finding(key, value, 0.9, [number]))

    read(
        ("hobbies", "sea kayaking", 1),
        ("hobbies", "sea fishing", 1),
        ("occupation", "teacher", 2),
        ("pets", "cat", 3),
    )
    soul("facts", "reject", claim_of(home, "sea kayaking").id)
    soul("review", "--confirm", claim_of(home, "teacher").id, "--confirm", claim_of(home, "cat").id)
    read(
        ("hobbies", "kayaks", 1),
        ("likes", "kayaking", 1),
        ("hobbies", "sea fishing", 1),
        ("occupation", "teaching", 2),
    )
    assert facts(home) == {
        "sea kayaking": "rejected",
        "sea fishing": "active",
        "teacher": "active",
        "cat": "active",
    }
    assert claim_of(home, "cat").evidence == [3]


def test_a_struck_out_guess_does_not_return_with_another_range(home, soul):
    def guess(value):
        with home.db.transaction():
            Ledger(home).replace_inferred([Finding("big_five.openness", value, 0.61)])

    guess("0.30–0.80 (a guess)")
    soul("facts", "reject", claim_of(home, "0.30–0.80 (a guess)").id)
    guess("0.33–0.83 (a guess)")
    assert list(facts(home).values()) == ["rejected"]
    soul("facts", "add", "big_five.openness", "72%")
    assert facts(home)["0.72"] == "active"


@pytest.mark.slow
def test_the_losing_side_is_not_proposed(home, soul, learned, tmp_path, monkeypatch):
    (tmp_path / "SOUL.md").write_text("# Soul\n")
    monkeypatch.setenv("SOUL_WORKSPACE", str(tmp_path))

    def proposed():
        return [proposal["proposed"].split()[-1] for proposal in soul("forge", "propose", "--json").json]

    learned("I live in Lisbon.")
    (first,) = soul("forge", "propose", "--json").json
    learned("I live in Porto.", conversation="later")
    soul("forge", "accept", first["id"], expect=1)
    assert proposed() == []
    soul("review", "--confirm", claim_of(home, "Porto").id)
    assert proposed() == ["Porto"]


@pytest.mark.slow
def test_rewording_keeps_standing_dates_and_quotes(home, soul, learned, known, unsettle):
    learned(said("I live in Lisbon.", "2025-01-05"), said("I moved to Porto.", "2026-02-01"))
    with home.db.transaction():
        Ledger(home).record(Finding("episodes", "moved house", 0.8, [2], "model", day="2026-02-01"))
    old = known("location") | known("episodes")
    rewordings = {"Lisbon": "Lisboa", "Porto": "PORTO", "moved house": "The big move north"}
    for value, wording in rewordings.items():
        soul("facts", "correct", old[value]["id"], wording)
    unsettle()
    new = known("location") | known("episodes")
    for value, wording in rewordings.items():
        for name in ("status", "since", "until", "evidence"):
            assert new[wording][name] == old[value][name], (value, name)
    assert new["Lisbon"]["status"] == "rejected" and "Porto" not in new
    soul("facts", "correct", new["PORTO"]["id"], "Oporto")
    assert facts(home, "location") == {
        "Lisbon": "rejected",
        "Lisboa": "past",
        "PORTO": "rejected",
        "Oporto": "active",
    }


@pytest.mark.slow
def test_turning_the_filter_off_releases_only_what_was_not_refused(home, soul, learned, texts, unsettle):
    learned("I have asthma.", ("assistant", "Keep the inhaler near"), "My salary is 52k.")
    for claim in soul("review", "--json").json:
        if claim["sensitive"] == "health":
            soul("review", "--reject", claim["id"])
    soul("config", "sensitive_topics_filter", "false")
    unsettle()
    assert texts("--for-agent") == ["My salary is 52k."]
    assert "asthma" not in soul("facts", "--all", "--for-agent").out


def test_a_much_repeated_fact_is_settled_like_any_other(home, learned):
    learned(*["I live in Lisbon."] * 30, "I live in Porto.")
    assert facts(home, "location") == {"Lisbon": "active", "Porto": "conflict"}
    assert len(claim_of(home, "Lisbon").evidence) == 30


@pytest.mark.slow
def test_the_rate_does_not_depend_on_when_a_day_was_learned(soul, plain_file, tmp_path):
    first = plain_file(said("Fix this bug please", "2026-02-27"))
    late = plain_file(
        *(said(THANKS, day) for day in ("2026-02-20", "2026-03-02", "2026-03-05")), conversation="late"
    )

    def course(home, *steps):
        for now, *command in steps:
            soul(*command, env={"SOUL_HOME": tmp_path / home, "SOUL_NOW": f"2026-03-{now}T09:00"})
        return soul("syncrate", "history", "--json", env={"SOUL_HOME": tmp_path / home}).json

    prompt = course("prompt", ("01", "learn", first, late), ("09", "syncrate", "daily"))
    slow = [("09", "config", "dailyMaxIncrease", "1"), ("09", "learn", late)]
    assert course("late", ("01", "learn", first), ("09", "syncrate", "daily"), *slow) == prompt
    assert prompt[-1]["syncRate"] > 6
    forgetting = [("09", "forget", "--matching", "thank you", "--yes"), ("09", "doctor", "--rebuild")]
    assert course("late", *forgetting, ("09", "learn", plain_file(said("List it", "2026-03-02")))) == prompt
