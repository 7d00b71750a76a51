"""What the lines of an instruction file claim."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from soulkeep.documents import markdown
from soulkeep.forge.classifier import network, stances, terms
from soulkeep.forge.classifier.features import features_of
from soulkeep.forge.classifier.subjects import OPPOSITE, SUBJECT_OF
from soulkeep.nlp.segment import has_chinese, sentences

# The chance that a stance needs: in a short sentence, in a long one, where a cue agrees, and beside another.
_LIKELY, _SURE, _CUED, _ONE_OF_SEVERAL = 0.5, 0.7, 0.25, 0.03
_LONG = 20  # words
# A bullet or number, and a label such as "**Tone:**".
LEAD = re.compile(
    r"\s*(?:>\s*)*(?:(?:[-*+•]|\d+[.)])\s+(?:\[.\]\s+)?|\d+、)?"
    r"(?:[*_]{0,2}[^\s:：*_]{1,16}(?: \w{1,10})?[*_]{0,2}[:：][*_]{0,2}\s*)?"
)


class Claim(NamedTuple):
    line: str  # the whole block, which may be wrapped
    stance: str
    sentence: str  # the part of the line that makes it
    conditional: bool  # "unless I ask": exceptions to it are no contradiction


def lead_of(line: str) -> str:
    found = LEAD.match(line)
    return found[0] if found and found.end() < len(line) else ""


def claims_in(lines: Sequence[str]) -> list[Claim]:
    found = []
    for block in markdown.blocks(lines):
        line = markdown.unwrapped(block)
        label = lead_of(line)
        parts = sentences(line[len(label) :])
        parts = [part for part in parts if not _is_circumstance(part)]
        if not parts:
            continue
        taken = _stances_of(parts)
        if not any(taken) and label.strip(" -*+>•"):  # "Emoji: never"
            parts, taken = [line[len(label) :]], [_labelled(label, line[len(label) :])]
        sides = set().union(*taken)
        for part, of_part in zip(parts, taken, strict=True):
            conditional = terms.has_cue("conditional", part)
            found += [
                Claim(block, stance, part, conditional)
                for stance in sorted(of_part)
                if sum(SUBJECT_OF[other] == SUBJECT_OF[stance] for other in sides) == 1
            ]
    return found


def _stances_of(parts: Sequence[str]) -> list[set[str]]:
    seen = [features_of(part, is_line=True) for part in parts]
    taken = []
    for found, verdict in zip(seen, network.judge(seen), strict=True):
        # The network names one stance, so in "Be brief and blunt" the cues must speak for the other.
        least = _ONE_OF_SEVERAL if len(found.cued) > 1 else _CUED
        of_part = {stance for stance in found.cued if verdict.allows(stance, least)}
        if verdict.chances["none"] < 1 - _CUED:
            of_part |= found.listed
        if verdict.allows(verdict.stance, _SURE if len(found.words) > _LONG else _LIKELY):
            of_part = of_part - {OPPOSITE[verdict.stance]} | {verdict.stance}
        taken.append(of_part)
    return taken


def _is_circumstance(sentence: str) -> bool:
    about_manner = terms.has_cue("reply", sentence) or terms.has_cue("against", sentence)
    return not about_manner and terms.has_cue("circumstance", sentence)


def _labelled(label: str, value: str) -> set[str]:
    gap = "" if has_chinese(label) else " "
    return stances.cued(f"{value.rstrip('.。')}{gap}{label.strip(' -*+>•_:：')}", is_line=True)
