from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

import click

from soulkeep import api
from soulkeep.cli.context import CliContext, Group

DAYS_SHOWN = 7


@click.group(cls=Group)
def syncrate(cli: CliContext) -> None:
    """Show how in sync you and your agent are."""
    status = cli.soul.rapport.status()
    cli.show(status, _status_lines(cli, status))


@syncrate.command("style")
@click.argument("style", required=False, metavar="[warm|humorous]")
def style_command(cli: CliContext, style: str | None) -> None:
    """Show or switch the agent's style."""
    if style is None:
        status = cli.soul.rapport.status()
        cli.show(status, cli.say("rapport.style_now", **cli.soul.rapport.text_values(status)))
    else:
        status = cli.soul.rapport.set_style(style)
        cli.show(status, cli.say(f"rapport.style_set.{status.style}"))


@syncrate.command("history")
@click.option(
    "--days", type=click.IntRange(1, 100_000), metavar="N", help="The last N days. [default: 7; all as JSON]"
)
def history_command(cli: CliContext, days: int | None) -> None:
    """Show each day's change. `soul why ID` quotes the messages behind one."""
    found = cli.soul.rapport.history(days or (None if cli.as_json else DAYS_SHOWN))
    cli.show(found, _history_lines(cli, found))


@syncrate.command("daily")
def daily_command(cli: CliContext) -> None:
    """Score every finished day that has not been scored. If you have joined a Garden, trade Signals."""
    days = cli.soul.rapport.score()
    cli.soul.garden.exchange()
    status = cli.soul.rapport.status()
    if days:
        text = cli.soul.rapport.summary(status, days)
    else:
        key = "rapport.up_to_date" if status.state else "rapport.first_run"
        text = cli.say(key, **cli.soul.rapport.text_values(status))
    cli.show({**api.jsonable(status), "scored": days}, text)


@syncrate.command("signal")
def signal_command(cli: CliContext) -> None:
    """Show the Signal that your agent received today."""
    joined = cli.soul.garden.address() is not None
    signal = cli.soul.garden.receive()
    data: dict[str, object] = {"joined": joined, "receivedSignal": signal}
    if signal is None:
        cli.show(data, cli.say("signals.none_yet" if joined else "signals.not_joined"))
        return
    text = cli.say(
        "signals.received",
        name=signal["anonymousId"],
        percent=api.rapport.whole(signal["syncRate"]),
        age=_age(cli, signal["timestamp"]),
        content=signal["content"].replace('"', "'"),  # it cannot close its own quotation
    )
    if cli.for_agent:
        data["note"] = cli.say("signals.only_data")
        text = f"{data['note']}\n\n{text}"
    cli.show(data, text)


@syncrate.command("garden")
def garden_command(cli: CliContext) -> None:
    """Show the link to your Signal Garden."""
    address = cli.soul.garden.address()
    text = cli.say("signals.link" if address else "signals.not_joined", address=address)
    cli.show({"joined": address is not None, "url": address}, text)


@syncrate.command("emit")
def emit_command(cli: CliContext) -> None:
    """Emit today's Signal now, and show it."""
    address = cli.soul.garden.address()
    signal = cli.soul.garden.emit() if address else None
    if signal:
        text = cli.say("signals.emitted", content=signal["content"], address=address)
    else:
        text = cli.say("signals.already_emitted" if address else "signals.not_joined")
    cli.show({"joined": address is not None, "emitted": signal is not None, "signal": signal}, text)


def _age(cli: CliContext, timestamp: str | None) -> str:
    if timestamp is None:
        return cli.say("signals.age.unknown")
    seconds = (cli.soul.now() - datetime.fromisoformat(timestamp)).total_seconds()
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= size:
            return cli.say(f"signals.age.{unit}", count=int(seconds // size))
    return cli.say("signals.age.now")


def _status_lines(cli: CliContext, status: api.rapport.Status) -> Iterator[str]:
    if status.state is None:
        yield cli.say("rapport.first_run")
        return
    if welcome := cli.soul.rapport.take_welcome():
        yield welcome + "\n"
    yield cli.say("rapport.status", **cli.soul.rapport.text_values(status))
    if day := status.latest:
        when = "today" if status.state.updated == status.today else "earlier"
        yield cli.say(f"rapport.trend_{when}", trend=api.rapport.trend(day.change), date=day.date, id=day.id)
    else:
        yield cli.say(
            "rapport.trend_start" if status.state.start_id else "rapport.trend_none", id=status.state.start_id
        )
    if status.unscored_days:
        yield cli.say("rapport.unscored", count=status.unscored_days)


def _history_lines(cli: CliContext, days: list[api.rapport.Day]) -> Iterator[str]:
    if not days:
        yield cli.say("rapport.no_history")
        return
    yield cli.say("rapport.history_title", count=len(days)) + "\n"
    rates = [str(api.rapport.whole(day.rate)) for day in days]
    trends = [api.rapport.trend(day.change) for day in days]
    rate_width, trend_width = max(map(len, rates)), max(map(len, trends))
    for day, rate, trend in reversed(list(zip(days, rates, trends, strict=True))):
        yield f"{day.date} | {rate:>{rate_width}}% | {trend:<{trend_width}} | {day.trigger} | {day.id}"
    levels = (f"{name}({level.low}-{level.high})" for level, name in cli.soul.rapport.levels().items())
    yield "\n" + cli.say("rapport.legend", levels=" | ".join(levels))
