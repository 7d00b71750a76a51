"""The forge's side of forgetting: its proposals and rules, and the kept versions of files."""

from soulkeep.documents import versions
from soulkeep.nlp.names import plain
from soulkeep.store import Store, file_proposals, messages, rules
from soulkeep.store.erasing import Change
from soulkeep.store.pruning import Holds


def derived_lines(db: Store, erased: set[int]) -> set[str]:
    """The lines that were written on the strength of these messages alone."""
    return {
        line.strip()
        for proposal in file_proposals.select(db, status="accepted")
        if proposal.evidence and erased.issuperset(proposal.evidence)
        for line in (proposal.written or "").splitlines()
        if line.strip()
    }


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
            file_proposals.update(db, proposal.id, reason="")
            changes.append(Change("proposals", proposal.reason))
    for rule in rules.select(db):
        said = messages.by_numbers(db, erased.intersection(rule.evidence))
        is_quoted = any(plain(rule.text).strip(".。") in plain(message.text) for message in said)
        is_baseless = erased.issuperset(rule.evidence) and rule.origin != "person"
        if said and (not rule.decided or (for_good and (is_quoted or is_baseless))):
            rules.remove(db, rule.id)
            changes.append(Change("rules", rule.text))
    return changes + [Change("file_versions", file) for file in versions.forget_lines(db, holds)]
