from __future__ import annotations

import sys
from collections.abc import Iterator
from datetime import date
from typing import Any

import click

from soulkeep import api
from soulkeep.cli.claim_lines import described
from soulkeep.cli.context import CliContext, Command
from soulkeep.errors import UsageError
from soulkeep.printable import one_line

NEAREST_SHOWN = 3


# A query may start with a dash, as "-rf" does.
@click.command(context_settings={"ignore_unknown_options": True}, cls=Command)
@click.argument("query")
@click.option("-k", "count", type=click.IntRange(min=1), default=10, show_default=True, help="How many.")
@click.option("--speaker", metavar="NAME", help="Only this person's messages.")
@click.option("--mine", is_flag=True, help="Only your own messages.")
@click.option("--source", metavar="NAME", help="Only messages from this kind of source, such as whatsapp.")
@click.option(
    "--project", type=click.Path(resolve_path=True), metavar="DIR", help="Only what was said in this project."
)
@click.option("--since", metavar="WHEN", help='From this day on: 2024-05-08, "May 2023", "last spring".')
@click.option("--until", metavar="WHEN", help="Up to and including this day.")
@click.option(
    "--context", type=click.IntRange(min=0), default=0, metavar="N", help="Add N turns either side."
)
@click.option("--claims", is_flag=True, help="Search known facts instead of messages.")
@click.option("--rerank/--no-rerank", default=None, help="Use the cross-encoder in `rerank_model`, if set.")
def recall(cli: CliContext, query: str, count: int, claims: bool, rerank: bool | None, **given: Any) -> None:
    """Find what was said about QUERY. With `-`, read one query a line from standard input."""
    if claims and any(given.values()):
        raise UsageError("recall.claims_alone", flags=", ".join(f"--{name}" for name in given if given[name]))
    context, since, until = given.pop("context"), given.pop("since"), given.pop("until")
    scope = api.search.Scope(
        since=_days(cli, "--since", since)[0] if since else None,
        until=_days(cli, "--until", until)[1] if until else None,
        **given,
    )
    cli.soul.search.check(scope)
    for text in _lines() if query == "-" else [query]:
        if query == "-" and not cli.as_json:
            cli.print(f"> {one_line(text, 200)}", bold=True)
        if claims:
            _show_claims(cli, cli.soul.search.facts(text, count))
        else:
            _show_messages(cli, cli.soul.search.messages(text, count, scope, context=context, rerank=rerank))


def _lines() -> Iterator[str]:
    # Bytes, so that only a line feed ends a query and bad UTF-8 does not end the run.
    return (line.decode("utf-8-sig", errors="replace").strip() for line in sys.stdin.buffer)


def _days(cli: CliContext, flag: str, text: str) -> tuple[date, date]:
    if days := cli.soul.days_in(text):
        return days
    raise UsageError("recall.bad_date", flag=flag, text=one_line(text, 60))


def _show_messages(cli: CliContext, hits: list[api.search.Hit]) -> None:
    if cli.as_json:
        cli.print_json(hits)
        return
    if not any(hit.relevant for hit in hits):
        hits = [hit for hit in hits if hit.relevance >= 0.1][:NEAREST_SHOWN]
        learned = cli.soul.history.count()
        cli.print(
            cli.say("recall.nearest" if hits else "recall.nothing") if learned else cli.why_no_messages()
        )
    else:
        # The best few may hold the answer in other words.
        last = max(place for place, hit in enumerate(hits) if hit.relevant)
        hits = [hit for place, hit in enumerate(hits[: last + 1]) if hit.relevant or place < NEAREST_SHOWN]
    for hit in hits:
        for message in (*hit.before, hit.message, *hit.after):
            aside = message is not hit.message
            cli.print(("  " if aside else "") + cli.quote(message), dim=aside)
        if hit.before or hit.after:
            cli.print()


def _show_claims(cli: CliContext, hits: list[api.search.ClaimHit]) -> None:
    lines = [f"{hit.claim.id}  {described(cli, hit.claim)}" for hit in hits if hit.relevant]
    cli.show(hits, lines, empty="recall.no_claims")
