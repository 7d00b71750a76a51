"""Finding a model's quotes in a person's own words, and asking whether they bear its claim out."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from soulkeep import words
from soulkeep.archive.values import same_form
from soulkeep.nlp.segment import ends_in_question_mark, has_chinese, language_of, sentences
from soulkeep.store import Store, study
from soulkeep.store.findings import Tense
from soulkeep.store.messages import Message

if TYPE_CHECKING:
    from soulkeep.nlp.verifier import Verdict

MOST_QUOTES = 8
BORNE_OUT = 0.5

_ELISION = re.compile(r"…|\.{3}")


class Quote(NamedTuple):
    message: Message
    text: str


def holds(text: str, part: str) -> bool:
    """Whole words, whatever their case, script and punctuation. An ellipsis in the part may skip some."""
    whole = f" {same_form(text)} "
    pieces = [same_form(piece) for piece in _ELISION.split(part) if any(map(str.isalnum, piece))]
    return bool(pieces) and all((piece if has_chinese(text) else f" {piece} ") in whole for piece in pieces)


def quotes_in(evidence: object, among: Sequence[Message]) -> list[Quote]:
    """Those of the `{id, quote}` entries that are real. One under the wrong id counts where it occurs."""
    found: dict[int, Quote] = {}
    for entry in evidence[:MOST_QUOTES] if isinstance(evidence, list) else ():
        if isinstance(entry, dict) and isinstance(text := entry.get("quote"), str):
            text, cited = text.encode(errors="replace").decode(), str(entry.get("id"))
            ordered = sorted(among, key=lambda message: str(message.number) != cited)
            if message := next((message for message in ordered if holds(message.own_text, text)), None):
                found.setdefault(message.number, Quote(message, text))
    return sorted(found.values(), key=lambda quote: (quote.message.instant or 0, quote.message.number))


def question_in(text: str) -> str:
    """The last one, or nothing."""
    return next((part for part in reversed(sentences(text)) if ends_in_question_mark(part)), "")


def as_sentence(
    key: str, value: str, tense: Tense, quotes: Sequence[Quote], *, label: str, single: bool
) -> str:
    language = language_of(f"{value} {value} {quotes[0].text}")
    frames = words.table(language, "claim_frames")
    is_sentence = not single and re.match(frames["first_person"], value)
    frame = "{value}" if is_sentence else frames["keys"].get(key, frames["other"])
    sentence: str = frame.format(label=label, value=value)
    return str(frames["past"].format(sentence=sentence)) if tense == "past" and not is_sentence else sentence


def best_verdict(db: Store, quotes: Sequence[Quote], claim: str) -> "Verdict":
    """It reads whole sentences, since a quote may leave out a "not" or a "my sister"."""
    from soulkeep.nlp.verifier import verify

    passages = [_around(quote) for quote in quotes]
    verdicts = verify([(passage, claim) for passage in passages])
    if max(verdict.entailed for verdict in verdicts) < BORNE_OUT:
        # A short answer takes its subject from the question, and a fact may be spread over turns.
        wider = [" ".join(passages)] if len(passages) > 1 else []
        for quote in quotes:
            before = study.turn_before(db, quote.message)
            question = question_in(before.own_text[-2000:]) if before else ""
            wider.append(f"{question} {_around(quote, before=2, after=1)}".strip())
        verdicts += verify([(passage, claim) for passage in wider if passage not in passages])
    return max(
        verdicts,
        key=lambda verdict: (verdict.entailed >= BORNE_OUT and verdict.entailed, -verdict.contradicted),
    )


def _around(quote: Quote, before: int = 0, after: int = 0) -> str:
    """The shortest run of sentences that holds the quote, and so many on each side."""
    parts = sentences(quote.message.own_text)
    end = (
        bisect_left(range(len(parts)), True, key=lambda at: holds(" ".join(parts[: at + 1]), quote.text)) + 1
    )
    start = bisect_left(range(end), True, key=lambda at: not holds(" ".join(parts[at:end]), quote.text)) - 1
    return " ".join(parts[max(0, start - before) : end + after])
