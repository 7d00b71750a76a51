"""Character cards, V2 and V3, as JSON or inside a PNG."""

import base64
import json
import re
import zlib
from pathlib import Path
from typing import Any

from soulkeep.errors import SoulError
from soulkeep.nlp.segment import language_of
from soulkeep.persona.check.terms import terms_in
from soulkeep.persona.profile import Persona, Recollection
from soulkeep.persona.relics import folder as folders
from soulkeep.persona.relics import png, writing
from soulkeep.persona.relics.files import Files, decoded, dig, json_object, read_folder
from soulkeep.persona.relics.writing import Outline, bullet, inert, quoted, say
from soulkeep.printable import printable
from soulkeep.store import Store

# A card's own orders to the model are outside text, and would outrank our rules.
IGNORED = ("system_prompt", "post_history_instructions")
_EDITABLE = ("name", "description", "personality", "scenario", "first_mes", "mes_example")


def card_of(persona: Persona, version: int = 3, db: Store | None = None) -> dict[str, Any]:
    """The folder's files travel in an extension, so that coming back loses nothing."""
    assert persona.folder
    files = {name: writing.CITED.sub("", text) for name, text in read_folder(persona.folder, db).items()}
    data: dict[str, Any] = _fields(persona) | {"extensions": {"soulkeep": {"files": files}}}
    if version == 3:
        data["group_only_greetings"] = []
        for entry in data["character_book"]["entries"]:
            entry["use_regex"] = False
    return {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": data}


def _fields(persona: Persona) -> dict[str, Any]:
    entries = [
        {
            "keys": [term.word for term in terms_in(memory.whole) if term.weight > 1][:8] or [memory.title],
            "name": memory.title,
            "content": memory.whole,
            "extensions": {},
            "enabled": True,
            "insertion_order": place,
        }
        for place, memory in enumerate(persona.memories)
    ]
    return {
        "name": persona.name,
        "description": persona.identity,
        "personality": persona.personality,
        "scenario": persona.rules,
        "first_mes": next(iter(persona.openings), ""),
        "mes_example": "\n".join(f"<START>\n{{{{char}}}}: {line}" for line in persona.examples),
        "alternate_greetings": persona.openings[1:],
        "creator_notes": say(persona.language, "notice", name=persona.name).lstrip("> "),
        "character_book": {"extensions": {}, "entries": entries},
        "tags": ["relic", persona.kind],
        "creator": "soulkeep",
        "character_version": "1",
        **dict.fromkeys(IGNORED, ""),
    }


def as_png(persona: Persona, version: int, picture: bytes | None, db: Store | None = None) -> bytes:
    """A V3 picture also carries the V2 card, which older programs look for."""
    keywords = {2: b"chara", 3: b"ccv3"}
    texts = {
        keywords[v]: base64.b64encode(json.dumps(card_of(persona, v, db)).encode())
        for v in range(2, version + 1)
    }
    return png.with_texts(picture or png.plain_picture(persona.name), texts)


def read_card(content: bytes, path: Path) -> dict[str, Any]:
    """A card's fields."""
    try:
        if content.startswith(png.SIGNATURE):
            texts = png.texts(content)
            # Some editors leave the padding off.
            content = base64.b64decode((texts.get(b"ccv3") or texts[b"chara"]) + b"==")
        card = json_object(decoded(content), path)
    except (ValueError, KeyError, zlib.error, SoulError):
        card = {}
    data: dict[str, Any] = dig(card, "data", kind=dict) or card
    if not dig(data, "name").strip() or not any(dig(data, name) for name in _EDITABLE[1:]):
        raise SoulError("persona.not_a_card", path=path)
    if greeting := dig(data, "alternate_greetings"):  # a lone one may be saved without its list
        data["alternate_greetings"] = [greeting]
    return data


def files_from(data: dict[str, Any], path: Path, created: str, *, real_person: bool) -> Files:
    carried = dig(data, "extensions.soulkeep.files", kind=dict)
    ours = {name: printable(text) for name, text in carried.items() if isinstance(text, str)}
    if ours.get("SKILL.md", "").strip():
        written = _fields(folders.load("", path, ours))
        if all(written[name] == data.get(name) for name in _EDITABLE) and _lore(written) == _lore(data):
            return ours
    files = writing.files_of(_outline(data, real_person), created)
    # Edited in another program: its fields win, but the consent stays.
    return files | {name: ours[name] for name in ("manifest.json",) if name in ours}


def _lore(data: dict[str, Any]) -> list[tuple[str, str]]:
    entries = [e for e in dig(data, "character_book.entries", kind=list) if dig(e, "content")]
    return [
        (dig(e, "name", "comment") or " ".join(map(str, dig(e, "keys", kind=list))), dig(e, "content"))
        for e in entries
        if e.get("enabled") is not False
    ]


def _outline(data: dict[str, Any], real_person: bool) -> Outline:
    name = inert(dig(data, "name"), 80)
    language = language_of(" ".join(dig(data, field) for field in _EDITABLE))

    def lines(text: str) -> list[str]:
        text = re.sub(r"(?i)\{\{char\}\}|<bot>|<char>", lambda _: name, text)
        text = re.sub(r"(?i)\{\{user\}\}|<user>", say(language, "user"), text)
        kept = (line for line in text.splitlines() if not re.fullmatch(r"(?i)\s*(?:<start>|@@.*)?\s*", line))
        return [inert(line, 2000).strip() for line in kept]

    greetings = [dig(data, "first_mes"), *dig(data, "alternate_greetings", kind=list)]
    openings = [" ".join(lines(text)) for text in greetings if isinstance(text, str) and text.strip()]
    outline = Outline(name, language, status="" if real_person else "fictional")
    outline.identity = lines(dig(data, "description"))
    outline.personality = {
        "behaviour": lines(dig(data, "personality")),
        "expression": [bullet(language, say(language, "openings"), quoted(text)) for text in openings],
    }
    outline.interaction = [*lines(dig(data, "scenario")), *lines(dig(data, "mes_example"))]
    for title, content in _lore(data):
        memory = Recollection(
            "", " ".join(lines(content)), title=title, level="impression", source=say(language, "card")
        )
        outline.memories.append(writing.section(language, memory))
    return outline
