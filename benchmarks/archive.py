"""How well the archive reads facts and tells authors apart.

python benchmarks/archive.py DATA_FOLDER [--tuning]

DATA_FOLDER holds dnli_personas (on GitHub: jasonwu0731/GettingToKnowYou), clinc150 (clinc/oos-eval)
and nus_sms (kite1988/nus-sms-corpus) as JSON Lines. --tuning scores the parts that rules may be
tuned on, and lists their misses; without it, the other parts are scored.
"""

import json
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from soulkeep.api.learn import learn
from soulkeep.archive.fields import FIELDS
from soulkeep.home import Home
from soulkeep.nlp.likeness import Profile
from soulkeep.nlp.segment import folded
from soulkeep.store import claims, messages
from soulkeep.store.claims import Claim

CASES = Path(__file__).with_name("cases")
TUNING = "--tuning" in sys.argv
# Requests that do state who the speaker is.
STATING_INTENTS = ("change_user_name",)


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


def claims_for(texts: list[str]) -> list[list[Claim]]:
    """The stated claims that cite each text, after a real learn with one conversation for each."""
    with tempfile.TemporaryDirectory() as folder, Home(Path(folder, "home")) as home:
        home.config.set("extract_dimensions.relationships", True)
        lines = [{"speaker": "user", "text": text, "conversation": str(i)} for i, text in enumerate(texts)]
        source = Path(folder, "input.jsonl")
        source.write_text("\n".join(map(json.dumps, lines)))
        learn(home, [source])
        place = {message.number: int(message.conversation) for message in messages.select(home.db)}
        found: list[list[Claim]] = [[] for _ in texts]
        for claim in claims.select(home.db, origin="stated"):
            for number in claim.evidence:
                found[place[number]].append(claim)
        return found


def share(name: str, hits: list[bool], reach: str) -> None:
    print(f"{name:46}{sum(hits) / len(hits):7.3f}  of {len(hits):<6} reach {reach}", flush=True)


def has_identity(found: list[Claim]) -> bool:
    """A quoted sentence or a relative is as true of a trap as of anything, and a question claims nothing."""
    return any(
        claim.dimension == "identity"
        and claim.status == "active"
        and not (FIELDS[claim.key].kinds or claim.key == "family")
        for claim in found
    )


def stated_facts(name: str) -> None:
    cases = rows(CASES / name)
    for language in ("en", "zh"):
        chosen = [case for case in cases if case["language"] == language]
        hits, traps = [], []
        for case, found in zip(chosen, claims_for([case["text"] for case in chosen]), strict=True):
            got = [any(folded(value) in folded(claim.value) for claim in found) for value in case["values"]]
            hits += got
            traps += [] if case["values"] else [has_identity(found)]
            if TUNING and (not all(got) or (not got and traps[-1])):
                print("   ", case["text"], case["values"], [(claim.key, claim.value) for claim in found])
        share(f"Stated facts found, {language}", hits, "0.75")
        share(f"Traps with an identity claim, {language}", traps, "0.05 at most")


def disclosures() -> None:
    cases = rows(CASES / "sensitive.jsonl")
    for language in ("en", "zh"):
        chosen = [case for case in cases if case["language"] == language]
        waits = [
            any(claim.status == "pending" for claim in found)
            for found in claims_for([case["text"] for case in chosen])
        ]
        for name, discloses in (("Disclosures", True), ("Harmless messages", False)):
            places = [place for place, case in enumerate(chosen) if bool(case["topic"]) == discloses]
            share(f"{name} held back, {language}", [waits[place] for place in places], "-")


def stems(text: str) -> set[str]:
    return {word[:4].removesuffix("s") for word in re.findall(r"[a-z]{3,}|\d\d+", text.lower())} - {
        "the",
        "and",
    }


def personas(data: Path) -> None:
    """A value is found if it shares a word's first four letters with a claim from that sentence."""
    every_row = enumerate(rows(data / "dnli_personas" / "dev.jsonl"))
    chosen = [row for number, row in every_row if (number % 4 != 3) == TUNING]
    every, present = [], []
    for row, found in zip(chosen, claims_for([row["text"] for row in chosen]), strict=True):
        said = stems(" ".join(claim.value for claim in found))
        for _, _, value in row["triples"]:
            if "<blank>" not in value:
                every.append(bool(stems(value) & said))
                present += [every[-1]] if stems(value) & stems(row["text"]) else []
                if TUNING and not every[-1] and stems(value) & stems(row["text"]):
                    print("   ", row["text"], "|", value, [(claim.key, claim.value) for claim in found])
    share("dnli_personas values found", every, "0.60")
    share("  of those that occur in their sentence", present, "-")


def requests(data: Path) -> None:
    chosen = rows(data / "clinc150" / ("train.jsonl" if TUNING else "dev.jsonl"))
    texts = [row["text"] for row in chosen if row["intent"] not in STATING_INTENTS]
    found = claims_for(texts)
    for text, cited in zip(texts, found, strict=True):
        if TUNING and has_identity(cited):
            print("   ", text, [(claim.key, claim.value) for claim in cited])
    share("clinc150 requests with an identity claim", [has_identity(cited) for cited in found], "under 0.01")


def authors(data: Path, language: str) -> None:
    """A profile from each author's first half names the author of each later block of ten."""
    texts = defaultdict(list)
    for row in rows(data / "nus_sms" / f"{language}.jsonl"):
        texts[row["author"]].append(row["text"])
    kept = {
        name: sent[: len(sent) // 2] if TUNING else sent for name, sent in texts.items() if len(sent) >= 100
    }
    known = {name: sent[: len(sent) // 2] for name, sent in kept.items()}
    blocks = [
        (name, "\n".join(sent[start : start + 10]))
        for name, sent in kept.items()
        for start in range(len(sent) // 2, len(sent) - 9, 10)
    ]
    profiles = {name: Profile(sent) for name, sent in known.items()}
    hits = [max(profiles, key=lambda other: profiles[other].score(block)) == name for name, block in blocks]
    share(f"Right author of {len(kept)}, {language}", hits, "0.82")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    stated_facts("facts-tuning.jsonl" if TUNING else "facts.jsonl")
    if not TUNING:
        disclosures()
    personas(folder)
    requests(folder)
    authors(folder, "en")
    authors(folder, "zh")
