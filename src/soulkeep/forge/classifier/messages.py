"""What one of the person's messages asks of the agent, and the manner in which it is written."""

from collections.abc import Sequence
from typing import NamedTuple

from soulkeep.forge.classifier import network, stances, terms
from soulkeep.forge.classifier.features import Features, features_of
from soulkeep.forge.classifier.network import Verdict
from soulkeep.forge.classifier.subjects import HABITS, ORDERS, hint_of
from soulkeep.nlp.segment import EMOJI, folded, sentences

MARKS = ("slang", "ceremony", "hedge", "deflection", "pushback", "precision", "once")
USES_EMOJI = "uses_emoji"

# The chance that a stance needs: in a short message, in a long one, where a cue agrees, and to be a hint.
_LIKELY, _SURE, _CUED, _HINTED = 0.55, 0.85, 0.15, 0.12
_SURE_OF_REGISTER = 0.8
_FEW_WORDS = 12
_SHORT = 110  # bytes
_LONGEST_REMARK = 200
_SENTENCES_AT_EACH_END = 2


class Reading(NamedTuple):
    stances: frozenset[str]  # with the hints of stances, and the `MARKS` that the message bears
    correction: float


def remarks(text: str) -> list[str]:
    """The sentences in which a correction may stand. People put one first or last, and keep it short."""
    found = sentences(text[:3000])
    if len(found) > 2 * _SENTENCES_AT_EACH_END:
        found = found[:_SENTENCES_AT_EACH_END] + found[-_SENTENCES_AT_EACH_END:]
    return [sentence for sentence in found if len(sentence) <= _LONGEST_REMARK]


def read(texts: Sequence[str]) -> list[Reading]:
    parts = [remarks(text) for text in texts]
    # "Two lines? Not enough." only makes sense whole.
    pieces = [
        [*found, text] if len(found) > 1 and _is_short(text) else found
        for text, found in zip(texts, parts, strict=True)
    ]
    seen = {piece: features_of(piece, is_line=False) for piece in {p for found in pieces for p in found}}
    # A request about manner is often one clause of a longer task, which would drown it.
    clauses = {
        piece: _clauses(piece)
        for piece, found in seen.items()
        if found.cued and len(found.words) > _FEW_WORDS
    }
    pieces = [[*(c for piece in found for c in clauses.get(piece, ())), *found] for found in pieces]
    seen |= {c: features_of(c, is_line=False) for found in clauses.values() for c in found}
    verdicts = dict(zip(seen, network.judge(list(seen.values())), strict=True))
    readings = []
    for text, found, of_text in zip(texts, parts, pieces, strict=True):
        judged = [(verdicts[piece], seen[piece]) for piece in of_text]
        plain, language = folded("\n".join(found)), terms.language_of_cues(text)
        marks = {name for name in MARKS if terms.cue(name, language).search(plain)}
        if judged and _is_short(text):
            marks |= {name for name in network.REGISTERS[1:] if _is_in_register(judged[-1][0], name)}
        if not text.isascii() and EMOJI.search(text):
            marks.add(USES_EMOJI)
        correction = max((verdict.correction for verdict, _ in judged), default=0)
        readings.append(Reading(frozenset(_stances(judged, _is_short(text)) | marks), correction))
    return readings


def _clauses(sentence: str) -> list[str]:
    """Those that bear a cue."""
    plain = folded(sentence)
    return [plain[found.start : found.end] for found in stances.find(sentence, is_line=False)]


def _is_short(text: str) -> bool:
    return len(text.encode(errors="replace")) <= _SHORT


def _is_in_register(verdict: Verdict, name: str) -> bool:
    """A request about the agent's manner says nothing of the person's own."""
    return verdict.chances[name] >= _SURE_OF_REGISTER and verdict.chances["none"] >= _LIKELY


def _stances(judged: list[tuple[Verdict, Features]], is_short: bool) -> set[str]:
    """The more else a message is about, the less a guess at one of its sentences is worth."""
    taken, hinted = set(), set()
    for verdict, found in judged:
        cued = found.cued & (ORDERS | HABITS)
        if agreed := {stance for stance in cued if verdict.allows(stance, _CUED)}:
            taken |= agreed | (cued & found.listed)
        if verdict.allows(verdict.stance, _LIKELY if is_short else _SURE):
            taken.add(verdict.stance)
        hinted |= verdict.allowed(_HINTED if is_short else _LIKELY) | cued
    taken = stances.settled(taken)
    return taken | {hint_of(stance) for stance in stances.settled(hinted) if not taken}
