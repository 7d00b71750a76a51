"""How the person's files have changed, and whether each change helped."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from soulkeep.documents import document, proposals, versions
from soulkeep.documents.instruction_files import standing_files
from soulkeep.documents.versions import Version
from soulkeep.errors import SoulError
from soulkeep.forge import history
from soulkeep.forge.classifier.subjects import ORDERS
from soulkeep.forge.insights.finding import chance_of_at_least
from soulkeep.home import Home
from soulkeep.printable import one_line
from soulkeep.store import evidence, file_versions, rules
from soulkeep.store.file_proposals import Proposal
from soulkeep.store.observations import Said

_BY_CHANCE = 0.05
_LEAST_EXPECTED = 3  # corrections that the old rate would have brought by now


@dataclass(frozen=True)
class Effect:
    verdict: str  # too_early, helped or no_change
    before: int
    messages_before: int
    since: int
    messages_since: int


@dataclass(frozen=True)
class Entry:
    version: str
    file: str
    time: str
    cause: str
    undone: bool
    removed: list[str]
    added: list[str]
    proposal: str | None
    reason: str | None
    effect: Effect | None


def timeline(home: Home, file: Path | None = None) -> list[Entry]:
    """Every version of one file or of all, oldest first."""
    entries = []
    last: dict[str, list[str]] = {}
    recent: list[Said] | None = None
    for version in _versions(home, file):
        lines = version.document.lines
        changed = list(difflib.unified_diff(last.get(version.file, lines), lines, n=0))[2:]
        last[version.file] = lines
        proposal = (
            proposals.by_id(home.db, version.proposal)
            if version.proposal and version.cause == "accept"
            else None
        )
        effect = None
        if proposal and not version.undone:
            recent = history.recent(home) if recent is None else recent
            effect = _effect(home, proposal, recent)
        removed, added = (
            [line[1:] for line in changed if line[0] == sign and line[1:].strip()] for sign in "-+"
        )
        entries.append(
            Entry(version.id, version.file, version.made, version.cause, bool(version.undone), removed, added,
                  version.proposal, proposal.reason if proposal else None, effect)
        )  # fmt: skip
    return entries


def diff(home: Home, when: str | None = None, file: Path | None = None) -> str:
    """A unified diff from a version or date, by default the baseline, to the file as it is now."""
    old = find_version(home, when or "baseline", file)
    now = document.read(Path(old.file), home.db)
    forgotten = versions.forgotten_in(home.db, now)
    return "\n".join(
        difflib.unified_diff(
            old.document.lines,
            [line for line in now.lines if line not in forgotten],
            f"{now.path.name} {old.id}",
            old.file,
            lineterm="",
        )
    )


def find_version(home: Home, when: str, file: Path | None = None) -> Version:
    """A date means the file as it stood at the end of that day; a longer period, at its start."""
    from soulkeep.nlp.dates import read_days

    when = when.strip()
    if numbered := re.fullmatch(r"[vV]?(\d{1,3})|[vV](\d{1,15})", when):
        found = [
            version for version in _versions(home, file) if version.number == int(numbered[1] or numbered[2])
        ]
    else:
        found = _versions(home, file or next(iter(standing_files(home)), None))
        if when == "baseline":
            found = found[:1]
        elif days := read_days(when, home.now().date()):
            dated = [(datetime.fromisoformat(v.made).astimezone(home.zone).date(), v) for v in found]
            found = [v for day, v in dated if day <= days[0]] or [v for day, v in dated if day <= days[1]][:1]
        else:
            found = []
    if not found:
        raise SoulError("forge.unknown_version", when=one_line(when))
    return found[-1]


def note_outside_edits(home: Home) -> None:
    known = map(Path, file_versions.files(home.db))
    for file in dict.fromkeys([*known, *standing_files(home)]):
        if file.is_file():
            versions.note(home, document.read(file))


def _versions(home: Home, file: Path | None) -> list[Version]:
    note_outside_edits(home)
    found = versions.select(home.db)
    if file is None:
        return found
    # A bare name, such as USER.md, means the file that we know by it.
    named = [version for version in found if version.file == str(file.absolute())]
    return named or [version for version in found if Path(version.file).name == str(file)]


def _effect(home: Home, proposal: Proposal, recent: Sequence[Said]) -> Effect | None:
    corrections = _corrections(home, proposal, recent)
    if not corrections or not proposal.decided:
        return None
    accepted = datetime.fromisoformat(proposal.decided).timestamp()
    # An undated message is later than the change if it was learned after all the evidence for it.
    newest = max(proposal.evidence, default=0)
    cited = {said.conversation for said in recent if said.number <= newest}
    later = {s.number for s in recent if (s.instant > accepted if s.instant else s.conversation not in cited)}
    since, before, earlier = len(corrections & later), len(corrections - later), len(recent) - len(later)
    share = earlier / len(recent)
    if before and chance_of_at_least(before, before + since, share) < _BY_CHANCE:
        verdict = "helped"
    else:
        expected = before * len(later) / max(earlier, 1)
        verdict = "no_change" if since >= max(_LEAST_EXPECTED, expected / 2) else "too_early"
    return Effect(verdict, before, earlier, since, len(later))


def _corrections(home: Home, proposal: Proposal, recent: Sequence[Said]) -> set[int]:
    """The messages that make the correction which a proposal answered."""
    if rule := rules.by_id(home.db, proposal.subject):
        from soulkeep.forge.rules.finding import refresh

        refresh(home)
        return {said.number for said in recent}.intersection(evidence.numbers_of(home.db, rule.id))
    stances = ORDERS.intersection(proposal.subject.split())
    return {said.number for said in recent if said.stances & stances}
