"""Claims from a model or an agent. Each needs a quote of the person's own, and goes to the verifier."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

from soulkeep.archive import quote_check
from soulkeep.archive.fields import FIELDS, Is, has_trait
from soulkeep.archive.ledger import LEAST_CONFIDENCE, Finding, Ledger
from soulkeep.archive.pipeline import note_run
from soulkeep.archive.quote_check import Quote, holds
from soulkeep.archive.screening import withhold
from soulkeep.archive.sensitive import topics_in
from soulkeep.archive.settling import DOUBTED
from soulkeep.archive.values import same_form
from soulkeep.home import Home
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.nlp.segment import has_chinese
from soulkeep.printable import one_line
from soulkeep.store import Store, claims, messages
from soulkeep.store.findings import Tense
from soulkeep.store.messages import Message

# These are measured, or need the person's own test, so a model's word for them is not taken.
CLOSED = ("big_five.", "examples", "private_matters", "pitch", "speed", "pauses")
OPEN_KEYS = [key for key in FIELDS if not key.startswith(CLOSED)]
LONGEST_VALUE = 300

_SHORTEST_QUOTE = 8  # bytes, for one that is looked for in the whole history
_CONTRADICTED = 0.9


@dataclass(frozen=True)
class Refusal:
    index: int
    reason: str
    of: str = "claims"  # the list that `index` counts in


@dataclass
class Submission:
    accepted: list[str] = field(default_factory=list)  # ids
    refused: list[Refusal] = field(default_factory=list)
    doubted: list[str] = field(default_factory=list)  # those of the accepted that wait in the inbox


def submit(home: Home, proposed: Iterable[object]) -> Submission:
    """Each claim is a mapping with `key`, `value`, `quote` and, if wanted, `confidence`."""
    return record(home, [check(home, claim) for claim in proposed])


def check(home: Home, claim: object, among: list[Message] | None = None) -> Finding | str:
    """A finding, or the reason why there is none. With `among`, its `evidence` is looked for there."""
    if not isinstance(claim, Mapping):
        return "malformed"
    key, value = claim.get("key"), claim.get("value")
    tense: Any = claim.get("tense") or "now"
    confidence = claim.get("confidence", 0.7)
    value = str(value) if type(value) is int else value
    if not (isinstance(value, str) and value.strip() and len(value) <= LONGEST_VALUE):
        return "malformed"
    if type(confidence) not in (int, float) or tense not in get_args(Tense):
        return "malformed"
    if among is None and not isinstance(claim.get("quote"), str):
        return "malformed"
    if key not in OPEN_KEYS:
        return "unknown_key"
    if not confidence > LEAST_CONFIDENCE:
        return "unsure"
    if among is None:
        quotes = _searched(home.db, claim["quote"])
    else:
        quotes = quote_check.quotes_in(claim.get("evidence"), among)
    if not quotes:
        return "no_quote"
    if has_trait(key, Is.LITERAL) and not any(
        holds(quote.message.own_text, part) for quote in quotes for part in value.split(",")[:1]
    ):
        return "value_not_quoted"
    finding = Finding(
        str(key), mask_secrets(one_line(value, LONGEST_VALUE)), confidence, origin="model", tense=tense
    )
    return _verified(home, finding, quotes)


def record(home: Home, checked: Iterable[Finding | str]) -> Submission:
    db, outcome = home.db, Submission()
    with home.as_owner(), db.transaction():
        before, ledger = claims.statuses(db), Ledger(home)
        for index, finding in enumerate(checked):
            claim_id = ledger.record(finding) if isinstance(finding, Finding) else None
            stored = claims.by_id(db, claim_id) if claim_id else None
            if not stored or stored.status == "rejected":
                reason = finding if isinstance(finding, str) else "rejected" if stored else "dimension_off"
                outcome.refused.append(Refusal(index, home.say(f"archive.refused.{reason}")))
                continue
            outcome.accepted.append(stored.id)
            if stored.status == "pending" and stored.sensitive:
                withhold(db, stored.evidence)
            elif stored.status == "pending":
                outcome.doubted.append(stored.id)
        note_run(home, before)
    return outcome


def _verified(home: Home, finding: Finding, quotes: list[Quote]) -> Finding | str:
    key, sources = finding.key, [quote.message for quote in quotes]
    label = key.rpartition(".")[2].replace("_", " ")
    sentence = quote_check.as_sentence(
        key, finding.value, finding.tense, quotes, label=label, single=FIELDS[key].single
    )
    verdict = quote_check.best_verdict(home.db, quotes, sentence)
    # A manner of speaking is shown and not said, so nothing entails it. It has to be seen twice.
    is_shown = FIELDS[key].dimension == "language_style" and len(quotes) > 1
    if verdict.contradicted >= _CONTRADICTED:
        return "contradicted"
    finding.evidence, finding.day = [source.number for source in sources], sources[-1].day
    detail: dict[str, Any] = {"quote": one_line(quotes[-1].text, LONGEST_VALUE)}
    if key == "episodes":
        detail["undated"], finding.tense = True, "now"
    if verdict.entailed < quote_check.BORNE_OUT and not is_shown:
        detail[DOUBTED] = True
    finding.detail = detail
    finding.sensitive = next(
        (t for source in sources if source.withheld for t in topics_in(source.text)), None
    )
    return finding


def _searched(db: Store, quote: str) -> list[Quote]:
    quote = quote.encode(errors="replace").decode()
    if len(same_form(quote).encode()) < _SHORTEST_QUOTE:
        return []
    # The longest plain word narrows the search; Chinese may be stored in the other script.
    word = max((word for word in same_form(quote).split() if word.isascii()), key=len, default="")
    first = quote.strip()[:2] if has_chinese(quote) and not word else word
    found = messages.select(db, own_words_of=messages.OWNER, containing=first)
    quotes = [Quote(message, quote) for message in found if holds(message.own_text, quote)]
    return quotes[-quote_check.MOST_QUOTES :]
