"""One import: every parcel is read, settled and written in a transaction of its own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from soulkeep.errors import SoulError
from soulkeep.intake import owner
from soulkeep.intake.ledger import Entry, readable_name
from soulkeep.intake.options import Asker, Options, nobody_to_ask
from soulkeep.intake.outcome import FileProblem, FoundHost, Outcome, Refused, Speaker, Written
from soulkeep.intake.reading import (
    Opener,
    Pasted,
    file_errors,
    fill,
    is_empty,
    parcel_opener,
    pasted_opener,
)
from soulkeep.intake.staging import Stage
from soulkeep.intake.writing import write
from soulkeep.keep import Keep
from soulkeep.sources import ASSISTANT, Hints, Question, Unanswered
from soulkeep.sources.parcels import Parcel, host_parcels, parcels
from soulkeep.sources.refusals import NEVER_A_CHAT
from soulkeep.sources.registry import installed
from soulkeep.sources.spool import Spool
from soulkeep.store.progress import Report, no_report

DATE_ORDER_SETTING = "date_order"
SCRIPTED_SETTING = "learn_scripted"


class Intake:
    """Call the `take` methods, then `finish`. Problems with a file go into the outcome and stop nothing."""

    def __init__(
        self,
        keep: Keep,
        options: Options | None = None,
        asker: Asker = nobody_to_ask,
        report: Report = no_report,
    ) -> None:
        self.outcome = Outcome()
        self.chat_ids: list[int] = []
        self.errors: list[SoulError] = []
        self._keep = keep
        self._options = options = options or Options()
        self._asker = asker
        self._report = report
        self._scripted = keep.db.get(SCRIPTED_SETTING, True) if options.scripted is None else options.scripted
        self._date_order = options.date_order
        self._earlier_order = keep.db.get(DATE_ORDER_SETTING)
        self._skipped: Counter[tuple[str, str | None]] = Counter()
        self._hints = Hints(
            options.me,
            options.speakers,
            options.date_order,
            options.encoding,
            options.columns,
            options.all_mine,
            self._answer,
            tuple(self._known_names()),
        )
        for name, error in installed().broken.items():
            self._note_problem(name, error)

    def take_host(self, folder: Path, reader: str) -> None:
        self.outcome.hosts.append(FoundHost(installed().hosts[reader].TITLE, readable_name(folder)))
        with self._problems_noted(folder):
            with file_errors(folder):
                found = host_parcels(folder, reader) or []
            self._take_parcels(found, self._hints, alone=False)

    def take(self, given: Path | Pasted, *, all_mine: bool = False) -> None:
        """A file, zip or folder, or pasted input."""
        name = readable_name(given.name if isinstance(given, Pasted) else given)
        problems_before = len(self.errors)
        readable = self._take(given, replace(self._hints, all_mine=True) if all_mine else self._hints)
        if not readable:
            self.outcome.failed.append(name)
            if len(self.errors) == problems_before:
                self._note_problem(name, SoulError("sources.nothing_found", path=name))

    def finish(self) -> Outcome:
        """Remember the person's answers, and apply them to what was stored before."""
        db, options, outcome = self._keep.db, self._options, self.outcome
        # A name that fitted no speaker of a refused file is probably a slip.
        is_doubted = any(
            problem.question and problem.question.topic == "owner" for problem in outcome.problems
        )
        me = () if is_doubted else options.me
        if is_doubted and options.me:
            outcome.notes.append(self._keep.say("learn.me_fits_nobody", names=", ".join(options.me)))
        earlier = self._earlier_order
        if outcome.unchanged_files and earlier and options.date_order not in (None, earlier):
            outcome.notes.append(self._keep.say("learn.not_redated", order=options.date_order))
        if (
            me
            or options.not_me
            or options.scripted is not None
            or (options.date_order and not outcome.failed)
        ):
            with db.transaction():
                owner.remember(db, me, without=options.not_me)
                outcome.relabelled += owner.relabel(db, options.not_me, mine=False)
                outcome.relabelled += owner.relabel(db, me, mine=True)
                if options.date_order and not outcome.failed:
                    db.set(DATE_ORDER_SETTING, options.date_order)
                if options.scripted is not None:
                    db.set(SCRIPTED_SETTING, options.scripted)
                    outcome.relabelled += owner.count_scripted(db, mine=options.scripted)
        outcome.skipped_senders = self._skipped_senders()
        outcome.dropped = +outcome.dropped
        return outcome

    def speakers(self, given: Path | Pasted) -> list[Speaker]:
        """Who speaks in the input, most talkative first. Nothing is stored; a refusal is raised."""
        counts: Counter[tuple[str, str | None, bool]] = Counter()
        for name, opener in self._openers(given):
            with self._problems_noted(name), self._staged(name, opener, self._hints, {}) as stage:
                owner.settle(stage, name, self._options.me, self._known_names(), None)
                for person in stage.people:
                    counts[person.name, person.id, bool(person.mine)] += person.messages
        if not counts:
            raise self.errors[0] if self.errors else SoulError("sources.nothing_found", path=given)
        return [Speaker(name, sender, count, mine) for (name, sender, mine), count in counts.most_common()]

    def _openers(self, given: Path | Pasted) -> Iterator[tuple[str, Opener]]:
        if isinstance(given, Pasted):
            yield given.name, pasted_opener(given)
        else:
            for parcel in parcels(given, self._hints, self._note_walk_error):
                yield readable_name(parcel.path), parcel_opener(parcel)

    def _take(self, given: Path | Pasted, hints: Hints) -> bool:
        if isinstance(given, Pasted):
            with self._problems_noted(given.name):
                return self._import(given.name, pasted_opener(given), hints, None, alone=True)
            return False
        with self._problems_noted(given):
            with file_errors(given):
                if given.exists() and not given.is_dir() and not given.is_file():  # a pipe is read only once
                    with given.open("rb") as stream:
                        return self._take(Pasted(Spool(stream, readable_name(given))), hints)
                found = list(parcels(given, hints, self._note_walk_error))
            return self._take_parcels(found, hints, alone=not given.is_dir())
        return False

    def _take_parcels(self, found: list[Parcel], hints: Hints, *, alone: bool) -> bool:
        readable = False
        rules = (self._scripted, hints.all_mine, hints.encoding, hints.columns, self._options.speakers)
        for number, parcel in enumerate(found):
            with self._problems_noted(parcel.path):
                with file_errors(parcel.path):
                    entry = Entry.of(parcel, *rules)
                if self._options.owner_needed and entry.is_recorded(self._keep.db):
                    self.outcome.unchanged_files += 1
                    readable = True
                    continue
                if not alone:
                    self._report("files", number, len(found))
                try:
                    name = readable_name(parcel.path)
                    readable |= self._import(name, parcel_opener(parcel), hints, entry, alone=alone)
                except SoulError as error:
                    if alone or error.key not in NEVER_A_CHAT:
                        raise
                    self.outcome.other_files += 1
        return readable

    def _import(self, name: str, opener: Opener, hints: Hints, entry: Entry | None, *, alone: bool) -> bool:
        """False for a host's file that holds nothing, which is no fault unless it was named alone."""
        db, options = self._keep.db, self._options
        if not options.owner_needed:
            entry = None  # a later, ordinary import must still ask whose chat it is
        checkpoints = entry.checkpoints(db) if entry else {}
        with self._staged(name, opener, hints, checkpoints) as stage:
            gave_nothing = is_empty(stage) and not checkpoints
            if gave_nothing and alone and not stage.misreads.message_ids:
                raise Refused(name, stage.problems)
            ask = self._answer if options.owner_needed else None
            names = owner.settle(stage, name, options.me, self._known_names(), ask)
            names += self._host_owners(stage)
            total, done = stage.read.total(), 0

            def advance(count: int) -> None:
                nonlocal done
                done += count
                self._report("storing", done, total)

            with db.transaction():
                written = write(db, stage, advance)
                owner.remember(db, names)
                written.relabelled += owner.relabel(db, set(names) - set(options.me), mine=True)
                if self._date_order:
                    db.set(DATE_ORDER_SETTING, self._date_order)
                if entry:
                    entry.record(db, stage.checkpoints)
            self._count(name, stage, written)
            return not gave_nothing or bool(written.corrected)

    @contextmanager
    def _staged(
        self, name: str, opener: Opener, hints: Hints, checkpoints: dict[str, str]
    ) -> Iterator[Stage]:
        with ExitStack() as stack:
            with file_errors(name):
                contents = opener(hints, stack)
            size = sum(source.size for _, source in contents.chats)
            stage = stack.enter_context(closing(Stage(self._keep, size, scripted=self._scripted)))
            fill(stage, name, contents, checkpoints, lambda done, total: self._report("reading", done, total))
            self.outcome.other_files += contents.other_files
            yield stage

    def _host_owners(self, stage: Stage) -> list[str]:
        """A host marks its owner only in newer rows. The same id in its other files is the same person."""
        if not any(person.in_host for person in stage.people):
            return []
        decided = {owner.folded(name) for name in (*owner.remembered(self._keep.db), *self._options.not_me)}
        return sorted(sender for sender in stage.owner_ids if sender and owner.folded(sender) not in decided)

    def _known_names(self) -> list[str]:
        unwanted = {owner.folded(name) for name in self._options.not_me}
        return [name for name in owner.remembered(self._keep.db) if owner.folded(name) not in unwanted]

    def _answer(self, question: Question) -> str:
        if question.topic == "date_order" and (order := self._keep.db.get(DATE_ORDER_SETTING)):
            self.outcome.notes.append(self._keep.say("learn.order_recalled", path=question.path, order=order))
            return str(order)
        answer = self._asker(question)
        if answer is None:
            raise Unanswered(question)
        if question.topic == "date_order":
            self._date_order = answer
        return answer

    def _count(self, name: str, stage: Stage, written: Written) -> None:
        outcome = self.outcome
        outcome.read += stage.read.total()
        outcome.new += written.new
        outcome.mine += written.mine
        outcome.scripted += written.scripted
        outcome.relabelled += written.relabelled
        if written.corrected:
            outcome.notes.append(self._keep.say("learn.corrected", path=name, count=written.corrected))
        outcome.dropped.update(stage.dropped)
        for reader, count in stage.read.items():
            outcome.formats[installed().readers[reader].TITLE] += count
        self.chat_ids += written.chat_ids
        for error in stage.problems:
            self._note_problem(name, error)
        for person in stage.people:
            if person.in_host and not person.mine and not person.is_assistant and person.messages:
                self._skipped[person.name, person.id] += person.messages

    def _skipped_senders(self) -> list[Speaker]:
        db = self._keep.db
        if not self._skipped and not db.value("SELECT 1 FROM messages WHERE mine LIMIT 1"):
            # Say again why nothing is the owner's, though no file has changed.
            for name, sender, count in db.all(
                "SELECT m.speaker, m.sender_id, count(*) FROM messages m"
                " JOIN conversations c ON c.id = m.conversation_id JOIN chats ON chats.id = c.chat_id"
                " WHERE chats.kind = 'agent' AND m.speaker != ? AND NOT m.scripted GROUP BY 1, 2",
                (ASSISTANT,),
            ):
                self._skipped[name, sender] = count
        return [Speaker(name, sender, count) for (name, sender), count in self._skipped.most_common()]

    @contextmanager
    def _problems_noted(self, path: object) -> Iterator[None]:
        try:
            yield
        except SoulError as error:
            if error.key.startswith("core."):
                raise  # the store's trouble, and not this file's
            for cause in error.causes if isinstance(error, Refused) else ():
                self._note_problem(path, cause)
            self._note_problem(path, error)

    def _note_walk_error(self, error: OSError) -> None:
        self._note_problem(
            error.filename, SoulError("sources.unreadable", path=error.filename, cause=error.strerror)
        )

    def _note_problem(self, path: object, error: SoulError) -> None:
        question = error.question if isinstance(error, Unanswered) else None
        reason = readable_name(error.text(self._keep.language))
        self.errors.append(error)
        self.outcome.problems.append(FileProblem(readable_name(path), reason, question))


def list_speakers(
    keep: Keep, given: Path | Pasted, options: Options | None = None, asker: Asker = nobody_to_ask
) -> list[Speaker]:
    return Intake(keep, options, asker).speakers(given)


def import_unowned(
    keep: Keep,
    inputs: Iterable[Path | Pasted],
    options: Options | None = None,
    asker: Asker = nobody_to_ask,
) -> tuple[Outcome, list[int]]:
    """Import without asking who the owner is, and return the ids of the chats, new or not.

    A speaker already known as the owner is still marked. An input that gives nothing raises its error.
    """
    intake = Intake(keep, replace(options or Options(), owner_needed=False), asker)
    for given in inputs:
        intake.take(given)
        if intake.outcome.failed:
            raise intake.errors[-1]
    return intake.finish(), list(dict.fromkeys(intake.chat_ids))
