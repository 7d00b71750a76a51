"""The memories that answer a message well enough to be given as the reply, with no model to judge them."""

from collections.abc import Iterator
from dataclasses import replace

from soulkeep.nlp.segment import has_chinese, sentences
from soulkeep.persona.check.terms import keys_in
from soulkeep.persona.cues import has, is_question, plain
from soulkeep.persona.memory.answer_check import (
    closeness,
    coverage,
    has_the_kind_of_answer,
    tells_of_something,
)
from soulkeep.persona.memory.chat import CHAT
from soulkeep.persona.memory.retrieval import about_whom, subject_of
from soulkeep.persona.profile import Recollection
from soulkeep.persona.talk.turn_context import TurnContext

_ANSWERS, _RECALLS = 0.75, 0.5  # coverage: of a question, and of "do you remember…"
# A message also has to mean something like the question: the cosine that its words need beside them,
# and the cosine from which fewer of them will do.
_NEAR, _CLOSE, _FEWER_WORDS = 0.33, 0.54, 0.6
_FIRST_HIT = 0.08  # added for recall's own best
_WEIGHED = 3  # messages
_SHORT = 160  # bytes of a message that are quoted whole


def asks(said: str) -> bool:
    cues = ("asks_about", "goes_on", "any_story", "bare_follow_up")
    return is_question(said) or any(has(f"cues.{name}", said) for name in cues)


def answers_to(context: TurnContext) -> list[Recollection]:
    """The best first. A remark calls a memory up only by naming it, and only once."""
    said = context.said
    found = context.recalled[: len(context.recalled) - context.pinned]
    found = [item for item in found if plain(item.text) != plain(said)]
    told = {item for turn in context.sitting for item in turn.evidence}
    if has("cues.any_story", said) and all(item.asked_for for item in found):
        return [item for item in found if item.id not in told]
    if context.thread:
        return [item for item in _following(context, found) if item.id not in told]
    if context.checker.unproven and not has("cues.wh_word", said):
        found = [item for item in found if item.standing == "told"]
    if asks(said) or has("cues.told", said):
        return _answering(context, found)
    return [item for item in found[:1] if item.id not in told and _is_named(context, item)]


def _answering(context: TurnContext, found: list[Recollection]) -> list[Recollection]:
    said = " ".join(part for part in sentences(context.said) if asks(part)) or context.said
    question, whom = subject_of(context.persona, said), about_whom(said)
    least = _RECALLS if has("cues.told", said) and not has("cues.wh_word", said) else _ANSWERS
    fits: dict[Recollection, float] = {}
    messages: dict[Recollection, float] = {}
    for item in _with_replies(found):
        if item.asked_for:
            fits[_quotable(item, question)] = 2
        elif _may_tell_of(item, whom):
            item = _quotable(item, question)
            fit = coverage(question, _with_its_question(item))
            if not (_states(item) and _is_of_the_kind(said, item)) or _is_of_the_other(item, whom):
                continue
            if item.source == CHAT and fit >= min(least, _FEWER_WORDS):
                messages.setdefault(item, round(fit, 1))
            elif fit >= least:
                fits.setdefault(item, round(fit, 1))
    best = sorted(messages, key=lambda item: -messages[item])[:_WEIGHED]
    first = next((item.id for item in found if item.source == CHAT), "")
    for item, cosine in zip(
        best, closeness(said, list(map(_with_its_question, best))) if best else (), strict=True
    ):
        cosine += _FIRST_HIT * (item.id == first)
        if cosine >= (_NEAR if messages[item] >= least and not has("cues.asks_opinion", said) else _CLOSE):
            fits.setdefault(item, messages[item] + cosine - _CLOSE)
    own_first = not has("cues.asks_about_self", said)
    return sorted(fits, key=lambda item: (-fits[item], own_first and item.standing != "record"))


