"""A person's manner in writing: length, register, marks, small words and examples."""

import re
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from soulkeep import words
from soulkeep.archive.inferred.sample import ENOUGH, TOPIC, Line, Sample, as_written, spread
from soulkeep.archive.ledger import Finding
from soulkeep.nlp.patterns import word_list
from soulkeep.nlp.segment import EMOJI
from soulkeep.nlp.usage import frequency
from soulkeep.nlp.word_kinds import Kind, kinds_of

_EMOTICON = re.compile(rf"{EMOJI.pattern}|(?<![\w:/])(?:[:;=]-?[)(DPp]|\^_?\^|[xX]D|T_T|-_-|<3)(?![\w/])")
_EXPRESSIONS = (
    *("filler_words", "greeting_style", "farewell_style", "agreement_expressions"),
    *("disagreement_expressions", "thinking_expression", "dialect_features"),
)
_EXAMPLES = 8


def find(sample: Sample, catchphrases: list[Finding]) -> Iterator[Finding]:
    taken = {finding.value.lower() for finding in catchphrases}
    for key in _EXPRESSIONS:
        yield from _expressions(sample, key)
    yield from _emoji(sample)
    if len(sample.lines) >= ENOUGH:
        yield _verbosity(sample)
        yield _formality(sample)
        yield from _habits(sample)
        yield from _preferred_words(sample, taken)
        yield from _examples(sample, taken)


def _commonest(by_form: dict[str, list[Line]], least: int, most: int) -> list[tuple[str, list[Line]]]:
    ranked = sorted(by_form.items(), key=lambda item: (-len(item[1]), item[0]))
    return [(form, lines) for form, lines in ranked[:most] if len(lines) >= least]


def _expressions(sample: Sample, key: str) -> Iterator[Finding]:
    by_form = defaultdict(list)
    for line, match in sample.matches(key):
        by_form[match["v"]].append(line)
    share = 0.01 if key in ("filler_words", "dialect_features") else 0.002
    for form, lines in _commonest(by_form, max(2, round(share * len(sample.lines))), 4):
        yield sample.finding(key, form if form.isascii() else as_written(form, lines[:20]), lines)


def _emoji(sample: Sample) -> Iterator[Finding]:
    by_form, using = defaultdict(list), []
    for line in sample.lines:
        if found := set(_EMOTICON.findall(line.text)):
            using.append(line)
            for form in found:
                by_form[form].append(line)
    for form, lines in _commonest(by_form, 2, 5):
        yield sample.finding("emoji_usage.favorites", form, lines)
    if len(sample.lines) >= ENOUGH:
        share = len(using) / len(sample.lines)
        code = "frequent" if share > 0.2 else "occasional" if share > 0.04 else "rare" if using else "never"
        yield sample.described("emoji_usage.frequency", code, using or sample.lines, count=len(using))


def _verbosity(sample: Sample) -> Finding:
    usual = median(len(line.words) for line in sample.lines)
    code = "concise" if usual < 12 else "moderate" if usual < 30 else "verbose"
    typical = [line for line in sample.lines if abs(len(line.words) - usual) <= max(1, usual / 4)]
    return sample.described("verbosity", code, typical or sample.lines, median_words=usual)


def _formality(sample: Sample) -> Finding:
    casual = dict.fromkeys(sample.matching("casual"))
    casual.update(
        (line, None) for line in sample.lines if line.text[0].islower() or _EMOTICON.search(line.text)
    )
    formal = [line for line in sample.matching("formal") if line not in casual]
    total = len(sample.lines)
    if len(formal) > 0.15 * total and len(formal) > 1.5 * len(casual):
        return sample.described("formality_level", "formal", formal)
    if len(casual) > 0.2 * total and len(casual) > 2 * len(formal):
        return sample.described(
            "formality_level", "casual", [line for line in sample.lines if line in casual]
        )
    others = [line for line in sample.lines if line not in casual]
    return sample.described("formality_level", "semi_formal", others or sample.lines)


def _habits(sample: Sample) -> Iterator[Finding]:
    """Each habit in `manner.toml` that shows in its stated share of the messages in that language."""
    for language in words.LANGUAGES:
        lines = [line for line in sample.lines if line.language == language]
        for code, habit in words.entry(language, f"{TOPIC}.habits").items() if len(lines) >= ENOUGH else ():
            expression = re.compile(habit["pattern"])
            showing = [
                line for line in lines if expression.search(line.text if habit.get("cased") else line.plain)
            ]
            if len(showing) >= max(4, habit["share"] * len(lines)):
                yield sample.described(habit["key"], code, showing, of=len(lines))


def _preferred_words(sample: Sample, taken: set[str]) -> Iterator[Finding]:
    """Words of judgement and degree, which belong to the person and not to the subject."""
    by_word = defaultdict(list)
    chinese = word_list(f"{TOPIC}.colour_words", "zh")
    for line in sample.lines:
        for word in set(line.words):
            by_word[word].append(line)
    least = max(4, len(sample.lines) // 150)
    english = word_list(f"{TOPIC}.colour_words", "en")
    liked = {
        word: lines
        for word, lines in by_word.items()
        if len(lines) >= least
        and word not in taken
        and (word in chinese or word in english or (word.endswith("ly") and Kind.ADVERB in kinds_of(word)))
        and len(lines) / sample.word_count > 8 * frequency(word)
    }
    for word, lines in _commonest(liked, least, 6):
        yield sample.finding(
            "preferred_words", as_written(word, lines[:20]) if not word.isascii() else word, lines
        )


def _examples(sample: Sample, catchphrases: set[str]) -> Iterator[Finding]:
    """Whole messages of ordinary length, from across the history, with their catchphrases where possible."""
    usual = median(len(line.words) for line in sample.lines)
    fitting = {
        line.plain: line
        for line in sample.lines
        if line.text == line.message.text
        and "\n" not in line.text
        and max(4, usual * 0.6) <= len(line.words) <= max(14, usual * 1.6)
        and not re.search(r"\d{3}|@|\*\*", line.text)
    }
    chosen = [
        spread(lines, 3)[len(lines) > 2]
        for phrase in sorted(catchphrases)[: _EXAMPLES // 2]
        if (lines := [line for line in fitting.values() if phrase in line.plain])
    ]
    for line in dict.fromkeys(chosen + spread(list(fitting.values()), _EXAMPLES - len(chosen))):
        yield sample.finding("examples", line.text, [line])
