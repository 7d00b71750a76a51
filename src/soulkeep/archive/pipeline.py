"""From one person's messages to their claims. The owner and every Relic go through the same steps."""

import json
import zlib
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING

from soulkeep.archive import changelog
from soulkeep.archive.allowance import allowed_up_to
from soulkeep.archive.ledger import Finding, Ledger
from soulkeep.archive.screening import release_confirmed, withhold
from soulkeep.archive.sensitive import guarded_topics, topics_in
from soulkeep.archive.subjects import THE_OWNER, Subject
from soulkeep.keep import Keep, as_owner
from soulkeep.language.printable import one_line
from soulkeep.language.segment import sentences
from soulkeep.store import Store, claims, progress
from soulkeep.store.database import id_list
from soulkeep.store.messages import Message
from soulkeep.store.progress import Report, no_report

if TYPE_CHECKING:
    from soulkeep.archive.stated import Statement

_VERSION = 2  # raise it when the frames or the inferences change
_SMALL_HISTORY = 1500  # below this many messages, every new one may change the picture
_GROWTH = 0.05
_INFERRED = "inferred"


def update(keep: Keep, report: Report) -> None:
    analyse(keep, THE_OWNER, report, up_to=allowed_up_to(keep.db))


@as_owner
def analyse(keep: Keep, subject: Subject, report: Report = no_report, *, up_to: int | None = None) -> None:
    """Bring the subject's claims up to date with their messages."""
    db = keep.db
    last = progress.newest_message(db) if up_to is None else up_to
    settings = [_VERSION, subject.dimensions(keep), sorted(guarded_topics(keep)), subject.parameters]
    version = zlib.crc32(json.dumps(settings).encode())
    if min(progress.position(db, _step(name, subject), version) for name in ("facts", _INFERRED)) >= last:
        return
    before = changelog.standing(db, subject.name)
    progress.catch_up(
        db,
        _step("facts", subject),
        version,
        lambda batch: _extract(keep, subject, batch),
        where=subject.own_messages,
        parameters=subject.parameters,
        reset=lambda: _start_over(keep, subject),
        report=lambda step, done, total: report("facts", done, total),
        up_to=last,
    )
    _infer(keep, subject, version, last, report)
    if subject is THE_OWNER:
        changelog.note_run(keep, before)


def infer_again(db: Store) -> None:
    """Make the next run recount everyone's habits, as it must after messages were erased or released."""
    db.execute("DELETE FROM progress WHERE step GLOB ?", (f"{_INFERRED}:*",))


def _step(name: str, subject: Subject) -> str:
    return f"{name}:{subject.name}"


def _start_over(keep: Keep, subject: Subject) -> None:
    """Stated claims are found again. The others stay, under the config as it is now."""
    ledger = Ledger(keep, subject)
    ledger.drop("origin = 'stated'")
    ledger.settle()


def _extract(keep: Keep, subject: Subject, batch: list[Message]) -> None:
    from soulkeep.archive.stated import statements_in_each

    ledger, guarded = Ledger(keep, subject), guarded_topics(keep)
    in_order = sorted(batch, key=lambda message: (message.instant or 0, message.number))
    stated = statements_in_each([message.own_text for message in in_order])
    for message, statements in zip(in_order, stated, strict=True):
        for finding in _findings(message, statements):
            ledger.record(finding)
        topics = topics_in(message.own_text) if message.withheld else []
        if topics and not _has_claims_on(keep.db, subject, message, topics):
            for finding in _private_matters(message, [topic for topic in topics if topic in guarded]):
                ledger.record(finding)
    waiting = keep.db.column(
        """SELECT message_id FROM evidence CROSS JOIN claims ON claims.id = item
           WHERE message_id BETWEEN ? AND ? AND status = 'pending'""",
        (batch[0].number, batch[-1].number),
    )
    withhold(keep.db, waiting)
    # Saying again what is already confirmed needs no second confirmation.
    release_confirmed(keep.db, [message.number for message in batch if message.withheld])


