"""Finding the statements in a text by rule, and turning away those that are not asserted of the speaker."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from soulkeep.archive.ledger import Tense
from soulkeep.archive.stated import chinese, english
from soulkeep.archive.stated.frames import TOPIC, Frame, Reading, frames_for
from soulkeep.archive.stated.mentions import Mention, mentions_in
from soulkeep.language.patterns import macro
from soulkeep.language.segment import folded, has_chinese, sentences
from soulkeep.language.usage import frequencies
from soulkeep.language.word_kinds import kinds_of

_LONGEST_SENTENCE = 600
_MOST_SENTENCES = 200
LOOSE = 0.75  # the confidence of what no frame matched
_CLAUSE_END = re.compile(r"[,;，；。！!？?—]|\.(?:\s|$)| - ")


class Statement(NamedTuple):
    key: str
    value: str  # as they wrote it
    confidence: float
    tense: Tense
    sentence: str
    detail: dict[str, str]


def statements_by_rule(text: str, *, loosely: bool = True) -> list[Statement]:
    """Without `loosely`, only frames are tried, which takes half the time."""
    found: dict[tuple[str, str], Statement] = {}
    earlier = ""
    for sentence in sentences(text)[:_MOST_SENTENCES]:
        sentence = " ".join(sentence[:_LONGEST_SENTENCE].split())
        plain = folded(sentence)
        for language in ("zh", "en") if has_chinese(plain) else ("en",):
            for frame in frames_for(plain, language):
                for statement in _apply(frame, sentence, plain, earlier):
                    found.setdefault((statement.key, statement.value.lower()), statement)
            for mention in mentions_in(sentence, plain, language) if loosely else ():
                is_new = not any(mention.value.lower() in value for _, value in found)
                if is_new and _is_own(mention, plain, earlier, language):
                    statement = Statement(mention.key, mention.value, LOOSE, "now", sentence, {})
                    found[mention.key, mention.value.lower()] = statement
        is_unread = not any(item.sentence is sentence and item.key != "people" for item in found.values())
        if is_unread and could_describe(plain) and _describes(plain, earlier):
            value = sentence.rstrip(".! ")
            found["self_description", value.lower()] = Statement(
                "self_description", value, LOOSE, "now", sentence, {}
            )
        earlier = f"{earlier[-_LONGEST_SENTENCE:]}{plain} "
    return _without_repeats(list(found.values()))


def is_pretended(text: str) -> bool:
    """Whether any of it is framed as fiction or taken back."""
    plain = folded(text[: _LONGEST_SENTENCE * 5])
    languages = ("zh", "en") if has_chinese(plain) else ("en",)
    return any(_has(name, plain, language) for name in ("fiction", "withdrawn") for language in languages)


def asks_of_self(sentence: str) -> bool:
    """Whether it opens as a question such as "am I a morning person"?"""
    return _has("inverted", folded(sentence), "zh" if has_chinese(sentence) else "en")


def could_describe(plain: str) -> bool:
    """A short, plain English sentence about oneself, with nothing in it that points at the conversation."""
    if not _has("plain_statement", plain, "en") or _has("pointing", plain, "en"):
        return False
    known = frequencies("en")
    return all(word in known or kinds_of(word) for word in re.findall("[a-z']+", plain))


def _describes(plain: str, earlier: str) -> bool:
    from soulkeep.archive.stated.lasting import is_lasting

    if any(_has(name, earlier + plain, "en") for name in ("fiction", "withdrawn")):
        return False
    return (
        english.is_lasting_phrase(plain.split())
        and not _has("passing_time", plain, "en")
        and is_lasting(plain)
    )


def _apply(frame: Frame, sentence: str, plain: str, earlier: str) -> Iterator[Statement]:
    for expression in frame.expressions:
        position = 0
        while match := expression.search(plain, position):
            # A value's group runs to the end of the sentence, which may hold the same frame again.
            position = max(match.start("v"), match.start()) + 1
            if not _is_asserted(match, plain, earlier, frame.language):
                continue
            for reading in _read(frame, match, sentence):
                key = reading.key or frame.key
                value = _as_written(reading.value, sentence, plain)
                detail = frame.detail | (reading.detail or {})
                yield Statement(key, value, frame.confidence, frame.tense, sentence, detail)


def _read(frame: Frame, match: re.Match[str], sentence: str) -> list[Reading]:
    text = sentence[slice(*match.span("v"))]
    if frame.read == "exact":
        return [Reading(text.strip())]
    if frame.language == "zh":
        return chinese.READERS[frame.read](chinese.prepared(text), match)
    return english.READERS[frame.read](text.replace("’", "'"), match)


def _as_written(value: str, sentence: str, plain: str) -> str:
    """Chinese is read as Simplified, and given back in the person's own script."""
    start = plain.find(folded(value)) if has_chinese(value) else -1
    return sentence[start : start + len(value)] if start >= 0 else value


def _is_asserted(match: re.Match[str], plain: str, earlier: str, language: str) -> bool:
    closing = _CLAUSE_END.search(plain, min(match.start("v") + 1, len(plain)))
    end = closing.end() if closing else len(plain)
    return _is_sincere(plain, match.start(), end, earlier, language) and _is_about_speaker(
        plain, match.start(), match.start("v") + 3, end, earlier, language
    )


def _is_own(mention: Mention, plain: str, earlier: str, language: str) -> bool:
    start, end = mention.start, mention.end + 1
    return (
        _is_sincere(plain, start, end, earlier, language)
        and not any(_has(name, plain[start:end], language) for name in ("fiction", "reporting", "inverted"))
        and _is_about_speaker(plain, start, end, end, earlier, language)
    )


def _has(name: str, text: str, language: str) -> bool:
    return macro(TOPIC, name, language).search(text) is not None


def _is_sincere(plain: str, start: int, end: int, earlier: str, language: str) -> bool:
    """Not imagined, reported, asked, doubted or taken back."""
    before = plain[:start]
    lead = _CLAUSE_END.split(before)[-1]
    places = {
        "fiction": earlier + before,
        "reported": before,
        "lead_in": before,
        "condition": before,
        "doubt": lead,
        "question": lead + plain[start:end],
        "withdrawn": plain[start:],
    }
    return not any(_has(name, text, language) for name, text in places.items())


def _is_about_speaker(
    plain: str, start: int, subject_end: int, end: int, earlier: str, language: str
) -> bool:
    """With no subject of its own, a clause is about whoever was spoken of last."""
    if _has("first_person", plain[start:subject_end], language):
        return True
    before = plain[:start]
    follows_me = _has("first_person", before, language)
    if not follows_me and (plain[:end].endswith(("?", "？")) or _has("joined", plain[start:], language)):
        return False
    context = before if follows_me or _has("someone_else", before, language) else earlier
    others = [other.end() for other in macro(TOPIC, "someone_else", language).finditer(context)]
    return not others or _has("i_as_subject", context[others[-1] :], language)


def _without_repeats(found: list[Statement]) -> list[Statement]:
    """Where a catch-all field only repeats a more exact one, the exact one stands."""
    exact = [folded(statement.value) for statement in found if statement.key not in (*_CATCH_ALL, "people")]
    return [
        statement
        for statement in found
        if statement.key not in _CATCH_ALL
        or not any(folded(statement.value).endswith(value) for value in exact)
    ]


_CATCH_ALL = ("likes", "self_description", "favourites", "daily_routine", "skills")
