"""Every test gets a scratch home, a fixed zone, and none of the hosts' variables."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pytest
from homes import run_here
from hypothesis import settings

from soulkeep.home import Home
from soulkeep.nlp.own_words import own_words

pytest_plugins = ["browser"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

FOREIGN_VARIABLES = (
    "SOUL_",
    "OPENCLAW_",
    "CLAUDE",
    "CODEX_",
    "GEMINI_",
    "HERMES_",
    "ANTHROPIC_",
    "XDG_",
    "LC_",
)
REAL_HOME = Path.home()


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    home = tmp_path / "user"
    home.mkdir()
    for name in list(os.environ):
        if name.startswith(FOREIGN_VARIABLES):
            monkeypatch.delenv(name)
    for name, value in {
        "HOME": home,
        "USERPROFILE": home,
        "SOUL_HOME": home / "soul",
        "SOUL_DEBUG": "1",
        "TZ": "UTC",
        "LANG": "C.UTF-8",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
    }.items():
        monkeypatch.setenv(name, str(value))
    return home


@pytest.fixture
def home(scratch_home):
    """The same home that the `soul` fixture uses."""
    with Home(scratch_home / "soul") as opened:
        yield opened


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_soul(*arguments, stdin="", env=None, expect=0, cwd=None):
    """Run the real command. `expect=None` takes any exit code; a None in `env` unsets that variable."""
    merged = {name: str(value) for name, value in {**os.environ, **(env or {})}.items() if value is not None}
    done = subprocess.run(
        [sys.executable, "-m", "soulkeep", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=merged,
        cwd=cwd,
        check=False,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return Ran(done.returncode, done.stdout, done.stderr)


@pytest.fixture
def soul():
    return run_soul


@pytest.fixture
def run():
    """The command in this process, for tests that run it many times."""
    return run_here


@pytest.fixture
def add(home):
    """Put one conversation straight into the store, unanalysed, and return its message numbers.

    A row is a text (the owner's), or (speaker, text), or (speaker, text, ISO time).
    """

    def add_conversation(*rows, conversation="chat", kind="agent", project=None):
        db, numbers = home.db, []
        with db.transaction():
            db.execute(
                "INSERT OR IGNORE INTO chats (source, key, kind, project) VALUES ('plain', ?, ?, ?)",
                (conversation, kind, project),
            )
            chat = db.value("SELECT id FROM chats WHERE source = 'plain' AND key = ?", (conversation,))
            db.execute("INSERT INTO conversations (chat_id, name) VALUES (?, ?)", (chat, conversation))
            sitting = db.connection.last_insert_rowid()
            for row in rows:
                speaker, text, time = (*(("user", row) if isinstance(row, str) else row), None)[:3]
                moment = datetime.fromisoformat(time) if time else None
                local = moment.astimezone(home.zone) if moment and moment.tzinfo else moment
                instant = moment and int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
                own = own_words(text)
                db.execute(
                    "INSERT INTO messages (fingerprint, conversation_id, speaker, mine, time, instant, day,"
                    " hour, text, own_text) VALUES (randomblob(16), ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (sitting, speaker, speaker == "user", time, instant, local and local.date().isoformat(),
                     local and local.hour, text, None if own == text else own),
                )  # fmt: skip
                numbers.append(db.connection.last_insert_rowid())
            db.execute(
                "UPDATE conversations SET (started, ended) ="
                " (SELECT min(instant), max(instant) FROM messages WHERE conversation_id = ?1) WHERE id = ?1",
                (sitting,),
            )
        return numbers

    return add_conversation


@pytest.fixture
def plain_file(tmp_path):
    """Write rows as plain input. A row is as for `add`, or a dict."""
    names = (tmp_path / f"chat-{number}.jsonl" for number in range(1000))

    def write(*rows, conversation="chat"):
        def record(row):
            if isinstance(row, dict):
                return {"speaker": "user", "conversation": conversation, **row}
            speaker, text, time = (*(("user", row) if isinstance(row, str) else row), None)[:3]
            return {"speaker": speaker, "text": text, "time": time, "conversation": conversation}

        path = next(names)
        path.write_text("".join(json.dumps(record(row)) + "\n" for row in rows), encoding="utf-8")
        return path

    return write


@pytest.fixture
def learned(home, plain_file):
    """Learn rows through the whole pipeline, in this process."""
    from soulkeep.api.learn import learn

    def learn_rows(*rows, conversation="chat", **options):
        path = plain_file(*rows, conversation=conversation)
        outcome = learn(home, [path], **options)
        assert not outcome.problems
        return path

    return learn_rows
