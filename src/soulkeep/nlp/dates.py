"""Time expressions in English and Chinese, as ranges of days counted from a reference day."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from typing import Any, Literal

from soulkeep.nlp.numbers import value_of
from soulkeep.nlp.periods import (
    Days,
    add_months,
    days_of_holiday,
    months_from,
    moved_by,
    period_around,
)
from soulkeep.nlp.segment import folded, has_chinese
from soulkeep.words import table

Groups = dict[str, str]


@dataclass(frozen=True)
class DateRange:
    """The days that an expression names, both ends included."""

    start: date
    end: date
    phrase: str
    span: tuple[int, int]  # where the phrase stands in the text
    side: Literal["before", "after"] | None = None  # set for "before May" and "since May"
    sure_of_year: bool = True  # false for a bare "in May": the nearest one is given


def find_dates(text: str, reference: date, *, ahead: bool = False) -> list[DateRange]:
    """Every time expression in `text`, in order.

    A bare "Tuesday" or "in May" is the latest one up to `reference`, or with `ahead` the next one.
    """
    plain = folded(text)
    found: list[DateRange] = []
    for language in ("en", "zh") if has_chinese(text) else ("en",):
        found += _grammar(language).find(text, plain, reference, ahead)
    return sorted(found, key=lambda item: item.span)


def date_range(text: str, reference: date, *, ahead: bool = False) -> DateRange | None:
    """The first time expression in `text`, if there is one."""
    return next(iter(find_dates(text, reference, ahead=ahead)), None)


def read_days(text: str, reference: date) -> Days | None:
    """The first and last day of a text that is only a date, like an option's value: "2023-05", "last May"."""
    text = text.strip()
    if numeric := re.fullmatch(r"([1-9]\d{3})(?:-(0?[1-9]|1[0-2]))?", text):
        opening = date(min(int(numeric[1]), 9998), int(numeric[2] or 1), 1)
        return months_from(opening, 1 if numeric[2] else 12)
    if month := table("en", "dates")["month"].get(text.lower()):
        return months_from(date(reference.year - (month > reference.month), month, 1), 1)
    found = date_range(text, reference)
    # "31 June 2023" must not pass for some other date within it.
    if found is None or re.search(r"\d", text.replace(found.phrase, "")):
        return None
    return found.start, found.end


@cache
def _grammar(language: str) -> _Grammar:
    return _Grammar(table(language, "dates"))


class _Grammar:
    def __init__(self, words: Mapping[str, Any]) -> None:
        self.words = words
        self.hint = re.compile(words["hint"])
        self._patterns: list[re.Pattern[str]] = []

    def patterns(self) -> list[re.Pattern[str]]:
        if not self._patterns:
            left, right = self.words["edges"]
            self._patterns = [re.compile(left + self._expand(p) + right) for p in self.words["patterns"]]
        return self._patterns

    def _expand(self, pattern: str) -> str:
        def choices(name: str) -> str:
            return "|".join(map(re.escape, sorted(self.words[name], key=len, reverse=True)))

        def piece(match: re.Match[str]) -> str:
            return str(self.words["pieces"].get(match[1]) or f"(?P<{match[1]}>{choices(match[1])})")

        pattern = re.sub(r"(?<!\?P)<(\w+)>", piece, pattern)
        return re.sub(r"<<(\w+)>>", lambda match: choices(match[1]), pattern)

    def find(self, text: str, plain: str, reference: date, ahead: bool) -> list[DateRange]:
        if not self.hint.search(plain):
            return []
        matches = [match for pattern in self.patterns() for match in pattern.finditer(plain)]
        matches.sort(key=lambda match: match.start() - match.end())
        taken = bytearray(len(plain))
        chosen = []
        for match in matches:
            start, end = match.span()
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                chosen.append(match)
        found: list[DateRange] = []
        for match in sorted(chosen, key=re.Match.start):
            groups = {name: value for name, value in match.groupdict().items() if value is not None}
            reader = _Reader(self.words, groups, reference, ahead)
            try:
                first, last = reader.days()
            except (ValueError, OverflowError):  # 31 February, or a year off the calendar
                continue
            item = DateRange(first, last, match[0], match.span(), sure_of_year=reader.sure_of_year)
            joined = self._join(found.pop(), item, plain) if found else [item]
            found += joined
        return [replace(item, phrase=text[slice(*item.span)], side=self._side(item, plain)) for item in found]

    def _join(self, first: DateRange, second: DateRange, plain: str) -> list[DateRange]:
        """Make one range of "from May 3 to June 5, 2023", where one year serves both ends."""
        gap = plain[first.span[1] : second.span[0]]
        opener, link = self.words["between"]
        paired = re.search(opener, _lead(plain, first)) and re.fullmatch(link, gap)
        if not (paired or re.fullmatch(self.words["through"], gap)):
            return [first, second]
        start, end = first.start, second.end
        if not first.sure_of_year:
            start = add_months(start, 12 * (end.year - start.year))
            start = start if start <= end else add_months(start, -12)
        elif not second.sure_of_year:
            end = add_months(end, 12 * (start.year - end.year))
            end = end if start <= end else add_months(end, 12)
        if start > end:
            return [first, second]
        sure = first.sure_of_year or second.sure_of_year
        return [DateRange(start, end, "", (first.span[0], second.span[1]), sure_of_year=sure)]

    def _side(self, item: DateRange, plain: str) -> Literal["before", "after"] | None:
        sides: tuple[Literal["before", "after"], ...] = ("before", "after")
        for side in sides:
            leading, trailing = self.words[side]
            if re.search(leading, _lead(plain, item)) or re.compile(trailing).match(plain, item.span[1]):
                return side
        return None


