"""Who is speaking: the one shape that the clone and every Relic are loaded into."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from datetime import time
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from soulkeep.nlp.likeness import Profile
from soulkeep.store.messages import Message

Mode = Literal["conflict", "silence", "late_night", "memory", "festive", "daily"]
MODES: tuple[Mode, ...] = ("conflict", "silence", "late_night", "memory", "festive", "daily")  # highest first

# A `record` is the persona's own past. The user `said` things about themselves, and `told` of a shared past,
# which may well be true but is not the persona's to claim.
Standing = Literal["record", "said", "told"]
CLONE = "owner"


@dataclass(frozen=True)
class Recollection:
    """Something that a reply may rest on."""

    id: str
    text: str
    standing: Standing = "record"
    title: str = ""
    when: str = ""
    quote: str = ""
    level: str = ""  # verbatim, artifact or impression
    source: str = ""
    uncertain: bool = False
    speaker: str = ""  # of a message, if it is neither the persona nor the user
    # A message has the turns around it, and the chance that it is about what was searched for.
    before: tuple["Recollection", ...] = field(default=(), compare=False)
    after: tuple["Recollection", ...] = field(default=(), compare=False)
    relevance: float = field(default=1, compare=False)
    asked_for: bool = field(default=False, compare=False)  # by its name or its kind, whatever its words

    @classmethod
    def quoting(cls, message: Message, quote: str, **more: Any) -> "Recollection":
        return cls(message.id, "", when=message.day or "", quote=quote, **more)

    def to_json(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self) if part.compare}

    @property
    def whole(self) -> str:
        return "\n".join(filter(None, (self.title, self.when, self.text, self.quote)))


class Field(NamedTuple):
    """A labelled line of a Relic's files."""

    kind: str
    label: str
    value: str
    message: str = ""  # the id of the one that it was distilled from


@dataclass
class Scene:
    """A Relic's own rules for a mode, which outrank the generic ones."""

    text: str = ""
    hours: tuple[time, time] | None = None
    at_once: bool = False  # silence needs one quiet message, not two
    opening: str = ""
    closing: str = ""
    lines: list[str] = field(default_factory=list)


@dataclass
class Persona:
    id: str
    name: str
    kind: str = "human"
    language: str = "en"
    region: str = ""
    folder: Path | None = None
    slug: str = ""
    aliases: list[str] = field(default_factory=list)
    status: str = ""  # living, memorial, fictional…
    summary: str = ""
    relation: str = ""  # as the folder words it
    user_names: list[str] = field(default_factory=list)
    address: str = ""  # what it calls the user
    calls_itself: str = ""
    identity: str = ""
    personality: str = ""
    rules: str = ""
    scenes: dict[Mode, Scene] = field(default_factory=dict)
    memories: list[Recollection] = field(default_factory=list)
    facts: list[Recollection] = field(default_factory=list)  # from SKILL.md, in the first person
    fields: dict[str, Field] = field(default_factory=dict)  # behind some of those, by id
    answers: dict[str, list[Recollection]] = field(default_factory=dict)  # the clone's, by what is asked
    examples: list[str] = field(default_factory=list)  # real lines
    habits: str = ""  # counted from them
    openings: list[str] = field(default_factory=list)
    sign_offs: list[str] = field(default_factory=list)
    voices: list[str] = field(default_factory=list)  # the members of a team
    exchanges: list[tuple[str, str]] = field(default_factory=list)  # sample messages, and its answers
    never_says: list[str] = field(default_factory=list)
    taboos: list[str] = field(default_factory=list)
    no_emoji: bool = False
    longest_reply: int | None = None  # characters
    manifest: dict[str, Any] = field(default_factory=dict)
    proactive: dict[str, Any] = field(default_factory=dict)
    # The clone, and a Relic that was made from a chat, have too many messages to load, and look them up.
    search: Callable[[str], list[Recollection]] | None = None

    @property
    def is_clone(self) -> bool:
        return self.id == CLONE

    @cached_property
    def voice(self) -> Profile:
        return Profile(self.examples)

    def scene(self, mode: Mode) -> Scene:
        return self.scenes.get(mode) or Scene()
