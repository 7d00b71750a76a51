"""Turning gaps, standing orders and facts into proposals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from soulkeep import words
from soulkeep.archive.portrait import label, portrait
from soulkeep.archive.review import waiting
from soulkeep.archive.sensitive import topics_in
from soulkeep.forge import history, wording
from soulkeep.forge.editing import changes, document, proposals, versions
from soulkeep.forge.editing.proposals import OWN_KINDS, Proposal
from soulkeep.forge.history import Said
from soulkeep.forge.insights.finding import numbers_of, period
from soulkeep.forge.insights.gaps import Behaviour, Gap, Shown
from soulkeep.forge.insights.orders import Order, standing_orders
from soulkeep.forge.instruction_files import PROJECT_FILES, host_files, standing_files, user_file
from soulkeep.forge.reading import terms
from soulkeep.forge.reading.claims import claims_in, lead_of, prose
from soulkeep.forge.reading.subjects import OPPOSITE, ORDERS
from soulkeep.forge.reflecting import find_gaps, only_project
from soulkeep.keep import Keep, as_owner
from soulkeep.language.embeddings import embed
from soulkeep.language.printable import one_line
from soulkeep.language.secrets import mask_secrets
from soulkeep.language.segment import folded
from soulkeep.store import messages

_FACTS = ("name", "nickname", "occupation", "location", "languages", "diet")
_QUOTES = 3
_SAME_RULE = 0.7


class Draft(NamedTuple):
    kind: str
    subject: str
    file: Path
    current: str | None
    proposed: str
    reason: str
    evidence: list[int]
    section: str | None = None


def propose(keep: Keep) -> list[Proposal]:
    """Bring the open proposals up to date with the history and the files, and return them."""
    _refresh(keep)
    return proposals.waiting(keep)


@as_owner
def _refresh(keep: Keep) -> None:
    behaviour = Behaviour(keep, history.recent(keep))
    gaps = find_gaps(keep, behaviour)
    drafts = [*_for_gaps(keep, gaps), *_for_orders(keep, behaviour, gaps), *_for_facts(keep)]
    with keep.db.transaction():
        standing = set()
        for draft in drafts:
            seen = document.read(draft.file)
            body = changes.edited(seen, draft.current, draft.proposed, draft.section)
            if body is None or (draft.current is None and not _is_harmless(draft.proposed)):
                continue
            if not changes.fits(seen, body):
                keep.warn(keep.say("forge.no_room", path=draft.file))
            elif filed := proposals.file_proposal(keep, **draft._asdict()):
                standing.add(filed.id)
        for old in proposals.select(keep.db, "status = 'open'"):
            if old.kind in OWN_KINDS and old.id not in standing:
                proposals.remove(keep.db, old.id)


def _is_harmless(text: str) -> bool:
    """These files can surface in a group chat, so this holds even where the sensitive filter is off."""
    return not topics_in(text) and mask_secrets(text) == text


def _with_quotes(keep: Keep, reason: str, shown_by: Sequence[Said]) -> str:
    texts = dict.fromkeys(
        one_line(said.text, 80) for said in sorted(shown_by[-20:], key=lambda said: len(said.text) > 80)
    )
    quotes = [keep.say("forge.quote", text=text) for text in texts if _is_harmless(text)][:_QUOTES]
    return (
        keep.say("forge.with_quotes", reason=reason, quotes=keep.say("forge.between_quotes").join(quotes))
        if quotes
        else reason
    )


def _for_gaps(keep: Keep, gaps: Sequence[Gap]) -> Iterator[Draft]:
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
            "gap",
            subject,
            file,
            line,
            wording.rewritten(line, [claim for claim in claims_in([line]) if claim.stance in wrong]),
            " ".join(_with_quotes(keep, gap.observed, gap.shown_by) for gap in found),
            [number for gap in found for number in numbers_of(gap.shown_by)],
        )


def _for_orders(keep: Keep, behaviour: Behaviour, gaps: Sequence[Gap]) -> Iterator[Draft]:
    mended = {OPPOSITE[gap.claim.stance] for gap in gaps}
    for order in standing_orders(behaviour):
        if order.is_named and order.subject in mended:
            continue
        file = _file_for(keep, order)
        if file is None:
            keep.warn(keep.say("forge.no_file"))
            return
        lines = document.read(file).lines
        elsewhere = [
            line for other in standing_files(keep)[:1] if other != file for line in document.read(other).lines
        ]
        subject = order.subject if order.is_named else _subject_of(keep, order, file)
        if _is_held(order, [*lines, *elsewhere]):
            continue
        language, voice, bullet = wording.file_style(lines, keep.language)
        text = wording.order_text(order, language, voice)
        if order.is_named:
            observed = behaviour.worded(order.subject, Shown("said", order.shown_by, 0))
        else:
            observed = keep.say(
                "forge.observed.order", count=len(order.shown_by), period=period(keep, order.shown_by)
            )
        current = _contradicted(order, lines)
        yield Draft(
            "order",
            subject,
            file,
            current,
            (lead_of(current) if current else bullet) + text,
            _with_quotes(keep, observed, order.shown_by),
            numbers_of(order.shown_by),
            words.say(language, "forge_rules.join.orders_heading"),
        )


def _subject_of(keep: Keep, order: Order, file: Path) -> str:
    """A group's commonest word can change as it grows, so an order is known by its messages."""
    numbers = set(numbers_of(order.shown_by))
    for old in proposals.select(keep.db, "kind = 'order' AND file = ?", (str(file),)):
        if old.subject not in ORDERS and 2 * len(numbers.intersection(old.evidence)) > len(old.evidence):
            return old.subject
    return f"~{order.subject}"


