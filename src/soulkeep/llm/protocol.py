"""What the other parts know about a model."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from soulkeep.errors import SoulError

# {"role": "system" | "user" | "assistant", "content": text}
ChatMessage = Mapping[str, str]

Schema = Mapping[str, Any]

_MOST_JSON_STARTS = 50


class ModelError(SoulError):
    """The model could not be reached, or gave no usable answer."""


class CutOff(ModelError):
    """The answer stopped at a limit. `partial` is what there is of it."""

    partial = ""


class Rejected(ModelError):
    """The server would not take this request, though it may take another."""


class CapReached(ModelError):
    """The request was not sent, since it could have passed a cap on tokens."""


class Model(Protocol):
    def complete(
        self,
        messages: Sequence[ChatMessage],
        *,
        max_tokens: int = 512,
        temperature: float = 0.7,
        schema: Schema | None = None,
    ) -> str:
        """The model's reply, which is outside text. Raises `ModelError`.

        `max_tokens` is for the answer, apart from any reasoning. Not every model keeps to the `schema`.
        """


def without_reasoning(reply: str) -> str:
    """Some templates write the opening tag into the prompt, so that only the closing one comes back."""
    answer = re.split(r"</(?:think|thinking)>", reply)[-1]
    return re.split(r"<(?:think|thinking)>", answer)[0].strip()


def json_in(reply: str) -> Any:
    """The first JSON object or array in a reply, or None. Models wrap them in prose and fences."""
    for start in list(re.finditer(r"[{\[]", reply))[:_MOST_JSON_STARTS]:
        try:
            return json.JSONDecoder().raw_decode(reply, start.start())[0]
        except (ValueError, RecursionError):
            continue
    return None
