"""Standing orders: corrections that the person keeps repeating, grouped by meaning."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from soulkeep.forge.history import Said
from soulkeep.forge.insights.gaps import Behaviour
from soulkeep.forge.insights.grouping import grouped
from soulkeep.forge.insights.remarks import Remark, remarks_in, sound_like_orders
from soulkeep.forge.reading import terms
from soulkeep.forge.reading.subjects import ORDERS, SUBJECT_OF, TRAITS


@dataclass(frozen=True)
class Order:
    subject: str  # a stance, or the word that the corrections share
    shown_by: list[Said]
    remarks: Sequence[Remark] = ()  # for a subject that has no name

    @property
    def is_named(self) -> bool:
        return not self.remarks

    @property
    def leanings(self) -> dict[str, int]:
        """The words that recur in the group, each with the side that it takes."""
        counts = Counter(term for remark in self.remarks for term in remark.leanings)
        return {
            term: 1 if self.side_on(term) > 0 else -1
            for term, count in counts.most_common()
            if count >= max(2, 0.3 * len(self.remarks))
        }

    def side_on(self, term: str) -> int:
        """The remarks for a word less those against it: 0 for "call me Sam" and "don't call me Samuel"."""
        return sum(remark.leanings.get(term, 0) for remark in self.remarks)


def standing_orders(behaviour: Behaviour) -> list[Order]:
    """The most repeated first."""
    named = [Order(stance, shown.messages) for stance in sorted(ORDERS) if (shown := behaviour.said(stance))]
    named = [order for order in named if SUBJECT_OF[order.subject] in TRAITS or _is_worded_as_one(order)]
    taken = {said.number for order in named for said in order.shown_by}
    rest = [said for said in behaviour.history if said.number not in taken]
    groups = (
        Order(subject, [member.said for member in members], members)
        for subject, members in grouped(remarks_in(rest), rest)
    )
    unnamed = [order for order in groups if _is_worded_as_one(order) and not _echoes(order, named)]
    return sorted([*named, *unnamed], key=lambda order: -len(order.shown_by))


def _is_worded_as_one(order: Order) -> bool:
    return sound_like_orders([said.text for said in order.shown_by])


def _echoes(order: Order, named: list[Order]) -> bool:
    """Whether a group is only more wordings of a named order, or one side of a named subject."""
    if 2 * sum(bool(said.stances & ORDERS) for said in order.shown_by) > len(order.shown_by):
        return True
    return any(
        2 * sum(order.subject in terms.leanings(said.text) for said in other.shown_by) >= len(other.shown_by)
        for other in named
    )
