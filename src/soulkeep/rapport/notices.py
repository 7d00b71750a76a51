"""What is said to the person without their asking, and to the agent about its tone."""

from collections.abc import Sequence

from soulkeep.home import Home
from soulkeep.rapport.days import ADOPTED, Day, history
from soulkeep.rapport.overview import Status, read_status, signed, wording
from soulkeep.rapport.state import SUMMARISED, WELCOMED, load_state


def take_notices(home: Home) -> list[str]:
    """For the nightly job to deliver: whichever of the welcome and the summary no one has been given."""
    return [notice for notice in (take_welcome(home), take_daily_summary(home)) if notice]


def take_welcome(home: Home) -> str | None:
    """The welcome, once the rate has started. Only the first caller gets it."""
    if home.db.get(WELCOMED) or load_state(home.db) is None:
        return None
    with home.db.transaction():
        if home.db.get(WELCOMED):
            return None
        home.db.set(WELCOMED, True)
        return home.say("rapport.welcome", **wording(home, read_status(home)))


def take_daily_summary(home: Home) -> str | None:
    """The summary of the latest scored day, if `dailySummary` is on. Only the first caller gets it."""
    if not home.config["dailySummary"]:
        return None
    with home.db.transaction():
        days = history(home, 1)
        if not days or days[0].reason == ADOPTED or home.db.get(SUMMARISED) == days[0].date:
            return None
        home.db.set(SUMMARISED, days[0].date)
        return summary_of(home, read_status(home), days)


def summary_of(home: Home, status: Status, days: Sequence[Day]) -> str:
    period = home.say("rapport.period", count=len(days), date=days[-1].date)
    return home.say(
        "rapport.summary",
        period=period,
        change=signed(sum(day.change for day in days)),
        remark=home.say(f"rapport.remarks.{status.style}.{days[-1].reason}"),
        **wording(home, status),
    )


def tone_guidance(home: Home) -> str:
    """For the agent's prompt: under 450 characters, all our own, and unchanged within a level."""
    return tone_for(home, read_status(home))


def tone_for(home: Home, status: Status) -> str:
    keys = [f"{status.style}.{status.level.key}", "always"]
    if status.style == "humorous" and status.level.low > 0:
        keys.insert(1, "teasing")
    return home.say("tone.space").join(home.say(f"tone.{key}") for key in keys)