def _following(context: TurnContext, found: list[Recollection]) -> Iterator[Recollection]:
    """What was said next about the thing in hand, if it is what the follow-up asks."""
    said, told = context.said, {item for turn in context.thread for item in turn.evidence}
    in_hand = [item for item in found if item.id in told]
    opening = subject_of(context.persona, context.thread[0].said)
    near = [turn for item in in_hand for turn in _turns_after(item)]
    on_subject = [
        item
        for item in _with_replies(found)
        if _may_tell_of(item, about_whom(context.thread[0].said))
        and coverage(opening, item.whole) >= _ANSWERS
    ]
    for item in (_quotable(item, said) for item in (*near, *on_subject)):
        text = _with_its_question(item)
        is_specific = tells_of_something(said) and not has("cues.bare_follow_up", said)
        fits = coverage(said, text) >= _ANSWERS if is_specific else has("cues.wants_any", said)
        if fits and _states(item) and _is_of_the_kind(said, item):
            yield item


def _turns_after(item: Recollection) -> Iterator[Recollection]:
    """The same person's next words. They may answer a question that came between."""
    for earlier, turn in zip((item, *item.after), item.after, strict=False):
        if (turn.standing, turn.speaker) == (item.standing, item.speaker):
            yield replace(turn, before=(earlier,))


def _with_replies(found: list[Recollection]) -> Iterator[Recollection]:
    """Where the very question was once asked, its answer is the next message."""
    for item in found:
        yield item
        yield from (
            replace(turn, before=(item,)) for turn in item.after[:1] if turn.standing != item.standing
        )


def _may_tell_of(item: Recollection, whom: str) -> bool:
    if item.source != CHAT:
        return whom != "persona" or item.standing != "said"
    return not whom or (not item.speaker and (item.standing == "record") == (whom == "persona"))


def _is_of_the_other(item: Recollection, whom: str) -> bool:
    """ "I bet your kids are proud" is no answer to "Did you have kids?" """
    text = _words(item)
    is_addressed = has("cues.of_you", text) and not has("check.takes_part", text) and not has_chinese(text)
    return bool(whom) and item.source == CHAT and is_addressed and not item.before


def _words(item: Recollection) -> str:
    return item.text or item.quote


def _states(item: Recollection) -> bool:
    return not all(map(is_question, sentences(_words(item))))


def _is_of_the_kind(said: str, item: Recollection) -> bool:
    # A record's date is no answer to "how many?"
    return has_the_kind_of_answer(
        said, _with_its_question(replace(item, when=item.when.lstrip("0123456789-")))
    )


def _with_its_question(item: Recollection) -> str:
    return " ".join([*map(_words, item.before), item.whole if item.source != CHAT else _words(item)])


def _quotable(item: Recollection, question: str) -> Recollection:
    """Of a message, the statements that bear on the question. `before` keeps a question that it needs."""
    if item.source != CHAT:
        return item
    parts = [part for part in sentences(_words(item)) if not is_question(part)] or [_words(item)]
    asked = [
        replace(turn, text=last, quote="")
        for turn in item.before[-1:]
        if turn.standing != item.standing and is_question(last := sentences(_words(turn))[-1])
    ]
    best = max(range(len(parts)), key=lambda place: coverage(question, parts[place]))
    if asked and (
        not tells_of_something(question)
        or coverage(question, asked[0].text) > coverage(question, parts[best])
    ):
        best = 0
    else:
        asked = []
    if len(" ".join(parts).encode()) > _SHORT:
        start = best - (best > 0 and has("cues.leans_back", parts[best]))
        parts = parts[start : best + 2]
    text = " ".join(parts)
    return replace(item, text=item.text and text, quote=item.quote and text, before=tuple(asked))


def _is_named(context: TurnContext, item: Recollection) -> bool:
    if item.standing != "record" or not item.text or item.speaker or context.persona.is_clone:
        return False
    subject = subject_of(context.persona, context.said)
    return set() < keys_in(item.title) <= keys_in(context.said) or (
        (context.mode == "memory" or len(keys_in(subject)) > 1) and coverage(subject, item.whole) >= _RECALLS
    )
