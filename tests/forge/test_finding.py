import pytest

from soulkeep import words
from soulkeep.api.demo import make_demo
from soulkeep.documents.proposals import waiting
from soulkeep.forge import passive, review
from soulkeep.forge.classifier.claims import claims_in
from soulkeep.forge.classifier.messages import read
from soulkeep.forge.classifier.subjects import HABITS, ORDERS
from soulkeep.forge.proposing import propose
from soulkeep.forge.reflecting import reflect
from soulkeep.home import Home
from soulkeep.store import rules
from soulkeep.store.progress import no_report

PNPM = ("Use pnpm, not npm.", "I told you, we use pnpm here.", "Why npm again? pnpm please.")


@pytest.mark.parametrize(
    ("line", "stances"),
    [
        ("Keep it short.", ["brief"]),
        ("Never skip the details.", ["detailed"]),
        ("I'm not a morning person.", ["night"]),
        ("**Emoji:** never", ["no_emoji"]),
        ("表情符号：不用。", ["no_emoji"]),
        ("說話不要拐彎抹角。", ["blunt"]),
        ("I prefer depth to brevity.", ["detailed"]),
        ("比起简洁，我更看重深度。", ["detailed"]),
        ("没和我确认就不要继续。", ["ask_first"]),
        ("You keep answers short.", ["brief"]),
        ("Do not be shy with emoji.", ["emoji"]),
        ("I am building an emoji picker.", []),
        ("I like shortbread.", []),
        ("I like long walks.", []),
        ("## Be brief", []),
        ("Be concise, blunt and casual.", ["blunt", "brief", "casual"]),
        ("I like real-time back and forth.", ["immediate"]),
        ("I'm most productive once everyone else is asleep.", ["night"]),
        ("我用温和的洗面奶。", []),
    ],
)
def test_a_line_is_read_by_meaning(line, stances):
    assert [claim.stance for claim in claims_in([line])] == stances


@pytest.mark.parametrize("language", words.LANGUAGES)
def test_every_line_that_we_write_reads_back_as_itself(language):
    for stance in ORDERS | HABITS:
        for voice, line in words.entry(language, f"forge_rules.{stance}").items():
            if voice != "seen":
                assert {claim.stance for claim in claims_in([line])} == {stance}, line


def test_behaviour_that_agrees_gives_nothing(home, say, soul_file):
    soul_file.write_text("Keep it short.\n")
    say("Too long.", "Shorter, please.", "Get to the point.")
    assert reflect(home).gaps == []
    assert propose(home) == []


def test_other_virtues_in_the_sentence_are_kept(home, say, soul_file):
    soul_file.write_text("Be warm, concise and honest.\n")
    say("More detail, please.", "That's too short.", "Can you go deeper?")
    assert propose(home)[0].proposed.startswith("Be warm, honest. Give detailed answers")


def test_an_order_on_any_subject_is_proposed_once(home, say, soul_file):
    say(*PNPM, *["Run the tests again."] * 4)
    (proposal,) = propose(home)
    assert (proposal.current, proposal.proposed, len(proposal.evidence)) == (None, "- Use pnpm, not npm.", 3)
    soul_file.write_text("Install packages with pnpm.\n")
    assert propose(home) == []
    soul_file.write_text("* Use npm.\n")
    assert [(p.current, p.proposed) for p in propose(home)] == [("* Use npm.", "* Use pnpm, not npm.")]


@pytest.mark.parametrize(
    "said",
    [
        ("No spoilers!", "don't reveal plot twists", "you just told me who dies"),
        ("别剧透！", "不要透露情节反转", "后面的剧情永远别讲"),
    ],
)
def test_wordings_that_share_no_word_are_one_order(home, say, soul_file, said):
    say(*said)
    assert [len(proposal.evidence) for proposal in propose(home)] == [3]


def test_a_complaint_of_omission_is_for_what_was_left_out(home, say, soul_file):
    say("You didn't run the tests.", "You never run the tests!", "always run the tests, dont skip them")
    assert [p.proposed for p in propose(home)] == ["- Always run the tests, don't skip them."]
    soul_file.write_text("Run the tests before you finish.\n")
    assert propose(home) == []


def test_a_request_is_found_inside_a_longer_task():
    (reading,) = read(
        ["Please move the invoices from March into the archive folder, and keep your answers short"]
    )
    assert "brief" in reading.stances


