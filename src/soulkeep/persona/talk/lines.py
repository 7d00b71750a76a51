"""Set lines in a persona's manner, and its memories as dated quotations."""

import re
from typing import Any

from soulkeep import words
from soulkeep.nlp.segment import language_of
from soulkeep.persona.cues import cue, has
from soulkeep.persona.memory.chat import CHAT
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.relics.facts import spoken
from soulkeep.persona.talk.retelling import retold, speaks_of_another


class Lines:
    def __init__(self, persona: Persona, language: str | None = None) -> None:
        self.persona = persona
        self.language = language or persona.language
        self._words = words.table(self.language, "persona_lines")

    def of(self, situation: str, turn: int = 0, *, named: bool = True, **values: str) -> list[str]:
        """Every line for a situation, starting at a different one each turn. Those with no name come last."""
        lines = self._entry(situation)
        start = turn % len(lines)
        return [
            line.format(you=you, name=self.persona.name, **values)
            for you in dict.fromkeys((self._you() * named, ""))
            for line in lines[start:] + lines[:start]
        ]

    def greeting(self, festival: str) -> str:
        return str(self._words["festivals"][festival].format(you=self._you()))

    def opening(self, turn: int = 0) -> str:
        own = [line for line in self.persona.openings if self.speaks(line) and line[-1] not in "?？"]
        line = own[turn % len(own)] if own else ""
        return self.closed(line[:1].upper() + line[1:])

    def speaks(self, line: str) -> bool:
        return bool(line) and language_of(line) == self.language

    def closed(self, line: str) -> str:
        return line + self._words["stop"] if line[-1:].isalnum() else line

    def joined(self, *parts: str) -> str:
        return str(self._words["gap"]).join(filter(None, parts))

    def quoted(self, item: Recollection) -> str:
        when, text, quote = self._dated(item), f"“{item.text}”", f"“{item.quote}”"
        if item.speaker:
            return self._say("another_said", name=item.speaker, when=when, text=text)
        if item.standing != "record" and item.before:
            return self._say("you_answered", when=when, asked=f"“{item.before[-1].text}”", text=text)
        if item.standing != "record":
            return self._say("you_told", when=when, text=text)
        if item in self.persona.facts:
            return self._fact(item)
        if item.source == CHAT and item.before:
            return self._say("when_asked", when=when, asked=f"“{item.before[-1].text}”", quote=quote)
        if item.quote and (self.persona.is_clone or not item.text):
            return self._say("quotation", when=when, quote=quote)
        return self.joined(
            self._say("record", when=when, text=text),
            self._say("my_words", quote=quote) if item.quote else "",
            self._doubt(item),
        )

    def letter(self, item: Recollection) -> str:
        return self._say("letter", when=self._dated(item), text=f"“{item.text}”")

    def recounted(self, item: Recollection, turn: int = 0) -> str:
        """A memory in its own voice as far as that is safe, and from there on in the record's words."""
        persona = self.persona
        if (
            item.standing != "record"
            or item in persona.facts
            or persona.is_clone
            or item.speaker
            or not self.speaks(item.text)
        ):
            return self.quoted(item)
        story, rest = retold(item.text, persona)
        if not story:
            return self.quoted(item)
        leads = self._entry("recalls")
        return self.joined(
            leads[turn % len(leads)].format(you=self._you()),
            self._when(item.when, story),
            story,
            self._say("the_rest", text=f"“{rest}”") if rest else "",
            self._say("as_i_said", quote=f"“{item.quote}”") if item.quote and persona.kind != "pet" else "",
            self._doubt(item),
        )

    def _doubt(self, item: Recollection) -> str:
        """Nothing if the record voices its own doubt."""
        return self._say("uncertain") if item.uncertain and not has("folder.uncertain", item.text) else ""

    def _fact(self, item: Recollection) -> str:
        if field := self.persona.fields.get(item.id):
            return spoken(field, self.language)
        is_own = (
            item.source == "SKILL.md" and self.speaks(item.text) and not has("cues.leans_back", item.text)
        )
        return self.closed(item.text) if is_own else self._liking(item.text)

    def _liking(self, note: str) -> str:
        found = cue("retelling.bare_liking").match(note[:1].lower() + note[1:])
        if not found or not self.speaks(note) or self.persona.kind == "team" or speaks_of_another(note):
            return self._say("said_of_me", text=f"“{note}”")
        me = self.persona.calls_itself or self._say("i")
        return self.closed(self._say("liking", me=me, verb=found["verb"], rest=note[found.end() :]))

    def _when(self, when: str, story: str) -> str:
        """ "1999-07, the towpath" is "July 1999, that was." """
        found = re.match(r"(\d{4})(?:-(0[1-9]|1[0-2]))?(?:-\d\d)?(?=$|[,，])", when)
        if not found:
            time = re.split("[,，]", when)[0]
            is_moment = re.match(r"\d{4}", time) and not has("retelling.span", time)
            return self._say("around", when=time) if is_moment else ""
        if found[1] in story:
            return ""
        month = self._words["months"][int(found[2]) - 1] if found[2] else ""
        return self._say("in_month" if month else "in_year", month=month, year=found[1])

    def thought_of(self, item: Recollection) -> str:
        """A memory in the persona's own voice: retold, else what was said then, else by its name."""
        by_name = self._entry("thought_of").format(text=f"“{item.title}”") if item.title else ""
        if by_name and (self.persona.longest_reply or self.persona.kind != "human"):
            return str(by_name)
        year = re.match(r"\d{4}(?![^,，]*\d{4})", item.when)
        lead = self._say("back_to", year=year[0]) if year else self._say("back")
        said = self._say("as_i_said", quote=f"“{item.quote}”") if item.quote else ""
        if story := retold(item.text, self.persona)[0]:
            return self.joined(lead, story)
        return self.joined(lead, said) if said else str(by_name)

    def _dated(self, item: Recollection) -> str:
        return self._say("dated", when=item.when) if item.when else ""

    def _you(self) -> str:
        return self._say("you", name=self.persona.address) if self.speaks(self.persona.address) else ""

    def _say(self, key: str, **values: str) -> str:
        return str(self._words[key].format(**values))

    def _entry(self, situation: str) -> Any:
        kind = "clone" if self.persona.is_clone else self.persona.kind
        return self._words.get(kind, {}).get(situation) or self._words["speech"][situation]
