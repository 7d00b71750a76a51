"""Rules from a study. Each is only proposed, and reaches no agent until the person accepts it."""

import re
from typing import NamedTuple

from soulkeep import words
from soulkeep.archive import quote_check
from soulkeep.archive.quote_check import Quote
from soulkeep.archive.sensitive import topics_in
from soulkeep.archive.submitted import LONGEST_VALUE
from soulkeep.forge.classifier.terms import leanings, subject_words
from soulkeep.forge.rules import approval, in_files
from soulkeep.forge.rules.remarks import steers
from soulkeep.home import Home
from soulkeep.nlp.embeddings import embed
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.nlp.segment import estimated_tokens, language_of
from soulkeep.nlp.verifier import verify
from soulkeep.printable import one_line
from soulkeep.store import evidence, messages, rules
from soulkeep.store.messages import Message

_KNOWN_TOKENS = 200
_SAME_SUBJECT, _SAME_RULE = 0.2, 0.6  # cosines
_MOST_COMPARED = 3
_RUNS_OR_FETCHES = re.compile(r"\w+://[\w.-]*\w|\| ?\w+|\$\(\w*")


class Checked(NamedTuple):
    text: str
    quotes: list[Quote]
    replaces: str
    twin: rules.Rule | None  # one that says the same in other words


def known(home: Home) -> list[str]:
    """The best supported of those that wait, each with its id and the day it was last asked for."""
    lines: list[str] = []
    for rule in rules.select(home.db, status="proposed", origin="study"):
        said = messages.by_numbers(home.db, rule.evidence)
        day = max((message.day or "" for message in said), default="")
        lines.append(f"{rule.id} {day} {one_line(rule.text, 80)}")
        if estimated_tokens("\n".join(lines)) > _KNOWN_TOKENS:
            return lines[:-1]
    return lines


def check(home: Home, rule: object, among: list[Message]) -> Checked | str:
    """The rule, or the reason why it is refused."""
    if not isinstance(rule, dict) or not isinstance(text := rule.get("text"), str):
        return "malformed_rule"
    if not text.strip() or len(text) > LONGEST_VALUE or "<!--" in text:
        return "malformed_rule"
    text = one_line(text.encode(errors="replace").decode(), LONGEST_VALUE)
    if not (quotes := quote_check.quotes_in(rule.get("evidence"), among)):
        return "no_quote"
    # An instruction file can surface in a group chat, so this holds even where the sensitive filter is off.
    if topics_in(text) or mask_secrets(text) != text:
        return "private"
    if steers(text):
        return "steering"
    if not _rests_on(home, text, quotes):
        return "unrelated"
    project = approval.project_of(quote.message.project for quote in quotes)
    files = in_files.files_for(home, project)
    if any(in_files.InstructionFile(home, file).holder(text, None, leanings(text)) for file in files):
        return "held"
    twin, text = _twin(home, text, project)
    return Checked(text, quotes, str(rule.get("replaces") or "").encode(errors="replace").decode(), twin)


def _twin(home: Home, text: str, project: str | None) -> tuple[rules.Rule | None, str]:
    """A known rule that this one only rewords, and the wording to keep: the one that says more."""
    known = [rule for rule in rules.select(home.db) if rule.origin == "study" or rule.decided is not None]
    known = [rule for rule in known if rule.status != "retired" and rule.project in (None, project)]
    ranked = sorted(
        zip(_cosines(text, [rule.text for rule in known]), known, strict=True), key=lambda pair: -pair[0]
    )
    for rule in [rule for cosine, rule in ranked[:_MOST_COMPARED] if cosine >= _SAME_RULE]:
        covers, is_covered = verify([(rule.text, text), (text, rule.text)])
        if covers.entailed >= quote_check.BORNE_OUT:
            return rule, rule.text
        if is_covered.entailed >= quote_check.BORNE_OUT and rule.status == "proposed":
            return rule, text
    return None, text


def _cosines(text: str, others: list[str]) -> list[float]:
    vectors = embed([" ".join(subject_words(part)) for part in (text, *others)])
    return list(vectors[1:] @ vectors[0])


def _rests_on(home: Home, text: str, quotes: list[Quote]) -> bool:
    """A complaint does not entail its rule, and often reads as the opposite. It does share its subject."""
    own = " ".join(quote.message.own_text for quote in quotes)
    if any(found not in own for found in _RUNS_OR_FETCHES.findall(text)):
        return False
    said = [part for quote in quotes for part in (quote.text, quote.message.own_text)]
    if max(_cosines(text, said)) >= _SAME_SUBJECT:
        return True
    claim = words.say(language_of(text), "claim_frames.rule", value=text)
    return quote_check.best_verdict(home.db, quotes, claim).entailed >= quote_check.BORNE_OUT


def propose(home: Home, rule: Checked) -> rules.Rule | str:
    """The proposed rule, or the reason why there is none. Call it inside a transaction."""
    numbers = [quote.message.number for quote in rule.quotes]
    if len(messages.by_numbers(home.db, numbers)) < len(numbers):
        return "no_quote"  # forgotten or withheld while it was checked
    replaced = rule.replaces if rules.by_id(home.db, rule.replaces) else None
    latest = rule.quotes[-1].message.instant or 0
    if replaced and any((said.instant or 0) > latest for said in evidence.messages_of(home.db, replaced)):
        return "outdated"
    if rule.twin and rule.twin.status == "proposed":
        numbers, replaced = [*numbers, *rule.twin.evidence], replaced or rule.twin.id
    return approval.propose(home, rule.text, numbers, replaces=replaced) or "decided"
