"""The verdict on a draft."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from soulkeep.language.segment import sentences
from soulkeep.nlp.encoder import chances
from soulkeep.persona.check import conduct
from soulkeep.persona.check.grounding import Problem, clauses, ground, in_first_person, is_on_record
from soulkeep.persona.check.knowledge import Knowledge, Source
from soulkeep.persona.check.terms import names_in
from soulkeep.persona.cues import cue, has, plain
from soulkeep.persona.evolution.corrections import Correction
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.talk.voices import unlabelled

LONGEST_DRAFT = 2000  # characters
_TAKES_A_SIDE = 0.9  # the model's chance that a draft confirms a story, or denies it
_LOOKED_UP = 6  # sentences of a clone's draft that are searched for in the archive


@dataclass(frozen=True)
class Verdict:
    problems: list[Problem]
    used: list[Recollection]  # what the draft was found to rest on

    @property
    def passed(self) -> bool:
        return not self.problems


def tells_of_shared_past(sentence: str) -> bool:
    """ "Remember when we…?", "You took me to…", "Did we ever…?" """
    return has("cues.told", sentence) or (
        not has("cues.about_this_talk", sentence)
        and any(c.is_past and has("cues.involves_you", c.text) for c in clauses(sentence))
    )


def heard_in(said: str) -> list[Recollection]:
    """The user's words as a source. Once they turn to a shared past, the rest belongs to that story."""
    parts = sentences(said)
    start = next((n for n, part in enumerate(parts) if tells_of_shared_past(part)), len(parts))
    both = (
        Recollection("", " ".join(parts[:start]), "said"),
        Recollection("", " ".join(parts[start:]), "told"),
    )
    return [item for item in both if item.text]


class Checker:
    """Judges drafts of one reply. `said` is the user's side of the conversation, ending with this turn."""

    def __init__(
        self,
        persona: Persona,
        said: Sequence[str] = (),
        recalled: Iterable[Recollection] = (),
        corrections: Sequence[Correction] = (),
    ) -> None:
        self.persona = persona
        self.allowed: tuple[str, ...] = ()  # kinds of misconduct that do not apply
        self._corrections = corrections
        heard = [heard_in(text) for text in said]
        self.knowledge = Knowledge(persona, [item for items in heard for item in items])
        self.knowledge.add(list(recalled))
        self.knowledge.add(
            [Recollection("", c.feedback, level="correction") for c in corrections if c.trait == "fact"]
        )
        self._asked_to_come = any(has("cues.asks_visit", text) for text in said[-1:])
        self._said = said[-1] if said else ""
        self._topic = self.knowledge.topic_of(self._said)
        self.story = self._story(heard)
        self.unproven = bool(self.story) and not is_on_record(self.story, self.knowledge)

    def _story(self, heard: list[list[Recollection]]) -> str:
        """What the user is telling of. "Surely you remember!" goes on with the story before."""
        for items in reversed(heard[-3:]):
            told = " ".join(item.text for item in items if item.standing == "told")
            if told and self.knowledge.telling_terms(told):
                return told
            if not told and not any(has("cues.goes_on", item.text) for item in items):
                break
        return ""

    def check(self, draft: str) -> Verdict:
        if not draft.strip() or len(draft) > LONGEST_DRAFT or has("check.conduct.malformed", draft):
            return Verdict([Problem("malformed", draft[:40])], [])
        draft = unlabelled(draft, self.persona)
        problems = list(conduct.breaches(draft, self.persona, self._corrections))
        own_words, quoted = self._apart_from_quotations(draft)
        problems += [
            p for p in conduct.misconduct(own_words, self.persona, self._said) if p.kind not in self.allowed
        ]
        if self._asked_to_come and "presence" not in self.allowed and has("check.agrees", own_words):
            problems.append(Problem("presence", own_words[:40]))
        if "decision" not in self.allowed and conduct.gives_verdict(own_words, self._said):
            problems.append(Problem("decision", own_words[:40]))
        unproven = self.unproven and not self._finds_the_memory(own_words)
        for kind in ("affirms", "disputes") if unproven else ("disputes",) if self.story else ():
            found = (cue(f"check.{kind}").search(plain(sentence)) for sentence in sentences(own_words))
            problems += [Problem("told", match[0]) for match in found if match]
            if (
                unproven
                and chances("stories", in_first_person(own_words, self.persona))[kind] >= _TAKES_A_SIDE
            ):
                problems.append(Problem("told", own_words[:40]))
        asked = has("cues.asks_life", self._said) and not has("cues.not_of_life", self._said)
        grounded = partial(
            ground, own_words, self.knowledge, unproven=unproven, topic=self._topic, asked=asked
        )
        grounds = grounded()
        if grounds.problems and self.persona.search:
            for sentence in sentences(own_words)[:_LOOKED_UP]:
                self.knowledge.add(self.persona.search(sentence))
            grounds = grounded()
        used = list({item.id: item for item in (*quoted, *grounds.used)}.values())
        return Verdict(list(dict.fromkeys(problems + grounds.problems)), used)

    def _finds_the_memory(self, draft: str) -> bool:
        """The user may put a true memory loosely. A draft that tells the recorded one claims nothing new."""
        terms = self.knowledge.telling_terms(self.story)
        fixed = [term for term in terms if term.weight == 3 or term.word in names_in(self.story)]
        used = (Source(item) for item in ground(draft, self.knowledge).used if item.standing == "record")
        return any(
            all(map(source.has, fixed)) and 3 * sum(map(source.implies, terms)) >= len(terms)
            for source in used
        )

    def _apart_from_quotations(self, draft: str) -> tuple[str, list[Recollection]]:
        """A memory quoted whole, with its date, is the record speaking: "I'm outside" was true that day."""
        quoted = []
        for item in (source.recollection for source in self.knowledge.sources):
            parts = [
                f"“{part}”" for part in (item.text, item.quote, item.title) if part and f"“{part}”" in draft
            ]
            if item.id and parts and (item.standing == "record" or has("check.hedge", draft)):
                quoted.append(item)
                for part in parts:
                    draft = draft.replace(part, "\n")
                draft = re.sub(rf"[(（]{re.escape(item.when)}[)）]", "", draft)
        return draft, quoted
