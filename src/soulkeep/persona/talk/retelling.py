"""A record in the persona's own mouth: "He taught Josie to ride" becomes "I taught you to ride".

A wrong pronoun would invent a memory, so the retelling stops at the first sentence that leaves any doubt.
"""

import re
from collections.abc import Mapping
from typing import Any

from soulkeep import words
from soulkeep.nlp.patterns import one_of
from soulkeep.nlp.segment import language_of, sentences
from soulkeep.nlp.word_kinds import Kind, kinds_of
from soulkeep.persona.check.roles import own_pronoun
from soulkeep.persona.check.terms import is_past_verb, names_in
from soulkeep.persona.cues import QUOTED, cue, has, listed, plain
from soulkeep.persona.profile import Persona

_SUBJECT, _OBJECT, _OWNER = range(3)
_LONGEST = 240  # characters
_NO_ONE_PERSON = ("team", "place", "moment")  # whose name is never "I"


def retold(text: str, persona: Persona) -> tuple[str, str]:
    """The opening sentences that are safe to put in the first person, and the remainder as it stands."""
    language, parts = language_of(text), sentences(text)
    gap = words.say(language, "persona_lines.gap")
    # A Chinese elder speaks of herself by her title, so it stays.
    own_names = [name for name in _names(persona) if name.isascii() and persona.kind not in _NO_ONE_PERSON]
    names = dict.fromkeys(own_names, "i") | dict.fromkeys(persona.user_names, "you")
    kept: list[str] = []
    for place, sentence in enumerate(parts):
        before = gap.join([*parts[:place], ""])
        cast = _pronouns(sentence, before, persona)
        sentence = _as_we(sentence, before, persona)
        said = "" if cast is None else _recast(sentence, names | cast, language, itself=_itself(persona))
        if (
            not said
            or has("retelling.unfit", parts[place])
            or has("retelling.plural", QUOTED.sub("", sentence))
        ):
            break
        if len(gap.join([*kept, said])) > _LONGEST:
            break
        kept.append(said)
    return gap.join(kept), gap.join(parts[len(kept) :])


def _as_we(sentence: str, before: str, persona: Persona) -> str:
    """ "They ate" is "we ate" once the user has been named, if nobody and nothing else could be "they"."""
    forms = _table(language_of(sentence))["we"]

    def turned(found: re.Match[str]) -> str:
        lead = before + sentence[: found.start()]
        # With nothing before it, the rest of the sentence says who they are.
        about = lead if re.search(r"\w+\W+\w", lead) else sentence
        user = [*persona.user_names, *(_forms(theirs) if (theirs := _users_pronoun(persona)) else ())]
        only_us = _first(about, user) and not _has_others(about, persona, "they")
        if not only_us or has("retelling.several", lead) or QUOTED.search(sentence):
            return found[0]
        word = str(forms.get(found[0].lower(), found[0]))
        return word.capitalize() if found[0].istitle() else word

    return _pattern(list(forms)).sub(turned, sentence) if persona.kind == "human" else sentence


def _pronouns(sentence: str, before: str, persona: Persona) -> dict[str, str] | None:
    """Which of the two each pronoun in the sentence stands for. None if one of them is in doubt."""
    own, theirs, cast = own_pronoun(persona), _users_pronoun(persona), dict[str, str]()
    for pronoun in listed("check.roles.third"):
        for found in _pattern(_forms(pronoun)).finditer(QUOTED.sub(_blanked, sentence)):
            lead = before + sentence[: found.start()]
            rivals = _has_others(lead, persona, pronoun)
            named = bool(_first(lead, persona.user_names))
            is_not_user = theirs or not named or not _could_be(plain(persona.user_names[0]), pronoun, persona)
            if pronoun == own and not rivals and is_not_user:
                cast |= dict.fromkeys(_forms(pronoun), "i")
            elif pronoun == theirs and not rivals:
                cast |= dict.fromkeys(_forms(pronoun), "you")
            elif pronoun == own or named or not rivals:
                return None
    return cast


def speaks_of_another(text: str) -> bool:
    return any(_first(text, _forms(pronoun)) for pronoun in listed("check.roles.third"))


def turned_round(sentence: str) -> str:
    """`SKILL.md` addresses the persona: "You kept the lock" is "I kept the lock"."""
    language = language_of(sentence)
    return _recast(sentence, dict.fromkeys(_table(language)["you"], "i"), language, checked=False)


def as_heard(text: str) -> str:
    """The user's words as the persona would put them: "I miss your cake" is "you miss my cake"."""
    swapped = _table(language_of(text))["swapped"]
    return _pattern(list(swapped)).sub(
        lambda found: swapped[found[1].lower()] + (found[2] or ""), plain(text)
    )


def roughly_retold(text: str, persona: Persona) -> str:
    """For the verifier, which is best with one voice. Where `retold` would stop, this guesses."""
    story, rest = retold(text, persona)
    language, own = language_of(text), own_pronoun(persona)
    cast = dict.fromkeys(_names(persona) if persona.kind not in _NO_ONE_PERSON else (), "i")
    cast |= dict.fromkeys(persona.user_names, "you")
    for pronoun, who in ((own, "i"), (_users_pronoun(persona), "you")):
        cast |= dict.fromkeys(_forms(pronoun) if pronoun else (), who)
    # An interview's memories are in the user's voice.
    if has("cues.of_me", QUOTED.sub("", rest)) and _first(rest, [n for n, who in cast.items() if who == "i"]):
        rest = as_heard(rest)
    return " ".join(
        [story, *(_recast(part, cast, language, checked=False) for part in sentences(rest))]
    ).strip()


