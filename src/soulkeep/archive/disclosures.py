"""The trained reader of loosely worded disclosures. `training/tagger/sensitive.py` trains it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from soulkeep.language.embeddings import embed
from soulkeep.language.lstm import Floats
from soulkeep.language.tagger.network import Tagger, passages_of
from soulkeep.language.tagger.tokens import tokens_in

WEIGHTS = Path(__file__).with_name("disclosures.npz")
_SURE = 3  # about three ordinary text messages in a thousand score more
_HOPELESS = -2.5


@cache
def _tagger() -> Tagger:
    return Tagger(WEIGHTS)


def disclosures_in(texts: Sequence[str]) -> list[set[str]]:
    """The topics that each text discloses."""
    found: list[set[str]] = [set() for _ in texts]
    for index, column in np.argwhere(scores_of(texts, _tagger()) > _SURE).tolist():
        found[index].add(_tagger().labels[column])
    return found


def scores_of(texts: Sequence[str], tagger: Tagger) -> Floats:
    """One row a text, and one column a topic."""
    promising = [
        (index, passage)
        for index, text in enumerate(texts)
        for passage in passages_of(text)
        if tagger.promise(passage) > 0
    ]
    found = np.full((len(texts), len(tagger.labels)), -np.inf, np.float32)
    if not promising:
        return found
    # The tagger is sometimes sure for no reason. A linear reading of the whole passage errs elsewhere.
    meanings = embed([passage for _, passage in promising])
    as_wholes = meanings @ tagger.weights["whole"] + tagger.weights["whole_bias"]
    read = [
        (index, tokens, as_whole)
        for (index, passage), as_whole in zip(promising, as_wholes, strict=True)
        if as_whole > _HOPELESS and (tokens := tokens_in(passage)[0])
    ]
    for (index, _, as_whole), scores in zip(read, tagger.scores([row[1] for row in read]), strict=True):
        found[index] = np.maximum(found[index], scores.max(0) + as_whole)
    return found
