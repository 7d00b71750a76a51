"""Text with no speakers, such as a journal, that the person says is all theirs."""

import re
from collections.abc import Iterator
from datetime import datetime

from soulkeep.sources import USER, Chat, Message, Record, Source
from soulkeep.sources.times import Calendar, date_in

TITLE = "Text"
PRIORITY = 90

_WRAPPED_LINE = range(55, 121)
_SENTENCE_END = tuple('.!?:…。！？："”’)）')
_TIMED = re.compile(r"(?:\W{0,2}\d.{0,30}|.{0,30}[(\[].{0,20}|\W{0,2})\d:\d\d.*\w")
_NOT_PROSE = re.compile(r'\s*(\{\s*["}\\]|\[\s*[\[\]{"]|\[[\d\s,.]*\]\s*$|<[!?a-zA-Z])')


def is_prose(source: Source) -> bool:
    return bool(source.head.strip()) and not _NOT_PROSE.match(source.head)


def looks_like_a_chat(source: Source) -> bool:
    """Many lines open with a time, as in an export from an app that no reader knows."""
    lines = [line for line in source.head_lines if line.strip()]
    return sum(bool(_TIMED.match(line)) for line in lines) * 4 >= max(len(lines), 5)


def recognises(source: Source) -> bool:
    return source.hints.all_mine and is_prose(source)


def read(source: Source) -> Iterator[Record]:
    chat = Chat(title=source.stem)
    calendar = Calendar(source, lambda: (date_in(_heading(line)) for line in source.lines()))
    time: datetime | None = None
    for entry in _entries(source):
        if heading := _heading(entry):
            time = calendar.moment(heading)
        else:
            yield Message(chat, USER, entry, time, mine=True)


def _heading(line: str) -> str:
    """A line that is only a date, which dates what follows."""
    text = line.strip("#*[]: \t") if len(line) < 50 else ""
    printed = date_in(text)
    return text if printed and (printed.dmy or printed.mdy) and re.search(r"\d{4}|/.*/", text) else ""


def _entries(source: Source) -> Iterator[str]:
    """One message a line, except that wrapped paragraphs and fenced code stay whole."""
    has_paragraphs = "\n\n" in source.head.strip()
    pending: list[str] = []
    fenced = False
    for line in source.lines():
        pending.append(line)
        fenced ^= line.lstrip().startswith("```")
        wrapped = has_paragraphs and len(line) in _WRAPPED_LINE and not line.rstrip().endswith(_SENTENCE_END)
        if not fenced and not wrapped:
            if entry := "\n".join(pending).strip():
                yield entry
            pending = []
    if pending:
        yield "\n".join(pending)
