"""What `--share` keeps.

Any value that the person typed may hold a name or a place, whatever its key. So nothing is filtered out:
only numbers, and words from soulkeep's own lists, are let in.
"""

import re
from dataclasses import replace

from soulkeep import words
from soulkeep.archive.inferred.sample import TOPIC
from soulkeep.nlp.patterns import word_list
from soulkeep.nlp.segment import folded
from soulkeep.store.claims import Claim

_PRIVATE_DIMENSIONS = ("identity", "episodic_memory", "relationships")
_PRIVATE_THEMES = ("faith", "politics", "investing")


def shareable(claim: Claim) -> Claim | None:
    """The claim reduced to what a shared report may show, or None."""
    if claim.sensitive or claim.dimension in _PRIVATE_DIMENSIONS:
        return None
    if value := _safe_value(claim):
        detail = {name: found for name, found in claim.detail.items() if name != "sort"}
        return replace(claim, value=value, detail=detail)
    return None


def _safe_value(claim: Claim) -> str | None:
    code = claim.detail.get("code")
    if code in words.entry("en", "fields.descriptions"):
        return None if code in _PRIVATE_THEMES else str(code)
    if claim.key.startswith("big_five."):
        return str(claim.detail["score"]) if isinstance(claim.detail.get("score"), int | float) else None
    if claim.key == "mbti":
        match = re.search(r"[EI][NS][TF][JP]", claim.value.upper())
        return match[0] if match else None
    if claim.dimension == "language_style" and claim.key != "examples":
        stock = any(folded(claim.value) in word_list(f"{TOPIC}.markers", name) for name in words.LANGUAGES)
        return claim.value if stock else None
    return None
