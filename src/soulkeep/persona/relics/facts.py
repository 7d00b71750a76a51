"""What a Relic's files say of it, as sentences that it can speak. "Born: 1940" is "I was born in 1940"."""

import re
from collections.abc import Iterator

from soulkeep import words
from soulkeep.nlp.own_words import is_first_person
from soulkeep.nlp.segment import sentences
from soulkeep.persona.cues import cue, has, plain, quotations
from soulkeep.persona.profile import Field, Persona, Recollection
from soulkeep.persona.relics import markdown
from soulkeep.persona.talk.retelling import turned_round
from soulkeep.store.evidence import stable_id

_LAST_CITED = re.compile(r"(.*?)\s*<!-- (?:m\d+ )*(m\d+) -->")
_LONGEST_LABEL = 3  # words


def read_facts(persona: Persona, skill_as_written: str) -> None:
    """Once the persona's habits are read."""
    cited = dict(_LAST_CITED.findall("\n".join(markdown.items(skill_as_written))))
    fields = [Field("address", "", persona.address)] * bool(persona.address)
    for item in _stated(persona.identity):
        label, value = markdown.labelled(item)
        if label and len(label.split()) <= _LONGEST_LABEL and not has("cues.of_you", label):
            fields.append(Field(_kind_of(label, value), label, value.rstrip(".。"), cited.get(item, "")))
        elif label and (item in cited or is_first_person(value)):
            if item not in cited:  # else a search of the chat finds these words
                own = Recollection(stable_id("r", persona.id, item), value, source="SKILL.md")
                persona.facts.append(own)
        else:
            persona.facts += _sentences(persona.id, item)
    for item in markdown.items(persona.personality):
        label, value = markdown.labelled(item)
        if _kind_of(label, value) == "catchphrase":
            fields += [Field("catchphrase", label, text) for text in quotations(value)[:1] or [value]]
        elif not label and has("retelling.tells.likes", item):
            persona.facts.append(
                Recollection(stable_id("r", persona.id, item), item, source="personality.md")
            )
    for field in (field for field in fields if field.kind and field.value):
        item = stable_id("r", persona.id, field.kind, field.value)
        persona.fields[item] = field
        persona.facts.append(Recollection(item, spoken(field, persona.language), source="SKILL.md"))


def spoken(field: Field, language: str) -> str:
    return words.say(
        language, f"persona_lines.fields.{field.kind}", label=field.label.lower(), value=field.value
    )


def _kind_of(label: str, value: str) -> str:
    """Empty for a field that has no sentence: only a model, which reads the whole file, can use it."""
    kinds = words.entry("en", "persona_retelling.fields")
    kind = next((kind for kind in kinds if cue(f"retelling.fields.{kind}").fullmatch(plain(label))), "")
    return "birthday" if kind == "born" and re.search(r"(?<!\d)\d\d?(?!\d)", value) else kind


def _stated(skill: str) -> Iterator[str]:
    for heading, body in markdown.sections(re.sub(r"(?m)^>.*", "", skill), deepest=4):
        yield from () if has("retelling.instructions", heading) else markdown.items(body)


def _sentences(persona: str, item: str) -> Iterator[Recollection]:
    for sentence in sentences(item):
        if not has("retelling.not_a_fact", sentence) and not has("check.question", sentence):
            text = cue("retelling.own_death").sub("", turned_round(sentence))
            yield Recollection(stable_id("r", persona, sentence), text, source="SKILL.md")
