"""Membership of a Signal Garden, and the day's Signals."""

from dataclasses import dataclass
from typing import Any

from soulkeep import rapport
from soulkeep.api.opening import Part, operation
from soulkeep.keep import Keep
from soulkeep.rapport import signals
from soulkeep.rapport.signals.membership import checked_address


@dataclass(frozen=True)
class Membership:
    joined: bool
    url: str | None
    examples: list[dict[str, Any]]  # of the requests that the Garden would get


def preview(keep: Keep, url: str) -> Membership:
    """What joining would send. Nothing is contacted."""
    address = checked_address(url)
    rapport.status(keep)  # adopts soulsync's rate and style, which the examples show
    return Membership(False, address, signals.examples(keep))


def join(keep: Keep, url: str) -> None:
    signals.join(keep, checked_address(url))


def receive(keep: Keep) -> signals.Signal | None:
    """Today's Signal. A Garden that cannot be reached gives a warning."""
    try:
        return signals.receive(keep)
    except signals.GardenError as error:
        keep.warn(error.text(keep.language))
        return None


class Garden(Part):
    address = operation(signals.garden_address)
    preview = operation(preview)
    join = operation(join)
    leave = operation(signals.leave)
    emit = operation(signals.emit)
    receive = operation(receive)
    exchange = operation(signals.exchange)
