"""Whether the record bears out what a draft claims.

The verifier judges each claim against the passages nearest to it. It often doubts a true claim in new words,
so its doubt counts in proportion to what the claim adds: a new thing needs its yes, and mere rewording only
its lack of a no.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from soulkeep.nlp.segment import has_chinese, sentences
from soulkeep.nlp.verifier import Verdict, verify
from soulkeep.persona.check.claims import Claim, claims_in, in_first_person, unquoted
from soulkeep.persona.check.knowledge import Knowledge, Passage, nearest
from soulkeep.persona.check.roles import reversed_in
from soulkeep.persona.check.terms import Term, all_keys, key_of, names_in, numbers_in, terms_in
from soulkeep.persona.cues import cue, has, plain
from soulkeep.persona.memory.answer_check import is_in, tells_of_something
from soulkeep.persona.memory.chat import CHAT
from soulkeep.persona.profile import Recollection

_NEAREST, _MOST_PIECES = 6, 3
_SHORT_ENOUGH = 400  # bytes of a memory that are read whole; the verifier's time grows with them
# The verifier's chance of entailment that a claim needs: if it adds a thing, a deed, or neither.
_BORNE_OUT, _LIKELY, _NOT_RULED_OUT = 0.55, 0.25, 0.05
_DENIED = 0.4  # its chance of contradiction
_SHORTEST_VAGUE = 21  # bytes of a recollection that names nothing, and still tells of something


@dataclass(frozen=True)
class Problem:
    kind: str
    found: str  # the words at fault
    sentence: str = ""  # set if the rest of the draft may stand without it


@dataclass
class Grounds:
    problems: list[Problem] = field(default_factory=list)
    used: list[Recollection] = field(default_factory=list)
    borne_out: set[str] = field(default_factory=set)  # sentences


def ground(
    draft: str, knowledge: Knowledge, *, said: str = "", unproven: bool = False, asked: bool = False
) -> Grounds:
    """`unproven`: the user has just told of a shared past that no memory bears out.

    `asked`: they asked about a life, so even a few words with no verb tell of it.
    """
    grounds, persona = Grounds(), knowledge.persona
    for sentence in sentences(draft):
        if recorded := knowledge.says(sentence):
            grounds.used.append(recorded.of)
            continue
        unknown = [name for name in names_in(sentence) if not _is_known(name, knowledge)]
        grounds.problems += [Problem("invented", name, sentence) for name in unknown]
    doubted = {problem.sentence for problem in grounds.problems}
    as_written = {in_first_person(unquoted(part), persona).strip(): part for part in sentences(draft)}
    for claim in claims_in(draft, persona, unproven=unproven, asked=asked):
        sentence = as_written.get(claim.sentence.strip(), claim.sentence)
        if sentence in doubted or knowledge.says(sentence) or not _tells(claim, knowledge, unproven):
            continue
        finding = _judged(claim, knowledge, said)
        if not finding.stands and persona.search:
            knowledge.add(persona.search(claim.text))
            finding = _judged(claim, knowledge, said)
        if not finding.stands:
            doubted.add(sentence)
            grounds.problems.append(Problem("told" if unproven else "invented", claim.text, sentence))
        elif finding.passage:
            grounds.used.append(finding.passage.of)
            grounds.borne_out.add(sentence)
    grounds.used = [item for item in grounds.used if item.id]
    return grounds


def _is_known(name: str, knowledge: Knowledge) -> bool:
    if not knowledge.knows_name(name) and knowledge.persona.search:
        knowledge.add(knowledge.persona.search(name))
    return knowledge.knows_name(name)


def _terms(claim: Claim, knowledge: Knowledge) -> list[Term]:
    """What the two of them are called fits any memory."""
    called, text = all_keys(knowledge.called), claim.text
    plain_things = [Term(found[0], key_of(found[0]), 2) for found in cue("check.plain_things").finditer(text)]
    return [term for term in (*terms_in(text), *plain_things) if term.key not in called]


def _numbers(text: str) -> set[float]:
    return {value % 100 if 1900 < value < 2100 else value for value in numbers_in(text) if value > 1}


def _tells(claim: Claim, knowledge: Knowledge, unproven: bool) -> bool:
    """ "That was kind of you" is in the past, and tells of nothing."""
    if _terms(claim, knowledge) or _numbers(claim.text):
        return True
    recalls = has("check.recalls", claim.text) and len(claim.text.encode()) >= _SHORTEST_VAGUE
    is_vague_story = claim.kind == "event" and (unproven or recalls or has("check.shared_event", claim.text))
    return is_vague_story and not has("check.apart_from_story", claim.text)


class _Finding(NamedTuple):
    stands: bool
    passage: Passage | None = None  # if one bears it out


def _judged(claim: Claim, knowledge: Knowledge, said: str) -> _Finding:
    terms, numbers = _terms(claim, knowledge), _numbers(claim.text)
    near = _nearest(claim, terms, knowledge, said)
    if not near:
        return _Finding(False)
    best, pieced = near[0], _pieced(terms, near)
    if not terms and numbers and numbers <= _numbers(best.of.when[:4]):
        return _Finding(True)  # the year in which it was said
    # How things are may be gathered from all over the record. What happened must be told in one place.
    others = [p.whole for p in near] if claim.kind == "state" else [p.text for p in near[:_MOST_PIECES]]
    around = " ".join([pieced, best.whole, best.of.when, *others])
    new = [term for term in terms if not is_in(term.word, around)]
    is_vague_story = claim.kind == "event" and not (terms or numbers)
    adds_thing = is_vague_story or any(term.weight > 1 for term in new)
    adds = adds_thing or bool(new and claim.kind == "event")
    if numbers - _numbers(around) or _swaps_roles(claim, best.of, knowledge):
        return _Finding(False)
    # The verifier may say yes to anything beside a passage on another subject, or miss a changed detail.
    is_foreign = (adds_thing and len(new) == len(terms) > 1) or any(term.weight == 3 for term in new)
    if is_foreign and has_chinese(claim.text) == has_chinese(best.text):
        return _Finding(False)
    if [term.word for term in terms] == [claim.text.strip(".!")] and not new:
        return _Finding(True, best)  # a lone word is no sentence for the verifier
    verdicts: list[Verdict] = []
    for evidence in dict.fromkeys((best.text, pieced) if len(new) < len(terms) else (best.text,)):
        verdicts += verify([(evidence, claim.text)])
        entailed, _, contradicted = verdicts[-1]
        least = _BORNE_OUT if adds_thing else _LIKELY if adds else _NOT_RULED_OUT
        if entailed >= max(least, contradicted):
            return _Finding(True, best)
        if not adds and claim.kind == "state" and verdicts[0].contradicted < _DENIED:
            return _Finding(True)
    return _Finding(False)


def _nearest(claim: Claim, terms: Sequence[Term], knowledge: Knowledge, said: str) -> list[Passage]:
    """Those with most of the claim's words first. A story that the user told is only theirs to tell."""
    standings = ("record", "said", "told")[: 3 if claim.reported else 1 if claim.own else 2]
    passages = [p for p in knowledge.passages(standings) if _is_of_the_same_person(claim, p)]
    is_fragment = len(terms) < 2 and tells_of_something(said)
    if is_fragment and has("check.leans_on_topic", claim.text) and claim.text == plain(claim.sentence):
        near = nearest(said, passages, _MOST_PIECES)  # "It was a red one" is about the thing in hand
    else:
        query = f"{claim.text} {said}" if is_fragment and not claim.own else claim.text
        near = nearest(query, passages, _NEAREST)
    numbers = _numbers(claim.text)

    def held(passage: Passage) -> int:
        return _weight(terms, passage.text) + 3 * len(numbers & _numbers(passage.text))

    return sorted(near, key=held, reverse=True)


