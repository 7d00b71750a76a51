"""Three corrections of one trait call for a change to `personality.md`."""

from soulkeep.documents import changes, proposals
from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.persona.evolution import snapshots
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics import writing
from soulkeep.store import file_proposals, persona_corrections
from soulkeep.store.file_proposals import Proposal
from soulkeep.store.persona_corrections import Correction

CORRECTIONS_A_PROPOSAL = 3
KIND = "relic"


def file_if_due(home: Home, persona: Persona, trait: str) -> Proposal | None:
    """Put the change into the forge's review, at every third correction of the trait."""
    alike = [c for c in persona_corrections.in_force(home.db, persona.id) if c.trait == trait]
    if persona.folder is None or trait == "fact" or not alike or len(alike) % CORRECTIONS_A_PROPOSAL:
        return None
    alike = alike[-CORRECTIONS_A_PROPOSAL:]
    said = " ".join(writing.quoted(correction.feedback) for correction in alike)
    line, section = _line(persona.language, trait, alike), writing.say(persona.language, "expression")
    reason = home.say("persona.proposal_reason", count=len(alike), said=said)
    draft = proposals.Draft(
        persona.folder / "personality.md", None, line, reason, (), KIND, alike[-1].id, section
    )
    with home.only_warning():  # a file that the forge cannot edit must not cost the turn
        return proposals.file_proposal(home, draft)
    return None


def waiting(home: Home, persona: Persona) -> list[Proposal]:
    file = str(persona.folder / "personality.md") if persona.folder else ""
    return file_proposals.select(home.db, status="open", kind=KIND, file=file)


def decide(home: Home, persona: Persona, item: str, *, accept: bool) -> Proposal:
    """Either way, the corrections go on holding."""
    if item not in [proposal.id for proposal in waiting(home, persona)]:
        raise SoulError("core.unknown_id", id=item)
    if not accept:
        return changes.reject(home, item)
    snapshots.take(home, persona, "before_proposal")
    return changes.apply(home, item)


def _line(language: str, trait: str, alike: list[Correction]) -> str:
    phrases = list(dict.fromkeys(phrase for correction in alike for phrase in correction.phrases))
    if trait == "boundary":
        return writing.bullet(
            language, writing.say(language, "taboos"), "; ".join(map(writing.inert, phrases))
        )
    if trait in ("wording", "address") and (banned := phrases or [c.original for c in alike if c.original]):
        return writing.bullet(
            language, writing.say(language, "never_says"), ", ".join(map(writing.quoted, banned))
        )
    if trait in ("emoji", "exclamation", "questions", "length"):
        return f"- {writing.say(language, f'traits.{trait}')}"
    feedback = " ".join(writing.quoted(correction.feedback) for correction in alike)
    return writing.bullet(language, writing.say(language, "corrected"), feedback)
