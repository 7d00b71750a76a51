"""Text as the model's word pieces: the likeliest cut, as in SentencePiece's unigram model."""

from collections.abc import Sequence

START, END = 0, 1
_WORD_MARK = "▁"
_LONGEST_PIECE = 16
_SKIPPED = -30.0  # the score of a character that no piece covers


class Pieces:
    def __init__(self, pieces: Sequence[str], scores: Sequence[float]) -> None:
        self._rows = dict(zip(pieces, range(len(pieces)), strict=True))
        self._scores = scores

    def rows(self, text: str) -> list[int]:
        return [row for word in text.split() for row in self._cut(_WORD_MARK + word)]

    def _cut(self, word: str) -> list[int]:
        # For each length of the word: the best score, where its last piece starts, and that piece.
        best: list[tuple[float, int, int | None]] = [(0, 0, None)]
        for end in range(1, len(word) + 1):
            options = [
                (best[start][0] + self._scores[row], start, row)
                for start in range(max(0, end - _LONGEST_PIECE), end)
                if (row := self._rows.get(word[start:end])) is not None
            ]
            best.append(max(options) if options else (best[-1][0] + _SKIPPED, end - 1, None))
        rows, end = [], len(word)
        while end:
            _, end, last = best[end]
            rows += [] if last is None else [last]
        return rows[::-1]