@pytest.mark.parametrize(
    ("asked", "reply", "conversations", "expected"),
    [
        ("Rename the second column of the table.", "Splendid, renamed.", 12, ["splendid"]),
        ("把表格的第二列改个名字。", "遵命。", 12, ["遵命"]),
        ("Splendid. Rename the second column.", "Splendid, renamed.", 12, []),
        ("Rename the second column of the table.", "Splendid, renamed.", 3, []),
        ("Go.", "Splendid, renamed. It is all as it was, and so it will be for as long as you want.", 12, []),
    ],
)
def test_a_word_that_only_the_agent_uses(home, add, asked, reply, conversations, expected):
    for number in range(conversations):
        add(*[("user", asked), ("assistant", reply)] * 3, conversation=f"c{number}")
    texts = [found.text for found in reflect(home).insights if found.text.startswith("Your agent said")]
    assert [text.split("“")[1].split("”")[0] for text in texts] == expected


def test_an_order_from_one_project_goes_to_its_file(home, say, tmp_path):
    (shop := tmp_path / "shop").mkdir()
    say(*PNPM, project=str(shop))
    home.db.execute("UPDATE chats SET source = 'codex'")
    review.accept(home, propose(home)[0].id)
    assert "pnpm" in (shop / "AGENTS.md").read_text()


def test_withheld_messages_are_not_used(home, brevity):
    home.db.execute("UPDATE messages SET withheld = 1 WHERE id = ?", (brevity.evidence[0],))
    assert waiting(home) == []
    assert propose(home) == []


def test_hours_and_reply_times_are_evidence(home, add, soul_file):
    soul_file.write_text("I work best in the morning.\nI prefer async communication.\n")
    for day in range(1, 9):
        turns = enumerate(
            [("user", "Fix the build."), ("assistant", "Done."), ("user", "Let's not talk about taxes.")]
        )
        add(
            *((*turn, f"2026-01-0{day}T23:0{minute}:00+00:00") for minute, turn in turns),
            conversation=f"c{day}",
        )
    found = reflect(home)
    assert [gap.claim.stance for gap in found.gaps] == ["morning", "async"]
    assert {"time_patterns", "blind_spots"} <= {insight.signal for insight in found.insights}
    assert "[2026-01-01 23:0" in next(p.reason for p in propose(home) if "morning" in p.current)


def test_tone_and_engagement_by_context(home, add, soul_file):
    for day in range(10, 22):
        add(*[("user", "Fix the build.", f"2026-01-{day}T09:00:00+00:00")] * 2)
        (number,) = add(
            (
                "user",
                "I keep wondering where all this is going and why. " * 2,
                f"2026-01-{day}T23:00:00+00:00",
            )
        )
        home.db.execute(
            "INSERT INTO feelings VALUES (?, 'EMOTION', 'negative', 5, 'emotional', 0, NULL, 0)", (number,)
        )
    texts = {insight.signal: insight.text for insight in reflect(home).insights}
    assert "at night: 12 of 12" in texts["tone"]
    assert "at night: 12 of 12" in texts["engagement"]


def test_the_passive_pass_waits_for_ten_conversations(home, brevity, say, soul_file):
    before = soul_file.read_bytes()
    passive.update(home, no_report)
    assert passive.last_pass(home) == {}
    say(*["Thanks."] * 7)
    home.config.set("forge.observe", False)
    passive.update(home, no_report)
    assert passive.last_pass(home) == {}
    home.config.set("forge.observe", True)
    passive.update(home, no_report)
    assert passive.last_pass(home)["gaps"] == 1
    assert soul_file.read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize("language", words.LANGUAGES)
def test_the_demo(tmp_path, language):
    with Home(make_demo(tmp_path / "demo", language)[0]) as home:
        found = propose(home)
        stances = {rule.id: rule.stance or ("pip" in rule.text and "pip") for rule in rules.select(home.db)}
        assert {stances.get(p.subject, p.subject) for p in found if p.kind != "fact"} == {
            "brief",
            "no_emoji",
            "metric",
            "no_apologies",
            "pip",
        }
        assert {p.file.rpartition("workspace")[2][1:] for p in found if p.kind == "fact"} == {"USER.md"}
        for proposal in found:
            review.accept(home, proposal.id)
        assert propose(home) == []
