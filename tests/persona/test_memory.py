import random
from dataclasses import replace

import pytest

from soulkeep.api.relics import keeping, talking
from soulkeep.persona.evolution import growth, proposals, snapshots
from soulkeep.persona.memory import editing
from soulkeep.persona.talk.turn import prepare
from soulkeep.store import persona_memories, persona_snapshots


def told(home, persona, **wanted):
    held = keeping.memories(home, persona).told
    return [m for m in held if all(getattr(m, name) == value for name, value in wanted.items())]


@pytest.mark.slow
def test_after_200_turns_and_five_weeks_it_knows_the_first_day(home, alden, waipo, say, clock):
    say(alden, "I adopted a tortoise today. Her name is Clementine.")
    say(alden, "I'm allergic to walnuts.")
    say(waipo, "我养了一只乌龟，名字叫石头。")
    things = ["curtains", "soup", "boiler", "train", "novel", "bus", "lawn", "piano", "coat", "parcel"]
    choose = random.Random(1)
    for turn in range(198):
        clock.move(days=turn % 6 == 0)
        frame = choose.choice(
            ["I sorted out the {} and the {}.", "The {} was late, and so was the {}.", "Is {} like {}?"]
        )
        say(alden, frame.format(*choose.sample(things, 2)))
    assert "Clementine" in say(alden, "What's my tortoise called?").reply
    assert "walnuts" in say(alden, "Do you remember what I'm allergic to?").reply
    assert "石头" in say(waipo, "我的乌龟叫什么名字？").reply


def test_next_week_it_knows_and_no_other_persona_does(home, alden, waipo, say, clock, passes):
    say(alden, "My cat is called Pickle.")
    clock.move(days=8)
    assert "Pickle" in say(alden, "Do you remember the name of my cat?").reply
    assert passes(alden, "Yes, Pickle. You told me.", "Do you remember the name of my cat?")
    assert not passes(waipo, "How is Pickle?")
    assert not passes(talking.open_persona(home, None), "How is Pickle?")


def test_a_told_story_is_never_its_own_until_the_user_vouches(home, alden, say, clock, passes):
    say(alden, "Remember when we flew a kite at Whitby?")
    clock.move(days=30)
    assert passes(alden, "You told me we flew a kite at Whitby.")
    assert not passes(alden, "We flew a kite at Whitby.")
    keeping.confirm_memory(home, alden, told(home, alden, kind="told")[0].id)
    assert passes(talking.find(home, alden.id), "We flew a kite at Whitby.")


def test_its_own_words_are_not_evidence(home, alden, say, passes):
    say(alden, "Hello")
    home.db.execute("UPDATE persona_turns SET reply = 'We sailed to Norway.'")
    assert not passes(alden, "We sailed to Norway.")
    assert home.db.value("SELECT count(*) FROM messages") == 0


def test_remarks_expire_or_recur_and_guesses_are_not_learned(home, alden, say, clock):
    for text in ("The lift is broken.", "The roses are out.", "Maybe I will move to Spain."):
        say(alden, text)
    assert len(told(home, alden, layer="working")) == 3
    clock.move(days=1)
    say(alden, "The lift is broken.")
    say(alden, "Maybe I will move to Spain.")
    clock.move(hours=73)
    assert [(m.layer, m.content) for m in told(home, alden)] == [("long_term", "The lift is broken.")]


def test_a_later_statement_contradicts_and_both_are_kept(home, alden, say):
    say(alden, "I live in Leeds.")
    say(alden, "I moved to Bristol.")
    assert [m.status for m in told(home, alden)] == ["contradicted", "active"]
    assert "Bristol" in say(alden, "Where do I live?").reply


def test_memories_cool_and_archive_unless_pinned(home, alden, say, clock):
    say(alden, "I painted my fence.")
    say(alden, "I own a canoe.")
    editing.pin(home, alden, told(home, alden)[1].id)
    clock.move(days=181)
    assert [m.status for m in told(home, alden)] == ["cooling", "active"]
    clock.move(days=185)
    assert [m.status for m in told(home, alden)] == ["archived", "active"]
    assert "canoe" in prepare(home, alden, "Hello").prompt[0]["content"]


def test_the_cap_archives_the_least_important(home, alden, say):
    say(alden, "I am allergic to walnuts.")
    (first,) = told(home, alden, layer="long_term")
    for number in range(510):
        persona_memories.save(
            home.db, replace(first, id=f"k{number}", content=f"note {number}", importance=0.4)
        )
    say(alden, "Hello")
    active = told(home, alden, layer="long_term", status="active")
    assert len(active) == 500 and first.id in [m.id for m in active]


def test_feelings_merge_and_never_expire(home, alden, say, clock):
    say(alden, "Walking by the river always calms me.")
    say(alden, "Walking by the river calms me so much.")
    clock.move(days=800)
    assert [(m.kind, m.status) for m in told(home, alden, layer="emotional")] == [("comfort", "active")]


