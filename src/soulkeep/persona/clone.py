"""The owner's clone: their portrait and their own messages, as a persona."""

from collections import defaultdict

from soulkeep.archive.portrait import label, portrait
from soulkeep.home import Home
from soulkeep.llm.setup import restrict_if_remote
from soulkeep.persona.profile import CLONE, Persona, Recollection
from soulkeep.persona.talk.habits import habits_of
from soulkeep.printable import one_line
from soulkeep.recall.messages import Filters, search_messages
from soulkeep.store import messages, personas
from soulkeep.store.claims import Claim

_MOST_OF_A_FIELD = 15  # the rest are still found, as the messages that they came from
_VOICE_MESSAGES = 600
_TRAITS = ("personality", "language_style", "emotional_patterns")
_ANSWERS = {
    "work": ("occupation",),
    "home": ("location",),
    "likes": ("hobbies",),
    "self": ("occupation", "location", "hobbies"),
}


def load_clone(home: Home) -> Persona:
    restrict_if_remote(home)
    db = home.db
    if not personas.listed(db, item=CLONE):
        personas.add(db, CLONE)
    known = [
        claim
        for found in portrait(home).by_key.values()
        for claim in found[:_MOST_OF_A_FIELD]
        if "low" not in claim.detail
    ]
    values = by_key(known)
    name = next(iter(values["name"]), "")
    language = db.get("main_language", home.language)
    recent = messages.latest_words(db, messages.OWNER, _VOICE_MESSAGES)

    def search(text: str) -> list[Recollection]:
        hits = search_messages(home, text, 8, Filters(mine=True, hide_withheld=True))
        scripted = messages.select_numbers(db, numbers=[hit.message.number for hit in hits], scripted=True)
        return [
            Recollection.quoting(message, one_line(message.own_text, 400), level="verbatim")
            for message in (hit.message for hit in hits if hit.relevant)
            if message.own_text and message.number not in scripted
        ]

    lines = [message.own_text for message in recent if len(message.own_text) <= 240]
    memories = {claim.id: _recollection(home, claim) for claim in known if claim.dimension not in _TRAITS}
    return Persona(
        CLONE,
        home.say("persona.clone_of", name=name) if name else home.say("persona.your_clone"),
        language=language,
        region=home.region,
        aliases=values["name"] + values["nickname"],
        identity=_listed(language, [claim for claim in known if claim.dimension == "identity"]),
        personality=_listed(language, [claim for claim in known if claim.dimension in _TRAITS]),
        memories=list(memories.values()),
        answers={
            subject: [memories[c.id] for key in keys for c in known if c.key == key and c.id in memories]
            for subject, keys in _ANSWERS.items()
        },
        examples=lines,
        habits=habits_of(lines, language),
        search=search,
    )


def by_key(known: list[Claim]) -> dict[str, list[str]]:
    values = defaultdict(list)
    for claim in known:
        values[claim.key].append(claim.value)
    return values


def _listed(language: str, known: list[Claim]) -> str:
    return "\n".join(
        f"- {label(key, language)}: {one_line('; '.join(values[:6]), 300)}"
        for key, values in by_key(known).items()
        if key != "examples"
    )


def _recollection(home: Home, claim: Claim) -> Recollection:
    said = [m for m in messages.by_numbers(home.db, claim.evidence[-1:]) if not m.withheld]
    return Recollection(
        claim.id,
        claim.value,
        title=label(claim.key, home.language),
        when=(said[0].day if said else claim.since) or "",
        quote=one_line(said[0].own_text, 300) if said else "",
        source=claim.origin,
    )
