"""Finding what an export shares with the store when it carries no ids.

A fingerprint is the message's content hash, then its chat's hash, then which repeat it is. So the
fingerprint index also answers "which chats hold this message?".
"""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice

from soulkeep.intake.alignment import ENOUGH_TEXTS, REACH_SECONDS, Line, Pairing, best_pairing
from soulkeep.intake.staging import CONTENT_BYTES, Stage, StagedChat, digest
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.store import Store, chats, conversations, importing

REPEAT_BYTES = 4

_ENOUGH_TO_BE_SURE = 3
_COMPARED = 1000  # messages
_LOOKUPS_REMEMBERED = 10_000


@dataclass(frozen=True)
class Match:
    chat_id: int
    # For messages with no time: how often each came before the place where this export joins on.
    earlier: Counter[bytes] = field(default_factory=Counter)
    shift: int = 0  # minutes from this export's clock to the stored chat's
    swapped: bool = False  # one of the two has its days for months
    overlaps: bool = True


@dataclass
class _Shared:
    messages: int = 0
    speakers: set[str] = field(default_factory=set)
    under_another_name: int = 0
    from_others: bool = False


def find_chat(db: Store, stage: Stage, staged: StagedChat) -> Match | None:
    """The stored chat that this one continues."""
    is_ordered_only = staged.last_instant is None and not staged.has_ids
    if staged.chat.key is not None:
        chat_id = importing.chat_with_key(db, staged.reader, stored_key(staged.chat.key))
        if chat_id and not is_ordered_only and (staged.date_order or chats.get(db, chat_id).date_order):
            return _lined_up(db, stage, staged, chat_id) or Match(chat_id, overlaps=False)
        if chat_id is None or not is_ordered_only:
            return Match(chat_id) if chat_id else None
        return _join(db, stage, staged, chat_id) or Match(
            chat_id, _repeats(importing.untimed_fingerprints(db, chat_id))
        )
    for chat_id, shared in _candidates(db, stage, staged):
        if is_ordered_only:
            if match := _join(db, stage, staged, chat_id):
                return match
        elif _is_same_chat(db, stage, staged, chat_id, shared):
            # A re-dated chat keeps its fingerprints, so they do not show which dates it has now.
            return _lined_up(db, stage, staged, chat_id) or Match(chat_id)
    start, end = stage.span(staged)
    near = importing.anonymous_chats_near(
        db, staged.reader, start - REACH_SECONDS, end + REACH_SECONDS, any_time=bool(staged.date_order)
    )
    lined_up = (_lined_up(db, stage, staged, chat_id) for chat_id in ([] if is_ordered_only else near))
    return next(filter(None, lined_up), None)


def _lined_up(db: Store, stage: Stage, staged: StagedChat, chat_id: int) -> Match | None:
    """Compare the two from where their overlap begins, under each way to read their dates."""
    start = stage.span(staged)[0] - REACH_SECONDS

    for swaps_stored, swaps_new in ((False, False), (True, False), (False, True)):
        if (swaps_stored and not chats.get(db, chat_id).date_order) or (swaps_new and not staged.date_order):
            continue
        since = -(2**62) if swaps_stored or swaps_new else start
        stored = [Line(*row) for row in chats.lines(db, chat_id, since, 2**62, _COMPARED)]
        stored = _swapped(stored) if swaps_stored else stored
        if not stored:
            continue
        rows = stage.rows(staged) if swaps_new else stage.rows(staged, stored[0].instant - REACH_SECONDS)
        new = [
            Line(r.number, r.instant, r.text, stage.people[r.person].name)
            for r in islice(rows, _COMPARED)
            if r.instant
        ]
        new = _swapped(new) if swaps_new else new
        pairing = best_pairing(new, stored)
        if pairing.pairs and (staged.chat.key is not None or _agree(pairing, new, stored)):
            return Match(chat_id, shift=pairing.shift, swapped=swaps_stored or swaps_new)
    return None


def _swapped(lines: list[Line]) -> list[Line]:
    return sorted(
        (line._replace(instant=chats.swapped(line.instant)) for line in lines), key=lambda line: line.instant
    )


