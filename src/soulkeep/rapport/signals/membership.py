"""Which Garden the person has joined, if any."""

import os

from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.llm.setup import host_of
from soulkeep.printable import one_line

VARIABLE = "SOUL_GARDEN_URL"
SETTING = "garden.url"  # not soulsync's `signalGardenUrl`, which people have without having chosen it


def garden_address(home: Home) -> str | None:
    named = os.environ.get(VARIABLE, "").strip() or home.config[SETTING]
    return checked_address(named) if named else None


def checked_address(text: str) -> str:
    """The Garden's page. The address of its API is taken too."""
    address = text.strip().rstrip("/").removesuffix("/api")
    if address.isprintable() and not set(address) & set(" ?#@") and host_of(address):
        return address
    raise SoulError("signals.bad_address", address=one_line(text.rpartition("@")[2]))


def join(home: Home, address: str) -> None:
    home.config.set(SETTING, checked_address(address))
    if os.environ.get(VARIABLE, "").strip():
        home.warn(home.say("signals.variable_wins"))


def leave(home: Home) -> None:
    home.config.set(SETTING, None)
    if os.environ.get(VARIABLE, "").strip():
        raise SoulError("signals.variable_set")
