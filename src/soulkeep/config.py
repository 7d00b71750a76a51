"""`config.json`: validated settings. Fields that we do not know are kept."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from soulkeep.clock import is_zone
from soulkeep.errors import UsageError
from soulkeep.files import write_atomically
from soulkeep.jsonable import value_at
from soulkeep.jsontext import object_in

Check = Callable[[Any], bool]

DIMENSIONS = (
    "identity",
    "personality",
    "language_style",
    "knowledge",
    "episodic_memory",
    "emotional_patterns",
    "relationships",
    "voice",
)
SENSITIVE_TOPICS = ("health", "finance", "intimate_relationships")


class Setting(NamedTuple):
    default: Any
    accepts: Check
    hint: str  # the accepted values, in notation that needs no translation


def flag(default: bool) -> Setting:
    return Setting(default, lambda value: isinstance(value, bool), "true | false")


def choice(default: str | None, *options: str) -> Setting:
    return Setting(default, lambda value: value in options, " | ".join(options))


def number(default: float | None, low: float, high: float = float("inf")) -> Setting:
    def accepts(value: Any) -> bool:
        return type(value) in (int, float) and low <= value <= high and value != float("inf")

    return Setting(default, accepts, f"{low}–{high}" if high != float("inf") else f"≥ {low}")


def text(default: str | None = None) -> Setting:
    return Setting(default, lambda value: isinstance(value, str), '"…"')


def texts(*default: str) -> Setting:
    return Setting(
        list(default),
        lambda value: isinstance(value, list) and all(isinstance(item, str) for item in value),
        '["…", "…"]',
    )


def mapping() -> Setting:
    return Setting({}, lambda value: isinstance(value, dict), '{"…": "…"}')


SETTINGS: dict[str, Setting] = {
    "language": choice(None, "en", "zh-CN", "zh", "zh-TW", "zh-HK"),
    "region": text(),
    "timezone": Setting(None, is_zone, "Europe/Berlin, Asia/Shanghai, …"),
    "workspace": text(),
    # Archive
    "privacy_level": text("standard"),
    "auto_extract": flag(False),
    "auto_reflect": flag(True),
    **{f"extract_dimensions.{name}": flag(name not in ("relationships", "voice")) for name in DIMENSIONS},
    "agent_self_improvement.enabled": flag(True),
    "agent_self_improvement.auto_reflect_on_completion": flag(True),
    "agent_self_improvement.auto_critique_on_correction": flag(True),
    "agent_self_improvement.pattern_extraction": flag(True),
    "sensitive_topics_filter": flag(True),
    "require_confirmation_for": texts(*SENSITIVE_TOPICS),
    "data_retention_days": number(None, 1),
    "encryption": flag(False),
    "protection_enabled": flag(False),
    "keyring": flag(False),
    # Recall
    "rerank_model": text(),
    # Rapport
    "levelUpSpeed": choice("normal", "slow", "normal", "fast"),
    "dailyMaxIncrease": number(2, 0, 10),
    "dailyDecay": number(0, 0, 5),
    "decayThresholdDays": number(14, 1),
    "personalityType": choice("warm", "warm", "humorous"),
    "customLevels": mapping(),
    "dailySummary": flag(False),
    **{f"customWords.{kind}": texts() for kind in ("positive", "negative", "neutral", "task")},
    "garden.url": text(),
    # Personas
    "persona.prompt_tokens": number(2000, 800, 200_000),
    "persona.weather_url": text("https://api.open-meteo.com/v1/forecast"),
    # Forge
    "forge.observe": flag(True),
    "forge.every": number(10, 1),
    # Hosts
    "start_tokens": number(600, 100),
    "delivery_command": texts(),
    # Model
    "model.openclaw": text(),
    "model.file": text(),
    "model.url": text(),
    "model.name": text(),
    "model.timeout": number(60, 1, 3600),
    "model.runTokens": number(200_000, 1),
    "model.backgroundTokens": number(0, 0),
    "model.settleMixed": flag(False),
}

_ABSENT = object()


class Reset(NamedTuple):
    """A value in the file that is not allowed, and the default that is used in its place."""

    name: str
    found: Any
    default: Any


class Config:
    """Read a setting by its dotted name: `config["extract_dimensions.identity"]`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._load()

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def is_set(self, name: str) -> bool:
        return value_at(self.raw, name.split("."), _ABSENT) is not _ABSENT

    def values(self) -> dict[str, Any]:
        return dict(self._values)

    def set(self, name: str, value: Any) -> None:
        self.update({name: value})

    def update(self, changes: dict[str, Any]) -> None:
        """Validate and save. None puts a setting back to its default."""
        from filelock import FileLock

        for name, value in changes.items():
            if name not in SETTINGS:
                raise UsageError("core.unknown_setting", name=name)
            if value is not None and not SETTINGS[name].accepts(value):
                raise UsageError("core.bad_setting", name=name, value=value, hint=SETTINGS[name].hint)
        with FileLock(self.path.with_name("config.lock")):
            self._load()
            for name, value in changes.items():
                _place(self.raw, name, value)
            write_atomically(self.path, json.dumps(self.raw, ensure_ascii=False, indent=2) + "\n")
        self._load()

    def _load(self) -> None:
        self.raw = _read(self.path)
        self.resets: list[Reset] = []
        self._values: dict[str, Any] = {}
        for name, setting in SETTINGS.items():
            value = value_at(self.raw, name.split("."))
            if value is None:
                value = setting.default
            elif not setting.accepts(value):
                self.resets.append(Reset(name, value, setting.default))
                value = setting.default
            self._values[name] = value


def _read(path: Path) -> dict[str, Any]:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return {}
    return object_in(path, lambda: parse_config(content), "core.bad_config") if content.strip() else {}


def parse_config(content: bytes) -> Any:
    # Through text, so that an escaped lone surrogate cannot make the file unwritable.
    return json.loads(json.dumps(_parse(content), ensure_ascii=False).encode(errors="replace"))


def _parse(content: bytes) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError:
        # soul-archive's own example has a // comment, and hand-edited files gain trailing commas.
        string = r'("(?:\\.|[^"\\])*"?)'
        source = content.decode(json.detect_encoding(content))
        for unwanted in (r"//[^\n]*", r",(?=\s*[}\]])"):
            source = re.sub(f"{string}|{unwanted}", lambda match: match[1] or "", source)
        return json.loads(source)


def _place(raw: dict[str, Any], name: str, value: Any) -> None:
    *parents, last = name.split(".")
    for part in parents:
        if not isinstance(raw.get(part), dict):
            raw[part] = {}
        raw = raw[part]
    if value is None:
        raw.pop(last, None)
    else:
        raw[last] = value
