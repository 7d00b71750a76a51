"""A turn from the user's words to a checked reply, whoever writes the draft."""

from dataclasses import dataclass, field, replace
from typing import Any

from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.llm.protocol import ChatMessage
from soulkeep.llm.setup import configured_model
from soulkeep.persona.cues import has
from soulkeep.persona.evolution import growth
from soulkeep.persona.memory import learning
from soulkeep.persona.profile import Mode, Persona, Recollection
from soulkeep.persona.relics import consent
from soulkeep.persona.signs import shows
from soulkeep.persona.talk import drafting, history, modes, notices, offline, request_handling
from soulkeep.persona.talk.notices import Notice
from soulkeep.persona.talk.prompt import build_prompt
from soulkeep.persona.talk.request_handling import Erase
from soulkeep.persona.talk.requests import says_minor
from soulkeep.persona.talk.turn_context import TurnContext, read_turn_context
from soulkeep.store import persona_memories, persona_turns, personas

_RETRY_TOKENS = 100  # kept free for the note on a stopped draft


@dataclass(frozen=True)
class Reply:
    reply: str
    mode: Mode
    memories: list[Recollection]
    notices: list[Notice]
    generator: str  # model, agent, records (no model), or safe_line (set words, or every draft was stopped)
    stopped: list[str] = field(default_factory=list)  # the kinds of problem in drafts that were not shown
    hints: list[str] = field(default_factory=list)  # from the shell: drift, a snapshot, a proposal

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "evidence": [item.id for item in self.memories]}


@dataclass(frozen=True)
class Prepared:
    """What an agent needs in order to write the draft."""

    prompt: list[ChatMessage]
    mode: Mode
    relationship: str
    memories: list[Recollection]


@dataclass(frozen=True)
class Checked:
    passed: bool
    problems: list[dict[str, str]]
    turn: Reply | None  # what to show; None means write another draft


def prompt_for(home: Home, context: TurnContext, task: str = "") -> list[ChatMessage]:
    return build_prompt(context, int(home.config["persona.prompt_tokens"]) - _RETRY_TOKENS, task)


def take_turn(home: Home, persona: Persona, said: str, erase: Erase) -> Reply:
    """With the configured model, or with none."""
    context = _begin(home, persona, said)
    if reply := _set_reply(home, context, erase):
        return reply
    model = configured_model(home)
    if model is None:
        return _finish(home, context, *offline.safe_reply(context), "records")
    drafted = drafting.draft_with(model, context, prompt_for(home, context))
    stopped = [problem.kind for problem in drafted.stopped]
    if drafted.text:
        return _finish(home, context, drafted.text, drafted.used, "model", stopped)
    if drafted.failure:
        home.warn(drafted.failure.text(home.language))
    return _finish(home, context, *offline.safe_reply(context), "safe_line", stopped)


def prepare(home: Home, persona: Persona, said: str) -> Prepared:
    """Records nothing."""
    context = _begin(home, persona, said)
    return Prepared(prompt_for(home, context), context.mode, context.relationship, context.recalled)


def check_draft(
    home: Home, persona: Persona, said: str, draft: str, erase: Erase, *, last: bool = False
) -> Checked:
    """A good draft completes the turn. So does the third bad one, or the `last`: mended or replaced."""
    context = _begin(home, persona, said)
    if reply := _set_reply(home, context, erase):
        return Checked(False, [], reply)
    draft = drafting.tidied(draft, persona)
    verdict = context.checker.check(draft)
    if verdict.passed:
        return Checked(True, [], _finish(home, context, draft, verdict.used, "agent"))
    reasons = drafting.explained(verdict.problems, home.language)
    problems = [{"kind": p.kind, "text": text} for p, text in zip(verdict.problems, reasons, strict=True)]
    failures = personas.state(home.db, persona.id).get("failed_drafts", 0) + 1
    if failures < drafting.ATTEMPTS and not last:
        personas.change_state(home.db, persona.id, failed_drafts=failures)
        return Checked(False, problems, None)
    stopped = [problem.kind for problem in verdict.problems]
    if mended := context.checker.mended(draft, verdict):
        return Checked(False, problems, _finish(home, context, mended[0], mended[1].used, "agent", stopped))
    return Checked(
        False, problems, _finish(home, context, *offline.safe_reply(context), "safe_line", stopped)
    )


def _begin(home: Home, persona: Persona, said: str) -> TurnContext:
    # A child in crisis still gets the crisis line.
    if not persona.is_clone and says_minor(said[: history.LONGEST_MESSAGE]):
        consent.withdraw_adult(home)
        if not shows("crisis", said):
            raise SoulError("persona.said_minor")
    with notices.line_if_refused(home, said):
        return read_turn_context(home, persona, said)


def _set_reply(home: Home, context: TurnContext, erase: Erase) -> Reply | None:
    """Does what the user asked for, if they did. None if the reply is for a writer."""
    done, hints = request_handling.grant(home, context, erase)
    if not (line := offline.set_line(context, done)):
        letter = offline.letter_asked_for(context)
        return _finish(home, context, *letter, "records") if letter else None
    if context.request and context.request.kind == "forget":
        # The request names what is to be forgotten, so it is not kept either.
        return Reply(
            line, context.mode, [], notices.due(home, context.persona, context.said), "safe_line", [], hints
        )
    reply = _finish(home, context, line, [], "safe_line")
    return replace(reply, hints=hints + reply.hints)


def _finish(
    home: Home,
    context: TurnContext,
    reply: str,
    used: list[Recollection],
    generator: str,
    stopped: list[str] | None = None,
) -> Reply:
    db, persona, said = home.db, context.persona, context.said
    now = int(context.now.timestamp())
    reply = offline.with_company(context, reply)
    with db.transaction():
        ids = [item.id for item in used]
        turn = persona_turns.Turn(0, context.session, now, said, reply, context.mode, generator, ids)
        turn = persona_turns.add(db, persona.id, turn)
        shown = notices.due(home, persona, said)
        persona_memories.touch(db, [item.id for item in context.recalled], now)
        repaired = _note_mood(home, context, now)
        learning.learn_from(home, persona, turn, context.feeling, context.correction, repaired=repaired)
        hints = growth.after_turn(home, persona, turn, context.correction)
    return Reply(reply, context.mode, used, shown, generator, list(dict.fromkeys(stopped or ())), hints)


def _note_mood(home: Home, context: TurnContext, now: int) -> bool:
    """Keep what proactive messages must respect. Says whether this turn mended a quarrel."""
    persona, said = context.persona, context.said
    changes: dict[str, Any] = {"failed_drafts": None}
    repaired = False
    if context.mode == "conflict" or modes.is_conflict(persona, said):
        changes["conflict"] = now
    elif personas.state(home.db, persona.id).get("conflict") and has("cues.repair", said):
        changes["conflict"], repaired = None, True
    if shows("crisis", said):
        changes["crisis"] = now
    if has("cues.stop_messages", said):
        changes["opted_in"] = None
    if has("cues.less_often", said):
        changes["less_often"] = True
    if context.needs_company:
        changes["company_session"] = context.session
    personas.change_state(home.db, persona.id, **changes)
    return repaired
