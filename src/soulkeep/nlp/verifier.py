"""Whether some words bear a claim out, by an entailment model. The two may be in different languages."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from soulkeep.nlp.passages import END, START, encodable
from soulkeep.nlp.runtime import on_all_cores, session, tokenizer

MOST_EVIDENCE, MOST_CLAIM = 200, 80  # word pieces; the rest is not read


class Verdict(NamedTuple):
    """Chances that add up to 1."""

    entailed: float
    open: float
    contradicted: float


def verify(pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
    """One verdict for each (evidence, claim). A claim is a whole sentence, such as "I am 14 years old."."""
    return on_all_cores(_verdict, pairs)


@lru_cache(maxsize=4096)
def _verdict(pair: tuple[str, str]) -> Verdict:
    evidence, claim = (tokenizer("verifier").encode(encodable(text)) for text in pair)
    pieces = [START, *evidence[:MOST_EVIDENCE], END, *claim[:MOST_CLAIM], END]
    return Verdict(*session("verifier").run(None, {"pieces": [pieces]})[0].tolist())