def _findings(message: Message, statements: "list[Statement]") -> Iterator[Finding]:
    for key, value, confidence, tense, sentence, detail in statements:
        finding = Finding(
            key, value, confidence, [message.number], "stated", tense, message.day, dict(detail)
        )
        if message.withheld and key not in ("name", "age", "location", "hometown", "occupation"):
            finding.sensitive = next(iter(topics_in(sentence)), None)
        if key == "episodes":
            if _date(finding, sentence, message) or detail["significance"] != "normal":
                yield finding
            continue
        if key == "location" and tense == "changed":
            move = Finding("episodes", one_line(sentence, 120), confidence, [message.number], day=message.day)
            move.detail["significance"] = "milestone"
            _date(move, sentence, message)
            yield move
        yield finding


def _date(episode: Finding, sentence: str, message: Message) -> bool:
    """Date an episode by when it happened, if the sentence says."""
    from soulkeep.language.dates import find_dates

    said = date.fromisoformat(message.day) if message.day else None
    found = find_dates(sentence, said or date(2000, 1, 1))
    when = next((days for days in found if said and days.start <= said), None)
    if when and said:
        episode.day = when.start.isoformat()
        episode.detail["ended"] = min(when.end, said).isoformat()
    else:
        episode.detail["undated"] = True  # all that is known is that it had happened by then
    return bool(when or (found and not said))


def _has_claims_on(db: Store, subject: Subject, message: Message, topics: list[str]) -> bool:
    claimed = db.column(
        """SELECT sensitive FROM evidence CROSS JOIN claims ON claims.id = item
           WHERE message_id = ? AND subject = ? AND sensitive IS NOT NULL""",
        (message.number, subject.name),
    )
    return set(topics) <= set(claimed)


def _private_matters(message: Message, topics: list[str]) -> Iterator[Finding]:
    """A withheld message needs a claim, or the person could never confirm it."""
    parts = sentences(message.own_text)[:200]
    for topic in topics:
        said = next((part for part in parts if topic in topics_in(part)), message.own_text)
        yield Finding(
            "private_matters", one_line(said, 200), 0.8, [message.number], day=message.day, sensitive=topic
        )


def _infer(keep: Keep, subject: Subject, version: int, last: int, report: Report) -> None:
    """Habits move slowly, so in a long history they are recounted only once it has grown."""
    db, step = keep.db, _step(_INFERRED, subject)
    counted_to = int(db.get(step, 0)) if progress.position(db, step, version) else 0
    findings = None
    if counted_to < _SMALL_HISTORY or last > counted_to * (1 + _GROWTH) or _has_few(db, subject):
        from soulkeep.archive.inferred import infer

        report(_INFERRED, 0, 1)
        findings = infer(keep, subject, last)
    with db.transaction():
        if findings is not None:
            # Nothing may be written from messages that another process forgot while they were counted.
            cited = {number for finding in findings for number in finding.evidence}
            left = set(
                db.column(
                    "SELECT id FROM messages WHERE id IN (SELECT value FROM json_each(?))", (id_list(cited),)
                )
            )
            Ledger(keep, subject).replace_inferred(f for f in findings if left.issuperset(f.evidence))
            db.set(step, last)
        progress.advance(db, step, version, last)
    report(_INFERRED, 1, 1)


def _has_few(db: Store, subject: Subject) -> bool:
    from soulkeep.archive.inferred.sample import count_messages

    return count_messages(db, subject, most=_SMALL_HISTORY) < _SMALL_HISTORY


@as_owner
def forget_subject(keep: Keep, subject: Subject) -> None:
    """Remove all that the pipeline holds about someone. Their messages stay."""
    db = keep.db
    with db.transaction():
        claims.remove_subject(db, subject.name)
        for name in ("facts", _INFERRED):
            progress.restart(db, _step(name, subject))
        db.set(_step(_INFERRED, subject), None)
