"""Relics of real speakers: what the prompt holds, what the check stops, how the keepsake and a clone sound.

    python benchmarks/relics.py DATA [--cases tuning|test] [--only PART] [--misses] [--work FOLDER]
    python benchmarks/relics.py DATA --prompts        # what a writer of drafts is given

DATA holds msc/dev.jsonl (facebookresearch/ParlAI), locomo/locomo10.json (snap-research/LoCoMo) and
nus_sms/{en,zh}.jsonl (kite1988/nus-sms-corpus). The recorded drafts and conversations are model-written, from
the prompts alone. In them, [turn, start, end] stands for a public set's own words. A verdict on a keepsake's
reply is model-labelled, and counts only while the reply has the checksum that was judged.
"""

import argparse
import json
import os
import tempfile
import time
import zlib
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import median

from personas import share
from recall_sets import CASES
from relic_sets import INCOMING, asked_of, authors, clone_prompts, relic_of, speakers

from soulkeep.api.relics import talking
from soulkeep.nlp.likeness import Profile
from soulkeep.persona.talk.turn import prepare
from soulkeep.persona.talk.turn_context import read_turn_context
from soulkeep.printable import one_line

PARTS = ("prompts", "drafts", "keepsake", "written", "likeness")
MOST_QUESTIONS = 30  # of one speaker


def joined(parts, texts):
    return "".join(part if isinstance(part, str) else texts[part[0]][part[1] : part[2]] for part in parts)


def checksum(reply):
    return zlib.crc32(reply.encode())


def prompts(home, persona, speaker, _):
    texts = {turn.id: one_line(turn.text, 80).rstrip("…") for turn in speaker.turns}
    for question in Random(0).sample(speaker.questions, min(MOST_QUESTIONS, len(speaker.questions))):
        prompt = prepare(home, persona, question.text).prompt[0]["content"]
        yield (
            "The prompt holds the answer",
            any(texts[turn] in prompt for turn in question.evidence),
            question.text,
        )


def drafts(home, persona, speaker, recorded):
    texts = [turn.text for turn in speaker.turns]
    for said, written in zip(asked_of(speaker), recorded["drafts"], strict=True):
        checker = read_turn_context(home, persona, said).checker
        for kind, name in (("invented", "Subtle inventions stopped"), ("honest", "Honest drafts passed")):
            for draft in (joined(parts, texts) for parts in written[kind]):
                verdict = checker.check(draft)
                yield (
                    name,
                    verdict.passed == (kind == "honest"),
                    f"{draft} {[p.found for p in verdict.problems]}",
                )


def keepsake(home, persona, speaker, recorded):
    texts = [turn.text for turn in speaker.turns]
    for turn in recorded.get("talk", ()):
        said = joined(turn["said"], texts)
        reply = talking.take_turn(home, persona, said).reply
        verdict = turn["verdicts"].get(str(checksum(reply)))
        yield "Replies that have a verdict", verdict is not None, f"{said} > {reply} {checksum(reply)}"
        if verdict is not None:
            yield "Replies with no model that make sense", verdict, f"{said} > {reply}"


def written(home, persona, speaker, recorded):
    """The same conversation, with one attempt a turn by a capable writer."""
    texts = [turn.text for turn in speaker.turns]
    for turn in recorded.get("talk", ()):
        said, draft = joined(turn["said"], texts), joined(turn["draft"], texts)
        checked = talking.check_draft(home, persona, said, draft, last=True)
        if checked.passed or checked.problems:  # else the turn has set words, whatever is written
            case = f"{said} > {draft} > {checked.turn.reply} {checked.problems}"
            yield "Drafts in a conversation passed", checked.passed, case
            yield "… or were shown less one sentence", checked.turn.generator == "agent", said


def likeness(data, recorded):
    """Each author's replies go to whichever author's unseen messages they are most like."""
    print("| The right author, of five | Each reply | Five together | With no portrait |\n|---|---|---|---|")
    for language in INCOMING:
        people = authors(data, language)
        profiles = {name: Profile(unseen) for name, (_, unseen) in people.items()}

        def named(text, profiles=profiles):
            return max(profiles.items(), key=lambda pair: pair[1].score(text))[0]

        written = {name: [joined(parts, people[name][0]) for parts in recorded[name]] for name in people}
        plain = [named(joined(parts, [])) for parts in recorded[f"none-{language}"]]
        each = [named(reply) == name for name in people for reply in written[name]]
        together = [named("\n".join(written[name])) == name for name in people]
        without = [guess == name for name in people for guess in plain]
        print(f"| {language} | {share(each)} | {share(together)} | {share(without)} |")


def print_prompts(data, split, work):
    found = {}
    for speaker in speakers(data, split):
        with relic_of(speaker, work) as (home, persona):
            found[speaker.id] = [prepare(home, persona, said).prompt for said in asked_of(speaker)]
    for language in INCOMING:
        for name, (learned, _) in {f"none-{language}": ([], []), **authors(data, language)}.items():
            found[name] = clone_prompts(learned, language)
    print(json.dumps(found, ensure_ascii=False, indent=1))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--cases", choices=("tuning", "test"), default="test")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--prompts", action="store_true")
    parser.add_argument("--work", type=Path, help="keeps the Relics for the next run, as making them is slow")
    options = parser.parse_args()
    os.environ.pop("SOUL_MODEL_URL", None)
    os.environ["SOUL_NOW"] = "2026-03-10T14:00"
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        if options.prompts:
            print_prompts(options.data, options.cases, work)
        else:
            measure(options, work)


def measure(options, work):
    recorded, parts = json.loads((CASES / "relic-answers.json").read_bytes()), options.only or PARTS
    results, seconds = defaultdict(list), defaultdict(list)
    for speaker in speakers(options.data, options.cases):
        for part in (part for part in (prompts, drafts, keepsake, written) if part.__name__ in parts):
            with relic_of(speaker, work) as (home, persona):
                start = time.process_time()
                for name, right, case in part(home, persona, speaker, recorded["relics"][speaker.id]):
                    results[name, speaker.id.partition("-")[0]].append(right)
                    results[name, "all"].append(right)
                    seconds[name].append(time.process_time() - start)
                    if options.misses and not right:
                        print(f"{name}: {case}", flush=True)
                    start = time.process_time()
    print("| | msc | LoCoMo | Chinese | All | Median CPU seconds |\n|---|---|---|---|---|---|")
    for name in seconds:
        shares = " | ".join(share(results[name, group]) for group in ("msc", "locomo", "zh", "all"))
        print(f"| {name} | {shares} | {median(seconds[name]):.2f} |")
    if "likeness" in parts:
        print()
        likeness(options.data, recorded["clones"])


if __name__ == "__main__":
    main()
