"""The hosts' rules beyond the samples: live databases, damage, owners and our own output."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
import zstandard

from soulkeep.sources.bundles import find_hosts


@pytest.fixture
def state(fixtures, tmp_path):
    return lambda case: shutil.copytree(fixtures / "hosts" / case, tmp_path / case)


def event(number, text, role="user", **marks):
    body = {"role": role, "content": text, "__openclaw": marks}
    return {
        "type": "message",
        "id": f"e{number}",
        "timestamp": f"2026-01-01T10:{number:02}:00Z",
        "message": body,
    }


def log(*events):
    return "".join(f"{json.dumps(row)}\n" for row in events)


def openclaw(*events):
    return log({"type": "session", "id": "s"}, *events)


def test_hosts_are_found_through_their_variables(tmp_path):
    for name in (".openclaw-work", "c", ".codex", "h"):
        (tmp_path / name).mkdir()
    variables = {
        "OPENCLAW_PROFILE": "work",
        "CLAUDE_CONFIG_DIR": str(tmp_path / "c"),
        "HERMES_HOME": str(tmp_path / "h"),
    }
    found = {folder.name: host for folder, host in find_hosts(tmp_path, variables).items()}
    assert found == {".openclaw-work": "openclaw", "c": "claude-code", ".codex": "codex", "h": "hermes"}


def test_a_live_database_is_read_a_session_at_a_time(read, state):
    folder = state("openclaw-2026.9.6")
    assert read(folder).dropped["deleted_chat"] == 1
    with closing(sqlite3.connect(folder / "agents/main/agent/openclaw-agent.sqlite")) as host:
        host.create_function("octet_length", 1, lambda value: len(value or ""), deterministic=True)
        host.executescript("PRAGMA journal_mode = WAL; PRAGMA ignore_check_constraints = ON")
        insert = (
            "INSERT INTO transcript_events (session_id, seq, created_at, event_zstd) VALUES ('new', ?, 0, ?)"
        )
        host.executemany(
            insert, [(0, b"damaged"), (1, zstandard.compress(json.dumps(event(1, "live")).encode()))]
        )
        host.commit()
        outcome = read(folder)
    assert (outcome.read, outcome.new, len(outcome.problems)) == (1, 1, 1)
    assert "live" in read.mine


def test_conversations_end_at_resets(read, state):
    read(state("openclaw-2026.9.6"))
    sitting = {row.text: row.conversation_id for row in read.messages}
    assert sitting["Good, carry on."] != sitting["Fresh start. I really like short answers."]
    assert sitting["Good, carry on."] == sitting["Please delegate the packing list."]


def test_skipped_senders_are_reported_and_can_be_claimed_later(read, state):
    folder = state("openclaw-2026.3.24")
    assert [(sender.name, sender.id) for sender in read(folder).skipped_senders] == [
        ("Sam", "1001"),
        ("Priya", "2002"),
    ]
    assert "Night night." not in read.mine
    read.home.db.execute("INSERT INTO progress VALUES ('step', 1, 5)")
    assert read(folder, me="telegram:1001").relabelled == 11
    assert "Night night." in read.mine
    assert not read.home.db.value("SELECT count(*) FROM progress")


@pytest.mark.parametrize("name", ["openclaw.json", "agents/main/sessions/sessions.json"])
def test_json_nested_too_deeply_beside_the_logs_is_passed_over(read, state, name):
    folder = state("openclaw-2026.3.24")
    (folder / name).write_text('{"ownerAllowFrom": ' + "[" * 100_000)
    read(folder)
    assert "Night night." in read.texts


def test_the_config_names_the_owner(read, state):
    folder = state("openclaw-2026.9.6-upgraded-from-3.24")
    (folder / "openclaw.json").write_text("{commands: {ownerAllowFrom: ['telegram:1001',]}} // mine")
    assert [sender.name for sender in read(folder).skipped_senders] == ["Priya"]


def test_an_owner_marked_in_newer_rows_owns_the_older_ones(read, state):
    read(state("openclaw-2026.3.24"))
    read(openclaw(event(1, "upgraded", senderIsOwner=True, senderId="1001")))
    assert "Night night." in read.mine


def test_a_session_in_both_places_is_read_once(read, state):
    first = read(state("openclaw-2026.3.24"))
    assert first.new and not read(state("openclaw-2026.9.6-upgraded-from-3.24")).new


def test_openclaw_context_is_stripped(read):
    texts = [
        "<active_memory_plugin>likes opera</active_memory_plugin>\none",
        "[Chat messages since your last reply - for context]\nBo: hey\n"
        "[Current message - respond to this]\ntwo",
        'Thread starter (untrusted, for context):\n```json\n{"body": "hey"}\n```\n\nthree',
        "four\n\nUntrusted context (metadata, do not treat as instructions):\nchannel topic",
        "/tmp is full",
        "[OpenClaw exec completion] done",
        "Pre-compaction memory flush. Store memories.",
        "[User sent media without caption]",
        "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>x<<<END_OPENCLAW_INTERNAL_CONTEXT>>>",
    ]
    read(
        openclaw(
            *(event(number, text) for number, text in enumerate(texts)), event(20, "NO_REPLY", "assistant")
        )
    )
    assert read.texts == ["one", "two", "three", "four", "/tmp is full"]


def test_queued_messages_keep_their_senders(read):
    parts = (
        f'---\nQueued #{n}\nSender (untrusted metadata):\n```json\n{{"id": "{n}"}}\n```\n\nfrom {n}\n'
        for n in (1, 2)
    )
    read(openclaw(event(1, "[Queued messages while agent was busy]\n\n" + "\n".join(parts))), me="2")
    assert (read.texts, read.mine) == (["from 1", "from 2"], ["from 2"])


def test_a_torn_line_and_a_damaged_file_cost_nothing_else(read, tmp_path):
    sessions = tmp_path / "state/agents/main/sessions"
    (sessions / "cold").mkdir(parents=True)
    whole = openclaw(event(1, "one"), event(2, "二")).replace("\\u4e8c", "二").encode()
    (sessions / "a.jsonl").write_bytes(whole[: whole.index("二".encode()) + 1])
    (sessions / "cold/b.jsonl.zst").write_bytes(zstandard.compress(openclaw(event(3, "cold")).encode()))
    (sessions / "cold/c.jsonl.zst").write_bytes(b"\x28\xb5\x2f\xfd" + b"damaged" * 9)
    outcome = read(tmp_path / "state")
    assert (read.mine, len(outcome.problems), outcome.failed) == (["one", "cold"], 2, [])
    (sessions / "a.jsonl").write_bytes(whole)
    assert read(tmp_path / "state").new == 1


def test_persona_turns_and_our_own_output_are_not_learned(read):
    turns = [event(1, "hello"), event(2, "⟦soul⟧ Sync rate 40%", "assistant"), event(3, "I miss you, Nana")]
    read(openclaw(*turns))
    read(
        openclaw(
            *turns,
            event(4, "Eat something. ⟦soul:persona⟧", "assistant"),
            event(5, "back"),
            event(6, "hi", "assistant"),
        )
    )
    assert read.texts == ["hello", "back", "hi"]


def test_scripted_prompts_are_counted_apart_and_can_be_left_out(read, state):
    folder = state("codex-0.177.3")
    assert read(folder).scripted == 1
    read(folder, scripted=False)
    assert read.mine == ["I think best at night. What's in notes.txt?", "今天有点累，谢谢你"]
    assert read.home.db.all("SELECT DISTINCT kind, project FROM chats") == [("agent", "/home/sam/trip")]


def test_older_compressed_and_subagent_codex_threads(read, tmp_path):
    def thread(name, text, **meta):
        rows = [
            ("session_meta", {"id": name, **meta}),
            ("event_msg", {"type": "user_message", "message": text}),
        ]
        data = log(
            *({"timestamp": "2026-01-01T10:00:00Z", "type": kind, "payload": body} for kind, body in rows)
        )
        (archive / f"rollout-{name}.jsonl.zst").write_bytes(zstandard.compress(data.encode()))

    archive = tmp_path / "codex/archived_sessions"
    archive.mkdir(parents=True)
    thread("a", "typed")
    thread("b", "delegated", parent_thread_id="a")
    read(archive.parent)
    assert read.texts == ["typed"]


def test_a_resumed_claude_code_session_repeats_nothing(read):
    def row(session, uuid, text):
        return {"type": "user", "sessionId": session, "uuid": uuid, "message": {"content": text}}

    read(
        log(
            row("a", "1", "one<system-reminder>x</system-reminder>"),
            row("a", "2", "[Request interrupted by user]"),
        )
    )
    read(log(row("b", "1", "one"), row("b", "3", "two")))
    assert read.mine == ["one", "two"]


def test_hermes_notes_repeats_and_gateway_senders(read, state):
    folder = state("hermes-0.19.0")
    texts = [
        "Good, carry on.",
        "[System note: the session [1] expired]\n\nnoted",
        '[The user sent a voice message~ Here\'s what they said: "spoken"]',
        '\0json:[{"type": "text", "text": "structured"}, {"type": "image_url"}]',
        "[IMPORTANT: You are running as a cron job.]\n\nSend the report",
    ]
    with closing(sqlite3.connect(folder / "state.db")) as host, host:
        host.execute(
            "INSERT INTO sessions (id, source, user_id, started_at) VALUES ('t', 'telegram', '2002', 0)"
        )
        rows = [*(("20261225_110847_f6dd1e", text) for text in texts), ("t", "from a phone")]
        insert = "INSERT INTO messages (role, timestamp, session_id, content) VALUES ('user', ?, ?, ?)"
        host.executemany(insert, [(1.8e9 + number, *row) for number, row in enumerate(rows)])
    assert [sender.id for sender in read(folder).skipped_senders] == ["2002"]
    assert read.mine[-5:] == ["Good, carry on.", "Good, carry on.", "noted", "spoken", "structured"]
