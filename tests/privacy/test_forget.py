import json
import shutil
from datetime import date
from pathlib import Path

import pytest
from homes import chatter, claim_of, facts, files_holding

from soulkeep.api.backups import back_up, restore
from soulkeep.api.forgetting import apply_retention, forget
from soulkeep.api.learn import learn
from soulkeep.api.relics import keeping, talking
from soulkeep.archive import review
from soulkeep.intake import Options
from soulkeep.privacy.selection import Selection
from soulkeep.store import messages

FIXTURES = Path(__file__).parents[1] / "fixtures"
SECRET = [
    ("user", "I work at Quillfeather and it is grim", "2026-02-01T10:00:00+00:00"),
    ("assistant", "What makes QUILLFEATHER so grim?", "2026-02-01T10:01:00+00:00"),
    ("user", "我住在乌鲁木齐，别告诉别人", "2026-02-02T10:00:00+00:00"),
]


def texts(home):
    return [message.text for message in messages.select(home.db)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("asked", "stored", "count"), [("quillfeather", "quillfeath", 2), ("烏魯木齊", "乌鲁木齐", 1)]
)
def test_no_byte_is_left_and_nothing_brings_it_back(
    home, soul, learned, plain_file, tmp_path, asked, stored, count
):
    rows = [*chatter(400), *SECRET, *chatter(400, seed=1, start="2026-03-01")]
    source = learned(*rows, conversation="about Quillfeather")
    inside, outside = back_up(home).path, back_up(home, tmp_path / "old.soulbackup").path
    assert inside.name in files_holding(home.folder, stored)

    done = soul("forget", "--matching", asked, "--yes", "--json").json
    assert done["messages"] == count and done["claims"] >= 1
    assert {str(source), str(outside)} <= set(done["still_held"])
    assert files_holding(home.folder, stored) == []

    learn(home, [plain_file(*rows, conversation="about Quillfeather")])
    assert restore(home, outside).left_out == count
    assert len(texts(home)) == len(rows) - count
    assert files_holding(home.folder, stored) == []


@pytest.mark.slow
def test_it_reaches_personas_proposals_and_lessons(home, soul, learned, tmp_path):
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    (workspace / "SOUL.md").write_text("# Soul\n\n- Never mention Quillfeather.\n")
    environment = {"SOUL_WORKSPACE": workspace}
    shutil.copytree(FIXTURES / "relics" / "grandpa-alden", home.folder / "relics" / "grandpa-alden")
    learned(*SECRET)
    soul("chat", "grandpa-alden", "--adult", "--say", "I got a job at Quillfeather last week")
    soul("chat", "--say", "where do I work?")
    soul("forge", "propose", env=environment)
    soul("facts", "add", "goals", "leave Quillfeather")
    soul("backup")

    done = soul("forget", "--matching", "quillfeather", "--yes", "--json", env=environment).json
    assert files_holding(home.folder, "quillfeath") == []
    assert str(workspace / "SOUL.md") in done["still_held"]
    assert "Quillfeather" in (workspace / "SOUL.md").read_text()


@pytest.mark.slow
def test_without_a_terminal_it_previews_and_names_the_flag(home, soul, learned):
    learned(*SECRET)
    refused = soul("forget", "--matching", "grim", expect=1)
    assert "2 messages" in refused.out and "--yes" in refused.err
    assert soul("forget", "--matching", "grim", "--preview", "--json").json["messages"] == 2
    for wrong in ([], ["--matching", " "], ["m1", "--person", "x"], ["--since", "soon"]):
        soul("forget", *wrong, "--yes", expect=2)
    assert len(texts(home)) == 3


def test_a_claim_takes_its_messages_and_the_reply_that_repeats_it(home, learned):
    learned(*SECRET, ("assistant", "OK", "2026-02-02T10:01:00+00:00"))
    forget(home, Selection((claim_of(home, "Quillfeather").id,)))
    assert texts(home) == [SECRET[2][1], "OK"]
    assert files_holding(home.folder, "quillfeath") == []


