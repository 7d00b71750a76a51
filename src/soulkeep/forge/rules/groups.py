"""What the person keeps asking for, in groups that each make one rule."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from soulkeep.forge import history, wording
from soulkeep.forge.classifier import stances, terms
from soulkeep.forge.classifier.subjects import ORDERS, SUBJECT_OF, TRAITS
from soulkeep.forge.insights.gaps import Behaviour
from soulkeep.forge.rules import phrasing
from soulkeep.forge.rules.remarks import OBJECTIONS, Remark, forms_of, pattern, remarks_in
from soulkeep.forge.rules.similarity import Similarity
from soulkeep.home import Home
from soulkeep.nlp.segment import estimated_tokens, folded
from soulkeep.nlp.usage import frequency
from soulkeep.store.observations import Said
from soulkeep.store.rules import Rule

_PLAIN, _FAIRLY_PLAIN = 0.55, 0.35
_LEAST_SUPPORT = 0.85  # the chances of a group's best remark in each message, summed
_ECHOES = 3  # conversations that must take up a lone objection, by asking or objecting
_STEPS_ASKED = 4  # conversations in which a step is asked for, without any objection, before it is a rule
_NAMED_SCORE = 0.8
_RARE = 1e-5
_FEW_WORDS = 2  # a request about manner names little else; one that does is about a piece of work


@dataclass(frozen=True)
class Group:
    text: str
    said: list[Said]
    score: float
    subject: dict[str, int]  # the words that its wordings share, each with its side
    stance: str | None = None
    rule: Rule | None = None  # the one that it repeats


def groups_in(home: Home, known: list[Rule], window: int) -> list[Group]:
    """The best supported first. `known` are rules that stand whatever the history says."""
    recent = history.uncanned(history.recent(home, window, scripted=True))
    named = list(_named(home, recent))
    taken = {said.number for group in named for said in group.said if estimated_tokens(said.text) < 30}
    clauses = [remark for remark in remarks_in(recent) if remark.said.number not in taken]
    found = [*named, *_unnamed(clauses, [rule for rule in known if not rule.stance])]
    return sorted(found, key=lambda group: -group.score)


def _named(home: Home, recent: list[Said]) -> Iterator[Group]:
    """Requests about manner, whose wordings share no word: "metric, please" and "I can't picture feet"."""
    behaviour = Behaviour(home, recent)
    for stance in sorted(ORDERS):
        if shown := behaviour.said(stance):
            openings = [said.text[:300] for said in shown.messages]
            objecting = sum(
                bool(forms_of(text) & OBJECTIONS or stances.find(text, is_line=False)) for text in openings
            )
            general = sum(map(_is_general, openings))
            if general >= 2 if SUBJECT_OF[stance] in TRAITS else 3 * objecting >= len(shown.messages):
                score = _NAMED_SCORE * len({said.conversation for said in shown.messages})
                yield Group(wording.rule(stance, home.language), shown.messages, score, {}, stance)


def _is_general(text: str) -> bool:
    return len(terms.subject_words(text)) <= _FEW_WORDS or bool(forms_of(text) & {"lasting", "repeat"})


def _as_group(alike: Similarity, core: list[int]) -> Group | None:
    """A group of likely remarks, if they make a rule, with the weaker ones that say the same."""
    remarks = [alike.remarks[at] for at in core]
    best: dict[object, float] = {}
    for remark in remarks:
        # The same words again are a habit of typing, unless they object.
        key = remark.said.number if remark.forms & OBJECTIONS - {"repeat"} else folded(remark.text)
        best[key] = max(best.get(key, 0), remark.chance)
    conversations = len({remark.said.conversation for remark in remarks})
    support = sum(best.values()) * min(1, conversations / len(best)) ** 0.5
    work = sum(bool(remark.work) for remark in remarks) / len(remarks)
    objecting = len({remark.said.number for remark in remarks if remark.forms & OBJECTIONS})
    members = alike.with_echoes(core)
    spread = len({alike.remarks[at].said.conversation for at in members})

    is_declared = any(map(_declares, remarks))
    is_repeated = objecting >= 2 and support >= _LEAST_SUPPORT and (work > 0.5 or spread > 2 or len(best) > 2)
    top = max(remarks, key=lambda remark: remark.chance)
    is_clear = top.chance >= _PLAIN or (
        top.chance >= _FAIRLY_PLAIN and any(phrasing.instruction(remark.text) for remark in remarks)
    )
    asked_in = {
        alike.remarks[at].said.conversation for at in members if at in core or alike.remarks[at].forms
    }
    is_echoed = is_clear and (objecting or top.work) and len(asked_in) >= _ECHOES
    is_a_habit = len(best) == 1 and not any(remark.forms & OBJECTIONS - {"repeat"} for remark in remarks)
    if is_a_habit or (objecting < len(remarks) / 4 and work <= 0.5):
        is_repeated = is_echoed = False
    is_a_step = min(conversations, len(best)) >= _STEPS_ASKED and work > 0.5
    subject = alike.subject(members)
    if not (is_declared or ((subject or alike.are_kin(members)) and (is_repeated or is_echoed or is_a_step))):
        return None
    # With no instruction among them, one is quoted, but only if objections keep coming.
    may_quote = is_declared or (is_repeated and (work > 0.5 or objecting >= _ECHOES))
    wordings = [at for at in members if may_quote or phrasing.instruction(alike.remarks[at].text)]
    if not wordings:
        return None
    clearest = max(wordings, key=lambda at: alike.clarity(at, core, subject))
    score = (support + 0.15 * min(10, spread)) * (0.6 + work) + is_declared
    return Group(
        phrasing.worded(alike.remarks[clearest].text), alike.messages(members), round(score, 2), subject
    )


def _unnamed(clauses: list[Remark], known: list[Rule]) -> Iterator[Group]:
    alike = Similarity(clauses, known)
    for rule, members in alike.repeats():
        yield Group(rule.text, alike.messages(members), rule.score, {}, rule=rule)
    found: list[Group] = []
    for core in alike.cores():
        if group := _as_group(alike, core):
            alike.take(core)
            word = alike.main_word(group.subject)
            twin = next((at for at, other in enumerate(found) if _says_the_same(other, group, word)), None)
            if twin is None:
                found.append(group)
            else:
                found[twin] = replace(
                    found[twin], said=history.in_time_order([*found[twin].said, *group.said])
                )
    yield from found


def _says_the_same(first: Group, second: Group, word: str) -> bool:
    """A rare word names one subject: "no more npm" is "use pnpm, not npm" again."""
    sides = [terms.leanings(group.text).get(word) for group in (first, second)]
    return frequency(word) < _RARE and sides[0] is not None and sides[0] == sides[1]


def _declares(remark: Remark) -> bool:
    """Once is enough for "from now on", and for an objection typed while refusing a tool."""
    is_instruction = phrasing.instruction(remark.text) is not None
    if pattern("declaring", terms.language_of_cues(remark.text)).search(folded(remark.text)):
        return "question" not in remark.forms and (bool(remark.work) or is_instruction)
    is_typed_at_a_refusal = remark.said.follows == "refusal" and remark.forms & {"against", "contrast"}
    is_absolute = "lasting" in remark.forms and is_instruction
    return bool(remark.work and (is_typed_at_a_refusal or is_absolute) and remark.chance >= _PLAIN)
