"""Runs the timer under smpirun, and reads what it prints."""

import os
import re
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from network import Network
from platform_files import smpirun_flags, write_platform
from programs import Programs

ICC = "iCC"
HOSTS = ("mpich", "ompi", "mvapich2", "impi")

_CELL = re.compile(r"cell (\d+) (\S+) (\d+)")
_CHOICE = re.compile(
    r"icc: \w+ of \d+ bytes on \d+ ranks: (\S+) = (.*?)(, predicted .*)?"
)


@dataclass(frozen=True)
class Timing:
    """One call's time, or why there is none. Only iCC names its algorithm."""

    seconds: float | None = None
    failure: str = ""
    algorithm: str = ""
    composition: str = ""


@dataclass
class Simulator:
    """Several threads may call `measure` at once."""

    programs: Programs
    network: Network
    settings: dict[str, str]
    timeout: float
    on_progress: Callable[[str, str], None]
    warnings: set[str] = field(default_factory=set)
    _running: set[int] = field(default_factory=set)
    _cancelled: bool = False

    def measure(self, who: str, collective: str, counts: list[int]) -> list[Timing]:
        """Times iCC or a host model. The counts ascend."""
        timings: list[Timing] = []
        while len(timings) < len(counts) and not self._cancelled:
            timings += self._run(who, collective, counts[len(timings) :])
        return timings

    def cancel(self) -> None:
        self._cancelled = True
        for group in list(self._running):
            _kill(group)

    def _run(self, who: str, collective: str, counts: list[int]) -> list[Timing]:
        """A crash costs one count. A time-out costs the longer ones too."""
        with (
            tempfile.TemporaryDirectory(prefix="icc-mesh-") as directory,
            self._start(Path(directory), who, [collective, *map(str, counts)]) as run,
        ):
            expired = threading.Event()

            def expire() -> None:
                expired.set()
                _kill(run.pid)

            timer_thread = threading.Timer(self.timeout, expire)
            self._running.add(run.pid)
            timer_thread.start()
            if self._cancelled:
                _kill(run.pid)
            try:
                timings, message = self._read(run.stdout or [], who, collective)
            finally:
                timer_thread.cancel()
                self._running.discard(run.pid)
        missing = len(counts) - len(timings)
        if expired.is_set():
            failures = [Timing(failure=f"timed out after {self.timeout:g} s")] * missing
        else:
            failures = [Timing(failure=f"failed: {message}")] if missing else []
        for _ in failures:
            self.on_progress(who, collective)
        return timings + failures

    def _start(
        self, directory: Path, who: str, arguments: list[str]
    ) -> subprocess.Popen[str]:
        network = self.network
        environment = {k: v for k, v in os.environ.items() if not k.startswith("ICC_")}
        # SimGrid leaves a copy of the program for each rank behind when it is killed.
        environment["TMPDIR"] = str(directory)
        files = write_platform(network, directory)
        environment |= files | self.settings
        if network.is_placed:
            environment["ICC_PLACEMENT"] = files["ICC_PLACEMENT"]
        environment |= {"ICC_TOPOLOGY": network.name, "ICC_LOG": "1"}

        # smpirun splits the program's path at spaces.
        timer = "icc_timer.so" if who == ICC else "host_timer.so"
        (directory / timer).symlink_to(self.programs.timers / timer)
        return subprocess.Popen(
            [
                str(self.programs.smpirun),
                *("-platform", "platform.xml", "-hostfile", "hosts"),
                *smpirun_flags(network, HOSTS[0] if who == ICC else who),
                f"./{timer}",
                *arguments,
            ],
            cwd=directory,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        )

    def _read(
        self, lines: Iterable[str], who: str, collective: str
    ) -> tuple[list[Timing], str]:
        """The timings, and the first line that may explain an early end."""
        timings: list[Timing] = []
        message, algorithm, composition = "", "", ""
        for line in map(str.strip, lines):
            if choice := _CHOICE.fullmatch(line):
                if line.startswith(f"icc: {collective} "):
                    algorithm, composition = choice[1], choice[2]
            elif cell := _CELL.fullmatch(line):
                if int(cell[3]):
                    timings.append(Timing(failure="gave a wrong result"))
                elif who == ICC and not algorithm:
                    timings.append(Timing(failure="left the call to the host"))
                else:
                    timings.append(Timing(float(cell[2]), "", algorithm, composition))
                message, algorithm, composition = "", "", ""
                self.on_progress(who, collective)
            else:
                if line.startswith("icc: "):
                    self.warnings.add(line)
                message = message or line
        return timings, message or "no message"


def _kill(group: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)
