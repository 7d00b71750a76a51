"""From a portrait and its messages to the lines of a Relic. Every line names the messages behind it."""

from collections.abc import Iterable, Iterator
from heapq import nlargest

from soulkeep.archive.portrait import label, wording
from soulkeep.home import Home
from soulkeep.nlp.segment import language_of, sentences
from soulkeep.persona.check.claims import clauses
from soulkeep.persona.check.terms import names_in, terms_in
from soulkeep.persona.cues import has
from soulkeep.persona.profile import Recollection
from soulkeep.persona.relics.writing import Outline, bullet, citation, inert, quoted, say, section
from soulkeep.store import messages
from soulkeep.store.claims import Claim
from soulkeep.store.messages import Message

MOST_STORIES = 60  # the rest of the chat is searched
READ = 20_000  # the newest messages that are searched for stories
_CITED = 3
_PER_FIELD = 12
_HEADINGS = {
    "knowledge": "cognition",
    "language_style": "expression",
    "personality": "behaviour",
    "emotional_patterns": "emotion",
    "relationships": "people",
}
# Fields that a Relic's loader knows by its own label, and whose values are the person's words.
_SPOKEN = {
    "catchphrases": "catchphrases",
    "examples": "examples",
    "greeting_style": "openings",
    "farewell_style": "sign_offs",
}


def main_language(said: list[Message]) -> str:
    languages = [language_of(message.own_text) for message in said[:500]]
    return "zh" if 2 * languages.count("zh") > len(languages) else "en"


def add_claims(home: Home, outline: Outline, claims: Iterable[Claim], *, cite: bool = True) -> set[int]:
    """Returns the messages that became memories."""
    language, used, counts = outline.language, set[int](), dict[str, int]()
    for claim in claims:
        said = [m for m in messages.by_numbers(home.db, claim.evidence[-_CITED:]) if not m.withheld]
        numbers = [message.number for message in said] if cite else []
        counts[claim.key] = counts.get(claim.key, 0) + 1
        if claim.dimension == "episodic_memory" or claim.status == "conflict":
            if not used.issuperset(claim.evidence) or claim.status == "conflict" or not said:
                outline.memories.append(section(language, _memory(claim, said, language, cite), numbers))
                used.update(claim.evidence)
        elif counts[claim.key] > _PER_FIELD * (3 if claim.key == "examples" else 1) or "low" in claim.detail:
            continue  # a Big Five guess is too weak to put in anyone's mouth
        elif claim.dimension == "identity":
            outline.identity.append(bullet(language, label(claim.key, language), inert(claim.value), numbers))
        elif heading := _HEADINGS.get(claim.dimension):
            spoken = claim.key in _SPOKEN and "code" not in claim.detail
            name = say(language, _SPOKEN[claim.key]) if spoken else label(claim.key, language)
            value = quoted(claim.value) if spoken else inert(wording(claim, language))
            outline.personality.setdefault(heading, []).append(bullet(language, name, value, numbers))
    return used


def _memory(claim: Claim, said: list[Message], language: str, cite: bool) -> Recollection:
    disputed = claim.status == "conflict"
    # A bequest holds only what its owner was shown.
    whole = said[-1].own_text if said and cite else claim.value
    return Recollection(
        claim.id,
        say(language, "conflict", label=label(claim.key, language), value=claim.value) if disputed else "",
        title=_title(claim.value),
        when=(said[-1].day if said else claim.since) or "",
        quote=whole,
        level="verbatim" if said else "impression",
        source=_source(said[-1], language) if said and cite else say(language, "own_account"),
    )


def add_stories(outline: Outline, said: Iterable[Message]) -> None:
    """The episodes that tell most: what happened, with the things, people and places in it."""
    distinct = {message.own_text: message for message in said}.values()
    best = nlargest(MOST_STORIES, _telling(distinct), key=lambda pair: pair[0])
    for message in sorted((message for _, message in best), key=lambda m: (m.instant or 0, m.number)):
        title, source = _title(message.own_text), _source(message, outline.language)
        memory = Recollection.quoting(message, message.own_text, title=title, level="verbatim", source=source)
        outline.memories.append(section(outline.language, memory, [message.number]))


def _telling(said: Iterable[Message]) -> Iterator[tuple[int, Message]]:
    for message in said:
        text = message.own_text
        if 20 <= len(text.encode()) <= 1200 and not all(has("check.question", s) for s in sentences(text)):
            things = min(4, sum(term.weight > 1 for term in terms_in(text)))
            told = [clause for clause in clauses(text) if clause.narrates and not clause.hedged]
            # Chinese has no tense to tell an episode by.
            if things and (told or (things > 1 and language_of(text) == "zh")):
                yield things + 2 * bool(names_in(text)) + 3 * any(c.is_past and c.own for c in told), message


def add_examples(outline: Outline, said: list[Message]) -> None:
    """If the portrait found few example lines, short real messages make up the number."""
    lines = outline.personality.setdefault("expression", [])
    name = say(outline.language, "examples")
    short = [m for m in {m.own_text: m for m in said}.values() if 8 <= len(m.own_text.encode()) <= 120]
    for message in short[: max(0, _PER_FIELD - sum(name in line for line in lines))]:
        line = bullet(outline.language, name, quoted(message.own_text))
        if not any(known.startswith(line) for known in lines):
            lines.append(line + citation([message.number]))


def _title(text: str) -> str:
    return inert(next(iter(sentences(text)), text), 20 if language_of(text) == "zh" else 50)


def _source(message: Message, language: str) -> str:
    return say(language, "from_chat", id=message.id)
