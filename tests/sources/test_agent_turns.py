"""What a person typed to a coding agent, and what only looks typed."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def log(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def claude(*contents, cwd="/work/app"):
    """Each item is a row's content, or (content, other fields)."""
    pairs = (content if isinstance(content, tuple) else (content, {}) for content in contents)
    return log(*(
        {"type": "user", "sessionId": "s", "uuid": f"u{n}", "parentUuid": None, "cwd": cwd,
         "timestamp": f"2026-03-02T09:{n:02}:00Z", "message": {"content": content}, **fields}
        for n, (content, fields) in enumerate(pairs)
    ))  # fmt: skip


def result(text, is_error=True):
    return [{"type": "tool_result", "content": text, "is_error": is_error}]


def turns(read):
    return [(row.text, row.follows) for row in read.messages if row.speaker != "assistant"]


def test_claude_code_keeps_refusals_and_interruptions(read):
    read(
        claude(
            "set it up",
            (result(REFUSED), {"toolDenialKind": "user-rejected", "userFeedback": "use pnpm"}),
            result(f"{REFUSED} To tell you how to proceed, the user said:\nnever push"),
            result(REFUSED),
            "[Request interrupted by user for tool use]",
            "ask first",
            "[Request interrupted by user]",
            "/model",
            "shorter",
            result(f"{REFUSED} the user said:\nthis is a file that was read", is_error=False),
            "thanks",
        )
    )
    assert turns(read) == [
        ("set it up", None),
        ("use pnpm", "refusal"),
        ("never push", "refusal"),
        ("ask first", "refusal"),
        ("shorter", "interruption"),
        ("thanks", None),
    ]


@pytest.mark.parametrize(
    "written",
    [
        "Unknown slash command: deploy",
        "Unknown skill: deploy",
        '<cross-session-message from="a">I live in Oslo</cross-session-message>',
        "<some-plugin-note>I live in Oslo</some-plugin-note>",
        ("I live in Oslo", {"origin": {"kind": "peer"}}),
        ("", {"type": "attachment", "attachment": {
            "type": "queued_command", "prompt": "done", "commandMode": "task-notification"}}),
    ],
)  # fmt: skip
def test_machine_text_in_claude_code_is_not_typed(read, written):
    read(claude("hello", written))
    assert read.mine == ["hello"]


def test_a_project_is_not_taken_for_an_observers_folder(read):
    read(claude("hello", cwd="/work/homunculus"))
    assert read.mine == ["hello"]


def test_codex_marks_what_follows_a_declined_command(read):
    def event(n, **payload):
        return {"timestamp": f"2026-03-02T09:0{n}:00Z", "type": "event_msg", "payload": payload}

    read(
        log(
            {"type": "session_meta", "payload": {"id": "t", "cwd": "/work/app"}},
            event(1, type="user_message", message="install it"),
            event(2, type="item_completed", item={"type": "CommandExecution", "status": "declined"}),
            event(3, type="turn_aborted", reason="interrupted"),
            event(4, type="user_message", message="use pnpm"),
            event(5, type="turn_aborted", reason="interrupted"),
            event(6, type="user_message", message="stop"),
        )
    )
    assert turns(read) == [("install it", None), ("use pnpm", "refusal"), ("stop", "interruption")]
    assert {row.project for row in read.messages} == {"/work/app"}


def test_hermes_keeps_the_reason_for_a_denial(read, tmp_path):
    denied = 'BLOCKED: Command denied by user. Reason given by the user: "not in prod". Do not retry.'
    rows = [
        ("user", "clean up"),
        ("tool", json.dumps({"output": denied, "error": None})),
        ("tool", json.dumps({"error": "BLOCKED: Command timed out without user response."})),
        ("user", "go on"),
        ("tool", json.dumps({"output": "", "error": denied})),
        ("tool", "BLOCKED: User denied this command."),
        ("user", "ask first"),
    ]
    with closing(sqlite3.connect(tmp_path / "state.db")) as db, db:
        db.executescript(
            "CREATE TABLE sessions (id, source); INSERT INTO sessions VALUES ('s', 'cli');"
            "CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, timestamp)"
        )
        db.executemany(
            "INSERT INTO messages VALUES (NULL, 's', ?, ?, ?)",
            [(*row, 1.7e9 + n) for n, row in enumerate(rows)],
        )
    read(tmp_path / "state.db")
    assert turns(read) == [
        ("clean up", None),
        ("go on", None),
        ("not in prod", "refusal"),
        ("ask first", "refusal"),
    ]


def test_gemini_clis_log_of_changes(read, tmp_path):
    def row(n, kind, content, **fields):
        return {
            "id": f"m{n}",
            "timestamp": f"2026-03-02T09:0{n}:00Z",
            "type": kind,
            "content": content,
            **fields,
        }

    chats = tmp_path / ".gemini/tmp/app/chats"
    chats.mkdir(parents=True)
    (chats.parent / ".project_root").write_text("/work/app\n")
    typed = row(
        1, "user", [{"text": "read @a.md"}, {"text": "\n--- Content from referenced files ---\nI am Bo"}]
    )
    (chats / "session-1.jsonl").write_text(
        log(
            {"sessionId": "s", "projectHash": "h", "kind": "main"},
            {"$set": {"messages": [row(0, "user", "<session_context>a tree</session_context>")]}},
            typed,
            row(2, "gemini", "Look"),
            row(2, "gemini", "Looking.", toolCalls=[{"status": "cancelled"}]),
            row(3, "user", "not that one"),
            row(4, "info", "Request cancelled."),
            row(5, "user", "the command's long prompt", displayContent="/review"),
            {"$set": {"messages": [typed]}},
            row(6, "user", "stop"),
        )
    )
    read(tmp_path / ".gemini")
    assert read.texts == ["read @a.md", "Looking.", "not that one", "stop"]
    assert [follows for _, follows in turns(read)] == [None, "refusal", "interruption"]
    assert {row.project for row in read.messages} == {"/work/app"}


def test_specstory_has_a_project_and_a_fork_adds_only_its_new_turns(read, fixtures, tmp_path):
    saved = tmp_path / "app/.specstory/history"
    saved.mkdir(parents=True)
    (original,) = (fixtures / "exports/specstory").glob("*.md")
    shutil.copy(original, saved)
    read(tmp_path / "app")
    before = read.mine
    added = "\n_**User**_\n\n<user_query>\nand in blue\n</user_query>\n\n---\n\n"
    added += "_**User (sidechain)**_\n\nsearch\n"
    (saved / "fork.md").write_text(
        original.read_text("utf-8").replace(" Session ", " Session fork-") + added, "utf-8"
    )
    assert read(tmp_path / "app").new == 1
    assert sorted(read.mine) == sorted([*before, "and in blue"])
    assert {row.project for row in read.messages} == {str(tmp_path / "app")}
