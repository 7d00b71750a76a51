"""The person's decisions: accept, edit, reject, undo and restore."""

from collections.abc import Callable
from pathlib import Path

from soulkeep.errors import SoulError
from soulkeep.forge.editing import changes, document, markdown, proposals
from soulkeep.forge.editing.proposals import OWN_KINDS, waiting
from soulkeep.forge.editing.versions import Version
from soulkeep.forge.rules import book
from soulkeep.forge.timeline import find_version
from soulkeep.keep import Keep
from soulkeep.store import file_proposals, rules
from soulkeep.store.file_proposals import Proposal
from soulkeep.store.rules import Rule

__all__ = ["accept", "accept_rule", "drop_rule", "reject", "restore", "undo", "waiting"]


def accept(keep: Keep, item: str, text: str | None = None) -> Proposal:
    """Write a proposal, or `text` in its place. If it may be out of date, it is checked again first."""
    from soulkeep.forge.reading.claims import lead_of  # loads numpy

    shown = proposals.by_id(keep.db, item)
    may_be_stale = shown.kind == "fact" or document.read(Path(shown.file), keep.db).digest != shown.seen
    if shown.status == "open" and shown.kind in OWN_KINDS and may_be_stale:
        from soulkeep.forge.proposing import propose

        if not any(now.id == shown.id and now.current == shown.current for now in propose(keep)):
            raise SoulError("forge.changed", path=shown.file)
        text = shown.proposed if text is None else text  # what they saw is what they get
    with keep.db.transaction():
        done = changes.apply(keep, shown.id, text)
        for rule in _rules_of(keep, done):
            line = markdown.unwrapped(done.written or "")
            wording = (
                rule.text if done.kind == "gap" or line.endswith(rule.text) else line[len(lead_of(line)) :]
            )
            book.accept(keep, rule.id, wording[: book.LONGEST], file=done.file)
    return done


def reject(keep: Keep, item: str) -> Proposal:
    with keep.db.transaction():
        done = changes.reject(keep, item)
        for rule in _rules_of(keep, done):
            book.reject(keep, rule.id)
    return done


def undo(keep: Keep) -> Version:
    version = changes.undo(keep)
    if version.proposal and (undone := proposals.by_id(keep.db, version.proposal)).proposed:
        for rule in _rules_of(keep, undone):
            book.reopen(keep, rule.id)
    return version


def accept_rule(keep: Keep, item: str, text: str | None = None) -> Rule:
    """If we wrote the rule into a file, a new wording goes there too."""
    with keep.db.transaction():
        before = book.find(keep, item)
        rule = book.accept(keep, item, text)
        _edit_line(keep, before, rule.text)
    return rule


def drop_rule(keep: Keep, item: str, decide: Callable[[Keep, str], Rule]) -> Rule:
    """Reject or retire it, and take out the line that we wrote for it."""
    with keep.db.transaction():
        _edit_line(keep, book.find(keep, item), None)
        return decide(keep, item)


def _edit_line(keep: Keep, rule: Rule, text: str | None) -> None:
    from soulkeep.forge.reading.claims import lead_of  # loads numpy

    with keep.as_owner():
        for proposal in file_proposals.select(keep.db, subject=rule.id, status="open"):
            file_proposals.remove(keep.db, proposal.id)
    if rule.status != "active" or not rule.file or text == rule.text:
        return
    for block in markdown.blocks(document.read(Path(rule.file)).lines):
        if block == (lead := lead_of(block)) + rule.text:
            reason = keep.say("rules.taken_out")
            if edit := proposals.file_proposal(
                keep, Path(rule.file), block, lead + text if text else "", reason
            ):
                changes.apply(keep, edit.id)


def _rules_of(keep: Keep, proposal: Proposal) -> list[Rule]:
    """The rule that a proposal writes. One that turns a line round writes those of its stances."""
    subjects = proposal.subject.split() if proposal.kind in ("order", "gap") else []
    found = rules.select(keep.db, status=("proposed", "active"))
    cited = set(proposal.evidence)
    return [
        rule
        for rule in found
        if rule.id in subjects or (rule.stance in subjects and cited & set(rule.evidence))
    ]


def restore(keep: Keep, when: str, file: Path | None = None) -> Version:
    """Put a file back to a version ("v3", "baseline") or to how it was on a date ("last week")."""
    return changes.restore(keep, find_version(keep, when, file))
