"""Set up a private environment in .venv, then run something in it. It needs only Python 3.11 or later.

python dev.py demo          the demo
python dev.py soul ARGS…    any soul command
python dev.py test [--all]  the quick tests; with --all, the slow ones too
python dev.py lint          ruff, mypy, import-linter and deptry
python dev.py pin           rewrite requirements.txt from pyproject.toml
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PINS = ROOT / "requirements.txt"


def run(program: str, *arguments: str, folder: Path | None = ROOT) -> None:
    status = subprocess.run([str(PROGRAMS / program), *arguments], cwd=folder, check=False).returncode
    if status:
        sys.exit(status)


def set_up() -> None:
    wanted = hashlib.sha256(PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    installed = ENVIRONMENT / "installed"
    if installed.exists() and installed.read_text() == wanted:
        return
    print("Setting up .venv; this takes a minute the first time.", file=sys.stderr)
    if not PROGRAMS.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    install = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps")
    run("python", *install, "--requirement", str(PINS))
    run("python", *install, "--editable", str(ROOT))
    installed.write_text(wanted)


def main(task: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("soulkeep needs Python 3.11 or later.")
    if task not in ("demo", "soul", "test", "lint", "pin"):
        sys.exit(__doc__)
    if task == "pin":
        options = (
            "--universal --all-extras --group dev --python-version 3.11 --no-header --no-annotate --quiet"
        )
        run("uv", "pip", "compile", "pyproject.toml", *options.split(), "--output-file", PINS.name)
        return
    set_up()
    if task == "test":
        chosen = [
            part for argument in arguments for part in (["-m", ""] if argument == "--all" else [argument])
        ]
        run("python", "-m", "pytest", "--quiet", "--numprocesses", "auto", "--maxprocesses", "4", *chosen)
    elif task == "lint":
        run("ruff", "check", ".")
        run("ruff", "format", "--check", ".")
        run("mypy")
        run("lint-imports")
        run("deptry", "src")
    else:
        run("soul", *(["demo"] if task == "demo" else []), *arguments, folder=None)


if __name__ == "__main__":
    main(*sys.argv[1:])
