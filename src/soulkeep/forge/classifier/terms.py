"""Clauses, and the words in them that say what they are about."""

import re
from functools import cache, lru_cache

from soulkeep import words
from soulkeep.nlp.patterns import expanded
from soulkeep.nlp.segment import folded, has_chinese, tokens

CUES = "forge_cues"


@cache
def cue(name: str, language: str) -> re.Pattern[str]:
    """A macro of the cue file, for `folded` text."""
    return compiled(f"{{{name}}}", language)


def compiled(template: str, language: str) -> re.Pattern[str]:
    """In English, only whole words match."""
    source = expanded("".join(template.splitlines()), CUES, language)
    return re.compile(rf"(?<![a-z'])(?:{source})(?![a-z])" if language == "en" else source)


def language_of_cues(text: str) -> str:
    """Chinese grammar carries a mixed sentence, however many English terms it holds."""
    return "zh" if has_chinese(text) else "en"


def has_cue(name: str, text: str) -> bool:
    return cue(name, language_of_cues(text)).search(folded(text)) is not None


def opens_with_cue(name: str, text: str) -> bool:
    return cue(name, language_of_cues(text)).match(folded(text)) is not None


def clause_spans(plain: str) -> list[tuple[int, int]]:
    spans, start = [], 0
    for gap in re.finditer(words.entry(language_of_cues(plain), f"{CUES}.clause_break"), plain):
        spans.append((start, gap.start()))
        start = gap.end()
    return [(start, end) for start, end in (*spans, (start, len(plain))) if plain[start:end].strip()]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    for ending, restored in words.entry("en", f"{CUES}.endings") if word.isascii() else ():
        if word.endswith(ending) and len(word) > len(ending) + 2:
            return str(word[: -len(ending)] + restored).replace("iz", "is")
    return word


@lru_cache(maxsize=50_000)
def is_plain(word: str) -> bool:
    """Whether a word only frames a remark ("please", "again", "answers") and names no subject."""
    plain = words.word_set(f"{CUES}.words.plain")
    if word in plain or word.removesuffix("s") in plain or word.removesuffix("'s") in plain:
        return True
    return has_chinese(word) and words.word_set(f"{CUES}.words.plain_characters").issuperset(word)


def subject_words(text: str) -> list[str]:
    return [word for word in tokens(text) if not is_plain(word)]


def signed_words(text: str) -> list[tuple[str, bool]]:
    """Each word, and whether it is spoken against: in "tabs, not spaces", only "spaces" is."""
    plain, language = folded(text), language_of_cues(text)
    found = []
    for start, end in clause_spans(plain):
        clause = plain[start:end]
        if against := cue("against", language).search(clause):
            cut = against.start()
        else:
            cut = 0 if cue("against_after", language).search(clause) else len(clause)
        found += [(word, False) for word in tokens(clause[:cut])]
        found += [(word, True) for word in tokens(clause[cut:])]
    return found


def leanings(text: str) -> dict[str, int]:
    """For each subject word's stem, 1 if the text is for it and -1 if it is against."""
    return {stem(word): -1 if against else 1 for word, against in signed_words(text) if not is_plain(word)}


def are_opposed(one: str, other: str) -> bool:
    first, second = leanings(one), leanings(other)
    return sum(first[term] * second[term] for term in first.keys() & second.keys()) < 0


def kin_of(text: str) -> set[str]:
    """The listed subjects that a text names, each known by its first word."""
    plain = folded(text)
    stems = {stem(word) for word in tokens(plain)}
    found = {subject for word in stems for subject in _kin().get(word, ())}
    if has_chinese(plain):
        found.update(s for word, of in _kin().items() if not word.isascii() and word in plain for s in of)
    return found


@cache
def _kin() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in words.in_all_languages("forge_subjects.kin"):
        for word in line.split():
            found.setdefault(stem(word), []).append(line.split()[0])
    return found


def work_words(text: str, kinds: tuple[str, ...] = ("steps", "material")) -> set[str]:
    """The tools and steps of the work, and the parts of a code base, that a text names."""
    return {stem(found) for kind in kinds for found in _work(kind).findall(folded(text))}


@cache
def _work(kind: str) -> re.Pattern[str]:
    names = words.entry("en", f"rule_words.{kind}").split()
    names += [
        name for name in words.entry("any", "programs.subcommands") if kind == "steps" and name != "python"
    ]
    chinese = "|".join(words.entry("zh", f"rule_words.{kind}").split())
    return re.compile(rf"(?<![a-z])(?:{'|'.join(names)})(?:s|es|d|ed|ing|ted|ting)?(?![a-z])|{chinese}")
