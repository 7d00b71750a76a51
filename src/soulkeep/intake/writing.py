"""Moving a staged bundle into the store. The caller holds the transaction."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import islice

from soulkeep.intake.alignment import REACH_SECONDS, Line, pairings
from soulkeep.intake.copies import stored_copies
from soulkeep.intake.forgotten import in_chat
from soulkeep.intake.outcome import Written
from soulkeep.intake.overlap import REPEAT_BYTES, Match, find_chat, stored_key
from soulkeep.intake.owner import set_owner
from soulkeep.intake.sittings import Sittings
from soulkeep.intake.staging import Row, Stage, StagedChat, digest
from soulkeep.nlp.own_words import own_words
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.sources import USER
from soulkeep.sources.cleaning import clean
from soulkeep.store import Store, chats, conversations, corrections, importing, progress

_BATCH = 500


def write(db: Store, stage: Stage, on_progress: Callable[[int], None]) -> Written:
    written = Written(corrected=corrections.remove(db, stage.misreads.message_ids))
    for staged in stage.chats.values():
        _ChatWriter(db, stage, staged, written).write(on_progress)
        if key := staged.chat.key:
            corrections.remove(
                db, stored_copies(db, staged.reader, key, stage.span(staged), stage.checkpoints)
            )
    if written.relabelled:
        progress.restart(db)
    return written


class _ChatWriter:
    def __init__(self, db: Store, stage: Stage, staged: StagedChat, written: Written) -> None:
        self._db = db
        self._stage = stage
        self._staged = staged
        self._written = written
        match = find_chat(db, stage, staged)
        chat = staged.chat
        title = mask_secrets(stored_key(chat.title) if chat.named else clean(chat.title) or staged.reader)
        self._is_new = match is None
        self._match = match or Match(self._create_chat(title))
        self._stored = chats.get(db, self._match.chat_id)  # as it was before this import
        self._span: tuple[int | None, int | None] = (None, None)
        if self._is_new or self._match.swapped or not staged.date_order:
            self._follow_dates()
        self._sittings = Sittings(db, self._match.chat_id, title, named=chat.named)

    def write(self, on_progress: Callable[[int], None]) -> None:
        if not self._is_new:
            self._update_chat()
        chat_id, staged = self._match.chat_id, self._staged
        rows = self._new_rows()
        while batch := list(islice(rows, _BATCH)):
            self._write_batch(batch)
            on_progress(len(batch))
        self._sittings.finish(chat_is_new=self._is_new)
        if conversations.any_in(self._db, chat_id):
            self._written.chat_ids.append(chat_id)
            if not self._stage.markers.holds(staged.origin):
                chats.add_file(self._db, chats.File(chat_id, staged.origin, *self._span))
            if staged.me is not None:
                self._written.relabelled += set_owner(self._db, chat_id, staged.me)
            if self._staged.chat.kind != "agent":
                chats.mark_if_personal(self._db, chat_id)
        else:
            importing.remove_chat(self._db, chat_id)

    def _follow_dates(self) -> None:
        """Give the stored chat this export's date order, which the caller has found to be the right one."""
        db, chat_id, order = self._db, self._match.chat_id, self._staged.date_order
        if self._match.swapped:
            chats.redate(db, chat_id, "mdy" if self._stored.date_order == "dmy" else "dmy")
        chats.update(db, chat_id, date_order=order)

    def _new_rows(self) -> Iterator[tuple[bytes, Row]]:
        """Each row but the forgotten ones. One that is stored under another fingerprint is given that."""
        stage, staged, match = self._stage, self._staged, self._match
        is_timed = staged.last_instant is not None
        can_differ = (
            is_timed and not self._is_new and (staged.chat.key is None or staged.date_order or match.swapped)
        )
        twins, shifts = self._twins() if can_differ else ({}, {0})
        if is_timed:
            start, end = stage.span(staged)
            self._span = (
                start + 60 * min(shifts) - 59 * bool(twins),
                end + 60 * max(shifts) + 59 * bool(twins),
            )
        gone = set()
        if stage.markers:
            source = chats.source_id(staged.reader, self._stored.key)
            gone = {row.number for row in in_chat(stage.rows(staged), source, shifts, stage.markers)}
        for fingerprint, row in self._fingerprinted():
            if row.number in twins:
                yield twins[row.number], row
            elif row.number in gone:
                stage.dropped["forgotten"] += 1
                stage.read[staged.reader] -= 1
            else:
                yield fingerprint, _later(row, match.shift)  # a chat keeps the clock of its first export

    def _twins(self) -> tuple[dict[int, bytes], set[int]]:
        """The stored fingerprint of each row that has another, and the shifts between the two clocks."""
        db, chat_id = self._db, self._match.chat_id
        _, last = conversations.time_span(db, chat_id)
        twins, found, unknown = {}, set(), []
        for fingerprint, row in self._fingerprinted():
            if row.instant is None:
                continue
            stored = importing.message_with(db, fingerprint)
            if stored and stored[1] == row.instant:
                found.add(stored[0])
                continue
            if stored:  # re-dating or a shift has moved its namesake
                twins[row.number] = fingerprint[:-REPEAT_BYTES] + digest(fingerprint, size=REPEAT_BYTES)
            if row.instant <= last + REACH_SECONDS:
                unknown.append(Line(row.number, row.instant, hash(row.text), ""))
        if not unknown:
            return twins, {self._match.shift}
        near = chats.lines(
            db, chat_id, unknown[0].instant - REACH_SECONDS, unknown[-1].instant + REACH_SECONDS
        )
        stored_lines = [
            Line(number, at, hash(text), "") for number, at, text, _ in near if number not in found
        ]
        lined_up = pairings(unknown, stored_lines, self._match.shift)
        pairs = {new.number: old for pairing in lined_up for new, old in pairing.pairs}
        for number, old in pairs.items():
            twins[number] = importing.fingerprint_of(db, old.number)
        return twins, {pairing.shift for pairing in lined_up}

    def _kind(self) -> str:
        people = [self._stage.people[number] for number in self._staged.people]
        with_agent = any(person.is_assistant for person in people) or all(
            person.name == USER for person in people
        )
        return self._staged.chat.kind or ("agent" if with_agent else "export")

    def _create_chat(self, title: str) -> int:
        staged, chat = self._staged, self._staged.chat
        key = chat.key
        if key is None:
            key = digest(staged.origin, importing.newest_chat(self._db)).hex()
        if self._stage.markers.holds(stored_key(key)):
            key = chats.hashed_key(stored_key(key))
        project, peer = chat.project and clean(chat.project), chat.peer and clean(chat.peer)
        row = (staged.reader, stored_key(key), self._kind(), project, staged.origin, chat.key is None, peer)
        return chats.add(self._db, chats.Chat(0, *row, title))

    def _update_chat(self) -> None:
        """Update a stored chat's kind and project, and its speakers' names if this export is the later."""
        chat_id = self._match.chat_id
        people = [self._stage.people[number] for number in self._staged.people]
        if any(person.is_assistant for person in people):
            chats.update(self._db, chat_id, kind=self._kind())
        if (project := self._staged.chat.project) and self._stored.project is None:
            chats.update(self._db, chat_id, project=clean(project))  # its reader kept none at the time
        if self._stage.span(self._staged)[1] >= conversations.time_span(self._db, chat_id)[1]:
            for person in people:
                if person.id and not person.in_host:
                    importing.rename_sender(self._db, chat_id, person.id, person.name)

    def _fingerprinted(self) -> Iterator[tuple[bytes, Row]]:
        # The stored key is a hash once it has held something that was forgotten.
        key = self._stored.key if self._staged.chat.key is None else stored_key(self._staged.chat.key)
        of_chat, of_source = digest(self._staged.reader, key, size=8), digest(self._staged.reader, size=8)
        untimed = self._match.earlier.copy()  # the rows may be gone through twice
        this_second: dict[bytes, int] = {}
        second = None
        for row in self._stage.rows(self._staged):
            repeat = 0
            if not row.identified:
                if row.instant not in (second, None):
                    second, this_second = row.instant, {}
                seen = untimed if row.instant is None else this_second
                repeat = seen.get(row.content, 0)
                seen[row.content] = repeat + 1
            yield row.content + (of_source if row.shared else of_chat) + repeat.to_bytes(REPEAT_BYTES), row

    def _write_batch(self, batch: list[tuple[bytes, Row]]) -> None:
        written, people = self._written, self._stage.people
        is_mine = importing.ownership(self._db, [fingerprint for fingerprint, _ in batch])
        values = []
        for fingerprint, row in batch:
            person = people[row.person]
            mine = row.person in self._staged.owners
            if fingerprint in is_mine:
                self._correct(fingerprint, row, becomes_mine=mine and not is_mine[fingerprint])
            elif not row.retracted:
                is_mine[fingerprint] = mine
                own = row.text if person.is_assistant else own_words(row.text)
                sitting = self._sittings.place(row)
                who = (person.name, person.id, mine, row.scripted)
                when = (row.time, row.instant, row.day, row.hour)
                said = (row.text, None if own == row.text else own, row.follows)
                values.append((fingerprint, sitting, row.source_id, *who, *when, *said))
                written.mine += mine
                written.scripted += mine and row.scripted
        importing.add_messages(self._db, values)
        written.new += len(values)

    def _correct(self, fingerprint: bytes, row: Row, *, becomes_mine: bool) -> None:
        if row.retracted:
            importing.remove_message(self._db, fingerprint)
        elif becomes_mine:
            importing.make_mine(self._db, fingerprint)
        self._written.relabelled += row.retracted or becomes_mine
        if row.follows:
            corrections.fill_follows(self._db, fingerprint, row.follows)


def _later(row: Row, minutes: int) -> Row:
    if not minutes or row.time is None or row.instant is None:
        return row
    moment = datetime.fromisoformat(row.time) + timedelta(minutes=minutes)
    time, day = moment.isoformat("T", "seconds"), moment.date().isoformat()
    return row._replace(time=time, instant=row.instant + 60 * minutes, day=day, hour=moment.hour)
