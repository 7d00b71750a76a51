"""What the encoder finds in one sentence. It holds offsets and chances, and none of the words."""

from typing import NamedTuple


class Value(NamedTuple):
    label: str  # one of `labels.VALUES`
    start: int
    end: int
    tense: str
    odds: float  # that these words are a value of the speaker's
    label_odds: float  # and if so, that the label is right


class Annotation(NamedTuple):
    values: list[Value]
    kind: str  # the likeliest of `labels.KINDS`
    worth: float  # the chance that the sentence is of any kind, and so worth keeping
    kind_odds: float
    flags: dict[str, float]  # those of `labels.FLAGS` that have any chance
    claim: tuple[int, int] = (0, 0)  # the stretch that states it, less any lead-in, request or question

    def flag(self, name: str) -> float:
        return self.flags.get(name, 0)


NOTHING = Annotation([], "", 0, 0, {})
