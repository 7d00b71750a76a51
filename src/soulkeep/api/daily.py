"""The scheduled job. One step failing does not stop the others."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from filelock import FileLock, Timeout

from soulkeep.api.forgetting import apply_retention, counts_in_words
from soulkeep.api.learn import learn
from soulkeep.api.opening import Part, operation
from soulkeep.api.relics.talking import due_messages
from soulkeep.errors import SoulError
from soulkeep.forge.rules import finding
from soulkeep.home import Home
from soulkeep.hosts import background, records, session_start, tone
from soulkeep.hosts.delivery import deliver
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics import catalogue
from soulkeep.printable import one_line
from soulkeep.privacy.retention import is_retention_known
from soulkeep.rapport import scoring
from soulkeep.rapport.notices import take_notices
from soulkeep.rapport.signals.daily import exchange
from soulkeep.store import explain, personas


@dataclass(frozen=True)
class Failure:
    step: str
    reason: str


@dataclass
class DailyRun:
    new_messages: int = 0
    messages: list[str] = field(default_factory=list)  # for the caller to show
    delivered: int = 0  # through `delivery_command`
    failures: list[Failure] = field(default_factory=list)


def run_daily(home: Home, *, heard: bool = True) -> DailyRun:
    """Run the job. With `heard=False` nobody reads the result, so undeliverable messages keep waiting."""
    records.use_variables(home)
    home.unattended = True
    _ = home.db  # a store that will not open is one error, not one for each step
    run = _Run(home, can_speak=heard or bool(home.config["delivery_command"]))
    # Hooks can fire faster than a run ends. One that nobody waits for gives way.
    with suppress(Timeout), FileLock(home.folder / "daily.lock", timeout=-1 if heard else 0):
        run.attempt("learn", run.learn)
        run.attempt("rules", partial(finding.refresh, home))
        run.attempt("score", partial(scoring.catch_up, home))
        run.attempt("signals", partial(exchange, home))
        run.attempt("tone", partial(tone.update, home))
        run.attempt("retention", run.retain)
        if run.can_speak:
            run.attempt("notices", run.give_notices)
            run.attempt("relics", run.speak_for_relics)
        background.note_run(str(home.folder))
        run.attempt("greetings", partial(session_start.renew, home))
    return run.done


class _Run:
    def __init__(self, home: Home, *, can_speak: bool) -> None:
        self.home = home
        self.can_speak = can_speak
        self.done = DailyRun()

    def attempt(self, step: str, work: Callable[[], object]) -> bool:
        try:
            work()
        except Exception as error:
            known = error if isinstance(error, SoulError) else explain(error, self.home.store_path)
            reason = known.text(self.home.language) if known else one_line(repr(error), 200)
            self.done.failures.append(Failure(step, reason))
            return False
        return True

    def learn(self) -> None:
        outcome = learn(self.home, extract=self.home.config["auto_extract"])
        self.done.new_messages = outcome.new
        for problem in outcome.problems:
            self.home.warn(problem.reason)

    def retain(self) -> None:
        # The preview counts only if it is seen, so erasing does not begin until it can be.
        if self.can_speak or is_retention_known(self.home):
            found = apply_retention(self.home)
            if found and not found.erased:
                self._say(self.home.say("safety.retention_preview", **counts_in_words(self.home, found)))

    def give_notices(self) -> None:
        for notice in take_notices(self.home):
            self._say(notice)

    def speak_for_relics(self) -> None:
        for relic in catalogue.every_relic(self.home):
            if personas.state(self.home.db, relic.id).get("opted_in"):
                self.attempt("relics", partial(self._speak_for, relic))

    def _speak_for(self, relic: Persona) -> None:
        for message in due_messages(self.home, relic):
            line = self.home.say("hosts.from_relic", name=relic.name, text=message.text)
            self._say("\n".join(filter(None, (line, message.credit))))

    def _say(self, text: str) -> None:
        command = self.home.config["delivery_command"]
        if command and self.attempt("delivery", partial(deliver, command, text)):
            self.done.delivered += 1
        else:
            self.done.messages.append(text)


class Daily(Part):
    run = operation(run_daily)
