"""From one person's messages to their claims. The owner and every Relic go through the same steps."""

import json
import zlib

from soulkeep.archive.completeness import completeness
from soulkeep.archive.ledger import Ledger
from soulkeep.archive.screening import release_confirmed, withhold
from soulkeep.archive.sensitive import guarded_topics
from soulkeep.archive.sentences import BATCH, MODEL_VERSION
from soulkeep.archive.subjects import THE_OWNER, Subject
from soulkeep.home import Home, as_owner
from soulkeep.store import Store, claims, messages, personas, portrait_changes, progress
from soulkeep.store.messages import Message
from soulkeep.store.progress import Report, no_report

_VERSION = 3  # raise it when the statements or the inferences change
_SMALL_HISTORY = 1500  # below this many messages, every new one may change the picture
_GROWTH = 0.05
_INFERRED = "inferred"


def update(home: Home, report: Report) -> None:
    analyse(home, THE_OWNER, report, up_to=progress.allowed_up_to(home.db))


@as_owner
def analyse(home: Home, subject: Subject, report: Report = no_report, *, up_to: int | None = None) -> None:
    """Bring the subject's claims up to date with their messages."""
    db = home.db
    last = progress.newest_message(db) if up_to is None else up_to
    version = _version(home, subject)
    if read_up_to(home, subject) >= last:
        return
    before = claims.statuses(db, subject.name)
    progress.catch_up(
        db,
        _step("facts", subject),
        version,
        lambda batch: _extract(home, subject, batch),
        own_words_of=subject.name,
        reset=lambda: _start_over(home, subject),
        report=lambda step, done, total: report("facts", done, total),
        batch_size=BATCH,
        up_to=last,
    )
    _infer(home, subject, version, last, report)
    if subject is THE_OWNER:
        note_run(home, before)


def note_run(home: Home, before: dict[str, str]) -> None:
    """Add to the changelog the claims whose status is not what it was."""
    now = claims.statuses(home.db)
    if changes := {claim: status for claim, status in now.items() if before.get(claim) != status}:
        portrait_changes.add(home.db, home.stamp(), changes, completeness(home).score)


def read_up_to(home: Home, subject: Subject = THE_OWNER) -> int:
    """The last message that the subject's claims take account of."""
    version = _version(home, subject)
    return min(progress.position(home.db, _step(name, subject), version) for name in ("facts", _INFERRED))


def _version(home: Home, subject: Subject) -> int:
    guarded = sorted(guarded_topics(home))
    sources = [f"{chat} {speaker}" for chat, speaker in personas.sources(home.db, subject.name)]
    whose = [json.dumps(sources)] if sources else []
    settings = [_VERSION, MODEL_VERSION, subject.dimensions(home), guarded, whose]
    return zlib.crc32(json.dumps(settings).encode())


def infer_again(db: Store) -> None:
    """Make the next run recount everyone's habits, as it must after messages were erased or released."""
    progress.restart(db, f"{_INFERRED}:*")


def _step(name: str, subject: Subject) -> str:
    return f"{name}:{subject.name}"


def _start_over(home: Home, subject: Subject) -> None:
    """Drop the stated findings so that they are read again, and settle the rest under today's config."""
    ledger = Ledger(home, subject)
    ledger.drop("stated")
    ledger.settle()


def _extract(home: Home, subject: Subject, batch: list[Message]) -> None:
    from soulkeep.archive.stated import private_matters, stated_in

    db, ledger, guarded = home.db, Ledger(home, subject), guarded_topics(home)
    for finding in stated_in(db, batch, ledger.takes):
        ledger.record(finding)
    for finding in private_matters(db, subject.name, [message for message in batch if message.withheld]):
        if finding.sensitive in guarded:
            ledger.record(finding)
    withhold(db, claims.messages_awaiting_consent(db, batch[0].number, batch[-1].number, guarded))
    # Saying again what is already confirmed needs no second confirmation.
    release_confirmed(db, [message.number for message in batch if message.withheld])


def _infer(home: Home, subject: Subject, version: int, last: int, report: Report) -> None:
    """Count the subject's habits. They move slowly, so a long history is recounted only once it has grown."""
    db, step = home.db, _step(_INFERRED, subject)
    counted_to = int(db.get(step, 0)) if progress.position(db, step, version) else 0
    findings = None
    is_due = counted_to < _SMALL_HISTORY or last > counted_to * (1 + _GROWTH)
    if is_due or messages.count_up_to(db, _SMALL_HISTORY, own_words_of=subject.name) < _SMALL_HISTORY:
        from soulkeep.archive.inferred import infer

        report(_INFERRED, 0, 1)
        findings = infer(home, subject, last)
    with db.transaction():
        if findings is not None:
            # Nothing may be written from messages that another process forgot while they were counted.
            cited = {number for finding in findings for number in finding.evidence}
            left = set(messages.select_numbers(db, numbers=cited))
            Ledger(home, subject).replace_inferred(f for f in findings if left.issuperset(f.evidence))
            db.set(step, last)
        progress.advance(db, step, version, last)
    report(_INFERRED, 1, 1)


@as_owner
def forget_subject(home: Home, subject: Subject) -> None:
    """Remove all that the pipeline holds about someone. Their messages stay."""
    db = home.db
    with db.transaction():
        claims.remove_subject(db, subject.name)
        for name in ("facts", _INFERRED):
            progress.restart(db, _step(name, subject))
        db.set(_step(_INFERRED, subject), None)
