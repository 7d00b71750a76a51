"""Turning gaps, standing orders and facts into proposals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from soulkeep import words
from soulkeep.archive.portrait import label, portrait
from soulkeep.archive.review import waiting
from soulkeep.archive.sensitive import topics_in
from soulkeep.documents import changes, document, markdown, proposals, versions
from soulkeep.documents.instruction_files import (
    project_file,
    standing_files,
    user_file,
)
from soulkeep.documents.proposals import OWN_KINDS, Draft
from soulkeep.forge import history, wording
from soulkeep.forge.classifier.claims import claims_in, lead_of
from soulkeep.forge.classifier.subjects import OPPOSITE
from soulkeep.forge.insights.finding import numbers_of, period
from soulkeep.forge.insights.gaps import HOURS, Behaviour, Gap
from soulkeep.forge.reflecting import find_gaps
from soulkeep.forge.rules import finding, in_files
from soulkeep.home import Home, as_owner
from soulkeep.hosts import known
from soulkeep.nlp.excerpts import around
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.nlp.segment import folded
from soulkeep.printable import one_line
from soulkeep.store import file_proposals, messages, rules
from soulkeep.store.file_proposals import Proposal
from soulkeep.store.observations import Said
from soulkeep.store.rules import Rule

_FACTS = ("name", "nickname", "occupation", "location", "languages", "diet")
_QUOTES = 3


def propose(home: Home) -> list[Proposal]:
    """Bring the open proposals up to date with the history and the files, and return them."""
    _refresh(home)
    return proposals.waiting(home)


@as_owner
def _refresh(home: Home) -> None:
    finding.refresh(home)
    behaviour = Behaviour(home, history.recent(home))
    gaps = find_gaps(home, behaviour)
    drafts = [*_for_gaps(home, gaps), *_for_rules(home, gaps), *_for_facts(home)]
    with home.db.transaction():
        standing = set()
        for draft in drafts:
            seen = document.read(draft.file)
            body = changes.edited(seen, draft.current, draft.proposed, draft.section)
            if body is None or (draft.current is None and not _is_harmless(draft.proposed)):
                continue
            if not changes.fits(seen, body):
                home.warn(home.say("forge.no_room", path=draft.file))
            elif filed := proposals.file_proposal(home, draft):
                standing.add(filed.id)
        for old in file_proposals.select(home.db, status="open"):
            if old.kind in OWN_KINDS and old.id not in standing:
                file_proposals.remove(home.db, old.id)


def _is_harmless(text: str) -> bool:
    """These files can surface in a group chat, so this holds even where the sensitive filter is off."""
    return not topics_in(text) and mask_secrets(text) == text


def _with_quotes(
    home: Home, reason: str, shown_by: Sequence[Said], *, about: str = "", timed: bool = False
) -> str:
    """`timed` is for a pattern that their times show, and not their words."""
    if timed:
        last_of_day = {said.day: said.number for said in shown_by if said.day}
        times = {
            m.number: f"{m.day} {m.hour:02}:{(m.time or '')[14:16]}"
            for m in messages.by_numbers(home.db, last_of_day.values())
        }
        shown_by = [
            said._replace(text=f"[{times[said.number]}] {said.text}")
            for said in shown_by
            if said.number in times
        ]
    texts = dict.fromkeys(
        around(said.text, about, 80) for said in sorted(shown_by[-20:], key=lambda said: len(said.text) > 80)
    )
    quotes = [home.say("forge.quote", text=text) for text in texts if _is_harmless(text)][:_QUOTES]
    return (
        home.say("forge.with_quotes", reason=reason, quotes=home.say("forge.between_quotes").join(quotes))
        if quotes
        else reason
    )


def _for_gaps(home: Home, gaps: Sequence[Gap]) -> Iterator[Draft]:
    by_line = defaultdict(list)
    for gap in gaps:
        by_line[gap.file, gap.claim.line].append(gap)
    seen: set[tuple[Path, str]] = set()
    for (file, line), found in by_line.items():
        subject = " ".join(sorted(OPPOSITE[gap.claim.stance] for gap in found))
        if (file, subject) in seen:  # a second line that makes the same claim
            subject += f" {found[0].id}"
        seen.add((file, subject))
        wrong = {gap.claim.stance for gap in found}
        yield Draft(
            file,
            line,
            wording.rewritten(
                line, [claim for claim in claims_in(line.split("\n")) if claim.stance in wrong]
            ),
            " ".join(
                _with_quotes(home, gap.observed, gap.shown_by, timed=gap.claim.stance in HOURS)
                for gap in found
            ),
            [number for gap in found for number in numbers_of(gap.shown_by)],
            kind="gap",
            subject=subject,
        )


def _for_rules(home: Home, gaps: Sequence[Gap]) -> Iterator[Draft]:
    mended = {OPPOSITE[gap.claim.stance] for gap in gaps}
    for rule in rules.select(home.db, status="proposed"):
        if rule.origin == "agent":
            continue
        said = history.by_numbers(home, rule.evidence)
        if rule.stance in mended or not said:
            continue
        file = _file_for(home, rule, said[-1].host)
        if file is None:
            continue
        lines = versions.readable_lines(home.db, document.read(file))
        language, voice, bullet = wording.file_style(lines, home.language)
        text = wording.rule(rule.stance, language, voice) if rule.stance else wording.inert(rule.text)
        observed = home.say("forge.observed.order", count=len(said), period=period(home, said))
        current = None if rule.stance else in_files.contradicted(rule.text, markdown.blocks(lines))
        yield Draft(
            file,
            current,
            (lead_of(current) if current else bullet) + text,
            _with_quotes(home, observed, said, about=rule.text),
            rule.evidence,
            kind="order",
            subject=rule.id,
            section=words.say(language, "forge_rules.join.orders_heading"),
        )


def _file_for(home: Home, rule: Rule, host: str) -> Path | None:
    """A project's rule never goes into a file that every project reads."""
    if rule.project:
        return project_file(rule.project, host)
    if home.workspace is None and (agent := known.coding_agents().get(host)):
        return agent.instructions()
    if not (files := standing_files(home)):
        home.warn(home.say("forge.no_file"))
    return next(iter(files), None)


