"""Decisions on claims that can be taken back."""

from collections.abc import Callable
from dataclasses import dataclass

from soulkeep.api.analysis import analyse
from soulkeep.archive import review
from soulkeep.errors import SoulError
from soulkeep.keep import Keep
from soulkeep.language.printable import one_line
from soulkeep.store import claims, decisions
from soulkeep.store.claims import Claim


@dataclass(frozen=True)
class Decision:
    claim: Claim  # as it was
    turns: range


def decide(keep: Keep, claim_id: str, act: Callable[[], object]) -> Decision:
    """Run one of `archive.review`'s functions on a claim, and note what it decides."""
    db = keep.db
    with db.transaction():
        claim = claims.by_id(db, claim_id)
        if claim is None:
            raise SoulError("core.unknown_id", id=one_line(claim_id))
        first = decisions.latest_turn(db) + 1
        act()
        turns = range(first, decisions.latest_turn(db) + 1)
    analyse(keep, extract=False)
    return Decision(claim, turns)


def take_back(keep: Keep, decision: Decision) -> None:
    review.take_back(keep, decision.claim, decision.turns)
    analyse(keep, extract=False)
