"""Learning: take messages in, then bring everything derived up to date."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from soulkeep.api.analysis import analyse
from soulkeep.api.moving import adopt_folder
from soulkeep.errors import SoulError
from soulkeep.home import AskPassphrase, Home, as_owner
from soulkeep.intake import Asker, Intake, Options, Outcome, Pasted
from soulkeep.intake.options import nobody_to_ask
from soulkeep.intake.outcome import FileProblem
from soulkeep.nlp.secrets import mask_secrets
from soulkeep.sources.bundles import find_hosts
from soulkeep.store.masking import UNMASKED
from soulkeep.store.messages import select
from soulkeep.store.progress import Report, no_report


@as_owner
def learn(
    home: Home,
    inputs: Sequence[Path | Pasted] = (),
    options: Options | None = None,
    *,
    asker: Asker = nobody_to_ask,
    ask_passphrase: AskPassphrase | None = None,
    extract: bool = True,
    report: Report = no_report,
) -> Outcome:
    """Read the inputs, or with none, the agent hosts in the user's home.

    A bad file raises nothing: see the outcome's `problems` and `failed`.
    """
    if (home.config["encryption"] or home.config["protection_enabled"]) and home.db.page_key is None:
        from soulkeep.privacy.protection import follow_config

        follow_config(home)
    if home.db.get(UNMASKED):
        from soulkeep.privacy.masking import mask_home

        mask_home(home)
    intake = Intake(home, options, asker, report)
    if not inputs:
        for folder, reader in find_hosts(Path.home(), os.environ).items():
            intake.take_host(folder, reader)
    for given in inputs:
        if not (isinstance(given, Path) and given.is_dir() and _adopted(home, intake, given, ask_passphrase)):
            intake.take(given)
    outcome = intake.finish()
    analyse(home, extract=extract, report=report)
    return outcome


def learn_messages(
    home: Home, messages: Iterable[Mapping[str, object]], *, conversation: str, extract: bool = True
) -> Outcome:
    """Learn plain-input messages that are in no file, such as the conversation in progress.

    Giving the same conversation again, grown, adds only what is new.
    """
    lines = (json.dumps({"conversation": conversation, **message}, default=str) for message in messages)
    pasted = Pasted("\n".join(lines).encode(), conversation)
    return learn(home, [pasted], Options(owner_needed=False), extract=extract)


@as_owner
def learn_conversation_in_progress(home: Home, turns: Sequence[Mapping[str, object]]) -> int:
    """Learn turns from a host whose log cannot be read. Returns how many were new."""
    recent = {message.text for message in select(home.db, order="number_reversed", limit=2000)}
    new = [
        {**turn, "time": home.stamp()}
        for turn in turns
        if mask_secrets(str(turn["text"]).strip()) not in recent
    ]
    return learn_messages(home, new, conversation=f"mcp-{home.now().date()}").new if new else 0


def _adopted(home: Home, intake: Intake, folder: Path, ask_passphrase: AskPassphrase | None) -> bool:
    """Whether the folder was one of the systems that we replace, with nothing else in it to read."""
    try:
        if not adopt_folder(home, folder, ask_passphrase):
            return False
    except SoulError as error:
        intake.outcome.problems.append(FileProblem(str(folder), error.text(home.language)))
        intake.outcome.failed.append(str(folder))
    else:
        if any(folder.glob("sessions/*.txt")):  # SoulForge takes every line of these for the user's
            intake.take(folder / "sessions", all_mine=True)
    return True
