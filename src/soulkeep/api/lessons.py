"""What the agent has learned about its own work. Records keep soul-archive's open-ended JSON form."""

from os import PathLike

from soulkeep.api.opening import Part, operation
from soulkeep.files import real_folder
from soulkeep.forge.lessons import overview, patterns, records
from soulkeep.forge.lessons.overview import Lesson
from soulkeep.forge.lessons.patterns import applications_of, confidence_of
from soulkeep.home import Home

__all__ = ["Lesson", "applications_of", "confidence_of"]


def for_task(
    home: Home, task: str, count: int = 5, project: str | PathLike[str] | None = None
) -> list[Lesson]:
    """The approved rules, and the agent's own lessons on the task."""
    return overview.lessons_for(home, task, count, real_folder(project))


class Lessons(Part):
    status = operation(overview.status)
    for_task = operation(for_task)
    library = operation(patterns.library)
    rate_pattern = operation(patterns.rate)
    tidy = operation(patterns.organise)
    add_reflection = operation(records.submit_reflection)
    add_critique = operation(records.submit_critique)
    add_episode = operation(records.submit_episode)
