"""Asking a model for drafts until one is fit to show."""

import re
from dataclasses import dataclass, field

from soulkeep import words
from soulkeep.llm.protocol import ChatMessage, CutOff, Model, ModelError
from soulkeep.persona.check.grounding import Problem
from soulkeep.persona.check.verdict import Verdict
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.talk.turn_context import TurnContext
from soulkeep.persona.talk.voices import speakers_in
from soulkeep.printable import printable

ATTEMPTS = 3
REPLY_TOKENS = 400
_LIKE_ENOUGH = 0.5  # a good draft this much like the person ends the search
_FEWEST_EXAMPLES = 3
_WHOLE_SENTENCES = re.compile(r"(?s).*(?:[.!?…][\"”’)]*(?=\s|$)|[。！？][”」）]*)")


@dataclass
class Drafted:
    text: str = ""  # empty if no draft passed
    used: list[Recollection] = field(default_factory=list)
    stopped: list[Problem] = field(default_factory=list)
    failure: ModelError | None = None  # why the model gave no draft at all


def tidied(draft: str, persona: Persona) -> str:
    """Without control characters, or the speaker's label that models like to put first."""
    names = "|".join(re.escape(part) for alias in persona.aliases for part in (alias, *alias.split()))
    return re.sub(rf"\A(?:{names or '(?!)'})\s*[:：]\s*", "", printable(draft).strip())


def explained(problems: list[Problem], language: str) -> list[str]:
    return [words.say(language, f"persona.problems.{p.kind}", found=p.found[:80]) for p in problems]


def draft_with(model: Model, context: TurnContext, prompt: list[ChatMessage]) -> Drafted:
    persona, stopped = context.persona, list[Problem]()
    good: dict[str, list[Recollection]] = {}
    passes, messages, failures = 0, prompt, list[ModelError]()
    refused: list[tuple[str, Verdict]] = []
    for attempt in range(ATTEMPTS):
        try:
            draft = tidied(_whole_reply(model, messages, 0.7 + attempt / 10), persona)
        except ModelError as error:
            if good:
                break
            if error.key not in ("model.empty_reply", "model.cut_off"):
                raise
            failures.append(error)
            draft = ""
        verdict = context.checker.check(draft)
        if verdict.passed:
            good[draft], passes = verdict.used, passes + 1
            alike = len(persona.examples) < _FEWEST_EXAMPLES or persona.voice.score(draft) >= _LIKE_ENOUGH
            if passes > 1 + context.anchored or (alike and _has_its_voices(draft, persona)):
                break
        else:
            stopped += verdict.problems
            refused.append((draft, verdict))
            reasons = "; ".join(explained(verdict.problems[:3], context.language))
            note = words.say(context.language, "persona_lines.prompt.retry", problems=reasons)
            messages = [{"role": "system", "content": f"{prompt[0]['content']}\n{note}"}, *prompt[1:]]
    if not good:
        for text, verdict in filter(None, (context.checker.mended(*pair) for pair in refused)):
            return Drafted(text, verdict.used, stopped)
        return Drafted(stopped=stopped, failure=failures[-1] if len(failures) == ATTEMPTS else None)
    longest = persona.longest_reply or float("inf")

    def merit(text: str) -> tuple[bool, bool, float]:
        likeness = persona.voice.score(text) if len(good) > 1 else 0
        return len(text) <= longest, _has_its_voices(text, persona), likeness

    best = max(good, key=merit)
    return Drafted(best, good[best], stopped)


def _whole_reply(model: Model, messages: list[ChatMessage], temperature: float) -> str:
    """One that was cut off ends at its last whole sentence."""
    try:
        return model.complete(messages, max_tokens=REPLY_TOKENS, temperature=temperature)
    except CutOff as error:
        if whole := _WHOLE_SENTENCES.match(error.partial):
            return whole[0]
        raise


def _has_its_voices(draft: str, persona: Persona) -> bool:
    return persona.kind != "team" or len(speakers_in(draft, persona)) > 1
