import json
from pathlib import Path

import pytest

from soulkeep.intake import Intake, Options, Pasted
from soulkeep.store import messages


class Reading:
    """Imports into the test's store, with no analysis afterwards."""

    def __init__(self, home):
        self.home = home

    def __call__(self, *inputs, asker=lambda question: None, **options):
        """Each input is a path, text, bytes, or an object to write as JSON."""
        if isinstance(options.get("me"), str):
            options["me"] = (options["me"],)
        intake = Intake(self.home, Options(**options), asker)
        for given in inputs:
            data = json.dumps(given) if isinstance(given, dict | list) else given
            data = data.encode() if isinstance(data, str) else data
            intake.take(data if isinstance(data, Path) else Pasted(data))
        return intake.finish()

    @property
    def messages(self):
        return list(messages.select(self.home.db))

    @property
    def texts(self):
        return [message.text for message in self.messages]

    @property
    def mine(self):
        return [message.text for message in self.messages if message.mine]

    @property
    def rows(self):
        return [
            (message.speaker, message.time and message.time[:19], message.text) for message in self.messages
        ]


@pytest.fixture
def read(home):
    return Reading(home)


@pytest.fixture
def fixtures():
    return Path(__file__).parent.parent / "fixtures"
