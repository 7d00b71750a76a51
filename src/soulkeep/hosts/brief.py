"""A short account of the user for an agent, within a token budget."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from soulkeep.archive.portrait import label, portrait, wording
from soulkeep.files import StrPath, real_folder
from soulkeep.forge.rules import approval
from soulkeep.forge.rules.checks import is_within
from soulkeep.home import Home
from soulkeep.nlp.segment import estimated_tokens
from soulkeep.printable import one_line
from soulkeep.store import chats, messages, rules
from soulkeep.store.claims import Claim

_FIRST = ("nickname", "name", "occupation", "location", "communication_preference")
_THEN = (
    "languages",
    "projects",
    "skills",
    "expertise_level",
    "diet",
    "family",
    "pets",
    "hobbies",
    "favorite_apps",
    "values",
    "goals",
    "topics",
)
_ABOUT_WORK = ("projects", "favorite_apps", "topics", "communication_preference")
_EACH = 3
_LONGEST = 240
_LEFT_BY_RULES = 60  # tokens, for who they are or for saying that rules were left out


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


def brief(
    home: Home, topic: str = "", tokens: int = 500, project: StrPath | None = None, already_given: str = ""
) -> Brief:
    """Their rules, who they are, what bears on the topic, then the rest. Nothing unconfirmed is in it."""
    found, project = portrait(home, keys=(*_FIRST, *_THEN)), real_folder(project)
    belongs = _belonging(home, project)

    def described(keys: tuple[str, ...]) -> list[Item]:
        return [_item(home, claim) for key in keys for claim in [*filter(belongs, found[key])][:_EACH]]

    given, rule_lines = _rules(home, project, already_given, max(tokens - _LEFT_BY_RULES, tokens // 2))
    heading = home.say("hosts.brief.heading")
    left = tokens - sum(estimated_tokens(line) + 1 for line in (heading, *rule_lines))
    chosen: dict[str, Item] = {}
    on_topic = _on_topic(home, topic, project, belongs) if topic.strip() else ()
    for item in (*described(_FIRST), *on_topic, *described(_THEN)):
        cost = estimated_tokens(item.line) + 1
        if item.id not in chosen and cost <= left:
            chosen[item.id], left = item, left - cost
    lines = [*rule_lines, *([heading, *(item.line for item in chosen.values())] if chosen else [])]
    return Brief("\n".join(lines or [home.say("hosts.brief.nothing")]), [*given, *chosen.values()])


def chats_of(home: Home, project: str, *, or_none: bool = False) -> list[int]:
    """The chats that were had in a project, and if wanted those that belong to none."""
    folders = {chat.number: chat.project for chat in chats.select(home.db)}
    near = {
        f for f in set(folders.values()) if (is_within(f, project) or is_within(project, f) if f else or_none)
    }
    return [chat for chat, folder in folders.items() if folder in near]


def _belonging(home: Home, project: str | None) -> Callable[[Claim], bool]:
    """A rule must not reach the agent as a taste, nor one project's tools reach another project."""
    of_rules = rules.cited_messages(home.db)

    def belongs(claim: Claim) -> bool:
        if claim.key not in _ABOUT_WORK or claim.decided or not claim.evidence:
            return True
        folders = {message.project for message in messages.by_numbers(home.db, claim.evidence[-20:])}
        is_elsewhere = len(folders) == 1 and not is_within(project, folders.pop())
        is_a_rule = 2 * len(of_rules.intersection(claim.evidence)) > len(claim.evidence)
        return not (project and is_elsewhere) and not is_a_rule

    return belongs


def _rules(home: Home, project: str | None, already_given: str, tokens: int) -> tuple[list[Item], list[str]]:
    in_force = [rule for rule in approval.in_force(home, project) if rule.text not in already_given]
    heading = home.say("rules.heading")
    left, items = tokens - estimated_tokens(heading), []
    for rule in in_force:
        if (cost := estimated_tokens(rule.text) + 2) <= left:
            items.append(Item(rule.id, "rule", rule.text))
            left -= cost
    lines = [heading, *(f"- {item.value}" for item in items)] if items else []
    more = [home.say("rules.more", count=len(in_force) - len(items))] if len(items) < len(in_force) else []
    return items, [*lines, *more]


def _item(home: Home, claim: Claim) -> Item:
    return Item(claim.id, label(claim.key, home.language), one_line(wording(claim, home.language), _LONGEST))


def _on_topic(
    home: Home, topic: str, project: str | None, belongs: Callable[[Claim], bool]
) -> Iterator[Item]:
    from soulkeep.recall.messages import Filters, search_messages
    from soulkeep.recall.texts import search_claims

    hits = search_claims(home, topic, 12, statuses=("active",), hide_withheld=True)
    claims = [
        _item(home, hit.claim)
        for hit in hits
        if hit.relevant and hit.claim.dimension != "language_style" and belongs(hit.claim)
    ]
    here = chats_of(home, project, or_none=True) if project else None
    found = search_messages(home, topic, 5, Filters(mine=True, chats=here, hide_withheld=True), rerank=False)
    said = []
    for message in (hit.message for hit in found if hit.relevant and hit.message.own_text):
        when = home.say("hosts.brief.said" if message.day else "hosts.brief.said_undated", day=message.day)
        said.append(Item(message.id, when, one_line(message.own_text, _LONGEST)))
    # In turns, so that a small budget holds some of each.
    return (item for row in zip_longest(claims, _lessons(home, topic, project), said) for item in row if item)


def _lessons(home: Home, topic: str, project: str | None) -> Iterator[Item]:
    from soulkeep.forge.lessons.overview import lessons_for

    own = [lesson for lesson in lessons_for(home, topic, project=project) if not lesson.approved]
    return (Item(lesson.id, home.say("rules.own_lesson"), one_line(lesson.text, _LONGEST)) for lesson in own)
