"""The check that a rule's own words suggest. It does nothing until the person approves it."""

import re
from itertools import pairwise

from soulkeep import words
from soulkeep.forge.classifier import terms
from soulkeep.nlp.patterns import pattern
from soulkeep.nlp.segment import folded

_PATH = re.compile(
    r"(?<![\w/.*-])(?:[\w*.-]*[\w*]/[\w*./-]*|[\w*-]*(?:\.[a-z][\w*-]*)+)(?<!\.)", re.ASCII | re.IGNORECASE
)
_WORD = re.compile(r"--?[a-z][\w-]*|[a-z][\w+]*(?:-[a-z]+)?", re.ASCII)


def suggested(text: str) -> dict[str, list[str]] | None:
    """Only for a rule without exceptions, which speaks against a known program or against changing a path."""
    plain, language = folded(text), terms.language_of_cues(text)
    if terms.cue("conditional", language).search(plain):
        return None
    programs, paths, wanted = list[str](), list[str](), set[str]()
    for start, end in _clauses(plain):
        against = terms.cue("against", language).search(plain, start, end)
        cut = against.start() if against else end
        wanted.update(_WORD.findall(plain[start:cut]))
        programs += _programs(_WORD.findall(plain[against.end() : end])) if against else []
        if against and pattern("rule_words.changing").search(plain[cut:end]):
            paths += _PATH.findall(text[start:end])
    checks = {"programs": [name for name in dict.fromkeys(programs) if name not in wanted], "paths": paths}
    return {kind: names for kind, names in checks.items() if names} or None


def _clauses(plain: str) -> list[tuple[int, int]]:
    edges = [0, *(gap.end() for gap in re.finditer(r"[,;，；。]|\. | but | - ", plain)), len(plain)]
    return list(pairwise(edges))


def _programs(said: list[str]) -> list[str]:
    """Those that follow a "not". "Don't use docker compose" leaves docker itself alone."""
    known, found = words.entry("any", "programs.subcommands"), list[str]()
    for place, word in enumerate(said):
        may_lead = word in words.entry("en", "rule_words.before_a_program").split()
        if not (word in known or may_lead or found):
            break  # "don't forget to run pytest" is against forgetting
        if word in words.entry("en", "rule_words.conditions").split():
            return []
        if word in known:
            after = said[place + 1 : place + 4]
            name = [word, *(after[:1] if after and after[0] in known[word].split() else [])]
            name += [option for option in after if option.startswith("-")]
            if len(name) > 1 or word not in words.entry("any", "programs.never_whole"):
                found.append(" ".join(name))
    return found
