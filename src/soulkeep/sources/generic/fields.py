"""Turning named fields into a message, for CSV and JSON alike."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from soulkeep.sources.jsonstream import joined_pieces, mapping, sequence, string, text_blocks
from soulkeep.sources.questions import Choice, Question, Topic
from soulkeep.sources.records import ASSISTANT, USER, Chat, Dropped, Message, Problem, Record
from soulkeep.sources.source import Source
from soulkeep.sources.tables import field_name
from soulkeep.sources.times import Calendar, PrintedDate, date_in, machine_time, split_stamp
from soulkeep.words import table

Row = tuple[int, Mapping[str, Any]]

MACHINE_ROLES = frozenset({"system", "tool", "function", "developer"})

_NOTICES = ("system", "service", "notice")
_NAMES_A_TIME = re.compile(r"time|date|stamp|epoch|when|^ts|^(?:created|sent|posted)|时间|日期")
_LAYOUTS_REMEMBERED = 1000


@cache
def synonyms(role: str) -> list[str]:
    return [field_name(name) for name in table("any", "notices")["fields"][role]]


def has_field(names: Iterable[str], role: str, source: Source) -> bool:
    chosen = source.hints.columns.get(role)
    return any(name in synonyms(role) or (chosen and name == field_name(chosen)) for name in names)


def role_of(speaker: str) -> str:
    """`User` and `ASSISTANT` are the two roles; any other name is kept as written."""
    lowered = speaker.lower()
    return lowered if lowered in (USER, ASSISTANT) else speaker


@dataclass(frozen=True, slots=True)
class _Layout:
    speakers: list[str]
    texts: list[str]
    times: list[str]
    role: str
    date: str
    id: str
    conversation: str
    project: str
    kind: str
    plain: bool


class FieldReader:
    def __init__(self, source: Source, rows: Callable[[], Iterable[Row | Problem]], json: bool) -> None:
        self._source = source
        self._rows = rows
        self._json = json
        self._columns = dict(source.hints.columns)
        self._layout = lru_cache(_LAYOUTS_REMEMBERED)(self._find_layout)
        self._chats: dict[tuple[str, str], Chat] = {}
        self._calendar = Calendar(source, self._dates)

    def settle(self, labels: Sequence[str]) -> None:
        """Ask for the text and speaker columns if these labels do not name them."""
        layout = self._find_layout(labels)
        missing: list[tuple[str, Topic]] = [] if layout.texts else [("text", "text_column")]
        if not layout.speakers and not self._source.hints.all_mine:
            missing.append(("speaker", "speaker_column"))
        for role, topic in missing:
            choices = tuple(Choice(label.strip()) for label in labels if label.strip())
            self._columns[role] = self._source.hints.ask(Question(topic, self._source.name, choices))
        if not layout.times and (label := self._time_by_its_values(labels)):
            self._columns["time"] = label
        self._layout.cache_clear()

    def _time_by_its_values(self, labels: Sequence[str]) -> str | None:
        """A field such as `timestamp_ms` or `sentOn`, whose first values are times."""
        early = [row[1] for row in islice(self._rows(), 20) if not isinstance(row, Problem)]
        for label in sorted(labels, key=lambda label: not _NAMES_A_TIME.search(field_name(label))):
            values = [string(row.get(label)).strip() for row in early if row.get(label)]
            is_named = bool(_NAMES_A_TIME.search(field_name(label)))
            if values and all(_is_time(value, is_named) for value in values):
                return label
        return None

    def records(self) -> Iterator[Record]:
        for row in self._rows():
            yield row if isinstance(row, Problem) else self._record(*row)

    def _record(self, line: int, row: Mapping[str, Any]) -> Record:
        layout = self._layout(tuple(row))
        speaker = _first(row, layout.speakers)
        if isinstance(speaker, dict):
            speaker = mapping(speaker).get("name") or mapping(speaker).get("role")
        speaker = role_of(string(speaker).strip())
        role = string(row.get(layout.role)).strip().lower()
        if role in MACHINE_ROLES or speaker.lower() in MACHINE_ROLES or row.get(layout.kind) in _NOTICES:
            return Dropped("system")
        if not layout.texts:
            return Problem(self._source.error("no_text", line=line))
        content = _first(row, layout.texts)
        if isinstance(content, dict):
            content = content.get("content") or content.get("text") or content.get("parts")
        text = _text(content)
        if not text.strip():
            return Dropped("empty")
        if not speaker and not self._source.hints.all_mine:
            return Problem(self._source.error("no_speaker", line=line))
        stamp = self._stamp(row, layout)
        try:
            time = self._calendar.moment(stamp)
        except (ValueError, OverflowError):
            return Problem(self._source.error("bad_time", line=line, value=str(stamp)[:60]))
        speaker = ASSISTANT if role == ASSISTANT else speaker or USER
        return Message(
            self._chat(
                string(row.get(layout.conversation)),
                string(row.get(layout.project)) if layout.plain else "",
                layout.plain,
            ),
            speaker,
            text,
            time,
            string(row.get(layout.id)) or None,
            mine=True if speaker == USER else None,
        )

    def _chat(self, name: str, project: str, plain: bool) -> Chat:
        """A chat has one project, so a conversation that moves to another is split there."""
        chat = self._chats.get((name, project)) or self._chats.get((name, ""))
        if chat is None or (project and (chat.project or not name) and chat.project != project):
            key = f"{name} in {project}" if name and chat else name
            chat = Chat(key or None, name or self._source.stem, None if plain else "export", named=bool(name))
            self._chats.setdefault((name, "" if name else project), chat)
        if project:
            chat.project, self._chats[name, project] = project, chat
        return chat

    @staticmethod
    def _stamp(row: Mapping[str, Any], layout: _Layout) -> Any:
        stamp = _first(row, layout.times)
        day = row.get(layout.date)
        if day and isinstance(stamp, str) and not split_stamp(stamp.strip())[0]:
            return f"{day} {stamp}"  # the date and the time of day have a column each
        return stamp

    def _dates(self) -> Iterator[PrintedDate | None]:
        for row in self._rows():
            if not isinstance(row, Problem):
                stamp = self._stamp(row[1], self._layout(tuple(row[1])))
                yield date_in(string(stamp).strip())

    def _find_layout(self, labels: Sequence[str]) -> _Layout:
        by_name = {field_name(label): label for label in reversed(labels)}

        def find(role: str) -> list[str]:
            chosen = [field_name(self._columns[role])] if role in self._columns else []
            return [by_name[name] for name in chosen + synonyms(role) if name in by_name]

        def one(role: str) -> str:
            return next(iter(find(role)), "\0")

        return _Layout(
            find("speaker"),
            find("text"),
            find("time"),
            one("role"),
            one("date"),
            one("id"),
            one("conversation"),
            one("project"),
            one("kind"),
            plain=self._json and "speaker" in by_name and "text" in by_name,
        )


def _is_time(value: str, is_named_so: bool) -> bool:
    """A bare number could as well be an id."""
    if re.fullmatch(r"[\d.]+", value):
        return is_named_so and len(value.partition(".")[0]) in (9, 10, 12, 13, 16, 19)
    return bool(machine_time(value) or date_in(value))


def _text(content: object) -> str:
    """Content blocks are lines of their own, but the styled pieces of one sentence run on."""
    pieces = sequence(content)
    kinds = [string(piece.get("type", "text")) for piece in pieces if "text" in mapping(piece)]
    if all(kind.lower().endswith("text") or kind in ("thinking", "reasoning") for kind in kinds):
        return text_blocks(content)
    return joined_pieces(pieces)


def _first(row: Mapping[str, Any], labels: list[str]) -> Any:
    """The first of these fields that is there. An empty cell is there; a null is not."""
    for label in labels:
        if (value := row.get(label)) is not None:
            return value
    return None
