"""How someone writes, counted from their real lines."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median

from soulkeep import words
from soulkeep.nlp.segment import EMOJI, has_chinese
from soulkeep.persona.cues import cue, plain

_FEWEST_LINES = 8
_FEWEST_CALLS = 2
# Each habit is named when its share of the lines is below the first limit, or above the second.
_HABITS: dict[str, tuple[Callable[[str], object], float, float]] = {
    "lower_case": (lambda line: line[:1].islower(), 0, 0.5),
    "unclosed": (lambda line: line[-1:].isalnum(), 0, 0.6),
    "emoji": (EMOJI.search, 0.02, 0.25),
    "exclaims": (re.compile("[!！]").search, 0.03, 0.35),
    "asks": (re.compile("[?？]").search, 0, 0.4),
    "trails": (re.compile(r"\.\.|…|。。").search, 0, 0.25),
}


def habits_of(lines: Sequence[str], language: str) -> str:
    """For a writer to follow. Empty if there are too few lines to tell."""
    if len(lines) < _FEWEST_LINES:
        return ""
    text = words.entry(language, "persona_lines.prompt.habits")
    chinese = 2 * sum(map(has_chinese, lines)) > len(lines)
    length = median(len(line) if chinese else len(line.split()) for line in lines)
    found = [text["characters" if chinese else "words"].format(count=round(length))]
    for name, (shows, rarely, often) in _HABITS.items():
        share = sum(bool(shows(line)) for line in lines) / len(lines)
        found += [text[f"never_{name}"]] if share < rarely else [text[name]] if share > often else []
    return " ".join(found)


def address_in(lines: Sequence[str], user_names: Sequence[str]) -> str:
    """What they most often call the user: an endearment, or the user's name, whole or shortened."""
    given = [name.split()[0] for name in user_names if name.strip() and name.lower() != "user"]
    forms = [name[:end] for name in given if name.istitle() for end in range(3, len(name))]
    calls = Counter[str]()
    for line in lines:
        calls.update({found[found.lastindex or 0] for found in cue("cues.endearment").finditer(plain(line))})
        calls.update(
            form
            for form in (*given, *forms)
            if len(form) > 1 and re.search(rf"(?<![A-Za-z]){re.escape(form)}(?![A-Za-z'’])", line)
        )
    return next((name for name, count in calls.most_common(1) if count >= _FEWEST_CALLS), "")
