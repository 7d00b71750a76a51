"""Keeping out what retention has erased, for as long as the limit stands."""

from datetime import timedelta

from soulkeep.keep import Keep

EXPIRED_BEFORE = "safety.expired_before"  # the day up to which retention has erased


def oldest_day_kept(keep: Keep) -> str:
    """Empty if there is no limit."""
    days = int(keep.config["data_retention_days"] or 0)
    return (keep.now().date() - timedelta(min(days, 36_500))).isoformat() if days else ""


def oldest_day_learned(keep: Keep) -> str:
    return min(str(keep.db.get(EXPIRED_BEFORE, "")), oldest_day_kept(keep))
