"""Keeping out what retention has erased, for as long as the limit stands."""

from datetime import timedelta

from soulkeep.home import Home

EXPIRED_BEFORE = "safety.expired_before"  # the day up to which retention has erased


def oldest_day_kept(home: Home) -> str:
    """Empty if there is no limit."""
    days = int(home.config["data_retention_days"] or 0)
    return (home.now().date() - timedelta(min(days, 36_500))).isoformat() if days else ""


def oldest_day_learned(home: Home) -> str:
    return min(str(home.db.get(EXPIRED_BEFORE, "")), oldest_day_kept(home))
