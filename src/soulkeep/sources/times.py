"""Times as apps and spreadsheets write them, and the order of day and month."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache, lru_cache

from soulkeep.sources.questions import Choice, Question
from soulkeep.sources.records import Message, Problem, Record
from soulkeep.sources.source import Source
from soulkeep.words import table

ORDERS = ("dmy", "mdy")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_FIRST_EPOCH, _LAST_EPOCH = 1e8, 1e13  # above this, a number may be a date and time run together
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")
_ZONE = re.compile(r"\s*(?:Z|UTC|GMT)?\s*(?:([+-])(\d\d?):?(\d\d)?)?\s*(?:\(.*\)|UTC)?", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]+")
_DIGITS = re.compile(r"\d+")


def _from_epoch(number: float) -> datetime:
    while number > 1e11:  # milliseconds, or finer
        number /= 1000
    return _EPOCH + timedelta(seconds=int(number))


def instant_of(moment: datetime) -> int:
    """Epoch seconds. Wall time is read as if it were UTC."""
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(seconds=1)


def machine_time(value: object) -> datetime | None:
    """An epoch or an ISO time. None for anything else."""
    try:
        if isinstance(value, str):
            value = value.strip()
            if not _NUMBER.fullmatch(value):
                moment = datetime.fromisoformat(value)
                return moment.replace(microsecond=0) if moment.microsecond else moment
            value = float(value.replace(",", "."))
        if isinstance(value, int | float) and not isinstance(value, bool) and value > 0:
            return _from_epoch(min(value, 1e20))
    except (ValueError, OverflowError):
        pass
    return None


def sortable(value: object) -> float:
    """An epoch or an ISO time as seconds, with their fraction. 0 for anything else."""
    moment = value if isinstance(value, datetime) else machine_time(value)
    fraction = re.search(r"\.\d+", str(value))
    return instant_of(moment) + (float(fraction[0]) if fraction else 0) if moment else 0


@cache
def _names(kind: str) -> dict[str, int]:
    groups = table("any", "calendar")[kind]
    return {name: index for index, group in enumerate(groups) for name in group.split()}


@cache
def clock_pattern() -> str:
    """A time of day, with its day-half marker before or after. It has no groups."""
    halves = "|".join(_names("halves"))
    return rf"(?:(?:{halves})\s?)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?(?:[AaPp]\.?\s?[Mm]\b\.?|{halves}))?"


@lru_cache(maxsize=4096)
def read_clock(text: str) -> time:
    hour, minute, second = [*map(int, _DIGITS.findall(text)), 0, 0][:3]
    if marker := "".join(_WORD.findall(text)).lower():
        afternoon = _names("halves").get(marker, marker.startswith("p"))
        if hour <= 12 and not (hour == 11 and marker in table("any", "calendar")["noon"]):
            night = hour == 12 and marker in table("any", "calendar")["night"]
            hour = hour % 12 + (12 if afternoon and not night else 0)
    return time(hour, minute, second)


@dataclass(frozen=True, slots=True)
class PrintedDate:
    """A date under each order; None where that reading is impossible."""

    text: str
    dmy: date | None
    mdy: date | None

    def under(self, order: str) -> date | None:
        return self.dmy if order == "dmy" else self.mdy


@lru_cache(maxsize=4096)
def read_date(text: str) -> PrintedDate | None:
    """None if the text is not shaped like a date."""
    numbers = _DIGITS.findall(text)
    months: list[int] = []
    weekday = None
    for word in _WORD.findall(text.lower()):
        word = word.removeprefix(table("any", "calendar")["day_suffix"]) or word
        if word in _names("months") and len(numbers) == 2:
            months.append(_names("months")[word] + 1)
        elif word in table("any", "calendar")["fillers"] and not re.search(rf"[(（]{word}", text):
            continue
        elif word in _names("weekdays"):
            weekday = _names("weekdays")[word]
        else:
            return None
    if len(numbers) + len(months[-1:]) != 3 or any(len(number) not in (1, 2, 4) for number in numbers):
        return None

    def build(year: int, month: int, day: int, check_weekday: bool = False) -> date | None:
        try:
            built = date(year + 2000 if year < 100 else year, month, day)
        except ValueError:
            return None
        return None if check_weekday and weekday not in (None, built.weekday()) else built

    values = [int(number) for number in numbers]
    year_first = len(numbers[0]) == 4
    if months:
        year, day = values if year_first else reversed(values)
        only = build(year, months[-1], day)
    elif year_first:
        only = build(values[0], values[1], values[2])
    elif re.search(r"\d\.\s?\d", text):
        only = build(values[2], values[1], values[0])
    else:
        first, second, year = values
        return PrintedDate(text, build(year, second, first, True), build(year, first, second, True))
    return PrintedDate(text, only, only)


def read_long_date(text: str) -> date:
    """A date with a four-digit year and a named or second month, among words of any language."""
    parts = [
        part
        for part in re.findall(r"\d+|[^\W\d]+", text.lower())
        if part.isdigit() or part in _names("months")
    ]
    printed = read_date(" ".join(parts))
    if not printed or not printed.dmy or printed.dmy != printed.mdy:
        raise ValueError(text)
    return printed.dmy


def date_in(stamp: str) -> PrintedDate | None:
    return read_date(split_stamp(stamp)[0])


class Calendar:
    """Reads the dates of one file. At the first that could go either way, it surveys them all."""

    def __init__(self, source: Source, survey: Callable[[], Iterable[PrintedDate | None]]) -> None:
        self._source = source
        self._survey = survey
        self._order: str | None = None

    def day(self, printed: PrintedDate | None) -> date:
        """Raises ValueError for an impossible date."""
        if printed and printed.dmy != printed.mdy and self._order is None:
            self._order = self._decide()
        day = printed and printed.under(self._order or "dmy")
        if not day:
            raise ValueError(printed)
        return day

    def at(self, day: str, clock: str) -> datetime:
        return datetime.combine(self.day(read_date(day)), read_clock(clock))

    def moment(self, value: object) -> datetime | None:
        """A time in any spelling. None if no day is given; ValueError if it cannot be read."""
        if value is None:
            return None
        if isinstance(value, int | float) and _FIRST_EPOCH <= value < _LAST_EPOCH:
            return _from_epoch(value)
        text = str(value).strip().lstrip("'")
        if _NUMBER.fullmatch(text):
            return _from_number(text)
        if moment := machine_time(text):
            return moment
        day, clock, zone = split_stamp(text)
        if not day or day.lower() in table("any", "calendar")["absent"]:
            return None
        return datetime.combine(self.day(read_date(day)), read_clock(clock) if clock else time(), zone)

    def _decide(self) -> str:
        impossible: dict[str, str] = {}
        backwards: set[str] = set()
        last: dict[str, date] = {}
        example = None
        for printed in self._survey():
            if printed is None or not (printed.dmy or printed.mdy):
                continue
            if example is None and printed.dmy != printed.mdy:
                example = printed
            for order in ORDERS:
                if (day := printed.under(order)) is None:
                    impossible.setdefault(order, printed.text)
                    continue
                if day < last.get(order, day):
                    backwards.add(order)
                last[order] = day
        possible = [order for order in ORDERS if order not in impossible]
        if not possible:
            raise self._source.error("mixed_dates", first=impossible["mdy"], second=impossible["dmy"])
        if len(possible) == 1 or example is None:
            return possible[0]
        self._source.date_order = self._source.hints.date_order or self._likelier(example, backwards)
        return self._source.date_order

    def _likelier(self, example: PrintedDate, backwards: set[str]) -> str:
        if len(backwards) == 1:
            return next(order for order in ORDERS if order not in backwards)
        choices = tuple(Choice(order, str(example.under(order))) for order in ORDERS)
        return self._source.hints.ask(Question("date_order", self._source.name, choices, example.text))


def stamped(source: Source, record: Record, stamp: object, calendar: Calendar | None = None) -> Record:
    """A message with this time, or the problem with the time. Other records pass through."""
    if isinstance(record, Message):
        alone = Calendar(source, lambda: [date_in(str(stamp))])
        try:
            record.time = (calendar or alone).moment(stamp)
        except (ValueError, OverflowError):
            return Problem(source.error("bad_stamp", value=str(stamp)[:60]))
    return record


@cache
def _clock_in_stamp() -> re.Pattern[str]:
    halves = "|".join(_names("halves"))
    return re.compile(
        rf"(?:(?<=\d)T)?((?:(?:{halves})\s?)?(?<![\d:])\d\d?:\d\d(?::\d\d)?|(?<=\s)\d\d?\.\d\d(?:\.\d\d)?$)"
        rf"(?:[.,]\d+)?(\s?(?:[AaPp]\.?\s?[Mm]\b\.?|{halves}))?"
    )


def split_stamp(text: str) -> tuple[str, str, timezone | None]:
    """The date, the time of day and the zone of a stamp written for people."""
    found = _clock_in_stamp().search(text)
    if not found:
        return text, "", None
    before, after = text[: found.start()], text[found.end() :]
    zone = None
    offset = _ZONE.match(after)
    if offset and offset[0].strip() and (before.strip() or not offset[1]):
        shift = timedelta(hours=int(offset[2] or 0), minutes=int(offset[3] or 0))
        zone = timezone(-shift if offset[1] == "-" else shift)
        after = after[offset.end() :]
    return f"{before} {after}".strip(" ,-"), found[1] + (found[2] or ""), zone


def _from_number(text: str) -> datetime:
    number = float(text.replace(",", "."))
    if 20_000 < number < 80_000:  # a spreadsheet's count of days
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    if len(text) in (8, 14) and text.isdigit() and text.startswith(("19", "20")):
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    rounded = re.fullmatch(r"\d[.,]?\d{0,7}[eE].*", text)  # a spreadsheet has cut it to a few digits
    if rounded or not _FIRST_EPOCH <= number < 1e20:
        raise ValueError(text)
    return _from_epoch(number)
