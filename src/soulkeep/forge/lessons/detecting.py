"""Critiques drawn from the corrections in the history. They are a record, and no lesson comes of them."""

from soulkeep.forge import history
from soulkeep.forge.classifier.subjects import ORDERS
from soulkeep.forge.lessons import records
from soulkeep.home import Home, as_owner
from soulkeep.printable import one_line
from soulkeep.store import agent_records, messages, rules

_PLAINLY = 0.9


@as_owner
def detect(home: Home) -> None:
    db = home.db
    if not records.switched_on(home, "auto_critique_on_correction"):
        return
    recent = history.recent(home)
    with db.transaction():
        repeated = {number for rule in rules.select(db) for number in rule.evidence}
        known = agent_records.messages_recorded(db)
        for said in recent:
            is_correction = said.stances & {*ORDERS, "pushback"} or said.correction >= _PLAINLY
            if said.number not in known and (is_correction or said.number in repeated):
                record = {
                    "timestamp": messages.by_numbers(db, [said.number])[0].time or home.stamp(),
                    "trigger": "user_correction",
                    "user_said": one_line(said.text, 300),
                    **dict.fromkeys(
                        ("what_i_did_wrong", "root_cause", "correction"), ""
                    ),  # for the agent to say
                    "severity": "high" if said.number in repeated else "medium",
                }
                agent_records.put(db, "correction", record, message=said.number, copy=said.number)
