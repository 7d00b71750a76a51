"""Starting the rate, and moving it one finished day at a time."""

from soulkeep.errors import SoulError, UsageError
from soulkeep.keep import Keep, as_owner
from soulkeep.rapport import formula
from soulkeep.rapport.adoption import adopt
from soulkeep.rapport.days import Day, day_id, history, reason_for, record_day
from soulkeep.rapport.levels import warn_of_unusable_names
from soulkeep.rapport.overview import Status, read_status
from soulkeep.rapport.state import (
    STYLE,
    STYLES,
    State,
    load_state,
    new_anonymous_id,
    save_state,
    shifted,
    today,
)
from soulkeep.rapport.views import STATE_FILE, views_folder, write_views
from soulkeep.store import Store, evidence
from soulkeep.store.progress import Report, no_report


def status(keep: Keep) -> Status:
    """The rate as it stands. This scores nothing, and takes the same time at any size of store."""
    adopted = adopt(keep)
    warn_of_unusable_names(keep)
    found = read_status(keep)
    if adopted or (found.state and not (views_folder(keep) / STATE_FILE).exists()):
        write_views(keep)
    if keep.for_agent:  # a Signal is a stranger's text
        found.signals.pop("receivedSignal", None)
    return found


def set_style(keep: Keep, style: str) -> Status:
    if style not in STYLES:
        raise UsageError("rapport.bad_style")
    adopt(keep)
    keep.db.set(STYLE, style)
    write_views(keep)
    return status(keep)


def update(keep: Keep, report: Report = no_report) -> None:
    """After an import: set or revise the starting rate. Days wait for `catch_up`, as more may be coming."""
    try:
        adopt(keep)
    except SoulError as error:
        keep.warn(error.text(keep.language))  # the rest of the import does not depend on the rate
        return
    _start(keep)
    write_views(keep)


@as_owner
def catch_up(keep: Keep) -> list[Day]:
    """Score every finished day that has not been scored, in order, and return those days."""
    from soulkeep.rapport import readings

    adopt(keep)
    readings.update(keep)
    _start(keep)
    yesterday = shifted(today(keep), -1)
    scored = 0
    if (state := load_state(keep.db)) and state.scored_through < yesterday:
        # Before the write lock is taken, since a model can be slow.
        readings.settle_mixed(keep, shifted(state.scored_through, 1), yesterday)
        with keep.db.transaction():
            scored = _score_through(keep, yesterday)
    write_views(keep)
    return history(keep, scored)


def _score_through(keep: Keep, last: str) -> int:
    from soulkeep.rapport.readings import feelings_by_day

    db, rules = keep.db, formula.Rules.of(keep.config)
    state = load_state(db)  # read under the lock: another process may have been quicker
    if state is None or state.scored_through >= last:
        return 0
    days = feelings_by_day(db, shifted(state.scored_through, 1), last)
    scored = 0
    while state.scored_through < last:
        day = shifted(state.scored_through, 1)
        feelings = days.get(day, {})
        tally = formula.tally(feelings.values())
        quiet_days = state.quiet_days + 1 if tally.is_quiet else 0
        rate = formula.next_rate(state.rate, tally.score, quiet_days, rules)
        record_day(db, day, rate, rate - state.rate, reason_for(tally, rate - state.rate), tally)
        evidence.add(db, day_id(day), (number for number in feelings if formula.counts(feelings[number])))
        last_emotional = state.last_emotional if tally.is_quiet else day
        state = state._replace(
            rate=rate, scored_through=day, quiet_days=quiet_days, last_emotional=last_emotional
        )
        scored += 1
    save_state(db, state._replace(updated=today(keep), provisional=False))
    return scored


def _start(keep: Keep) -> None:
    db = keep.db
    if (state := load_state(db)) and not state.provisional:
        return
    from soulkeep.rapport.readings import feelings_by_day

    with db.transaction():
        state = load_state(db)
        if state is None and _has_talked_to_an_agent(db):
            state = State(0, shifted(today(keep), -1), today(keep), new_anonymous_id(), provisional=True)
        if state is None or not state.provisional:
            return
        last = state.scored_through
        days = feelings_by_day(db, shifted(last, 1 - formula.STARTING_DAYS), last)
        counted = [
            (day, number, feeling)
            for day, feelings in days.items()
            for number, feeling in feelings.items()
            if formula.counts(feeling)
        ]
        start_id = f"start-{last}"
        evidence.replace(db, start_id, (number for _, number, _ in counted))
        rate = formula.starting_rate(formula.tally(feeling for _, _, feeling in counted).score)
        last_emotional = max((day for day, _, _ in counted), default=None)
        updated = state.updated if rate == state.rate else today(keep)
        save_state(
            db, state._replace(rate=rate, start_id=start_id, last_emotional=last_emotional, updated=updated)
        )


def _has_talked_to_an_agent(db: Store) -> bool:
    return bool(
        db.value(
            """SELECT 1 FROM chats
               CROSS JOIN conversations c ON c.chat_id = chats.id
               CROSS JOIN messages m ON m.conversation_id = c.id
               WHERE chats.kind = 'agent' AND m.mine AND NOT m.scripted LIMIT 1"""
        )
    )
