"""Membership of a Signal Garden, and the day's Signals."""

from dataclasses import dataclass
from typing import Any

from soulkeep.api.opening import Part, operation
from soulkeep.home import Home
from soulkeep.rapport import scoring
from soulkeep.rapport.received import Signal
from soulkeep.rapport.signals import compose, daily, membership
from soulkeep.rapport.signals.transport import GardenError


@dataclass(frozen=True)
class Membership:
    joined: bool
    url: str | None
    examples: list[dict[str, Any]]  # of the requests that the Garden would get


def preview(home: Home, url: str) -> Membership:
    """What joining would send. Nothing is contacted."""
    address = membership.checked_address(url)
    scoring.status(home)  # adopts soulsync's rate and style, which the examples show
    return Membership(False, address, compose.examples(home))


def receive(home: Home) -> Signal | None:
    """Today's Signal. A Garden that cannot be reached gives a warning."""
    try:
        return daily.receive(home)
    except GardenError as error:
        home.warn(error.text(home.language))
        return None


class Garden(Part):
    address = operation(membership.garden_address)
    preview = operation(preview)
    join = operation(membership.join)
    leave = operation(membership.leave)
    emit = operation(daily.emit)
    receive = operation(receive)
    exchange = operation(daily.exchange)