def _agree(pairing: Pairing, new: list[Line], stored: list[Line]) -> bool:
    """Whether most of the overlap is the same, and it is more than one person's greeting to two chats."""
    ours, theirs = (
        [line.instant // 60 + pairing.shift for line in new],
        [line.instant // 60 for line in stored],
    )
    start, end = max(ours[0], theirs[0]), min(ours[-1], theirs[-1])
    overlap = min(sum(start <= minute <= end for minute in side) for side in (ours, theirs))
    speakers = {line.speaker for line, _ in pairing.pairs}
    same_names = {line.speaker for line in new} == {line.speaker for line in stored}
    if pairing.texts >= ENOUGH_TEXTS:
        return 2 * len(pairing.pairs) >= overlap and (same_names or len(speakers) > 1)
    is_all_of_both = len(pairing.pairs) == len(new) == len(stored)
    return (
        same_names
        and len(pairing.pairs) >= overlap
        and (is_all_of_both or (pairing.texts > 1 and len(speakers) > 1))
    )


def stored_key(key: str) -> str:
    key = key.encode(errors="replace").decode()
    masked = mask_secrets(key)
    return key if masked == key else f"{masked} {digest(key, size=4).hex()}"


def _candidates(db: Store, stage: Stage, staged: StagedChat) -> list[tuple[int, _Shared]]:
    anonymous = {chat.number for chat in chats.select(db, source=staged.reader, anonymous=True)}
    if not anonymous:
        return []
    found: defaultdict[int, _Shared] = defaultdict(_Shared)
    # Each lookup of "ok" passes over all its repeats.
    holders = lru_cache(maxsize=_LOOKUPS_REMEMBERED)(partial(importing.chats_holding, db))

    for row in stage.rows(staged):
        name = stage.people[row.person].name
        for chat_id, same_name, from_others in holders(row.content, name):
            if chat_id in anonymous:
                shared = found[chat_id]
                shared.messages += 1
                shared.from_others |= bool(from_others)
                if same_name:
                    shared.speakers.add(name)
                else:
                    shared.under_another_name += 1
    return sorted(found.items(), key=lambda item: (-item[1].messages, item[0]))


def _is_same_chat(db: Store, stage: Stage, staged: StagedChat, chat_id: int, shared: _Shared) -> bool:
    """Whether the two agree where their times overlap. A greeting sent to two chats is not enough."""
    (first, last), (start, end) = conversations.time_span(db, chat_id), stage.span(staged)
    start, end = max(start, first), min(end, last)
    stored = importing.count_between(db, chat_id, start, end)
    if shared.messages * 2 < min(stored, stage.count_between(staged, start, end)) or not shared.speakers:
        return False
    if len(shared.speakers) > 1 or shared.under_another_name >= _ENOUGH_TO_BE_SURE:
        return True
    peer = chats.get(db, chat_id).peer
    if peer and staged.chat.peer:
        return peer == staged.chat.peer
    known = importing.speakers_in(db, chat_id)
    present = {stage.people[number].name for number in staged.people}
    return not shared.under_another_name and (shared.from_others or known <= present or present <= known)


def _repeats(fingerprints: list[bytes]) -> Counter[bytes]:
    # Read from the fingerprint and not counted, since an earlier repeat may have been forgotten.
    return Counter({mark[:CONTENT_BYTES]: int.from_bytes(mark[-REPEAT_BYTES:]) + 1 for mark in fingerprints})


def _join(db: Store, stage: Stage, staged: StagedChat, chat_id: int) -> Match | None:
    """With no times to go by, line the two runs of messages up."""
    stored = importing.untimed_fingerprints(db, chat_id)
    old = b"".join(mark[:CONTENT_BYTES] for mark in stored)
    new = b"".join(row.content for row in stage.rows(staged))
    same_file = chats.get(db, chat_id).origin == staged.origin
    is_known = staged.chat.key is not None or (same_file and os.path.exists(staged.origin))  # noqa: PTH110
    shortest = (1 if is_known else 2) * CONTENT_BYTES
    start = old.find(new[:CONTENT_BYTES])
    while start >= 0:
        length = min(len(old) - start, len(new))
        # One message in common, at the seam of two files, is more likely a repeat than an overlap.
        needed = shortest if start == 0 or length == len(new) else 2 * CONTENT_BYTES
        if (length >= needed or old == new) and old.startswith(memoryview(new)[:length], start):
            return Match(chat_id, _repeats(stored[: start // CONTENT_BYTES]))
        start = old.find(new[:CONTENT_BYTES], start + CONTENT_BYTES)
    # An edited copy, or one that reaches further back.
    before, after = (
        {run[at : at + CONTENT_BYTES] for at in range(0, len(run), CONTENT_BYTES)} for run in (old, new)
    )
    common = len(before & after)
    if common >= _ENOUGH_TO_BE_SURE:
        return Match(chat_id) if common >= (0.5 if is_known else 0.8) * min(len(before), len(after)) else None
    return Match(chat_id) if same_file and is_known and common * 2 >= max(1, len(before)) else None
