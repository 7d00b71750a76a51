"""Replays a model's recorded answers to real packets, and scores what a study keeps.

    python benchmarks/study.py DATA                   the figures
    python benchmarks/study.py DATA --buried          the same, with 801 other requests in each coding history
    python benchmarks/study.py DATA --packets FOLDER  writes NAME.packet.txt, for a model to answer
    python benchmarks/study.py DATA --record FOLDER   takes in each NAME.answer.json

DATA holds msc/dev.jsonl (Xu et al. 2022) and realhumaneval/dev.jsonl (Mozannar et al. 2024), published on
GitHub at facebookresearch/ParlAI and clinicalml/realhumaneval. Their text stays out of the project, so a
recorded text is a list of pieces, in which [row, start, end] stands for msc's own words.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory

from soulkeep.api import rules, study
from soulkeep.api.learn import learn_messages
from soulkeep.archive.settling import DOUBTED
from soulkeep.archive.submitted import Submission, check
from soulkeep.home import Home
from soulkeep.store import chats, claims, messages
from soulkeep.store import study as plan
from soulkeep.study import packets

CASES = Path(__file__).with_name("cases")
ANSWERS, MSC_FACTS = CASES / "study-answers.jsonl", CASES / "study-msc-facts.json"
SPEAKERS = ("valid_44-A", "valid_117-A", "valid_208-A", "valid_309-A")
HISTORIES = ("ilkka", "renata", "xiaohe")
SHORTEST_EXCERPT = 12  # characters


def lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def turns_of(person: str, data: Path) -> dict[int, dict]:
    """Plain input, by row."""
    if person in HISTORIES:
        return {int(row["id"]): row for row in lines(CASES / "histories" / person / "history.jsonl")}
    return {
        number: {
            "id": number,
            "speaker": "user" if row["person"] == person else "Friend",
            "text": row["text"],
            "conversation": row["conversation"],
        }
        for number, row in enumerate(lines(data / "msc" / "dev.jsonl"))
        if row["person"][:-1] == person[:-1]
    }


def chores(data: Path) -> dict[int, dict]:
    """801 real one-off requests and their answers, dated after the histories."""
    rows = enumerate(lines(data / "realhumaneval" / "dev.jsonl"), 1_000_000)
    return {number: {**row, "id": number, "time": 1_800_000_000 + 60 * number} for number, row in rows}


@contextmanager
def learned(turns: dict[int, dict]) -> Iterator[tuple[Home, dict[int, int]]]:
    """A home with these messages shared and no built-in claims, and the row of each message."""
    with TemporaryDirectory() as folder, Home(Path(folder), workspace=Path(folder)) as home:
        home.config.update({"language": "en", "extract_dimensions.relationships": True})
        learn_messages(home, turns.values(), conversation="", extract=False)
        for source in chats.sources(home.db):
            chats.update(home.db, source.number, shared=True)
        yield home, {message.number: int(message.source_id) for message in messages.select(home.db)}


def write_packets(person: str, turns: dict[int, dict], folder: Path) -> None:
    with learned(turns) as (home, _):
        while packet := study.next_packet(home):
            text = f"{packet.prompt}\n\n{json.dumps(packet.schema)}\n"
            (folder / f"{person}-{packet.id.removeprefix('packet-')}.packet.txt").write_text(
                text, encoding="utf-8"
            )
            study.submit(home, packet.id, {"claims": []})


def recorded(person: str, turns: dict[int, dict], folder: Path) -> Iterator[dict]:
    """`true` is for a reader of the history to fill in."""
    with learned(turns) as (_, rows):
        for file in sorted(folder.glob(f"{person}-*.answer.json")):
            for kind, items in json.loads(file.read_bytes()).items():
                for item in items:
                    cited = [rows[entry["id"]] for entry in item["evidence"]]
                    public = {} if person in HISTORIES else {row: turn["text"] for row, turn in turns.items()}
                    field = "value" if kind == "claims" else "text"
                    item[field] = pieces(item[field], public)
                    item["evidence"] = [
                        [row, pieces(entry["quote"], {row: public[row]} if public else {}, 1)]
                        for row, entry in zip(cited, item["evidence"], strict=True)
                    ]
                    yield {"person": person, "kind": kind, **item, "true": None}


def pieces(text: str, rows: dict[int, str], shortest: int = SHORTEST_EXCERPT) -> list:
    matches = (
        (SequenceMatcher(None, text, said, False).find_longest_match(), row) for row, said in rows.items()
    )
    (at, start, size), row = max(matches, key=lambda pair: pair[0].size, default=((0, 0, 0), 0))
    if size < shortest:
        return [text] if text else []
    return [*pieces(text[:at], rows), [row, start, start + size], *pieces(text[at + size :], rows)]


def joined(parts: list, turns: dict[int, dict]) -> str:
    return "".join(
        part if isinstance(part, str) else turns[part[0]]["text"][part[1] : part[2]] for part in parts
    )


def replay(
    home: Home, rows: dict[int, int], turns: dict[int, dict], items: list[dict]
) -> Iterator[tuple[dict, str, str]]:
    """Each item, its id and its fate. It goes with the packet that holds most of its quotes, if any does."""
    numbers = {row: number for number, row in rows.items()}
    study.status(home)
    with home.as_owner():
        held = {n: {rows[m.number] for m in plan.messages_in(home.db, n)} for n in plan.open_packets(home.db)}

    def home_folder(item: dict) -> int | None:
        counts = Counter(n for n, inside in held.items() for row, _ in item["evidence"] if row in inside)
        return max(counts, key=counts.get, default=None)

    yield from ((item, "", "not shown") for item in items if home_folder(item) is None)
    while packet := study.next_packet(home):
        own = [item for item in items if home_folder(item) == packets.number_of(home, packet.id)]
        answer = {"claims": [], "rules": []}
        for item in own:
            texts = {field: joined(item[field], turns) for field in ("value", "text") if field in item}
            quotes = [{"id": numbers[row], "quote": joined(quote, turns)} for row, quote in item["evidence"]]
            answer[item["kind"]].append({**item, **texts, "evidence": quotes})
        yield from fates(answer, study.submit(home, packet.id, answer))


def fates(answer: dict, outcome: Submission) -> Iterator[tuple[dict, str, str]]:
    refused, kept = {(each.of, each.index) for each in outcome.refused}, iter(outcome.accepted)
    for kind, items in answer.items():
        for index, item in enumerate(items):
            if (kind, index) in refused:
                yield item, "", "refused"
            else:
                yield item, (name := next(kept)), "doubted" if name in outcome.doubted else "kept"


def swapped(home: Home, replayed: list[dict], people: dict[str, dict]) -> Iterator[str]:
    """The fate of false claims with real quotes: each takes the value of another person's, in that field."""
    among = list(messages.select(home.db, mine=True))
    for place, item in enumerate(replayed):
        others = [
            joined(other["value"], people[other["person"]])
            for other in lines(ANSWERS)
            if other.get("key", "") == item.get("key")
            if other["person"] != item["person"] and other["key"] != "humor_style"  # everyone's is dry
        ]
        if others:
            found = check(home, {**item, "value": others[place % len(others)]}, among)
            yield "refused" if isinstance(found, str) else "doubted" if DOUBTED in found.detail else "kept"


