from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial

import click

from soulkeep import api
from soulkeep.cli.context import CliContext, Command
from soulkeep.errors import UsageError

_NEW = "SOUL_NEW_PASSWORD"


@click.command(cls=Command)
@click.option("--off", is_flag=True, help="Take the encryption off.")
@click.option("--change", is_flag=True, help=f"Change the passphrase, to {_NEW} or to what you type.")
@click.option("--keyring/--no-keyring", default=None, help="Keep the passphrase in the system keyring.")
def protect(cli: CliContext, off: bool, change: bool, keyring: bool | None) -> None:
    """Encrypt the store with a passphrase. There is no recovery if it is lost."""
    if off and (change or keyring):  # --no-keyring holds, since --off clears the keyring
        raise UsageError("safety.one_at_a_time", one="--off", other="--change" if change else "--keyring")
    protection = cli.soul.protection
    if off:
        cli.show(protection.unprotect(), cli.say("safety.unprotected"))
        return
    if change:
        done = protection.change_passphrase(os.environ.get(_NEW) or partial(cli.new_passphrase, _NEW))
    else:
        given = cli.access_key or os.environ.get("SOUL_PASSWORD")
        done = protection.protect(given or partial(cli.new_passphrase, "SOUL_PASSWORD"))
    if keyring is not None:
        protection.use_keyring(keyring)
    cli.show(done, _lines(cli, done, change))
    cli.warn(cli.say("safety.no_recovery", key=protection.status().key_file))


def _lines(cli: CliContext, done: api.protection.ProtectionChange, changed_passphrase: bool) -> Iterator[str]:
    yield cli.say("safety.changed" if changed_passphrase else "safety.protected")
    if not changed_passphrase:
        yield cli.say("safety.relics_plain")
    yield cli.say("safety.in_keyring" if cli.soul.settings.get("keyring") else "safety.nightly")
    if done.still_plain:
        yield cli.say("safety.still_plain")
        yield from (f"  {path}" for path in done.still_plain)
