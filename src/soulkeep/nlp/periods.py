"""Calendar arithmetic: weeks, months, years and holidays as ranges of days."""

from calendar import monthrange
from collections.abc import Mapping
from datetime import date, timedelta

Days = tuple[date, date]
MONTHS_IN = {"month": 1, "year": 12, "decade": 120}


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def months_from(first: date, count: int) -> Days:
    return first, add_months(first, count) - timedelta(1)


def moved_by(day: date, unit: str, steps: float) -> date:
    if unit not in MONTHS_IN:
        return day + timedelta(int(steps * (1 if unit == "day" else 7)))
    months = steps * MONTHS_IN[unit]
    return add_months(day, int(months)) + timedelta(int(30 * (months - int(months))))


def period_around(day: date, unit: str) -> Days:
    """The calendar day, week, weekend, month or year around `day`. Weeks start on Monday."""
    monday = day - timedelta(day.weekday())
    if unit in ("week", "weekend"):
        return monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6)
    if unit == "month":
        return months_from(day.replace(day=1), 1)
    return (day, day) if unit == "day" else months_from(date(day.year, 1, 1), 12)


def days_of_holiday(holiday: Mapping[str, int], year: int) -> Days:
    if holiday.get("lunar"):
        from lunar_python import Lunar

        solar = Lunar.fromYmd(year, holiday["month"], holiday["day"]).getSolar()
        day = date(solar.getYear(), solar.getMonth(), solar.getDay())
    else:
        day = date(year, holiday["month"], holiday["day"])
    if "weekday" in holiday:
        day += timedelta((holiday["weekday"] - day.weekday()) % 7)
    day -= timedelta(holiday.get("earlier", 0))
    return day, day + timedelta(holiday.get("days", 1) - 1)
