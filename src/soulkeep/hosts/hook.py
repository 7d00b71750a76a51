"""What a host runs as a conversation starts, before a tool call, and as it ends.

    python -P -m soulkeep.hosts.hook MOMENT HOST [HOME]

The host waits for it, so it imports next to nothing, and any error of ours lets the host go on.
"""

import json
import os
import sys
import time

from soulkeep.forge.rules.files import CHECKS_FILE, GREETINGS_FILE, STOPS_FILE

TYPE_CHECKING = False  # `typing` takes longer to import than the rest takes to run
if TYPE_CHECKING:
    from typing import Any

_DEPENDS_ON = ("soul.db", "soul.db-wal", "config.json", "installs.json")


def run(moment: str, host: str, home: str | None, event: dict[str, object]) -> str:
    """What to print."""
    if home:
        os.environ["SOUL_HOME"] = home
    home = os.path.expanduser(
        os.environ.get("SOUL_HOME") or os.path.join("~", ".skills_data", "soul-archive")
    )
    cwd = str(event.get("cwd") or os.getcwd())
    if moment == "tool":
        return _before_a_tool(host, home, cwd, event)
    from soulkeep.hosts import background

    if moment == "end":
        background.after_a_conversation(home)
        return ""
    extra = event.get("extra")
    # A conversation that is resumed still has what it started with.
    if event.get("source") == "resume" or (isinstance(extra, dict) and extra.get("is_first_turn") is False):
        return ""
    text = _greeting(host, home, cwd)
    background.catch_up_if_missed(home)
    return text


def state_of(home: str, files: list[str]) -> list[list[int]]:
    """It changes whenever what a greeting was made from does."""
    paths = [*(os.path.join(home, name) for name in _DEPENDS_ON), *files]
    return [
        [(found := os.stat(path)).st_mtime_ns, found.st_size] if os.path.exists(path) else []
        for path in paths
    ]


def _greeting(host: str, home: str, cwd: str) -> str:
    for saved in saved_list(home, GREETINGS_FILE):
        is_here = (saved["host"], saved["cwd"]) == (host, cwd) and "output" in saved
        if is_here and saved["state"] == state_of(home, saved["files"]):
            return str(saved["output"])
    from soulkeep.hosts.session_start import greet

    return greet(host, cwd)


def _before_a_tool(host: str, home: str, cwd: str, event: dict[str, object]) -> str:
    from soulkeep.forge.rules import checks

    tool, given = str(event.get("tool_name")), event.get("tool_input")
    for rule in saved_list(home, CHECKS_FILE):
        arguments = given if isinstance(given, dict) else {"command": given}
        if what := checks.broken(rule["checks"], rule["project"], tool, arguments, cwd):
            try:
                with open(os.path.join(home, STOPS_FILE), "a", encoding="utf-8") as log:
                    log.write(f"{rule['id']} {time.strftime('%Y-%m-%dT%H:%M:%S+00:00', time.gmtime())}\n")
            except OSError:
                pass  # the count is lost, and the call is still stopped
            reason = (
                f"Stopped by the user's rule {rule['id']}, which rules out {what}. {rule['text'] or ''}\n"
                "Keep to the rule. If it cannot be kept here, tell the user, and do not work round it."
            )
            from soulkeep.hosts import known

            return json.dumps(known.get(host).refusal(reason))
    return ""


def saved_list(home: str, name: str) -> "list[dict[str, Any]]":
    """The entries of a JSON file in the home. There are none if it cannot be read."""
    try:
        with open(os.path.join(home, name), "rb") as file:
            return list(json.load(file))
    except (OSError, ValueError):
        return []


def main() -> None:
    try:
        moment, host, *home = sys.argv[1:]
        given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
        if text := run(moment, host, next(iter(home), None), json.loads(given.strip() or "{}")):
            sys.stdout.buffer.write(text.encode(errors="replace") + b"\n")
    except Exception as error:
        print(f"soulkeep: {error!r}", file=sys.stderr)


if __name__ == "__main__":
    main()
