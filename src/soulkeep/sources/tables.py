"""Delimited tables as spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, repeat

from soulkeep.sources import limits
from soulkeep.sources.source import Source
from soulkeep.sources.times import Calendar, date_in

DELIMITERS = ",;\t|"

_TITLE_ROWS = 20
_ROUNDED_FROM = 100_000
_NOT_PART_OF_A_NAME = re.compile(r"[\W_]+")


def field_name(label: str) -> str:
    """`Created At`, `createdAt` and `created_at` are one name."""
    return _NOT_PART_OF_A_NAME.sub("", label).casefold()


def whole_number(value: object) -> str:
    """In any spelling. Empty for anything else, and for a number that a spreadsheet has rounded."""
    cell = str(value).strip().lstrip("'").replace(",", ".")
    with suppress(ValueError):
        return str(int(cell))
    with suppress(ValueError):
        if float(cell).is_integer() and float(cell) < _ROUNDED_FROM:
            return str(int(float(cell)))
    return ""


@dataclass(frozen=True)
class Table:
    delimiter: str
    skip: int  # lines up to and including the header
    labels: list[str]
    padded: bool = False  # a space follows each delimiter

    @property
    def names(self) -> list[str]:
        return [field_name(label) for label in self.labels]

    def named_rows(self, source: Source) -> Iterator[dict[str, str]]:
        """Each row by field name. An app's own table has no cells beyond its header, unless it is damaged."""
        names = self.names
        for line, cells in self.rows(source):
            if any(cell.strip() for cell in cells[len(names) :]):
                raise source.error("ragged_table", line=line)
            yield dict(zip(names, chain(cells, repeat("")), strict=False))

    def calendar(self, source: Source, name: str) -> Calendar:
        """For the times in this column."""
        return Calendar(source, lambda: (date_in(row[name]) for row in self.named_rows(source)))

    def rows(self, source: Source) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds something, with the line that it starts on."""
        csv.field_size_limit(limits.RECORD_CHARACTERS)
        ended = False

        def lines() -> Iterator[str]:
            nonlocal ended
            yield from (f"{line}\n" for line in islice(source.lines(), self.skip, None))
            ended = True

        reader = csv.reader(lines(), delimiter=self.delimiter, skipinitialspace=self.padded)
        line = self.skip + 1
        try:
            for cells in reader:
                if ended:  # only an open quotation makes the reader look past the last line
                    raise source.error("open_quote", line=line)
                if any(cell.strip(" \t\x1a") for cell in cells) and cells != self.labels:
                    yield line, cells
                line = self.skip + reader.line_num + 1
        except csv.Error:
            raise source.error("open_quote", line=line) from None


def find_table(source: Source, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The first early line whose field names pass for the header. Lines above it are titles."""
    if source.head.lstrip().startswith("{"):
        return None
    for number, line in enumerate(source.head_lines[:_TITLE_ROWS], 1):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            if delimiter in line and len(line) < 10_000 and "\r" not in line.rstrip("\r"):
                padded = line.count(f"{delimiter} ") == line.count(delimiter)
                labels = next(csv.reader([line], delimiter=delimiter, skipinitialspace=padded))
                table = Table(delimiter, number, labels, padded)
                if is_header(table.names):
                    return table
    return None
