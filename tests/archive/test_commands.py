import os
import sys

import pytest
from homes import facts

from soulkeep import words
from soulkeep.archive.fields import FIELDS


@pytest.mark.slow
def test_learn_ends_on_a_portrait_and_later_says_what_changed(soul, plain_file):
    first = soul("learn", plain_file("I'm a nurse", "call me Ines")).out
    assert "nurse" in first and "Ines" in first and "not enough yet" in first
    second = soul("learn", plain_file("I live in Lyon", conversation="later")).out
    assert "1 change in the portrait" in second and "Lives in: Lyon" in second


@pytest.mark.slow
def test_facts_and_why_follow_the_interface(soul, learned):
    learned("我在成都做产品经理")
    found = soul("facts", "--json").json
    assert {(fact["dimension"], fact["value"]) for fact in found} == {
        ("identity", "成都"),
        ("identity", "产品经理"),
    }
    (quoted,) = soul("why", found[0]["id"], "--json").json["evidence"]
    assert [quoted["id"]] == found[0]["evidence"] and quoted["text"] == "我在成都做产品经理"
    assert "居住地" in soul("facts").out
    assert "c000" in soul("why", "c000", expect=1).err


def test_entered_facts_say_so_and_stay_text(soul):
    added = soul("facts", "add", "life_motto", "keep \x1b[31mgoing", "--json").json
    shown = soul("why", added["id"]).out
    assert "entered by you" in shown and "\x1b" not in shown
    assert "soul facts keys" in soul("facts", "add", "shoe", "9", expect=2).err
    assert soul("facts", "reject", added["id"], "--json").json["status"] == "rejected"


def test_status_names_the_gaps(soul, learned):
    learned("my name is Ines")
    status = soul("status", "--json").json
    assert status["coverage"]["identity"]["filled"] == 1
    assert [gap["key"] for gap in status["gaps"][:2]] == ["occupation", "location"]
    assert "needs 20" in soul("likeness", "hello", expect=1).err


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("command", "typed", "expected"),
    [
        (["review"], "n\ny\n", {"Cork": "active", "Galway": "past", "I have asthma": "rejected"}),
        (["interview", "--questions", "2"], "Ines\n\n", {"Ines": "active"}),
    ],
)
def test_questions_on_a_terminal(home, learned, command, typed, expected):
    import pty
    import subprocess

    learned("I grew up in Galway", "my hometown is Cork", "I have asthma")
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    subprocess.run(
        [sys.executable, "-m", "soulkeep", *command], stdin=theirs, stderr=theirs, check=True, timeout=60
    )
    assert expected.items() <= facts(home).items()


@pytest.mark.parametrize("language", words.LANGUAGES)
def test_every_field_and_habit_has_a_name(language):
    assert words.entry(language, "fields.labels").keys() == FIELDS.keys()
    codes = {*words.entry(language, "manner.habits"), *words.table(language, "themes")}
    assert codes <= words.entry(language, "fields.descriptions").keys()
