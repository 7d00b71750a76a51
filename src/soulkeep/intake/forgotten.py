"""Recognising a forgotten message in any export of its chat, and nobody else's use of the same words."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from soulkeep.intake.alignment import ENOUGH_TEXTS, ZONE_SHIFTS
from soulkeep.intake.staging import Row, Stage, StagedChat
from soulkeep.nlp.names import pseudonym
from soulkeep.store.markers import DISTINCTIVE_BYTES, Markers, minute_of

_STAMPED_APART = range(-10, 11)  # minutes, between a host's transcript and its prompt history


def drop_by_speaker(stage: Stage, chat: StagedChat, markers: Markers) -> None:
    """Before the chat is known: the same speaker's words at the same time, or a run of forgotten messages."""
    suspects = [row for row in stage.rows(chat) if markers.was_said(row.text)]
    gone, shifts = set(), {0}
    votes: defaultdict[int, list[Row]] = defaultdict(list)
    for row in suspects:
        speaker, minute = pseudonym(stage.people[row.person].name), minute_of(row.instant)
        if minute is None:
            gone |= {row.number} if markers.was_said_at(row.text, None, speaker) else set()
            continue
        is_distinctive = len(row.text.encode()) >= DISTINCTIVE_BYTES
        is_wall_time = "+" not in (row.time or "")
        near = [*shifts, *_STAMPED_APART] if is_distinctive else shifts
        if any(markers.was_said_at(row.text, minute + shift, speaker) for shift in near):
            gone.add(row.number)
            continue
        for shift in ZONE_SHIFTS if is_wall_time else [0]:
            if markers.was_said_at(row.text, minute + shift):
                votes[shift].append(row)
                if is_distinctive and markers.was_said_at(row.text, minute + shift, speaker):
                    gone.add(row.number)
                    shifts.add(shift)
    for shift, rows in votes.items():
        if (shift and shift in shifts) or len({row.text for row in rows}) >= ENOUGH_TEXTS:
            gone.update(row.number for row in rows)
    stage.drop([row for row in suspects if row.number in gone], chat, "forgotten")


def in_chat(rows: Iterable[Row], source: str, shifts: Collection[int], markers: Markers) -> list[Row]:
    """Once it is known: the same words at the same time, whatever the speaker is called there."""
    return [
        row
        for row in rows
        if markers.was_said(row.text)
        and any(
            markers.was_said_at(row.text, None if row.instant is None else row.instant // 60 + shift, source)
            for shift in shifts
        )
    ]
