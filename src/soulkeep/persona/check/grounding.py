"""Whether a draft's names, numbers and events come from somewhere.

A draft is read clause by clause. A clause that narrates the past, or states a fact about the speaker, must be
borne out by one source (with that of the clause before), so that two true memories cannot make a false one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from soulkeep import words
from soulkeep.language.segment import has_chinese, sentences
from soulkeep.persona.check.knowledge import Knowledge, Source
from soulkeep.persona.check.numbers import Number, numbers_in
from soulkeep.persona.check.roles import reversed_in
from soulkeep.persona.check.terms import Term, is_imperative, is_intangible, is_past_verb, names_in
from soulkeep.persona.cues import QUOTED, cue, has, plain
from soulkeep.persona.profile import Persona, Recollection

ACTION = re.compile(r"\[[^\]]*\]|【[^】]*】|\*[^*\n]+\*|[(（][^)）\d]*[)）]")
_WELL_FOUNDED = 4  # matched words, from which one loose word is taken for paraphrase


@dataclass(frozen=True)
class Problem:
    kind: str
    found: str  # the words at fault


@dataclass(frozen=True)
class Clause:
    text: str
    narrates: bool
    hedged: bool  # asks about it, or puts it in the user's mouth
    own: bool  # the speaker takes part in it
    is_past: bool


@dataclass
class Grounds:
    problems: list[Problem] = field(default_factory=list)
    used: list[Recollection] = field(default_factory=list)


def ground(
    draft: str,
    knowledge: Knowledge,
    *,
    unproven: bool = False,
    topic: Sequence[Source] = (),
    asked: bool = False,
) -> Grounds:
    """`unproven`: the user has just told of a shared past that no memory bears out.

    `topic` holds the memories that they asked about, which is what "it" and "he" then mean.
    `asked`: they asked about the persona's life, so even a few words with no verb tell of it.
    """
    grounds = Grounds()
    for sentence in sentences(draft):
        unknown = [name for name in names_in(sentence) if not knowledge.knows_name(name)]
        grounds.problems += [Problem("invented", name) for name in unknown]
    earlier: list[Source] = []
    borne_out: list[Term] = []
    offered: list[Term] = []
    for clause in clauses(
        in_first_person(draft, knowledge.persona), pet=knowledge.persona.kind == "pet", unproven=unproven
    ):
        terms = knowledge.telling_terms(cue("check.simile").sub(" ", clause.text))
        if _describes_topic(clause, terms, topic):
            clause = replace(clause, narrates=True)
        sources = _sources(clause, terms, knowledge, earlier)
        if topic and _only_leans(clause, terms, sources):
            sources = [*topic, *earlier, *(source for source in sources if source.standing != "record")]
        found = [term for term in terms if any(source.implies(term) for source in sources)]
        missing = [term for term in terms if term not in found]
        borne_out += found
        is_answer = asked and _answers(clause)
        if is_answer:
            offered += [term for term in missing if _is_new_thing(term, knowledge)]
        about = clause.narrates or sum(any(s.has(t) for s in sources[:1]) for t in terms) >= 2
        numbers = numbers_in(clause.text)
        wrong = [n.text for n in numbers if _is_invented(n, clause, about, sources, knowledge)]
        if is_answer and topic and not wrong:
            # "How long did it take?" "Thirty hours."
            known = set[float]().union(*(source.numbers for source in (*topic, *sources)))
            wrong = [number.text for number in numbers if number.value > 2 and number.value not in known]
        if clause.narrates:
            wrong += _unfounded(clause, found, missing, knowledge, unproven)
        subject = sources[:1] if found and (about or not missing) else topic if clause.narrates else ()
        if len(subject) == 1 and not clause.hedged:
            wrong += _reversed(clause, subject[0], knowledge)
        if wrong:
            told = unproven or any(
                s.standing == "told" and s.has(t) for s in knowledge.sources for t in missing
            )
            grounds.problems.append(Problem("told" if told else "invented", ", ".join(wrong)))
        if about and found:
            earlier = [source for source in sources if any(map(source.has, terms))][:2] or earlier
            grounds.used += [source.recollection for source in earlier[:1] if source.recollection.id]
    # One new thing beside true ones is a figure of speech. Two, or one alone, are the answer.
    if len(offered) > bool(borne_out) or any(term.weight == 3 for term in offered):
        grounds.problems.append(Problem("invented", ", ".join(term.word for term in offered)))
    return grounds


def _is_new_thing(term: Term, knowledge: Knowledge) -> bool:
    echoed = any(source.has(term) for source in knowledge.sources if source.standing != "record")
    return term.weight > 1 and not is_intangible(term) and not echoed


def _answers(clause: Clause) -> bool:
    return not (
        clause.narrates
        or clause.hedged
        or any(has(f"check.{name}", clause.text) for name in ("present", "wishes", "no_answer"))
    )


def is_on_record(text: str, knowledge: Knowledge) -> bool:
    """Whether the persona's own memories bear out what the user says the two of them did."""
    terms = knowledge.telling_terms(text)
    # "Remember my cat?" asks only for what they said before.
    standings = (
        ("record",)
        if has("cues.involves_you", cue("cues.framing").sub("", plain(text)))
        else ("record", "said")
    )
    records = [source for source in knowledge.sources if source.standing in standings]
    if not terms:
        return False
    best = max(records, key=lambda source: _overlap(source, terms), default=None)
    if best is None or not all(
        any(s.has_name(n) for s in (*records, knowledge.called)) for n in names_in(text)
    ):
        return False
    found = sum(term.weight for term in terms if best.implies(term))
    # "You gave me such a fright when you went missing" adds a feeling, and no thing, to "Going missing".
    title = Source(Recollection("", best.recollection.title))
    named = any(map(title.has, terms)) and all(best.implies(term) for term in terms if term.weight > 1)
    return 2 * found > sum(term.weight for term in terms) or (named and 2 * found >= len(terms))