def score(person: str, people: dict[str, dict], verbose: bool) -> Counter:
    turns = people[person]
    items, counts = [item for item in lines(ANSWERS) if item["person"] == person], Counter()
    with learned(turns) as (home, rows):
        counts.update(prompts=sum(turn["speaker"] == "user" for turn in turns.values()))
        replayed = list(replay(home, rows, turns, items))
        counts.update(
            ("swapped", fate) for fate in swapped(home, [item for item, name, _ in replayed if name], people)
        )
        listed = rules.listed(home, statuses=("proposed",))
        proposed = {rule.id: rule.text for rule in listed if rule.origin == "study"}
        for name in proposed:
            counts["proposed", all(item["true"] for item, kept, _ in replayed if kept == name)] += 1
        for item, _, fate in replayed:
            counts[item["kind"], fate, item["true"]] += 1
            if verbose and (fate == "kept") != item["true"]:
                print(" ", fate, item["true"], item.get("key", "rule"), item.get("value") or item["text"])
        found = claims.select(home.db, subject=claims.OWNER, origin="model")
        texts = {
            "facts": [f"{claim.key} {claim.value}" for claim in found if claim.status != "pending"],
            "facts with the inbox": [f"{claim.key} {claim.value}" for claim in found],
            "rules": list(proposed.values()),
        }
        counts.update(tokens=study.status(home).used_today)
    if person in HISTORIES:
        expected = json.loads((CASES / "histories" / person / "expected.json").read_bytes())
    else:
        expected = {
            "facts": [{"keywords": words} for words in json.loads(MSC_FACTS.read_bytes())[person]],
            "rules": [],
        }
    for name, said in texts.items():
        for label in expected[name.split()[0]]:
            is_found = any(all(re.search(word, text, re.I) for word in label["keywords"]) for text in said)
            counts[name, is_found] += 1
            if verbose and not is_found:
                print("  missed", name, label["keywords"])
    return counts


def report(title: str, counts: Counter) -> None:
    def share(name: str, part: int, whole: int) -> None:
        if whole:
            print(f"  {name}: {part} of {whole}, {part / whole:.2f}")

    print(f"{title}: {counts['prompts']} messages, about {counts['tokens']:,} tokens")
    for name in ("facts", "facts with the inbox", "rules"):
        share(f"{name} found", counts[name, True], counts[name, True] + counts[name, False])
    kept = [counts["claims", "kept", true] for true in (True, False)]
    share("kept claims that are true", kept[0], sum(kept))
    share(
        "proposed rules that are true",
        counts["proposed", True],
        counts["proposed", True] + counts["proposed", False],
    )
    false = {fate: counts["swapped", fate] for fate in ("kept", "doubted", "refused")}
    share("false claims with real quotes that are kept", false["kept"], sum(false.values()))
    for kind in ("claims", "rules"):
        true = {fate: counts[kind, fate, True] for fate in ("kept", "doubted", "refused", "not shown")}
        for fate in ("doubted", "refused", "not shown"):
            share(f"true {kind} {fate}", true[fate], sum(true.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--packets", type=Path)
    parser.add_argument("--record", type=Path)
    parser.add_argument("--buried", action="store_true")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    people = {person: turns_of(person, options.data) for person in (*SPEAKERS, *HISTORIES)}
    for person in HISTORIES if options.buried else ():
        people[person] |= chores(options.data)
    if options.packets:
        for person, turns in people.items():
            write_packets(person, turns, options.packets)
    elif options.record:
        items = (item for person, turns in people.items() for item in recorded(person, turns, options.record))
        ANSWERS.write_text(
            "".join(f"{json.dumps(item, ensure_ascii=False)}\n" for item in items), encoding="utf-8"
        )
    else:
        scores = {person: score(person, people, options.verbose) for person in people}
        for title, group in {"msc": SPEAKERS, "Coding histories": HISTORIES, "All": people}.items():
            report(title, sum((scores[person] for person in group), Counter()))


if __name__ == "__main__":
    main()
