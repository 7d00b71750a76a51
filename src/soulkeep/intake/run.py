"""One import: every bundle is read, settled and written in a transaction of its own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.intake import owner
from soulkeep.intake.expiry import EXPIRED_BEFORE, oldest_day_learned
from soulkeep.intake.file_log import entry_of
from soulkeep.intake.options import Asker, Options, nobody_to_ask
from soulkeep.intake.outcome import FileProblem, FoundHost, Outcome, Refused, Speaker, Written
from soulkeep.intake.overlap import find_chat
from soulkeep.intake.parsing import Pasted, contents_of, file_errors, fill, is_empty, name_of
from soulkeep.intake.staging import Stage, StagedChat
from soulkeep.intake.writing import write
from soulkeep.jsonable import fields_of
from soulkeep.sources import Hints, Question, Unanswered
from soulkeep.sources.bundles import ImportBundle, bundles, host_bundles
from soulkeep.sources.cleaning import readable_name
from soulkeep.sources.refusals import NEVER_A_CHAT
from soulkeep.sources.registry import installed
from soulkeep.sources.spool import Spool
from soulkeep.store import chats, importing, messages, progress, rates, read_files
from soulkeep.store.progress import Report, no_report
from soulkeep.store.read_files import Entry

SCRIPTED_SETTING = "learn_scripted"


class Intake:
    """Call the `take` methods, then `finish`. Problems with a file go into the outcome and stop nothing."""

    def __init__(
        self,
        home: Home,
        options: Options | None = None,
        asker: Asker = nobody_to_ask,
        report: Report = no_report,
    ) -> None:
        self.outcome = Outcome()
        self.chat_ids: list[int] = []
        self.errors: list[SoulError] = []
        self._home = home
        self._options = options = options or Options()
        self._asker = asker
        self._report = report
        self._scripted = home.db.get(SCRIPTED_SETTING, True) if options.scripted is None else options.scripted
        self._oldest_day = oldest_day_learned(home) if options.owner_needed else ""
        self._answers: dict[tuple[str, str], str] = {}  # by topic and file, for a second reading
        self._guessed: dict[str, Question] = {}  # the files that were read under a date order tried out
        self._has_read_hosts = self._has_inputs = False
        self._skipped: Counter[tuple[str, str | None]] = Counter()
        given = fields_of(options, "me", "speakers", "date_order", "encoding", "columns", "all_mine")
        self._hints = Hints(**given, ask=self._answer, known=tuple(self._known_names()))
        for name, error in installed().broken.items():
            self._note_problem(name, error)

    def take_host(self, folder: Path, reader: str) -> None:
        self._has_read_hosts = True
        self.outcome.hosts.append(FoundHost(installed().hosts[reader].TITLE, readable_name(folder)))
        with self._problems_noted(folder):
            with file_errors(folder):
                found = host_bundles(folder, reader) or []
            self._take_bundles(found, self._hints, alone=False, again=False)

    def take(self, given: Path | Pasted, *, all_mine: bool = False) -> None:
        """A file, zip or folder, or pasted input."""
        name = readable_name(given.name if isinstance(given, Pasted) else given)
        self._has_inputs = True
        problems_before = len(self.errors)
        readable = self._take(given, replace(self._hints, all_mine=True) if all_mine else self._hints)
        if not readable:
            self.outcome.failed.append(name)
            if len(self.errors) == problems_before:
                self._note_problem(name, SoulError("sources.nothing_found", path=name))

    def finish(self) -> Outcome:
        """Remember the person's answers, and apply them to what was stored before."""
        db, options, outcome = self._home.db, self._options, self.outcome
        # A name that fitted no speaker of a refused file is probably a slip.
        is_doubted = any(
            problem.question and problem.question.topic == "owner" for problem in outcome.problems
        )
        me = () if is_doubted else options.me
        if is_doubted and options.me:
            outcome.notes.append(self._home.say("learn.me_fits_nobody", names=", ".join(options.me)))
        if me or options.not_me or options.scripted is not None:
            with db.transaction():
                outcome.relabelled += owner.disclaim(db, options.not_me)
                if self._has_read_hosts or not self._has_inputs:
                    outcome.relabelled += owner.claim_in_hosts(db, me, installed().hosts)
                    owner.remember(db, me)
                if options.scripted is not None:
                    db.set(SCRIPTED_SETTING, options.scripted)
                    outcome.relabelled += owner.count_scripted(db, mine=options.scripted)
        outcome.skipped_senders = self._skipped_senders()
        outcome.dropped = +outcome.dropped
        return outcome

    def speakers(self, given: Path | Pasted) -> list[Speaker]:
        """Who speaks in the input, most talkative first. Nothing is stored; a refusal is raised."""
        counts: Counter[tuple[str, str | None, bool]] = Counter()
        found = [given] if isinstance(given, Pasted) else bundles(given, self._hints, self._note_walk_error)
        for item in found:
            with self._problems_noted(name := name_of(item)), self._staged(item, self._hints, {}) as stage:
                owner.settle(
                    stage, name, self._owner_hints(alone=True), partial(self._stored_owner, stage), None
                )
                owners = {number for chat in stage.chats.values() for number in chat.owners}
                for person in stage.people:
                    counts[person.name, person.id, person.number in owners] += person.messages
        if not counts:
            raise self.errors[0] if self.errors else SoulError("sources.nothing_found", path=given)
        return [Speaker(name, sender, count, mine) for (name, sender, mine), count in counts.most_common()]

    def _take(self, given: Path | Pasted, hints: Hints) -> bool:
        options = self._options
        if isinstance(given, Pasted):
            with self._problems_noted(given.name):
                return self._import(given, hints, None, alone=True)
            return False
        with self._problems_noted(given):
            with file_errors(given):
                if given.exists() and not given.is_dir() and not given.is_file():  # a pipe is read only once
                    with given.open("rb") as stream:
                        return self._take(Pasted(Spool(stream, readable_name(given))), hints)
                found = list(bundles(given, hints, self._note_walk_error))
            return self._take_bundles(
                found, hints, alone=not given.is_dir(), again=bool(options.me or options.date_order)
            )
        return False

    def _take_bundles(self, found: list[ImportBundle], hints: Hints, *, alone: bool, again: bool) -> bool:
        """`again` opens unchanged files too, since an answer about them may be new."""
        readable = False
        rules = (self._scripted, hints.all_mine, hints.encoding, hints.columns, self._options.speakers)
        # Under a longer limit, what had expired may come in again.
        limit = [self._home.config["data_retention_days"]] if self._oldest_day else []
        for number, bundle in enumerate(found):
            with self._problems_noted(bundle.path):
                with file_errors(bundle.path):
                    entry = entry_of(bundle, *rules, *limit)
                if self._options.owner_needed and not again and read_files.is_recorded(self._home.db, entry):
                    self.outcome.unchanged_files += 1
                    readable = True
                    continue
                if not alone:
                    self._report("files", number, len(found))
                try:
                    readable |= self._import(bundle, hints, entry, alone=alone)
                except SoulError as error:
                    if alone or error.key not in NEVER_A_CHAT:
                        raise
                    self.outcome.other_files += 1
        return readable

    def _import(
        self, given: ImportBundle | Pasted, hints: Hints, entry: Entry | None, *, alone: bool
    ) -> bool:
        """False for a host's file that holds nothing, which is no fault unless it was named alone."""
        db, options, name = self._home.db, self._options, name_of(given)
        if not options.owner_needed:
            entry = None  # a later, ordinary import must still ask whose chat it is
        self._answers = {}
        checkpoints = read_files.checkpoints(db, entry) if entry else {}
        with self._dated(given, hints, checkpoints, alone=alone) as stage:
            gave_nothing = is_empty(stage) and not checkpoints
            if gave_nothing and alone and not stage.misreads.message_ids:
                raise Refused(name, stage.problems)
            ask = self._answer if options.owner_needed else None
            owner_hints = self._owner_hints(alone=alone)
            owner.settle(stage, name, owner_hints, partial(self._stored_owner, stage), ask)
            host_owners = self._host_owners(stage)
            total, done = stage.read.total(), 0

            def advance(count: int) -> None:
                nonlocal done
                done += count
                self._report("storing", done, total)

            with db.transaction():
                newest = progress.newest_message(db)
                written = write(db, stage, advance)
                owner.remember(db, [*owner_hints.answers, *host_owners])
                written.relabelled += owner.claim_in_hosts(db, host_owners, installed().hosts)
                if written.new and (expired := db.get(EXPIRED_BEFORE)):
                    rates.drop_erased_counts(db, expired, newest)
                if entry:
                    read_files.record(db, entry, stage.checkpoints)
            self._count(name, stage, written)
            for taken in dict.fromkeys(owner_hints.taken):
                self.outcome.notes.append(self._home.say("learn.took_you_for", name=taken, path=name))
            return not gave_nothing or bool(written.corrected)

    @contextmanager
    def _dated(
        self, given: ImportBundle | Pasted, hints: Hints, checkpoints: dict[str, str], *, alone: bool
    ) -> Iterator[Stage]:
        """Staged under the right date orders. A stored chat keeps its own, unless this corrects it."""
        with self._staged(given, hints, checkpoints) as stage:
            orders = {}
            for chat in stage.chats.values():
                if chat.date_order and (order := self._right_order(stage, chat, alone)) != chat.date_order:
                    orders[chat.file] = order
            if not orders:
                yield stage
                return
        settled = {chat.file: chat.date_order for chat in stage.chats.values() if chat.date_order} | orders
        with self._staged(given, hints, checkpoints, settled) as stage:
            yield stage

    def _right_order(self, stage: Stage, chat: StagedChat, alone: bool) -> str:
        db, order = self._home.db, chat.date_order or ""
        match = find_chat(db, stage, chat)
        if match and not match.overlaps and chat.file in self._guessed:
            return chats.get(db, match.chat_id).date_order or self._ask(self._guessed[chat.file])
        if match:
            is_corrected = alone and self._options.date_order and chats.get(db, match.chat_id).date_order
            return order if not match.swapped or is_corrected else "mdy" if order == "dmy" else "dmy"
        return self._ask(self._guessed[chat.file]) if chat.file in self._guessed else order

    def _owner_hints(self, *, alone: bool) -> owner.OwnerHints:
        return owner.OwnerHints(
            self._options.me, self._known_names(), self._known_names(owner.HOSTS_SETTING), alone
        )

    def _stored_owner(self, stage: Stage, chat: StagedChat) -> list[str] | None:
        match = find_chat(self._home.db, stage, chat)
        return chats.get(self._home.db, match.chat_id).me if match else None

    @contextmanager
    def _staged(
        self,
        given: ImportBundle | Pasted,
        hints: Hints,
        checkpoints: dict[str, str],
        orders: dict[str, str] | None = None,
    ) -> Iterator[Stage]:
        self._guessed, name = {}, name_of(given)
        with ExitStack() as stack:
            with file_errors(name):
                contents = contents_of(given, hints, stack)
            for _, source in contents.chats if orders else ():
                source.hints = replace(source.hints, date_order=(orders or {}).get(source.name))
            size = sum(source.size for _, source in contents.chats)
            stage = stack.enter_context(
                closing(Stage(self._home, size, scripted=self._scripted, oldest_day=self._oldest_day))
            )
            self._has_read_hosts |= any(reader in installed().hosts for reader, _ in contents.chats)
            fill(stage, name, contents, checkpoints, lambda done, total: self._report("reading", done, total))
            stage.other_files = contents.other_files
            yield stage

    def _host_owners(self, stage: Stage) -> list[str]:
        """A host marks its owner only in newer rows. The same id in its other files is the same person."""
        if not any(person.in_host for person in stage.people):
            return []
        decided = {
            owner.folded(name)
            for name in (*owner.remembered(self._home.db, owner.HOSTS_SETTING), *self._options.not_me)
        }
        return sorted(sender for sender in stage.owner_ids if sender and owner.folded(sender) not in decided)

    def _known_names(self, setting: str = owner.NAMES_SETTING) -> list[str]:
        unwanted = {owner.folded(name) for name in self._options.not_me}
        return [
            name for name in owner.remembered(self._home.db, setting) if owner.folded(name) not in unwanted
        ]

    def _answer(self, question: Question) -> str:
        if question.topic == "date_order":  # asked only if it turns out not to be a stored chat
            self._guessed[question.path] = question
            return "dmy"
        return self._ask(question)

    def _ask(self, question: Question) -> str:
        key = (question.topic, question.path)
        if key not in self._answers:
            if (answer := self._asker(question)) is None:
                raise Unanswered(question)
            self._answers[key] = answer
        return self._answers[key]

    def _count(self, name: str, stage: Stage, written: Written) -> None:
        outcome = self.outcome
        outcome.other_files += stage.other_files
        outcome.read += stage.read.total()
        outcome.new += written.new
        outcome.mine += written.mine
        outcome.scripted += written.scripted
        outcome.relabelled += written.relabelled
        if written.corrected:
            outcome.notes.append(self._home.say("learn.corrected", path=name, count=written.corrected))
        outcome.dropped.update(stage.dropped)
        for reader, count in (+stage.read).items():
            outcome.formats[installed().readers[reader].TITLE] += count
        self.chat_ids += written.chat_ids
        for error in stage.problems:
            self._note_problem(name, error)
        owners = {number for chat in stage.chats.values() for number in chat.owners}
        for person in stage.people:
            if person.in_host and person.number not in owners and not person.is_assistant and person.messages:
                self._skipped[person.name, person.id] += person.messages

    def _skipped_senders(self) -> list[Speaker]:
        db = self._home.db
        if not self._skipped and not messages.count_up_to(db, 1, mine=True):
            # Say again why nothing is the owner's, though no file has changed.
            for name, sender, count in importing.senders_to_agents(db):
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
        reason = readable_name(error.text(self._home.language))
        self.errors.append(error)
        self.outcome.problems.append(FileProblem(readable_name(path), reason, question))


def list_speakers(
    home: Home, given: Path | Pasted, options: Options | None = None, asker: Asker = nobody_to_ask
) -> list[Speaker]:
    return Intake(home, options, asker).speakers(given)


def import_unowned(
    home: Home,
    inputs: Iterable[Path | Pasted],
    options: Options | None = None,
    asker: Asker = nobody_to_ask,
) -> tuple[Outcome, list[int]]:
    """Import without asking who the owner is, and return the ids of the chats, new or not.

    A speaker already known as the owner is still marked. An input that gives nothing raises its error.
    """
    intake = Intake(home, replace(options or Options(), owner_needed=False), asker)
    for given in inputs:
        intake.take(given)
        if intake.outcome.failed:
            raise intake.errors[-1]
    return intake.finish(), list(dict.fromkeys(intake.chat_ids))
