"""The daily exchange: at most one Signal out, and one in."""

import random
from typing import Any

from soulkeep.errors import SoulError
from soulkeep.home import Home
from soulkeep.rapport.adoption import adopt
from soulkeep.rapport.received import Signal, signal_in
from soulkeep.rapport.signals.compose import compose
from soulkeep.rapport.signals.membership import garden_address
from soulkeep.rapport.signals.transport import Answer, GardenError, NotSentError, ask
from soulkeep.rapport.soulsync_files import write_views
from soulkeep.rapport.state import SIGNALS

# Our latest Signals, oldest first: {"day", "anonymousId", "content", "id"?, "doubtful"?}.
SENT = "rapport.sent"
REMEMBERED = 60
DRAWS = 3
PAGES_SEARCHED = 10


def exchange(home: Home) -> None:
    """The nightly step, for after the day is scored. A Garden's failure is a warning, never an error."""
    with home.only_warning():
        if not garden_address(home):
            return
        try:
            emit(home)
        except NotSentError:
            raise
        except GardenError as error:
            home.warn(error.text(home.language))
        receive(home)


def emit(home: Home) -> dict[str, Any] | None:
    """Send today's Signal and return it, or None if it has gone already. Raises `GardenError`."""
    address = garden_address(home)
    if address is None:
        raise SoulError("signals.not_joined")
    adopt(home)
    db, day = home.db, home.today()
    # The day is claimed before sending, so neither a crash nor a second process can send again.
    with db.transaction():
        if db.get(SIGNALS, {}).get("emittedOn") == day:
            return None
        earlier = db.get(SENT, [])
        if any(sent["day"] == day and not sent.get("doubtful") for sent in earlier):
            return None  # travel has brought the date round again
        signal = compose(home, {sent["content"] for sent in earlier})
        record = {"day": day, "anonymousId": signal["anonymousId"], "content": signal["content"]}
        db.set(SENT, [*earlier, record][-REMEMBERED:])
        _note(home, emittedOn=day)
    try:
        doubtful = {sent["anonymousId"] for sent in earlier if sent["day"] == day}
        if doubtful and _has_arrived(home, address, doubtful, record):
            return None
        _send(home, address, signal, record)
        return signal
    finally:
        write_views(home)


def receive(home: Home) -> Signal | None:
    """Today's Signal, fetched once. None if no one else has planted one. Raises `GardenError`."""
    adopt(home)
    if (held := _held(home)) or not (address := garden_address(home)):
        return held
    found = _draw(home, address)
    if found is None:
        return None
    with home.db.transaction():
        if held := _held(home):  # another process was quicker
            return held
        _note(home, receivedSignal=found, receivedSignalDate=home.today())
    write_views(home)
    return found


def _send(home: Home, address: str, signal: dict[str, Any], record: dict[str, Any]) -> None:
    try:
        answer = ask(address, "signals", signal)
    except NotSentError:
        _free_the_day(home, record)
        raise
    except GardenError as error:
        raise GardenError("signals.maybe_sent", reason=error.text(home.language)) from None
    if answer.status >= 300:
        # A server can fail after storing, so the next try looks for this Signal first.
        _free_the_day(home, record, doubtful=answer.status >= 500)
        raise _refusal(address, answer)
    if answer.fields.get("success") is not True:
        raise GardenError("signals.maybe_sent", reason=_refusal(address, answer).text(home.language))
    _revise(
        home, record, record | {"id": str(answer.fields.get("id"))[:40].encode(errors="replace").decode()}
    )


def _has_arrived(home: Home, address: str, names: set[str], record: dict[str, Any]) -> bool:
    try:
        for page in range(1, PAGES_SEARCHED + 1):
            listed = _listing(address, page)
            if any(signal["anonymousId"] in names for signal in listed):
                return True
            if len(listed) < 100:
                return False
    except GardenError:
        _free_the_day(home, record)
        raise
    return True  # too many to search, and a lost Signal is better than two


def _free_the_day(home: Home, record: dict[str, Any], *, doubtful: bool = False) -> None:
    with home.db.transaction():
        _revise(home, record, record | {"doubtful": True} if doubtful else None)
        _note(home, emittedOn=None)


def _revise(home: Home, record: dict[str, Any], revised: dict[str, Any] | None) -> None:
    with home.db.transaction():
        records = (revised if sent == record else sent for sent in home.db.get(SENT, []))
        home.db.set(SENT, [sent for sent in records if sent])


def _draw(home: Home, address: str) -> Signal | None:
    def is_ours(signal: Signal) -> bool:
        return any(
            signal["anonymousId"] == sent["anonymousId"]
            or (signal["id"], signal["content"]) == (sent.get("id"), sent["content"])
            for sent in home.db.get(SENT, [])
        )

    for _ in range(DRAWS):
        answer = ask(address, "signals/random")
        if answer.status == 404:
            return None
        signal = signal_in(answer.fields) if answer.status == 200 else None
        if signal is None:
            raise _refusal(address, answer)
        if not is_ours(signal):
            return signal
    # A small garden, mostly our own.
    others = [signal for signal in _listing(address, 1) if not is_ours(signal)]
    return random.choice(others) if others else None


def _listing(address: str, page: int) -> list[Signal]:
    answer = ask(address, f"signals?page={page}&limit=100")
    listed = answer.fields.get("signals")
    if answer.status != 200 or not isinstance(listed, list):
        raise _refusal(address, answer)
    return [signal for signal in map(signal_in, listed) if signal]


def _refusal(address: str, answer: Answer) -> GardenError:
    # The Garden's own words are left out: an agent may be reading.
    key = "busy" if answer.status == 429 else "refused" if answer.status >= 300 else "rubbish"
    return GardenError(f"signals.{key}", address=address, status=answer.status)


def _held(home: Home) -> Signal | None:
    kept = home.db.get(SIGNALS, {})
    return signal_in(kept.get("receivedSignal")) if kept.get("receivedSignalDate") == home.today() else None


def _note(home: Home, **fields: object) -> None:
    home.db.set(SIGNALS, home.db.get(SIGNALS, {}) | fields)
