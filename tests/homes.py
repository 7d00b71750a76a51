"""Looking into a home from outside, and filling one."""

import json
import random
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from click.testing import CliRunner

from soulkeep.store import claims

THINGS = ["lamp", "invoice", "garden", "parser", "kettle", "ferry", "ladder", "poem", "budget", "window"]
VERBS = ["check", "mend", "describe", "move", "price", "sketch", "list", "rename"]


def files_holding(home, text):
    """The files whose raw bytes hold the text, in any case."""
    wanted = text.lower().encode()
    return [path.name for path in home.rglob("*") if path.is_file() and wanted in path.read_bytes().lower()]


def chatter(count, seed=0, start="2026-01-01"):
    """Rows of a varied, dated conversation."""
    choose, moment = random.Random(seed), datetime.fromisoformat(start).replace(tzinfo=UTC)
    rows = []
    for number in range(count):
        moment += timedelta(minutes=choose.randrange(1, 90))
        text = f"{choose.choice(VERBS)} the {choose.choice(THINGS)} from batch {seed}-{number}"
        rows.append(("assistant" if number % 2 else "user", text, moment.isoformat()))
    return rows


def facts(home, key=None, origin=None):
    """Values to statuses."""
    found = claims.select(home.db, key=key, origin=origin)
    return {claim.value: claim.status for claim in found}


def claim_of(home, value):
    (claim,) = [claim for claim in claims.select(home.db) if claim.value == value]
    return claim


def run_here(*arguments, stdin="", env=None, expect=0):
    """Like the `soul` fixture, without a new process."""
    from soulkeep.cli import soul

    variables = {name: value and str(value) for name, value in (env or {}).items()}
    done = CliRunner().invoke(soul, list(map(str, arguments)), stdin, variables, catch_exceptions=False)
    assert expect in (None, done.exit_code), f"exit {done.exit_code}\n{done.output}"
    data = json.loads(done.stdout) if "--json" in arguments and done.stdout else None
    return SimpleNamespace(code=done.exit_code, out=done.stdout, err=done.stderr, json=data)
