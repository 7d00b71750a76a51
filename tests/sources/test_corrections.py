"""Learning a file again puts right what an older reader made of it, and copies never double a transcript."""

import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from soulkeep.intake import file_log
from soulkeep.sources import Chat, Dropped, Message, registry
from soulkeep.sources.generic import jsonl
from soulkeep.store.markers import Markers


@pytest.fixture
def older(read, monkeypatch):
    """Learn a path with only these readers, as an older version would have."""

    def learn(path, readers, **options):
        with monkeypatch.context() as patch:
            patch.setattr(file_log, "READERS_VERSION", 0)
            patch.setattr(
                registry.Registry,
                "recognise",
                lambda _, source: None if source.stem in ("users", "channels") else next(iter(readers)),
            )
            for name, reader in readers.items():
                if reader:
                    patch.setitem(registry.installed().readers, name, reader)
            assert read(path, **options).new

    return learn


def case(fixtures, name):
    folder = fixtures / "exports" / name
    expected = json.loads((folder / "expected.json").read_bytes())
    (file,) = (file for file in folder.iterdir() if file.name != "expected.json")
    rows = [(row["speaker"], row["time"], row["text"]) for row in expected["messages"]]
    return file, expected.get("me") or (), rows


def believing(name):
    """A reader that takes for typed whatever the real one drops or cuts."""
    real = registry.installed().readers[name]

    def records(source):
        for record in real.read(source):
            message = record.message if isinstance(record, Dropped) else record
            if isinstance(message, Message):
                yield replace(message, text=message.uncut or message.text, uncut=None, follows=None)

    return SimpleNamespace(TITLE=real.TITLE, PRIORITY=real.PRIORITY, read=records)


@pytest.mark.parametrize(
    ("name", "reader"),
    [
        ("weflow-json", "plain"),
        ("weflow-txt", "text"),
        ("weflow-txt", "wechat-text"),
        ("qq-exporter-json", "plain"),
        ("slack-export", "plain"),
        ("kakaotalk-windows", "text"),
    ],
)
def test_a_chat_that_was_stored_as_the_owners_is_replaced(read, older, fixtures, name, reader):
    file, me, rows = case(fixtures, name)
    older(file, {reader: None}, all_mine=True, me=(me, "'我'"))
    assert read.rows != rows
    outcome = read(file, me=me)
    assert read.rows == rows
    assert read.mine == [text for speaker, _, text in rows if speaker == me]
    assert "put right" in outcome.notes[0]


@pytest.mark.parametrize(
    ("name", "reader"),
    [
        ("claude-code-memory-observer", "claude-code"),
        ("claude-code-other-session", "claude-code"),
        ("codex-browser-context", "codex"),
        ("codex-heartbeat", "codex"),
        ("whatsapp-android-nl-placeholders", "whatsapp"),
    ],
)
def test_machine_text_that_was_stored_as_typed_goes(read, older, fixtures, name, reader):
    file, me, rows = case(fixtures, name)
    older(file, {reader: believing(reader)}, me=me)
    assert read.rows != rows
    read(file, me=me)
    assert read.rows == rows


def test_messages_that_lost_their_times_get_them(read, older, fixtures):
    file, me, rows = case(fixtures, "json-rows-lose-time-and-text")
    untimed = SimpleNamespace(
        TITLE="",
        read=lambda source: (replace(row, time=None) for row in jsonl.read(source) if type(row) is Message),
    )
    older(file, {"plain": untimed}, me=me)
    read(file, me=me)
    assert read.rows == rows


def test_a_name_cut_at_the_wrong_colon_is_mended(read, older, tmp_path):
    file = tmp_path / "chat.txt"
    file.write_text("14/03/2024, 10:00 - Ann:plan: tea\n14/03/2024, 10:01 - Bo: yes\n")
    real = registry.installed().readers["whatsapp"]
    rows = lambda source: (  # noqa: E731
        replace(row, speaker="Ann:plan", text="tea") if row.speaker == "Ann" else row
        for row in real.read(source)
    )
    older(file, {"whatsapp": SimpleNamespace(TITLE="", read=rows)}, me="Bo")
    read(file, me="Bo")
    assert [(speaker, text) for speaker, _, text in read.rows] == [("Ann", "plan: tea"), ("Bo", "yes")]


