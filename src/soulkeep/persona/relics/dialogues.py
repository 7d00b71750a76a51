"""The sample dialogues in a Relic's files, and who speaks in them."""

import re
from itertools import groupby, pairwise

from soulkeep.persona.cues import cue, has, plain
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics import markdown
from soulkeep.persona.relics.files import dig

_SPEAKER = re.compile(r"[\w{][\w {}]{0,20}")
_ROLE = re.compile(r"\s*[(（][^)）]*[)）]")
_MOST_VOICES = 12


def read(persona: Persona, body: str) -> list[str]:
    """The Relic's side of a dialogue. Whoever else speaks in it is the user."""
    names = plain(" ".join([*persona.aliases, "relic", "{{char}}"]))
    turns = _turns(body)
    sides = [
        (own, list(run))
        for own, run in groupby(turns, lambda turn: plain(turn[0]) in names or turn[0] in persona.voices)
    ]
    if not any(own for own, _ in sides):
        return []
    persona.user_names += [who for own, run in sides if not own for who, _ in run]

    def spoken(run: list[tuple[str, str]]) -> str:
        return "\n".join(f"{who}: {line}" if who in persona.voices else line for who, line in run)

    persona.exchanges += [(asked[-1][1], spoken(run)) for (_, asked), (own, run) in pairwise(sides) if own]
    return [spoken([turn]) for own, run in sides if own for turn in run]


def members(persona: Persona, interaction: str) -> list[str]:
    """A team's voices: those that its manifest or a section lists, else those who answer in its dialogues."""
    paths = ("members", "subject.members", "identity.members", "identity.attributes.members")
    names = [
        member if isinstance(member, str) else dig(member, "name", "display_name", "role")
        for member in dig(persona.manifest, *paths, kind=list)
    ]
    for heading, body in markdown.sections(f"{persona.identity}\n\n{persona.personality}", deepest=4):
        for item in markdown.items(body):
            label, value = markdown.labelled(item)
            if cue("folder.labels.members").fullmatch(plain(label)):
                names += cue("folder.list_break").split(_ROLE.sub("", value).rstrip(".。"))
            elif cue("folder.labels.members").fullmatch(plain(heading)):
                names.append(re.split(r"[:：,，—–]| - ", _ROLE.sub("", item))[0])
    for _, body in () if names else markdown.sections(interaction):
        speakers = [who for who, _ in _turns(body) if not has("folder.not_a_speaker", who)]
        asks_first = not any(has("folder.the_user", who) for who in speakers)
        names += [who for who in speakers if not (asks_first and who == speakers[0])]
    ours = {plain(name) for name in (*persona.aliases, *persona.user_names)}
    fit = (name for name in map(str.strip, names) if _SPEAKER.fullmatch(name) and plain(name) not in ours)
    return [name for name in dict.fromkeys(fit) if not has("folder.the_user", name)][:_MOST_VOICES]


def _turns(body: str) -> list[tuple[str, str]]:
    turns = (markdown.labelled(line.strip("> ").replace("**", "")) for line in body.splitlines())
    bare = ((_ROLE.sub("", who), line) for who, line in turns)
    return [(who, line) for who, line in bare if line and _SPEAKER.fullmatch(who)]
