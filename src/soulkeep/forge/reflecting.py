"""Reflecting on the history. No file of the person's is changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from soulkeep.documents import document, versions
from soulkeep.documents.instruction_files import project_file, standing_files
from soulkeep.forge import history
from soulkeep.forge.classifier.claims import claims_in
from soulkeep.forge.insights.finding import Insight, numbers_of
from soulkeep.forge.insights.gaps import Behaviour, Gap
from soulkeep.home import Home
from soulkeep.store import observations

GAPS = "aspiration_gaps"


@dataclass(frozen=True)
class Reflection:
    insights: list[Insight]
    gaps: list[Gap]
    messages: int  # how many were read


def reflect(home: Home) -> Reflection:
    from soulkeep.forge.insights.signals import insights

    behaviour = Behaviour(home, history.recent(home))
    gaps = find_gaps(home, behaviour)
    told = [
        Insight(
            gap.id,
            GAPS,
            home.say("forge.gap", file=gap.file.name, claim=gap.claim.sentence, observed=gap.observed),
            numbers_of(gap.shown_by),
        )
        for gap in gaps
    ]
    found = [*insights(home, behaviour), *told]
    lines = {gap.id: gap.claim.line for gap in gaps}
    observations.replace_insights(
        home.db, ((i.id, i.signal, i.text, lines.get(i.id), i.evidence) for i in found)
    )
    return Reflection(found, gaps, len(behaviour.history))


def find_gaps(home: Home, behaviour: Behaviour) -> list[Gap]:
    """Each file is also kept as a version, if it is new or was edited."""
    found: list[Gap] = []
    for file, tested in _files(home, behaviour):
        seen = document.read(file)
        if seen.exists:
            versions.note(home, seen)
            found += tested.gaps(file, claims_in(versions.readable_lines(home.db, seen)))
    return found


def _files(home: Home, behaviour: Behaviour) -> Iterator[tuple[Path, Behaviour]]:
    """A project's file is tested against what was said in that project."""
    seen = set()
    for file in standing_files(home):
        if file.resolve() not in seen:  # CLAUDE.md is often a link to AGENTS.md
            seen.add(file.resolve())
            yield file, behaviour
    for project, host in sorted({(said.project, said.host) for said in behaviour.history if said.project}):
        own = project_file(project, host)
        if own and own.resolve() not in seen:
            seen.add(own.resolve())
            yield own, Behaviour(home, [said for said in behaviour.history if said.project == project])
