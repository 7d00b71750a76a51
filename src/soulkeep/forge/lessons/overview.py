"""What the agent has learned: in all, and for the task at hand."""

from dataclasses import dataclass

from soulkeep.files import StrPath, real_folder
from soulkeep.forge import history
from soulkeep.forge.classifier.subjects import ORDERS
from soulkeep.forge.lessons import patterns, records
from soulkeep.forge.rules import approval
from soulkeep.home import Home, as_owner
from soulkeep.printable import one_line
from soulkeep.store import agent_records, messages, rules

# Where each kind of record keeps its lesson, and what that lesson was about.
_LESSON_FIELDS = {
    "reflection": ("lesson", "task"),
    "correction": ("correction", "user_said"),
    "episode": ("key_insight", "task"),
}
_LEAST_CONFIDENCE = 0.4
_PLAINLY = 0.9  # the chance from which a message is taken for a correction


@dataclass(frozen=True)
class Lesson:
    id: str
    kind: str
    text: str
    approved: bool = False  # by the person; if not, it is the agent's own


def status(home: Home) -> dict[str, int | bool]:

    _record_corrections(home)
    counts = {f"{kind}s": len(agent_records.of_kind(home.db, kind)) for kind in records.KINDS}
    return {"enabled": records.switched_on(home), **counts, "patterns": len(patterns.library(home))}


@as_owner
def _record_corrections(home: Home) -> None:
    """Critiques drawn from the corrections in the history. They are a record, and no lesson comes of them."""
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
                    # For the agent to say.
                    **dict.fromkeys(("what_i_did_wrong", "root_cause", "correction"), ""),
                    "severity": "high" if said.number in repeated else "medium",
                }
                agent_records.put(db, "correction", record, message=said.number, copy=said.number)


def lessons_for(home: Home, task: str, count: int = 5, project: StrPath | None = None) -> list[Lesson]:
    """The approved rules, those that bear on the task first, and then the agent's own lessons on it."""
    from soulkeep.forge.classifier.terms import are_opposed
    from soulkeep.recall.texts import rank_texts

    approved = [
        Lesson(rule.id, "rule", rule.text, approved=True)
        for rule in approval.in_force(home, real_folder(project))
    ]
    found = [*((lesson, "") for lesson in approved), *_own(home)]
    matches = (
        rank_texts(task, [f"{lesson.text} {about}" for lesson, about in found], 4 * count) if found else []
    )
    relevant = [found[match.index][0] for match in matches if match.relevant]
    chosen: dict[str, Lesson] = {}
    for lesson in [*sorted(relevant, key=lambda lesson: not lesson.approved), *approved]:
        if lesson.approved or not any(
            are_opposed(lesson.text, other.text) for other in (*approved, *chosen.values())
        ):
            chosen.setdefault(lesson.text, lesson)
    return list(chosen.values())[:count]


def _own(home: Home) -> list[tuple[Lesson, str]]:
    """Each with what it was about. None that the person turned down, or that keeps failing."""
    if not records.switched_on(home):
        return []
    found, decided = [], rules.select(home.db, decided=True)
    unwanted, refused = {rule.text for rule in decided}, {rule.id for rule in decided}
    for rule in rules.select(home.db, origin="agent", status="proposed"):
        pattern = patterns.pattern_of(rule)
        found.append((Lesson(rule.id, "pattern", one_line(rule.text, 500)), str(pattern.get("name", ""))))
        if patterns.confidence_of(pattern) < _LEAST_CONFIDENCE:
            unwanted.add(rule.text)

    for kind, (field, about) in _LESSON_FIELDS.items():
        found += [
            (Lesson(item, kind, one_line(str(record[field]), 500)), str(record.get(about, "")))
            for item, record in agent_records.of_kind(home.db, kind, submitted_only=True).items()
            if record.get(field) and str(record.get("pattern_id")) not in refused
        ]
    return [(lesson, about) for lesson, about in found if lesson.text not in unwanted]