def test_another_file_of_the_same_name_is_left_alone(read, fixtures, tmp_path):
    file, me, rows = case(fixtures, "kakaotalk-windows")
    journal = tmp_path / file.name
    journal.write_text(
        f"Walked to the harbour and back before breakfast.\n{rows[0][2][:2]}\n", encoding="utf-8"
    )
    read(journal, all_mine=True)
    before = read.texts
    assert not read(file, me=me).notes
    assert set(before) < set(read.texts)


def test_a_file_with_some_times_missing_is_no_misreading(read, tmp_path):
    file = tmp_path / "chat.jsonl"
    rows = [
        {"speaker": "user", "text": "a long line with no time"},
        {"speaker": "user", "text": "hi", "time": 1e9},
    ]
    for count in (2, 3):
        file.write_text("".join(f"{json.dumps(row)}\n" for row in [*rows, {**rows[1], "time": 2e9}][:count]))
        outcome = read(file)
    assert (outcome.new, outcome.notes) == (1, [])


def test_a_reply_that_was_forgotten_with_its_quotation_stays_forgotten(read, home):
    reply = "好的，周六见[引用 二姨：周六来吃饭]"
    Markers(home.db)._add([reply.encode()])  # as format 8 marked it
    read(f"2025-03-15 10:00:00 '我'\n{reply}\n\n2025-03-15 10:01:00 '我'\n带上伞\n\n")
    assert read.texts == ["带上伞"]


def test_a_stored_message_gains_its_project_and_the_refusal_before_it(read, older, tmp_path):
    file = tmp_path / "s.jsonl"
    file.write_text(transcript("[Request interrupted by user]", "use pnpm"))
    real, bare = believing("claude-code").read, Chat("s", "", "agent")
    reader = SimpleNamespace(TITLE="", read=lambda source: (replace(row, chat=bare) for row in real(source)))
    older(file, {"claude-code": reader})
    assert read(file).new == 0
    assert [(row.project, row.follows) for row in read.messages] == [("/work/app", "interruption")]


def transcript(*prompts):
    return "".join(
        json.dumps(
            {"type": "user", "sessionId": "s", "uuid": f"u{n}", "cwd": "/work/app", "parentUuid": None,
             "timestamp": f"2026-03-02T09:{n:02}:01Z", "message": {"content": text}}
        ) + "\n"
        for n, text in enumerate(prompts)
    )  # fmt: skip


def history(*prompts, session="s", start=1772442000):
    return "".join(
        json.dumps(
            {"display": text, "pastedContents": {}, "timestamp": (start + 60 * n) * 1000,
             "project": "/work/app", **({"sessionId": session} if session else {})}
        ) + "\n"
        for n, text in enumerate(prompts)
    )  # fmt: skip


@pytest.mark.parametrize("session", ["s", None])
@pytest.mark.parametrize("history_first", [True, False])
def test_the_prompt_history_adds_only_what_no_transcript_holds(read, session, history_first):
    gone = history("from a deleted transcript", "/clear", "!ls", session=session and "old", start=1760000000)
    inputs = [
        transcript("fix this: Traceback", "yes", "yes"),
        gone + history("fix this: [Pasted text #1 +9 lines]", "yes", "yes", session=session),
    ]
    for given in reversed(inputs) if history_first else inputs:
        assert not read(given).failed
    assert read.mine == ["from a deleted transcript", "fix this: Traceback", "yes", "yes"]
    assert {row.project for row in read.messages} == {"/work/app"}


def test_the_history_doubles_nothing_after_its_transcript_is_deleted(read, tmp_path):
    home = tmp_path / ".claude"
    (home / "projects/app").mkdir(parents=True)
    (home / "projects/app/s.jsonl").write_text(transcript("one", "two"))
    (home / "history.jsonl").write_text(history("one", "two"))
    read(home)
    shutil.rmtree(home / "projects")
    (home / "history.jsonl").write_text(history("one", "two", "three"))
    assert read(home).new == 1
    assert read.mine == ["one", "two", "three"]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2)])
def test_specstory_the_history_and_the_transcript_give_each_prompt_once(read, order):
    saved = "<!-- Generated by SpecStory -->\n<!-- Claude Code Session s (2026-03-02 09:00Z) -->\n" + "".join(
        f"_**User (2026-03-02 09:0{n}:01Z)**_\n\n{text}\n\n---\n" for n, text in enumerate(("one", "two"))
    )
    for at in order:
        read((transcript("one", "two"), saved, history("one", "two"))[at])
    assert read.mine == ["one", "two"]
