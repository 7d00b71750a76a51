from collections.abc import Iterator
from datetime import datetime

import click

from soulkeep.api import jsonable
from soulkeep.api.rapport import Day, Status, trend, whole
from soulkeep.cli.door import Door, with_door

DAYS_SHOWN = 7


@click.group("syncrate", invoke_without_command=True)
@with_door
def command(door: Door) -> None:
    """Show how in sync you and your agent are."""
    if click.get_current_context().invoked_subcommand is None:
        status = door.soul.rapport.status()
        door.show(status, lambda: _status_lines(door, status))


@command.command("style")
@click.argument("style", required=False, metavar="[warm|humorous]")
@with_door
def style_command(door: Door, style: str | None) -> None:
    """Show or switch the agent's style."""
    if style is None:
        status = door.soul.rapport.status()
        door.show(status, door.say("rapport.style_now", **door.soul.rapport.text_values(status)))
    else:
        status = door.soul.rapport.set_style(style)
        door.show(status, door.say(f"rapport.style_set.{status.style}"))


@command.command("history")
@click.option(
    "--days", type=click.IntRange(1, 100_000), metavar="N", help="The last N days. [default: 7; all as JSON]"
)
@with_door
def history_command(door: Door, days: int | None) -> None:
    """Show each day's change. `soul why ID` quotes the messages behind one."""
    found = door.soul.rapport.history(days or (None if door.as_json else DAYS_SHOWN))
    door.show(found, lambda: _history_lines(door, found))


@command.command("daily")
@with_door
def daily_command(door: Door) -> None:
    """Score every finished day that has not been scored. If you have joined a Garden, trade Signals."""

    days = door.soul.rapport.score()
    door.soul.garden.exchange()
    status = door.soul.rapport.status()
    if days:
        text = door.soul.rapport.summary(status, days)
    else:
        text = door.say(
            "rapport.up_to_date" if status.state else "rapport.first_run",
            **door.soul.rapport.text_values(status),
        )
    door.show({**jsonable(status), "scored": days}, text)


@command.command("signal")
@with_door
def signal_command(door: Door) -> None:
    """Show the Signal that your agent received today."""

    joined = door.soul.garden.address() is not None
    signal = door.soul.garden.receive()
    data: dict[str, object] = {"joined": joined, "receivedSignal": signal}
    if signal is None:
        door.show(data, door.say("signals.none_yet" if joined else "signals.not_joined"))
        return
    text = door.say(
        "signals.received",
        name=signal["anonymousId"],
        percent=whole(signal["syncRate"]),
        age=_age(door, signal["timestamp"]),
        content=signal["content"].replace('"', "'"),  # it cannot close its own quotation
    )
    if door.for_agent:
        data["note"] = door.say("signals.only_data")
        text = f"{data['note']}\n\n{text}"
    door.show(data, text)


@command.command("garden")
@with_door
def garden_command(door: Door) -> None:
    """Show the link to your Signal Garden."""

    address = door.soul.garden.address()
    text = door.say("signals.link" if address else "signals.not_joined", address=address)
    door.show({"joined": address is not None, "url": address}, text)


@command.command("emit")
@with_door
def emit_command(door: Door) -> None:
    """Emit today's Signal now, and show it."""

    address = door.soul.garden.address()
    signal = door.soul.garden.emit() if address else None
    if signal:
        text = door.say("signals.emitted", content=signal["content"], address=address)
    else:
        text = door.say("signals.already_emitted" if address else "signals.not_joined")
    door.show({"joined": address is not None, "emitted": signal is not None, "signal": signal}, text)


def _age(door: Door, timestamp: str | None) -> str:
    if timestamp is None:
        return door.say("signals.age.unknown")
    seconds = (door.soul.now() - datetime.fromisoformat(timestamp)).total_seconds()
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= size:
            return door.say(f"signals.age.{unit}", count=int(seconds // size))
    return door.say("signals.age.now")


def _status_lines(door: Door, status: Status) -> Iterator[str]:
    if status.state is None:
        yield door.say("rapport.first_run")
        return
    if welcome := door.soul.rapport.take_welcome():
        yield welcome + "\n"
    yield door.say("rapport.status", **door.soul.rapport.text_values(status))
    if day := status.latest:
        when = "today" if status.state.updated == status.today else "earlier"
        yield door.say(f"rapport.trend_{when}", trend=trend(day.change), date=day.date, id=day.id)
    else:
        yield door.say(
            "rapport.trend_start" if status.state.start_id else "rapport.trend_none", id=status.state.start_id
        )
    if status.unscored_days:
        yield door.say("rapport.unscored", count=status.unscored_days)


def _history_lines(door: Door, days: list[Day]) -> Iterator[str]:
    if not days:
        yield door.say("rapport.no_history")
        return
    yield door.say("rapport.history_title", count=len(days)) + "\n"
    rate_width = max(len(str(whole(day.rate))) for day in days)
    trend_width = max(len(trend(day.change)) for day in days)
    for day in reversed(days):
        change = trend(day.change).ljust(trend_width)
        yield f"{day.date} | {whole(day.rate):>{rate_width}}% | {change} | {day.trigger} | {day.id}"
    levels = (f"{name}({level.low}-{level.high})" for level, name in door.soul.rapport.levels().items())
    yield "\n" + door.say("rapport.legend", levels=" | ".join(levels))
