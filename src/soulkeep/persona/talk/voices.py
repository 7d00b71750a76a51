"""A team speaks in several voices: one line each, as "Name: words"."""

import re
from collections.abc import Sequence

from soulkeep import words
from soulkeep.nlp.segment import sentences
from soulkeep.persona.profile import Persona

_LABEL = r"(?m)(?:^|(?<=[.!?。！？]))[ *\[【]*({names})(?: ?[(（][^)）\n]*[)）])?[*\]】]*[:：]\** *"


def names_of(persona: Persona, language: str) -> list[str]:
    """With fewer than two members on record, the voices have no names."""
    if persona.kind != "team":
        return []
    return persona.voices if len(persona.voices) > 1 else words.entry(language, "persona_lines.team.unnamed")


def speakers_in(reply: str, persona: Persona) -> set[str]:
    return set(_labels(persona).findall(reply))


def unlabelled(reply: str, persona: Persona) -> str:
    return _labels(persona).sub("\n", reply).strip()


def shared_out(parts: Sequence[str], persona: Persona, language: str, turn: int) -> str:
    """Each part from another member. A lone part is cut in two, or else answered."""
    names, parts = names_of(persona, language), [part for part in parts if part]
    if len(parts) == 1:
        first, *rest = sentences(parts[0])
        seconds = words.entry(language, "persona_lines.team.seconded")
        parts = [first, words.say(language, "persona_lines.gap").join(rest) or seconds[turn % len(seconds)]]
    start = turn % len(names) if names is persona.voices else 0
    waiting, lines = [*names[start:], *names[:start]], []
    for part in parts:
        # Nobody tells of themselves in the third person.
        name = next((name for name in waiting if name not in part), waiting[0])
        waiting.remove(name)
        waiting.append(name)
        lines.append(words.say(language, "persona_lines.team.line", name=name, text=part))
    return "\n".join(lines)


def _labels(persona: Persona) -> re.Pattern[str]:
    names = {name for language in words.LANGUAGES for name in names_of(persona, language)}
    either = "|".join(map(re.escape, sorted({*names, *persona.voices}, key=len, reverse=True)))
    return re.compile(_LABEL.format(names=either or "(?!)"))
