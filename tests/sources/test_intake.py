"""What happens between a reader and the store, and the `soul learn` command."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from soulkeep.api.learn import learn_messages
from soulkeep.intake import Pasted, import_unowned, list_speakers
from soulkeep.store.markers import Markers, Said

AMBIGUOUS = "03/04/24, 10:00 - Ann: one\n03/04/24, 10:01 - Bo: two\n03/04/24, 10:02 - Bo: three\n"
OUTSIDE_READER = """
from soulkeep.sources import Chat, Message
TITLE, PRIORITY = "Pigeon", 40
def recognises(source): return source.head.startswith("COO")
def read(source): yield Message(Chat("loft"), "user", source.head[4:], mine=True)
"""


def plain(*rows):
    return "".join(f"{json.dumps({'speaker': 'user', **row})}\n" for row in rows)


def test_questions_are_structured_and_answers_remembered(read):
    asked = []

    def asker(question):
        asked.append([choice.value for choice in question.choices])
        return {"date_order": "mdy", "owner": "Ann"}[question.topic]

    assert read(AMBIGUOUS).problems[0].question.topic == "date_order"
    read(AMBIGUOUS, asker=asker)
    assert asked == [["dmy", "mdy"], ["Bo", "Ann"]]
    assert (
        "Took Ann" in read("05/06/24, 10:00 - Ann: four\n05/06/24, 10:00 - Cy: five\n", asker=asker).notes[0]
    )
    assert asked[2:] == [["dmy", "mdy"]]
    assert [(row.text, row.time[:10]) for row in read.messages if row.mine] == [
        ("one", "2024-03-04"),
        ("four", "2024-05-06"),
    ]


def test_a_name_that_fits_nobody_is_refused_and_not_remembered(read):
    outcome = read(AMBIGUOUS, me="Anne", date_order="dmy")
    assert "--me" in outcome.problems[0].reason and "Ann" in outcome.problems[0].reason
    assert not read.messages and not read.home.db.get("owner_names")


def test_an_overlap_adds_only_what_is_new(read):
    lines = [
        f"14/03/2024 21:0{n // 2} - {'Ann' if n % 3 else 'Bo'}: {'ok' if n > 2 else n}\n" for n in range(8)
    ]
    assert read("".join(lines[:5]), me="Ann").new == 5
    assert read("".join(lines[2:])).new == 3


def test_the_same_words_in_two_chats_are_two_messages(read):
    for friend in ("Bo", "Cy"):
        read(
            f"31/12/2024 23:59 - Ann: happy new year\n31/12/2024 23:59 - {friend}: from {friend}\n", me="Ann"
        )
    assert read.mine == ["happy new year"] * 2


def test_plain_conversations_keep_their_names_and_ids(read):
    times = ("2024-01-01T10:00:00+02:00", "2024-01-05T10:00:00+02:00")
    rows = [
        {"text": "ok", "id": n, "time": when, "conversation": name}
        for name in "ab"
        for n, when in enumerate(times)
    ]
    read(plain(*rows))
    assert [(row.conversation, row.source_id) for row in read.messages] == [
        ("a", "0"),
        ("b", "0"),
        ("a", "1"),
        ("b", "1"),
    ]
    assert len({row.conversation_id for row in read.messages}) == 4
    assert read.messages[0].time == "2024-01-01T08:00:00+00:00"
    assert read.home.db.column("SELECT DISTINCT kind FROM chats") == ["agent"]


def test_secrets_code_and_forgotten_messages(read):
    Markers(read.home.db).add_message(Said("", "user", "forget me", None))
    texts = ["use sk-" + "a1" * 15, "fix it\n```\nx = 1\n```", "forget me"]
    assert read(plain(*({"text": text} for text in texts))).dropped == {"forgotten": 1}
    assert read.home.db.all("SELECT text, own_text FROM messages") == [
        ("use [secret]", None),
        (texts[1], "fix it"),
    ]


def test_an_export_without_its_owner(home, read):
    pasted = Pasted(AMBIGUOUS.replace("03/04", "13/04").encode())
    assert [(speaker.name, speaker.messages) for speaker in list_speakers(home, pasted)] == [
        ("Bo", 2),
        ("Ann", 1),
    ]
    assert not read.messages
    outcome, chats = import_unowned(home, [pasted])
    assert (outcome.new, len(chats), read.mine) == (3, 1, [])


def test_a_conversation_in_progress(home, read):
    turns = [{"speaker": "user", "text": "ok"}, {"speaker": "assistant", "text": "sure"}] * 2
    assert [learn_messages(home, turns[:count], conversation="now").new for count in (1, 3, 3, 4)] == [
        1,
        2,
        0,
        1,
    ]


def test_the_command_finds_hosts_and_says_what_it_did(soul, scratch_home, fixtures):
    shutil.copytree(fixtures / "hosts/claude-code-2.1.358", scratch_home / ".claude")
    out = soul("learn").out
    assert "Found Claude Code" in out and "2 commands" in out and "--no-scripted" in out
    ran = soul(
        "learn",
        "-",
        "missing.txt",
        "--text",
        "user: hi\nassistant: yes",
        "--json",
        stdin=plain({"text": "x"}),
        expect=1,
    )
    assert (ran.json["new"], [problem["path"] for problem in ran.json["problems"]]) == (3, ["missing.txt"])


def test_an_outside_package_adds_a_reader(soul, tmp_path):
    (tmp_path / "pigeon.py").write_text(OUTSIDE_READER)
    (package := tmp_path / "pigeon-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: pigeon\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[soulkeep.readers]\npigeon = pigeon\nbroken = nowhere\n")
    result = soul("learn", "--text", "COO hello", "--json", env={"PYTHONPATH": tmp_path}).json
    assert result["formats"] == {"Pigeon": 1} and result["problems"][0]["path"] == "broken"


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked(read, tmp_path):
    (file := tmp_path / "chat.txt").write_text(AMBIGUOUS)
    ours, theirs = os.openpty()
    os.write(ours, b"2\n9\nann\n")
    command = [sys.executable, "-m", "soulkeep", "learn", file, "--json"]
    subprocess.run(command, stdin=theirs, stderr=theirs, stdout=subprocess.DEVNULL, timeout=60, check=True)
    assert "2. Ann (1)" in os.read(ours, 10_000).decode()
    os.close(ours), os.close(theirs)
    assert [(row.text, row.day) for row in read.messages if row.mine] == [("one", "2024-03-04")]


def history(folder, files):
    folder.mkdir()
    for file in range(files):
        rows = (
            {"text": f"ok {n % 7}", "time": 1.7e9 + n * 900, "conversation": f"c{file}"} for n in range(500)
        )
        (folder / f"{file}.jsonl").write_text(plain(*rows))
    return [sys.executable, "-m", "soulkeep", "learn", folder, "--json"]


@pytest.mark.slow
def test_several_processes_at_once_lose_nothing(read, tmp_path):
    command = history(tmp_path / "history", 8)
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    assert (
        sum(json.loads(process.communicate()[0])["new"] for process in running) == len(read.messages) == 4000
    )


@pytest.mark.slow
def test_a_killed_run_and_a_rerun_equal_an_undisturbed_one(soul, tmp_path):
    command = history(tmp_path / "history", 20)
    calm = {"SOUL_HOME": tmp_path / "calm"}
    soul(*command[3:], env=calm)
    for tenths in range(1, 12):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        time.sleep(tenths / 10)
        process.kill()
        process.wait()
    soul(*command[3:])
    assert soul("messages", "--json").json == soul("messages", "--json", env=calm).json
