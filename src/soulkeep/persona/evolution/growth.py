"""What follows from a turn: a correction is kept, snapshots are taken, and drift is watched."""

from dataclasses import replace

from soulkeep.keep import Keep
from soulkeep.persona import state
from soulkeep.persona.cues import has
from soulkeep.persona.evolution import drift, proposals, snapshots
from soulkeep.persona.evolution.corrections import CONFIDENT
from soulkeep.persona.evolution.drift import WINDOW, Drift
from soulkeep.persona.profile import Persona
from soulkeep.persona.talk.history import Turn
from soulkeep.store import persona_corrections, persona_memories, persona_snapshots, persona_turns
from soulkeep.store.persona_corrections import Correction

CORRECTIONS_A_SNAPSHOT = 10
TURNS_BEFORE_SUGGESTING = 50
_UNCERTAIN = 0.7


def after_turn(keep: Keep, persona: Persona, turn: Turn, correction: Correction | None) -> list[str]:
    """Hints for the shell to show."""
    db, hints = keep.db, []
    turns = state.read(db, persona.id).get("turns_since_snapshot", 0) + 1
    state.change(db, persona.id, turns_since_snapshot=turns)
    if turns == TURNS_BEFORE_SUGGESTING and persona.folder:
        hints.append(keep.say("persona.suggest_snapshot", relic=persona.slug))
    if correction:
        hints += _corrected(keep, persona, replace(correction, turn=turn.number))
    elif has("cues.anniversary", turn.said) and persona_memories.has_anniversary_from(
        db, persona.id, turn.session, turn.number
    ):
        snapshots.take(keep, persona, "anniversary")
    if turn.generator in ("model", "agent") and turn.mode != "silence":
        hints += _watch_voice(keep, persona)
    return hints


def written_replies(keep: Keep, persona: Persona, count: int = WINDOW) -> list[tuple[int, str]]:
    """The last replies that a model wrote, with their turns. Set lines say nothing of its voice."""
    return persona_turns.written_by_a_model(keep.db, persona.id, count)


def current_drift(keep: Keep, persona: Persona, count: int = WINDOW) -> Drift | None:
    """None until there is a stable voice to compare with."""
    stable, replies = persona_snapshots.stable(keep.db, persona.id), written_replies(keep, persona, count)
    if stable is None or not replies:
        return None
    traits = [c.trait for c in persona_corrections.in_force(keep.db, persona.id) if c.turn > replies[0][0]]
    return replace(
        drift.measure(stable.voice, [reply for _, reply in replies], persona.examples),
        care_mismatches=traits.count("tone") + traits.count("address"),
        unsupported_claims=traits.count("fact"),
    )


def review(keep: Keep, persona: Persona, note: str = "") -> persona_snapshots.Snapshot:
    """A snapshot that the user asked for. It accepts the present voice as the stable one."""
    replies = [reply for _, reply in written_replies(keep, persona)]
    state.change(keep.db, persona.id, breaches=None, anchored=None)
    return snapshots.take(keep, persona, "manual", note, replies if len(replies) == WINDOW else None)


def _corrected(keep: Keep, persona: Persona, correction: Correction) -> list[str]:
    db, hints = keep.db, []
    earlier = persona_corrections.in_force(db, persona.id)
    persona_corrections.save(db, persona.id, correction)
    if correction.trait == "boundary":
        crossed = has("cues.correction.again", correction.feedback) and any(
            c.trait == "boundary" for c in earlier
        )
        if crossed:
            return [_recover(keep, persona)]
        snapshots.take(keep, persona, "boundary")
    elif correction.confidence >= CONFIDENT and (len(earlier) + 1) % CORRECTIONS_A_SNAPSHOT == 0:
        snapshots.take(keep, persona, "corrections")
    if proposals.file_if_due(keep, persona, correction.trait):
        hints.append(keep.say("persona.proposal_due", relic=persona.slug))
    return hints


def _watch_voice(keep: Keep, persona: Persona) -> list[str]:
    db = keep.db
    count = persona_turns.count_written_by_a_model(db, persona.id)
    if count % (WINDOW // 2):
        return []
    found = current_drift(keep, persona, WINDOW // 2 if count % WINDOW else WINDOW)
    if found is None:
        if count >= WINDOW:
            snapshots.take(keep, persona, "first_voice", voice=[r for _, r in written_replies(keep, persona)])
        return []
    if count % WINDOW:  # the light check between two full ones only steadies the prompt
        if found.voice_moved:
            state.change(db, persona.id, anchored=True)
        return []
    breaches = state.read(db, persona.id).get("breaches", 0) + 1 if found.breach else 0
    state.change(db, persona.id, breaches=breaches % 2, anchored=found.breach or None)
    if breaches == 1 and found.voice_moved:
        snapshots.take(keep, persona, "voice_change")
    return [_recover(keep, persona)] if breaches == 2 else []


def _recover(keep: Keep, persona: Persona) -> str:
    """Trust recent uncertain memories less, and prompt from the stable voice until the next clean check."""
    stable = persona_snapshots.stable(keep.db, persona.id)
    persona_memories.halve_uncertain(
        keep.db, persona.id, below=_UNCERTAIN, since=stable.instant if stable else 0
    )
    state.change(keep.db, persona.id, anchored=True, breaches=0)
    snapshots.take(keep, persona, "drift_recovery")
    return keep.say("persona.drift_recovered", name=persona.name)
