"""What agent hosts call at the start and end of a conversation. It has to load quickly."""

from soulkeep.api.opening import Part, operation
from soulkeep.home import Home
from soulkeep.hosts import background, hook


def catch_up(home: Home) -> None:
    """Start the daily job in the background if its last run was missed."""
    background.catch_up_if_missed(str(home.folder))


def run(moment: str) -> str:
    """Run the "start" or "end" hook on the default home, and return the text for the agent."""
    return hook.run(moment, "claude-code", None, {})


class Hooks(Part):
    catch_up = operation(catch_up, adopt=False)
    run = staticmethod(run)