def _lead(plain: str, item: DateRange) -> str:
    return plain[max(0, item.span[0] - 20) : item.span[0]]


class _Reader:
    """Turns the named groups of one match into days."""

    def __init__(self, words: Mapping[str, Any], groups: Groups, reference: date, ahead: bool) -> None:
        self.words, self.groups, self.today, self.ahead = words, groups, reference, ahead
        self.shift: int | None = self._word("shift")
        self.sure_of_year = True

    def days(self) -> Days:
        first, last = self._whole()
        if part := self._word("part"):
            length = (last - first).days + 1
            return first + timedelta(round(length * part[0])), first + timedelta(round(length * part[1]) - 1)
        return first, last

    def _word(self, name: str) -> Any:
        return self.words[name][self.groups[name]] if name in self.groups else None

    def _number(self, name: str) -> int:
        value = value_of(self.groups[name])
        if value is None:
            raise ValueError(self.groups[name])
        return int(value)

    def _count(self) -> tuple[float, float]:
        if "count" not in self.groups:
            return 1, 1
        count = self.words["number"].get(self.groups["count"]) or self._number("count")
        return (count[0], count[1]) if isinstance(count, list | tuple) else (count, count)

    def _year(self) -> int | None:
        if "year" in self.groups:
            year = self._number("year")
            return year if year > 99 else self.today.year - (self.today.year - year) % 100
        return None if "year_shift" not in self.groups else self.today.year + int(self._word("year_shift"))

    def _whole(self) -> Days:
        groups = self.groups
        if offsets := self._word("named_day"):
            return self.today + timedelta(offsets[0]), self.today + timedelta(offsets[1])
        if "weekday" in groups:
            day = self._weekday(self._word("weekday"))
            return day, day
        if "unit" in groups:
            return self._counted(self._word("unit"))
        if holiday := self._word("holiday"):
            return self._yearly(lambda year: days_of_holiday(holiday, year))
        if opening := self._word("season"):
            return self._yearly(lambda year: months_from(date(year, opening, 1), 3))
        if "month" in groups or "month_number" in groups:
            month = self._word("month") or self._number("month_number")
            if "day" in groups:
                return self._yearly(lambda year: (date(year, month, self._number("day")),) * 2)
            return self._yearly(lambda year: months_from(date(year, month, 1), 1))
        return months_from(date(self._year() or self.today.year, 1, 1), 12)

    def _weekday(self, weekday: int) -> date:
        today, shift = self.today, self.shift
        if shift is not None and (shift == 0 or "week" in self.groups or self.words.get("weekdays_by_week")):
            return today + timedelta(weekday - today.weekday() + 7 * shift)
        since, until = (today.weekday() - weekday) % 7, (weekday - today.weekday()) % 7
        if "ago" in self.groups or shift == -1:
            return today - timedelta((since or 7) + 7 * (self._count()[0] - 1))
        if shift == 1:
            return today + timedelta(until or 7)
        return today + timedelta(until) if self.ahead else today - timedelta(since)

    def _counted(self, unit: str) -> Days:
        least, most = self._count()
        if "recent" in self.groups:
            return moved_by(self.today, unit, -most), self.today
        if "ago" in self.groups or "ahead" in self.groups:
            steps = (-most, -least) if "ago" in self.groups else (least, most)
            # Half a year ago is a month, not a year.
            grain = unit if least >= 1 else {"year": "month", "month": "week"}.get(unit, "day")
            first, last = (period_around(moved_by(self.today, unit, step), grain) for step in steps)
            return first[0], last[1]
        shift = self.shift
        if shift is None:
            shift = -1 if unit == "weekend" and not self.ahead and self.today.weekday() < 5 else 0
        first_day, last_day = period_around(moved_by(self.today, unit, shift), unit)
        if "day" in self.groups:
            return (first_day.replace(day=self._number("day")),) * 2
        return first_day, last_day

    def _yearly(self, in_year: Callable[[int], Days]) -> Days:
        """Choose among the yearly returns of a day, month or season."""
        today = self.today
        if year := self._year():
            named = in_year(year)
            # Said in January, "this year's winter" is the one under way.
            spills = "year_shift" in self.groups and named[1].year > year and today.month < 3
            return in_year(year - 1) if spills and year == today.year else named
        back = int(self._count()[1])
        returns = []
        for year in range(today.year - back - 4, today.year + 5):
            try:
                returns.append(in_year(year))
            except ValueError:  # 29 February
                continue
        if not returns:
            raise ValueError(self.groups)
        past = [days for days in returns if days[1] < today]
        future = [days for days in returns if days[0] > today]
        current = [days for days in returns if days[0] <= today <= days[1]]
        if "ago" in self.groups:
            return past[-max(back, 1)][0], past[-max(int(self._count()[0]), 1)][1]
        if self.shift:
            return past[self.shift] if self.shift < 0 else future[self.shift - 1]
        if self.shift == 0:
            return min(returns, key=lambda days: max(days[0] - today, today - days[1]))
        self.sure_of_year = False
        return current[0] if current else future[0] if self.ahead else past[-1]
