"""Making, importing and exporting Relics."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from soulkeep.api.analysis import analyse
from soulkeep.errors import SoulError, UsageError
from soulkeep.files import write_atomically
from soulkeep.home import Home, as_owner
from soulkeep.persona.profile import Persona
from soulkeep.persona.relics import bequest, cards, consent, folder, interview, making
from soulkeep.persona.relics.consent import Agreement, AskConsent, Consent
from soulkeep.persona.relics.files import json_object, read_folder, read_text
from soulkeep.persona.relics.making import MadeRelic, Review
from soulkeep.store import personas
from soulkeep.store.messages import ASSISTANT

# The readers are imported where they are used, so that a chat starts sooner.
if TYPE_CHECKING:
    from soulkeep.intake import Asker, Options, Pasted

_LARGEST_CARD = 50_000_000


def consent_of(agreement: str, expires: str | None = None, **answers: Any) -> Consent:
    """Consent from typed answers. The agreement is checked when it is recorded."""
    try:
        last_day = date.fromisoformat(expires) if expires else None
    except ValueError:
        raise UsageError("persona.bad_expiry", text=expires) from None
    return Consent(cast(Agreement, agreement), expires=last_day, **answers)


def questions(home: Home, name: str) -> dict[str, str]:
    """The interview about someone, by key. Those in `SEVERAL` take a list of answers."""
    return interview.questions(home.language, name)


def read_answers(path: Path) -> interview.Answers:
    return json_object(read_text(path), path)


def speakers(home: Home, exports: Sequence[Path | Pasted], asker: Asker) -> list[tuple[str, bool, int]]:
    """The people in these exports, the busiest first: name, whether it is the owner, and messages."""
    from soulkeep.intake.run import list_speakers

    counts = Counter[tuple[str, bool]]()
    for export in exports:
        for person in list_speakers(home, export, asker=asker):
            counts[person.name, person.mine] += person.messages * (person.name != ASSISTANT)
    return [(name, mine, count) for (name, mine), count in (+counts).most_common()]


@as_owner
def create(
    home: Home,
    name: str,
    *,
    exports: Sequence[Path | Pasted] = (),
    speaker: str | Callable[[list[str]], str] | None = None,
    answers: interview.Answers | Callable[[], interview.Answers] | None = None,
    kind: str = "human",
    relation: str = "",
    given: Consent | AskConsent | None = None,
    review: Review | None = None,
    options: Options | None = None,
    asker: Asker | None = None,
) -> MadeRelic:
    """Make a Relic from exports and one of their speakers, or from the answers to `questions`."""
    outline = making.begin(home, name, kind, relation, given)
    if not exports:
        return making.from_answers(home, outline, answers() if callable(answers) else answers or {})
    make = partial(making.from_chats, home, outline)
    return _from_exports(home, exports, speaker or name, options, asker, review, make)


@as_owner
def teach(
    home: Home,
    persona: Persona,
    exports: Sequence[Path | Pasted],
    speaker: str | Callable[[list[str]], str] | None = None,
    *,
    review: Review | None = None,
    options: Options | None = None,
    asker: Asker | None = None,
) -> MadeRelic:
    consent.require(home, persona)
    earlier = next((name for _, name in personas.sources(home.db, persona.id)), None)
    make = partial(making.add_chats, home, persona)
    return _from_exports(home, exports, speaker or earlier or persona.name, options, asker, review, make)


def _from_exports(
    home: Home,
    exports: Sequence[Path | Pasted],
    speaker: str | Callable[[list[str]], str],
    options: Options | None,
    asker: Asker | None,
    review: Review | None,
    make: Callable[[str, list[int], Review | None], MadeRelic],
) -> MadeRelic:
    """Import the exports, and give `make` the speaker and the chats. A mistyped name imports nothing."""
    from soulkeep.intake.options import nobody_to_ask
    from soulkeep.intake.run import import_unowned, list_speakers

    asker = asker or nobody_to_ask
    people = [person for path in exports for person in list_speakers(home, path, options, asker)]
    names = list(dict.fromkeys(person.name for person in people))
    wanted = (speaker(names) if callable(speaker) else speaker).strip().casefold()
    who = next((p.name for p in people if wanted in (p.name.casefold(), (p.id or p.name).casefold())), None)
    if who is None:
        raise UsageError("persona.unknown_speaker", name=wanted, known=", ".join(names[:12]))
    outcome, chats = import_unowned(home, exports, options, asker)
    analyse(home, extract=False)
    made = make(who, chats, review)
    made.voice_notes_skipped = outcome.dropped["voice"]
    made.problems = [problem.reason for problem in outcome.problems]
    return made


def import_relic(
    home: Home, path: Path, *, passphrase: Callable[[], str] = str, real_person: bool = False
) -> MadeRelic:
    """Copy a folder, a character card or a sealed Relic into the home."""
    ignored = []
    if path.is_dir():
        files = read_folder(path, home.db)
    elif path.stat().st_size > _LARGEST_CARD:
        raise SoulError("persona.too_large", path=path, megabytes=_LARGEST_CARD // 1_000_000)
    elif bequest.is_sealed(content := path.read_bytes()):
        files = bequest.unsealed(content, passphrase(), path)
    else:
        card = cards.read_card(content, path)
        files = cards.files_from(card, path, home.stamp(), real_person=real_person)
        ignored = [home.say("persona.card_ignored", field=name) for name in cards.IGNORED if card.get(name)]
    made = making.made(making.shelve(home, folder.load("", path, files).slug, files))
    made.problems = ignored
    return made


def export_card(
    home: Home,
    persona: Persona,
    target: Path,
    *,
    version: int = 3,
    picture: Path | None = None,
    agreed: bool | Callable[[], bool] = False,
) -> None:
    """Write a character card, as PNG or JSON by suffix. Consent for personal use needs `agreed` too."""
    consent.require(home, persona)
    personal = all(
        record.get("use_scope", "personal") == "personal" for record in consent.records(home, persona)
    )
    real = consent.is_real_person(persona.kind, persona.status)
    if real and personal and not (agreed() if callable(agreed) else agreed):
        raise SoulError("persona.beyond_consent", name=persona.name)
    if target.suffix.lower() != ".png":
        card = cards.card_of(persona, version, home.db)
        write_atomically(target, json.dumps(card, ensure_ascii=False, indent=2) + "\n")
        return
    try:
        png = cards.as_png(persona, version, picture.read_bytes() if picture else None, home.db)
    except ValueError:
        raise SoulError("persona.bad_picture", path=picture) from None
    write_atomically(target, png)
