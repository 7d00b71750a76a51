"""Counts over time, ready to draw."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from soulkeep.api.portrait import Claim
from soulkeep.api.rapport import Day
from soulkeep.api.report import DayMood, HourCount
from soulkeep.web.portrait.shapes import RINGS, Point, shade

_COLUMNS = 12
_DARKEST_FROM = 7  # messages; fewer never get the darkest shade
_MOOD_BARS = 36


class Cell(NamedTuple):
    messages: int
    shade: int


class Hours(NamedTuple):
    by_ring: dict[tuple[int, int], int]
    by_weekday: list[list[Cell]]  # Monday first


def hours(counts: Sequence[HourCount]) -> Hours:
    rows = [(date.fromisoformat(day), hour, count) for day, hour, count in counts]
    # Rings count days of writing, so that a long silence does not leave most of them bare.
    order = {day: place for place, day in enumerate(sorted({row[0] for row in rows}))}
    rings, week = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
    for day, hour, count in rows:
        rings[int((order[day] + 0.5) * RINGS / len(order)), hour] += count
        week[day.weekday(), hour] += count
    most = max(week.values(), default=1)
    return Hours(rings, [[Cell(week[d, h], shade(week[d, h], most)) for h in range(24)] for d in range(7)])


class HeatMap(NamedTuple):
    months: int  # in each column
    columns: list[str]  # the first month of each
    rows: list[tuple[Claim, list[Cell]]]


def heat_map(topics: Sequence[Claim]) -> HeatMap:
    dated = [(claim, claim.detail["months"]) for claim in topics if claim.detail.get("months")]
    if not dated:
        return HeatMap(1, [], [])
    known = [_month_number(month) for _, months in dated for month in months]
    first, last = min(known), max(known)
    steps = (1, 2, 3, 6, *range(12, 120_000, 12))
    step = next(step for step in steps if last // step - first // step < _COLUMNS)
    columns = range(first // step, last // step + 1)
    totals = [Counter[int]() for _ in dated]
    for total, (_, months) in zip(totals, dated, strict=True):
        for month, count in months.items():
            total[_month_number(month) // step] += count
    most = max(_DARKEST_FROM, *(max(total.values()) for total in totals))
    return HeatMap(
        step,
        [f"{column * step // 12:04}-{column * step % 12 + 1:02}" for column in columns],
        [
            (claim, [Cell(total[column], shade(total[column], most)) for column in columns])
            for total, (claim, _) in zip(totals, dated, strict=True)
        ],
    )


def _month_number(month: str) -> int:
    return int(month[:4]) * 12 + int(month[5:7]) - 1


class Moods(NamedTuple):
    days: int  # in each spell
    spells: list[DayMood]  # each under its first day
    last_day: str


def moods(rows: Sequence[DayMood]) -> Moods | None:
    if not rows:
        return None
    first = date.fromisoformat(rows[0][0])
    span = (date.fromisoformat(rows[-1][0]) - first).days + 1
    step = -(-span // _MOOD_BARS)
    step = step if step < 5 else -(-step // 7) * 7
    spells = [DayMood(str(first + timedelta(start)), 0, 0) for start in range(0, span, step)]
    for day, warm, heavy in rows:
        so_far = spells[place := (date.fromisoformat(day) - first).days // step]
        spells[place] = DayMood(so_far.day, so_far.warm + warm, so_far.heavy + heavy)
    return Moods(step, spells, rows[-1][0])


class RateLine(NamedTuple):
    points: list[Point]  # in percent of the chart
    top: int  # the rate at the chart's upper edge


def rate_line(days: Sequence[Day]) -> RateLine | None:
    if len(days) < 2:
        return None
    first = date.fromisoformat(days[0].date)
    span = (date.fromisoformat(days[-1].date) - first).days
    top = min(100, (int(max(day.rate for day in days)) // 20 + 1) * 20)
    return RateLine(
        [
            Point(100 * (date.fromisoformat(d.date) - first).days / span, 100 - 100 * d.rate / top)
            for d in days
        ],
        top,
    )
