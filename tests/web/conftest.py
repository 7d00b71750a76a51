import json
import shutil
import signal
import subprocess
import sys

import pytest

from soulkeep import Soul
from soulkeep.api.demo import make_demo

GRANDMOTHER = [
    ("Nana Rose", "Good morning pet, have you eaten?"),
    ("Maya", "hi nana! yes. I work as a nurse now, I live in Leeds"),
    ("Nana Rose", "I remember when we went to Whitby in 1998 and you dropped your ice cream in the harbour"),
    ("Maya", "haha I cried for an hour"),
    ("Nana Rose", "I grew up in Cork, pet. We kept bees behind the chapel"),
    ("Maya", "the lighthouse key is under the blue flowerpot"),
    ("Nana Rose", "Mind how you go, pet"),
]


@pytest.fixture
def whatsapp(tmp_path):
    """Writes an export whose dates could be read either way."""

    def write(rows=GRANDMOTHER, name="WhatsApp Chat with Nana Rose.txt"):
        lines = (f"03/04/2024, 10:{minute:02} - {who}: {text}\n" for minute, (who, text) in enumerate(rows))
        (tmp_path / name).write_text("".join(lines), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def demo_in(tmp_path_factory, monkeypatch):
    """Gives a fresh copy of the demo's home in a language, which commands then use. Each is learned once."""

    def copied(language):
        # Proposals name their files by path, so every copy goes where the first one was made.
        folder, kept = (tmp_path_factory.getbasetemp() / f"{name}-{language}" for name in ("demo", "learned"))
        shutil.rmtree(folder, ignore_errors=True)
        if kept.exists():
            shutil.copytree(kept, folder)
        else:
            Soul(make_demo(folder, language)[0]).forge.propose()
            shutil.copytree(folder, kept)
        monkeypatch.setenv("SOUL_HOME", str(folder / "home"))
        return Soul()

    return copied


@pytest.fixture
def noor(demo_in):
    return demo_in("en")


@pytest.fixture
def launch():
    """Starts the real command, and gives the address that it prints."""
    running = []

    def start(*arguments):
        command = [sys.executable, "-m", "soulkeep", *map(str, arguments or ["ui"]), "--no-browser", "--json"]
        running.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        return json.loads(running[-1].stdout.readline() or pytest.fail(running[-1].stderr.read()))["url"]

    yield start
    for process in running:
        process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=20)[1]


@pytest.fixture
def visit(open_page):
    """Like `open_page`, and any error in the console fails the test."""
    errors = []

    def note(message):
        if message.type == "error":
            errors.append(message.text)

    def opened(url, **options):
        page = open_page(url, **options)
        page.on("console", note)
        for message in page.console_messages():
            note(message)
        return page

    yield opened
    assert errors == []
