"""How common words are in ordinary usage, from wordfreq."""

from functools import cache

from soulkeep.nlp.segment import has_chinese

RAREST = 3e-7  # taken for a word that the lists leave out


@cache
def frequencies(language: str) -> dict[str, float]:
    """Each word's share of running text, commonest first."""
    from wordfreq import get_frequency_dict

    found: dict[str, float] = get_frequency_dict(language, "small")
    return found


def frequency(word: str) -> float:
    return frequencies("zh" if has_chinese(word) else "en").get(word, RAREST)
