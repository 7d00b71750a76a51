"""Memory and time of `soul learn` on large generated inputs. POSIX only.

python benchmarks/large_export.py [--megabytes 1024] [--messages 100000] [--store-only]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

STORE_ONLY = """
import sys, pathlib
from soulkeep.intake import Intake
from soulkeep.home import Home
with Home() as home:
    intake = Intake(home)
    intake.take(pathlib.Path(sys.argv[1]))
    print('{"new": %d}' % intake.finish().new)
"""
START = 1_700_000_000


class Sentences:
    def __init__(self) -> None:
        from wordfreq import top_n_list

        self.chance = random.Random(1)
        words = top_n_list("en", 5000)
        weights = [1 / rank for rank in range(1, len(words) + 1)]
        self._pool = [
            " ".join(self.chance.choices(words, weights, k=self.chance.randint(4, 16))) + "."
            for _ in range(5000)
        ]

    def __call__(self, most: int) -> str:
        return " ".join(self.chance.choices(self._pool, k=self.chance.randint(1, most)))


def conversation(say: Sentences, time: int) -> dict[str, object]:
    nodes, parent = {}, None
    for turn in range(20):
        name = str(uuid.UUID(int=say.chance.getrandbits(128)))
        role, text = ("assistant", say(80)) if turn % 2 else ("user", say(4))
        message = {
            "id": name,
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": time + turn * 30,
            "content": {"content_type": "text", "parts": [text]},
            "status": "finished_successfully",
            "metadata": {"request_id": name, "model_slug": "model", "citations": []},
            "recipient": "all",
        }
        nodes[name] = {"id": name, "message": message, "parent": parent, "children": []}
        parent = name
    return {"title": say(1), "create_time": time, "mapping": nodes, "current_node": parent, "id": parent}


def write_chatgpt(path: Path, megabytes: int, say: Sentences) -> None:
    with path.open("w", encoding="utf-8") as file:
        time = START
        while file.tell() < megabytes * 1024**2:
            file.write(("[" if time == START else ",") + json.dumps(conversation(say, time)))
            time += 2400
        file.write("]")


def write_plain(path: Path, count: int, say: Sentences) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            speaker = "assistant" if number % 2 else "user"
            row = {"speaker": speaker, "text": say(2), "time": START + number * 300}
            print(json.dumps({**row, "conversation": f"chat {number // 50}"}), file=file)


def measure(label: str, path: Path, store_only: bool) -> None:
    home = path.with_suffix(".home")
    home.mkdir(exist_ok=True)
    command = ["-c", STORE_ONLY] if store_only else ["-m", "soulkeep", "learn", "--json"]
    environment = {"HOME": str(home), "LANG": "C.UTF-8", "OMP_NUM_THREADS": "1"}
    process = subprocess.Popen([sys.executable, *command, path], env=environment, stdout=subprocess.PIPE)
    new = json.load(process.stdout)["new"]
    usage = os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    print(
        f"{label}: {new:,} new, {usage.ru_utime + usage.ru_stime:.2f} s CPU, {peak:.0f} MB peak", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1024)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--store-only", action="store_true", help="leave out the analysis that follows")
    arguments = parser.parse_args()
    say = Sentences()
    with tempfile.TemporaryDirectory() as folder:
        plain, export = Path(folder, "plain.jsonl"), Path(folder, "conversations.json")
        write_plain(plain, arguments.messages, say)
        measure("plain input", plain, arguments.store_only)
        measure("plain input again", plain, arguments.store_only)
        write_chatgpt(export, arguments.megabytes, say)
        measure(f"ChatGPT, {arguments.megabytes} MB", export, arguments.store_only)


if __name__ == "__main__":
    main()
