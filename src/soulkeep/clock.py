"""The present moment and the user's time zone."""

import os
from datetime import UTC, datetime, tzinfo

from soulkeep.errors import UsageError

EPOCH = datetime(1970, 1, 1)
HOUR, DAY = 3600, 86_400  # seconds


def local_zone(name: str | None = None) -> tzinfo:
    """The named zone, else the computer's."""
    from zoneinfo import ZoneInfo

    if name:
        return ZoneInfo(name)
    from tzlocal import get_localzone

    try:
        return get_localzone()
    except (LookupError, ValueError, OSError):
        # A POSIX rule such as TZ=CST-8 names no zone, but the C library still knows today's offset.
        return datetime.now().astimezone().tzinfo or UTC


def is_zone(name: object) -> bool:
    try:
        return isinstance(name, str) and bool(name) and bool(local_zone(name))
    except (LookupError, ValueError, OSError):
        return False


def now(zone: tzinfo) -> datetime:
    """The time in `zone`. `SOUL_NOW` replaces the clock; without an offset it is wall time there."""
    fixed = os.environ.get("SOUL_NOW")
    if not fixed:
        return datetime.now(zone)
    try:
        moment = datetime.fromisoformat(fixed)
    except ValueError:
        raise UsageError("core.bad_now", value=fixed) from None
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def stamp(moment: datetime) -> str:
    """The form in which moments are stored: UTC, to the second."""
    return moment.astimezone(UTC).isoformat(timespec="seconds")


def day_and_month_swapped(moment: datetime) -> datetime:
    """The same printed date under the other order, if it has one."""
    return moment.replace(month=moment.day, day=moment.month) if moment.day <= 12 else moment
