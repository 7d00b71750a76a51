"""Whether a value that the tagger marked is whole, and of the sort that its field holds."""

import re

from soulkeep import words
from soulkeep.archive.ages import years_in
from soulkeep.archive.stated.english.phrases import head_kinds, listed
from soulkeep.archive.stated.frames import TOPIC
from soulkeep.language.patterns import macro
from soulkeep.language.segment import folded, has_chinese
from soulkeep.language.word_kinds import Kind

_CUES = "tagged"
_WORDS = re.compile(r"[^\W_][\w'.&+#-]*(?: [\w'.&+#-]+){0,5}")
_LONGEST_CHINESE = 12
_AGES = range(10, 106)
_ONE_CHARACTER_WILL_DO = ("pets", "food_preferences", "food_dislikes")
_PROPER = ("name", "nickname", "location", "hometown", "company")
_COMMON_WORD = Kind.CAN_BE_NOUN | Kind.CAN_BE_VERB | Kind.CAN_BE_ADJECTIVE


def has_cue(key: str, passage: str, start: int, end: int) -> bool:
    """Some fields are never stated without certain words, such as "sleep" or "wake" for a sleep schedule."""
    language = "zh" if has_chinese(passage) else "en"
    if key not in words.entry(language, f"{_CUES}.macros"):
        return True
    marked = folded(f"{passage[:start]}<{passage[start:end]}>{passage[end:]}")
    return bool(macro(_CUES, key, language).search(marked))


def is_plausible(key: str, value: str) -> bool:
    plain = folded(value)
    language = "zh" if has_chinese(plain) else "en"
    if not _WORDS.fullmatch(plain) or macro(TOPIC, "pointing", language).search(plain):
        return False
    if key == "age":
        return years_in(value) in _AGES
    if language == "zh":
        return len(plain) <= _LONGEST_CHINESE and (len(plain) > 1 or key in _ONE_CHARACTER_WILL_DO)
    phrase = plain.split()
    if len(plain) < 2 or listed("stops", phrase[0]) or listed("stops", phrase[-1]):
        return False
    kinds = head_kinds(phrase)
    is_common_word = value.islower() and len(phrase) == 1 and bool(kinds & _COMMON_WORD)
    if is_common_word and key in _PROPER:
        return listed("given_names", plain) if "name" in key else Kind.MAJOR_PLACE in kinds
    if is_common_word and key == "occupation":
        return bool(kinds & (Kind.JOB | Kind.PERSON)) or listed("fields", plain)
    return True
