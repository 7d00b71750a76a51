"""An invented history, learned by the same path as a real one."""

import json
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from pathlib import Path

from soulkeep import words
from soulkeep.api.learn import learn
from soulkeep.errors import SoulError
from soulkeep.forge.timeline import note_outside_edits
from soulkeep.home import Home
from soulkeep.rapport import scoring


class _AMonthAgo(Home):
    def now(self) -> datetime:
        return super().now() - timedelta(days=30)


def make_demo(folder: Path, language: str) -> tuple[Path, Path]:
    """Fill an empty folder with a home that has learned the history. Returns the home and its workspace."""
    if folder.exists() and any(folder.iterdir()):
        raise SoulError("demo.not_empty", path=folder)
    workspace = folder.absolute() / "workspace"
    workspace.mkdir(parents=True)
    (workspace / "SOUL.md").write_text(words.entry(language, "demo.soul"), encoding="utf-8")
    home = Home(folder / "home", workspace=workspace)
    home.config.update(
        {"language": language, "workspace": str(workspace), "extract_dimensions.relationships": True}
    )
    history = folder / "history.jsonl"
    said = list(_history(language, home.now()))

    def learn_so_far(then: Home) -> None:
        past = [message for message in said if datetime.fromisoformat(message["time"]) < then.now()]
        history.write_text("".join(json.dumps(m, ensure_ascii=False) + "\n" for m in past), encoding="utf-8")
        learn(then, [history])

    with home:
        # In two goes, so that the sync rate has a history.
        with _AMonthAgo(home.folder, workspace=workspace) as earlier:
            learn_so_far(earlier)
            note_outside_edits(earlier)
        learn_so_far(home)
        scoring.catch_up(home)
    return home.folder, workspace


def _history(language: str, now: datetime) -> Iterator[dict[str, str]]:
    for sitting in words.entry(language, "demo.history").strip().split("\n\n"):
        opening, *exchanges = sitting.splitlines()
        days_ago, clock = opening.split()
        day = now.date() - timedelta(days=int(days_ago))
        moment = datetime.combine(day, time.fromisoformat(clock), now.tzinfo)
        for exchange in exchanges:
            for speaker, text in zip(("user", "assistant"), exchange.split(" | "), strict=True):
                moment += timedelta(seconds=20 + 2 * len(text))
                yield {"speaker": speaker, "text": text, "time": moment.isoformat(), "conversation": str(day)}