def test_a_claim_with_other_evidence_stays_and_a_conflict_is_lifted(home, learned):
    learned("I play the cello", "I play the cello, badly", "I grew up in Cork", "my hometown is Galway")
    forget(home, Selection(("m1", "m3")))
    assert facts(home) == {"cello": "active", "Galway": "active"}
    assert claim_of(home, "cello").evidence == [2]


def test_a_forgotten_catchphrase_is_not_counted_again(home, learned):
    learned(*(f"{text}, tide permitting" for _, text, _ in chatter(12)))
    forget(home, Selection((claim_of(home, "tide permitting").id,)))
    assert facts(home, "catchphrases") == {} and len(texts(home)) == 12


def test_by_person_source_and_dates(home, plain_file):
    friends = plain_file(
        ("Will", "see you at the quay"), ("Ana", "I will tell Will"), ("Ana", "I will be late")
    )
    work = plain_file(*chatter(60), conversation="work")
    learn(home, [friends, work], Options(me=("Ana",)))
    assert forget(home, Selection(person="will")).messages == 2
    first_day = sum(time.startswith("2026-01-01") for _, _, time in chatter(60))
    assert forget(home, Selection(source="work", until=date(2026, 1, 1))).messages == first_day
    assert forget(home, Selection(source=str(work))).messages == 60 - first_day
    assert texts(home) == ["I will be late"]


def test_a_short_message_is_blocked_only_at_its_own_time(home, learned):
    learned(("user", "ok", "2026-02-01T10:00:00+00:00"))
    forget(home, Selection(("m1",)))
    learned(("user", "ok", "2026-02-01T10:00:00+00:00"), ("user", "ok", "2026-02-03T11:12:13+00:00"))
    assert [message.day for message in messages.select(home.db)] == ["2026-02-03"]


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--keep-originals"]])
def test_adopted_originals(home, soul, flags):
    shutil.copytree(FIXTURES / "originals" / "soul-archive-plain", home.folder, dirs_exist_ok=True)
    done = soul("forget", "--matching", "liquorice", "--yes", "--json", *flags).json
    assert files_holding(home.folder, "liquorice") == (["basic_info.json"] if flags else [])
    assert (str(home.folder / "identity" / "basic_info.json") in done["still_held"]) == bool(flags)
    soul("learn", FIXTURES / "originals" / "soul-archive-plain")
    known = json.dumps(soul("facts", "--all", "--json").json)
    assert "liquorice" not in known and "bookbinding" in known


def test_retention_previews_spares_what_was_confirmed_and_holds_until_it_is_lifted(
    home, learned, monkeypatch
):
    monkeypatch.setenv("SOUL_NOW", "2026-06-01T09:00:00+00:00")
    source = learned(*SECRET, ("user", "recent enough", "2026-05-30T10:00:00+00:00"))
    review.confirm(home, claim_of(home, "乌鲁木齐").id)
    back_up(home)
    assert apply_retention(home) is None
    home.config.set("data_retention_days", 30)
    preview = apply_retention(home)
    assert (preview.messages, preview.erased, len(texts(home))) == (2, False, 4)
    assert apply_retention(home).erased
    assert texts(home) == [SECRET[2][1], "recent enough"]
    assert files_holding(home.folder, "quillfeath") == []
    source.touch()
    assert learn(home, [source]).dropped == {"expired": 3}
    home.config.set("data_retention_days", None)
    assert learn(home, [source]).new == 2


@pytest.mark.parametrize(
    "other",
    [["--speaker", "Ana"], ["--also", "SOUL.md"], ["--doubtful"], ["--matching", ""], ["--since", "2026"]],
)
def test_expired_refuses_by_name_a_flag_that_cannot_apply(run, home, learned, other):
    learned(*SECRET)
    run("config", "data_retention_days", "1")
    assert f"--expired and {other[0]}" in run("forget", "--expired", *other, "--yes", expect=2).err
    assert len(texts(home)) == len(SECRET)
    assert run("forget", "--expired", "--keep-originals", "--yes", "--json").json["erased"]


