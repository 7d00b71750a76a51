"""An answer to someone else's message, drafted in the owner's style. It is never sent, and never stored."""

from dataclasses import dataclass, replace

from soulkeep import words
from soulkeep.home import Home
from soulkeep.llm.setup import configured_model
from soulkeep.persona.clone import load_clone
from soulkeep.persona.memory.answer_check import coverage
from soulkeep.persona.profile import Recollection
from soulkeep.persona.talk import drafting
from soulkeep.persona.talk.turn import prompt_for
from soulkeep.persona.talk.turn_context import read_turn_context
from soulkeep.recall.messages import Filters, search_messages

_PRECEDENTS = 3
_APT = 0.75  # how much of the message an earlier one must hold


@dataclass(frozen=True)
class Draft:
    draft: str | None  # None when nothing could be written without inventing
    generator: str  # model or records
    evidence: list[str]
    precedents: list[Recollection]  # how the owner answered such a message before
    stopped: list[str]


def draft_reply(home: Home, text: str) -> Draft:
    context = read_turn_context(home, load_clone(home), text, alone=True)
    precedents = _precedents(home, context.said)
    stopped: list[str] = []
    if model := configured_model(home):
        exchanges = [(item.before[0].text, item.quote) for item in precedents]
        context = replace(context, exchanges=exchanges, festivals=[])
        task = words.say(context.language, "persona_lines.prompt.reply_task")
        # The owner does have a body, and may well say "on my way".
        context.checker.allowed = ("presence",)
        drafted = drafting.draft_with(model, context, prompt_for(home, context, task))
        stopped = list(dict.fromkeys(problem.kind for problem in drafted.stopped))
        if drafted.text:
            return Draft(drafted.text, "model", [item.id for item in drafted.used], precedents, stopped)
        if drafted.failure:
            home.warn(drafted.failure.text(home.language))
    best = precedents[:1]
    return Draft(best[0].quote if best else None, "records", [item.id for item in best], precedents, stopped)


def _precedents(home: Home, text: str) -> list[Recollection]:
    hits = search_messages(home, text, 10, Filters(mine=False, hide_withheld=True), context=1)
    return [
        Recollection.quoting(
            answer, answer.own_text[:400], before=(Recollection(hit.message.id, hit.message.own_text),)
        )
        for hit in hits
        if hit.relevant and coverage(text, hit.message.own_text) >= _APT
        for answer in hit.after
        if answer.mine and answer.own_text
    ][:_PRECEDENTS]
