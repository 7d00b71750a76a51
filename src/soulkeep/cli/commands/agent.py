from typing import TYPE_CHECKING, Any

import click

from soulkeep.cli.door import Door, project_option, with_door
from soulkeep.language.printable import one_line

if TYPE_CHECKING:
    from soulkeep.api.lessons import Lesson


_outcome = click.option(
    "--outcome", type=click.Choice(["success", "partial", "failure"]), default="success", show_default=True
)


@click.group("agent", invoke_without_command=True)
@with_door
def command(door: Door) -> None:
    """Keep and look up what your agent has learned about its own work."""
    if click.get_current_context().invoked_subcommand is None:
        _show_status(door)


@command.command("status")
@with_door
def status_command(door: Door) -> None:
    """Count the reflections, corrections, episodes and patterns."""
    _show_status(door)


@command.command("patterns")
@with_door
def patterns_command(door: Door) -> None:
    """List the pattern library, the surest first."""

    found = door.soul.lessons.library()
    door.show(
        found,
        lambda: [_pattern_line(door, pattern) for pattern in found] or [door.say("forge_agent.no_patterns")],
    )


@command.command("lessons")
@click.argument("task")
@click.option("-k", "count", type=click.IntRange(1, 100), default=5, show_default=True, help="How many.")
@project_option
@with_door
def lessons_command(door: Door, task: str, count: int, project: str) -> None:
    """Show the approved rules, and the agent's own lessons on a task."""

    found = door.soul.lessons.for_task(task, count, project)
    door.show(
        found,
        lambda: [_lesson_line(door, lesson) for lesson in found] or [door.say("forge_agent.no_lessons")],
    )


@command.command("reflect")
@click.argument("task")
@_outcome
@click.option("--went-well", multiple=True, metavar="TEXT", help="What worked. Can be repeated.")
@click.option("--went-wrong", multiple=True, metavar="TEXT", help="What did not. Can be repeated.")
@click.option("--lesson", help="What to do next time. It joins the pattern library.")
@with_door
def reflect_command(door: Door, **given: Any) -> None:
    """Record the agent's look back at a finished task."""

    _show_saved(door, door.soul.lessons.add_reflection(**given))


@command.command("critique")
@click.argument("user_said")
@click.option("--did-wrong", default="", metavar="TEXT", help="What the mistake was.")
@click.option("--root-cause", default="", metavar="TEXT", help="Why it happened.")
@click.option("--correction", default="", help="What to do instead. It joins the pattern library.")
@click.option("--severity", type=click.Choice(["low", "medium", "high"]), default="medium", show_default=True)
@with_door
def critique_command(door: Door, **given: Any) -> None:
    """Record the agent's account of being corrected."""

    _show_saved(door, door.soul.lessons.add_critique(**given))


@command.command("episode")
@click.argument("task")
@_outcome
@click.option("--skill", help="The skill that was used.")
@click.option("--insight", help="What it taught.")
@click.option("--feedback", help="What the user said of the result.")
@with_door
def episode_command(door: Door, **given: Any) -> None:
    """Record a piece of work."""

    _show_saved(door, door.soul.lessons.add_episode(**given))


@command.command("applied")
@click.argument("item", metavar="PATTERN_ID")
@click.option("--helped/--failed", default=True, help="Raises or lowers its confidence.")
@with_door
def applied_command(door: Door, item: str, helped: bool) -> None:
    """Record that a pattern was used."""

    pattern = door.soul.lessons.rate_pattern(item, helped=helped)
    door.show(pattern, _pattern_line(door, pattern))


@command.command("tidy")
@with_door
def tidy_command(door: Door) -> None:
    """Merge duplicate patterns, and prune those that keep failing."""

    counts = door.soul.lessons.tidy()
    door.show(counts, door.say("forge_agent.organised", **counts))


def _show_status(door: Door) -> None:

    found = door.soul.lessons.status()
    keys = ["status"] if found["enabled"] else ["status", "off"]
    door.show(found, lambda: [door.say(f"forge_agent.{key}", **found) for key in keys])


def _show_saved(door: Door, record: dict[str, Any]) -> None:
    door.show(record, door.say("forge_agent.saved", id=record["id"]))


def _lesson_line(door: Door, lesson: "Lesson") -> str:
    return f"{lesson.id}  {lesson.text}" + ("" if lesson.approved else f"  ({door.say('rules.own_lesson')})")


def _pattern_line(door: Door, pattern: dict[str, Any]) -> str:
    from soulkeep.api.lessons import applications_of, confidence_of

    return door.say(
        "forge_agent.pattern",
        id=pattern["id"],
        confidence=confidence_of(pattern),
        applications=applications_of(pattern),
        text=one_line(str(pattern.get("pattern", "")), 200),
    )
