"""JSON Lines of messages, the plain input among them, and the same objects in an array."""

import re
from collections.abc import Iterator
from itertools import islice

from soulkeep.jsontext import parsed
from soulkeep.sources import Problem, Record, Source
from soulkeep.sources.generic.fields import FieldReader, Row, has_field
from soulkeep.sources.jsonstream import json_lines, open_json
from soulkeep.sources.tables import field_name

TITLE = "JSON Lines"
PRIORITY = 60

_KEY = re.compile(r'(?<!\\)"([^"\\]{1,40})"\s*:')
_ROWS_SURVEYED = 50


def recognises(source: Source) -> bool:
    if not re.match(r'\s*(\[\s*)?\{\s*"', source.head) and not _is_lines(source):
        return False
    names = {field_name(key) for key in _KEY.findall(source.head[:20_000])}
    text, speaker = has_field(names, "text", source), has_field(names, "speaker", source)
    several_lines = _is_lines(source) and "\n" in source.head.strip()
    return (text and (speaker or source.hints.all_mine or _is_lines(source))) or several_lines


def read(source: Source) -> Iterator[Record]:
    def rows() -> Iterator[Row | Problem]:
        return json_lines(source) if _is_lines(source) else _document(source)

    reader = FieldReader(source, rows, json=True)
    early = [row[1] for row in islice(rows(), _ROWS_SURVEYED) if not isinstance(row, Problem)]
    if early:
        reader.settle(list(dict.fromkeys(key for row in early for key in row)))
    yield from reader.records()


def _is_lines(source: Source) -> bool:
    lines = [line for line in source.head_lines[:20] if line.strip()]
    if not lines or lines[0].lstrip().startswith("[") or lines[0].strip() == "{":
        return False
    if len(lines) == 1:
        return lines[0].lstrip().startswith("{") and not source.has_keys("messages")
    return any(
        line.startswith("{") and isinstance(parsed(line), dict) for line in map(str.strip, lines[:3])
    ) or (lines[0].startswith("{") and lines[1].startswith("{"))


def _document(source: Source) -> Iterator[Row]:
    """An array, an object around a `messages` array, or indented objects one after another."""
    number = 0
    with open_json(source) as stream:
        while opening := stream.next_document():
            if opening != "{":
                for number, row in enumerate(stream.objects(), number + 1):  # noqa: B020
                    yield number, row
                continue
            fields, wrapper = {}, False
            for key in stream.keys():  # noqa: SIM118
                if field_name(key) == "messages" and stream.peek() == "[":
                    wrapper = True
                    yield from enumerate(stream.objects(), 1)
                else:
                    fields[key] = stream.value()
            if not wrapper:
                number += 1
                yield number, fields
