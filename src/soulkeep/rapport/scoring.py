"""Starting the rate, and moving it one finished day at a time."""

from collections.abc import Collection, Iterable
from functools import reduce
from typing import NamedTuple

from soulkeep.errors import SoulError, UsageError
from soulkeep.home import Home, as_owner
from soulkeep.rapport import formula
from soulkeep.rapport.adoption import adopt
from soulkeep.rapport.days import ADOPTED, Day, day_id, history, reason_for, record_day
from soulkeep.rapport.formula import Rules, Tally
from soulkeep.rapport.levels import warn_of_unusable_names
from soulkeep.rapport.overview import Status, read_status
from soulkeep.rapport.soulsync_files import STATE_FILE, views_folder, write_views
from soulkeep.rapport.state import (
    STYLE,
    STYLES,
    State,
    load_state,
    new_anonymous_id,
    save_state,
    shifted,
)
from soulkeep.store import Store, evidence, progress, rates
from soulkeep.store.progress import Report, no_report

_STEP, _VERSION = "rate", 1
_START = "start-"


def status(home: Home) -> Status:
    """The rate as it stands. This scores nothing, and takes the same time at any size of store."""
    adopted = adopt(home)
    warn_of_unusable_names(home)
    found = read_status(home)
    if adopted or (found.state and not (views_folder(home) / STATE_FILE).exists()):
        write_views(home)
    if home.for_agent:  # a Signal is a stranger's text
        found.signals.pop("receivedSignal", None)
    return found


def set_style(home: Home, style: str) -> Status:
    if style not in STYLES:
        raise UsageError("rapport.bad_style")
    adopt(home)
    home.db.set(STYLE, style)
    write_views(home)
    return status(home)


def update(home: Home, report: Report = no_report) -> None:
    """After an import: start the rate, or revise the scored days. New days wait for `catch_up`."""
    try:
        adopt(home)
    except SoulError as error:
        home.warn(error.text(home.language))  # the rest of the import does not depend on the rate
        return
    _revise(home)
    write_views(home)


@as_owner
def catch_up(home: Home) -> list[Day]:
    """Score every finished day that has not been scored, in order, and return those days."""
    from soulkeep.rapport import message_feelings

    adopt(home)
    message_feelings.update(home)
    _revise(home)
    yesterday = shifted(home.today(), -1)
    scored = 0
    if (state := load_state(home.db)) and state.scored_through < yesterday:
        # Before the write lock is taken, since a model can be slow.
        message_feelings.settle_mixed(home, shifted(state.scored_through, 1), yesterday)
        with home.db.transaction():
            scored = _score_through(home, yesterday)
    write_views(home)
    return history(home, scored)


def note_erased(home: Home, numbers: Collection[int], *, still_count: bool) -> None:
    """Call this before messages go. Forgotten ones keep their counts; those of an undone import do not."""
    from soulkeep.store import message_feelings

    db = home.db
    days = message_feelings.by_day(db, numbers=numbers)
    if not still_count:
        rates.mark_stale(db, days)
        return
    for day, feelings in days.items():
        earlier = rates.erased_counts(db, day, day).get(day, Tally())
        rates.set_erased_counts(db, day, formula.tally(feelings.values()).plus(earlier))


class _Said(NamedTuple):
    """What a day, or several, held."""

    tally: Tally = Tally()
    counted: frozenset[int] = frozenset()  # the messages that moved the rate


def _said_by_day(db: Store, first: str, last: str) -> dict[str, _Said]:
    from soulkeep.store import message_feelings

    days, erased = message_feelings.by_day(db, first=first, last=last), rates.erased_counts(db, first, last)
    return {
        day: _Said(
            formula.tally(days[day].values()).plus(erased.get(day, Tally())),
            frozenset(number for number, feeling in days[day].items() if formula.counts(feeling)),
        )
        for day in {*days, *erased}
    }


def _score_day(db: Store, state: State, tally: Tally, rules: Rules) -> State:
    """Record the next day, and return the state after it."""
    after = _after_day(state, shifted(state.scored_through, 1), tally)
    rate = formula.next_rate(state.rate, tally.score, after.quiet_days, rules)
    change = rate - state.rate
    record_day(db, after.scored_through, rate, change, reason_for(tally, change), tally, rules=rules)
    return after._replace(rate=rate)


