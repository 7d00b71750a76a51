"""What the person has said about an import, and the way to ask them more."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from soulkeep.sources import Question

# Gives a choice's value. None leaves the file unread; for the owner, "" means none of these.
Asker = Callable[[Question], str | None]


def nobody_to_ask(question: Question) -> None:
    """For unattended runs. The question comes back in the file's problem."""


@dataclass(frozen=True)
class Options:
    me: tuple[str, ...] = ()  # names or sender ids; remembered
    not_me: tuple[str, ...] = ()
    date_order: str | None = None  # remembered
    scripted: bool | None = None  # whether print-mode prompts count; remembered
    all_mine: bool = False  # text without speakers is the owner's
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # "speaker", "text" or "time" to a label
    speakers: tuple[str, ...] = ()
    owner_needed: bool = True  # False imports a chat in which the owner is absent or unknown
