"""Forgetting takes all of what was named, and nothing else."""

import json
import shutil
from pathlib import Path

import pytest
from homes import files_holding

FIXTURES = Path(__file__).parents[1] / "fixtures"
GREETING = "Happy birthday, love you!"


@pytest.fixture
def filled_home(scratch_home):
    return scratch_home / "soul"


def talk(*lines, day="14/03/2024", hour=10):
    return [(f"{day}, {hour}:{10 + turn}", *line.split(": ", 1)) for turn, line in enumerate(lines)]


def planned(run, *flags):
    plan = run("forget", *flags, "--preview", "--json").json
    return [[message["text"] for message in plan[name]] for name in ("erased_messages", "doubtful")]


@pytest.mark.parametrize(
    ("needle", "taken", "left"),
    [
        (
            "Ann",
            ["ann called", "ANN's dog", "see ann_smith.txt", "和Ann吃饭"],
            ["annual", "I cannot", "Joanna"],
        ),
        ("jose", ["José came", "JOSE\u0301 left"], ["Joseph"]),
        ("4821", ["code4821", "it is 4821."], ["148210"]),
        ("北京", ["我住在北京", "北京大学很大"], ["东北京剧团"]),
    ],
)
def test_matching_takes_words(run, plain_file, texts, needle, taken, left):
    run("learn", plain_file(*taken, *left))
    ran = run("forget", "--matching", needle, "--yes")
    assert texts() == left
    assert all(text in ran.out for text in taken)


@pytest.mark.parametrize(
    ("name", "speaker", "sure", "doubtful", "left"),
    [
        (
            "Daniel",
            "Daniel Okafor",
            ["daniel is late", "Mr Okafor rang"],
            ["Daniel Craig is in it"],
            ["Danielle"],
        ),
        ("Daniel Okafor", "Daniel Okafor", ["ask Daniel"], ["Grace Okafor rang"], []),
        ("Mum", "Mum ❤️", ["mum is here"], ["how is your mum"], ["mumbling"]),
        ("Jose", "José", ["lunch with JOSÉ"], [], []),
        ("rose", "Rose", ["tell rose I said hi", "Rose is here"], ["prices rose again"], ["I bought a rose"]),
        (
            "May",
            "May",
            ["I told May about it"],
            [],
            ["we married in May", "May I ask", "it may rain", "on 3 May"],
        ),
        ("Will", "Will", ["Will said no", "thanks Will"], [], ["Will you come?", "I will", "that will do"]),
        ("小明", "王小明", ["我和小明去吃饭", "王小明来了"], ["房间太小明天再说"], ["明天见"]),
    ],
)
def test_a_person_is_their_messages_and_mentions(run, whatsapp, texts, name, speaker, sure, doubtful, left):
    said = [f"Ana: {text}" for text in (*sure, *doubtful, *left)]
    run("learn", whatsapp("chat.txt", *talk(f"{speaker}: hello", *said)), "--me", "Ana")
    assert planned(run, "--person", name) == [["hello", *sure], doubtful]
    run("forget", "--person", name, "--yes")
    assert texts() == [*doubtful, *left]


def test_two_people_of_one_name_are_asked_about(run, whatsapp, texts):
    first = whatsapp("a.txt", *talk("Daniel Okafor: one", "Ana: thanks Daniel"))
    second = whatsapp(
        "b.txt", *talk("Daniel Weiss: two", "Ana: bye Daniel", "Ana: Daniel Weiss it is", hour=15)
    )
    run("learn", first, second, "--me", "Ana")
    refused = run("forget", "--person", "Daniel", "--yes", expect=1).err
    assert "Daniel Okafor, Daniel Weiss" in refused and "--speaker" in refused
    assert "Weiss" not in run("forget", "--person", "Daniel", "--yes", "--for-agent", expect=1).err
    run("forget", "--person", "Daniel", "--speaker", "Daniel Okafor", "--yes")
    assert texts() == ["two", "bye Daniel", "Daniel Weiss it is"]
    assert run("messages", "--json").json[0]["speaker"] == "Daniel Weiss"


def test_a_speaker_whose_name_was_forgotten_can_still_be_forgotten(run, whatsapp, texts, filled_home):
    run("learn", whatsapp("a.txt", *talk("Daniel Okafor: one", "Ana: two")), "--me", "Ana")
    run("forget", "--matching", "Okafor", "--yes")
    assert files_holding(filled_home, "okafor") == [] and texts() == ["one", "two"]
    run("forget", "--person", "Daniel Okafor", "--yes")
    assert texts() == ["two"]


def test_a_source_is_one_file(run, whatsapp, texts, monkeypatch, tmp_path):
    for folder, hour in (("bo", 10), ("cy", 15)):
        monkeypatch.chdir(
            whatsapp(f"{folder}/_chat.txt", *talk(f"{folder}: from {folder}", hour=hour)).parent
        )
        run("learn", "_chat.txt", "--me", folder)
    monkeypatch.chdir(tmp_path)
    assert "more than one source" in run("forget", "--source", "_chat.txt", "--yes", expect=1).err
    monkeypatch.chdir(tmp_path / "cy")
    run("forget", "--source", "_chat.txt", "--yes")
    run("forget", "--source", "_chat.txt", "--yes")
    assert texts() == ["from bo"]