def _is_of_the_same_person(claim: Claim, passage: Passage) -> bool:
    """The verifier takes "I won" for "you won"."""
    of_you, of_me = has("cues.of_you", claim.text), has("cues.of_me", claim.text)
    if passage.of.source != CHAT or passage.of.speaker or of_you == of_me:
        return True
    if passage.of.standing == "record":
        return of_me or has("cues.of_you", passage.whole) or not has("cues.of_me", passage.text)
    return of_you or has("cues.of_me", passage.text)


def _weight(terms: Sequence[Term], text: str) -> int:
    return sum(term.weight for term in terms if is_in(term.word, text))


def _pieced(terms: Sequence[Term], near: Sequence[Passage]) -> str:
    """People spread a fact over sentences: the best passage, and those of its day with the other words.

    Given sentences from far apart, the verifier would join them into something that nobody said.
    """
    best = near[0]
    same_day = [passage.text for passage in near[1:] if passage.of.when == best.of.when != ""]
    taken, others = [best.text], [*sentences(best.whole), *same_day]
    while len(taken) < _MOST_PIECES:
        missing = [term for term in terms if not is_in(term.word, " ".join(taken))]
        gains = [_weight(missing, text) for text in others]
        if not any(gains):
            break
        taken.append(others[gains.index(max(gains))])
    return " ".join(taken) if taken[1:] or len(best.whole.encode()) > _SHORT_ENOUGH else best.whole


def _swaps_roles(claim: Claim, memory: Recollection, knowledge: Knowledge) -> bool:
    """The verifier takes "you taught me" for "I taught you"."""
    is_memory = memory.id and memory.standing == "record" and not knowledge.persona.is_clone
    return bool(is_memory and not claim.reported and reversed_in(claim.text, memory, knowledge.persona))
