"""The tagger adds what the rules miss, and strikes what is not the speaker's own."""

from collections.abc import Iterator, Sequence

from soulkeep.archive.fields import FIELDS
from soulkeep.archive.stated.rules import LOOSE, Statement, asks_of_self, is_pretended, statements_by_rule
from soulkeep.archive.stated.spans import Span, spans_in, tagger
from soulkeep.archive.stated.values import has_cue, is_plausible
from soulkeep.language.segment import folded, sentences
from soulkeep.language.tagger.network import passages_of

_SURE, _VERY_SURE = 0.9, 0.96
_PROMISING = 0.75
_SURE_OF_KEY = 0.6
# A frame is seldom wrong, so it takes more to strike its statement than a mention's.
_STRIKES_FRAME, _STRIKES_MENTION = 0.97, 0.75


def statements_in(text: str) -> list[Statement]:
    """What a person's own words state about them."""
    return statements_in_each([text])[0]


def statements_in_each(texts: Sequence[str]) -> list[list[Statement]]:
    """A batch is far quicker than a loop."""
    found: list[list[Statement]] = []
    passages: list[tuple[int, str]] = []
    for index, text in enumerate(texts):
        promises = {passage: tagger().promise(passage) for passage in passages_of(text)}
        found.append(statements_by_rule(text, loosely=any(odds > 0 for odds in promises.values())))
        for passage, promise in promises.items():
            if promise > _PROMISING or any(item.sentence in passage for item in found[index]):
                passages.append((index, passage))
    for (index, passage), spans in zip(passages, spans_in([text for _, text in passages]), strict=True):
        if spans:
            faults = (_is_disowned, _is_part_of_a_name)
            kept = [item for item in found[index] if not any(fault(item, passage, spans) for fault in faults)]
            found[index] = [*kept, *_added(kept, texts[index], passage, spans)]
    return found


def _overlap(value: str, other: str) -> bool:
    value, other = folded(value), folded(other)
    return value in other or other in value


def _is_disowned(statement: Statement, passage: str, spans: list[Span]) -> bool:
    if FIELDS[statement.key].dimension not in ("identity", "knowledge") or statement.key == "stances":
        return False
    meant = [span for span in spans if _overlap(statement.value, passage[span.start : span.end])]
    is_loose = statement.confidence <= LOOSE
    if statement.sentence not in passage or not (meant or is_loose):
        return False
    # A mention that the tagger passed over falls too, if nothing in the passage is the speaker's.
    least = _STRIKES_MENTION if is_loose and meant else _STRIKES_FRAME
    return all(span.disowned > least for span in meant or spans)


def _is_part_of_a_name(statement: Statement, passage: str, spans: list[Span]) -> bool:
    """Many firms and schools are named after a town."""
    return statement.key == "location" and any(
        statement.value in (name := passage[span.start : span.end]) and statement.value != name
        for span in spans
        if span.key in ("company", "education") and span.key_odds > _VERY_SURE
    )


def _least_for(key: str) -> float:
    """A wrong town or job heads the portrait and raises a conflict, and no cue guards these fields."""
    return _VERY_SURE if key in ("location", "hometown", "occupation", "company") else _SURE


def _added(known: list[Statement], text: str, passage: str, spans: list[Span]) -> Iterator[Statement]:
    values = [item.value for item in known if item.key not in ("people", "episodes")]
    for span in spans:
        value = passage[span.start : span.end]
        is_sure = span.own > _least_for(span.key) and span.key_odds > _SURE_OF_KEY
        if not is_sure or any(_overlap(value, other) for other in values):
            continue
        is_fitting = is_plausible(span.key, value) and has_cue(span.key, passage, span.start, span.end)
        sentence = next((part for part in sentences(passage) if value in part), passage)
        if is_fitting and not is_pretended(text) and not asks_of_self(sentence):
            values.append(value)
            yield Statement(span.key, value, LOOSE, "now", sentence, {})
