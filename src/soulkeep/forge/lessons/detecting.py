"""Critiques drawn from the corrections in the history. They are a record, and no lesson comes of them."""

from soulkeep.forge import history
from soulkeep.forge.lessons import records
from soulkeep.forge.reading.subjects import ORDERS
from soulkeep.keep import Keep, as_owner
from soulkeep.language.printable import one_line
from soulkeep.store import agent_records, messages, rules

_PLAINLY = 0.9


@as_owner
def detect(keep: Keep) -> None:
    db = keep.db
    if not records.switched_on(keep, "auto_critique_on_correction"):
        return
    recent = history.recent(keep)
    with db.transaction():
        repeated = {number for rule in rules.select(db) for number in rule.evidence}
        known = agent_records.messages_recorded(db)
        for said in recent:
            is_correction = said.stances & {*ORDERS, "pushback"} or said.correction >= _PLAINLY
            if said.number not in known and (is_correction or said.number in repeated):
                record = {
                    "timestamp": messages.by_numbers(db, [said.number])[0].time or keep.stamp(),
                    "trigger": "user_correction",
                    "user_said": one_line(said.text, 300),
                    **dict.fromkeys(
                        ("what_i_did_wrong", "root_cause", "correction"), ""
                    ),  # for the agent to say
                    "severity": "high" if said.number in repeated else "medium",
                }
                agent_records.put(db, "correction", record, message=said.number, copy=said.number)
