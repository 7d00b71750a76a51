"""Fuzz our parsers with atheris, starting from the tests' fixtures.

    pip install atheris
    python benchmarks/fuzz.py OUT [TARGET...] [--seconds N]

Any exception but a `SoulError` is a fault, and so is an input that takes over two seconds. The run goes on
after one, and the first input of each kind is saved in OUT. Half the mutations keep the input's structure:
they swap one JSON value, so that they get past the parser and into the code behind it.
"""

import argparse
import io
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
import zipfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["soulkeep"]):
    from soulkeep.api import backups, forgetting
    from soulkeep.api.learn import learn, learn_messages
    from soulkeep.api.relics import keeping, talking
    from soulkeep.documents import document, tone_block
    from soulkeep.errors import SoulError
    from soulkeep.forge.lessons.overview import lessons_for
    from soulkeep.forge.proposing import propose
    from soulkeep.home import Home
    from soulkeep.hosts import settings
    from soulkeep.hosts.brief import brief
    from soulkeep.intake import Intake, Options
    from soulkeep.jsonable import to_json_text
    from soulkeep.nlp import dates
    from soulkeep.persona.relics import cards, folder
    from soulkeep.recall.messages import search_messages
    from soulkeep.sources.registry import installed

    installed()

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
ARCHIVE, RELIC = FIXTURES / "originals" / "soul-archive-plain", FIXTURES / "relics" / "grandpa-alden"
SLOW_SECONDS, LARGEST = 2, 50_000
ODD = [None, True, 0, -1, 1.5, 10**30, 1e308, float("nan"), float("inf"), "", " ", "x", "\0", "\ud800",
       "9999-12-31T23:59:59-23:00", "0001-01-01", [], [None], ["x", 1], [{}], {}, {"x": {}}]  # fmt: skip
SAID = ["I live in Lyon", "stop apologising", "I have asthma", "我住在苏州", "my sister likes tea"]
CONFIGS = {
    "a.json": '{\n  // mine\n  mcp: {"servers": {"x": {"args": [1, "a"]},}}, "b": null\n}\n',
    "a.toml": 'model = "x"\n[mcp.servers.x]\nargs = [\n  "a",\n]\n',
    "a.yaml": "model: x\nmcp:\n  servers:\n    x: {args: [a]}\nlist:\n  - |\n    one\n",
}


def files_in(top, *patterns):
    found = (path for pattern in patterns for path in sorted(top.rglob(pattern)) if path.is_file())
    return [(path.relative_to(top).as_posix(), path.read_bytes()) for path in found]


def lived_in(work):
    home = Home(work / "home", workspace=work)
    learn_messages(home, [{"speaker": "user", "text": text} for text in SAID], conversation="one")
    return home


def copy_with(source, target, name, data):
    shutil.copytree(source, target)
    (target / name).write_bytes(data)
    return target


def readers(work, name, data):
    (path := work / Path(name).name).write_bytes(data)
    with Home(work / "home") as home:
        intake = Intake(home, Options(owner_needed=False, date_order="dmy"))
        intake.take(path)
        to_json_text(intake.finish())


def config(work, name, data):
    from soulkeep.rapport import scoring

    (work / "home").mkdir()
    (work / "home" / "config.json").write_bytes(data)
    with lived_in(work) as home:
        to_json_text([scoring.status(home), home.region, forgetting.apply_retention(home)]).encode()
        home.config.set("dailySummary", True)


def archive(work, name, data):
    with Home(work / "home") as home:
        learn(home, [copy_with(ARCHIVE, work / "old", name, data)])
        to_json_text([brief(home), lessons_for(home, "tests")]).encode()
        backups.export_archive(home, work / "out")


def backups(work, name, data):
    (work / name).write_bytes(data)
    with lived_in(work) as home:
        try:
            backups.restore(home, work / name)
        finally:
            brief(home, "tea")


def relic(work, name, data):
    with Home(work / "home") as home:
        persona = talking.open_persona(home, str(copy_with(RELIC, work / "relic", name, data)), adult=True)
        talking.set_proactive(home, persona, True)
        said = talking.take_turn(home, persona, "tell me about the marrow")
        to_json_text([said, keeping.show(home, persona), talking.due_messages(home, persona)]).encode()


def card(work, name, data):
    files = cards.files_from(cards.read_card(data, work), work, "2026-01-01T00:00:00", real_person=False)
    folder.load("", work, files)
    "".join(files.values()).encode()


def soul_md(work, name, data):
    (work / name).write_bytes(data)
    read = document.read(work / name)
    assert read.encoded(tone_block.put_back(read.body, read.block, read.block_at)) == data
    read.encoded(tone_block.with_tone(document.added(read.body, "- Be brief.", "Vibe"), "Warm."))
    with lived_in(work) as home:
        propose(home)


def host_config(work, name, data):
    (path := work / name).write_bytes(data)
    key, value = ("mcp", "servers", "soul"), {"command": "soul", "args": ["mcp"]}
    added = settings.edited(path, settings.text_of(path), key, value)
    assert settings.at(settings.parse(path, added), key) == value
    settings.edited(path, added, key, settings.ABSENT, prune=2)


def date_words(work, name, data):
    text = data.decode(errors="replace")
    dates.read_days(text, date(2024, 2, 29))
    dates.find_dates(text, date(2024, 2, 29), ahead=len(data) % 2 == 0)


def analysers(work, name, data):
    lines = data.decode(errors="replace").splitlines()[:40]
    with Home(work / "home", workspace=work) as home:
        learn_messages(home, [{"speaker": "user", "text": line} for line in lines], conversation="one")
        propose(home)
        for line in lines[:2]:
            search_messages(home, line)
            talking.take_turn(home, talking.open_persona(home, None), line)


