""" "She wouldn't say that": reading a correction, and keeping it."""

from collections.abc import Sequence
from dataclasses import replace

from soulkeep.persona.cues import QUOTED, cue, each_cue, has, plain, quotations
from soulkeep.persona.profile import Persona
from soulkeep.persona.talk.requests import Request, request_in
from soulkeep.store.evidence import stable_id
from soulkeep.store.persona_corrections import Correction

CONFIDENT = 0.8
_TRAITS = ("emoji", "exclamation", "questions", "length", "address", "tone")


def read_correction(persona: Persona, said: str, original: str, now: int) -> Correction | None:
    """`said` is known to be a complaint. None if it corrects nothing, as "shut up" does not."""
    text = plain(said)
    named = next((trait for trait in _TRAITS if has(f"cues.traits.{trait}", said)), None)
    if phrases := _captured("boundary", text):
        trait = "boundary"
    elif has("cues.correction.about_voice", said) and not _is_about_fact(text):
        trait = named or "wording"
        # What comes after "she'd say" is the right wording, not the wrong.
        complaint = _before_alternative(text)
        phrases = quotations(complaint) or ([] if named in _TRAITS[:4] else _captured("phrase", complaint))
    elif has("cues.correction.about_fact", said):
        trait, phrases = "fact", _captured("wrong_fact", text)
    elif has("cues.correction.of_them", said) and not has("cues.correction.grievance", said):
        trait, phrases = named or "wording", quotations(_before_alternative(text))
    else:
        return None
    phrases = [phrase for phrase in (phrase.strip(" .,!。\"'“”") for phrase in phrases) if phrase]
    if not (phrases or original or named):
        return None
    confidence = 0.95 if phrases or named else CONFIDENT
    item = stable_id("x", persona.id, said, original, str(now))
    return Correction(item, 0, now, trait, original, said[:400], phrases, confidence)


def requested(persona: Persona, said: str, request: Request, now: int) -> Correction | None:
    """A boundary or a name is kept as a correction, so that it holds and can be undone like one."""
    if request.kind not in ("boundary", "call_me"):
        return None
    trait, phrases = ("boundary", [plain(request.about)]) if request.kind == "boundary" else ("address", [])
    if not phrases and persona.address and plain(persona.address) != plain(request.about):
        phrases = [plain(persona.address)] * has("cues.correction.about_voice", said)  # "not X, call me Y"
    return Correction(
        stable_id("x", persona.id, said, str(now)), 0, now, trait, "", said[:400], phrases, 0.95
    )


def applied(persona: Persona, corrections: Sequence[Correction]) -> Persona:
    """With the name that the user last asked to be called."""
    asked = (request_in(c.feedback) for c in reversed(corrections) if c.trait == "address")
    name = next((request.about for request in asked if request and request.kind == "call_me"), "")
    return replace(persona, address=name) if name else persona


def _is_about_fact(text: str) -> bool:
    return bool(_captured("wrong_fact", text)) and not QUOTED.search(text) and not _captured("phrase", text)


def _before_alternative(text: str) -> str:
    denial = cue("cues.correction.about_voice").search(text)
    # Quotations are blanked, so that a "but" inside one does not end the complaint.
    blanked = QUOTED.sub(lambda match: "_" * len(match[0]), text)
    alternative = cue("cues.correction.instead").search(blanked, denial.start() + 1 if denial else 0)
    start = max((blanked.rfind(mark, 0, denial.start()) for mark in ",.;。"), default=-1) if denial else -1
    complaint = text[start + 1 : alternative.start() if alternative else None]
    # '"Sweetie"? She would never say that.'
    if QUOTED.search(complaint) or has("cues.correction.instead", text[: start + 1]):
        return complaint
    return text[: start + 1] + complaint


def _captured(name: str, text: str) -> list[str]:
    patterns = each_cue(f"cues.correction.{name}", text)
    matches = (match for pattern in patterns for match in pattern.finditer(text))
    return [match[match.lastindex or 0] for match in matches]
