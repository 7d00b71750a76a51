"""What agent hosts call at the start and end of a conversation. It has to load quickly."""

from soulkeep.api.opening import Part, operation
from soulkeep.hosts import background, hook
from soulkeep.keep import Keep


def catch_up(keep: Keep) -> None:
    """Start the daily job in the background if its last run was missed."""
    background.catch_up_if_missed(str(keep.home))


def run(moment: str) -> str:
    """Run the "start" or "end" hook on the default home, and return the text for the agent."""
    return hook.run(moment, "claude-code", None, {})


class Hooks(Part):
    catch_up = operation(catch_up, adopt=False)
    run = staticmethod(run)
