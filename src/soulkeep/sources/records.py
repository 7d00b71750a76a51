"""What a reader yields."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from typing import Literal

from soulkeep.errors import SoulError

USER = "user"
ASSISTANT = "assistant"
ME = "Me"  # an owner who is marked but not named

SESSION_READ = "read until "  # and a session's id: the key of a checkpoint whose stamp is an epoch
UNNAMED_SESSION = "#"  # opens the key of a chat that repeats transcripts without saying which

Stop = Literal["refusal", "interruption"]


@dataclass(slots=True, eq=False)
class Chat:
    """One thread. Its fields are read after the file ends, so a reader may fill them in late."""

    key: str | None = None  # the same in every export; without one, the chat is known by its messages
    title: str = ""
    kind: Literal["agent", "export"] | None = "export"  # None: whichever its speakers suggest
    named: bool = False  # every sitting is printed under exactly this title
    peer: str | None = None  # who the app says the chat is with
    project: str | None = None


@dataclass(slots=True)
class Message:
    chat: Chat
    speaker: str
    text: str
    time: datetime | None = None  # naive for wall time
    id: str | None = None
    sender_id: str | None = None
    mine: bool | None = None  # None when the file does not say
    scripted: bool = False
    part: str = ""  # changes at each reset
    identity: str | None = None  # for a message that the app copies from one chat into another
    follows: Stop | None = None  # the person had just refused a tool, or stopped the agent
    uncut: str | None = None  # the text before others' words were cut out; one stored like that is replaced


@dataclass(frozen=True, slots=True)
class Dropped:
    """A record left out on purpose."""

    reason: str
    prompt: bool = False  # it opened a turn, so the next reply answers it and not an earlier message
    message: Message | None = None  # as if someone had typed it; one stored like that is removed


@dataclass(frozen=True, slots=True)
class Problem:
    """A record that could not be read. To refuse the whole file, raise the error instead."""

    error: SoulError


@dataclass(frozen=True, slots=True)
class Owner:
    """The file marks this sender id as its owner's."""

    sender_id: str


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """How far one part of a file was read. It comes back in `Source.checkpoints` on the next run."""

    key: str
    stamp: str

    @classmethod
    def of(cls, key: str, *state: object) -> "Checkpoint":
        return cls(key, blake2b(ascii(state).encode(), digest_size=8).hexdigest())

    def is_new(self, earlier: Mapping[str, str]) -> bool:
        return earlier.get(self.key) != self.stamp


Record = Message | Dropped | Problem | Owner | Checkpoint
