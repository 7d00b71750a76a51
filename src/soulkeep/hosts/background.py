"""Starting `soul daily` from inside a host, without making the conversation wait. Hooks import this."""

import json
import os
import sys
import time

_LAST_RUN = "daily.last"  # a file, as a hook must not need the passphrase to know
_DETACHED_PROCESS = 0x8


def note_run(home: str) -> None:
    with open(os.path.join(home, _LAST_RUN), "w", encoding="utf-8") as file:
        file.write(_today())


def catch_up_if_missed(home: str) -> None:
    """Only for someone who installed: nobody else has asked for unattended runs."""
    if os.path.exists(os.path.join(home, "installs.json")) and _read(home, _LAST_RUN) < _today():
        note_run(home)  # so that the next hook does not start another meanwhile
        _start_daily()


def after_a_conversation(home: str) -> None:
    try:
        is_wanted = json.loads(_read(home, "config.json") or "{}").get("auto_extract")
    except ValueError:  # a hand-edited file, which the job itself can read
        is_wanted = True
    if is_wanted:
        _start_daily()


def _today() -> str:
    return os.environ.get("SOUL_NOW", "")[:10] or time.strftime("%Y-%m-%d")


def _read(home: str, name: str) -> str:
    try:
        with open(os.path.join(home, name), encoding="utf-8-sig") as file:
            return file.read()
    except FileNotFoundError:
        return ""


def _start_daily() -> None:
    import subprocess

    subprocess.Popen(
        [sys.executable, "-P", "-m", "soulkeep", "daily", "--background"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_DETACHED_PROCESS if os.name == "nt" else 0,
    )
