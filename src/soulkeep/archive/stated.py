"""Findings from what a person says outright: their statements, dated, checked and marked if sensitive."""

from collections.abc import Callable, Iterator
from datetime import date

from soulkeep.archive.fields import Is, has_trait
from soulkeep.archive.ledger import Finding
from soulkeep.archive.sensitive import CLEARLY, disclosures_in, topics_in, topics_of
from soulkeep.archive.sentences import TURNS, annotate, sentences_of
from soulkeep.archive.settling import DOUBTED
from soulkeep.archive.statements import Statement, may_state, statements_in
from soulkeep.archive.verification import verified
from soulkeep.nlp.dates import find_dates
from soulkeep.nlp.runtime import on_all_cores
from soulkeep.printable import one_line
from soulkeep.store import Store, annotations, chats, claims
from soulkeep.store.messages import Message

_SAID_ONCE = 0.9  # the most confidence; repeats raise it
_LONGEST_MATTER = 200


def stated_in(db: Store, batch: list[Message], takes: Callable[[str], bool]) -> list[Finding]:
    """In the order of saying. `takes` says which fields are wanted."""
    split = sentences_of(batch, annotations.turns_before(db, batch, TURNS))
    personal = chats.personal_conversations(db, {message.conversation_id for message in batch})
    for message in batch:
        for sentence in split[message.number]:
            sentence.between_people = message.conversation_id in personal
    annotate((sentence for found in split.values() for sentence in found if may_state(sentence)), db)
    in_order = sorted(batch, key=lambda message: (message.instant or 0, message.number))
    telling = [message for message in in_order if any(map(may_state, split[message.number]))]
    stated = on_all_cores(statements_in, [split[message.number] for message in telling])
    said = [
        (message, statement)
        for message, statements in zip(telling, stated, strict=True)
        for statement in statements
        if takes(statement.key)
    ]
    checked = verified([statement for _, statement in said])
    return [
        finding
        for (message, _), (statement, is_doubted) in zip(said, checked, strict=True)
        for finding in _findings(message, statement, is_doubted)
    ]


def private_matters(db: Store, subject: str, withheld: list[Message]) -> Iterator[Finding]:
    """A withheld message needs a claim on each of its topics, or the person could never confirm it."""
    disclosed = disclosures_in(db, withheld) if withheld else {}
    for message in withheld:
        claimed = claims.topics_claimed(db, subject, message.number)
        for topic, text in disclosed.get(message.number, ()):
            if topic not in claimed:
                claimed.add(topic)
                matter = one_line(text, _LONGEST_MATTER)
                yield Finding(
                    "private_matters", matter, 0.8, [message.number], day=message.day, sensitive=topic
                )


def _findings(message: Message, statement: Statement, is_doubted: bool) -> Iterator[Finding]:
    key, sentence = statement.key, statement.sentence
    topics = topics_of(sentence) if statement.is_whole else topics_of(sentence, CLEARLY)
    if statement.is_whole and len(statement.value) > len(sentence.text):  # with the sentence before
        topics = topics or topics_in(statement.value)
    if topics and not (statement.is_whole or has_trait(key, Is.HARMLESS) or key == "marital_status"):
        return
    evidence, confidence = [*statement.also_in, message.number], min(statement.odds, _SAID_ONCE)
    finding = Finding(key, statement.value, confidence, evidence, "stated", statement.tense, message.day)
    finding.detail = statement.detail | ({DOUBTED: 1} if is_doubted else {})
    finding.sensitive = topics[0] if topics and not has_trait(key, Is.HARMLESS) else None
    if key == "self_description" and finding.sensitive == "health":
        finding.key = "health"
    elif key == "self_description" and _is_over(sentence.text, message):
        finding.key, finding.detail["significance"] = "episodes", "normal"
    if finding.key == "episodes":
        _date(finding, sentence.text, message)
    yield finding


def _is_over(sentence: str, message: Message) -> bool:
    """Whether it names a time in an earlier year. The encoder calls what is long past a fact."""
    said = date.fromisoformat(message.day) if message.day else None
    return bool(said and any(days.end.year < said.year for days in find_dates(sentence, said)))


def _date(episode: Finding, sentence: str, message: Message) -> None:
    """Date an episode by when it happened, if the sentence says."""
    said = date.fromisoformat(message.day) if message.day else None
    when = said and next((days for days in find_dates(sentence, said) if days.start <= said), None)
    if when and said:
        episode.day = when.start.isoformat()
        episode.detail["ended"] = min(when.end, said).isoformat()
    else:
        episode.detail["undated"] = True  # all that is known is that it had happened by then
