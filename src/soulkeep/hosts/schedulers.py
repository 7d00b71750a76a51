"""The scheduled job, in a host's own scheduler or the system's. A job's value is its command and options."""

import os
import plistlib
import shlex
import shutil
import subprocess
import sys
import tempfile
from html import escape
from pathlib import Path

from soulkeep.errors import SoulError
from soulkeep.files import write_atomically
from soulkeep.hosts import known
from soulkeep.hosts.changes import Change
from soulkeep.printable import one_line

# Just after midnight for the day's score, and twice by day for Relic messages, which keep quiet hours.
HOURS, MINUTE = (0, 10, 18), 5
_CRON_TIMES = f"{MINUTE} {','.join(map(str, HOURS))} * * *"
_SECONDS = 120
# Only a task that is given as XML can run on battery, or make up for a start that sleep made it miss.
_TASK = """<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><CalendarTrigger>
    <StartBoundary>2026-01-01T{time}:00</StartBoundary>
    <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
  </CalendarTrigger></Triggers>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions><Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec></Actions>
</Task>
"""


def run(*arguments: str, given: str = "", may_fail: bool = False) -> str:
    program = shutil.which(arguments[0])
    if program is None:
        raise SoulError("hosts.program_failed", program=arguments[0], reason="not on PATH")
    try:
        done = subprocess.run(
            [program, *arguments[1:]],
            input=given,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SoulError("hosts.program_failed", program=arguments[0], reason=type(error).__name__) from None
    if done.returncode and not may_fail:
        reason = one_line((done.stderr or done.stdout).strip()[:600], 200)
        raise SoulError("hosts.program_failed", program=arguments[0], reason=reason or done.returncode)
    return done.stdout


class Job(Change):
    """The scheduled run of `soul daily`. `target` is the scheduler, and `key` holds the job's name."""

    @property
    def name(self) -> str:
        return self.key[0]

    def shown(self) -> str:
        times = ", ".join(f"{hour:02}:{MINUTE:02}" for hour in HOURS)
        return f"{self.target} ({times}): {shlex.join(self.value['command'])}"


class HostJob(Job):
    """A job in the scheduler of the host that `target` names."""

    cron_times = _CRON_TIMES

    def is_in_place(self) -> bool:
        return known.get(self.target).has_job(self)

    def apply(self) -> None:
        known.get(self.target).add_job(self)

    def take_back(self) -> None:
        known.get(self.target).remove_job(self)

    def run(self, *arguments: str) -> str:
        """What the host's program prints when it is run with these."""
        return run(self.target, *arguments)


class CronJob(Job):
    def is_in_place(self) -> bool:
        return self._line() in self._table()

    def apply(self) -> None:
        self._install([*self._others(), self._line()])

    def take_back(self) -> None:
        if self._others() != self._table():
            self._install(self._others())

    def _line(self) -> str:
        command = shlex.join(self.value["command"]).replace("%", r"\%")  # cron reads a bare % as a line break
        return f"{_CRON_TIMES} {command} # {self.name}"

    def _table(self) -> list[str]:
        try:
            return run("crontab", "-l").splitlines()
        except SoulError as error:
            # Any other failure must not pass for an empty table, which would then be written back.
            if "no crontab" in str(error.values["reason"]).lower():
                return []
            raise

    def _others(self) -> list[str]:
        return [line for line in self._table() if not line.endswith(f"# {self.name}")]

    def _install(self, lines: list[str]) -> None:
        run("crontab", "-", given="".join(f"{line}\n" for line in lines))


class LaunchdJob(Job):
    """launchd runs a job that sleep made it miss."""

    @property
    def _file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"

    def is_in_place(self) -> bool:
        return self._file.is_file()

    def apply(self) -> None:
        self.take_back()
        times = [{"Hour": hour, "Minute": MINUTE} for hour in HOURS]
        job = {"Label": self.name, "ProgramArguments": self.value["command"], "StartCalendarInterval": times}
        write_atomically(self._file, plistlib.dumps(job), mode=0o644)
        run("launchctl", "load", str(self._file))

    def take_back(self) -> None:
        if self._file.exists():
            run("launchctl", "unload", str(self._file), may_fail=True)
            self._file.unlink()


class WindowsJob(Job):
    """A daily task has one start time, so there is a task for each."""

    def is_in_place(self) -> bool:
        return all(run("schtasks", "/Query", "/TN", task, may_fail=True).strip() for task in self._tasks())

    def apply(self) -> None:
        program, *arguments = self.value["command"]
        action = {"program": escape(program), "arguments": escape(subprocess.list2cmdline(arguments))}
        with tempfile.TemporaryDirectory() as folder:
            for task, time in self._tasks().items():
                (file := Path(folder, "task.xml")).write_text(
                    _TASK.format(time=time, **action), encoding="utf-16"
                )
                run("schtasks", "/Create", "/F", "/TN", task, "/XML", str(file))

    def take_back(self) -> None:
        for task in self._tasks():
            run("schtasks", "/Delete", "/F", "/TN", task, may_fail=True)

    def _tasks(self) -> dict[str, str]:
        return {f"{self.name}-{hour:02}": f"{hour:02}:{MINUTE:02}" for hour in HOURS}


def system_job(name: str, command: list[str]) -> Job:
    platform: str = sys.platform
    value = {"command": command}
    if os.name == "nt":
        return WindowsJob("job", "Task Scheduler", value, [name])
    if platform == "darwin":
        return LaunchdJob("job", "launchd", value, [name])
    return CronJob("job", "cron", value, [name])
