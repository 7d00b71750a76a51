"""The present state of the sync rate, as kept in the store's settings."""

import os
from datetime import date, timedelta
from typing import NamedTuple

from soulkeep.store import Store

STYLES = ("warm", "humorous")

STATE = "rapport.state"
STYLE = "rapport.style"
WELCOMED = "rapport.welcomed"
SUMMARISED = "rapport.summarised"  # the last day whose summary was handed out
# For Signals: {"emittedOn": date, "receivedSignalDate": date, "receivedSignal": {...}}, all optional.
SIGNALS = "rapport.signals"


class State(NamedTuple):
    rate: float
    scored_through: str
    updated: str
    anonymous_id: str  # fills the field of state.json; it is never sent anywhere
    last_emotional: str | None = None
    quiet_days: int = 0
    start_id: str | None = None  # None when the rate was adopted
    provisional: bool = False  # no day has been scored yet
    quiet_at_start: int = 0  # the quiet days that came with an adopted rate


def load_state(db: Store) -> State | None:
    fields = db.get(STATE)
    return State(**fields) if fields else None


def save_state(db: Store, state: State) -> None:
    db.set(STATE, state._asdict())


def new_anonymous_id() -> str:
    return os.urandom(3).hex()


def shifted(day: str, days: int) -> str:
    """Calendar arithmetic, so a day of 23 or 25 hours is still one day."""
    return (date.fromisoformat(day) + timedelta(days)).isoformat()
