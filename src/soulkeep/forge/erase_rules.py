"""The forge's side of forgetting: its proposals and rules, and the lines of the person's files."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from soulkeep.documents import document, versions
from soulkeep.documents.document import Document
from soulkeep.documents.instruction_files import standing_files, user_file
from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.nlp.names import plain
from soulkeep.store import Store, file_proposals, file_versions, messages, rules
from soulkeep.store.erasing import Change
from soulkeep.store.pruning import Holds


@dataclass(frozen=True)
class AffectedFile:
    """One of the person's files, and its lines that hold what is being forgotten."""

    file: Document
    lines: list[str]


def derived_lines(db: Store, erased: set[int]) -> set[str]:
    """The lines that were written on the strength of these messages alone."""
    return {
        line.strip()
        for proposal in file_proposals.select(db, status="accepted")
        if proposal.evidence and erased.issuperset(proposal.evidence)
        for line in (proposal.written or "").splitlines()
        if line.strip()
    }


def files_holding(home: Home, holds: Holds, also: list[Path]) -> Iterator[AffectedFile]:
    """In the files of `also`, lines that were forgotten earlier count too."""
    known = map(Path, file_versions.files(home.db, with_proposals=True))
    for path in sorted({*known, *standing_files(home), *filter(None, [user_file(home)])}):
        try:
            file = document.read(path)
        except (OSError, SoulError):
            continue
        earlier = versions.forgotten_in(home.db, file) if path.resolve() in also else set()
        if lines := [
            line for line in file.lines if line in earlier or (line.strip() and holds(line.strip()))
        ]:
            yield AffectedFile(file, lines)


def remove_lines(held: AffectedFile) -> None:
    body = held.file.body
    for line in held.lines:
        body = document.replaced(body, line, "") or ""
    document.write(held.file, replace(held.file, body=body))


def erase(db: Store, erased: set[int], holds: Holds, *, for_good: bool) -> list[Change]:
    """Call this before the messages are erased. What was decided outlasts messages that merely expire."""
    changes = []
    for proposal in file_proposals.select(db):
        if erased.isdisjoint(proposal.evidence):
            continue
        if proposal.status == "open" or (for_good and erased.issuperset(proposal.evidence)):
            file_proposals.remove(db, proposal.id)
            changes.append(Change("proposals", proposal.written or proposal.proposed))
        elif proposal.reason:  # the decision stands; only the reason quotes messages
            file_proposals.clear_reason(db, proposal.id)
            changes.append(Change("proposals", proposal.reason))
    for rule in rules.select(db):
        said = messages.by_numbers(db, erased.intersection(rule.evidence))
        is_quoted = any(plain(rule.text).strip(".。") in plain(message.text) for message in said)
        is_baseless = erased.issuperset(rule.evidence) and rule.origin != "person"
        if said and (not rule.decided or (for_good and (is_quoted or is_baseless))):
            rules.remove(db, rule.id)
            changes.append(Change("rules", rule.text))
    return changes + [Change("file_versions", file) for file in versions.forget_lines(db, holds)]
