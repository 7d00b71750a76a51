"""Very long messages, and the faults that benchmarks/fuzz.py found."""

import json
import shutil
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from homes import files_holding

from soulkeep import Soul, SoulError
from soulkeep.api import backups
from soulkeep.api.learn import learn
from soulkeep.config import Config
from soulkeep.forge.lessons import records
from soulkeep.forge.lessons.overview import lessons_for
from soulkeep.forge.proposing import propose
from soulkeep.home import Home
from soulkeep.hosts import settings

RELIC = str(Path(__file__).parent / "fixtures" / "relics" / "grandpa-alden")
SHAPES = {
    "prose": ("", "I went to the shop with my sister last May, and we didn't like it. "),
    "chinese": ("", "我昨天和妈妈去了苏州我很喜欢那里"),
    "one character": ("我", "哈"),
    "one letter": ("", "a"),
    "spaces": ("I am", " "),
    "digits": ("I am ", "1"),
    "punctuation": ("", "?!.,'\"([{<:-*`"),
    "stutter": ("I am", " a"),
    "key headers": ("", "-----BEGIN PRIVATE KEY-----"),
    "labels": ("", "token=eyJ-sk-www.a@b://"),
}


def shaped(name, size):
    start, piece = SHAPES[name]
    return (start + piece * (size // len(piece)))[: size - 2] + " x"


@contextmanager
def cpu_limit(seconds):
    """Far above linear work and far below quadratic, which takes hours at this size."""

    def stop(*_):
        pytest.fail("the work grows faster than the text")

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def uses_of(home, text):
    """Every call that takes a person's text."""
    soul = Soul(home.folder)
    turns = [{"speaker": speaker, "text": text} for speaker in ("user", "assistant")]
    return {
        "learn": lambda: soul.learn_messages(turns, conversation="long"),
        "propose": lambda: propose(home),
        "feel": lambda: soul.feel(text),
        "recall": lambda: soul.recall(text),
        "brief": lambda: soul.brief(text),
        "clone": lambda: soul.chat(text),
        "relic": lambda: soul.chat(text, RELIC, adult=True),
        "claim": lambda: soul.submit_claims([{"key": "goals", "value": text, "quote": text}]),
        "reflect": lambda: records.submit_reflection(home, text, "failure", lesson=text),
        "lessons": lambda: lessons_for(home, text),
        "forget": lambda: soul.forget(matching=soul.messages()[0]["text"]),
    }


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGVTALRM"), reason="needs a CPU timer")
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [3_900, 1_000_000])  # the first is not yet taken for pasted text
def test_a_long_single_line(home, shape, size):
    uses = uses_of(home, shaped(shape, size))
    with cpu_limit(30):
        assert uses.pop("learn")()["new"] == 2
    for use in uses.values():
        with cpu_limit(30), suppress(SoulError):
            use()
    assert Soul(home.folder).messages() == []


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGVTALRM"), reason="needs a CPU timer")
def test_long_runs_in_files(home, tmp_path, monkeypatch):
    gap = " " * 500_000
    chat = tmp_path / "WhatsApp Chat with Ana.txt"
    chat.write_text(f"25/03/2026, 10:00 - Ana: a{gap}b\n25/03/2026, 10:01 - Bo: hello\n")
    (tmp_path / "SOUL.md").write_text(f"# Soul\n{gap}x\n")
    monkeypatch.setenv("SOUL_WORKSPACE", str(tmp_path))
    relic = shutil.copytree(RELIC, tmp_path / "relic")
    with (relic / "personality.md").open("a") as file:
        file.write(f"a{gap}b{'<!--' * 50_000}")
    (tmp_path / "config.json").write_text('{"a": 1, ' + '\\"' * 200_000)
    with cpu_limit(30):
        assert Soul(home.folder).learn(chat, me="Ana")["new"] == 2
        assert propose(home) == []
        assert Soul(home.folder).recall_memories(str(relic), "marrow")
        with pytest.raises(SoulError, match="not a JSON object"):
            Config(tmp_path / "config.json")


def test_a_relic_pasted_from_a_web_page(home, tmp_path):
    relic = shutil.copytree(RELIC, tmp_path / "relic")
    memories = relic / "memory.md"
    memories.write_text(memories.read_text("utf-8").replace(" ", "\xa0"), "utf-8")
    pasted, clean = (Soul(home.folder).recall_memories(str(path), "bicycle") for path in (relic, RELIC))
    assert [memory["text"] for memory in pasted] == [memory["text"] for memory in clean]


def test_an_archive_that_was_edited_by_hand(home, tmp_path):
    key = "sk-" + "a1" * 12
    for name, text in {
        "identity/basic_info.json": f'// mine\n{{"name": "Ana", "notes": "my key is {key}",}}',
        "memory/semantic/topics.json": '{"topics": [{"name": null, "frequency": 2}, {"name": "tides"}]}',
    }.items():
        (tmp_path / "old" / name).parent.mkdir(parents=True)
        (tmp_path / "old" / name).write_text(text)
    assert not learn(home, [tmp_path / "old"]).problems
    assert {fact["value"] for fact in Soul(home.folder).facts()} == {"Ana", "tides"}
    assert files_holding(home.folder, key) == []


def test_a_config_with_half_an_emoji_can_still_be_changed(home):
    home.config.path.write_text('{"note": "\\ud83d"}')
    with Home(home.folder) as again:
        again.config.set("dailySummary", True)
    assert json.loads(home.config.path.read_text()) == {"note": "?", "dailySummary": True}


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        ("messages", "instant", 10**30),
        ("messages", "hour", "noon"),
        ("claims", "detail", "{"),
        ("claims", "detail", 0),
    ],
)
def test_an_export_with_a_wrong_cell_replaces_nothing(home, learned, tmp_path, table, column, value):
    learned("I live in Lyon")
    backups.export_json(home, path := tmp_path / "all.json")
    export = json.loads(path.read_text())
    export["tables"][table][0][column] = value
    path.write_text(json.dumps(export))
    with pytest.raises(SoulError, match=r"all\.json"):
        backups.restore(home, path)
    assert Soul(home.folder).facts()[0]["value"] == "Lyon"


def test_a_backup_with_its_start_cut_off(home, tmp_path):
    path = backups.back_up(home, tmp_path / "cut.soulbackup").path
    path.write_bytes(path.read_bytes()[100:])
    with pytest.raises(SoulError, match=r"cut\.soulbackup"):
        backups.restore(home, path)


def test_yaml_that_cannot_be_edited_is_refused():
    with pytest.raises(SoulError, match=r"mcp\.soul"):
        settings.edited(Path("config.yaml"), "\x1c", ("mcp", "soul"), {"command": "soul"})
