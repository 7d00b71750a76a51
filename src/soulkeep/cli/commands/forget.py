from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import click

from soulkeep import api
from soulkeep.cli.claim_lines import described
from soulkeep.cli.context import CliContext, Command
from soulkeep.errors import UsageError
from soulkeep.printable import one_line

_PLACES_SHOWN = 12


@click.command(cls=Command)
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--matching", metavar="TEXT", help="Everything that holds these words.")
@click.option("--person", metavar="NAME", help="Their messages, and those that name them.")
@click.option(
    "--source", metavar="NAME", help="A source's id, a file or folder that was learned, a format, or a title."
)
@click.option("--speaker", "speakers", multiple=True, metavar="NAME", help="Which speaker --person means.")
@click.option("--since", metavar="DATE", help="From this day on.")
@click.option("--until", metavar="DATE", help="Up to and including this day.")
@click.option("--expired", is_flag=True, help="What is older than data_retention_days.")
@click.option("--preview", "only_preview", is_flag=True, help="Show what would go, and change nothing.")
@click.option("--doubtful", is_flag=True, help="Take the doubtful mentions too.")
@click.option(
    "--also",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A Relic, or a file of yours, to take it out of too.",
)
@click.option("--keep-originals", is_flag=True, help="Leave adopted files in the home, even if they hold it.")
@click.option("--yes", is_flag=True, help="Do not ask.")
def forget(
    cli: CliContext,
    speakers: tuple[str, ...],
    since: str | None,
    until: str | None,
    expired: bool,
    only_preview: bool,
    yes: bool,
    **given: Any,
) -> None:
    """Erase messages or claims for good, with all that was derived from them.

    Give ids, or conditions. Several conditions must all hold.
    """
    selection = api.forgetting.Selection(
        speakers=speakers or None, since=_day(cli, since, 0), until=_day(cli, until, 1), **given
    )
    if expired:
        # Retention leaves adopted files alone, so --keep-originals holds.
        others = {**given, "speaker": speakers, "since": since, "until": until, "keep_originals": False}
        for name, value in others.items():
            if value not in (None, False, ()):
                raise UsageError(
                    "safety.one_at_a_time", one="--expired", other="ID" if name == "ids" else f"--{name}"
                )
        _expire(cli, only_preview=only_preview, yes=yes)
        return
    selection, found = _planned(cli, selection)
    if only_preview:
        cli.show(found, _plan_lines(cli, found))
        return
    cli.print_lines(_plan_lines(cli, found))
    if not yes and cli.can_ask and (agreed := _with_offers(cli, selection, found)) != selection:
        selection, found = _planned(cli, agreed)
        cli.print_lines(_plan_lines(cli, found))
    cli.confirm(cli.say("safety.sure"), answered=yes)
    done = cli.soul.forgetting.forget(selection, found)
    cli.show(done, _closing_lines(cli, done))


def _planned(
    cli: CliContext, selection: api.forgetting.Selection
) -> tuple[api.forgetting.Selection, api.forgetting.ErasurePlan]:
    try:
        return selection, cli.soul.forgetting.plan(selection)
    except api.forgetting.TwoPeople as error:
        if not cli.can_ask:
            raise
        meant = [c for c in error.choices if cli.agrees(cli.say("safety.is_it", name=one_line(c)), flag="")]
        return _planned(cli, replace(selection, speakers=tuple(meant)))


def _with_offers(
    cli: CliContext, selection: api.forgetting.Selection, found: api.forgetting.ErasurePlan
) -> api.forgetting.Selection:
    doubtful = bool(found.doubtful) and cli.agrees(cli.say("safety.take_doubtful"), flag="--doubtful")
    also: list[Path] = []
    for offer in found.offers:
        question = cli.say(f"safety.offers.{offer.kind}", path=offer.path)
        if offer.path.parent not in also and cli.agrees(question, flag="--also"):
            also.append(offer.path)
    return replace(selection, doubtful=selection.doubtful or doubtful, also=(*selection.also, *also))


def _day(cli: CliContext, text: str | None, end: int) -> date | None:
    if text is None:
        return None
    if days := cli.soul.days_in(text):
        return days[end]
    raise UsageError("safety.bad_day", value=text)


def _expire(cli: CliContext, *, only_preview: bool, yes: bool) -> None:
    found = cli.soul.forgetting.expiring()
    if found and not only_preview:
        amount = cli.say("safety.will_forget", **cli.soul.forgetting.text_values(found))
        cli.confirm(f"{amount} {cli.say('safety.sure')}", answered=yes)
        found = cli.soul.forgetting.apply_retention(previewed=True)
    key = "no_retention" if not found else "retention_done" if found.erased else "will_forget"
    values = cli.soul.forgetting.text_values(found) if found else {}
    cli.show(found or {"messages": 0, "claims": 0}, cli.say(f"safety.{key}", **values))


def _plan_lines(cli: CliContext, found: api.forgetting.ErasurePlan) -> Iterator[str]:

    def part(key: str, lines: list[str]) -> list[str]:
        return [cli.say(f"safety.plan.{key}"), *(f"  {line}" for line in lines)] if lines else []

    yield from part("speakers", [one_line(name) for name in found.speakers])
    yield from part("messages", [cli.quote(message, 120) for message in found.erased_messages])
    for key in ("erased_claims", "recounted_claims", "changed_claims"):
        yield from part(key, [f"{claim.id}  {described(cli, claim)}" for claim in getattr(found, key)])
    records = [f"{cli.say(f'safety.records.{kind}')}  {one_line(text, 120)}" for kind, text in found.records]
    yield from part("records", records + sorted(found.target.recordings))
    yield from part("files", [line for edit in found.edits for line in _file_lines(cli, "edits", edit)])
    yield from part("backups", list(map(str, found.backups)))
    yield from part("doubtful", [cli.quote(message, 120) for message in found.doubtful])
    yield from part("offers", [line for offer in found.offers for line in _file_lines(cli, "offers", offer)])
    key = "nothing_matches" if found.is_empty else "will_forget"
    yield cli.say(f"safety.{key}", **cli.soul.forgetting.text_values(found))


def _file_lines(cli: CliContext, group: str, edit: api.forgetting.FileEdit) -> Iterator[str]:
    yield cli.say(f"safety.{group}.{edit.kind}", path=edit.path)
    yield from (f"  {one_line(text, 120)}" for text in edit.texts)


def _closing_lines(cli: CliContext, done: api.forgetting.Forgotten) -> Iterator[str]:
    key = "forgot" if done.messages or done.claims else "forgot_none"
    yield cli.say(f"safety.{key}", **cli.soul.forgetting.text_values(done))
    yield from (
        cli.say("safety.deleted", path=path) for path in (*done.deleted_originals, *done.deleted_relics)
    )
    yield from (cli.say("safety.edited", path=path) for path in done.edited)
    if done.still_held:
        yield cli.say("safety.still_held")
        yield from (f"  {path}" for path in done.still_held[:_PLACES_SHOWN])
    if len(done.still_held) > _PLACES_SHOWN:
        yield cli.say("safety.more", count=len(done.still_held) - _PLACES_SHOWN)
