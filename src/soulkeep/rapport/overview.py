"""The state of the rate as people and programs see it."""

from datetime import date
from typing import Any, NamedTuple

from soulkeep.home import Home
from soulkeep.rapport.days import Day, history
from soulkeep.rapport.formula import tidy, whole
from soulkeep.rapport.levels import Level, level_names, level_of
from soulkeep.rapport.state import SIGNALS, STYLE, State, load_state


class Status(NamedTuple):
    state: State | None  # None until a conversation with an agent has been learned
    rate: float
    level: Level
    level_name: str  # in the person's language
    stored_level_name: str  # as in state.json: English, unless they have renamed it
    style: str
    today: str
    latest: Day | None
    signals: dict[str, Any]

    @property
    def percent(self) -> int:
        return whole(self.rate)

    @property
    def unscored_days(self) -> int:
        if self.state is None:
            return 0
        return max(
            0, (date.fromisoformat(self.today) - date.fromisoformat(self.state.scored_through)).days - 1
        )

    def to_json(self) -> dict[str, Any]:
        state = self.state
        return {
            "syncRate": tidy(self.rate),
            "level": self.stored_level_name,
            "personalityType": self.style,
            "lastUpdated": state and state.updated,
            "lastEmotionalInteraction": state and state.last_emotional,
            "consecutiveQuietDays": state.quiet_days if state else 0,
            "anonymousId": state and state.anonymous_id,
            "signalEmittedToday": self.signals.get("emittedOn") == self.today,
            "receivedSignalDate": self.signals.get("receivedSignalDate"),
            "receivedSignal": self.signals.get("receivedSignal"),
            "startId": state and state.start_id,
        }


def read_status(home: Home) -> Status:
    state = load_state(home.db)
    rate = state.rate if state else 0
    level = level_of(rate)
    return Status(
        state=state,
        rate=rate,
        level=level,
        level_name=level_names(home)[level],
        stored_level_name=level_names(home, "en")[level],
        style=str(home.db.get(STYLE) or home.config["personalityType"]),
        today=home.today(),
        latest=next(iter(history(home, 1)), None),
        signals=home.db.get(SIGNALS, {}),
    )


def wording(home: Home, status: Status) -> dict[str, object]:
    """The values that texts about the status are filled in with."""
    return {
        "percent": status.percent,
        "level": status.level_name,
        "low": status.level.low,
        "high": status.level.high,
        "style": home.say(f"rapport.styles.{status.style}"),
        "Style": home.say(f"rapport.styles.{status.style}").capitalize(),
        "updated": status.state and status.state.updated,
    }


def signed(change: float) -> str:
    return f"{round(change, 1):+g}%" if round(change, 1) else "0%"


def trend(change: float) -> str:
    shown = round(change, 1)
    return f"{'↗' if shown > 0 else '↘' if shown < 0 else '→'} {signed(change):>3}"
