from __future__ import annotations

from typing import Any

import click

from soulkeep import api
from soulkeep.cli.context import CliContext, Group, project_option
from soulkeep.printable import one_line

_outcome = click.option(
    "--outcome", type=click.Choice(["success", "partial", "failure"]), default="success", show_default=True
)


def status(cli: CliContext) -> None:
    found = cli.soul.lessons.status()
    keys = ["status"] if found["enabled"] else ["status", "off"]
    cli.show(found, (cli.say(f"forge_agent.{key}", **found) for key in keys))


agent = Group(
    "agent", callback=status, help="Keep and look up what your agent has learned about its own work."
)
agent.command("status", help="Count the reflections, corrections, episodes and patterns.")(status)


@agent.command("patterns")
def patterns_command(cli: CliContext) -> None:
    """List the pattern library, the surest first."""
    found = cli.soul.lessons.library()
    cli.show(found, (_pattern_line(cli, pattern) for pattern in found), empty="forge_agent.no_patterns")


@agent.command("lessons")
@click.argument("task")
@click.option("-k", "count", type=click.IntRange(1, 100), default=5, show_default=True, help="How many.")
@project_option
def lessons_command(cli: CliContext, task: str, count: int, project: str) -> None:
    """Show the approved rules, and the agent's own lessons on a task."""
    found = cli.soul.lessons.for_task(task, count, project)
    cli.show(found, (_lesson_line(cli, lesson) for lesson in found), empty="forge_agent.no_lessons")


@agent.command("reflect")
@click.argument("task")
@_outcome
@click.option("--went-well", multiple=True, metavar="TEXT", help="What worked. Can be repeated.")
@click.option("--went-wrong", multiple=True, metavar="TEXT", help="What did not. Can be repeated.")
@click.option("--lesson", help="What to do next time. It joins the pattern library.")
def reflect_command(cli: CliContext, **given: Any) -> None:
    """Record the agent's look back at a finished task."""
    _show_saved(cli, cli.soul.lessons.add_reflection(**given))


@agent.command("critique")
@click.argument("user_said")
@click.option("--did-wrong", default="", metavar="TEXT", help="What the mistake was.")
@click.option("--root-cause", default="", metavar="TEXT", help="Why it happened.")
@click.option("--correction", default="", help="What to do instead. It joins the pattern library.")
@click.option("--severity", type=click.Choice(["low", "medium", "high"]), default="medium", show_default=True)
def critique_command(cli: CliContext, **given: Any) -> None:
    """Record the agent's account of being corrected."""
    _show_saved(cli, cli.soul.lessons.add_critique(**given))


@agent.command("episode")
@click.argument("task")
@_outcome
@click.option("--skill", help="The skill that was used.")
@click.option("--insight", help="What it taught.")
@click.option("--feedback", help="What the user said of the result.")
def episode_command(cli: CliContext, **given: Any) -> None:
    """Record a piece of work."""
    _show_saved(cli, cli.soul.lessons.add_episode(**given))


@agent.command("applied")
@click.argument("item", metavar="PATTERN_ID")
@click.option("--helped/--failed", default=True, help="Raises or lowers its confidence.")
def applied_command(cli: CliContext, item: str, helped: bool) -> None:
    """Record that a pattern was used."""
    pattern = cli.soul.lessons.rate_pattern(item, helped=helped)
    cli.show(pattern, _pattern_line(cli, pattern))


@agent.command("tidy")
def tidy_command(cli: CliContext) -> None:
    """Merge duplicate patterns, and prune those that keep failing."""
    counts = cli.soul.lessons.tidy()
    cli.show(counts, cli.say("forge_agent.organised", **counts))


def _show_saved(cli: CliContext, record: dict[str, Any]) -> None:
    cli.show(record, cli.say("forge_agent.saved", id=record["id"]))


def _lesson_line(cli: CliContext, lesson: api.lessons.Lesson) -> str:
    return f"{lesson.id}  {lesson.text}" + ("" if lesson.approved else f"  ({cli.say('rules.own_lesson')})")


def _pattern_line(cli: CliContext, pattern: dict[str, Any]) -> str:
    return cli.say(
        "forge_agent.pattern",
        id=pattern["id"],
        confidence=api.lessons.confidence_of(pattern),
        applications=api.lessons.applications_of(pattern),
        text=one_line(str(pattern.get("pattern", "")), 200),
    )
