"""A Relic's files as a persona: current manifests, legacy ones, or a lone `SKILL.md`."""

import re
from datetime import time
from pathlib import Path
from typing import Any

from soulkeep.errors import SoulError
from soulkeep.nlp.segment import language_of, sentences
from soulkeep.persona.check.terms import numbers_in
from soulkeep.persona.cues import cue, each_cue, has, plain, quotations, visible
from soulkeep.persona.profile import MODES, Persona, Scene
from soulkeep.persona.relics import dialogues, markdown
from soulkeep.persona.relics.facts import read_facts
from soulkeep.persona.relics.files import PROACTIVE, Files, dig, is_memory_file, json_object
from soulkeep.persona.relics.memories import read_memories
from soulkeep.printable import one_line

KINDS = ("human", "pet", "relationship", "team", "place", "moment", "expert", "feishu-cli", "public-figure")
_CLOCK = re.compile(r"(\d{1,2})(?::(\d\d))?\s*([ap]m)|(\d{1,2}):(\d\d)")


def load(persona_id: str, folder: Path, files: Files) -> Persona:
    if not files.get("SKILL.md", "").strip():
        raise SoulError("persona.no_skill", path=folder)
    manifest = json_object(files.get("manifest.json", ""), folder / "manifest.json")
    head, skill = markdown.front_matter(files["SKILL.md"])
    skill, personality, interaction = (
        markdown.without_comments(text).strip()
        for text in (skill, files.get("personality.md", ""), files.get("interaction.md", ""))
    )
    persona = _described(persona_id, folder, manifest, head, skill)
    persona.identity, persona.personality = skill, personality
    persona.proactive = json_object(files.get(PROACTIVE, ""), folder / PROACTIVE)
    for name in sorted(filter(is_memory_file, files), key=lambda name: name != "memory.md"):
        persona.memories += read_memories(persona_id, files[name])
    for text in (personality, skill, interaction):
        _read_habits(persona, text)
    if persona.kind == "team":
        persona.voices = dialogues.members(persona, interaction)
    _read_interaction(persona, interaction)
    if persona.address[:1].isupper() or not persona.address.isascii():
        persona.user_names += [persona.address] * any(persona.address in m.text for m in persona.memories)
    read_facts(persona, files["SKILL.md"])
    persona.examples += [memory.quote for memory in persona.memories if memory.quote]
    persona.examples = list(dict.fromkeys([*persona.examples, *persona.openings, *persona.sign_offs]))
    return persona


def _described(persona_id: str, folder: Path, manifest: Any, head: dict[str, str], skill: str) -> Persona:
    slug = dig(manifest, "id", "slug") or head.get("name") or folder.name
    own_name = dig(manifest, "identity.name", "subject.name")
    name = dig(manifest, "display_name", "title") or own_name or markdown.title(skill) or slug
    summary = dig(manifest, "identity.summary", "subject.description", "summary") or head.get(
        "description", ""
    )
    kind = plain(dig(manifest, "kind", "relic_type", "template")).strip(" .").replace("team-culture", "team")
    locale = dig(manifest, "conversation.default_language", "locale", "language", "subject.locale")
    language, _, region = locale.replace("_", "-").partition("-")
    style = dig(manifest, "conversation.speech_style", "subject.interaction_profile", kind=dict)
    prefix = dig(style, "voice_prefix", "voice_note_prefix")
    return Persona(
        persona_id,
        one_line(name, 80),
        kind=kind or ("pet" if has("folder.is_pet", f"{summary}\n{skill}") else "human"),
        language=language.lower() if language.lower() in ("en", "zh") else language_of(skill),
        region=region[-2:].upper(),
        folder=folder,
        slug=slug,
        aliases=list(dict.fromkeys(filter(None, (name, own_name, markdown.title(skill), slug, folder.name)))),
        status=dig(manifest, "identity.status", "subject.status"),
        summary=summary,
        relation=dig(manifest, "relationship.default_relation_to_user", "subject.relation_to_user"),
        openings=[prefix] if prefix and not prefix.startswith("[") else [],
        no_emoji=dig(style, "emoji_style") == "none",
        manifest=manifest,
    )


def _read_habits(persona: Persona, text: str) -> None:
    lists = {
        "never_says": persona.never_says,
        "openings": persona.openings,
        "sign_offs": persona.sign_offs,
        "examples": persona.examples,
    }
    for heading, body in markdown.sections(text, deepest=4):
        for item in markdown.items(body):
            label, value = markdown.labelled(item)
            for name, found in lists.items():
                if _is(name, label):
                    found += quotations(value) or [
                        p.strip(" .。") for p in re.split("[,，、/;；]", value) if p
                    ]
                elif _is(name, heading):
                    found += quotations(item) if item[0] in '"“「`' else [item]
            if _is("taboos", label) or _is("taboos", heading):
                persona.taboos += _topics(value)
            elif not _is("never_says", label):
                _read_prose(persona, item)
            if _is("address", label) and not persona.address:
                persona.address = next(iter(quotations(value)), "")


def _is(name: str, label: str) -> bool:
    return cue(f"folder.labels.{name}").fullmatch(plain(label).strip()) is not None


def _topics(text: str) -> list[str]:
    """ "Does not joke about X, and will not discuss Y" names two topics."""
    parts = cue("folder.taboo_words").sub("|", plain(text))
    return [topic for part in re.split("[|;。]", parts) if len(topic := part.strip(" ,.、")) > 1]


def _read_prose(persona: Persona, item: str) -> None:
    def first(key: str) -> str:
        found = (re.search(p.pattern, visible(item), re.IGNORECASE) for p in each_cue(f"folder.{key}", item))
        return next((match[1] for match in found if match), "")

    persona.address = persona.address or first("calls_user")
    persona.calls_itself = persona.calls_itself or first("calls_itself")
    persona.user_names += filter(None, [first("user_name")])
    persona.no_emoji |= has("folder.no_emoji", item)
    if limit := numbers_in(first("longest_reply")):
        persona.longest_reply = int(limit[0])
    for sentence in sentences(item):
        if has("folder.never_say", sentence):
            persona.never_says += quotations(cue("folder.instead").split(sentence)[0])
        elif found := cue("folder.never_discuss").search(plain(sentence)):
            persona.taboos += _topics(plain(sentence)[found.end() :])


def _read_interaction(persona: Persona, text: str) -> None:
    general = []
    for heading, body in markdown.sections(text):
        lines = dialogues.read(persona, body)
        persona.examples += lines
        mode = next((mode for mode in MODES if has(f"folder.modes.{mode}", heading)), None)
        if mode and mode not in persona.scenes:
            persona.scenes[mode] = _scene(body, lines)
        else:
            general.append(f"{heading}\n{body}".strip())
    persona.rules = "\n\n".join(general)


def _scene(body: str, lines: list[str]) -> Scene:
    scene = Scene(body, lines=lines)
    for item in markdown.items(body):
        if has("folder.trigger", item):
            clocks = [_clock(match) for match in _CLOCK.finditer(plain(item))]
            scene.hours = scene.hours or ((clocks[0], clocks[1]) if len(clocks) > 1 else None)
            scene.at_once |= has("folder.at_once", item)
        if quoted := quotations(item):
            scene.opening = scene.opening or (quoted[0] if has("folder.opens_with", item) else "")
            scene.closing = scene.closing or (quoted[-1] if has("folder.closes_with", item) else "")
    return scene


def _clock(match: re.Match[str]) -> time:
    hour = int(match[1]) % 12 + 12 * (match[3] == "pm") if match[3] else int(match[4])
    return time(hour % 24, int(match[2] or match[5] or 0) % 60)
