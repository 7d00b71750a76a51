"""The subjects that the forge knows by name. Each has two opposite stances."""

# What a line of SOUL.md can claim and behaviour can bear out.
TRAITS = {
    "length": ("brief", "detailed"),
    "decisions": ("decisive", "reversing"),
    "pace": ("async", "immediate"),
    "hours": ("morning", "night"),
    "register": ("formal", "casual"),
    "candour": ("blunt", "gentle"),
    "autonomy": ("ask_first", "just_act"),
    "emoji": ("emoji", "no_emoji"),
}
# Common orders whose wordings share no word ("metric, please", "I can't picture feet").
_CONVENTIONS = {
    "units": ("metric", "imperial"),
    "layout": ("bullets", "prose"),
    "clock": ("clock_24", "clock_12"),
    "sources": ("sources", "no_sources"),
    "order": ("answer_first", "answer_last"),
    "language": ("in_english", "in_chinese"),
    "spelling": ("british", "american"),
    **{
        name: (name, f"no_{name}")
        for name in ("apologies", "flattery", "disclaimers", "closing_offers", "preamble")
    },
}
SUBJECTS = TRAITS | _CONVENTIONS

SUBJECT_OF = {stance: subject for subject, pair in SUBJECTS.items() for stance in pair}
OPPOSITE = {stance: pair[1 - side] for pair in SUBJECTS.values() for side, stance in enumerate(pair)}

# These describe the person, so they are never an order to the agent.
HABITS = frozenset((*TRAITS["decisions"], *TRAITS["pace"], *TRAITS["hours"]))
# Nobody orders these; a message that names one without objecting is about something else.
NEVER_ORDERED = frozenset(
    ("answer_last", "apologies", "flattery", "disclaimers", "closing_offers", "preamble")
)
ORDERS = frozenset(SUBJECT_OF) - HABITS - NEVER_ORDERED


def hint_of(stance: str) -> str:
    """The mark of a message that may take the stance. It counts only beside plainer ones."""
    return f"{stance}?"
