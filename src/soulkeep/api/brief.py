"""A short account of the user for an agent, within a token budget."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from soulkeep.archive.portrait import label, portrait, wording
from soulkeep.forge.lessons.overview import lessons_for
from soulkeep.keep import Keep
from soulkeep.language.printable import one_line
from soulkeep.language.segment import estimated_tokens
from soulkeep.store.claims import Claim

_FIRST = ("nickname", "name", "occupation", "location", "communication_preference")
_THEN = (
    "languages",
    "skills",
    "diet",
    "family",
    "pets",
    "hobbies",
    "favorite_apps",
    "values",
    "goals",
    "topics",
)
_EACH = 3
_LONGEST = 240


@dataclass(frozen=True)
class Item:
    id: str
    label: str
    value: str

    @property
    def line(self) -> str:
        """The value is a JSON string, so that nothing in it can pass for the brief's own words."""
        return f"- {self.label}: {json.dumps(self.value, ensure_ascii=False)} ({self.id})"


@dataclass(frozen=True)
class Brief:
    text: str
    items: list[Item]


def brief(keep: Keep, topic: str = "", tokens: int = 500) -> Brief:
    """Who they are, then what bears on the topic, then the rest. Nothing unconfirmed is ever in it."""
    found = portrait(keep, keys=(*_FIRST, *_THEN))

    def described(keys: tuple[str, ...]) -> list[Item]:
        return [_item(keep, claim) for key in keys for claim in found[key][:_EACH]]

    heading = keep.say("hosts.brief.heading")
    left, chosen = tokens - estimated_tokens(heading), dict[str, Item]()
    on_topic = _on_topic(keep, topic) if topic.strip() else _lessons(keep, "")
    for item in (*described(_FIRST), *on_topic, *described(_THEN)):
        cost = estimated_tokens(item.line) + 1
        if item.id not in chosen and cost <= left:
            chosen[item.id], left = item, left - cost
    lines = (
        [heading, *(item.line for item in chosen.values())] if chosen else [keep.say("hosts.brief.nothing")]
    )
    return Brief("\n".join(lines), list(chosen.values()))


def _item(keep: Keep, claim: Claim) -> Item:
    return Item(claim.id, label(claim.key, keep.language), one_line(wording(claim, keep.language), _LONGEST))


def _on_topic(keep: Keep, topic: str) -> Iterator[Item]:
    from soulkeep.recall.messages import Filters, search_messages
    from soulkeep.recall.texts import search_claims

    hits = search_claims(keep, topic, 12, statuses=("active",), hide_withheld=True)
    claims = [
        _item(keep, hit.claim) for hit in hits if hit.relevant and hit.claim.dimension != "language_style"
    ]
    said = [
        Item(
            hit.message.id,
            keep.say(
                "hosts.brief.said" if hit.message.day else "hosts.brief.said_undated", day=hit.message.day
            ),
            one_line(hit.message.own_text, _LONGEST),
        )
        for hit in search_messages(keep, topic, 5, Filters(mine=True, hide_withheld=True), rerank=False)
        if hit.relevant and hit.message.own_text
    ]
    # In turns, so that a small budget holds some of each.
    return (item for row in zip_longest(claims, _lessons(keep, topic), said) for item in row if item)


def _lessons(keep: Keep, topic: str) -> Iterator[Item]:
    name = keep.say("hosts.brief.lesson")
    return (Item(lesson.id, name, one_line(lesson.text, _LONGEST)) for lesson in lessons_for(keep, topic))
