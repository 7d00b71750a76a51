"""The programs that a shell command runs, and the files that it writes. Hooks import this."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""(?P<skipped>[ \t\r]+ | \\\r?\n | \#[^\n]*)
      | <<(?!<)-?[ \t]*\\?["']?(?P<heredoc>[\w.-]+)["']?
      | (?P<redirect>\d*>&[\d-]+ | (?:\d*|&)(?:>>?\|?) | <<< | \d*<(?!\())
      | (?P<operator>[;&|()\n`] | \$\( | [<>]\()
      | (?P<word>(?:'[^']*' | "(?:\\.|[^"\\])*" | \\. | \$(?!\() | [^\s;&|()<>`'"\\$])+)
      | .""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:\\.|[^"\\])*)"|\\([^\w.]|(?<=^\\).)""", re.DOTALL)
_SUBSTITUTION = re.compile(r"(?<!\\)(?:\$\((.*)\)|`([^`]*)`)", re.DOTALL)
_KEYWORDS = frozenset(["if", "then", "else", "elif", "do", "while", "until", "!", "{", "}"])
_SHELLS = frozenset(["sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"])
_WRITERS = ("tee", "rm", "mv", "truncate", "set-content", "add-content", "out-file", "remove-item")
# Programs that run another, each with those of its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -C -D",
    "doas": "-u",
    "env": "-u -C",
    "nice": "-n",
    "timeout": "-s -k",
    "xargs": "-I -n -P -L -d -a",
    "watch": "-n",
    **dict.fromkeys(["time", "nohup", "exec", "command", "builtin", "setsid", "stdbuf", "corepack"], ""),
}
_DEEPEST = 5


class Command:
    def __init__(self, words: list[str], written: list[str]) -> None:
        self.program = program_name(words[0]) if words else ""
        self.arguments = words[1:]
        self.redirected = written

    @property
    def written(self) -> list[str]:
        """The files that it changes, as far as its words show."""
        files = [word for word in self.arguments if not word.startswith("-")]
        is_in_place = any(re.match(r"-[a-z]*i|--in-place", word) for word in self.arguments)
        if self.program in _WRITERS:
            return [*self.redirected, *files]
        if self.program in ("sed", "perl") and is_in_place:
            return [*self.redirected, *files[1:]]
        return [*self.redirected, *(files[-1:] if self.program == "cp" else [])]


def program_name(word: str) -> str:
    return re.sub(r"\.(?:exe|cmd|bat|ps1)$", "", re.split(r"[/\\]", word)[-1].lower())


def commands(line: str, depth: int = 0) -> Iterator[Command]:
    words, written, heredocs = list[str](), list[str](), list[str]()
    redirect, position = "", 0
    while position < len(line) and (token := _TOKEN.match(line, position)):
        position = token.end()
        if token["heredoc"]:
            heredocs.append(token["heredoc"])
        elif token["redirect"]:
            redirect = "" if ">&" in token[0] else token[0]
        elif token["word"]:
            for _, double_quoted, _ in _QUOTED.findall(token[0]) if depth < _DEEPEST else ():
                for inner in _SUBSTITUTION.findall(double_quoted):
                    yield from commands("".join(inner), depth + 1)
            word = _QUOTED.sub(lambda found: "".join(filter(None, found.groups())), token[0])
            (written if ">" in redirect else [] if redirect else words).append(word)
            redirect = ""
        elif token["operator"]:
            yield from _unwrapped(words, written, depth)
            words, written = [], []
            while heredocs and token[0] == "\n":  # a here-document is text, and not commands
                end = re.compile(rf"^[ \t]*{re.escape(heredocs.pop(0))}\r?$", re.MULTILINE).search(
                    line, position
                )
                position = end.end() if end else len(line)
    yield from _unwrapped(words, written, depth)


def _unwrapped(words: list[str], written: list[str], depth: int) -> Iterator[Command]:
    """The command, and any that it is told to run."""
    while words and (words[0] in _KEYWORDS or re.match(r"\w+=", words[0])):
        words = words[1:]
    command = Command(words, written)
    yield command
    program, rest = command.program, command.arguments
    if depth >= _DEEPEST or not rest:
        return
    if program in _WRAPPERS and not (program == "command" and rest[0] in ("-v", "-V")):
        while rest and re.match(r"-|[\d.]+[smh]?$", rest[0]):
            rest = rest[1 + (rest[0] in _WRAPPERS[program].split()) :]
        yield from _unwrapped(rest, [], depth + 1)
    elif program == "eval":
        yield from commands(" ".join(rest), depth + 1)
    elif re.fullmatch(r"py(?:thon[\d.]*)?", program) and rest[0] == "-m":
        yield from _unwrapped(rest[1:], [], depth + 1)
    else:
        for place, word in enumerate(rest, 1):
            if program in _SHELLS and re.fullmatch(r"-[a-z]*c|/c|-command", word.lower()):
                yield from commands(" ".join(rest[place:]), depth + 1)
            elif program == "find" and word in ("-exec", "-execdir"):
                yield from _unwrapped(rest[place:], [], depth + 1)
