"""A Relic from the creator's own answers, when there is no chat to learn from."""

import re
from collections.abc import Mapping

from soulkeep import words
from soulkeep.errors import UsageError
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.persona.profile import Recollection
from soulkeep.persona.relics.writing import Outline, bullet, inert, quoted, say, section

Answers = Mapping[str, str | list[str]]
SEVERAL = ("catchphrases", "never_says", "taboos", "memories")  # asked again until the answer is empty


def questions(language: str, name: str) -> dict[str, str]:
    return {key: text.format(name=name) for key, text in words.entry(language, "persona.interview").items()}


def add_answers(outline: Outline, answers: Answers) -> None:
    language, known = outline.language, questions("en", "")
    given: dict[str, list[str]] = {key: [] for key in known}
    for key, answer in answers.items():
        parts = [answer] if isinstance(answer, str) else answer
        if (
            key not in known
            or not isinstance(parts, list)
            or not all(isinstance(part, str) for part in parts)
        ):
            raise UsageError("persona.bad_answers", known=", ".join(known))
        given[key] = [mask_secrets(part.strip()) for part in parts if part.strip()]
    if not any(given.values()):
        raise UsageError("persona.bad_answers", known=", ".join(known))
    outline.relation = outline.relation or inert(" ".join(given["relation"]))
    outline.identity += [f"- {inert(text)}" for text in given["about"]]
    outline.personality["behaviour"] = [f"- {inert(text)}" for text in given["manner"]]
    outline.personality["expression"] = [
        bullet(language, say(language, key), quoted(text))
        for key in ("address", "catchphrases", "never_says")
        for text in given[key]
    ]
    outline.personality["emotion"] = [
        bullet(language, say(language, "taboos"), inert(t)) for t in given["taboos"]
    ]
    outline.memories += [recounted(language, text) for text in given["memories"]]


def recounted(language: str, text: str) -> str:
    year = re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)", text)
    memory = Recollection(
        "", text, title=inert(text, 40), when=year[0] if year else "", level="impression",
        source=say(language, "creator"),
    )  # fmt: skip
    return section(language, memory)