def _file_for(keep: Keep, order: Order) -> Path | None:
    if own := only_project(order.shown_by):
        return own
    host = order.shown_by[-1].host
    if keep.workspace is None and host in PROJECT_FILES:
        return host_files(host).instructions
    return next(iter(standing_files(keep)), None)


def _agreement(order: Order, line: str) -> float:
    """From 1, for a line that says what an unnamed order says, to -1 for one that says the opposite."""
    shared, stated = order.leanings, terms.leanings(line)
    common = shared.keys() & stated.keys()
    is_central = order.subject in common or any(
        2 * abs(order.side_on(t)) > len(order.remarks) for t in common
    )
    if is_central and 2 * len(common) >= min(len(shared), len(stated)):
        # The word on which the corrections most agree decides.
        firmest = max(abs(order.side_on(term)) for term in common)
        common = {term for term in common if 2 * abs(order.side_on(term)) >= firmest}
        return sum(shared[term] * stated[term] for term in common) / len(common)
    vectors = embed(
        [" ".join(terms.subject_words(text)) for text in (line, *(remark.text for remark in order.remarks))]
    )
    cosines = vectors[1:] @ vectors[0]
    nearest = order.remarks[int(cosines.argmax())]
    return float(cosines.max() >= _SAME_RULE and not terms.are_opposed(line, nearest.text))


def _is_held(order: Order, lines: Sequence[str]) -> bool:
    if order.is_named:
        return any(claim.stance == order.subject for claim in claims_in(lines))
    return any(_agreement(order, line) >= 0.5 for line in prose(lines))


def _contradicted(order: Order, lines: Sequence[str]) -> str | None:
    """A short line that says the opposite of an unnamed order: "Use npm", when they keep saying "not npm"."""
    for line in () if order.is_named else prose(lines):
        stated = terms.leanings(line)
        sides = [side * stated[term] for term, side in order.leanings.items() if term in stated]
        if sides and max(sides) < 0 and len(stated) <= len(sides) + 2:
            return line
    return None


def _label_of(line: str) -> str:
    return lead_of(line + ".").strip(" -*+_:：").casefold()


def _for_facts(keep: Keep) -> Iterator[Draft]:
    file = user_file(keep)
    if file is None:
        return
    lines, known = versions.readable_lines(keep.db, document.read(file)), portrait(keep)
    language, _, bullet = wording.file_style(lines, keep.language)
    disputed = {claim.key for claim in waiting(keep) if claim.status == "conflict"}
    for key in (key for key in _FACTS if key not in disputed):
        claims = [claim for claim in known[key] if not claim.sensitive and claim.evidence]
        sources = messages.by_numbers(keep.db, [number for claim in claims for number in claim.evidence])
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
            (line for line in lines if _label_of(line) == name.casefold()),
            None,
        )
        lead = (
            lead_of(current + ".")
            if current
            else bullet + words.say(language, "forge_rules.join.label", name=name)
        )
        quote = keep.say("forge.quote", text=one_line(sources[-1].own_text, 80))
        reason = keep.say("forge.fact", quote=quote if _is_harmless(quote) else sources[-1].id)
        spaced = lead if lead.endswith((" ", "：")) else f"{lead} "
        yield Draft(
            "fact",
            f"{key} {value}",
            file,
            current,
            spaced + value,
            reason,
            [message.number for message in sources],
        )
