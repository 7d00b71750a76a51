"""The owner's own Relic, left for the people they love."""

import base64
import json
import os
from collections.abc import Callable, Collection
from pathlib import Path

from soulkeep.archive.portrait import portrait
from soulkeep.errors import SoulError, UsageError
from soulkeep.files import write_atomically
from soulkeep.home import Home
from soulkeep.persona.profile import Recollection
from soulkeep.persona.relics import distil, writing
from soulkeep.persona.relics.consent import Consent
from soulkeep.persona.relics.files import Files
from soulkeep.printable import printable
from soulkeep.store import keys
from soulkeep.store.claims import Claim

PARTS = {
    "identity": ("identity",),
    "voice": ("language_style",),
    "personality": ("personality", "emotional_patterns"),
    "interests": ("knowledge",),
    "episodes": ("episodic_memory",),
    "people": ("relationships",),
}
MAGIC = b"soulkeep-relic-1\n"  # then a key file on one line, then the files under that key, in Base64


def offered(home: Home) -> dict[str, list[Claim]]:
    """What could go in, by part. Nothing that waits for confirmation is among it."""
    found = portrait(home)
    return {
        part: [claim for name in names for claim in found.dimension(name)] for part, names in PARTS.items()
    }


def leave(
    home: Home,
    target: Path,
    name: str,
    parts: Collection[str],
    *,
    keeps: Callable[[Claim], bool] = lambda claim: True,
    letter: str = "",
    passphrase: str | None = None,
) -> int:
    """Write a folder, or with a passphrase one sealed file. Returns how many claims went in."""
    if not parts or set(parts) - PARTS.keys():
        raise UsageError("persona.bad_parts", known=", ".join(PARTS))
    if target.exists():
        raise SoulError("persona.exists", path=target)
    chosen, refused = list[Claim](), list[Claim]()
    for part, claims in offered(home).items():
        for claim in claims if part in parts else ():
            (chosen if keeps(claim) else refused).append(claim)
    # An example line must not carry what was struck out.
    struck = {number for claim in refused for number in claim.evidence}
    chosen = [
        c for c in chosen if c.key not in ("examples", "episodes") or not struck.intersection(c.evidence)
    ]
    if not chosen and not letter:
        raise SoulError("persona.nothing_to_leave")
    outline = writing.Outline(name, home.db.get("main_language", home.language))
    outline.consent = Consent("self", ", ".join(parts), "family").record(name, home.now().date())
    distil.add_claims(home, outline, chosen, cite=False)
    if letter:
        title, source = (writing.say(outline.language, key) for key in ("letter", "own_account"))
        memory = Recollection(
            "", letter, title=title, when=str(home.now().date()), level="verbatim", source=source
        )
        outline.memories.insert(0, writing.section(outline.language, memory))
    files = writing.files_of(outline, home.stamp())
    if passphrase:
        write_atomically(target, sealed(files, passphrase))
    else:
        writing.write_folder(target, files)
    return len(chosen)


def sealed(files: Files, passphrase: str) -> bytes:
    key = os.urandom(32)
    wrapped = " ".join(keys.wrap_key(key, passphrase).split())
    body = base64.b64encode(keys.seal(key, json.dumps(files).encode()))
    return MAGIC + wrapped.encode() + b"\n" + body + b"\n"


def is_sealed(content: bytes) -> bool:
    return content.startswith(MAGIC.strip())


def unsealed(content: bytes, passphrase: str, path: Path) -> Files:
    try:
        _, wrapped, body = content.splitlines()[:3]
        opened = keys.unseal(keys.unwrap_key(path, passphrase, wrapped), base64.b64decode(body))
        return {name: printable(text) for name, text in json.loads(opened or b"").items()}
    except (ValueError, TypeError, AttributeError, SoulError):
        raise SoulError("persona.cannot_unseal", path=path) from None
