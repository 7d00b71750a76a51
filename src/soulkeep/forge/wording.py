"""Writing a rule in a file's own voice and language."""

import re
from collections import Counter
from collections.abc import Sequence

from soulkeep import words
from soulkeep.documents import markdown
from soulkeep.forge.classifier import stances, terms
from soulkeep.forge.classifier.claims import Claim, lead_of
from soulkeep.forge.classifier.subjects import OPPOSITE, SUBJECT_OF
from soulkeep.nlp.segment import folded, language_of

_BULLET = re.compile(r"[-*+] ")
_EMPHASIS = re.compile(r"^[*_]+|[*_]+$")


def voice_of(sentence: str) -> str:
    if terms.opens_with_cue("speaks_as_i", sentence):
        return "i"
    return "user" if terms.opens_with_cue("third_person", sentence) else "rule"


def rule(stance: str, language: str, voice: str = "rule") -> str:
    forms = words.entry(language, f"forge_rules.{stance}")
    return str(forms.get(voice) or forms["rule"])


def rewritten(line: str, contradicted: Sequence[Claim]) -> str:
    """The line with what was contradicted turned round. All else that it says is kept."""
    written: set[str] = set()
    for sentence in dict.fromkeys(claim.sentence for claim in contradicted):
        wrong = [claim.stance for claim in contradicted if claim.sentence == sentence]
        language, voice = language_of(sentence), voice_of(sentence)
        new = [rule(OPPOSITE[stance], language, voice) for stance in wrong if stance not in written]
        written.update(wrong)
        text = words.say(language, "forge_rules.join.sentences").join(
            [*_rest_of(sentence, wrong, language), *new]
        )
        opening, closing = (re.search(edge, sentence) for edge in (r"^[*_]*", r"[*_]*$"))
        if text and opening and closing:  # emphasis may open in one sentence and close in another
            text = opening[0] + text + closing[0]
        wrapped = r"[\s>]+".join(map(re.escape, sentence.split()))
        line = re.sub(wrapped, text.replace("\\", "\\\\"), line, count=1)
    return line.rstrip()


def _rest_of(sentence: str, wrong: Sequence[str], language: str) -> list[str]:
    """What a sentence says on other subjects: of "Be warm, curious and brief", the first two."""
    sentence = _EMPHASIS.sub("", sentence)
    subjects = {SUBJECT_OF[stance] for stance in wrong}
    pieces = re.split(words.entry(language, "forge_rules.join.pieces"), sentence.rstrip(".。!！;；"))
    kept = [
        piece.strip()
        for piece in pieces
        for found in [{SUBJECT_OF[item.stance] for item in stances.find(piece, is_line=True)}]
        if not found & subjects
        and (found or terms.cue("virtue", language).search(folded(piece)) or terms.work_words(piece))
    ]
    if not kept or len(kept) == len(pieces):
        return []
    opener = terms.cue("opener", language)
    if (
        (lead := opener.match(folded(sentence)))
        and not opener.match(folded(kept[0]))
        and len(kept[0].split()) < 3
    ):
        kept[0] = sentence[: lead.end()] + words.say(language, "forge_rules.join.sentences") + kept[0]
    return [as_sentence(words.say(language, "forge_rules.join.list").join(kept), language)]


def as_sentence(text: str, language: str) -> str:
    text = text.strip().rstrip(".。!！?？,，;；:：")
    for typed, meant in words.entry("en", "forge_cues.apostrophes"):
        text = re.sub(rf"(?<!\S){typed}(?= )", meant, text)
    first = text.partition(" ")[0]
    # "pnpm" is a name, and keeps its case.
    if terms.is_plain(first.lower().strip(",")) or terms.cue("opens_a_rule", "en").match(first):
        text = text[:1].upper() + text[1:]
    return text + words.say(language, "forge_rules.join.end")


def file_style(lines: Sequence[str], fallback: str) -> tuple[str, str, str]:
    """A file's language, its voice, and the bullet that a new line takes."""
    said = [line[len(lead_of(line)) :] for line in markdown.blocks(lines)]
    voices = Counter(map(voice_of, said))
    bullets = Counter(found[0] for line in lines if (found := _BULLET.match(line)))
    language = language_of(" ".join(said)) if said else fallback
    voice = max(voices, key=voices.__getitem__, default="rule")
    return language, voice, max(bullets, key=bullets.__getitem__, default="- ")


def inert(text: str) -> str:
    """For a Markdown file, in which a host imports an `@path`, and a leading `>` or `#` is markup."""
    text = re.sub(r"(?<![\w`])@[\w./~-]*\w", r"`\g<0>`", text)
    return f"\\{text}" if text.startswith((">", "#")) else text
