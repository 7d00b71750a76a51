"""The sync rate: a daily score of how the person talks to their agent, which sets the agent's tone.

`soul syncrate` runs often, so importing this package loads neither numpy nor the model client.
"""

from soulkeep.rapport.days import Day, history
from soulkeep.rapport.notices import take_daily_summary, take_notices, take_welcome, tone_guidance
from soulkeep.rapport.overview import Status
from soulkeep.rapport.scoring import catch_up, note_erased, set_style, status
from soulkeep.rapport.soulsync_files import write_views

__all__ = [
    "Day",
    "Status",
    "catch_up",
    "history",
    "note_erased",
    "set_style",
    "status",
    "take_daily_summary",
    "take_notices",
    "take_welcome",
    "tone_guidance",
    "write_views",
]