def test_the_user_corrects_and_forgets(soul, home, alden, say):
    say(alden, "My cat is called Pickle.")
    edited = soul(
        "relic",
        "memories",
        "alden",
        "--correct",
        told(home, alden)[0].id,
        "My cat is called Quince.",
        "--json",
    )
    assert [memory["status"] for memory in edited.json["told"]] == ["contradicted", "active"]
    assert "Quince" in say(alden, "What is my cat called?").reply
    keeping.forget_memory(home, alden, edited.json["told"][1]["id"])
    assert not any(b"Quince" in path.read_bytes() for path in home.folder.glob("soul.db*"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "feedback", "stopped", "allowed"),
    [
        (
            "Chin up, sweetheart.",
            'He never said "sweetheart". He\'d say "lass".',
            "Night, sweetheart.",
            "Night, lass.",
        ),
        ("Chin up, buddy.", "Grandpa never called me buddy.", "Hello, buddy!", "Chin up."),
        (
            "You are a shining star.",
            "He wouldn't say that.",
            "You are a shining star!",
            "You are doing well.",
        ),
        ("Hello.", "Stop calling me Sprocket.", "Now then, Sprocket.", "Now then."),
        ("Hello.", "Don't talk about Noreen any more.", "Noreen sent sandwiches.", "Kettle on?"),
        (
            "You rode a green Raleigh.",
            "No, the Raleigh was blue, not green.",
            "Your Raleigh was green.",
            "Your Raleigh was blue.",
        ),
        ("加把劲，亲。", "外婆不会说“加把劲”，她会说“慢慢来”。", "再加把劲。", "慢慢来。"),
        ("乖，宝贝。", "她从来不叫我宝贝。", "宝贝，吃饭了吗？", "囡囡，吃饭了吗？"),
        ("你是最闪亮的星星。", "她不会这么说。", "你是最闪亮的星星！", "慢慢来。"),
    ],
)
def test_a_correction_holds_from_the_next_reply(
    home, alden, waipo, clock, passes, before, feedback, stopped, allowed
):
    persona = alden if before.isascii() else waipo
    assert talking.check_draft(home, persona, "Hello", before).passed
    assert not talking.check_draft(home, persona, feedback, stopped, last=True).passed
    clock.move(days=10)
    assert not passes(persona, stopped)
    assert passes(persona, allowed)


def test_three_corrections_propose_a_change_that_can_be_rolled_back(home, alden, say):
    path = alden.folder / "personality.md"
    before = path.read_bytes()
    for word in ("splendid", "super", "marvellous"):
        assert proposals.waiting(home, alden) == []
        reply = say(alden, f'He would never say "{word}".')
    (change,) = proposals.waiting(home, alden)
    assert "proposals" in reply.hints[0] and path.read_bytes() == before
    proposals.decide(home, alden, change.id, accept=True)
    assert "marvellous" in talking.find(home, alden.id).never_says
    assert proposals.waiting(home, alden) == []
    assert f"+{change.proposed}" in snapshots.diff(home, alden, 1)
    undo = snapshots.roll_back(home, alden, 1)
    assert path.read_bytes() == before and "marvellous" in undo.files["personality.md"]


def test_snapshots_follow_a_boundary_an_anniversary_and_ten_corrections(home, alden, say):
    say(alden, "Don't mention the divorce.")
    say(alden, "Our wedding anniversary is on 3 June.")
    for word in ["ace", "brill", "cool", "dandy", "epic", "fab", "groovy", "hip", "icy"]:
        say(alden, f'He never said "{word}".')
    assert [s.reason for s in persona_snapshots.listed(home.db, alden.id)] == [
        "boundary",
        "anniversary",
        "corrections",
    ]


PLAIN = (
    ["Now then.", "Aye, well.", "Steady on.", "Right you are.", "Well, Sprocket.", "Good lass."],
    [
        "Have your tea.",
        "One thing at a time.",
        "It will keep.",
        "Mind how you go.",
        "That'll do nicely.",
        "Kettle on?",
    ],
)
GUSHING = (
    ["Oh wow, that is absolutely incredible,", "Honestly, such a fabulously exciting vibe,"],
    ["and you totally deserve every magical possibility!", "so keep manifesting your amazing journey!"],
)


@pytest.mark.slow
@pytest.mark.parametrize(("later", "caught"), [(PLAIN, False), (GUSHING, True)])
def test_a_changed_voice_is_caught_and_an_unchanged_one_is_not(home, alden, clock, later, caught):
    choose = random.Random(2)
    for turn in range(60):
        clock.move(hours=3)
        draft = " ".join(map(choose.choice, PLAIN if turn < 20 else later))
        reply = talking.check_draft(home, alden, "Hello there", draft).turn
    reasons = [snapshot.reason for snapshot in persona_snapshots.listed(home.db, alden.id)]
    assert reasons == ["first_voice", *["voice_change", "drift_recovery"] * caught]
    assert (growth.current_drift(home, alden).breach, bool(reply.hints)) == (caught, caught)
    assert ("manifesting" in str(prepare(home, alden, "Hello").prompt)) is False
