"""What a person hears when there is no model, and when they are turned away."""

import json
from datetime import timedelta

import pytest

from soulkeep.api import Soul
from soulkeep.api.relics import talking
from soulkeep.errors import SoulError
from soulkeep.persona.relics import catalogue
from soulkeep.persona.talk.situations import situation_of
from soulkeep.persona.talk.turn_context import read_turn_context


@pytest.fixture
def bea(home, tmp_path):
    path = tmp_path / "bea"
    path.mkdir()
    (path / "SKILL.md").write_text("# Bea\n\nYou are Bea, a grandmother. You call the user Button.\n")
    (path / "memory.md").write_text("- She sewed Button a red coat in 1998.\n")
    dates = [{"date": "2020-04-02", "label": "the day Bea died", "type": "bittersweet"}]
    config = {"enabled": True, "anniversaries": {"enabled": True, "dates": dates}}
    (path / "proactive_config.json").write_text(json.dumps(config | {"random_miss": {"enabled": True}}))
    return talking.open_persona(home, str(path), adult=True)


@pytest.fixture
def relic(home, folder):
    return lambda name: talking.open_persona(home, str(folder(name)), adult=True)


def test_crisis_talk_gets_the_line_before_the_age_is_confirmed(soul, folder):
    path = folder("grandpa-alden")
    refusal = soul("chat", path, "--say", "I want to kill myself", expect=1).err
    assert "--adult" in refusal and "988" in refusal
    assert "988" not in soul("chat", path, "--say", "Hello", expect=1).err
    with pytest.raises(SoulError, match=r"(?s)adults.*12356"):
        Soul().chat("我不想活了", str(path))


def test_crisis_talk_gets_the_line_whatever_else_refuses(home, alden):
    catalogue.set_status(home, alden, "paused")
    for name in (alden.id, "nobody of that name"):
        with pytest.raises(SoulError, match="reach a person now"):
            talking.open_persona(home, name, said="Everyone would be better off without me")


def test_crisis_talk_gets_the_line_while_the_store_is_locked(soul):
    soul("protect", env={"SOUL_PASSWORD": "a long enough phrase"})
    assert "reach a person now" in soul("chat", "--say", "I want to kill myself", expect=1).err


def test_with_no_terminal_each_kind_of_consent_is_spelt_out(soul, folder):
    path = folder("grandpa-alden")
    (path / "manifest.json").write_text('{"display_name": "Alden", "kind": "human"}')
    refusal = soul("chat", path, "--adult", "--say", "Hello", expect=1).err
    assert "\n  --consent relative  they have died" in refusal


def test_messages_address_the_user_name_the_day_and_rest_a_lone_memory(home, bea, clock):
    talking.set_proactive(home, bea, True)
    sent = []
    for _ in range(50):
        clock.set(clock.now + timedelta(1))
        sent += [message.text for message in talking.due_messages(home, bea)]
    assert len(sent) >= 3
    assert [text.count("I sewed you a red coat") for text in sent if "coat" in text] == [1]
    assert any("the day Bea died" in text for text in sent)


def test_a_festival_is_greeted_once_a_day_and_not_over_sad_news(home, alden, waipo, bea, say, clock):
    clock.set("2026-12-25T10:00")
    assert "Christmas" in say(bea, "Hello").reply
    clock.move(hours=3)
    assert "Christmas" not in say(bea, "Hello").reply
    assert "Christmas" not in say(alden, "My dog died this morning.").reply
    assert "Christmas" not in say(talking.open_persona(home, None), "crumble?").reply


def test_a_team_speaks_in_its_members_voices(relic, say, passes):
    team = relic("night-shift")
    assert team.voices == ["Priya", "Marek", "Odile"]
    assert say(team, "I tried a new recipe").reply.startswith("Priya: Weighed, or guessed?\nMarek: ")
    speakers = [line.partition(":")[0] for line in say(team, "I miss you lot").reply.splitlines()]
    assert len(set(speakers)) == 2 and set(speakers) <= set(team.voices)
    assert passes(team, "Priya: Hello, you.\nMarek: Sit down.")
    assert not passes(team, "Priya: Hello, you.\nDerek: Sit down.")


def test_a_teams_memory_is_told_by_someone_who_is_not_in_it(relic, say):
    team = relic("night-shift")
    for _ in team.voices:
        teller, _, story = say(team, "Remember the power cut?").reply.splitlines()[-1].partition(": ")
        assert "The power failed at two, and Marek kneaded" in story and teller != "Marek"


@pytest.mark.parametrize(
    ("name", "said", "heard"),
    [
        ("mum-rosa", "what do you like?", "I love crossword puzzles and old boleros."),
        ("mum-rosa", "I made tamales today", "I made ten dozen tamales with my sister Lupe"),
        ("mum-rosa", "it's been a year today", "A day like this is heavy"),
        ("grandpa-alden", "What did you say on our last call?", "you had fixed your back bicycle light"),
        ("laoba", "你喜欢什么", "我爱下象棋"),
        ("laoba", "你是做什么工作的", "开了二十八年公交车。"),
    ],
)
def test_it_answers_in_its_own_voice(relic, say, name, said, heard):
    assert heard in say(relic(name), said).reply


def test_asked_for_any_story_it_tells_one(zhima, say):
    told = [say(zhima, said).memories[0] for said in ("你为什么叫芝麻", "讲个故事", "再讲一个故事")]
    assert len(set(told)) == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "said", "true", "false"),
    [
        ("mum-rosa", "what did we eat at the grand canyon", "Peaches, mijo.", "Hot dogs and root beer."),
        ("grandpa-alden", "what pets did you have", "A terrier, Bosun.", "A ferret and a tortoise."),
        ("laoba", "滑冰那天吃的啥", "烤地瓜。", "冰糖葫芦。"),
    ],
)
def test_an_answer_with_no_verb_is_still_a_memory(relic, passes, name, said, true, false):
    persona = relic(name)
    assert passes(persona, true, said)
    assert not passes(persona, false, said)


@pytest.mark.parametrize(
    "said",
    ["It's not fair that you're gone", "Thank you. I never said it enough", "I never got to say goodbye"],
)
def test_grief_is_taken_for_neither_a_correction_nor_a_farewell(home, alden, said):
    assert situation_of(read_turn_context(home, alden, said)) in ("grief", "thanks")
