"""When two values mean the same."""

import re

from soulkeep.archive.ages import years_in
from soulkeep.archive.fields import Is, has_trait
from soulkeep.nlp.patterns import macro
from soulkeep.nlp.segment import folded, has_chinese, tokens
from soulkeep.store import evidence
from soulkeep.store.markers import claim_marker


def same_form(value: str) -> str:
    """What is left of a value when case, script, spacing and punctuation are set aside."""
    return " ".join(re.findall(r"[\w+#]+", folded(value))) or value


def claim_id(subject: str, key: str, value: str) -> str:
    form = "guess" if _is_a_guess(key, value) else same_form(value)
    if key == "age":
        form = str(years_in(value) or form)
    if key == "hobbies":  # "dancing", "dance" and "doing dance" are one
        form = macro("lexicon", "inflection", "en").sub("", form)
    if has_trait(key, Is.COUNTED):
        form = macro("lexicon", "count", "zh" if has_chinese(form) else "en").sub("", form) or form
    return evidence.stable_id("c", subject, key, form)


def marker_of(key: str, value: str) -> str:
    """The text under which a forgotten claim is marked."""
    return claim_marker(key, "guess" if _is_a_guess(key, value) else value)


def _is_a_guess(key: str, value: str) -> bool:
    """A guessed range moves with every message, and is still the same guess."""
    return key.startswith("big_five.") and len(re.findall(r"\d+(?:\.\d+)?", value)) > 1


def one_holds_other(first: str, second: str) -> bool:
    shorter, longer = sorted((same_form(first), same_form(second)), key=len)
    return shorter in longer if has_chinese(shorter) else f" {shorter} " in f" {longer} "


def resemble(first: str, second: str) -> bool:
    """Whether two readings of one message could be wordings of one fact."""
    one, other = ({word[:4] for word in tokens(value)} for value in (first, second))
    return one_holds_other(first, second) or 2 * len(one & other) > min(len(one), len(other))
