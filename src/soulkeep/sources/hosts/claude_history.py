"""Claude Code's `history.jsonl`: the prompts alone, kept after their transcripts are deleted."""

from collections.abc import Iterator

from soulkeep.sources import USER, Chat, Message, Problem, Record, Source
from soulkeep.sources.cleaning import pattern
from soulkeep.sources.hosts import logs
from soulkeep.sources.jsonstream import string
from soulkeep.sources.records import UNNAMED_SESSION
from soulkeep.sources.times import machine_time

TITLE = "Claude Code's prompt history"
PRIORITY = 14
COPY_OF = ("claude-code", "specstory")
IN_HOST_FOLDER = "history.jsonl"


def recognises(source: Source) -> bool:
    return source.has_keys("display", "timestamp") and (
        source.has_keys("pastedContents") or source.has_keys("project")
    )


def read(source: Source) -> Iterator[Record]:
    chats: dict[str, Chat] = {}
    for row in logs.events(source):
        if isinstance(row, Problem):
            yield row
            continue
        project = string(row.get("project"))
        key = string(row.get("sessionId")) or f"{UNNAMED_SESSION}{project}"
        chat = chats.setdefault(key, Chat(key, "Claude Code", "agent", project=project or None))
        text = pattern("claude_history", "placeholder").sub("", string(row.get("display")))
        time = machine_time(row.get("timestamp"))
        yield logs.prompt("claude_history", Message(chat, USER, text, time, mine=True))
