"""Taking the answer to a packet."""

from collections.abc import Mapping
from typing import Any

from soulkeep.archive import submitted
from soulkeep.archive.submitted import Refusal, Submission
from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.llm.protocol import json_in
from soulkeep.store import study
from soulkeep.study import rules

LONGEST_ANSWER = 200_000  # characters
MOST_ITEMS = 150


class Unreadable(SoulError):
    """The packet stays open."""


def parsed(answer: object) -> tuple[list[Any], list[Any]]:
    """Its claims and its rules. Text may hold the JSON among other words."""
    if isinstance(answer, str) and len(answer) > LONGEST_ANSWER:
        raise Unreadable("study.too_long", items=MOST_ITEMS, characters=LONGEST_ANSWER)
    found = json_in(answer) if isinstance(answer, str) else answer
    if not isinstance(found, Mapping) or found.keys().isdisjoint(("claims", "rules")):
        raise Unreadable("study.unreadable")
    claims, proposed = found.get("claims", []), found.get("rules", [])
    if not (isinstance(claims, list) and isinstance(proposed, list)):
        raise Unreadable("study.unreadable")
    if len(claims) + len(proposed) > MOST_ITEMS:
        raise Unreadable("study.too_long", items=MOST_ITEMS, characters=LONGEST_ANSWER)
    return claims, proposed


def take(home: Home, packet: int, answer: object) -> Submission:
    """Keep what passes, and close the packet. The slow checks come before the store is locked."""
    claims, proposed = parsed(answer)
    among = study.messages_in(home.db, packet)
    findings = [submitted.check(home, claim, among) for claim in claims]
    checked = [rules.check(home, rule, among) for rule in proposed]
    with home.db.transaction():
        outcome = submitted.record(home, findings)
        for index, rule in enumerate(checked):
            filed = rule if isinstance(rule, str) else rules.propose(home, rule)
            if isinstance(filed, str):
                outcome.refused.append(Refusal(index, home.say(f"archive.refused.{filed}"), "rules"))
            else:
                outcome.accepted.append(filed.id)
        study.mark_answered(home.db, (message.number for message in among))
    return outcome
