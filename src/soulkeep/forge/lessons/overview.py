"""What the agent has learned: in all, and for the task at hand."""

from dataclasses import dataclass

from soulkeep.forge.lessons import patterns, records
from soulkeep.forge.rules import approval
from soulkeep.home import Home
from soulkeep.printable import one_line
from soulkeep.store import agent_records, rules

# Where each kind of record keeps its lesson, and what that lesson was about.
_LESSON_FIELDS = {
    "reflection": ("lesson", "task"),
    "correction": ("correction", "user_said"),
    "episode": ("key_insight", "task"),
}
_LEAST_CONFIDENCE = 0.4


@dataclass(frozen=True)
class Lesson:
    id: str
    kind: str
    text: str
    approved: bool = False  # by the person; if not, it is the agent's own


def status(home: Home) -> dict[str, int | bool]:
    from soulkeep.forge.lessons.detecting import detect

    detect(home)
    counts = {f"{kind}s": len(agent_records.of_kind(home.db, kind)) for kind in records.KINDS}
    return {"enabled": records.switched_on(home), **counts, "patterns": len(patterns.library(home))}


def lessons_for(home: Home, task: str, count: int = 5, project: str | None = None) -> list[Lesson]:
    """The approved rules, those that bear on the task first, and then the agent's own lessons on it."""
    from soulkeep.forge.classifier.terms import are_opposed
    from soulkeep.recall.texts import rank_texts

    approved = [
        Lesson(rule.id, "rule", rule.text, approved=True) for rule in approval.in_force(home, project)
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
    found, unwanted = [], {rule.text for rule in rules.select(home.db, decided=True)}
    for rule in rules.select(home.db, origin="agent", status="proposed"):
        pattern = patterns.pattern_of(rule)
        found.append((Lesson(rule.id, "pattern", one_line(rule.text, 500)), str(pattern.get("name", ""))))
        if patterns.confidence_of(pattern) < _LEAST_CONFIDENCE:
            unwanted.add(rule.text)
    refused = {rule.id for rule in rules.select(home.db, decided=True)}
    for kind, (field, about) in _LESSON_FIELDS.items():
        found += [
            (Lesson(item, kind, one_line(str(record[field]), 500)), str(record.get(about, "")))
            for item, record in agent_records.of_kind(home.db, kind, submitted_only=True).items()
            if record.get(field) and str(record.get("pattern_id")) not in refused
        ]
    return [(lesson, about) for lesson, about in found if lesson.text not in unwanted]
