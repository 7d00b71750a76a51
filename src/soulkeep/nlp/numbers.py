"""The value of a number that is written in digits, English words or Chinese characters."""

import re

from soulkeep import words

HAN_NUMERALS = "零〇一二两三四五六七八九十百千万"


def number_words() -> dict[str, int]:
    table: dict[str, int] = words.entry("en", "lexicon.numbers")
    return table


def value_of(text: str) -> float | None:
    """None unless the whole text, in lower case, is one number."""
    if re.fullmatch(r"\d[\d,]{0,18}(?:\.\d+)?", text):
        return float(text.replace(",", ""))
    if text and not text.strip(HAN_NUMERALS):
        return _in_chinese(text)
    parts = [number_words().get(word, -1) for word in re.split("[- ]", text)]
    return None if -1 in parts else _in_english(parts)


def _in_chinese(text: str) -> float | None:
    from cn2an import cn2an

    if len(text) == 2 and text in "一二三四五六七八九 一两三":  # 七八 is "seven or eight"
        text = text[1]
    try:
        return float(cn2an(f"一{text}" if text[0] in "百千万" else text, "smart"))
    except ValueError:
        return None


def _in_english(parts: list[int]) -> float:
    if len(parts) > 1 and parts[0] in (19, 20) and 10 <= parts[1] < 100:
        return parts[0] * 100 + sum(parts[1:])  # nineteen seventy-seven
    total, current = 0, 0
    for part in parts:
        if part < 100:
            current += part
        elif part > total > 0:
            total, current = (total + current) * part, 0
        else:
            total, current = total + (current or 1) * part, 0
    return total + current
