import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from soulkeep.api.relics import talking

RELICS = Path(__file__).parents[1] / "fixtures" / "relics"


class Clock:
    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch
        self.set("2026-03-10T14:00")

    def set(self, moment):
        self.now = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        self._monkeypatch.setenv("SOUL_NOW", self.now.isoformat())

    def move(self, **by):
        self.set(self.now + timedelta(**by))


@pytest.fixture(autouse=True)
def clock(scratch_home, monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def folder(tmp_path):
    """A copy of a sample Relic, which the test may change."""
    return lambda name, to=None: shutil.copytree(RELICS / name, to or tmp_path / name)


@pytest.fixture
def alden(home, folder):
    return talking.open_persona(home, str(folder("grandpa-alden")), adult=True)


@pytest.fixture
def zhima(home, folder):
    return talking.open_persona(home, str(folder("cat-zhima")), adult=True)


@pytest.fixture
def waipo(home, folder):
    return talking.open_persona(home, str(folder("waipo")), adult=True)


@pytest.fixture
def say(home, clock):
    def turn(persona, text):
        clock.move(minutes=1)
        return talking.take_turn(home, persona, text)

    return turn


@pytest.fixture
def passes(home):
    from soulkeep.persona.talk.turn_context import read_turn_context

    return lambda persona, draft, said="Hello": (
        read_turn_context(home, persona, said).checker.check(draft).passed
    )
