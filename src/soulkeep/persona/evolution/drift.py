"""How far recent replies have moved from the stable voice."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log, sqrt
from statistics import fmean, pvariance

from soulkeep.nlp.likeness import Profile
from soulkeep.nlp.segment import sentences

WINDOW = 20
LEXICAL_LIMIT, RHYTHM_LIMIT = 0.35, 0.30
CARE_LIMIT, UNSUPPORTED_LIMIT = 3, 2
_FOLDS = 4


@dataclass(frozen=True)
class Drift:
    lexical: float  # the share of the stable voice's likeness that has been lost
    rhythm: float  # the relative change in the length of sentences and of replies
    care_mismatches: int = 0  # corrections of tone or address
    unsupported_claims: int = 0  # corrections of fact

    @property
    def voice_moved(self) -> bool:
        return self.lexical > LEXICAL_LIMIT or self.rhythm > RHYTHM_LIMIT

    @property
    def breach(self) -> bool:
        return (
            self.voice_moved
            or self.care_mismatches >= CARE_LIMIT
            or self.unsupported_claims >= UNSUPPORTED_LIMIT
        )


def measure(stable: Sequence[str], recent: Sequence[str], real_lines: Sequence[str] = ()) -> Drift:
    """Each part of the stable replies is scored against the rest, to learn what an unchanged voice scores."""
    stable = list(dict.fromkeys(stable))
    if not (stable and recent):
        return Drift(0, 0)
    usual: list[float] = []
    now = [0.0] * len(recent)
    folds = min(_FOLDS, len(stable))
    for fold in range(folds):
        profile = Profile([*(line for n, line in enumerate(stable) if n % folds != fold), *real_lines[:200]])
        usual += [profile.score(line) for line in stable[fold::folds]]
        # A stable line said again is the same voice by definition.
        now = [
            sum_ + (line in stable or profile.score(line)) / folds
            for sum_, line in zip(now, recent, strict=True)
        ]
    lexical = _gap(usual, now) / max(fmean(usual), 1e-9) if fmean(now) < fmean(usual) else 0
    changes = (1 - exp(-_gap(*pair)) for pair in zip(_log_lengths(stable), _log_lengths(recent), strict=True))
    return Drift(round(lexical, 2), round(fmean(changes), 2))


def _gap(one: list[float], other: list[float]) -> float:
    """The distance between two means, less its standard error: twenty replies are a small sample."""
    error = sqrt(sum(pvariance(values) / len(values) for values in (one, other)))
    return max(0, abs(fmean(one) - fmean(other)) - error)


def _log_lengths(replies: Sequence[str]) -> tuple[list[float], list[float]]:
    parts = [sentence for reply in replies for sentence in sentences(reply)]
    return [log(1 + len(part.encode())) for part in parts], [log(1 + len(r.encode())) for r in replies]
