"""Grouping remarks by their subject, whether or not they share a word."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from soulkeep.forge.history import Said
from soulkeep.forge.insights.gaps import LEAST
from soulkeep.forge.insights.remarks import Remark
from soulkeep.forge.reading import terms
from soulkeep.language.embeddings import Vectors, embed
from soulkeep.language.segment import folded, has_chinese

_LIKELY, _PLAIN = 0.5, 0.8
_LEAST_WEIGHT = 1.9  # the summed chances of a group's members
_LEAST_SHARE = 0.3  # of the messages that use a word, those that are corrections
_LONG_STEM = 5
_SHORT_HISTORY = 150  # messages; beyond this, weak remarks meet by chance
# The cosine at which two remarks are on one subject. The more remarks there are, the more meet by chance.
_ALIKE_OF_FEW, _ALIKE_OF_MANY, _FEW, _MANY = 0.33, 0.6, 8, 40
_LINKED_SHARE = 0.4  # of a group's members, those that a newcomer must be linked to


def grouped(found: list[Remark], history: Sequence[Said]) -> Iterator[tuple[str, list[Remark]]]:
    """Each group that is an order, with the word that best names it."""
    if len(found) < LEAST:
        return
    holders = _holders(found)
    telling = _telling(history, found, holders)
    chances = np.array([remark.chance for remark in found], np.float32)
    vectors = embed([" ".join(terms.subject_words(remark.text)) for remark in found])
    alike = np.interp(chances.sum(), (_FEW, _MANY), (_ALIKE_OF_FEW, _ALIKE_OF_MANY))
    linked = vectors @ vectors.T >= alike
    for places in (*(holders[term] for term in telling), *_kin(found, history)):
        linked[np.ix_(sorted(places), sorted(places))] = True
    np.fill_diagonal(linked, True)

    free = np.ones(len(found), np.bool_)
    for seed in np.argsort(-(linked @ chances) * chances, kind="stable"):
        if not free[seed] or chances[seed] < _LIKELY:
            continue
        group = _grown(int(seed), linked, chances * free)
        members = [found[place] for place in sorted(group)]
        if _is_order(members, len(history)):
            free[group] = False
            counts = Counter(term for member in members for term in sorted(member.leanings))
            yield max(counts, key=lambda term: (term in telling, counts[term])), members


def _grown(seed: int, linked: np.ndarray, weights: Vectors) -> list[int]:
    """The best-linked remark joins, again and again, while it is linked to enough of the group."""
    group, weights, ties = [seed], weights.copy(), linked[seed].astype(np.float32)
    weights[seed] = 0
    while True:
        needed = 1 if len(group) <= LEAST else _LINKED_SHARE * len(group)
        fit = np.where((weights > 0) & (ties >= needed), ties + weights / 2, 0)
        if not fit[best := int(fit.argmax())]:
            return group
        group.append(best)
        weights[best] = 0
        ties += linked[best]


def _holders(found: list[Remark]) -> dict[str, set[int]]:
    holders: dict[str, set[int]] = defaultdict(set)
    for place, remark in enumerate(found):
        for term in remark.leanings:
            holders[term].add(place)
    plain = [folded(remark.text) for remark in found]
    # A word is often part of a longer one.
    for term in (term for term in holders if has_chinese(term) or len(term) >= _LONG_STEM):
        holders[term].update(place for place, text in enumerate(plain) if term in text)
    return holders


def _kin(found: list[Remark], history: Sequence[Said]) -> list[set[int]]:
    """Remarks that name one listed subject. In a long history, only likely ones count."""
    least = _LIKELY if len(history) > _SHORT_HISTORY else 0
    holders: dict[str, set[int]] = defaultdict(set)
    for place, remark in enumerate(found):
        for subject in terms.kin_of(remark.text) if remark.chance >= least else ():
            holders[subject].add(place)
    return list(holders.values())


def _telling(history: Sequence[Said], found: list[Remark], holders: dict[str, set[int]]) -> set[str]:
    """Words that recur in corrections, and are not just what the person always talks about."""
    texts = [folded(said.text) for said in history]
    telling = set()
    for term, places in holders.items():
        if sum(found[place].chance >= _LIKELY for place in places) >= 2 and not term.isdigit():
            weight = sum(found[place].chance for place in places)
            # Two shared words mark a subject, however common each is alone.
            others = Counter(other for place in places for other in found[place].leanings if other != term)
            is_paired = max(others.values(), default=0) >= max(LEAST, 0.6 * len(places))
            if is_paired or weight >= _LEAST_SHARE * sum(term in text for text in texts):
                telling.add(term)
    return telling


def _is_order(members: list[Remark], total: int) -> bool:
    chances = [member.chance for member in members]
    # In a long history, a few stray remarks meet by chance.
    least = LEAST + (total > 500) + (total > 3000)
    return (
        len(members) >= least
        and sum(chances) >= max(_LEAST_WEIGHT * least / LEAST, 0.45 * len(members))
        and sum(chance >= _PLAIN for chance in chances) >= (1 if total <= _SHORT_HISTORY else least)
        and sum(chance >= _LIKELY for chance in chances) >= least - 1
    )