def test_a_chat_whose_key_was_forgotten_is_not_stored_twice(run, plain_file, texts, filled_home):
    rows = ["about Quillfeather", "one", "two"]
    run("learn", plain_file(*rows, conversation="Quillfeather"))
    run("forget", "--matching", "Quillfeather", "--yes")
    run("learn", plain_file(*rows, conversation="Quillfeather"))
    assert texts() == ["one", "two"] and files_holding(filled_home, "quillfeather") == []


@pytest.mark.slow
@pytest.mark.parametrize("sample", ["plain", "protected"])
def test_an_adopted_file_loses_only_that_person(run, filled_home, tmp_path, sample):
    people = [{"name": "Daniel"}, {"name": "Amira", "description": "met through Daniel"}, {"name": "Bo"}]
    archive, key = tmp_path / "archive", {"SOUL_PASSWORD": "pw"}
    for name, content in {
        "relationships/people.json": {"people": people},
        "identity/basic_info.json": {"name": "Ana", "_meta": {"name": {"source": "Daniel said so"}}},
    }.items():
        (archive / name).parent.mkdir(parents=True)
        (archive / name).write_text(json.dumps(content))
    if sample == "protected":
        other = key | {"SOUL_HOME": tmp_path / "other"}
        run("config", "extract_dimensions.relationships", "true", env=other)
        run("learn", archive, env=other)
        run("export", archive := tmp_path / "sealed", "--encrypt", env=other)
    shutil.copytree(archive, filled_home)
    run("config", "extract_dimensions.relationships", "true", env=key)
    run("forget", "--person", "Daniel", "--yes", env=key)
    fresh = key | {"SOUL_HOME": tmp_path / "fresh"}
    run("config", "extract_dimensions.relationships", "true", env=fresh)
    run("learn", filled_home, env=fresh)
    for env in (key, fresh):
        known = run("facts", "--all", "--json", env=env)
        assert {fact["value"] for fact in known.json} == {"Ana", "Amira", "Bo"} and "Daniel" not in known.out
    assert files_holding(filled_home, "daniel") == []


@pytest.fixture
def joanna(run, whatsapp, filled_home):
    stories = [
        f"Joanna: I remember when we went to {place} in 1965" for place in ("Whitby with Ann", "Leeds")
    ]
    chat = whatsapp("joanna.txt", *talk("Ana: hello", *stories))
    run("relic", "create", "Joanna", "--from", chat, "--consent", "relative")
    memory = filled_home / "relics" / "joanna" / "memory.md"
    memory.write_text(memory.read_text() + "\n## The wedding\n\nWe married in May, and Ann sang.\n")
    return memory


def test_what_a_person_wrote_in_a_relic_goes_only_on_their_word(run, joanna, filled_home):
    run("backup")
    run("forget", "--person", "May", "--yes")
    done = run("forget", "--matching", "Ann", "--yes", "--json").json
    assert "Whitby" not in joanna.read_text() and "Leeds" in joanna.read_text()
    assert "married in May, and Ann sang" in joanna.read_text() and str(joanna) in done["still_held"]
    run("forget", "--matching", "Ann", "--also", joanna, "--yes")
    assert files_holding(filled_home, "ann sang") == files_holding(filled_home, "whitby") == []


def test_a_relic_goes_only_when_it_is_named(run, joanna, filled_home):
    assert "--also" in run("forget", "--matching", "Joanna", "--yes").out
    assert [relic["name"] for relic in run("relic", "list", "--json").json] == ["Joanna"]
    run("forget", "--matching", "Joanna", "--also", joanna.parent, "--yes")
    assert files_holding(filled_home, "joanna") == []


def test_an_erased_relic_and_a_forgotten_memory_leave_the_backups(run, joanna, filled_home, tmp_path):
    run("chat", "joanna", "--adult", "--say", "I got a job at Quillfeather last week")
    run("backup")
    run("backup", outside := tmp_path / "old.soulbackup")
    for memory in run("relic", "memories", "joanna", "--json").json["told"][:1]:
        run("relic", "memories", "joanna", "--forget", memory["id"])
    assert files_holding(filled_home, "quillfeath") == []
    run("relic", "erase", "joanna", "--yes")
    assert files_holding(filled_home, "ann sang") == []
    run("restore", outside, "--yes")
    assert run("relic", "list", "--json").json == []
    assert files_holding(filled_home, "ann sang") == files_holding(filled_home, "quillfeath") == []


