"""What the agent has learned about its own work. Records keep soul-archive's open-ended JSON form."""

from soulkeep.api.opening import Part, operation
from soulkeep.forge.lessons import overview, patterns, records
from soulkeep.forge.lessons.overview import Lesson
from soulkeep.forge.lessons.patterns import applications_of, confidence_of

__all__ = ["Lesson", "applications_of", "confidence_of"]


class Lessons(Part):
    status = operation(overview.status)
    for_task = operation(overview.lessons_for)
    library = operation(patterns.library)
    rate_pattern = operation(patterns.rate)
    tidy = operation(patterns.organise)
    add_reflection = operation(records.submit_reflection)
    add_critique = operation(records.submit_critique)
    add_episode = operation(records.submit_episode)
