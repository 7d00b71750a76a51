"""`memory.md`: one section for each memory, as prose or as labelled bullets."""

import re

from soulkeep.persona.cues import cue, has, plain
from soulkeep.persona.profile import Recollection
from soulkeep.persona.relics import markdown
from soulkeep.store.evidence import stable_id

LEVELS = ("verbatim", "artifact", "impression")  # the best evidence first
FIELDS = ("when", "text", "quote", "level", "source")


def read_memories(persona: str, text: str) -> list[Recollection]:
    found = []
    parts = markdown.sections(markdown.without_comments(markdown.front_matter(text)[1]), deepest=3)
    for heading, body in parts:
        if heading:
            found.append(_memory(persona, re.sub(r"^\d{1,3}[.、)]\s*", "", heading), markdown.items(body)))
        elif len(parts) == 1:  # a bare list
            found += [_memory(persona, "", [item]) for item in markdown.items(body)]
    return [memory for memory in found if memory.text or memory.quote]


def with_replaced(persona: str, text: str, memory_id: str, section: str) -> str | None:
    """The file with `section` in that memory's place, or None if the memory cannot be told apart in it."""
    is_bare_list = not re.search(r"(?m)^#{2,3}[ \t]", text)
    pieces = text.splitlines(keepends=True) if is_bare_list else re.split(r"(?m)^(?=#{1,3}[ \t])", text)
    for place, piece in enumerate(pieces):
        if [memory.id for memory in read_memories(persona, piece)] == [memory_id]:
            # A heading would swallow the rest of a bare list.
            new = f"- {read_memories(persona, section)[0].text}\n" if is_bare_list else f"{section}\n\n"
            return "".join([*pieces[:place], new, *pieces[place + 1 :]])
    return None


def _memory(persona: str, title: str, items: list[str]) -> Recollection:
    fields: dict[str, list[str]] = {name: [] for name in FIELDS}
    for item in items:
        label, value = markdown.labelled(item)
        name = next((name for name in FIELDS if cue(f"folder.memory.{name}").fullmatch(plain(label))), None)
        fields[name or "text"].append(value if name else item)
    when, text, quote, level, source = (" ".join(fields[name]).strip() for name in FIELDS)
    if (
        len(quote) > 2
        and quote[0] + quote[-1] in ('""', "“”", "「」")
        and not re.search('["”] ?[/、]', quote)
    ):
        quote = quote[1:-1]
    return Recollection(
        stable_id("r", persona, title, text, quote),
        text,
        title=title,
        when=when,
        quote=quote,
        level=next((name for name in LEVELS if name in level.lower()), ""),
        source=source,
        uncertain=has("folder.uncertain", f"{text} {source}"),
    )
