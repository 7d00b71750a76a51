"""Membership of a Signal Garden, and the day's Signals."""

from dataclasses import dataclass
from typing import Any

from soulkeep import rapport
from soulkeep.api.opening import Part, operation
from soulkeep.home import Home
from soulkeep.rapport import signals
from soulkeep.rapport.signals.membership import checked_address


@dataclass(frozen=True)
class Membership:
    joined: bool
    url: str | None
    examples: list[dict[str, Any]]  # of the requests that the Garden would get


def preview(home: Home, url: str) -> Membership:
    """What joining would send. Nothing is contacted."""
    address = checked_address(url)
    rapport.status(home)  # adopts soulsync's rate and style, which the examples show
    return Membership(False, address, signals.examples(home))


def join(home: Home, url: str) -> None:
    signals.join(home, checked_address(url))


def receive(home: Home) -> signals.Signal | None:
    """Today's Signal. A Garden that cannot be reached gives a warning."""
    try:
        return signals.receive(home)
    except signals.GardenError as error:
        home.warn(error.text(home.language))
        return None


class Garden(Part):
    address = operation(signals.garden_address)
    preview = operation(preview)
    join = operation(join)
    leave = operation(signals.leave)
    emit = operation(signals.emit)
    receive = operation(receive)
    exchange = operation(signals.exchange)
