"""Whether an instruction file already holds a rule, and whether one wording reverses another."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from soulkeep.documents import document, markdown, versions
from soulkeep.documents.instruction_files import project_files, standing_files
from soulkeep.errors import SoulError
from soulkeep.forge.classifier import terms
from soulkeep.forge.classifier.claims import claims_in, lead_of
from soulkeep.home import Home
from soulkeep.nlp.usage import frequency
from soulkeep.nlp.verifier import verify

_ENTAILED, _CONTRADICTED = 0.6, 0.8
_TELLING = 2e-5  # a word this rare names a subject by itself
_MOST_VERIFIED = 3
_SHORT_LINE = 3  # subject words


class InstructionFile:
    def __init__(self, home: Home, path: Path) -> None:

        try:
            self._lines = versions.readable_lines(home.db, document.read(path))
        except (SoulError, OSError):
            self._lines = []  # `forge reflect` reports a file that cannot be read

    @cached_property
    def _stances(self) -> dict[str, str]:
        general = (claim for claim in claims_in(self._lines) if not terms.work_words(claim.sentence))
        return {claim.stance: claim.line for claim in general}

    @cached_property
    def _blocks(self) -> dict[str, dict[str, int]]:
        return {block: terms.leanings(markdown.unwrapped(block)) for block in markdown.blocks(self._lines)}

    def holder(self, text: str, stance: str | None, subject: dict[str, int]) -> str | None:
        """The block that says the rule. `subject` has the words that its wordings share, with their sides."""
        if stance:
            return self._stances.get(stance)
        shared = {block: subject.keys() & stated.keys() for block, stated in self._blocks.items()}
        near = sorted((block for block in shared if shared[block]), key=lambda block: -len(shared[block]))
        for block in near[:_MOST_VERIFIED]:
            sides = [subject[term] * self._blocks[block][term] for term in shared[block]]
            # A short line on the subject is the rule. A long one may only mention the subject.
            is_named = any(frequency(term) < _TELLING for term in shared[block])
            is_on_it = len(sides) > 1 or len(self._blocks[block]) <= _SHORT_LINE * (1 + is_named)
            if is_on_it and min(sides) > 0 and 3 * len(sides) >= len(subject):
                return block
            is_entailed = verify([(_said_in(block), text)])[0].entailed >= _ENTAILED
            if is_entailed and not swap_sides(self._blocks[block], subject):
                return block
        return None


def files_for(home: Home, project: str | None) -> list[Path]:
    return [*(project_files(Path(project)) if project else ()), *standing_files(home)]


def text_of(block: str) -> str:
    return re.sub(r"^[-*+] +", "", markdown.unwrapped(block))


def contradicted(text: str, blocks: Sequence[str]) -> str | None:
    """A block that says the opposite and nothing else: "Use npm", when the rule is "Use pnpm, not npm"."""
    wanted = terms.leanings(text)
    for block in blocks:
        stated = terms.leanings(block)
        if stated and all(wanted.get(term) == -side for term, side in stated.items()):
            return block
    return None


def reverses(later: str, earlier: str) -> bool:
    """The words must take opposite sides on one subject, and the verifier must agree unless they swap two."""
    first, second = terms.leanings(later), terms.leanings(earlier)
    if swap_sides(first, second):
        return True
    opposed = [term for term in first.keys() & second.keys() if first[term] != second[term]]
    is_central = any(frequency(term) < _TELLING for term in opposed) or 2 * len(opposed) >= len(second) > 0
    return is_central and verify([(later, earlier)])[0].contradicted >= _CONTRADICTED


def swap_sides(first: dict[str, int], second: dict[str, int]) -> bool:
    """Whether two leanings are like those of "tabs, not spaces" and "spaces, not tabs"."""
    return {first[term] for term in first.keys() & second.keys() if first[term] != second[term]} == {1, -1}


def _said_in(block: str) -> str:
    line = markdown.unwrapped(block)
    return line[len(lead_of(line)) :].replace("*", "").replace("`", "")
