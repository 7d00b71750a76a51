from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from soulkeep.cli.door import Door, with_door

if TYPE_CHECKING:
    from soulkeep.api.rules import Checks, Listed

_FOLDER = click.Path(path_type=Path)
_project = click.option(
    "--project", type=_FOLDER, metavar="DIR", help="Only the rules that hold in this folder."
)
_item = click.argument("item", metavar="ID")


def _check_options(function: Callable[..., None]) -> Callable[..., None]:
    forbid = click.option(
        "--forbid",
        multiple=True,
        metavar="PROGRAM",
        help='Stop this command, such as npm or "git push --force".',
    )
    protect = click.option(
        "--protect", multiple=True, metavar="PATH", help="Stop edits to this file, folder or glob."
    )
    return forbid(protect(function))


@click.group("rules", invoke_without_command=True)
@_project
@click.option("--all", "everything", is_flag=True, help="Also those that are proposed, rejected or retired.")
@with_door
def command(door: Door, project: Path | None, everything: bool) -> None:
    """List the rules that your agent is given, and those found in your history."""
    from soulkeep.api import rules

    if click.get_current_context().invoked_subcommand:
        return
    found = rules.listed(door.keep, project, statuses=("active", "proposed", "rejected", "retired", "held"))
    shown = [
        item for item in found if item.rule.status == "active" or (everything and item.rule.status != "held")
    ]

    def lines() -> Iterator[str]:
        for item in shown:
            yield from _lines(door, item)
        statuses = [item.rule.status for item in found]
        if waiting := statuses.count("proposed"):
            yield door.say("rules.to_decide" if everything else "rules.waiting", count=waiting)
        elif not shown:
            yield door.say("rules.none")
        if repeated := sum(
            item.effect.said_after > 0 for item in found if item.rule.status in ("active", "held")
        ):
            yield door.say("rules.repeated", count=repeated)

    door.show(shown, lines)


@command.command()
@click.argument("text")
@click.option("--project", type=_FOLDER, metavar="DIR", help="It holds only in this folder.")
@_check_options
@with_door
def add(door: Door, text: str, project: Path | None, **checks: tuple[str, ...]) -> None:
    """Add a rule in your own words."""
    from soulkeep.api import rules

    _show(door, rules.add(door.keep, text, project, _checks(**checks)))


@command.command()
@_item
@click.option("--text", help="Your own wording.")
@with_door
def accept(door: Door, item: str, text: str | None) -> None:
    """Approve a rule, or reword one."""
    from soulkeep.api import rules

    _show(door, rules.accept(door.keep, item, text))


@command.command()
@_item
@with_door
def reject(door: Door, item: str) -> None:
    """Turn a rule down for good."""
    from soulkeep.api import rules

    _show(door, rules.reject(door.keep, item))


@command.command()
@_item
@with_door
def retire(door: Door, item: str) -> None:
    """Stop giving a rule to your agent."""
    from soulkeep.api import rules

    _show(door, rules.retire(door.keep, item))


@command.command()
@_item
@_check_options
@click.option("--off", is_flag=True, help="Take the check away. The rule stays.")
@with_door
def enforce(door: Door, item: str, off: bool, **checks: tuple[str, ...]) -> None:
    """Stop the tool calls that break a rule, with the check that is offered or with your own."""
    from soulkeep.api import rules

    _show(door, rules.enforce(door.keep, item, _checks(**checks), off=off))


@command.command()
@_project
@with_door
def report(door: Door, project: Path | None) -> None:
    """Show whether each rule helped, and which you still have to repeat."""
    from soulkeep.api import rules

    found = rules.listed(door.keep, project, statuses=("active", "held"))

    def lines() -> Iterator[str]:
        for item in sorted(found, key=lambda item: -item.effect.said_after):
            rule = item.rule
            yield f"{rule.id}  {rule.text}"
            yield "  " + door.say(
                "rules.held" if rule.status == "held" else "rules.effect", file=rule.file, **vars(item.effect)
            )
            if item.effect.said_after:
                yield "  " + door.say(
                    "rules.try_enforcing" if item.offered else "rules.try_rewording", id=rule.id
                )
        if not found:
            yield door.say("rules.none")

    door.show(found, lines)


def _checks(forbid: tuple[str, ...], protect: tuple[str, ...]) -> "Checks":
    return {kind: list(names) for kind, names in (("programs", forbid), ("paths", protect)) if names}


def _show(door: Door, item: "Listed") -> None:
    from soulkeep.hosts.installer import hosts_with

    door.show(item, lambda: _lines(door, item))
    if item.rule.status == "active" and not hosts_with(door.keep, "rules"):
        door.warn(door.say("rules.not_installed"))
    elif item.rule.checks:
        door.warn(door.say("rules.enforced_in", hosts=", ".join(hosts_with(door.keep, "checks")) or "–"))


def _lines(door: Door, item: "Listed") -> Iterator[str]:
    def say(key: str, **values: Any) -> str:
        return door.say(f"rules.{key}", **values)

    def described(checks: "Checks") -> str:
        return "; ".join(say(kind, names=", ".join(names)) for kind, names in checks.items())

    rule = item.rule
    yield f"{rule.id}  {rule.text}"
    notes = [say(f"statuses.{rule.status}"), rule.project or say("everywhere")]
    notes += [say("own")] if rule.origin == "agent" else []
    notes += [say("said", count=len(rule.evidence))] if rule.evidence else []
    yield "  " + " · ".join(notes)
    if rule.checks:
        yield "  " + say("check", check=described(rule.checks))
    elif item.offered:
        yield "  " + say("offer", check=described(item.offered), id=rule.id)
