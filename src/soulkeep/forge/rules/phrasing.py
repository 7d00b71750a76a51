"""Wording what the person said as one instruction."""

import re

from soulkeep import words
from soulkeep.forge.classifier import terms
from soulkeep.forge.rules.remarks import forms_of, pattern
from soulkeep.forge.wording import as_sentence
from soulkeep.nlp.segment import EMOJI, ends_in_question_mark, folded
from soulkeep.printable import one_line

_LONGEST = 200


def instruction(remark: str) -> str | None:
    """The remark without its frame, and turned round if it is a complaint. None if it instructs nothing."""
    text, language = _bare(remark), terms.language_of_cues(remark)
    for opening, instead in words.entry(language, "rule_words.wording.turned"):
        turned, count = re.subn(opening, instead, text, count=1, flags=re.IGNORECASE)
        if count:
            return as_sentence(re.split("[?？]", turned)[0], language)
    is_plain = not ends_in_question_mark(remark.rstrip()) or text != remark.rstrip("?？ ")
    if is_plain and pattern("wording.instruction", language).search(folded(text)):
        return as_sentence(text, language)
    return None


def worded(remark: str) -> str:
    """An instruction, or else the person's own words in quotation marks."""
    key = "complained" if "complaint" in forms_of(remark) or ends_in_question_mark(remark) else "quoted"
    return instruction(remark) or words.say(
        terms.language_of_cues(remark), f"rule_words.wording.{key}", text=_bare(remark)
    )


def _bare(remark: str) -> str:
    text = one_line(EMOJI.sub("", remark).replace("<!--", "").replace("-->", "").lstrip("-*•# "), _LONGEST)
    for edge in ("opening", "closing"):
        found = pattern(f"wording.{edge}", terms.language_of_cues(text)).search(folded(text))
        if found and len(found[0]) < len(text):
            text = (text[: found.start()] + text[found.end() :]).strip()
    return text.rstrip(".。!！,，?？ ")
