"""KakaoTalk: text from Windows, Android and iOS, and CSV from the Mac."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from soulkeep.sources import Chat, Dropped, Message, Record, Source
from soulkeep.sources.cleaning import clean, notice, pattern
from soulkeep.sources.generic.fields import has_field
from soulkeep.sources.lines import blocks
from soulkeep.sources.tables import Table, find_table
from soulkeep.sources.times import Calendar, clock_pattern, read_date, stamped

TITLE = "KakaoTalk"
PRIORITY = 29

_RULED_DAY = re.compile(r"-{3,} ?([^-].{5,40}?) ?-{3,}\s*")
_OPENING_LINES = 12


class _Line(NamedTuple):
    """A line that opens a message, a day or a notice."""

    day: str = ""
    clock: str = ""
    name: str = ""
    text: str = ""


def recognises(source: Source) -> bool:
    if _table(source):
        return True
    lines = [line for line in source.head_lines if line.strip()]
    opening = [found for found in map(_opening, lines[:_OPENING_LINES]) if found]
    has_message = any(found and found.name for found in map(_opening, lines))
    return (
        has_message
        and any(found.day for found in opening)
        and not source.head.lstrip().startswith(("{", "[{"))
    )


def read(source: Source) -> Iterator[Record]:
    titled = pattern("kakaotalk", "title").fullmatch(source.head.lstrip().partition("\n")[0].strip())
    chat = Chat(title=titled[1] or titled[2] if titled else source.stem)
    if table := _table(source):
        calendar = table.calendar(source, "date")
        for row in table.named_rows(source):
            yield stamped(source, _record(chat, row["user"].strip(), row["message"]), row["date"], calendar)
        return
    # Lines in the other layout were pasted into a message.
    first = next(found for found in map(_opening, source.head_lines) if found and found.name)
    opening = _on_a_phone if first.day else _on_the_desktop
    days = (read_date(found.day) for found in map(opening, source.lines()) if found)
    calendar, day = Calendar(source, lambda: days), ""
    for _, found, more in blocks(source.lines(), opening):
        day = found.day or day
        if found.name:
            text = "\n".join([found.text, *more]).rstrip()
            record = _record(chat, found.name, pattern("kakaotalk", "next_day").sub("", text))
            yield stamped(source, record, f"{day} {found.clock}", calendar)
        elif found.text:
            yield Dropped("system")


def _record(chat: Chat, name: str, text: str) -> Record:
    reason = notice("kakaotalk", clean(text)) if name else "system"
    if reason or pattern("kakaotalk", "notice").fullmatch(text):
        return Dropped(reason or "system")
    return Message(chat, name, text, mine=bool(pattern("kakaotalk", "me").fullmatch(name)) or None)


def _opening(line: str) -> _Line | None:
    return _on_a_phone(line) or _on_the_desktop(line)


def _on_the_desktop(line: str) -> _Line | None:
    if found := re.fullmatch(rf"\[(.{{1,80}}?)\] \[({clock_pattern()})\](?: (.*))?", line):
        return _Line("", found[2], found[1], found[3] or "")
    found = _RULED_DAY.fullmatch(line)
    return _Line(found[1]) if found and read_date(found[1]) else _notice(line)


def _on_a_phone(line: str) -> _Line | None:
    stamp = rf"([^:]{{6,30}}?),? (?:at )?({clock_pattern()})"
    found = re.fullmatch(rf"{stamp}(?:, (.{{1,80}}?) :(?: |$)(.*)|[,:] (.*)|\s*)", line)
    if found and read_date(found[1]):
        return _Line(found[1], found[2], found[3] or "", found[4] or found[5] or "")
    return _notice(line)


def _notice(line: str) -> _Line | None:
    return _Line(text=line) if pattern("kakaotalk", "notice").fullmatch(line) else None


def _table(source: Source) -> Table | None:
    return find_table(
        source,
        lambda names: set(names) >= {"date", "user", "message"} and not has_field(names, "speaker", source),
    )
