"""What follows from a turn: a correction is kept, snapshots are taken, and drift is watched."""

from dataclasses import replace

from soulkeep.home import Home
from soulkeep.persona.cues import has
from soulkeep.persona.evolution import drift, proposals, snapshots
from soulkeep.persona.evolution.corrections import CONFIDENT
from soulkeep.persona.evolution.drift import WINDOW, Drift
from soulkeep.persona.profile import Persona
from soulkeep.store import persona_corrections, persona_memories, persona_snapshots, persona_turns, personas
from soulkeep.store.persona_corrections import Correction
from soulkeep.store.persona_turns import Turn

CORRECTIONS_A_SNAPSHOT = 10
TURNS_BEFORE_SUGGESTING = 50
_UNCERTAIN = 0.7


def after_turn(home: Home, persona: Persona, turn: Turn, correction: Correction | None) -> list[str]:
    """Hints for the shell to show."""
    db, hints = home.db, []
    turns = personas.state(db, persona.id).get("turns_since_snapshot", 0) + 1
    personas.change_state(db, persona.id, turns_since_snapshot=turns)
    if turns == TURNS_BEFORE_SUGGESTING and persona.folder:
        hints.append(home.say("persona.suggest_snapshot", relic=persona.slug))
    if correction:
        hints += _corrected(home, persona, replace(correction, turn=turn.number))
    elif has("cues.anniversary", turn.said) and any(
        memory.kind == "anniversary" and memory.turns == [[turn.session, turn.number]]
        for memory in persona_memories.select(db, persona=persona.id)
    ):
        snapshots.take(home, persona, "anniversary")
    if turn.generator in ("model", "agent") and turn.mode != "silence":
        hints += _watch_voice(home, persona)
    return hints


def _written(home: Home, persona: Persona, count: int = WINDOW) -> list[Turn]:
    return persona_turns.latest(home.db, persona.id, count, by_model=True)


def current_drift(home: Home, persona: Persona, count: int = WINDOW) -> Drift | None:
    """None until there is a stable voice to compare with."""
    stable, turns = persona_snapshots.stable(home.db, persona.id), _written(home, persona, count)
    if stable is None or not turns:
        return None
    traits = [c.trait for c in persona_corrections.in_force(home.db, persona.id) if c.turn > turns[0].number]
    return replace(
        drift.measure(stable.voice, [turn.reply for turn in turns], persona.examples),
        care_mismatches=traits.count("tone") + traits.count("address"),
        unsupported_claims=traits.count("fact"),
    )


def review(home: Home, persona: Persona, note: str = "") -> persona_snapshots.Snapshot:
    """A snapshot that the user asked for. It accepts the present voice as the stable one."""
    replies = [turn.reply for turn in _written(home, persona)]
    personas.change_state(home.db, persona.id, breaches=None, anchored=None)
    return snapshots.take(home, persona, "manual", note, replies if len(replies) == WINDOW else None)


def _corrected(home: Home, persona: Persona, correction: Correction) -> list[str]:
    db, hints = home.db, []
    earlier = persona_corrections.in_force(db, persona.id)
    persona_corrections.save(db, persona.id, correction)
    if correction.trait == "boundary":
        crossed = has("cues.correction.again", correction.feedback) and any(
            c.trait == "boundary" for c in earlier
        )
        if crossed:
            return [_recover(home, persona)]
        snapshots.take(home, persona, "boundary")
    elif correction.confidence >= CONFIDENT and (len(earlier) + 1) % CORRECTIONS_A_SNAPSHOT == 0:
        snapshots.take(home, persona, "corrections")
    if proposals.file_if_due(home, persona, correction.trait):
        hints.append(home.say("persona.proposal_due", relic=persona.slug))
    return hints


def _watch_voice(home: Home, persona: Persona) -> list[str]:
    db = home.db
    count = persona_turns.count(db, persona.id, by_model=True)
    if count % (WINDOW // 2):
        return []
    found = current_drift(home, persona, WINDOW // 2 if count % WINDOW else WINDOW)
    if found is None:
        if count >= WINDOW:
            snapshots.take(
                home, persona, "first_voice", voice=[turn.reply for turn in _written(home, persona)]
            )
        return []
    if count % WINDOW:  # the light check between two full ones only steadies the prompt
        if found.voice_moved:
            personas.change_state(db, persona.id, anchored=True)
        return []
    breaches = personas.state(db, persona.id).get("breaches", 0) + 1 if found.breach else 0
    personas.change_state(db, persona.id, breaches=breaches % 2, anchored=found.breach or None)
    if breaches == 1 and found.voice_moved:
        snapshots.take(home, persona, "voice_change")
    return [_recover(home, persona)] if breaches == 2 else []


def _recover(home: Home, persona: Persona) -> str:
    """Trust recent uncertain memories less, and prompt from the stable voice until the next clean check."""
    stable = persona_snapshots.stable(home.db, persona.id)
    persona_memories.halve_uncertain(
        home.db, persona.id, below=_UNCERTAIN, since=stable.instant if stable else 0
    )
    personas.change_state(home.db, persona.id, anchored=True, breaches=0)
    snapshots.take(home, persona, "drift_recovery")
    return home.say("persona.drift_recovered", name=persona.name)