def _after_day(state: State, day: str, tally: Tally) -> State:
    if tally.is_quiet:
        return state._replace(scored_through=day, quiet_days=state.quiet_days + 1)
    return state._replace(scored_through=day, quiet_days=0, last_emotional=day)


def _score_through(home: Home, last: str) -> int:
    db, rules = home.db, Rules.of(home.config)
    state = load_state(db)  # read under the lock: another process may have been quicker
    if state is None or state.scored_through >= last:
        return 0
    days = _said_by_day(db, shifted(state.scored_through, 1), last)
    scored = 0
    while state.scored_through < last:
        said = days.get(shifted(state.scored_through, 1), _Said())
        state = _score_day(db, state, said.tally, rules)
        evidence.add(db, day_id(state.scored_through), said.counted)
        scored += 1
    save_state(db, state._replace(updated=home.today(), provisional=False))
    return scored


def _revise(home: Home) -> None:
    """Start the rate, or score again from the first day whose messages have changed since it was scored."""
    db = home.db
    if load_state(db) and not progress.is_behind(db, _STEP, _VERSION) and not db.get(rates.STALE_DAYS):
        return
    with db.transaction():
        state, stale = load_state(db), db.get(rates.STALE_DAYS, [])
        read_to = progress.position(db, _STEP, _VERSION)
        first = min([rates.earliest_day_after(db, read_to) or "9999", *stale]) if read_to else ""
        if state is None and rates.has_talked_to_an_agent(db):
            eve = shifted(home.today(), -1)
            state = State(0, eve, home.today(), new_anonymous_id(), start_id=_START + eve, provisional=True)
            save_state(db, state)
            first = ""
        if state and first <= state.scored_through:
            revised = _scored_again(home, state, first, stale)
            save_state(db, revised if revised.rate == state.rate else revised._replace(updated=home.today()))
        db.set(rates.STALE_DAYS, None)
        progress.advance(db, _STEP, _VERSION, progress.newest_message(db))


def _scored_again(home: Home, state: State, first: str, stale: Collection[str]) -> State:
    db = home.db
    days = [day for day in history(home) if day.reason != ADOPTED]
    eve = shifted(days[0].date, -1) if days else state.scored_through
    opening = shifted(eve, 1 - formula.STARTING_DAYS)
    said = _said_by_day(db, opening if first <= eve else first, state.scored_through)

    def has_changed(item: str, counted: frozenset[int], dates: Iterable[str]) -> bool:
        # Homes from before the erased counts were kept have days that only their old numbers still describe.
        changed = counted != set(evidence.numbers_of(db, item)) or any(date in stale for date in dates)
        if changed:
            evidence.replace(db, item, counted)
        return changed

    again = state._replace(
        rate=days[0].rate - days[0].change if days else state.rate,
        scored_through=eve,
        quiet_days=state.quiet_at_start if days else state.quiet_days,
        last_emotional=state.last_emotional if (state.last_emotional or "") <= eve else None,
    )
    is_moved = False
    if state.start_id and first <= eve:
        period = {date: found for date, found in said.items() if date <= eve}
        counted = frozenset(number for found in period.values() for number in found.counted)
        if is_moved := has_changed(
            state.start_id, counted, (date for date in stale if opening <= date <= eve)
        ):
            total = reduce(Tally.plus, (found.tally for found in period.values()), Tally())
            felt = max((date for date, found in period.items() if not found.tally.is_quiet), default=None)
            again = again._replace(rate=formula.starting_rate(total.score), last_emotional=felt)
    for day in days:
        found, tally = said.get(day.date, _Said()), day.tally
        if day.date >= first and (
            has_changed(day.id, found.counted, [day.date]) or found.tally.messages > tally.messages
        ):
            tally, is_moved = found.tally, True
        if is_moved:
            again = _score_day(db, again, tally, day.rules or Rules.of(home.config))
        else:
            again = _after_day(again, day.date, tally)._replace(rate=day.rate)
    return again if is_moved else state
