from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from soulkeep import api
from soulkeep.cli.context import CliContext, Group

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


@click.group(cls=Group)
@_project
@click.option("--all", "everything", is_flag=True, help="Also those that are proposed, rejected or retired.")
def rules(cli: CliContext, project: Path | None, everything: bool) -> None:
    """List the rules that your agent is given, and those found in your history."""
    found = cli.soul.rules.list(project, statuses=("active", "proposed", "rejected", "retired", "held"))
    shown = [item for item in found if item.status == "active" or (everything and item.status != "held")]

    def lines() -> Iterator[str]:
        for item in shown:
            yield from _lines(cli, item)
        statuses = [item.status for item in found]
        if waiting := statuses.count("proposed"):
            yield cli.say("rules.to_decide" if everything else "rules.waiting", count=waiting)
        elif not shown:
            yield cli.say("rules.none")
        if repeated := sum(item.said_after > 0 for item in found if item.status in ("active", "held")):
            yield cli.say("rules.repeated", count=repeated)

    cli.show(shown, lines())


@rules.command()
@click.argument("text")
@click.option("--project", type=_FOLDER, metavar="DIR", help="It holds only in this folder.")
@_check_options
def add(cli: CliContext, text: str, project: Path | None, **checks: tuple[str, ...]) -> None:
    """Add a rule in your own words."""
    _show(cli, cli.soul.rules.add(text, project, _checks(**checks)))


@rules.command()
@_item
@click.option("--text", help="Your own wording.")
def accept(cli: CliContext, item: str, text: str | None) -> None:
    """Approve a rule, or reword one."""
    _show(cli, cli.soul.rules.accept(item, text))


@rules.command()
@_item
def reject(cli: CliContext, item: str) -> None:
    """Turn a rule down for good."""
    _show(cli, cli.soul.rules.reject(item))


@rules.command()
@_item
def retire(cli: CliContext, item: str) -> None:
    """Stop giving a rule to your agent."""
    _show(cli, cli.soul.rules.retire(item))


@rules.command()
@_item
@_check_options
@click.option("--off", is_flag=True, help="Take the check away. The rule stays.")
def enforce(cli: CliContext, item: str, off: bool, **checks: tuple[str, ...]) -> None:
    """Stop the tool calls that break a rule, with the check that is offered or with your own."""
    _show(cli, cli.soul.rules.enforce(item, _checks(**checks), off=off))


@rules.command()
@_project
def report(cli: CliContext, project: Path | None) -> None:
    """Show whether each rule helped, and which you still have to repeat."""
    found = cli.soul.rules.list(project, statuses=("active", "held"))

    def lines() -> Iterator[str]:
        for item in sorted(found, key=lambda item: -item.said_after):
            yield f"{item.id}  {item.text}"
            yield "  " + cli.say("rules.held" if item.status == "held" else "rules.effect", **vars(item))
            if item.said_after:
                advice = "rules.try_enforcing" if item.offered_check else "rules.try_rewording"
                yield "  " + cli.say(advice, id=item.id)

    cli.show(found, lines(), empty="rules.none")


def _checks(forbid: tuple[str, ...], protect: tuple[str, ...]) -> api.rules.Checks:
    return {kind: list(names) for kind, names in (("programs", forbid), ("paths", protect)) if names}


def _show(cli: CliContext, rule: api.rules.RuleInfo) -> None:
    cli.show(rule, _lines(cli, rule))
    if rule.status == "active" and not cli.soul.hosts.installed_with("rules"):
        cli.warn(cli.say("rules.not_installed"))
    elif rule.check:
        cli.warn(
            cli.say("rules.enforced_in", hosts=", ".join(cli.soul.hosts.installed_with("checks")) or "–")
        )


def _lines(cli: CliContext, rule: api.rules.RuleInfo) -> Iterator[str]:
    def say(key: str, **values: Any) -> str:
        return cli.say(f"rules.{key}", **values)

    def described(checks: api.rules.Checks) -> str:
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
