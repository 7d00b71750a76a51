"""What only the person can say about a file."""

from dataclasses import dataclass
from typing import Literal

from soulkeep.errors import SoulError

Topic = Literal["owner", "date_order", "encoding", "speaker_column", "text_column", "speakers", "names"]

_CHOICES_IN_A_SENTENCE = 20


@dataclass(frozen=True, slots=True)
class Choice:
    value: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.value} ({self.detail})" if self.detail else self.value


@dataclass(frozen=True, slots=True)
class Question:
    topic: Topic
    path: str
    choices: tuple[Choice, ...]
    example: str = ""


class Unanswered(SoulError):
    """Nobody was there to ask. The sentence names the flag; `question` holds the choices."""

    def __init__(self, question: Question) -> None:
        listed = [str(choice) for choice in question.choices[:_CHOICES_IN_A_SENTENCE]]
        if len(question.choices) > len(listed):
            listed.append("…")
        super().__init__(
            f"sources.unknown_{question.topic}",
            path=question.path,
            choices=", ".join(listed),
            example=question.example,
        )
        self.question = question