def in_first_person(text: str, persona: Persona) -> str:
    """Chinese elders and pets speak of themselves by name."""
    me = words.say("zh", "persona_lines.i")
    for name in (persona.calls_itself, persona.name, persona.relation):
        if has_chinese(name) and len(name) > 1:
            text = text.replace(name, me)
    return text


def clauses(text: str, *, pet: bool = False, unproven: bool = False) -> Iterator[Clause]:
    if pet:  # what an animal does in brackets happens now, unless it is said to be remembered
        text = ACTION.sub(
            lambda action: f"{action[0][1:-1]}\n" if has("check.recalls", action[0]) else "\n", text
        )
    recalling = False
    for sentence in sentences(QUOTED.sub(lambda quoted: f" {quoted[quoted.lastindex or 0]} ", text)):
        whole = plain(sentence)
        asks = bool(cue("check.question").search(whole)) and not cue("check.leading").search(whole)
        hedged, own = asks, False
        # Chinese has no tense, so a recollection runs on until something brings it back to the present.
        recalling = recalling and has_chinese(whole) and not asks
        for part in filter(None, map(str.strip, cue("check.clause_break").split(whole))):
            if cue("check.hedge").search(part):
                hedged = True
            elif cue("check.turnabout").search(part):
                hedged = asks
            if cue("check.recalls").search(part):
                recalling = True
            elif cue("check.present").search(part):
                recalling = False
            past = _is_past(part) or (unproven and has("check.completed", part))
            own = bool(cue("check.takes_part").search(part)) or (
                own and not cue("check.other_subject").match(part)
            )
            narrates = recalling or past or bool(cue("check.self_fact").search(part))
            if (asks or has("check.wishes", part) or (not own and is_imperative(part))) and not cue(
                "check.presupposes"
            ).search(part):
                narrates = False
            yield Clause(part, narrates, hedged, own, narrates and (recalling or past))
            recalling = recalling or (past and not asks and not has_chinese(part) and own)


def _is_past(clause: str) -> bool:
    clause = cue("check.not_past").sub(" ", clause)
    return any(map(is_past_verb, re.findall("[a-z]+", clause))) or bool(cue("check.past").search(clause))


def _describes_topic(clause: Clause, terms: list[Term], topic: Sequence[Source]) -> bool:
    """Chinese marks no tense: a statement about the things in a memory tells that memory."""
    if not has_chinese(clause.text) or clause.hedged or has("check.present", clause.text):
        return False
    return any(sum(term.weight for term in terms if source.has(term)) > 2 for source in topic)


def _only_leans(clause: Clause, terms: list[Term], sources: list[Source]) -> bool:
    """ "It was a red one" is about the thing in hand, whatever else in the record is red."""
    alone = not sources or sum(map(sources[0].has, terms)) <= 1
    return alone and clause.narrates and len(terms) <= 1 and has("check.leans_on_topic", clause.text)