def backup_seeds():
    with tempfile.TemporaryDirectory() as name, lived_in(work := Path(name)) as home:
        learn(home, [ARCHIVE])
        backups.export_json(home, work / "all.json")
        backups.back_up(home, work / "all.soulbackup")
        packed = io.BytesIO()
        with (
            zipfile.ZipFile(work / "all.soulbackup") as old,
            zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new,
        ):
            for entry in old.namelist():
                new.writestr(entry, old.read(entry))
        return [("all.json", (work / "all.json").read_bytes()), ("all.soulbackup", packed.getvalue())]


def config_seeds():
    with tempfile.TemporaryDirectory() as name, Home(Path(name)) as home:
        nested = {}
        for dotted, value in home.config.values().items():
            group, _, last = dotted.rpartition(".")
            (nested.setdefault(group, {}) if group else nested)[last] = value
    return [("config.json", json.dumps(nested).encode()), *files_in(ARCHIVE, "config.json")]


def text_seeds():
    cases = sorted((ROOT / "benchmarks" / "cases").glob("f*-tuning.jsonl"))
    texts = [json.loads(row)["text"] for path in cases for row in path.read_text("utf-8").splitlines()]
    return [("text", "\n".join(texts[at : at + 10]).encode()) for at in range(0, len(texts), 10)]


def date_seeds():
    texts = "2026-01-31|in May 1999|3 weeks ago|last summer|Feb 29|去年夏天|三天前|2025年3月5日|上周五"
    return [("text", text.encode()) for text in texts.split("|")]


def reader_seeds():
    found = [*files_in(FIXTURES / "exports", "*"), *files_in(FIXTURES / "hosts", "*.jsonl")]
    return [(name, data) for name, data in found if "expected" not in name and len(data) < LARGEST]


TARGETS = {
    readers: reader_seeds,
    config: config_seeds,
    archive: lambda: files_in(ARCHIVE, "*.json*"),
    backups: backup_seeds,
    relic: lambda: files_in(RELIC, "*"),
    card: lambda: files_in(FIXTURES / "exports", "Captain*.json", "*.png"),
    soul_md: lambda: [
        ("SOUL.md", tone_block.with_tone("# Soul\n\n## Vibe\n- Be brief.\n", "Warm.").encode())
    ],
    host_config: lambda: [(name, text.encode()) for name, text in CONFIGS.items()],
    date_words: date_seeds,
    analysers: text_seeds,
}


def with_one_value_swapped(value, choose):
    places, waiting = [], [value]
    while waiting:
        held = waiting.pop()
        keys = held if isinstance(held, dict) else range(len(held)) if isinstance(held, list) else ()
        places += [(held, key) for key in keys]
        waiting += [held[key] for key in keys]
    held, key = choose.choice(places)
    held[key] = choose.choice(ODD)
    return json.dumps(value).encode()


def mutate(data, most, seed):
    """The first byte picks the file's name, and stays."""
    choose, which, content = random.Random(seed), data[:1], data[1:]
    if choose.random() < 0.5:
        with suppress(ValueError, IndexError, RecursionError):
            return (which + with_one_value_swapped(json.loads(content), choose))[:most]
        with suppress(ValueError, IndexError, RecursionError):
            lines = content.splitlines()
            at = choose.randrange(len(lines))
            lines[at] = with_one_value_swapped(json.loads(lines[at]), choose)
            return (which + b"\n".join(lines))[:most]
    return which + atheris.Mutate(content, most - 1)


def fuzz(target, out, seconds):
    seeds, seen, scratch = TARGETS[target](), set(), Path(os.environ["HOME"])
    (corpus := scratch / "corpus").mkdir()
    for number, (_, data) in enumerate(seeds):
        (corpus / str(number)).write_bytes(bytes([number]) + data)

    def note(kind, name, data):
        if kind not in seen:
            seen.add(kind)
            (saved := out / f"{target.__name__}-{len(seen)}-{Path(name).name}").write_bytes(data)
            print(f"  {kind}: {saved.name}", flush=True)

    def run(data):
        name, start = seeds[data[0] % len(seeds) if data else 0][0], time.process_time()
        try:
            with tempfile.TemporaryDirectory(dir=scratch) as work, suppress(SoulError):
                target(Path(work), name, data[1:])
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if "soulkeep" in frame.filename] or frames
            note(f"{type(error).__name__} at {ours[-1].filename}:{ours[-1].lineno}", name, data[1:])
        if data[1:] not in known and time.process_time() - start > SLOW_SECONDS:
            note("slow", name, data[1:])

    known = {b"", *(data for _, data in seeds)}  # these pay for loading the models
    most = max(LARGEST, 2 * max(map(len, known)))
    flags = [f"-max_total_time={seconds}", f"-max_len={most}", "-timeout=60", f"-artifact_prefix={out}/"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


def main():
    targets = {target.__name__: target for target in TARGETS}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(targets))
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    if options.here:
        fuzz(targets[options.targets[0]], options.out, options.seconds)
    for name in options.targets or targets:
        with tempfile.TemporaryDirectory() as home:  # libFuzzer ends the process, so each gets its own
            kept = {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
            command = [sys.executable, __file__, options.out, name, f"--seconds={options.seconds}", "--here"]
            done = subprocess.run(
                command, env={"HOME": home, "OMP_NUM_THREADS": "1", **kept}, stderr=subprocess.PIPE
            )
        print(f"{name}: {done.stderr.decode(errors='replace').splitlines()[-1]}", flush=True)


if __name__ == "__main__":
    main()
