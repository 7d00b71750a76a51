"""The verdict on a draft."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from soulkeep.nlp.encoder import chances
from soulkeep.nlp.segment import has_chinese, sentences
from soulkeep.persona.check import conduct
from soulkeep.persona.check.claims import clauses, in_first_person
from soulkeep.persona.check.grounding import Problem, ground
from soulkeep.persona.check.knowledge import Knowledge, nearest
from soulkeep.persona.check.terms import names_in
from soulkeep.persona.cues import cue, has, is_question, plain
from soulkeep.persona.memory.answer_check import coverage, tells_of_something
from soulkeep.persona.memory.chat import CHAT
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.talk.voices import unlabelled
from soulkeep.store.persona_corrections import Correction

LONGEST_DRAFT = 2000  # characters
_TAKES_A_SIDE = 0.9  # the model's chance that a draft confirms a story, or denies it
_ON_RECORD, _LOOSELY = 0.5, 0.3  # how much of the user's story a memory holds
_SHORTEST_REST = 12  # bytes of a draft that are worth showing without its bad sentence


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
        self.knowledge = Knowledge(persona, [*recalled, *(item for items in heard for item in items)])
        self.knowledge.add(
            [Recollection("", c.feedback, level="correction") for c in corrections if c.trait == "fact"]
        )
        self._asked_to_come = any(has("cues.asks_visit", text) for text in said[-1:])
        self._said = said[-1] if said else ""
        self.story = self._story(heard)
        self.unproven = bool(self.story) and not self._is_on_record()

    def _story(self, heard: list[list[Recollection]]) -> str:
        """What the user is telling of. "Surely you remember!" goes on with the story before."""
        for items in reversed(heard[-3:]):
            told = " ".join(item.text for item in items if item.standing == "told")
            if told and tells_of_something(self._subject(told)):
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
        asked = has("cues.asks_life", self._said) or (
            is_question(self._said) and not has("cues.asks_opinion", self._said)
        )
        asked &= not has("cues.not_of_life", self._said)
        grounds = ground(own_words, self.knowledge, said=self._said, unproven=unproven, asked=asked)
        faults = conduct.misconduct(own_words, self.persona, self._said, grounds.borne_out)
        problems += [problem for problem in faults if problem.kind not in self.allowed]
        used = list({item.id: item for item in (*quoted, *grounds.used)}.values())
        return Verdict(list(dict.fromkeys(problems + grounds.problems)), used)

    def mended(self, draft: str, verdict: Verdict) -> tuple[str, Verdict] | None:
        """The draft less its one bad sentence, if what is left stands by itself and passes."""
        faulty, parts = {problem.sentence for problem in verdict.problems}, sentences(draft)
        if len(faulty) != 1 or not faulty <= set(parts):
            return None
        at = parts.index(faulty.pop())
        kept = parts[:at] + [part for part in parts[at + 1 :] if not has("cues.points_back", part)]
        rest = ("" if has_chinese(draft) else " ").join(kept)
        if len(rest.encode()) < _SHORTEST_REST:
            return None
        return (rest, again) if (again := self.check(rest)).passed else None

    def _subject(self, story: str) -> str:
        text = cue("cues.framing").sub(" ", plain(story))
        for name in sorted(plain(self.knowledge.called).split(), key=len, reverse=True):
            text = re.sub(rf"(?<![a-z]){re.escape(name)}(?![a-z])", " ", text) if len(name) > 1 else text
        return text

    def _is_on_record(self) -> bool:
        """Whether one memory bears out what the user says the two of them did."""
        # "Remember my cat?" asks only for what they said before.
        shared = has("cues.involves_you", cue("cues.framing").sub("", plain(self.story)))
        standings = ("record",) if shared else ("record", "said")
        subject = self._subject(self.story)
        near = nearest(subject, self.knowledge.passages(standings), 3)
        return any(self._holds_story(f"{passage.whole} {passage.of.whole}", _ON_RECORD) for passage in near)

    def _holds_story(self, text: str, share: float) -> bool:
        names = [name for part in sentences(self.story) for name in names_in(part)]
        named = all(name in plain(f"{text} {self.knowledge.called}") for name in names)
        return named and coverage(self._subject(self.story), text) > share

    def _finds_the_memory(self, draft: str) -> bool:
        """The user may put a true memory loosely. A draft that tells the recorded one claims nothing new."""
        used = ground(draft, self.knowledge).used
        return any(
            self._holds_story(item.whole, _LOOSELY)
            for item in used
            if item.standing == "record" or item.source == CHAT
        )

    def _apart_from_quotations(self, draft: str) -> tuple[str, list[Recollection]]:
        """A memory quoted whole, with its date, is the record speaking: "I'm outside" was true that day."""
        quoted = []
        for item in self.knowledge.recollections:
            parts = [
                f"“{part}”" for part in (item.text, item.quote, item.title) if part and f"“{part}”" in draft
            ]
            if item.id and parts and (item.standing == "record" or has("check.hedge", draft)):
                quoted.append(item)
                for part in parts:
                    draft = draft.replace(part, "\n")
                draft = re.sub(rf"[(（]{re.escape(item.when)}[)）]", "", draft)
        return draft, quoted
