"""Which remarks are on one subject: by meaning, and by shared words that other clauses lack."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from soulkeep.forge.classifier import terms
from soulkeep.forge.history import in_time_order, place_of
from soulkeep.forge.rules import in_files, phrasing
from soulkeep.forge.rules.checks import is_within
from soulkeep.forge.rules.remarks import OBJECTIONS, Remark
from soulkeep.nlp.embeddings import embed
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.store.observations import Said
from soulkeep.store.rules import Rule

_POSSIBLE, _LIKELY = 0.1, 0.22  # chances: to be cited beside others, and to be in a group's core
_ALIKE, _ECHO = 0.33, 0.42  # likenesses to a core, for a likely remark and for a weaker one
_TENDS = 0.23  # the mean chance of the clauses that use a word, at which any use of it is possible
_MOST_REMARKS = 3000
_SHORT_HISTORY = 100  # clauses
_INSTRUCTING = frozenset(("lasting", "against", "contrast", "step", "request"))


class Similarity:
    """Remarks are known by their places. The places of the known rules follow theirs."""

    def __init__(self, clauses: list[Remark], known: list[Rule]) -> None:
        leanings = {text: terms.leanings(text) for text in {remark.text for remark in clauses}}
        uses: defaultdict[str, list[float]] = defaultdict(list)
        for remark in clauses:
            for term in leanings[remark.text]:
                uses[term].append(remark.chance)
        tendency = {term: sum(chances) / (len(chances) + 1) for term, chances in uses.items()}
        # A word tells of a rule if it is rare here, and if the clauses that use it tend to object.
        self._weights = {
            term: math.log(1 + (len(clauses) + 50) / len(uses[term])) * (0.25 + tendency[term])
            for term in uses
        }

        def is_possible(remark: Remark) -> bool:
            tends = max(map(tendency.__getitem__, leanings[remark.text]), default=-1)
            is_likely_enough = tends >= _TENDS or (tends >= 0 and remark.chance >= _POSSIBLE)
            return (
                is_likely_enough and "hold" not in remark.forms and mask_secrets(remark.text) == remark.text
            )

        self.remarks = sorted(filter(is_possible, clauses), key=lambda remark: -remark.chance)[:_MOST_REMARKS]
        self._known = known
        self._texts = [*(remark.text for remark in self.remarks), *(rule.text for rule in known)]
        self._leanings = [leanings.get(text) or terms.leanings(text) for text in self._texts]
        # Listed kin ("spoiler", "plot twist") would join too much in a long history.
        self._kin = [terms.kin_of(text) if len(clauses) <= _SHORT_HISTORY else set() for text in self._texts]
        self._likeness = self._likenesses()
        self._chances = np.array([remark.chance for remark in self.remarks], np.float32)
        self._free = np.ones(len(self.remarks), np.bool_)

    def repeats(self) -> Iterator[tuple[Rule, list[int]]]:
        """For each known rule, the remarks that say it again."""
        for place, rule in enumerate(self._known if self.remarks else (), len(self.remarks)):
            cited, near = set(rule.evidence), self._likeness[place, : len(self.remarks)] >= _ALIKE / 2
            own = [at for at in map(int, np.flatnonzero(near)) if self.remarks[at].said.number in cited]
            here = {
                folder: is_within(folder, rule.project) for folder in {r.said.project for r in self.remarks}
            }
            may_repeat = [
                here[r.said.project] and bool(r.forms & {*OBJECTIONS, "step"}) for r in self.remarks
            ]
            grown = self._grown([place, *own], self._free & np.array(may_repeat), _ECHO)[1:]
            members = [at for at in grown if at in own or not self._reverses(at, place)]
            self._free[members] = False
            if members:
                yield rule, members

    def cores(self) -> Iterator[list[int]]:
        """Groups of likely remarks, the best supported first. A remark comes again until it is taken."""
        is_likely, tried = self._chances >= _LIKELY, set()
        support = (self._likeness[: len(is_likely), : len(is_likely)] >= _ALIKE) @ (self._chances * is_likely)
        for seed in map(int, np.argsort(-support * self._chances, kind="stable")):
            if self._free[seed] and is_likely[seed]:
                core = self._grown([seed], self._free & is_likely, _ALIKE)
                if frozenset(core) not in tried:
                    tried.add(frozenset(core))
                    yield from self._either_side_of_a_reversal(core)

    def with_echoes(self, core: list[int]) -> list[int]:
        """A bare "curl pls" counts beside the remarks that say more."""
        near = self._likeness[core, : len(self.remarks)].mean(axis=0) >= _ECHO
        weak = np.flatnonzero(near & self._free & (self._chances < _LIKELY))
        return [*core, *(at for at in map(int, weak) if not self.remarks[at].forms & {"question", "trouble"})]

    def take(self, core: list[int]) -> None:
        self._free[self.with_echoes(core)] = False

    def subject(self, members: list[int]) -> dict[str, int]:
        """The words that recur among them, each with the side that their instructions take on it."""
        counts = Counter(term for at in members for term in self._leanings[at])
        instructing = [at for at in members if self._instructs(at)]
        return {
            term: -1 if sum(self._leanings[at].get(term, 0) for at in instructing) < 0 else 1
            for term, count in counts.items()
            if count >= 0.4 * len(members) and (count > 1 or len(members) == 1)
        }

    def are_kin(self, members: list[int]) -> bool:
        return bool(set.intersection(*(self._kin[at] for at in members)))

    def main_word(self, subject: dict[str, int]) -> str:
        return max(sorted(subject), key=self._weights.__getitem__, default="")

    def clarity(self, at: int, core: list[int], subject: dict[str, int]) -> float:
        """It is highest for a typical instruction, with the shared words and little else."""
        remark, leanings = self.remarks[at], self._leanings[at]
        covered = len(subject.keys() & leanings.keys()) / max(1, len(subject))
        has_both_sides = len(set(leanings.values())) == 2
        typical = float(self._likeness[at, core].mean())
        is_instruction = phrasing.instruction(remark.text) is not None
        size = -0.05 * abs(len(leanings) - 3) - 0.3 * (len(leanings) < 2)
        return 1.2 * is_instruction + covered + typical + remark.chance + 0.2 * has_both_sides + size

    def messages(self, members: Sequence[int]) -> list[Said]:
        return in_time_order(self.remarks[at].said for at in members)

    def _likenesses(self) -> NDArray[np.float32]:
        holders = Counter(term for leanings in self._leanings for term in leanings)
        columns = {term: column for column, term in enumerate(t for t, count in holders.items() if count > 1)}
        worded = np.zeros((len(self._texts), len(columns)), np.float32)
        for row, (text, leanings) in enumerate(zip(self._texts, self._leanings, strict=True)):
            work = terms.work_words(text)
            weights = {term: self._weights.get(term, 2) * (1.5 if term in work else 1) for term in leanings}
            # A word that no other remark has says little about this one's subject.
            length = math.hypot(
                *(weight if term in columns else weight / 2 for term, weight in weights.items())
            )
            for term in weights.keys() & columns.keys():
                worded[row, columns[term]] = weights[term] / length
        meanings = embed([" ".join(terms.subject_words(text)) for text in self._texts])
        # In a short history, few remarks meet by chance, so meaning alone may join them.
        trust = float(np.interp(len(self.remarks), (12, 60), (0.9, 0.5)))
        likeness: NDArray[np.float32] = 0.5 * (worded @ worded.T) + trust * (meanings @ meanings.T)
        for subject in set().union(*self._kin):
            places = [at for at, kin in enumerate(self._kin) if subject in kin]
            likeness[np.ix_(places, places)] = likeness[np.ix_(places, places)].clip(min=_ECHO + 0.01)
        return likeness

    def _grown(self, start: list[int], free: NDArray[np.bool_], least: float) -> list[int]:
        """The likest remark joins, again and again, while it is like the group as a whole."""
        members, waiting = list(start), free.copy()
        waiting[[at for at in start if at < len(free)]] = False
        total = self._likeness[start, : len(free)].sum(axis=0)
        while waiting.any():
            best = int(np.where(waiting, total, -np.inf).argmax())
            if total[best] < least * len(members):
                break
            waiting[best] = False
            if not any(self._swaps(best, member) for member in members[:10]):
                members.append(best)
                total = total + self._likeness[best, : len(free)]
        return members

    def _swaps(self, one: int, other: int) -> bool:
        is_swap = in_files.swap_sides(self._leanings[one], self._leanings[other])
        return is_swap and self._instructs(one) and self._instructs(other)

    def _reverses(self, later: int, earlier: int) -> bool:
        return self._instructs(later) and in_files.reverses(self._texts[later], self._texts[earlier])

    def _either_side_of_a_reversal(self, core: list[int]) -> list[list[int]]:
        """Two groups, if the instructions are for the subject up to some day and against it afterwards."""
        in_time = sorted(core, key=lambda at: place_of(self.remarks[at].said))
        if term := self.main_word(self.subject(core)):
            sided = [at for at in in_time if self._instructs(at) and term in self._leanings[at]]
            turns = [pair for pair in pairwise(sided) if len({self._leanings[at][term] for at in pair}) == 2]
            before = sided[: sided.index(turns[0][1])] if len(turns) == 1 else []
            if len(before) > 1 or (before and self._reverses(turns[0][1], before[0])):
                cut = in_time.index(turns[0][1])
                return [in_time[cut:], in_time[:cut]]
        return [core]

    def _instructs(self, at: int) -> bool:
        """Only instructions take a side: "why npm again?" is against npm, and has no "not" to show it."""
        forms = self.remarks[at].forms if at < len(self.remarks) else _INSTRUCTING
        return bool(forms & _INSTRUCTING) and "complaint" not in forms
