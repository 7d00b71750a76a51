"""Importing chats, and seeing, correcting, sharing and removing those that were imported."""

from soulkeep.api.analysis import analyse
from soulkeep.api.learn import learn, learn_conversation_in_progress, learn_messages
from soulkeep.api.opening import Part, operation, query
from soulkeep.errors import SoulError, UsageError
from soulkeep.home import Home, as_owner
from soulkeep.intake import Options, Outcome, Pasted, import_unowned, list_speakers, owner
from soulkeep.intake.turns import PERSONA_MARK
from soulkeep.printable import one_line
from soulkeep.sources import Question, Unanswered
from soulkeep.sources.spool import Spool
from soulkeep.store import Store, chats, progress
from soulkeep.store.chats import Source, Speaker
from soulkeep.store.progress import Report, no_report

__all__ = ["PERSONA_MARK", "Options", "Outcome", "Pasted", "Question", "Source", "Spool", "Unanswered"]


def find(home: Home, source_id: str) -> Source:
    if source := chats.by_id(home.db, source_id.strip()):
        return source
    raise SoulError("safety.sources.unknown", id=one_line(source_id))


def people(home: Home, source: Source) -> list[Speaker]:
    """Who speaks in a stored source."""
    return chats.speakers(home.db, source.number)


def change(
    home: Home,
    source_id: str,
    *,
    me: str | None = None,
    date_order: str | None = None,
    share: bool | None = None,
    report: Report = no_report,
) -> Source:
    """Correct a source, or share it with the agent. An empty `me` means the owner is not in it."""
    if (me, date_order, share) == (None, None, None) or date_order not in (None, "dmy", "mdy"):
        raise UsageError("safety.sources.nothing_to_set")
    if share and home.for_agent:
        raise SoulError("safety.sources.owner_shares", id=one_line(source_id))
    source, db = find(home, source_id), home.db
    if date_order and not source.date_order:
        raise SoulError("safety.sources.dates_certain", title=one_line(source.title))
    with home.as_owner():
        with db.transaction():
            if me is not None:
                _set_owner(db, source, me.strip())
            if date_order:
                chats.redate(db, source.number, date_order)
            if share is not None:
                chats.update(db, source.number, shared=share)
        if me is not None or date_order:
            analyse(home, extract=False, report=report)
        return chats.sources(db, source.number)[0]


def remove(home: Home, source_id: str, report: Report = no_report) -> Source:
    """Undo an import. It blocks nothing, and leaves backups and Relics as they are."""
    from soulkeep.privacy.erasure import erase
    from soulkeep.privacy.forgetting import finish_scrubbing
    from soulkeep.privacy.selection import ErasureTarget

    source, db = find(home, source_id), home.db
    with home.as_owner():
        with db.transaction():
            names = chats.get(db, source.number).me or []
            target = ErasureTarget(set(chats.message_numbers(db, source.number)))
            erase(home, target, for_good=False, still_count=False)
            _forget_unused(db, names)
            chats.mark_files_unread(db)
            progress.restart(db)
        finish_scrubbing(home)
        analyse(home, extract=False, report=report)
    return source


def _set_owner(db: Store, source: Source, name: str) -> None:
    speakers = chats.speakers(db, source.number)
    chosen = owner.bearers(speakers, [name])
    values = {"title": one_line(source.title), "name": one_line(name)}
    if name and not chosen:
        known = ", ".join(dict.fromkeys(speaker.name for speaker in speakers))
        raise SoulError("safety.sources.unknown_speaker", known=one_line(known, 400), **values)
    if len(ids := {speaker.id for speaker in chosen if speaker.id}) > 1:
        raise SoulError("safety.sources.namesakes", known=", ".join(sorted(ids)), **values)
    before = [speaker.name for speaker in speakers if speaker.mine] + (chats.get(db, source.number).me or [])
    owner.set_owner(db, source.number, list(dict.fromkeys(speaker.id or speaker.name for speaker in chosen)))
    owner.remember(db, [name])
    _forget_unused(db, before)


def _forget_unused(db: Store, names: list[str]) -> None:
    """Drop those of the names that the owner no longer has in any chat from the remembered ones."""
    owners = [speaker for speaker in chats.speakers(db) if speaker.mine]
    owner.remember(db, (), without=[name for name in names if not owner.bearers(owners, [name])])


class Sources(Part):
    add = operation(learn)
    add_messages = operation(learn_messages)
    add_live_turns = operation(learn_conversation_in_progress)
    add_unowned = operation(as_owner(import_unowned))
    speakers = operation(list_speakers)
    list = query(chats.sources)
    find = operation(find)
    people = operation(people)
    change = operation(change)
    remove = operation(remove)
