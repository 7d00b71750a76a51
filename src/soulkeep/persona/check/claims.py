"""The clauses of a draft, and which of them claim something about the past or about people."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from soulkeep import words
from soulkeep.nlp.segment import has_chinese, sentences
from soulkeep.persona.check.terms import is_imperative, is_past_verb
from soulkeep.persona.cues import QUOTED, cue, has, plain
from soulkeep.persona.profile import Persona

ACTION = re.compile(r"\[[^\]]*\]|【[^】]*】|\*[^*\n]+\*|[(（][^)）\d]*[)）]")


@dataclass(frozen=True)
class Clause:
    text: str
    sentence: str
    narrates: bool
    hedged: bool  # asks about it, guesses, or puts it in the user's mouth
    own: bool  # the speaker takes part in it
    is_past: bool


@dataclass(frozen=True)
class Claim:
    text: str  # as it is put to the verifier
    sentence: str  # of the draft
    kind: Literal["event", "state"]
    own: bool
    reported: bool  # "you told me…", which the user's word alone bears out


def claims_in(
    draft: str, persona: Persona, *, unproven: bool = False, asked: bool = False
) -> Iterator[Claim]:
    """Questions, wishes, advice, guesses and sympathy claim nothing.

    `asked`: the user asked about a life, so even a few words with no verb tell of it.
    """
    reported_in = subject = ""
    for clause in clauses(in_first_person(draft, persona), pet=persona.kind == "pet", unproven=unproven):
        if has("check.reports", clause.text):
            reported_in = clause.sentence
        reported = reported_in == clause.sentence and clause.hedged | has("check.reports", clause.text)
        text = cue("check.lead_in").sub("", cue("check.reports").sub("", clause.text))
        text = cue("check.simile").sub("", text).strip(" ,")
        if opening := re.match("(?:i|we) ", text):
            subject = opening[0]
        elif clause.own and is_past_verb(text.partition(" ")[0]):
            text = subject + text  # "We went, and got lost"
        if has("check.guesses", text) or (has("check.question", text) and not clause.narrates):
            continue
        if clause.hedged and not reported and not has("check.presupposes", clause.text):
            continue
        if clause.is_past and (has_chinese(text) or _is_past(text) or has("check.recalls", clause.text)):
            yield Claim(text, clause.sentence, "event", clause.own, reported)
        elif clause.narrates or reported or _states(text, asked):
            yield Claim(text, clause.sentence, "state", clause.own, reported)


def _states(text: str, asked: bool) -> bool:
    if has("check.wishes", text) or has("check.no_answer", text) or is_imperative(text):
        return False
    return has("check.of_someone", text) or (asked and not has("check.present", text))


def in_first_person(text: str, persona: Persona) -> str:
    """Chinese elders and pets speak of themselves by name."""
    me = words.say("zh", "persona_lines.i")
    for name in (persona.calls_itself, persona.name, persona.relation):
        if has_chinese(name) and len(name) > 1:
            text = text.replace(name, me)
    return text


def unquoted(text: str) -> str:
    return QUOTED.sub(lambda quoted: f" {quoted[quoted.lastindex or 0]} ", text)


def clauses(text: str, *, pet: bool = False, unproven: bool = False) -> Iterator[Clause]:
    if pet:  # what an animal does in brackets happens now, unless it is said to be remembered
        text = ACTION.sub(
            lambda action: f"{action[0][1:-1]}\n" if has("check.recalls", action[0]) else "\n", text
        )
    recalling = False
    for sentence in sentences(unquoted(text)):
        whole = plain(sentence)
        is_question = bool(cue("check.question").search(whole)) and not cue("check.leading").search(whole)
        asks = hedged = own = False
        # Chinese has no tense, so a recollection runs on until something brings it back to the present.
        recalling = recalling and has_chinese(whole) and not is_question
        parts = list(filter(None, map(str.strip, cue("check.clause_break").split(whole))))
        for part in parts:
            # In "Your kids loved that dog, how are they?" only the end is a question.
            if is_question and not asks and (part is parts[-1] or has("check.opens_question", part)):
                asks = hedged = True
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
            yield Clause(part, sentence, narrates, hedged, own, narrates and (recalling or past))
            recalling = recalling or (past and not asks and not has_chinese(part) and own)


def _is_past(clause: str) -> bool:
    clause = cue("check.not_past").sub(" ", clause)
    return any(map(is_past_verb, re.findall("[a-z]+", clause))) or bool(cue("check.past").search(clause))
