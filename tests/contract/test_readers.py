"""A reader that was written for release 1.0, installed as another package would be."""

from soulkeep import sources

READER = """
from soulkeep import SoulError
from soulkeep.sources import Chat, Dropped, Message, Problem

TITLE = "Pigeon"
PRIORITY = 40


def recognises(source):
    return source.head.startswith("COO")


def read(source):
    chat = Chat(title=source.stem)
    for line in source.lines():
        speaker, bar, text = line.partition("|")
        if bar:
            yield Message(chat, speaker, text)
        else:
            yield Dropped("cooing") if line.startswith("COO") else Problem(SoulError("core.cancelled"))
"""
NAMES = """ASSISTANT USER Chat Checkpoint Choice Dropped Hints Host Message Owner Problem Question Reader
Record Source Unanswered"""


def test_the_names_that_readers_import():
    assert [name for name in NAMES.split() if not hasattr(sources, name)] == []


def test_an_outside_reader(soul, tmp_path):
    (tmp_path / "soulkeep_pigeon.py").write_text(READER)
    (installed := tmp_path / "soulkeep_pigeon-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Metadata-Version: 2.1\nName: soulkeep-pigeon\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[soulkeep.readers]\npigeon = soulkeep_pigeon\n")
    (chat := tmp_path / "loft.txt").write_text("COO\nAnn|the seed is here\nfeathers\nBo|on my way\n")

    learned = soul("learn", chat, "--me", "Ann", "--json", env={"PYTHONPATH": tmp_path}).json
    assert (learned["new"], learned["dropped"], len(learned["problems"])) == (2, {"cooing": 1}, 1)
    assert [(m["speaker"], m["mine"], m["text"]) for m in soul("messages", "--json").json] == [
        ("Ann", True, "the seed is here"),
        ("Bo", False, "on my way"),
    ]