@pytest.mark.slow
def test_a_protected_home_has_no_relic_in_the_clear(
    run, joanna, filled_home, whatsapp, monkeypatch, tmp_path
):
    before = joanna.read_text()
    monkeypatch.setenv("SOUL_PASSWORD", "pw")
    run("protect")
    more = whatsapp("more.txt", *talk("Bo: I remember when we sailed to Oban in 1970", day="15/03/2024"))
    run("relic", "create", "Bo", "--from", more, "--consent", "relative")
    assert files_holding(filled_home, "whitby") == files_holding(filled_home, "oban") == []
    assert run("relic", "show", "joanna", "--file", "memory.md").out == before
    joanna.write_text(before + "\n## Skating\n\nWe skated on the tarn.\n")
    assert "tarn" in run("relic", "memories", "joanna").out and files_holding(filled_home, "tarn") == []
    run("forget", "--matching", "Leeds", "--yes")
    run("backup", tmp_path / "copy.soulbackup")
    run("restore", tmp_path / "copy.soulbackup", env={"SOUL_HOME": tmp_path / "new"})
    assert "tarn" in run("relic", "memories", "joanna", env={"SOUL_HOME": tmp_path / "new"}).out
    assert files_holding(tmp_path / "new", "tarn") == []
    run("protect", "--off")
    assert (
        "tarn" in joanna.read_text() and "Whitby" in joanna.read_text() and "Leeds" not in joanna.read_text()
    )


@pytest.mark.parametrize("hour", [10, 18])
@pytest.mark.parametrize("name", ["Mum", "Mother"])
def test_a_forgotten_message_is_known_in_another_export_and_nowhere_else(run, whatsapp, texts, hour, name):
    def chat(name, hour):
        return talk(
            f"{name}: {GREETING}", "Ana: ok", f"{name}: cake?", "Ana: yes", f"{name}: good", hour=hour
        )

    run("learn", whatsapp("ios/_chat.txt", *chat("Mum", 10), ios=True), "--me", "Ana")
    run("forget", "m1", "m2", "--yes")
    run("learn", whatsapp("android.txt", *chat(name, hour)))
    assert texts() == ["cake?", "yes", "good"]
    run("learn", whatsapp("dad.txt", *talk(f"Dad: {GREETING}", "Ana: thanks")))
    run("learn", whatsapp("later.txt", *talk(f"Mum: {GREETING}", "Ana: ok", day="14/03/2025")))
    assert texts().count(GREETING) == 2 and texts().count("ok") == 1


def test_a_whole_chat_stays_forgotten_in_another_zone(run, whatsapp, texts):
    lines = ["Bo: hi", "Ana: ok", "Bo: bye"]
    run("learn", first := whatsapp("a.txt", *talk(*lines), ios=True), "--me", "Ana")
    run("forget", "--source", first, "--yes")
    run("learn", whatsapp("b.txt", *talk(*lines, hour=13)))
    assert texts() == []


def test_the_persons_files_keep_their_history(run, plain_file, filled_home, tmp_path, monkeypatch):
    monkeypatch.setenv("SOUL_WORKSPACE", str(tmp_path))
    soul_file, user_file = tmp_path / "SOUL.md", tmp_path / "USER.md"
    soul_file.write_text(original := "# Soul\n\n- Never mention Quillfeather.\n")
    run("learn", plain_file("I live in Lyon", "My name is Quillfeather"))
    for value in ("Lyon", "Quillfeather"):
        (edit,) = [p for p in run("forge", "propose", "--json").json if value in p["proposed"]]
        run("forge", "accept", edit["id"])
    causes = [entry["cause"] for entry in run("forge", "timeline", "--json").json]

    assert f"Take it out of {user_file}?" in run("forget", "--matching", "Quillfeather", "--yes").out
    assert [entry["cause"] for entry in run("forge", "timeline", "--json").json] == causes
    run("forge", "propose")
    run("report", "-o", report := tmp_path / "report.html")
    assert "Quillfeather" not in report.read_text() and files_holding(filled_home, "quillfeath") == []

    run("forget", "--also", user_file, "--yes")
    assert "Quillfeather" not in user_file.read_text() and "Lyon" in user_file.read_text()
    run("forge", "undo")
    assert not user_file.exists() and soul_file.read_text() == original


def test_the_preview_changes_nothing_and_equals_the_result(run, joanna, plain_file, tmp_path):
    run("learn", plain_file({"text": "I live in Whitby", "id": "whitby-1"}, {"text": "hi", "id": "whitby-2"}))

    def everything(name):
        run("export", tmp_path / name)
        tables = json.loads((tmp_path / name).read_text())["tables"]
        return {name: rows for name, rows in tables.items() if name != "settings"}, joanna.read_text()

    before = everything("before.json")
    plan = run("forget", "--matching", "whitby", "--preview", "--json").json
    assert everything("after.json") == before
    done = run("forget", "--matching", "whitby", "--yes", "--json").json
    assert (done["messages"], done["claims"]) == (plan["messages"], plan["claims"])
    assert done["edited"] == [edit["path"] for edit in plan["edits"]] != []
    assert {"kind": "messages", "text": "whitby-2"} in plan["records"]
