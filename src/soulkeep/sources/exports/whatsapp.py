"""WhatsApp's text export, from Android and iOS."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import PurePath
from typing import NamedTuple

from soulkeep.sources import Chat, Dropped, Message, Problem, Record, Source
from soulkeep.sources.cleaning import clean, dropped, pattern
from soulkeep.sources.lines import blocks, opening_lines
from soulkeep.sources.times import Calendar, clock_pattern, read_clock, read_date

TITLE = "WhatsApp"
PRIORITY = 34

_APP_MARK = "\u200e"  # iOS puts it before whatever the app wrote
_DATE = r"\d{1,4}(?P<separator>[./-])\s?\d\d?[./-]\s?\d{1,4}\.?"
_QUOTES = re.compile('["“”„«»「」]')
_SECONDS = re.compile(r"\d[:.]\d\d[:.]\d\d")
_TRANSCRIPT_STAMP = re.compile(
    r"\[\d{4}-\d\d-\d\d \d\d?:\d\d(?:\]|:\d\d\] [^:]*：)|\[[^\]]*\] (?i:assistant): "
)
_UNSPACED_NAME = re.compile(r"(\+[\d\s()-]+|[^\s:：]+(?: [^\s:：]+){0,3}(?<! \d)(?<! \d\d))(?:：|:(?!//))")
_NAME_SPACES = str.maketrans("\u00a0\u202f\u2011", "  -")


class _Style(NamedTuple):
    is_ios: bool
    has_brackets: bool
    has_seconds: bool
    separator: str
    year_at: tuple[bool, bool]
    has_comma: bool
    has_day_half: bool


class _Stamp(NamedTuple):
    style: _Style
    day: str
    clock: str
    rest: str


def recognises(source: Source) -> bool:
    style = _style(source)
    if style is None:
        return False
    stamps = list(_stamps(source.head_lines, style))
    if not style.is_ios:
        return True
    if _APP_MARK not in source.head and any(map(_TRANSCRIPT_STAMP.match, source.head_lines)):
        return False
    named = [bool(_name_and_text(stamp.rest)) for stamp in stamps]
    return any(named) if style.has_brackets else sum(named) * 2 >= len(named)


def read(source: Source) -> Iterator[Record]:
    style = _style(source)
    assert style
    calendar = Calendar(source, lambda: (read_date(stamp.day) for stamp in _stamps(source.lines(), style)))
    named = (pattern("whatsapp", "peer").fullmatch(part) for part in PurePath(source.name).parts)
    peer = next((found[1] for found in named if found), None)
    chat = Chat(title=peer or (TITLE if source.stem == "_chat" else source.stem), peer=peer)
    is_marked = style.is_ios and _APP_MARK in source.head  # an editor may have stripped the marks
    for number, stamp, more in blocks(source.lines(), partial(_stamp_in, style)):
        name, first = _name_and_text(stamp.rest) or ("", "")
        # A colon inside an open quotation is part of a group's new name.
        if not name or (not is_marked and len(_QUOTES.findall(name)) % 2):
            yield Dropped("system")
            continue
        body = "\n".join([first, *more])
        text = (
            _marked_text(body) if is_marked or (style.is_ios and _APP_MARK in body) else _unmarked_text(body)
        )
        try:
            message = Message(chat, _name(name), body, calendar.at(stamp.day, stamp.clock))
        except ValueError:
            yield Problem(source.error("bad_time", line=number, value=f"{stamp.day} {stamp.clock}"))
            continue
        if isinstance(text, Dropped):
            yield Dropped(text.reason, message=message)
        else:
            # Where no space follows the name's colon, a later colon could be taken for it.
            uncut = "\n".join([stamp.rest.partition(": ")[2] or first, *more])
            message.text, message.uncut = text, uncut if text.strip() != uncut.strip() else None
            yield message


def _name_and_text(rest: str) -> tuple[str, str] | None:
    """None for a notice. Some exports put no space after the name's colon."""
    name, colon, text = f"{rest} ".partition(": ")
    unspaced = _UNSPACED_NAME.match(rest)
    if unspaced and len(unspaced[1]) < len(name.rstrip()):
        return unspaced[1], rest[unspaced.end() :]
    return (name, text[:-1]) if colon else None


def attachments(source: Source) -> set[str]:
    """The names of the files that were sent in this chat."""
    found = (pattern("whatsapp", "attached").search(line) for line in source.lines(errors="replace"))
    return {name[1] or name[2] for name in found if name}


def _marked_text(body: str) -> str | Dropped:
    text, mark, written_by_app = body.partition(_APP_MARK)
    if not mark or (clean(text) and not _names_a_document(clean(text), written_by_app)):
        return text
    if pattern("whatsapp", "voice").search(written_by_app):
        return Dropped("voice")
    if clean(text) or pattern("whatsapp", "ios_media").search(written_by_app):
        return Dropped("media")
    return dropped("whatsapp", clean(written_by_app)) or Dropped("system")


def _names_a_document(text: str, written_by_app: str) -> bool:
    if pattern("whatsapp", "document").fullmatch(text):
        return True
    is_file_name = bool(re.fullmatch(r".+\.\w{2,5}", text))
    return is_file_name and bool(
        text in written_by_app or pattern("whatsapp", "document_omitted").search(written_by_app)
    )


def _unmarked_text(body: str) -> str | Dropped:
    text = pattern("whatsapp", "edited").sub("", clean(body))
    first, _, caption = text.partition("\n")
    if pattern("whatsapp", "attachment").fullmatch(first.strip()):
        return caption.strip() or Dropped("voice" if pattern("whatsapp", "voice").search(first) else "media")
    return dropped("whatsapp", text) or text


def _name(printed: str) -> str:
    return clean(printed).translate(_NAME_SPACES).removeprefix("~").strip() or clean(printed)


def _style(source: Source) -> _Style | None:
    return next((stamp.style for stamp in map(_stamp, opening_lines(source)) if stamp), None)


def _stamps(lines: Iterable[str], style: _Style) -> Iterator[_Stamp]:
    return filter(None, (_stamp_in(style, line) for line in lines))


def _stamp_in(style: _Style, line: str) -> _Stamp | None:
    """A line that is stamped in another style was pasted into a message."""
    stamp = _stamp(line)
    return stamp if stamp and stamp.style == style else None


@cache
def _stamped_line() -> re.Pattern[str]:
    return re.compile(
        rf"[\u200e\u200f]*(?P<ios>\[)?(?P<day>{_DATE})(?P<comma>,)?\s(?:à\s)?(?P<clock>{clock_pattern()})"
        r"(?(ios)\]|(?:\s[-–]|(?P<old_ios>:)))(?:\s|$)"
    )


def _stamp(line: str) -> _Stamp | None:
    found = _stamped_line().match(line)
    has_seconds = bool(found and _SECONDS.search(found["clock"]))
    if not found or (found["old_ios"] and not has_seconds and not found["comma"]):
        return None
    day, clock = found["day"], found["clock"]
    printed = read_date(day)
    try:
        read_clock(clock)
    except ValueError:
        return None
    if not printed or not (printed.dmy or printed.mdy):
        return None
    year_at = (day[:4].isdigit(), day[-4:].isdigit())
    has_day_half = not (clock[0].isdigit() and clock[-1].isdigit())
    is_ios = bool(found["ios"] or found["old_ios"])
    style = _Style(
        is_ios,
        bool(found["ios"]),
        is_ios and has_seconds,
        found["separator"],
        year_at,
        bool(found["comma"]),
        has_day_half,
    )
    return _Stamp(style, day, clock, line[found.end() :])
