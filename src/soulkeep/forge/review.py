"""The person's decisions: accept, edit, reject, undo and restore."""

from pathlib import Path
from typing import Literal

from soulkeep.documents import changes, document, markdown, proposals
from soulkeep.documents.proposals import OWN_KINDS, Draft
from soulkeep.documents.versions import Version
from soulkeep.errors import SoulError
from soulkeep.forge.rules import approval
from soulkeep.forge.timeline import find_version
from soulkeep.home import Home
from soulkeep.store import file_proposals, rules
from soulkeep.store.file_proposals import Proposal
from soulkeep.store.rules import Rule


def accept(home: Home, item: str, text: str | None = None) -> Proposal:
    """Write a proposal, or `text` in its place. If it may be out of date, it is checked again first."""
    from soulkeep.forge.classifier.claims import lead_of  # loads numpy

    shown = proposals.by_id(home.db, item)
    may_be_stale = shown.kind == "fact" or document.read(Path(shown.file), home.db).digest != shown.seen
    if shown.status == "open" and shown.kind in OWN_KINDS and may_be_stale:
        from soulkeep.forge.proposing import propose

        if not any(now.id == shown.id and now.current == shown.current for now in propose(home)):
            raise SoulError("forge.changed", path=shown.file)
        text = shown.proposed if text is None else text  # what they saw is what they get
    with home.db.transaction():
        done = changes.apply(home, shown.id, text)
        for rule in _rules_of(home, done):
            line = markdown.unwrapped(done.written or "")
            wording = (
                rule.text if done.kind == "gap" or line.endswith(rule.text) else line[len(lead_of(line)) :]
            )
            approval.accept(home, rule.id, wording[: approval.LONGEST], file=done.file)
    return done


def reject(home: Home, item: str) -> Proposal:
    with home.db.transaction():
        done = changes.reject(home, item)
        for rule in _rules_of(home, done):
            approval.drop(home, rule.id, "rejected")
    return done


def undo(home: Home) -> Version:
    version = changes.undo(home)
    if version.proposal and (undone := proposals.by_id(home.db, version.proposal)).proposed:
        for rule in _rules_of(home, undone):
            approval.reopen(home, rule.id)
    return version


def accept_rule(home: Home, item: str, text: str | None = None) -> Rule:
    """If we wrote the rule into a file, a new wording goes there too."""
    with home.db.transaction():
        before = approval.find(home, item)
        rule = approval.accept(home, item, text)
        _edit_line(home, before, rule.text)
    return rule


def drop_rule(home: Home, item: str, status: Literal["rejected", "retired"]) -> Rule:
    """Reject or retire it, and take out the line that we wrote for it."""
    with home.db.transaction():
        _edit_line(home, approval.find(home, item), None)
        return approval.drop(home, item, status)


def _edit_line(home: Home, rule: Rule, text: str | None) -> None:
    from soulkeep.forge.classifier.claims import lead_of  # loads numpy

    with home.as_owner():
        for proposal in file_proposals.select(home.db, subject=rule.id, status="open"):
            file_proposals.remove(home.db, proposal.id)
    if rule.status != "active" or not rule.file or text == rule.text:
        return
    for block in markdown.blocks(document.read(Path(rule.file)).lines):
        if block == (lead := lead_of(block)) + rule.text:
            draft = Draft(Path(rule.file), block, lead + text if text else "", home.say("rules.taken_out"))
            if edit := proposals.file_proposal(home, draft):
                changes.apply(home, edit.id)


def _rules_of(home: Home, proposal: Proposal) -> list[Rule]:
    """The rule that a proposal writes. One that turns a line round writes those of its stances."""
    subjects = proposal.subject.split() if proposal.kind in ("order", "gap") else []
    found = rules.select(home.db, status=("proposed", "active"))
    cited = set(proposal.evidence)
    return [
        rule
        for rule in found
        if rule.id in subjects or (rule.stance in subjects and cited & set(rule.evidence))
    ]


def restore(home: Home, when: str, file: Path | None = None) -> Version:
    """Put a file back to a version ("v3", "baseline") or to how it was on a date ("last week")."""
    return changes.restore(home, find_version(home, when, file))
