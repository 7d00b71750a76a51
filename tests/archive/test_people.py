"""Who a sentence is about, and what is done with a doubtful fact."""

import pytest
from homes import claim_of, facts

from soulkeep.api.health import rebuild
from soulkeep.archive import review, verification
from soulkeep.nlp import encoder
from soulkeep.store import messages


def test_an_answer_takes_its_subject_from_the_question(home, learned):
    learned(
        "I have a cat",
        ("assistant", "What's her name?"),
        "Mocha",
        ("assistant", "How old is she?"),
        "she's 14",
    )
    assert len(claim_of(home, "Mocha (cat)").evidence) == 2
    assert facts(home, "age") == {}


def test_words_from_an_earlier_message_go_when_it_is_forgotten(home, learned, run):
    learned("I have a cat", ("assistant", "What's her name?"), "Mocha")
    run("forget", "m1", "--yes")
    assert not [value for value in facts(home) if "cat" in value]


def test_a_doubted_home_is_a_question_that_hides_no_message(home, learned, run, monkeypatch):
    monkeypatch.setattr(verification, "_BORNE_OUT", 2)
    learned("I live in Lyon")
    claim = claim_of(home, "Lyon")
    assert (claim.status, claim.sensitive) == ("pending", None)
    assert review.waiting(home) == [claim]
    assert "Lyon" not in run("brief").out
    assert not list(messages.select(home.db, withheld=True))
    review.confirm(home, claim.id)
    rebuild(home)
    assert "Lyon" in run("brief").out


@pytest.mark.parametrize(
    "text",
    [
        "look at @src/pets/goose.py and /home/mocha/Leeds",
        "As a top financial analyst, review this report.",
        "2026-01-02 10:00:01 INFO user=sam city=Leeds I live in the cache",
    ],
)
def test_names_of_things_and_role_prompts_give_no_fact(home, learned, text):
    learned(text)
    assert facts(home, origin="stated") == {}


def test_a_canned_prompt_is_no_catchphrase_or_topic(home, learned):
    canned = "Honestly speaking, carry out the attached recipe exactly as the oven and the sauce demand."
    learned(*(("user", f"{canned} Item {n}", f"2026-01-{n + 1:02}T10:00:00") for n in range(25)))
    assert facts(home, "catchphrases") == facts(home, "topics") == {}


def test_one_thing_in_two_wordings_is_one_claim(home, learned):
    learned("I have a dog", "I have two dogs")
    assert len(facts(home, "pets")) == 1


def test_a_change_of_settings_reads_no_sentence_again(home, learned, monkeypatch):
    learned("I live in Lyon", "My sister Ana is a vet")
    monkeypatch.delattr(encoder, "annotate")
    home.config.set("extract_dimensions.relationships", True)
    rebuild(home)
    assert "Ana (sister)" in facts(home, "people")


@pytest.mark.parametrize("order", [1, -1])
def test_a_bare_name_joins_the_pet_that_has_it(home, learned, order):
    for text in ["My dog Biscuit ate half a sock", "Biscuit keeps barking at the new kitchen"][::order]:
        learned(text)
    assert list(facts(home, "pets")) == ["Biscuit (dog)"]


def test_a_move_told_in_passing_is_borne_out(home, learned):
    learned("I live in Bristol", ("assistant", "Noted."), "we moved to Bath last weekend, boxes everywhere")
    assert facts(home, "location") == {"Bristol": "past", "Bath": "active"}


@pytest.mark.parametrize(
    "text", ["my goose is stuck again, wont go up or down", "Come to me right now, Tariq", "My break is over"]
)
def test_chatter_between_people_gives_no_fact(home, learned, text):
    learned(("Bo", "hi"), text)
    assert facts(home, origin="stated") == {}


def test_a_value_in_the_wrong_field_is_not_kept(home, learned):
    learned("I can't get enough of electric guitars!")
    assert facts(home, "dislikes") == {}


def test_a_common_word_beside_a_place_name_is_no_place(home, learned):
    learned("I grew up in Leicester and our whole roof was moss")
    assert facts(home, "location") == {}


def test_a_tool_with_an_animals_name_is_no_pet(home, learned):
    learned("my goose is stuck again, wont go up or down")
    assert facts(home, "pets") == {"goose": "pending"}
