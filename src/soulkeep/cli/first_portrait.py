"""The screen that `soul learn` ends on."""

from __future__ import annotations

from collections.abc import Iterator

from soulkeep import api
from soulkeep.cli.claim_lines import described
from soulkeep.cli.context import CliContext
from soulkeep.printable import display_width, one_line, padded

_BARS = "▁▂▃▄▅▆▇█"
_MANNER = ("formality_level", "verbosity", "typing_habits", "punctuation_habits")
_MOST_FIELDS = 8
_MOST_NEWS = 6
_LINE = 72


def show(cli: CliContext, *, since: int = 0, next_steps: bool = True) -> None:
    """`since` is the changelog's length before the import. What came after it is listed as news."""
    soul = cli.soul
    times = soul.portrait.activity()
    if not times.messages:
        return
    cli.print()
    cli.print(_headline(cli, times), bold=True)
    cli.print()
    rows = list(_rows(cli, soul.portrait.by_key(), times))
    width = max(display_width(name) for name, _ in rows)
    cli.print_lines(f"  {padded(name, width)}  {text}" for name, text in rows)
    if since and (runs := soul.portrait.changelog_length() - since):
        _show_news(cli, [claim for entry in soul.portrait.changelog(runs) for claim in entry.claims])
    cli.print()
    if waiting := len(soul.portrait.waiting()):
        cli.print(cli.say("portrait.waiting", count=waiting), fg="yellow")
    if next_steps and soul.history.has_unstudied():
        cli.print(cli.say("study.offer" if soul.model.status().kind == "none" else "study.offer_with_model"))
    if next_steps:
        cli.print(cli.say("portrait.next"))


def _headline(cli: CliContext, times: api.portrait.Rhythm) -> str:
    count = cli.say("portrait.messages", count=times.messages)
    if not times.days:
        return count
    return cli.say(
        "portrait.over_days", messages=count, count=times.days, first=times.first_day, last=times.last_day
    )


def _rows(
    cli: CliContext, found: api.portrait.FactsByKey, times: api.portrait.Rhythm
) -> Iterator[tuple[str, str]]:
    def heading(name: str) -> str:
        return cli.say(f"portrait.headings.{name}")

    not_yet = cli.say("portrait.not_yet")
    status = cli.soul.rapport.status()
    rate = cli.say("portrait.rate", percent=status.percent, level=status.level_name)
    has_rate = status.state and (times.days or status.rate)
    yield heading("rate"), rate if has_rate else cli.say("portrait.no_rate")
    phrases = [
        cli.say("portrait.phrase", phrase=one_line(c.value, 40), count=c.detail.get("count", len(c.evidence)))
        for c in found["catchphrases"][:5]
    ]
    yield heading("catchphrases"), _fitted(cli, phrases) or not_yet
    if any(times.by_hour):
        bars = "".join(
            _BARS[round(7 * count / max(times.by_hour))] if count else " " for count in times.by_hour
        )
        busiest = times.busiest and cli.say("portrait.busiest", start=times.busiest[0], end=times.busiest[1])
        yield heading("hours"), f"0h {bars} 24h  {busiest or ''}".rstrip()
    if found["topics"]:
        yield heading("topics"), _values(cli, found["topics"])
    if manner := [claim for key in _MANNER for claim in found[key]]:
        yield heading("manner"), _values(cli, manner)
    keys = list(dict.fromkeys(claim.key for claim in [*found.facts, *found["skills"]]))
    for key in keys[:_MOST_FIELDS]:
        yield api.portrait.label(key, cli.language), _values(cli, found[key])
    if not keys:
        yield heading("facts"), cli.say("portrait.no_facts")


def _values(cli: CliContext, found: list[api.portrait.Claim]) -> str:
    return _fitted(cli, [one_line(api.portrait.wording(claim, cli.language), _LINE) for claim in found])


def _fitted(cli: CliContext, items: list[str]) -> str:
    comma = cli.say("learn.comma")
    while len(items) > 1 and display_width(comma.join(items)) > _LINE:
        items = items[:-1]
    return comma.join(items)


def _show_news(cli: CliContext, changed: list[api.portrait.Claim]) -> None:
    news = [claim for claim in changed if claim.origin != "inferred" and claim.status != "pending"]
    if news:
        cli.print()
        cli.print(cli.say("portrait.news", count=len(news)))
    for claim in news[:_MOST_NEWS]:
        cli.print(f"  {claim.id}  {described(cli, claim)}")
