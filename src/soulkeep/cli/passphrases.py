"""Asking for a passphrase that is being chosen."""

from soulkeep.cli.context import CliContext
from soulkeep.errors import SoulError


def new_passphrase(cli: CliContext, variable: str) -> str:
    """Ask for a new passphrase twice. With no terminal, the error names `variable`."""
    first = cli.ask_passphrase("safety.new_passphrase")
    if not first:
        raise SoulError("safety.needs_passphrase", variable=variable)
    if cli.ask_passphrase("safety.again") != first:
        raise SoulError("safety.differ")
    return first
