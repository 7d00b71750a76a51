"""A Relic and the chat that it was made from."""

import pytest

from soulkeep.api.relics import making, talking
from soulkeep.home import Home
from soulkeep.persona.relics.consent import Consent
from soulkeep.persona.talk.turn import prepare
from soulkeep.recall.messages import search_messages

EXPORT = """\
13/03/2021, 09:00 - Ana: We got a puppy! Her name is Biscuit
13/03/2021, 09:01 - Gran: How old is she petal?
13/03/2021, 09:02 - Ana: ten weeks
13/03/2021, 09:03 - Ana: What's your favourite book?
13/03/2021, 09:04 - Gran: Jane Eyre, always
15/03/2021, 10:00 - Gran: I was diagnosed with diabetes last year.
15/03/2021, 10:01 - Ana: Diabetes? Since when?
17/03/2021, 10:01 - Gran: We took you to Scarborough and you lost a sandal in the sea.
19/03/2021, 10:02 - Gran: My sister Edna has moved to Filey.
19/03/2021, 10:03 - Ana: Why?
19/03/2021, 10:04 - Gran: She wanted a bungalow petal
"""


@pytest.fixture
def make(home, tmp_path):
    path = tmp_path / "WhatsApp Chat with Gran.txt"
    path.write_text(EXPORT, encoding="utf-8")

    def made(name="Gran", review=None):
        relic = making.create(
            home, name, exports=[path], speaker="Gran", given=Consent("full"), review=review
        )
        return talking.open_persona(home, relic.id, adult=True)

    return made


def prompt(home, persona, said):
    return prepare(home, talking.find(home, persona.id), said).prompt[0]["content"]


def test_the_prompt_holds_both_sides_with_their_neighbours_and_their_manner(home, make):
    gran = make()
    assert "Biscuit" not in (gran.folder / "memory.md").read_text(encoding="utf-8")
    assert "The user: We got a puppy! Her name is Biscuit" in prompt(home, gran, "What is my dog called?")
    text = prompt(home, gran, "What's your favourite book?")
    assert "you wrote: Jane Eyre, always" in text and "You call the user “petal”" in text


def test_the_chat_is_shared_with_that_relic_alone(home, make, alden):
    gran = make()
    with Home(home.folder, for_agent=True) as agents:
        assert "Biscuit" in prompt(agents, gran, "What is my dog called?")
        assert search_messages(agents, "Biscuit puppy") == []
        assert "Biscuit" not in prompt(agents, alden, "What is my dog called?")


def test_what_is_sensitive_is_searched_only_by_the_relic_that_it_was_kept_for(home, make):
    kept = make("Nan", review=lambda claim: True)
    assert "diagnosed with diabetes" in prompt(home, kept, "Did you have diabetes?")
    assert "iabetes" not in prompt(home, make(), "Did you have diabetes?")


def test_a_hand_edit_outranks_the_message(home, make):
    gran = make()
    path = gran.folder / "memory.md"
    path.write_text("## The seaside\n\nAt Bridlington she lost a sandal.\n", encoding="utf-8")
    held = prepare(home, talking.find(home, gran.id), "Where was the sandal lost?").memories
    assert "Bridlington" in held[0].text and "Scarborough" not in str(held)


def test_a_follow_up_keeps_the_subject(home, make, say):
    gran = make()
    say(gran, "Where has Edna moved to?")
    assert "You: She wanted a bungalow" in prompt(home, gran, "why?")


def test_with_no_model_it_quotes_an_answer_or_does_not_remember(make, say):
    gran = make()
    for said, heard in [
        ("What's your favourite film?", "don't remember"),
        ("What was your favourite book?", "Jane Eyre"),
        ("What is my puppy called?", "Biscuit"),
        ("how old is she?", "ten weeks"),
        ("What is my cat called?", "don't remember"),
        ("Where has Edna moved to?", "Filey"),
        ("why?", "bungalow"),
    ]:
        assert heard in say(gran, said).reply, said


def test_a_message_that_only_shares_words_with_the_question_is_not_quoted(make, say):
    gran = make()
    assert "don't remember" in say(gran, "Did you have a puppy?").reply
    assert "Scarborough" in say(gran, "Do you remember the lost sandal?").reply


def test_what_the_user_did_or_asked_is_no_memory_of_the_relics(make, passes):
    gran = make()
    assert not passes(gran, "I got a puppy.", "Hello")
    assert not passes(gran, "I rode a camel in Egypt.", "Where did you ride a camel in Egypt?")


def test_a_claim_is_checked_by_its_meaning_and_one_bad_sentence_is_dropped(home, make, passes):
    gran, said = make(), "Tell me about Scarborough"
    assert passes(
        gran, "Dang, Im glad you asked. One of your sandals went into the sea! I miss you too.", said
    )
    assert passes(gran, "You have a puppy called Biscuit.", said)
    assert not passes(gran, "We went to Scarborough, and got lost on the way.", said)
    draft = "We took you to Scarborough. You rode a donkey. Do you still like the sea?"
    shown = talking.check_draft(home, gran, said, draft, last=True).turn.reply
    assert shown == "We took you to Scarborough. Do you still like the sea?"
