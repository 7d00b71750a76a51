from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from soulkeep.cli.door import Door, with_door

if TYPE_CHECKING:
    from soulkeep.api.rules import Checks, RuleInfo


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

    if click.get_current_context().invoked_subcommand:
        return
    found = door.soul.rules.list(project, statuses=("active", "proposed", "rejected", "retired", "held"))
    shown = [item for item in found if item.status == "active" or (everything and item.status != "held")]

    def lines() -> Iterator[str]:
        for item in shown:
            yield from _lines(door, item)
        statuses = [item.status for item in found]
        if waiting := statuses.count("proposed"):
            yield door.say("rules.to_decide" if everything else "rules.waiting", count=waiting)
        elif not shown:
            yield door.say("rules.none")
        if repeated := sum(item.said_after > 0 for item in found if item.status in ("active", "held")):
            yield door.say("rules.repeated", count=repeated)

    door.show(shown, lines)


@command.command()
@click.argument("text")
@click.option("--project", type=_FOLDER, metavar="DIR", help="It holds only in this folder.")
@_check_options
@with_door
def add(door: Door, text: str, project: Path | None, **checks: tuple[str, ...]) -> None:
    """Add a rule in your own words."""

    _show(door, door.soul.rules.add(text, project, _checks(**checks)))


@command.command()
@_item
@click.option("--text", help="Your own wording.")
@with_door
def accept(door: Door, item: str, text: str | None) -> None:
    """Approve a rule, or reword one."""

    _show(door, door.soul.rules.accept(item, text))


@command.command()
@_item
@with_door
def reject(door: Door, item: str) -> None:
    """Turn a rule down for good."""

    _show(door, door.soul.rules.reject(item))


@command.command()
@_item
@with_door
def retire(door: Door, item: str) -> None:
    """Stop giving a rule to your agent."""

    _show(door, door.soul.rules.retire(item))


@command.command()
@_item
@_check_options
@click.option("--off", is_flag=True, help="Take the check away. The rule stays.")
@with_door
def enforce(door: Door, item: str, off: bool, **checks: tuple[str, ...]) -> None:
    """Stop the tool calls that break a rule, with the check that is offered or with your own."""

    _show(door, door.soul.rules.enforce(item, _checks(**checks), off=off))


@command.command()
@_project
@with_door
def report(door: Door, project: Path | None) -> None:
    """Show whether each rule helped, and which you still have to repeat."""

    found = door.soul.rules.list(project, statuses=("active", "held"))

    def lines() -> Iterator[str]:
        for item in sorted(found, key=lambda item: -item.said_after):
            yield f"{item.id}  {item.text}"
            yield "  " + door.say("rules.held" if item.status == "held" else "rules.effect", **vars(item))
            if item.said_after:
                yield "  " + door.say(
                    "rules.try_enforcing" if item.offered_check else "rules.try_rewording", id=item.id
                )
        if not found:
            yield door.say("rules.none")

    door.show(found, lines)


def _checks(forbid: tuple[str, ...], protect: tuple[str, ...]) -> "Checks":
    return {kind: list(names) for kind, names in (("programs", forbid), ("paths", protect)) if names}


def _show(door: Door, rule: "RuleInfo") -> None:

    door.show(rule, lambda: _lines(door, rule))
    if rule.status == "active" and not door.soul.hosts.installed_with("rules"):
        door.warn(door.say("rules.not_installed"))
    elif rule.check:
        door.warn(
            door.say("rules.enforced_in", hosts=", ".join(door.soul.hosts.installed_with("checks")) or "–")
        )


def _lines(door: Door, rule: "RuleInfo") -> Iterator[str]:
    def say(key: str, **values: Any) -> str:
        return door.say(f"rules.{key}", **values)

    def described(checks: "Checks") -> str:
        return "; ".join(say(kind, names=", ".join(names)) for kind, names in checks.items())

    yield f"{rule.id}  {rule.text}"
    notes = [say(f"statuses.{rule.status}"), rule.project or say("everywhere")]
    notes += [say("own")] if rule.origin == "agent" else []
    notes += [say("said", count=len(rule.evidence))] if rule.evidence else []
    yield "  " + " · ".join(notes)
    if rule.check:
        yield "  " + say("check", check=described(rule.check))
    elif rule.offered_check:
        yield "  " + say("offer", check=described(rule.offered_check), id=rule.id)
