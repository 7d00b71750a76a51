"""Everything that is known about a turn before a word of the reply is written. Nothing is changed here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from soulkeep.errors import UsageError
from soulkeep.home import Home
from soulkeep.nlp.feelings import Feeling, feel
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.nlp.segment import language_of
from soulkeep.persona.check.conduct import breaches, crosses_boundary
from soulkeep.persona.check.verdict import Checker
from soulkeep.persona.evolution import corrections
from soulkeep.persona.memory import records, retrieval
from soulkeep.persona.memory.chat import Chat
from soulkeep.persona.proactive import occasions
from soulkeep.persona.profile import Mode, Persona, Recollection
from soulkeep.persona.talk import habits, history, modes, notices
from soulkeep.persona.talk.lines import Lines
from soulkeep.persona.talk.requests import Request, request_in
from soulkeep.printable import printable
from soulkeep.recall.scoring import RELEVANT
from soulkeep.store import persona_corrections, persona_snapshots, persona_turns, personas
from soulkeep.store.persona_corrections import Correction
from soulkeep.store.persona_turns import Turn

EXAMPLES = 8
_VOICE_LINES = 200
_EXCHANGES = 3


@dataclass
class TurnContext:
    persona: Persona
    said: str
    now: datetime
    language: str
    session: int
    recent: list[Turn]
    thread: list[Turn]  # those that the message follows up
    feeling: Feeling
    grave: str  # the kind of grave news in the message, if any
    request: Request | None
    relationship: str
    mode: Mode
    festivals: list[str]
    recalled: list[Recollection]  # the best first
    pinned: int  # how many at the end of `recalled` are there only because they are pinned
    examples: list[str]  # real lines that go before those nearest the subject
    exchanges: list[tuple[str, str]]  # messages like this one, and their real replies
    corrections: list[Correction]
    correction: Correction | None  # made in this very message
    needs_company: bool
    anchored: bool
    checker: Checker

    @property
    def sitting(self) -> list[Turn]:
        return [turn for turn in self.recent if turn.session == self.session]

    @property
    def lines(self) -> Lines:
        return Lines(self.persona, self.language)

    def allows(self, line: str) -> bool:
        """Whether a line breaks no taboo or correction."""
        return not any(breaches(line, self.persona, self.corrections))


def read_turn_context(home: Home, persona: Persona, said: str, *, alone: bool = False) -> TurnContext:
    """`alone`: the words are not the user's next turn, so the conversation so far has no bearing."""
    db, now = home.db, home.now()
    instant = int(now.timestamp())
    if len(said) > history.LONGEST_MESSAGE:
        raise UsageError("persona.too_long", count=len(said), most=history.LONGEST_MESSAGE)
    said = mask_secrets(printable(said)).strip()
    session = history.session_at(db, persona.id, instant)
    recent = (
        []
        if alone
        else persona_turns.latest(db, persona.id, history.WORKING_TURNS, instant - history.WORKING_SECONDS)
    )
    recent = [turn for turn in recent if not (home.for_agent and records.is_private(home, turn.said))]
    sitting = [turn for turn in recent if turn.session == session]
    thread, chat = history.thread_of(said, sitting), Chat.of(home, persona)
    persona = _with_chat(persona, chat) if chat else persona
    recalled, pinned = retrieval.recall(home, persona, said, thread, sitting, chat=chat, alone=alone)
    today = occasions.noticed_on(persona, now.date(), home.region)
    feeling, grave = feel([said])[0], modes.grave_news(said)
    mode = modes.choose_mode(
        persona,
        said,
        now,
        feeling=feeling,
        session=sitting,
        festive_day=any(occasion.mood != "bittersweet" or occasion.festival for occasion in today),
        touches_memory=any(item.standing == "record" and item.relevance >= RELEVANT for item in recalled),
    )
    request = None if alone else request_in(said)
    correction = corrections.requested(persona, said, request, instant) if request else None
    if not (alone or request) and modes.is_conflict(persona, said):
        correction = corrections.read_correction(persona, said, _last_reply(home, persona, recent), instant)
    in_force = persona_corrections.in_force(db, persona.id) + ([correction] if correction else [])
    persona = corrections.applied(persona, in_force)
    recalled = _within_bounds(recalled, persona, in_force)
    exchanges = chat.replies_to(said, _EXCHANGES) if chat else []
    anchored = bool(personas.state(db, persona.id).get("anchored"))
    stable = persona_snapshots.stable(db, persona.id) if anchored else None
    return TurnContext(
        persona,
        said,
        now,
        persona.language if modes.is_minimal(said) else language_of(said),
        session,
        recent,
        thread,
        feeling,
        grave,
        request,
        modes.relationship(persona),
        mode,
        [occasion.festival for occasion in today if occasion.festival and not grave],
        recalled + pinned,
        len(pinned),
        stable.voice[:EXAMPLES] if stable else [],
        [pair for pair in exchanges if not crosses_boundary(" ".join(pair), persona, in_force)],
        in_force,
        correction,
        not alone and notices.needs_company(home, persona, said, session),
        anchored,
        Checker(
            persona, [*(turn.said for turn in recent), said], _known(home, persona, recalled, alone), in_force
        ),
    )


def _with_chat(persona: Persona, chat: Chat) -> Persona:
    lines = [item.quote for item in chat.own_lines(_VOICE_LINES)]
    return replace(
        persona,
        examples=list(dict.fromkeys([*persona.examples, *lines])),
        habits=habits.habits_of(lines, persona.language),
        address=persona.address or habits.address_in(lines, chat.users),
        user_names=[*persona.user_names, *(name for name in chat.users if len(name) > 1)],
        search=chat.search,
    )


def _within_bounds(
    found: Sequence[Recollection], persona: Persona, in_force: list[Correction]
) -> list[Recollection]:
    """A writer is not handed what it was asked not to mention."""
    return [
        replace(
            item,
            before=tuple(_within_bounds(item.before, persona, in_force)),
            after=tuple(_within_bounds(item.after, persona, in_force)),
        )
        for item in found
        if not crosses_boundary(item.whole, persona, in_force)
    ]


def _known(home: Home, persona: Persona, recalled: list[Recollection], alone: bool) -> list[Recollection]:
    """A draft may rest on any memory, not only on those that this message called up."""
    held = [] if alone else records.usable(home, persona.id)
    around = [turn for item in recalled for turn in (*item.before, *item.after)]
    return recalled + around + [records.recollection(home, memory) for memory in held]


def _last_reply(home: Home, persona: Persona, recent: list[Turn]) -> str:
    instant, reply = (recent[-1].instant, recent[-1].reply) if recent else (0, "")
    sent = persona_turns.sent(home.db, persona.id)
    return (sent[-1].text if sent and sent[-1].instant > instant else "") or reply
