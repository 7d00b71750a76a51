"""Whether a rule helped: how often it had to be said before and after, and how often a check fired."""

from datetime import datetime

from soulkeep.forge.rules.files import STOPS_FILE
from soulkeep.home import Home, as_owner
from soulkeep.store import messages, rules
from soulkeep.store.rules import Event, Rule


def repeats_of(home: Home, rule: Rule) -> tuple[int, int]:
    """How often it was said before the decision, and after. If a file already held it, all are after."""
    said = messages.by_numbers(home.db, rule.evidence)
    after = sum(rule.status == "held" or is_after_decision(home, rule, message) for message in said)
    return len(said) - after, after


def is_after_decision(home: Home, rule: Rule, message: messages.Message) -> bool:
    """An undated message counts from when it was learned."""
    if not rule.decided or message.number <= rule.last_message:
        return False
    if not message.time:
        return True
    moment = datetime.fromisoformat(message.time)
    return moment.replace(tzinfo=moment.tzinfo or home.zone) >= datetime.fromisoformat(rule.decided)


@as_owner
def take_in_stops(home: Home) -> None:
    """Hooks leave the store closed, and note each stop as a line in a file."""
    path = home.folder / STOPS_FILE
    if home.db.read_only or not path.exists():
        return
    with home.db.transaction():
        taken = path.with_suffix(".taken")
        if path.exists():
            for line in path.replace(taken).read_text(errors="replace").splitlines():
                rule, _, time = line.partition(" ")
                rules.add_event(home.db, rule, Event(time, "stopped", None))
            home.db.after_commit(taken.unlink)
