"""Bytes into text, by chardet."""

from typing import NamedTuple

# What people's editors and spreadsheets save. A longer list makes short texts harder to tell apart.
LEGACY_ENCODINGS = ("cp1252", "gb18030", "big5hkscs", "cp932", "cp949", "cp1251", "cp1250", "mac_roman")
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")

_LEAST_CONFIDENCE = 0.005  # UTF-8 with a damaged byte scores less than this as any other encoding
_EASILY_MISTAKEN = ("cp1251", "cp1250", "mac-roman")  # for a few Western accents
_ENOUGH_BYTES = 12
_CLOSE = 0.7  # of the best confidence


class Guess(NamedTuple):
    encoding: str
    is_sure: bool  # no other encoding that reads differently is nearly as likely


def guess(data: bytes) -> Guess:
    import chardet

    if b"\0" not in data:  # lines of plain ASCII would only thin out the evidence
        data = b"\n".join(line for line in data.split(b"\n") if not line.isascii())
    ranked = chardet.detect_all(
        data, ignore_threshold=True, compat_names=False, include_encodings=_UNICODE + LEGACY_ENCODINGS
    )
    best, confidence = ranked[0]["encoding"], ranked[0]["confidence"]
    if best is None or best == "ascii":
        return Guess("utf-8", True)
    if confidence < _LEAST_CONFIDENCE:
        return Guess("utf-8", False)
    if best in _EASILY_MISTAKEN and sum(byte > 127 for byte in data) < _ENOUGH_BYTES:
        return Guess(best, False)
    close = [found["encoding"] or best for found in ranked if found["confidence"] >= confidence * _CLOSE]
    agree = len(close) == 1 or len({data.decode(encoding, "ignore") for encoding in close}) == 1
    return Guess(best, agree)


def decode(data: bytes) -> str:
    return data.decode(guess(data).encoding, "replace")