def _label_of(line: str) -> str:
    return lead_of(line + ".").strip(" -*+_:：").casefold()


def _for_facts(home: Home) -> Iterator[Draft]:
    file = user_file(home)
    if file is None:
        return
    lines, known = versions.readable_lines(home.db, document.read(file)), portrait(home)
    language, _, bullet = wording.file_style(lines, home.language)
    disputed = {claim.key for claim in waiting(home) if claim.status == "conflict"}
    for key in (key for key in _FACTS if key not in disputed):
        claims = [claim for claim in known[key] if not claim.sensitive and claim.evidence]
        sources = messages.by_numbers(home.db, [number for claim in claims for number in claim.evidence])
        # A nickname is often part of the name, so lines under another label do not count.
        others = {label(other, language).casefold() for other in _FACTS if other != key}
        text = folded("\n".join(line for line in lines if _label_of(line) not in others))
        if all(folded(claim.value) in text for claim in claims) or any(
            message.withheld for message in sources
        ):
            continue
        name = label(key, language)
        value = words.say(language, "forge_rules.join.list").join(
            one_line(claim.value, 80) for claim in claims
        )
        current = next(
            (block for block in markdown.blocks(lines) if _label_of(block) == name.casefold()),
            None,
        )
        lead = (
            lead_of(current + ".")
            if current
            else bullet + words.say(language, "forge_rules.join.label", name=name)
        )
        quote = home.say("forge.quote", text=around(sources[-1].own_text, claims[-1].value, 80))
        reason = home.say("forge.fact", quote=quote if _is_harmless(quote) else sources[-1].id)
        spaced = lead if lead.endswith((" ", "：")) else f"{lead} "
        numbers = [message.number for message in sources]
        yield Draft(file, current, spaced + value, reason, numbers, kind="fact", subject=f"{key} {value}")
