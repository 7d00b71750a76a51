"""Finding a text in JSON, and taking out the entries that hold it."""

import re
from collections.abc import Callable
from typing import Any

from soulkeep.nlp.usage import RAREST, frequency

Holds = Callable[[str], bool]

_FIELD_NAME = re.compile("[a-z_]+")
_KEYED_BY_WORDS = ("vocabulary", "expertise_level", "punctuation_habits")
_NAMING_FIELDS = ("name", "event")
# Their values are a format's own labels. Without them a refusal would turn into a question.
_LABEL_FIELDS = [
    "file",
    "significance",
    "sentiment",
    "sort",
    "code",
    "kind",
    "status",
    "schema_version",
    "authorization_level",
    "expires",
    "use_scope",
    "agreement",
    "protocol",
]


def holds_within(value: Any, holds: Holds) -> bool:
    return holds(value) if isinstance(value, str) else bool(pruned(value, holds) != value)


def pruned(value: Any, holds: Holds, parent: str = "") -> Any:
    """A record in a list goes whole only if its name holds the text; otherwise it loses single fields."""

    def goes(item: Any) -> bool:
        names = [item.get(name) for name in _NAMING_FIELDS] if isinstance(item, dict) else [item]
        return any(isinstance(name, str) and holds(name) for name in names)

    if isinstance(value, list):
        return [pruned(item, holds) for item in value if not goes(item)]
    if not isinstance(value, dict):
        return None if goes(value) else value
    return {
        name: item if name in _LABEL_FIELDS else pruned(item, holds, name)
        for name, item in value.items()
        if name in _LABEL_FIELDS
        or not ((isinstance(item, str) and holds(item)) or (_is_a_word(name, parent) and holds(name)))
    }


def _is_a_word(key: str, parent: str) -> bool:
    """Whether a key is the person's own, as in {"Quillfeather": "expert"}, and not a format's."""
    if parent in _KEYED_BY_WORDS or not _FIELD_NAME.fullmatch(key):
        return True
    return "_" not in key and frequency(key) <= RAREST
