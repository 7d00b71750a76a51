"""Whether a tool call breaks a check. Hooks import this, so it stays light.

A check is data: {"programs": ["npm", "git push --force"], "paths": [".env", "generated/"]}.
"""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from soulkeep.forge.rules import shell

_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE)
_EDITS = re.compile("edit|write|patch", re.IGNORECASE)


def is_within(folder: str | None, project: str | None) -> bool:
    """Whether a rule of `project` holds in `folder`. One with no project holds everywhere."""
    if not project or not folder:
        return not project
    inner, outer = (os.path.normcase(os.path.realpath(path)) for path in (folder, project))
    return inner == outer or inner.startswith(outer.rstrip(os.sep) + os.sep)


def broken(
    checks: dict[str, list[str]], project: str | None, tool: str, given: dict[str, object], cwd: str
) -> str | None:
    """The program or path of the check that the call breaks."""
    for folder, command, files in _actions(tool, given, cwd):
        for forbidden in checks.get("programs", ()) if command and is_within(folder, project) else ():
            if command and _runs(command, forbidden):
                return forbidden
        for file in (os.path.normpath(os.path.join(folder, os.path.expanduser(name))) for name in files):
            for pattern in checks.get("paths", ()) if is_within(file, project) else ():
                if _is_named(file, pattern):
                    return pattern
    return None


def _actions(
    tool: str, given: dict[str, object], cwd: str
) -> Iterator[tuple[str, shell.Command | None, list[str]]]:
    """Each command with the folder that it runs in, and the files that are written."""
    folder = os.path.join(cwd, str(given.get("workdir") or ""))
    if _EDITS.search(tool):
        named = [given.get(name) for name in ("file_path", "notebook_path", "path")]
        yield folder, None, [name for name in named if isinstance(name, str)]
    line = given.get("command") or given.get("cmd") or given.get("patch") or given.get("input") or ""
    if isinstance(line, list):
        import shlex

        line = shlex.join(map(str, line))
    yield folder, None, _PATCHED.findall(str(line))
    for command in () if _EDITS.search(tool) else shell.commands(str(line)):
        if command.program in ("cd", "pushd") and command.arguments:
            folder = os.path.join(folder, os.path.expanduser(command.arguments[-1]))
        yield folder, command, command.written


def _runs(command: shell.Command, forbidden: str) -> bool:
    """`pip` covers `pip3`. A subcommand must be the call's first word, and an option may stand anywhere."""
    program, *wanted = forbidden.split()
    if not re.fullmatch(rf"{re.escape(shell.program_name(program))}[\d.]*", command.program):
        return False
    arguments = command.arguments
    while arguments and arguments[0] in ("-C", "-c", "--prefix", "--cwd"):
        arguments = arguments[2:]
    words = [word for word in arguments if not word.startswith("-")]
    subcommand = [word for word in wanted if not word.startswith("-")]
    letters = "".join(word[1:] for word in arguments if re.fullmatch("-[A-Za-z]+", word))
    return (words[:1] == subcommand[:1] or not subcommand) and all(
        word in arguments or (re.fullmatch("-[A-Za-z]+", word) and set(word[1:]) <= set(letters))
        for word in wanted
    )


def _is_named(file: str, pattern: str) -> bool:
    """A pattern names a file or a folder, at any depth."""
    file, pattern = (
        os.path.normcase(name).replace("\\", "/") for name in (file, os.path.expanduser(pattern))
    )
    pattern = pattern.removeprefix("./").strip("/").removeprefix("**/")
    return any(fnmatchcase(f"/{file}", form) for form in (f"*/{pattern}", f"*/{pattern}/*"))
