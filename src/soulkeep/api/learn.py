"""Learning: take messages in, then bring everything derived up to date."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from soulkeep.api.analysis import analyse
from soulkeep.errors import SoulError
from soulkeep.intake import Asker, Intake, Options, Outcome, Pasted
from soulkeep.intake.options import nobody_to_ask
from soulkeep.intake.outcome import FileProblem
from soulkeep.keep import Keep, as_owner
from soulkeep.language.secrets import mask_secrets
from soulkeep.sources.parcels import find_hosts
from soulkeep.store.masking import UNMASKED
from soulkeep.store.messages import latest_texts
from soulkeep.store.progress import Report, no_report


@as_owner
def learn(
    keep: Keep,
    inputs: Sequence[Path | Pasted] = (),
    options: Options | None = None,
    *,
    asker: Asker = nobody_to_ask,
    ask_passphrase: Callable[[], str | None] | None = None,
    extract: bool = True,
    report: Report = no_report,
) -> Outcome:
    """Read the inputs, or with none, the agent hosts in the user's home.

    A bad file raises nothing: see the outcome's `problems` and `failed`.
    """
    _follow_config(keep)
    if keep.db.get(UNMASKED):
        from soulkeep.safety.masking import mask_home

        mask_home(keep)
    intake = Intake(keep, options, asker, report)
    if not inputs:
        for folder, reader in find_hosts(Path.home(), os.environ).items():
            intake.take_host(folder, reader)
    for given in inputs:
        if not (isinstance(given, Path) and given.is_dir() and _adopted(keep, intake, given, ask_passphrase)):
            intake.take(given)
    outcome = intake.finish()
    analyse(keep, extract=extract, report=report)
    return outcome


def learn_messages(
    keep: Keep, messages: Iterable[Mapping[str, object]], *, conversation: str, extract: bool = True
) -> Outcome:
    """Learn plain-input messages that are in no file, such as the conversation in progress.

    Giving the same conversation again, grown, adds only what is new.
    """
    lines = (json.dumps({"conversation": conversation, **message}, default=str) for message in messages)
    pasted = Pasted("\n".join(lines).encode(), conversation)
    return learn(keep, [pasted], Options(owner_needed=False), extract=extract)


@as_owner
def learn_conversation_in_progress(keep: Keep, turns: Sequence[Mapping[str, object]]) -> int:
    """Learn turns from a host whose log cannot be read. Returns how many were new."""
    recent = latest_texts(keep.db, 2000)
    new = [
        {**turn, "time": keep.stamp()}
        for turn in turns
        if mask_secrets(str(turn["text"]).strip()) not in recent
    ]
    return learn_messages(keep, new, conversation=f"mcp-{keep.now().date()}").new if new else 0


def _follow_config(keep: Keep) -> None:
    if (keep.config["encryption"] or keep.config["protection_enabled"]) and keep.db.page_key is None:
        from soulkeep.safety.protection import follow_config

        follow_config(keep)


def _adopted(
    keep: Keep, intake: Intake, folder: Path, ask_passphrase: Callable[[], str | None] | None
) -> bool:
    """Whether the folder was one of the systems that we replace, with nothing else in it to read."""
    from soulkeep.api.moving import adopt_folder

    try:
        if not adopt_folder(keep, folder, ask_passphrase):
            return False
    except SoulError as error:
        intake.outcome.problems.append(FileProblem(str(folder), error.text(keep.language)))
        intake.outcome.failed.append(str(folder))
    else:
        if any(folder.glob("sessions/*.txt")):  # SoulForge takes every line of these for the user's
            intake.take(folder / "sessions", all_mine=True)
    return True
