"""The words of a text that carry facts, and the names and numbers among them."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from soulkeep import words
from soulkeep.nlp.numbers import HAN_NUMERALS, number_words, value_of
from soulkeep.nlp.patterns import one_of
from soulkeep.nlp.segment import HAN, has_chinese
from soulkeep.nlp.usage import frequency
from soulkeep.nlp.word_kinds import Kind, kinds_of
from soulkeep.persona.cues import cue, listed, plain, visible

_WORD = re.compile(r"[A-Za-zÀ-ɏ]+(?:'[A-Za-z]+)?")
_HAN_RUN = re.compile(f"[{HAN}]+")
_IN_DICTIONARY = Kind.CAN_BE_NOUN | Kind.CAN_BE_VERB | Kind.CAN_BE_ADJECTIVE | Kind.ADVERB
_PLACE = Kind.TOWN | Kind.MAJOR_PLACE
_COMMON_WORD = 2e-5  # a Chinese word this frequent is no one's name, however it is tagged


class Term(NamedTuple):
    word: str
    key: str  # the same for every inflection, and for everyday synonyms
    weight: int  # 1 an action or a quality, 2 a thing, 3 a detail that no paraphrase changes


@cache
def _same() -> dict[str, str]:
    groups = [
        g.split()
        for language in words.LANGUAGES
        for g in words.entry(language, "persona_words.same").split(",")
    ]
    return {word: group[0] for group in groups for word in group}


@lru_cache(maxsize=20_000)
def key_of(word: str) -> str:
    word = _same().get(word) or _same().get(word.removesuffix("s"), word)
    if not word.isascii():
        return word
    stem = re.sub(r"(?<=[a-z]{3})(?:ing|ed|(?<!s)s)$", "", re.sub(r"(?<=[a-z]{2})i(?:es|ed)$", "y", word))
    return re.sub(r"(?<=[a-z]{2})(?:(?<!e)e|([a-df-z])\1)$", lambda match: match[1] or "", stem)


def broader(keys: set[str]) -> set[str]:
    """A terrier is a dog, but a dog need not be a terrier, and a terrier is no spaniel."""
    return {_broader()[key] for key in keys & _broader().keys()}


@cache
def _broader() -> dict[str, str]:
    groups = (group.split() for group in words.entry("en", "persona_words.sorts").split(","))
    return {key_of(word): key_of(group[0]) for group in groups for word in group[1:]}


@cache
def _keys(name: str) -> frozenset[str]:
    return frozenset(map(key_of, listed(f"words.{name}")))


@lru_cache(maxsize=4096)
def terms_in(text: str) -> tuple[Term, ...]:
    text = _with_plain_words(text)
    named = {found[1] for found in cue("words.as_noun").finditer(text)}
    found = [_english(word.removesuffix("'s"), word in named) for word in _WORD.findall(text)]
    found += [_chinese(word, tag) for word, tag in _tagged(text)]
    return tuple({term.key: term for term in found if term}.values())


def _with_plain_words(text: str) -> str:
    return cue("words.winning").sub(words.say("en", "persona_words.win"), plain(text))


def keys_in(text: str) -> set[str]:
    return {term.key for term in terms_in(text)}


def all_keys(text: str) -> set[str]:
    """Of every word, however slight."""
    text = _with_plain_words(text)
    found = [word.removesuffix("'s") for word in _WORD.findall(text)] + [word for word, _ in _tagged(text)]
    return set(map(key_of, found))


def _tagged(text: str) -> list[tuple[str, str]]:
    if not has_chinese(text):
        return []
    import rjieba

    return [pair for run in _HAN_RUN.findall(text) for pair in rjieba.tag(run)]


def _english(word: str, is_noun: bool) -> Term | None:
    key, kinds = key_of(word), kinds_of(word)
    if key in _keys("details"):
        return Term(word, key, 3)
    if len(word) < 3 or word in listed("words.small") or _is_slight(word) or kinds & Kind.ADVERB:
        return None
    if word in number_words() or cue("words.noise").fullmatch(word):
        return None
    if kinds & Kind.NOUN:
        if kinds & (Kind.FOOD | Kind.ANIMAL | Kind.INSTRUMENT):
            return Term(word, key, 3)
        return Term(word, key, 2 if kinds & Kind.THING or not cue("words.abstract").fullmatch(word) else 1)
    if kinds & Kind.ADJECTIVE:
        return None
    is_action = kinds & Kind.VERB and not kinds & Kind.PASTIME and not (is_noun and kinds & Kind.THING)
    return Term(word, key, 1 if is_action else 2)


def _is_slight(word: str) -> bool:
    """ "Car" has the stem of "care", and "plane" that of "plan", but they are things."""
    if kinds_of(word) & Kind.NOUN and kinds_of(word) & Kind.THING and not word.endswith(("ing", "ed")):
        return any(
            _same().get(form, form) in listed("words.slight") for form in (word, word.removesuffix("s"))
        )
    return key_of(word) in _keys("slight")


def _chinese(word: str, tag: str) -> Term | None:
    if detail := cue("words.detail_parts").search(word):
        return Term(detail[0], key_of(detail[0]), 3)
    if word in listed("words.details"):
        return Term(word, key_of(word), 3)
    pairs = (word[start : start + 2] for start in range(len(word) - 1))
    if tag[0] != "n" and (inside := next((pair for pair in pairs if pair in listed("words.details")), None)):
        return Term(inside, key_of(inside), 3)  # a set phrase, such as "build a snowman"
    slight = listed("words.slight")
    if word in slight or word in listed("words.small") or all(char in slight for char in word):
        return None
    if tag[0] in "ns":
        return Term(word, key_of(word), 2)
    return Term(word, key_of(word), 1) if tag[0] in "vlj" else None


def is_past_verb(word: str) -> bool:
    if re.sub("^(?:re|over|un|out)(?=[a-z]{4})", "", word) in listed("words.past_verbs"):
        return True
    # "Bed", "shed" and "need" only look as if they had an ending.
    return bool(re.fullmatch(r"\w*[aeiouy]\w*(?<!e)ed", word) and kinds_of(word) & Kind.CAN_BE_VERB)


def is_imperative(clause: str) -> bool:
    """A bare verb and then its object, where "Loans are…" and "Surgery sounds…" begin with a subject."""
    first, _, rest = clause.partition(" ")
    is_verb = kinds_of(first) & Kind.CAN_BE_VERB and not is_past_verb(first) and not first.endswith("ing")
    return bool(is_verb and first not in listed("words.small") and cue("check.takes_object").match(rest))


def names_in(sentence: str) -> list[str]:
    """People, places and other proper names, in lower case."""
    text, found = visible(sentence), []
    for match in _WORD.finditer(text):
        written = re.sub("'[A-Za-z]+$", "", match[0])
        word, lead = written.lower(), text[max(0, match.start() - 60) : match.start()]
        if len(word) < 2 or match[0].lower().endswith("n't") or word in listed("words.not_names"):
            continue
        if word in listed("words.small") or word in number_words():
            continue
        if " " in plain(word):  # "Im", "Dont"
            continue
        kinds = kinds_of(word)
        opens = not re.search(r"[\w,] ?$", lead) or written.isupper()
        if written[0].isupper() and not opens:
            found.append(word)
        elif not kinds & _IN_DICTIONARY and not cue("words.noise").fullmatch(word):
            introduced = cue("words.before_name").search(lead.lower())
            if (
                (written.istitle() and key_of(word) not in _keys("slight"))
                or kinds & Kind.MAJOR_PLACE
                or introduced
            ):
                found.append(word)
        elif (
            written.istitle()
            and word in listed("words.also_names")
            and _acts(text[match.start() + len(word) :])
        ):
            found.append(word)
    if has_chinese(text):
        found += [match[0] for match in cue("words.titled_name").finditer(text) if not match[0].isascii()]
        found += [word for word, tag in _tagged(text) if _is_chinese_name(word, tag)]
    return [name for name in dict.fromkeys(found) if name not in listed("words.not_names")]


def _acts(rest: str) -> bool:
    """ "Bill was…" is a man, where "Mark my words" is not."""
    return cue("words.after_name").match(plain(rest)) is not None


def _is_chinese_name(word: str, tag: str) -> bool:
    if len(word) < 2 or word in listed("words.slight"):
        return False
    if tag in ("ns", "nt"):
        return bool(kinds_of(word) & _PLACE or cue("words.place_name").fullmatch(word))
    if tag in ("nr", "nrt", "nrfg", "nz"):
        is_name = cue("words.personal_name").fullmatch(word) and frequency(word) < _COMMON_WORD
        return bool(is_name or kinds_of(word) & Kind.MAJOR_PLACE)
    return False


def numbers_in(text: str) -> list[float]:
    """Figures of speech, such as "one thing" and 千万别, are not numbers."""
    found = _number().findall(cue("words.not_numbers").sub(" ", plain(text)))
    return [value for value in map(value_of, found) if value is not None]


@cache
def _number() -> re.Pattern[str]:
    word = one_of(number_words())
    return re.compile(
        rf"\d{{1,3}}(?:,\d{{3}})+|\d{{1,15}}(?:\.\d+)?|\b{word}(?:[- ]{word})*\b|[{HAN_NUMERALS}]{{1,12}}"
    )
