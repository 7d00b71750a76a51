import subprocess
import sys

import click

from soulkeep import words
from soulkeep.cli import soul as root
from soulkeep.cli.help import translated
from soulkeep.nlp.segment import has_chinese


def shown_commands():
    return [
        command for name in root.list_commands(None) if not (command := root.get_command(None, name)).hidden
    ]


def test_the_overview_names_every_command_once_in_each_language():
    for language in words.LANGUAGES:
        listed = [name for group in words.entry(language, "help.groups") for name in group["commands"]]
        assert listed[:2] == ["demo", "learn"]
        assert sorted(listed) == sorted(command.name for command in shown_commands())


def test_every_page_of_help_has_a_chinese_version():
    def in_english(command, path):
        texts = {path: command.help} | {
            f"{path} {option.opts[0]}": option.help
            for option in command.params
            if isinstance(option, click.Option) and option.name != "help"
        }
        yield from (
            name for name, text in texts.items() if text and not has_chinese(text) and "、" not in text
        )
        for name, inner in getattr(command, "commands", {}).items():
            yield from in_english(inner, f"{path} {name}")

    pages = [translated(command, command.name, "zh") for command in shown_commands()]
    assert [name for page in pages for name in in_english(page, page.name)] == []


def test_help_follows_the_locale_then_the_config_and_makes_no_home(soul, scratch_home):
    assert "从这里开始" in soul("--help", env={"LANG": "zh_CN.UTF-8"}).out
    assert not (scratch_home / "soul").exists()
    soul("config", "language", "zh-CN")
    assert "把一条建议写入文件" in soul("forge", "accept", "--help").out
    (scratch_home / "soul" / "config.json").write_text("[broken")
    assert "Start here" in soul("--help").out


def test_a_mistyped_command_gets_a_suggestion(soul):
    assert "'learn'" in soul("lern", expect=2).err


EVERY_HELP_PAGE = """
import sys
from soulkeep.cli import soul
before = set(sys.modules)
for name in soul.list_commands(None):
    soul([name, "--help"], standalone_mode=False)
print(*set(sys.modules) - before, file=sys.stderr)
"""


def test_help_loads_no_part_of_the_core():
    done = subprocess.run([sys.executable, "-c", EVERY_HELP_PAGE], capture_output=True, text=True, check=True)
    loaded = {name for name in done.stderr.split() if not name.startswith("soulkeep.cli.")}
    assert {name for name in loaded if name.startswith(("soulkeep", "numpy"))} <= {"soulkeep.printable"}