def _blanked(quotation: re.Match[str]) -> str:
    return " " * len(quotation[0])


def _itself(persona: Persona) -> str:
    """A pet remembers in the third person, by its shortest name."""
    return min(_names(persona), key=len, default="") if persona.kind == "pet" else ""


def _recast(
    sentence: str, cast: Mapping[str, str], language: str, *, checked: bool = True, itself: str = ""
) -> str:
    """Empty if a verb would have to change its ending."""
    table, said, place = _table(language), "", 0
    cast = {word.lower(): who for word, who in cast.items()}
    quoted = [found.span() for found in QUOTED.finditer(sentence)]
    for found in _pattern(list(cast)).finditer(sentence) if cast else ():
        if found.start() < place or any(start <= found.start() < end for start, end in quoted):
            continue
        who, lead, rest = cast[found[1].lower()], sentence[: found.start()], sentence[found.end() :]
        case = _case(found, lead, rest) if language == "en" else _SUBJECT
        said, place = said + sentence[place : found.start()], found.end()
        word = table[who][case]
        if itself and who == "i":
            said += table["named"][case].format(name=itself)
            continue
        if language == "en" and case == _SUBJECT and (verb := re.match(r"(?: |(?='))('?\w+)", rest)):
            if agreed := table[f"after_{who}"].get(verb[1]):
                word, place = f"{word} {agreed}", place + verb.end()
            elif checked and not is_past_verb(verb[1]) and not has("retelling.unchanging", verb[1]):
                return ""
        said += word.capitalize() if not re.search(r"\w", lead) else word
    return said + sentence[place:]


def _case(found: re.Match[str], lead: str, rest: str) -> int:
    word, following = found[1].lower(), next(iter(re.findall(r"^ ([\w-]+)", rest)), "")
    if found[2] or word in listed("retelling.owners"):
        return _OWNER
    if word in listed("retelling.owner_or_object"):
        is_alone = not following or following in listed("words.small")
        return _OBJECT if is_alone and not _opens_a_thing(rest) else _OWNER
    opens = word in listed("check.roles.third") or has("retelling.before_subject", f"{lead}#")
    opens |= has("retelling.after_subject", rest)
    return _SUBJECT if opens else _OBJECT


def _opens_a_thing(rest: str) -> bool:
    """ "Her back light" is hers, where "drove her back home" is her."""
    found = cue("retelling.before_thing").match(rest)
    return found is not None and found[1] not in listed("words.small")


def _users_pronoun(persona: Persona) -> str:
    """Known only if it differs from the persona's, and follows the user's name with nobody else about."""
    own = own_pronoun(persona)
    for pronoun in sorted(listed("check.roles.third") - {own}) if own else ():
        for memory in persona.memories:
            found = _first(memory.text, _forms(pronoun))
            lead = memory.text[: found.start()] if found else ""
            if _first(lead, persona.user_names) and not _has_others(lead, persona):
                return pronoun
    return ""


def _has_others(text: str, persona: Persona, pronoun: str = "") -> bool:
    """Whether anyone but the two is named, whom the `pronoun` could mean."""
    ours = plain(" ".join([*_names(persona), *persona.user_names, persona.address]))
    for name in _names(persona):
        text = text.replace(name, " ")
    people = [found[0] for found in cue("retelling.people").finditer(plain(text))]
    named = (name for part in sentences(text) for name in names_in(part))
    people += [name for name in named if name not in ours and name not in listed("words.details")]
    return any(not pronoun or _could_be(person, pronoun, persona) for person in people)


def _could_be(person: str, pronoun: str, persona: Persona) -> bool:
    """ "Wife" is not "he", nor is Noreen once the folder has said "wife Noreen". A town is nobody."""
    record = plain(" ".join([persona.identity, *(memory.text for memory in persona.memories)]))
    places = [found.span() for found in re.finditer(rf"(?<![a-z]){re.escape(person)}(?![a-z])", record)]
    around = [f"{record[max(0, start - 30) : start]}#{record[end : end + 20]}" for start, end in places]
    titles = {person, *(title for text in around for title in re.findall(r"(\w+),? ?#", text))}
    never = _table(language_of(pronoun))["never"].get(pronoun, "").split()
    if any(
        title == word or (not word.isascii() and title.endswith(word)) for title in titles for word in never
    ):
        return False
    if has("retelling.people", person) or not around:
        return True
    hint = "retelling.as_place" if kinds_of(person) & (Kind.TOWN | Kind.MAJOR_PLACE) else "retelling.as_thing"
    return not all(has(hint, text) or has("retelling.as_thing", text) for text in around)


def _names(persona: Persona) -> list[str]:
    """The longest first, so that "Grandpa Alden" is one name."""
    whole = [alias for alias in persona.aliases if alias not in (persona.slug, "") and not alias.islower()]
    given = [
        part for alias in whole for part in alias.split()[:1] + alias.split()[1:2] * (alias == persona.name)
    ]
    given = [part for part in given if part.lower() not in listed("words.small")]
    return sorted({*whole, *given}, key=len, reverse=True)


def _forms(pronoun: str) -> list[str]:
    return list(_table(language_of(pronoun)).get(pronoun, [pronoun]))


def _first(text: str, options: list[str]) -> re.Match[str] | None:
    return _pattern(options).search(text) if options else None


def _pattern(options: list[str]) -> re.Pattern[str]:

    return re.compile(rf"(?<![a-z])({one_of(options)})(['’]s)?(?![a-z])", re.IGNORECASE)


def _table(language: str) -> dict[str, Any]:
    return dict(words.entry(language, "persona_retelling.forms"))
