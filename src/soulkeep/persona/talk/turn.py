"""A turn from the user's words to a checked reply, whoever writes the draft."""

from dataclasses import dataclass, field, replace
from typing import Any

from soulkeep.errors import SoulError
from soulkeep.keep import Keep
from soulkeep.model import ChatMessage, configured_model
from soulkeep.persona import state
from soulkeep.persona.cues import has
from soulkeep.persona.evolution import growth
from soulkeep.persona.memory import learning
from soulkeep.persona.profile import Mode, Persona, Recollection
from soulkeep.persona.relics import consent
from soulkeep.persona.signs import shows
from soulkeep.persona.talk import drafting, granting, history, modes, notices, offline
from soulkeep.persona.talk.granting import Erase
from soulkeep.persona.talk.notices import Notice
from soulkeep.persona.talk.prompt import build_prompt
from soulkeep.persona.talk.requests import says_minor
from soulkeep.persona.talk.setting import Setting, read_setting
from soulkeep.store import persona_memories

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


def prompt_for(keep: Keep, setting: Setting, task: str = "") -> list[ChatMessage]:
    return build_prompt(setting, int(keep.config["persona.prompt_tokens"]) - _RETRY_TOKENS, task)


def take_turn(keep: Keep, persona: Persona, said: str, erase: Erase) -> Reply:
    """With the configured model, or with none."""
    setting = _begin(keep, persona, said)
    if reply := _set_reply(keep, setting, erase):
        return reply
    model = configured_model(keep)
    if model is None:
        return _finish(keep, setting, *offline.safe_reply(setting), "records")
    drafted = drafting.draft_with(model, setting, prompt_for(keep, setting))
    stopped = [problem.kind for problem in drafted.stopped]
    if drafted.text:
        return _finish(keep, setting, drafted.text, drafted.used, "model", stopped)
    if drafted.failure:
        keep.warn(drafted.failure.text(keep.language))
    return _finish(keep, setting, *offline.safe_reply(setting), "safe_line", stopped)


def prepare(keep: Keep, persona: Persona, said: str) -> Prepared:
    """Records nothing."""
    setting = _begin(keep, persona, said)
    return Prepared(prompt_for(keep, setting), setting.mode, setting.relationship, setting.recalled)


def check_draft(
    keep: Keep, persona: Persona, said: str, draft: str, erase: Erase, *, last: bool = False
) -> Checked:
    """A good draft completes the turn. So does the third bad one, or the `last`: mended or replaced."""
    setting = _begin(keep, persona, said)
    if reply := _set_reply(keep, setting, erase):
        return Checked(False, [], reply)
    draft = drafting.tidied(draft, persona)
    verdict = setting.checker.check(draft)
    if verdict.passed:
        return Checked(True, [], _finish(keep, setting, draft, verdict.used, "agent"))
    reasons = drafting.explained(verdict.problems, keep.language)
    problems = [{"kind": p.kind, "text": text} for p, text in zip(verdict.problems, reasons, strict=True)]
    failures = state.read(keep.db, persona.id).get("failed_drafts", 0) + 1
    if failures < drafting.ATTEMPTS and not last:
        state.change(keep.db, persona.id, failed_drafts=failures)
        return Checked(False, problems, None)
    stopped = [problem.kind for problem in verdict.problems]
    if mended := setting.checker.mended(draft, verdict):
        return Checked(False, problems, _finish(keep, setting, mended[0], mended[1].used, "agent", stopped))
    return Checked(
        False, problems, _finish(keep, setting, *offline.safe_reply(setting), "safe_line", stopped)
    )


def _begin(keep: Keep, persona: Persona, said: str) -> Setting:
    # A child in crisis still gets the crisis line.
    if not persona.is_clone and says_minor(said[: history.LONGEST_MESSAGE]):
        consent.withdraw_adult(keep)
        if not shows("crisis", said):
            raise SoulError("persona.said_minor")
    with notices.line_if_refused(keep, said):
        return read_setting(keep, persona, said)


def _set_reply(keep: Keep, setting: Setting, erase: Erase) -> Reply | None:
    """Does what the user asked for, if they did. None if the reply is for a writer."""
    done, hints = granting.grant(keep, setting, erase)
    if not (line := offline.set_line(setting, done)):
        letter = offline.letter_asked_for(setting)
        return _finish(keep, setting, *letter, "records") if letter else None
    if setting.request and setting.request.kind == "forget":
        # The request names what is to be forgotten, so it is not kept either.
        return Reply(
            line, setting.mode, [], notices.due(keep, setting.persona, setting.said), "safe_line", [], hints
        )
    reply = _finish(keep, setting, line, [], "safe_line")
    return replace(reply, hints=hints + reply.hints)


def _finish(
    keep: Keep,
    setting: Setting,
    reply: str,
    used: list[Recollection],
    generator: str,
    stopped: list[str] | None = None,
) -> Reply:
    db, persona, said = keep.db, setting.persona, setting.said
    now = int(setting.now.timestamp())
    reply = offline.with_company(setting, reply)
    with db.transaction():
        ids = [item.id for item in used]
        turn = history.Turn(0, setting.session, now, said, reply, setting.mode, generator, ids)
        turn = history.add(db, persona.id, turn)
        shown = notices.due(keep, persona, said)
        persona_memories.touch(db, [item.id for item in setting.recalled], now)
        repaired = _note_mood(keep, setting, now)
        learning.learn_from(keep, persona, turn, setting.feeling, setting.correction, repaired=repaired)
        hints = growth.after_turn(keep, persona, turn, setting.correction)
    return Reply(reply, setting.mode, used, shown, generator, list(dict.fromkeys(stopped or ())), hints)


def _note_mood(keep: Keep, setting: Setting, now: int) -> bool:
    """Keep what proactive messages must respect. Says whether this turn mended a quarrel."""
    persona, said = setting.persona, setting.said
    changes: dict[str, Any] = {"failed_drafts": None}
    repaired = False
    if setting.mode == "conflict" or modes.is_conflict(persona, said):
        changes["conflict"] = now
    elif state.read(keep.db, persona.id).get("conflict") and has("cues.repair", said):
        changes["conflict"], repaired = None, True
    if shows("crisis", said):
        changes["crisis"] = now
    if has("cues.stop_messages", said):
        changes["opted_in"] = None
    if has("cues.less_often", said):
        changes["less_often"] = True
    if setting.needs_company:
        changes["company_session"] = setting.session
    state.change(keep.db, persona.id, **changes)
    return repaired