@pytest.mark.parametrize("selection", [Selection(person="Perpetua"), Selection(since=date(2026, 2, 1))])
def test_what_only_a_backup_holds_goes_too(home, learned, plain_file, tmp_path, selection):
    learned(*chatter(4))
    early = back_up(home, tmp_path / "early.soulbackup").path
    late = ("user", "my cousin Perpetua likes figs", "2026-02-01T10:00:00+00:00")
    learned(late, conversation="late")
    outside = back_up(home, tmp_path / "late.soulbackup").path
    restore(home, early)
    assert files_holding(home.folder, "perpetua")

    assert outside in forget(home, selection).still_held
    assert files_holding(home.folder, "perpetua") == []
    assert restore(home, outside).left_out == 1
    assert learn(home, [plain_file(late)]).new == 0


@pytest.mark.slow
def test_a_relic_that_bears_the_name_goes_whole(home, soul, plain_file, tmp_path):
    rows = [("Zebedee", f"I remember when we went to the bay in 19{50 + n}") for n in range(8)]
    soul("relic", "create", "Zebedee", "--from", plain_file(("Ana", "hi"), *rows), "--consent", "relative")
    assert soul("doctor", "--json").json["ok"]
    shutil.copytree(FIXTURES / "relics" / "waipo", home.folder / "relics" / "waipo")
    back_up(home)
    outside = back_up(home, tmp_path / "Zebedee.soulbackup").path
    assert str(home.folder / "relics" / "zebedee") in soul("forget", "--person", "zebedee", "--preview").out

    forget(home, Selection(person="zebedee"))
    restore(home, outside)
    assert files_holding(home.folder, "zebedee") == []
    assert [path.name for path in (home.folder / "relics").iterdir()] == ["waipo"]


def test_a_source_is_not_its_namesakes(home, tmp_path):
    for name in ("Ana.txt", "Ana.txt (1).txt"):
        (tmp_path / name).write_text(f"user: hello from {name}\nassistant: so that is {name}\n")
        learn(home, [tmp_path / name])
    assert forget(home, Selection(source=str(tmp_path / "Ana.txt"))).messages == 2


def test_the_names_of_an_archives_files_and_fields_match_nothing(home, soul):
    shutil.copytree(FIXTURES / "originals" / "soul-archive-plain", home.folder, dirs_exist_ok=True)
    for word in ("basic_info", "hometown"):
        found = soul("forget", "--matching", word, "--preview", "--json").json
        assert found["claims"] == 0
        assert str(home.folder / "identity" / "basic_info.json") not in found["originals"]


def test_a_pasted_message_is_found_though_its_key_was_masked(home, learned):
    key = "sk-" + "a1" * 12
    learned(f"the staging key is {key}", f"and the other is {key}b")
    assert forget(home, Selection(matching=key)).messages == 0
    assert forget(home, Selection(matching=f"staging key is {key}")).messages == 1


def test_a_memory_that_a_relic_was_made_to_forget_does_not_come_back_with_a_backup(home, soul, tmp_path):
    relic = FIXTURES / "relics" / "grandpa-alden"
    soul("chat", relic, "--adult", "--say", "I got a job at Quillfeather last week")
    backup = back_up(home, tmp_path / "old.soulbackup").path
    persona = talking.find(home, str(relic))
    for memory in keeping.memories(home, persona).told:
        keeping.forget_memory(home, persona, memory.id)
    restore(home, backup)
    assert files_holding(home.folder, "quillfeath") == []


def test_a_key_in_a_conversations_name_is_masked(home, learned):
    learned("hello", conversation="try sk-abcdefghij0123456789abcd")
    assert files_holding(home.folder, "abcdefghij0123") == []
