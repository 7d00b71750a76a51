"""The pass that runs by itself every few conversations. It notices, and changes no file."""

import re
from typing import Any

from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.hosts.known.openclaw import openclaw_config_path, openclaw_folder
from soulkeep.store import conversations
from soulkeep.store.progress import Report

_STATE = "forge.passive"
# A learn must stay quick, so this looks at less than `reflect` does.
_WINDOW = 400
_SWITCHED_OFF = re.compile(r"""soulforge["']?\s*:[^}]*?\bobserve["']?\s*:\s*false""")


def update(home: Home, report: Report) -> None:
    if not (home.config["forge.observe"] and home.config["auto_reflect"]):
        return
    db = home.db
    last = last_pass(home).get("conversation", 0)
    new, newest = conversations.count_after(db, last)
    if new < home.config["forge.every"]:
        return
    if _is_off_in_openclaw():
        return
    from soulkeep.forge import history
    from soulkeep.forge.classifier.subjects import OPPOSITE
    from soulkeep.forge.insights.gaps import Behaviour
    from soulkeep.forge.reflecting import find_gaps
    from soulkeep.forge.rules import finding

    behaviour = Behaviour(home, history.recent(home, _WINDOW))
    try:
        gaps = find_gaps(home, behaviour)
    except (OSError, SoulError):
        gaps = []  # an unreadable SOUL.md must not fail a learn; `reflect` reports it
    in_gaps = {OPPOSITE[gap.claim.stance] for gap in gaps}
    orders = [rule for rule in finding.noticed(home, _WINDOW) if rule.stance not in in_gaps]
    db.set(_STATE, {"conversation": newest, "time": home.stamp(), "gaps": len(gaps), "orders": len(orders)})


def _is_off_in_openclaw() -> bool:
    """SoulForge's own switch: `soulforge: {observe: false}`, at the top or among the skills' entries."""
    try:
        source = openclaw_config_path(openclaw_folder()).read_text(encoding="utf-8-sig")
    except (OSError, ValueError):
        return False
    return bool(_SWITCHED_OFF.search(re.sub(r"(?m)^\s*//.*", "", source)))


def last_pass(home: Home) -> dict[str, Any]:
    """When the last pass ran, and how many gaps and orders it noticed. Empty before the first."""
    return dict(home.db.get(_STATE, {}))
