"""What a conversation starts with: the project's approved rules and a short brief.

A plain home keeps each greeting with the state that it was made from, so that a hook seldom opens the store.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from soulkeep.documents import document
from soulkeep.documents.instruction_files import loaded_by
from soulkeep.errors import SoulError
from soulkeep.files import write_atomically
from soulkeep.forge.rules.files import GREETINGS_FILE
from soulkeep.home import Home
from soulkeep.hosts import known, records
from soulkeep.hosts.brief import brief
from soulkeep.hosts.hook import saved_list, state_of
from soulkeep.nlp.segment import estimated_tokens
from soulkeep.store import integrity

_KEPT = 20
_REFLECTS = (
    "auto_reflect",
    "agent_self_improvement.enabled",
    "agent_self_improvement.auto_reflect_on_completion",
)


def greet(host: str, cwd: str) -> str:
    with Home(for_agent=True) as home:
        records.use_variables(home)
        return _renew(home, [(host, cwd)])[0]


def renew(home: Home) -> None:
    """Make the kept greetings again, as the last thing that a run does. It closes the store."""
    if places := [(saved["host"], saved["cwd"]) for saved in saved_list(str(home.folder), GREETINGS_FILE)]:
        with Home(home.folder, page_key=home.page_key, for_agent=True) as view:
            home.close()
            _renew(view, places)


def _renew(home: Home, places: list[tuple[str, str]]) -> list[str]:
    made: list[dict[str, Any]] = []
    version = integrity.data_version(home.db)
    for host, cwd in places:
        files = loaded_by(home, host, Path(cwd))
        # A file that appears can change which of the others the host reads.
        shadowing = (name for one in known.every() for name in one.shadowing)
        watched = [*map(str, files), *(str(Path(cwd, name)) for name in shadowing)]
        text = _text(home, cwd, files)
        output = known.get(host).greeting(text) if text else ""
        made.append({"host": host, "cwd": cwd, "files": watched, "output": output})
    # If another process wrote meanwhile, these may already be out of date.
    if home.page_key is None and version == integrity.data_version(home.db):
        home.close()
        fresh = [{**entry, "state": state_of(str(home.folder), list(entry["files"]))} for entry in made]
        earlier = saved_list(str(home.folder), GREETINGS_FILE)
        kept = [*fresh, *(saved for saved in earlier if (saved["host"], saved["cwd"]) not in places)][:_KEPT]
        with suppress(OSError):  # a hook may run where the home is read-only
            write_atomically(home.folder / GREETINGS_FILE, json.dumps(kept, ensure_ascii=False))
    return [entry["output"] for entry in made]


def _text(home: Home, cwd: str, files: list[Path]) -> str:
    """What a conversation starts with, less the rules that the host already reads in a file."""
    read = ""
    for file in files:
        with suppress(SoulError, OSError):
            read += document.read(file).body
    reminder = home.say("hosts.reflect_reminder") if all(home.config[name] for name in _REFLECTS) else ""
    found = brief(
        home,
        tokens=int(home.config["start_tokens"]) - estimated_tokens(reminder),
        project=cwd,
        already_given=read,
    )
    return "\n\n".join(filter(None, (found.text if found.items else "", reminder)))
