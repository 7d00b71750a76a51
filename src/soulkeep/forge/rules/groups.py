"""What the person keeps asking for, in groups that each make one rule."""

from dataclasses import dataclass

from soulkeep.forge import history, wording
from soulkeep.forge.history import Said
from soulkeep.forge.insights.gaps import Behaviour
from soulkeep.forge.insights.orders import standing_orders
from soulkeep.keep import Keep
from soulkeep.store.rules import Rule


@dataclass(frozen=True)
class Group:
    text: str
    said: list[Said]
    score: float
    subject: dict[str, int]  # the words that its wordings share, each with its side
    stance: str | None = None
    rule: Rule | None = None  # the one that it repeats


def groups_in(keep: Keep, known: list[Rule]) -> list[Group]:
    """The best supported first."""
    return [
        Group(
            wording.order_text(order, keep.language),
            order.shown_by,
            len(order.shown_by),
            order.leanings,
            order.subject if order.is_named else None,
        )
        for order in standing_orders(Behaviour(keep, history.recent(keep, scripted=True)))
    ]
