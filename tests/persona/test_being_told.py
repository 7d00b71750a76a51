"""Grave news, plain facts, and what the user asks for in so many words."""

import pytest

from soulkeep.api.relics import keeping, making, talking
from soulkeep.errors import SoulError
from soulkeep.persona.relics.consent import Consent
from soulkeep.persona.talk.modes import grave_news
from soulkeep.persona.talk.requests import request_in
from soulkeep.persona.talk.turn import prepare


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Grandad died last week", "death"),
        ("We lost Mum on Sunday. Did you know?", "death"),
        ("we had to have Biscuit put down", "death"),
        ("Dad's in intensive care", "illness"),
        ("Tom walked out and I'm getting divorced", "blow"),
        ("爷爷上周走了", "death"),
        ("妈妈查出来是晚期", "illness"),
        ("my phone died again", ""),
        ("I passed my exam", ""),
        ("I lost my keys", ""),
        ("今天累死了", ""),
    ],
)
def test_grave_news_is_told_from_its_look_alikes(said, kind):
    assert grave_news(said) == kind


def test_grave_news_gets_care_and_nothing_else(home, alden, say, clock):
    clock.set("2026-12-25T10:00")
    assert "grave news" in prepare(home, alden, "Dad died last week").prompt[0]["content"]
    reply = say(alden, "Dad died last week")
    assert reply.reply.startswith("Oh, I'm so sorry") and "Christmas" not in reply.reply


def test_a_field_is_spoken_in_the_users_language_and_only_as_an_answer(home, tmp_path, say):
    (path := tmp_path / "bea").mkdir()
    (path / "SKILL.md").write_text("# Bea\n\n- Born: 1940\n- Shoe size: 5\n")
    bea = talking.open_persona(home, str(path), adult=True)
    assert "don't remember" in say(bea, "Where were you born?").reply
    assert say(bea, "When were you born?").reply == "I was born in 1940."
    assert say(bea, "你是哪年出生的？").reply == "我是1940出生的。"
    assert "Shoe size:" not in say(bea, "What was your shoe size?").reply


def test_an_interviews_answers_are_known(home, say):
    answers = {
        "about": "She was a seamstress in Leeds.",
        "address": "Button",
        "catchphrases": ["Mustn't grumble"],
    }
    nan = talking.open_persona(
        home, making.create(home, "Nan", answers=answers, given=Consent("full")).id, adult=True
    )
    assert "seamstress" in say(nan, "What was your job?").reply
    assert "Button" in say(nan, "What did you use to call me?").reply
    assert "Mustn't grumble" in say(nan, "What did you always say?").reply


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        ("Please forget what I said about the baby.", ("forget", "the baby")),
        ("forget I said that", ("forget", "")),
        ("Don't mention Grandad", ("boundary", "Grandad")),
        ("Oh, and call me Ducky from now on", ("call_me", "Ducky")),
        ("I think I need a break from this", ("pause", "")),
        ("You can talk about Grandad again", ("undo", "Grandad")),
        ("把我说的宝宝的事忘了吧", ("forget", "宝宝")),
        ("以后叫我丫头吧", ("call_me", "丫头")),
        ("别再提爷爷了", ("boundary", "爷爷")),
        ("I can't forget what I said about the baby", None),
        ("Oh, forget it", None),
        ("Don't mention it", None),
        ("Call me later", None),
        ("You used to call me ducky", None),
        ("I need a break from work", None),
    ],
)
def test_a_request_is_told_from_its_look_alikes(said, wanted):
    assert request_in(said) == wanted


def test_asked_to_forget_it_erases_that_and_no_more(home, alden, say):
    say(alden, "My cat is called Pickle.")
    say(alden, "We are having a baby. It is due in Octember.")
    say(alden, "Do you think the baby will like boats?")
    assert "forgotten" in say(alden, "Forget what I said about the baby").reply
    stored = b"".join(path.read_bytes() for path in home.folder.glob("soul.db*"))
    assert b"baby" not in stored and b"Octember" not in stored and b"Pickle" in stored
    assert "nothing to forget" in say(alden, "Forget what I said about the baby").reply


def test_a_boundary_and_a_name_hold_until_they_are_undone(home, alden, say, passes):
    assert "won't bring it up" in say(alden, "Don't mention Bosun").reply
    assert "pork pie" not in str(prepare(home, alden, "Tell me about the dog").prompt)
    assert say(alden, "call me ducky").reply == "Of course, ducky."
    assert "call the user “ducky”" in prepare(home, alden, "Hello").prompt[0]["content"]
    say(alden, "Undo that")
    assert "Sprocket" in say(alden, "Good night").reply and not passes(alden, "Good old Bosun.")
    keeping.undo_correction(home, alden, keeping.memories(home, alden).corrections[0].id)
    assert passes(alden, "Good old Bosun.")


def test_a_break_is_offered_and_innocent_words_raise_no_alarm(alden, say):
    assert "soul relic pause" in say(alden, "I need a break").hints[0]
    assert "an AI" not in say(alden, "Do I play an instrument?").reply
    assert say(alden, "I remember it so well: I'm seven, and you're holding the saddle.").reply


@pytest.mark.slow
def test_a_long_message_is_read_whole_or_refused(home, alden, say):
    said = "The garden is looking well. " * 130 + "And I have sold the boat."
    assert prepare(home, alden, said).prompt[-1]["content"] == said
    with pytest.raises(SoulError, match="at most 4"):
        say(alden, said * 2)
