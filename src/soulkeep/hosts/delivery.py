"""Sending a text to the person through their own command."""

import subprocess

from soulkeep.errors import SoulError
from soulkeep.printable import one_line

PLACEHOLDER = "{text}"
_SECONDS = 120


def deliver(command: list[str], text: str) -> None:
    """No shell is involved. The text takes the place of `{text}`, or else goes to standard input."""
    # A leading space keeps a text that starts with a dash from passing for an option.
    arguments = [part.replace(PLACEHOLDER, f" {text}" if text.startswith("-") else text) for part in command]
    given = "" if any(PLACEHOLDER in part for part in command) else text + "\n"
    try:
        done = subprocess.run(
            arguments, input=given.encode(), capture_output=True, timeout=_SECONDS, check=False
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise SoulError("hosts.not_delivered", program=command[0], reason=type(error).__name__) from None
    if done.returncode:
        reason = one_line(done.stderr.decode(errors="replace"), 200) or done.returncode
        raise SoulError("hosts.not_delivered", program=command[0], reason=reason)
