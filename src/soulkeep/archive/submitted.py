"""Claims from a model or an agent. One is kept only if its quote is in a message by the person."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from soulkeep.archive import changelog
from soulkeep.archive.fields import FIELDS
from soulkeep.archive.ledger import LEAST_CONFIDENCE, Finding, Ledger, same_form
from soulkeep.archive.screening import withhold
from soulkeep.archive.sensitive import topics_in
from soulkeep.archive.subjects import THE_OWNER, Subject
from soulkeep.keep import Keep
from soulkeep.language.printable import one_line
from soulkeep.language.secrets import mask_secrets
from soulkeep.language.segment import has_chinese
from soulkeep.store import Store, claims, messages
from soulkeep.store.messages import Message

# These are measured, or need the person's own test, so a model's word for them is not taken.
CLOSED = ("big_five.", "examples", "private_matters", "pitch", "speed", "pauses")
OPEN_KEYS = [key for key in FIELDS if not key.startswith(CLOSED)]

# A quote backs these only if it holds the value itself.
_LITERAL = (
    *("name", "nickname", "location", "hometown", "company", "mbti", "life_motto"),
    *("catchphrases", "filler_words", "preferred_words"),
)
_LONGEST_VALUE = 300
_SHORTEST_QUOTE = 8  # bytes
_MOST_EVIDENCE = 8


@dataclass(frozen=True)
class Refusal:
    index: int
    reason: str


@dataclass
class Submission:
    accepted: list[str] = field(default_factory=list)  # claim ids
    refused: list[Refusal] = field(default_factory=list)


def submit(
    keep: Keep, proposed: Iterable[object], subject: Subject = THE_OWNER, among: list[Message] | None = None
) -> Submission:
    """Each claim is a mapping with `key`, `value`, `quote` and, if wanted, `confidence`."""
    db, outcome = keep.db, Submission()
    findings = [_checked(db, subject, claim, among) for claim in proposed]
    with keep.as_owner(), db.transaction():
        before, ledger = changelog.standing(db), Ledger(keep, subject)
        for index, checked in enumerate(findings):
            claim_id = ledger.record(checked) if isinstance(checked, Finding) else None
            stored = claims.by_id(db, claim_id) if claim_id else None
            if stored and stored.status != "rejected":
                outcome.accepted.append(stored.id)
                withhold(db, stored.evidence if stored.status == "pending" else [])
            else:
                reason = checked if isinstance(checked, str) else "rejected" if stored else "dimension_off"
                outcome.refused.append(Refusal(index, keep.say(f"archive.refused.{reason}")))
        changelog.note_run(keep, before)
    return outcome


def _checked(db: Store, subject: Subject, claim: object, among: list[Message] | None) -> Finding | str:
    """A finding, or the reason why there is none."""
    if not isinstance(claim, Mapping):
        return "malformed"
    key, value, quote = (claim.get(name) for name in ("key", "value", "quote"))
    confidence = claim.get("confidence", 0.7)
    value = str(value) if type(value) is int else value
    if not (isinstance(value, str) and isinstance(quote, str) and type(confidence) in (int, float)):
        return "malformed"
    if not value.strip() or len(value) > _LONGEST_VALUE:
        return "malformed"
    if key not in OPEN_KEYS:
        return "unknown_key"
    if not confidence > LEAST_CONFIDENCE:
        return "unsure"
    sources = _quoted(db, subject, quote.encode(errors="replace").decode(), among)
    if not sources:
        return "no_quote"
    if key in _LITERAL and not _holds(quote, value):
        return "value_not_quoted"
    finding = Finding(str(key), mask_secrets(one_line(value, _LONGEST_VALUE)), confidence, origin="model")
    finding.evidence = [source.number for source in sources]
    finding.day = sources[-1].day
    finding.detail["quote"] = one_line(quote, _LONGEST_VALUE)
    if key == "episodes":
        finding.detail["undated"] = True
    finding.sensitive = next(
        (t for source in sources if source.withheld for t in topics_in(source.text)), None
    )
    return finding


def _quoted(db: Store, subject: Subject, quote: str, among: list[Message] | None) -> list[Message]:
    if len(same_form(quote).encode()) < _SHORTEST_QUOTE:
        return []
    if among is None:
        # The longest plain word narrows the search; Chinese may be stored in the other script.
        word = max((word for word in same_form(quote).split() if word.isascii()), key=len, default="")
        first = quote.strip()[:2] if has_chinese(quote) and not word else word
        where = f"{subject.own_messages} AND instr(lower(m.text), ?)"
        among = list(messages.select(db, where, (*subject.parameters, first)))
    return [message for message in among if _holds(message.own_text, quote)][-_MOST_EVIDENCE:]


def _holds(text: str, part: str) -> bool:
    whole, wanted = same_form(text), same_form(part)
    return (
        wanted in whole
        if has_chinese(wanted)
        else f" {wanted} " in f" {whole} " or (has_chinese(text) and wanted in whole)
    )
