"""What an import did."""

from collections import Counter
from dataclasses import dataclass, field

from soulkeep.errors import SoulError
from soulkeep.sources import Question


@dataclass(frozen=True)
class Speaker:
    name: str
    id: str | None
    messages: int
    mine: bool = False


@dataclass(frozen=True)
class FileProblem:
    path: str
    reason: str
    question: Question | None = None  # what to ask before trying again


@dataclass(frozen=True)
class FoundHost:
    name: str
    path: str


@dataclass
class Outcome:
    read: int = 0  # messages in the files that were opened
    new: int = 0
    problems: list[FileProblem] = field(default_factory=list)
    mine: int = 0  # of the new ones
    scripted: int = 0  # of the new ones
    dropped: Counter[str] = field(default_factory=Counter)
    skipped_senders: list[Speaker] = field(default_factory=list)  # in a host: kept only as context
    formats: Counter[str] = field(default_factory=Counter)  # messages read, by format
    hosts: list[FoundHost] = field(default_factory=list)
    unchanged_files: int = 0
    other_files: int = 0  # media, uploads and account data
    relabelled: int = 0  # stored messages that became, or stopped being, the owner's
    notes: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)  # named paths that gave nothing readable


@dataclass
class Written:
    """What one bundle added to the store."""

    new: int = 0
    mine: int = 0
    scripted: int = 0
    relabelled: int = 0
    corrected: int = 0  # misread before, and now removed or replaced
    chat_ids: list[int] = field(default_factory=list)


class Refused(SoulError):
    """A file gave no messages. `causes` are its bad lines."""

    def __init__(self, path: str, causes: list[SoulError]) -> None:
        super().__init__("sources.no_messages", path=path)
        self.causes = causes
