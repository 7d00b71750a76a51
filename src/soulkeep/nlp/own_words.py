"""What in a message is the speaker's own: not code, logs, quotations, pasted text or role-play."""

import re
from functools import cache

from soulkeep import words
from soulkeep.nlp.patterns import any_of, pattern
from soulkeep.nlp.segment import has_chinese, simplified

OWN_OUTPUT_MARK = "⟦soul"

# People do not type this much at once. Of a longer message only the lead-in is theirs.
_PASTED_LENGTH = 4000
_LEAD_IN_LENGTH = 300

_FENCED = re.compile(r"```.*?(?:```|\Z)|~~~\w*\n.*?(?:~~~|\Z)|\"\"\".*?(?:\"\"\"|\Z)", re.DOTALL)
_INLINE_CODE = re.compile(r"`[^`\n]{30,2000}`")
_URL = re.compile(r"(?:https?://|www\.)[!-~]+")
_SLASH_COMMAND = re.compile(r"[/$][a-z][\w:-]*(?:\s|$)")
_QUOTATION = re.compile(
    r"\"[^\"]{1,3000}\"|“[^”]{1,3000}”|「[^」]{1,3000}」|『[^』]{1,3000}』"
    r"|(?<![\w'])'(?=\w)(?:[^'\n]|(?<=\w)'(?=\w)){1,600}'(?!\w)|‘(?:[^’\n]|’(?=\w)){1,600}’"
)
_CODE_ENDING = re.compile(r"(?:\);|[{}]|\):|\) =>)\s*$")
_SETS_APART = re.compile(r"[:：\n]|--|orwarded")
_NAME_OF_A_THING = re.compile(
    r"`[^`\n]*`|(?<![!-~])(?=[!-~]{0,200}?(?:[@_\\=]\w|\w\(\)|(?<!\w)[/~]\w|/[\w-]+[/.]\w|--\w|::))[!-~]+"
    r"|(?<![A-Za-z])[a-z]{2,}[A-Z][A-Za-z0-9]{3,}"
    r"|[\w-]{1,80}\.(?:py|tsx?|jsx|json|md|toml|ya?ml|rs|go|css|html|txt|sh|log|csv|png|cpp|lock)\b",
    re.ASCII,
)
_NEEDS_A_LOOK = re.compile(r"[\n`\"“「『‘:：=;{}<>/$⟦\[*]|(?<!\w)'|www\.|^(?:import|from) ")


def own_words(text: str) -> str:
    """The speaker's own words, verbatim and in order; empty if there are none."""
    if starts_role_play(text):
        return ""
    if len(text) <= _PASTED_LENGTH and not _NEEDS_A_LOOK.search(text):
        return text
    if OWN_OUTPUT_MARK in text or _SLASH_COMMAND.match(text):
        return ""
    kept = _FENCED.sub("\n", text)
    if len(kept) > _PASTED_LENGTH and not _is_diary(kept):
        lead_in = kept.lstrip().partition("\n")[0]
        kept = lead_in if len(lead_in) <= _LEAD_IN_LENGTH else ""
    kept = _URL.sub(" ", _INLINE_CODE.sub(" ", _before_material(kept)))
    kept = _QUOTATION.sub(lambda match: " " if _is_speech(match[0]) else match[0], kept)
    lines = [line for line in kept.split("\n") if not _is_machine_line(line)]
    kept = "\n".join(lines).strip()
    return kept if kept == text or any(map(str.isalnum, kept)) else ""


def is_first_person(text: str) -> bool:
    return pattern("own_words.first_person").search(text) is not None


def without_names_of_things(text: str) -> str:
    """The text less its paths, addresses, @mentions and identifiers, which say nothing of a person."""
    return _NAME_OF_A_THING.sub(" ", text)


def starts_role_play(text: str) -> bool:
    opening = text[:400].lower()
    is_hinted = any(hint in opening for hint in _role_play_hints())
    return is_hinted and _matches("own_words.role_play_starts", text[:400]) is not None


@cache
def _role_play_hints() -> list[str]:
    return words.in_all_languages("own_words.role_play_hints")


def ends_role_play(text: str) -> bool:
    return _matches("own_words.role_play_ends", text[:400]) is not None


def _matches(key: str, text: str) -> re.Match[str] | None:
    found = pattern(key, "zh").search(simplified(text)) if has_chinese(text) else None
    return found or pattern(key, "en").search(text)


def _before_material(text: str) -> str:
    """Cut off what follows "translate this:" or "she wrote:"."""
    lead_in = _SETS_APART.search(text) and _matches("own_words.material_follows", text[:_PASTED_LENGTH])
    return text[: lead_in.end()] if lead_in else text


def _is_speech(quotation: str) -> bool:
    """A quoted name or term is the speaker's own choice of word; a quoted sentence is not."""
    return len(quotation) > 9 if has_chinese(quotation) else quotation.count(" ") >= 2


@cache
def _machine_line() -> re.Pattern[str]:
    return any_of(words.entry("any", "machine_text.line_starts"), re.NOFLAG)


def _is_machine_line(line: str) -> bool:
    if _machine_line().match(line.lstrip()):
        return True
    return line.isascii() and _CODE_ENDING.search(line[-20:]) is not None and "(" in line


def _is_diary(text: str) -> bool:
    """Long prose in the first person throughout is an entry or a letter, not a pasted document."""
    sample = simplified(text[:_PASTED_LENGTH])
    return len(text) < 5 * _PASTED_LENGTH and len(pattern("own_words.first_person").findall(sample)) >= 25