def _reversed(clause: Clause, source: Source, knowledge: Knowledge) -> list[str]:
    memory = source.recollection
    is_memory = memory.id and memory.standing == "record" and not knowledge.persona.is_clone
    if not is_memory or has("check.question", clause.text) or has("check.wishes", clause.text):
        return []
    return [clause.text] if reversed_in(clause.text, memory, knowledge.persona) else []


def _overlap(source: Source, terms: list[Term]) -> int:
    return sum(term.weight for term in terms if source.has(term))


def _sources(clause: Clause, terms: list[Term], knowledge: Knowledge, earlier: list[Source]) -> list[Source]:
    """The source that fits the clause best, then others that it may draw on."""
    values = {number.value for number in numbers_in(clause.text)}

    def fit(source: Source) -> float:
        overlap = _overlap(source, terms)
        numbers = len(values & source.numbers) if values and (overlap or not terms) else 0
        return (
            overlap
            + numbers
            + (overlap > 0) * (0.5 * (source in earlier) + 0.2 * bool(source.recollection.id))
        )

    def ranked(*standings: str) -> list[Source]:
        fits = [(fit(source), source) for source in knowledge.sources if source.standing in standings]
        return [source for score, source in sorted(fits, key=lambda pair: -pair[0]) if score]

    records = ranked("record")
    # What the user did is not something that the persona did, or did with them.
    heard = ranked("said", "told") if clause.hedged else [] if clause.own else ranked("said")
    chosen = sorted([*records[:1], *heard[:2]], key=lambda source: -fit(source))
    rest = [term for term in terms if not any(source.has(term) for source in chosen)]
    chosen += [source for source in records[1:] if sum(map(source.has, rest)) >= 2][:1]
    chosen += [source for source in records if source.recollection.level == "correction"]
    return chosen + [
        source for source in earlier if source.standing == "record" or not clause.own or clause.hedged
    ]


def _unfounded(
    clause: Clause, found: list[Term], missing: list[Term], knowledge: Knowledge, unproven: bool
) -> list[str]:
    things = [term for term in missing if term.weight > 1]
    names = [term for term in missing if term.word in knowledge.proper_names]
    marked = bool(cue("check.recalls").search(clause.text))
    if names or any(term.weight == 3 for term in missing):
        unfounded = bool(found) or clause.own or marked or unproven or not has("check.of_today", clause.text)
    elif things:
        unfounded = len(things) > 1 or len(found) < (_WELL_FOUNDED - 1 if clause.own or marked else 2)
        unfounded &= bool(found) or clause.own or marked or not has("check.of_today", clause.text)
        # "The dog suffered for my art" is a remark on the memory, and adds nothing to it.
        unfounded &= marked or not (
            found and len(missing) == 1 and is_intangible(things[0]) and max(t.weight for t in found) > 1
        )
    else:
        together = marked or has("check.together", clause.text)
        unfounded = bool(missing) and len(missing) + together > len(found) and (clause.own or marked)
        unfounded &= not clause.hedged
        unfounded |= len(missing) > len(found) + 1 and not has("check.of_today", clause.text)
    if unfounded:
        return [term.word for term in things or missing]
    vague = (unproven and not found) or (len(found) < 2 and has("check.shared_event", clause.text))
    if vague and not clause.hedged and not has("check.apart_from_story", clause.text):
        return [clause.text]
    return []


def _is_invented(
    number: Number, clause: Clause, about: bool, sources: list[Source], knowledge: Knowledge
) -> bool:
    if number.value <= 1 or any(number.value in source.numbers for source in sources):
        return False
    if about:
        loose = number.value == 2 and not cue("check.measure").match(number.after)
        return not loose and (clause.narrates or any(source.numbers for source in sources[:1]))
    heard = any(number.value in source.numbers for source in knowledge.sources if source.standing != "record")
    if heard or cue("check.emergency_number").fullmatch(number.text):
        return False
    if cue("check.age").search(f"{number.before}#{number.after}"):
        return not any(number.value in source.numbers for source in knowledge.sources)
    advice = number.value <= 3 or (
        number.value <= 60 and cue("check.everyday_count").search(f"{number.before}#{number.after}")
    )
    return not advice and not any(number.value in source.numbers for source in knowledge.sources)
